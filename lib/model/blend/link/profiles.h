/* Each user's events, arranged so that holding them against a trip reads little memory. */
#pragma once

#include "model/baselines/bayes.h"
#include "model/blend/places.h"

/* Twelve parts of a working day, and twelve of any other. */
enum { WM_WEEK_PARTS = 24 };

static inline int wm_part_of_week(const wm_event *event) {
    return event->minute / 120 + (event->weekday >= 5 ? WM_WEEK_PARTS / 2 : 0);
}

typedef struct {
    float trips, singles, lately_new, by_part[WM_WEEK_PARTS];
    float rare_visits;       /* the sum of the squared wm_rarity of each event's venue */
    wm_point_set top_venues; /* from which proximity is measured */
} wm_profile;

/* Arrays of [events] are numbered by visits.start. */
typedef struct {
    wm_visits visits;
    const wm_xyz *places; /* [items] */
    wm_profile *of;       /* [users] */
    wm_bayes *bayes;
    int32_t *by_venue; /* [events] places in each user's history, in order of venue and then time */
    int32_t *first_of; /* [visits' entries + 1] where each one's events start in by_venue */
    wm_point_set track;   /* [events] where each was, without weights */
    int32_t *category;    /* [events] */
    float *hour;          /* [events] */
    wm_sparse categories; /* each user's events by category, sorted */

    /* Of all users together: */
    float *in_category; /* [categories] events */
    float by_part[WM_WEEK_PARTS];
    int32_t users;                    /* who have events */
    double *first_times, *last_times; /* [users] of their events, sorted */
} wm_profiles;

/* A venue's inverse document frequency. */
static inline float wm_rarity(const wm_profiles *all, int32_t venue) {
    return wm_fast_log2p1((float)all->users / (all->visits.visitors[venue] + 1));
}

/* The keeper owns all but `bayes`. */
wm_profiles *wm_profiles_new(const wm_log *log, wm_keeper *kept);
