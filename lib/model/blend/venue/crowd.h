/* What other users' events say of the next venue. The asking user's own are left out. */
#pragma once

#include "model/blend/venue/features.h"
#include "model/blend/venue/habits.h"

/* How others went between a venue and the user's latest ones, and friends' visits to it. */
typedef struct {
    float next, next_hour, before, same_trip, with_previous;
    float friends, friends_today, friends_week;
    float last_friend; /* counted, from 1 */
} wm_crowd_sums;

/* One caller's. All is borrowed. */
typedef struct {
    const wm_view *view;
    const wm_venue_query *query;
    const wm_spatial *nearest; /* see wm_venue_index_new */
    wm_tally *own; /* of wm_visit_histogram over the items: the user's part in the view's totals */
    wm_tally *own_categories; /* the same over the categories */
    wm_tally *sums;           /* of wm_crowd_sums over the items */
    wm_shortlist *spare;
    int32_t whole_actor; /* whose every event is in `own`, or -1 */
    wm_crowd_sums totals;
} wm_crowd;

/* Fills the tallies and totals. `sums` also gets venues that are merely near or popular. */
void wm_crowd_count(wm_crowd *crowd);

static inline float wm_other_visitors(const wm_crowd *crowd, int32_t venue) {
    const wm_visit_histogram *own = wm_tally_peek(crowd->own, venue);
    return crowd->view->totals->venues[venue].visitors - (own->events > 0);
}

void wm_crowd_prefetch(const wm_crowd *crowd, int32_t venue);

/* The groups crowd, popularity, trend and friends. */
void wm_crowd_describe(const wm_crowd *crowd, int32_t venue, wm_venue_features *x);
