/* What blend remembers: the training events themselves. Counting from them as each query comes
 * lets a count depend on the query, and leaves the asking actor's own events out exactly. So a
 * training query never sees its own answer, and a later table's events are never counted twice. */
#pragma once

#include "answer/shortlist.h"
#include "data/query.h"
#include "graph/spatial.h"
#include "model/blend/measures.h"

enum { WM_POPULAR_ITEMS = 256 };

/* Adds the training events and the links to a model section. */
void wm_past_put(wm_section *model, const wm_dataset *data, wm_task task);

/* Read-only once open. It borrows from the model section and from `data`. */
typedef struct {
    const wm_dataset *data; /* the table that is asked about, aligned to the model */
    /* The training events alone, in the model's numbers and with the catalogue and links of
     * `data`. Actors may have no events, and `sequences` is absent. */
    wm_dataset events;
    const int32_t *self; /* [data's actors] each one's number in `events`, or -1 */
    /* A row for each of data's users: those whom it follows, in the model's numbers. They are
     * data's links, or failing those the model's. */
    wm_sparse links;
    const wm_clock *clocks; /* [events], for check-ins; zeros without times */
    const wm_spot *spots;   /* [data's items], for check-ins */
    wm_sparse visits;       /* for check-ins: see wm_dataset_visits */

    /* For `next` and `set`: */
    wm_shortlist popular; /* the items with the most actors, scored by their number */
    wm_spatial *places;   /* the model's venues; NULL without coordinates */

    /* For `next`: */
    const int32_t *by_time; /* [events] all, earliest first */
    wm_sparse events_at;    /* each of data's items' events, earliest first */
    const double *time_at;  /* beside events_at.index; NULL without times */

    wm_keeper *kept; /* owns what is derived, here and by the tasks */
} wm_past;

/* `users` is how many actors the model names. Check the section afterwards: NULL means a fault. */
wm_past *wm_past_open(wm_section *model, const wm_dataset *data, wm_task task, int32_t users);
void wm_past_free(wm_past *past);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(wm_past, wm_past_free)

/* An empty cloud with room for so many places. */
wm_cloud wm_past_cloud(const wm_past *past, int32_t room);

/* Adds, to [items] each, every venue's distinct visitors and, unless NULL, its events. */
void wm_count_visits(const wm_past *past, float *visitors, float *events);

/* Asks memory for a venue's place and category. */
static inline void wm_past_expect(const wm_past *past, int32_t venue) {
    __builtin_prefetch(past->spots + venue);
    if (past->data->items.category)
        __builtin_prefetch(past->data->items.category + venue);
}

/* Fills found[most] with the model's venues nearest to an item, and returns their number. */
int32_t wm_past_nearest(const wm_past *past, int32_t item, int32_t most, wm_neighbour *found);

/* Whether an item would be on the `popular` list with only so many actors. One that is there only
 * through the asker's own events must not be proposed for it, as that would tell of them. */
static inline bool wm_past_is_popular(const wm_past *past, float actors) {
    return past->popular.count < WM_POPULAR_ITEMS ||
           actors > past->popular.at[WM_POPULAR_ITEMS - 1].score;
}

/* Whether the training events and the table both have times. */
static inline bool wm_past_timed(const wm_past *past) {
    return past->events.time && past->data->time;
}

/* The place of the first of `count` rising times that is not before `time`. */
static inline int32_t wm_place_in_time(const double *times, int32_t count, double time) {
    if (count > 0 && times[count - 1] < time) /* as for every forecast */
        return count;
    const double *at = times;
    for (; count > 1; count -= count / 2)
        at += -(at[count / 2 - 1] < time) & count / 2;
    return (int32_t)(at - times) + (count > 0 && *at < time);
}

typedef struct {
    int32_t first, end;
} wm_range;

/* At most `most` of a range, around a place in it. */
static inline wm_range wm_range_around(wm_range whole, int32_t place, int32_t most) {
    int32_t first = MAX(whole.first, MIN(place - most / 2, whole.end - most));
    return (wm_range){first, MIN(whole.end - first, most) + first};
}

/* The entries of `events_at` for an item's `most` events around a time; without times, its last. */
wm_range wm_past_around(const wm_past *past, int32_t item, double time, int32_t most);
