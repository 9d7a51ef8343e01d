/* A view: the log as it stood at a moment, with running totals. It moves only forward. Whoever
 * reads the log through these functions sees nothing later. */
#pragma once

#include "answer/popularity.h"
#include "data/query.h"
#include "log/totals.h"

typedef struct {
    wm_task task;           /* for link, popularity counts actors' trips; otherwise items' events */
    int32_t known, classes; /* as in wm_popularity */
    const int32_t *counts;  /* [known] from before the log, or NULL */
    bool totals;
} wm_view_options;

/* Owns all but the log. Empty when zeroed. */
typedef struct {
    const wm_log *log;
    wm_task task;
    int32_t observed; /* the first so many of log->by_time */
    int32_t *lengths; /* [actors] how many of each one's events those are */
    wm_popularity popularity;
    wm_totals *totals; /* NULL unless asked for */
} wm_view;

/* Before the first event. */
wm_view wm_view_new(const wm_log *log, wm_view_options options);
void wm_view_clear(wm_view *view);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(wm_view, wm_view_clear)

/* Makes `to` a copy whose popularity is narrowed to `allowed`. It borrows from `from`. */
void wm_view_copy(wm_view *to, const wm_view *from, const uint8_t *allowed);

/* Observes each event that is strictly before the moment. */
void wm_view_advance(wm_view *view, double moment);

/* Whether it has observed nothing at or after the moment. */
static inline bool wm_view_precedes(const wm_view *view, double moment) {
    return !view->observed || wm_log_time_at(view->log, view->observed - 1) < moment;
}

static inline wm_history wm_view_history(const wm_view *view, int32_t actor) {
    return (wm_history){view->log->by_actor[actor].at, view->lengths[actor]};
}

typedef struct {
    const wm_occurrence *at;
    int32_t count;
} wm_occurrences;

/* An item's events, earliest first. Not for link. */
static inline wm_occurrences wm_view_occurrences(const wm_view *view, int32_t item) {
    const wm_item_row *row = &view->log->by_item[item];
    return (wm_occurrences){row->at, MIN(row->count, wm_popularity_count(&view->popularity, item))};
}

/* At most `most` of them, around a time; in a log without times, the last. */
static inline wm_occurrences wm_view_occurrences_around(const wm_view *view, int32_t item,
                                                        double time, int32_t most) {
    wm_occurrences all = wm_view_occurrences(view, item);
    if (all.count <= most)
        return all;
    int32_t place = view->log->timed ? wm_count_before(all.at, all.count, time) : all.count;
    return (wm_occurrences){all.at + wm_range_around(all.count, place, most).first, most};
}

/* Prefetches so many events from each occurrence on, and as many before it as `back`. */
void wm_view_prefetch_events(const wm_view *view, wm_occurrences some, int32_t back, int32_t count);

/* Touches the events' items in a tally, and fills rows[events] with their rows there. */
static inline void wm_touch_items(wm_tally *tally, wm_history events, int32_t *rows) {
    for (int32_t i = 0; i < events.count; i++)
        rows[i] = events.at[i].item;
    if (events.count > 0)
        wm_tally_touch_all(tally, rows, events.count, rows);
}
