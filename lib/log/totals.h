/* Running totals of check-ins by venue, category and map cell. A user's nth visit to a venue weighs
 * 1 / sqrt(n), so that nobody counts in proportion to how often they check in at one place. */
#pragma once

#include "base/shortlist.h"
#include "log/log.h"

enum {
    WM_DAY_PARTS = 12,
    WM_MOST_CATEGORIES_FOR_MOVES = 2048, /* their matrix is dense */
    WM_GRIDS = 3,                        /* the last has one cell, the whole world */
};

typedef struct {
    float events, visitors, weight, weekend, by_part[WM_DAY_PARTS];
} wm_visit_histogram;

static inline float wm_visit_weight(const wm_event *event) {
    return 1 / sqrtf((float)event->visit);
}

static inline void wm_histogram_add(wm_visit_histogram *histogram, const wm_event *event) {
    float weight = wm_visit_weight(event);
    histogram->events++;
    histogram->visitors += event->visit == 1;
    histogram->weight += weight;
    histogram->weekend += event->weekday >= 5 ? weight : 0;
    histogram->by_part[event->minute * WM_DAY_PARTS / 1440] += weight;
}

/* Each cell's venues with the most visitors, most first. Places not yet filled score 0. */
typedef struct {
    const int32_t *cell;  /* [items], -1 for none; NULL if all are in cell 0 */
    const int32_t *start; /* [cells + 1] */
    int32_t cells, most;  /* `most` venues a cell */
    wm_scored *venues;
} wm_top_venues;

/* Owns its arrays. A copy borrows those that never change from its original. */
typedef struct {
    const wm_log *log;
    double first_visits;
    wm_visit_histogram *venues;     /* [items] */
    wm_visit_histogram *categories; /* [categories] */
    /* [categories x (categories + 1)] weighted moves within a trip, each row ending with its total;
     * NULL if there are too many categories */
    float *category_moves;
    wm_top_venues top[WM_GRIDS];
    wm_keeper kept;
} wm_totals;

wm_totals *wm_totals_new(const wm_log *log);
wm_totals *wm_totals_copy(const wm_totals *totals);
void wm_totals_free(wm_totals *totals);

/* `event` is in the log. */
void wm_totals_observe(wm_totals *totals, const wm_event *event);
void wm_totals_prefetch(const wm_totals *totals, int32_t venue);

static inline float *wm_category_moves_from(const wm_totals *totals, int32_t category) {
    return totals->category_moves + (size_t)category * (totals->log->items.categories.count + 1);
}

/* The places in `top.venues` for a venue's cell. */
static inline wm_range wm_top_venues_around(wm_top_venues top, int32_t venue) {
    int32_t cell = top.cell ? top.cell[venue] : 0;
    return cell < 0 ? (wm_range){0} : (wm_range){top.start[cell], top.start[cell + 1]};
}
