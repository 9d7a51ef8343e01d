/* The stages between tables and a dataset, in the order in which they run. One file holds each. */
#pragma once

#include "data/segment/log.h"
#include "data/segment/plan.h"

/* load.c: every table's events, in the files' order. */
bool wm_load_log(const char *const *paths, const wm_plan *plan, wm_log *log, GError **error);

/* venues.c: gives each event the position and category that --venues lists for its venue. */
bool wm_join_venues(const wm_plan *plan, wm_log *log, GError **error);

/* coarsen.c: makes map cells the items. Events with no position are dropped. */
bool wm_use_grid(double metres, wm_log *log, GError **error);

/* catalogue.c: from a position and category for each event to the commonest for each item. */
void wm_make_catalogue(wm_log *log);

/* coarsen.c: rounds local times down. From here on, events are sorted. */
void wm_round_times(double seconds, wm_log *log);

/* split.c: applies --split-at, and checks a split that the tables gave. */
bool wm_take_given_split(const wm_plan *plan, wm_log *log, GError **error);

/* filter.c */
bool wm_filter_log(const wm_plan *plan, wm_log *log, GError **error);

/* cut.c: sets the sequences. Returns how many begin only because the split changes. */
int32_t wm_cut_log(const wm_plan *plan, wm_log *log);
#define WM_DEFAULT_WINDOW (6 * 3600.0)

/* split.c: divides the log by the plan's shares. */
void wm_split_by_shares(const wm_plan *plan, wm_log *log);
wm_split_order wm_split_order_of(const wm_plan *plan, const wm_log *log);

/* links.c: who follows whom. The caller clears `*links`. */
bool wm_read_links(const wm_plan *plan, wm_names users, wm_sparse *links, GError **error);

/* summary.c: notes what was kept, and what the split holds. */
void wm_summarise_log(const wm_log *log);
