/* What other users' training events say of the next venue. The asking user's own are left out of
 * every count, and nobody counts in proportion to how often they check in at one venue. */
#pragma once

#include "answer/shortlist.h"
#include "model/blend/venue/habits.h"

typedef struct wm_crowd wm_crowd;

/* The past keeps it. */
wm_crowd *wm_crowd_new(const wm_past *past);

/* Visits to a venue by everyone, or by one user and that user's friends. */
enum { WM_DAY_PARTS = 12 };
typedef struct {
    float events, weight, weekend, by_part[WM_DAY_PARTS];
} wm_custom;

typedef struct {
    wm_custom own;
    float friends;
} wm_circle;

/* Fills an untouched tally of wm_circle over the items, for one of data's actors. */
void wm_count_circle(const wm_crowd *crowd, int32_t actor, wm_tally *circle);

/* How others went between a venue and the user's latest ones. */
typedef struct {
    float next, next_at_this_hour, before, same_trip, with_previous;
} wm_flow;

/* Adds to an untouched tally of wm_flow over the items, and returns the totals. It also touches
 * venues that are merely near, popular, or friends'. */
wm_flow wm_count_flows(const wm_crowd *crowd, int32_t actor, const wm_moment *m,
                       const wm_tally *circle, wm_tally *flows);

/* Adds, to an untouched tally over the categories, the share of moves from one that go to each. */
void wm_count_category_moves(const wm_crowd *crowd, int32_t category, wm_tally *next);

typedef struct {
    float visitors, events, at_this_hour, on_such_a_day, category_at_this_hour;
} wm_standing;

float wm_other_visitors(const wm_crowd *crowd, const wm_tally *circle, int32_t venue);

/* The first asks memory for what the second reads. */
void wm_crowd_expect(const wm_crowd *crowd, int32_t venue);
wm_standing wm_standing_of(const wm_crowd *crowd, const wm_tally *circle, const wm_moment *m,
                           int32_t venue);
