/* Each user's training events, arranged so that holding them against a trip reads little memory. */
#pragma once

#include "model/baselines/bayes.h"
#include "model/blend/past.h"

/* Twelve parts of a working day, and twelve of any other. */
enum { WM_WEEK_PARTS = 24 };

static inline int wm_part_of_week(wm_clock clock) {
    return (int)(clock.hour / 2) + (clock.day >= 5 ? WM_WEEK_PARTS / 2 : 0);
}

typedef struct {
    float trips, singles, lately_new, by_part[WM_WEEK_PARTS];
    wm_range haunts; /* in wm_profiles' cloud of them */
    float haunts_weight;
} wm_profile;

typedef struct {
    wm_profile *of; /* [users] */
    wm_bayes *bayes;
    int32_t *by_venue; /* [events] each user's, in order of venue and then time */
    int32_t *first_of; /* [visits' entries + 1] where each one's events start in by_venue */
    wm_cloud haunts;   /* each user's chief venues, from which nearness is measured */
    wm_cloud trail;    /* [events] where each was, without weights */
    int32_t *category; /* [events] */
    wm_sparse tastes;  /* each user's events by category, sorted */

    /* Of all users together: */
    float *at_venue, *visitors; /* [items] */
    float *in_category;         /* [categories] events */
    float by_part[WM_WEEK_PARTS];
} wm_profiles;

/* The past keeps all but `bayes`. */
wm_profiles *wm_profiles_new(const wm_past *past);
