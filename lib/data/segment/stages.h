/* The stages between tables and a dataset, in the order in which they run. One file holds each. */
#pragma once

#include "data/segment/events.h"
#include "data/segment/plan.h"

/* load.c: every table's events, in the files' order. */
bool wm_load_events(const char *const *paths, const wm_plan *plan, wm_events *events,
                    GError **error);

/* venues.c: gives each event the position and category that --venues lists for its venue. */
bool wm_join_venues(const wm_plan *plan, wm_events *events, GError **error);

/* coarsen.c: makes map cells the items. Events with no position are dropped. */
bool wm_use_grid(double metres, wm_events *events, GError **error);

/* catalogue.c: from a position and category for each event to the commonest for each item. */
void wm_make_catalogue(wm_events *events);

/* order.c: finds whether untimed rows were sorted by venue, and then shuffles each user's. From
 * here on, events are sorted. */
void wm_shuffle_sorted_rows(wm_events *events);

/* coarsen.c: rounds local times down. */
void wm_round_times(double seconds, wm_events *events);

/* split.c: applies --split-at, and checks a split that the tables gave. */
bool wm_take_given_split(const wm_plan *plan, wm_events *events, GError **error);

/* filter.c */
bool wm_filter_events(const wm_plan *plan, wm_events *events, GError **error);

/* split.c: the order in force, given the options and whether there are times. */
wm_split_order wm_split_order_of(const wm_plan *plan, const wm_events *events);

/* split.c: for WM_SPLIT_BY_CUTOFF. */
void wm_split_at_cutoffs(const wm_plan *plan, wm_events *events);

/* cutoffs.c: the moments at which valid and test start, or infinity; and, once the events are split
 * there, a note on them. `shares` is by wm_split. */
void wm_choose_cutoffs(const wm_events *events, const double shares[3], double cutoffs[2]);
void wm_note_cutoffs(const wm_events *events, const double shares[3], const double cutoffs[2]);

/* filter.c: applies the minimums again, to trips that the cutoffs have shortened. */
bool wm_filter_cut_trips(const wm_plan *plan, wm_events *events, GError **error);

/* cut.c: sets the sequences. Returns how many begin only because the split changes. */
int32_t wm_cut_events(const wm_plan *plan, wm_events *events);
#define WM_DEFAULT_WINDOW (6 * 3600.0)

/* split.c: for the other orders, divides the sequences by the plan's shares. */
void wm_split_sequences(const wm_plan *plan, wm_events *events);

/* summary.c: notes what was kept, and what the split holds. */
void wm_summarise_events(const wm_events *events);
