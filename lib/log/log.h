/* The log: every event that some query may see, by actor, by item and by time, with the links and
 * the catalogue. It changes only by appending. A view (log/view.h) says how much of it has
 * happened.
 */
#pragma once

#include "data/dataset.h"

typedef struct {
    double time; /* 0 without times */
    int32_t item;
    int32_t trip; /* equal for the events of one trip or cascade */
    union {
        int32_t visit;  /* check-ins: its number among its user's events at this venue, from 1 */
        int32_t parent; /* cascades: the user that it came from, or -1 */
    };
    int16_t offset;
    uint16_t minute : 11, weekday : 3; /* in local time; Monday is 0 */
    uint16_t opens_trip : 1;
} wm_event;

/* Some of one actor's events, in order. */
typedef struct {
    const wm_event *at;
    int32_t count;
} wm_history;

typedef struct {
    int32_t actor, index;
} wm_event_id;

/* An event, as its item lists it. */
typedef struct {
    double time;
    wm_event_id id;
    float age;      /* seconds since its actor's first event */
    int32_t parent; /* for cascades */
} wm_occurrence;

typedef struct {
    wm_event *at;
    int32_t count, capacity;
} wm_actor_row;

typedef struct {
    wm_occurrence *at;
    int32_t count, capacity;
} wm_item_row;

typedef struct {
    wm_domain domain;
    bool timed;
    wm_catalogue items; /* borrowed */
    int32_t actors;
    /* Over users: row u lists, sorted, those whom u follows. Without links every row is empty. */
    wm_sparse links;
    bool has_links, has_parents;
    int32_t unsigned_trips; /* so many of the last actors are trips of no known user */

    /* Each in order of time. Events at one time are in order of their actors' hashed ids. */
    wm_actor_row *by_actor; /* [actors] */
    wm_item_row *by_item;   /* [items] */
    WM_VECTOR(wm_event_id) by_time;

    wm_keeper kept;
} wm_log;

/* Fills in the rest of `header`, whose first members are set, from the events that it starts with.
 * It takes over `events`: those of actor a are from start[a] on. `hashed_ids` is [actors]. */
wm_log *wm_log_new(wm_log header, wm_event *events, const int32_t *start,
                   const uint64_t *hashed_ids);
void wm_log_free(wm_log *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(wm_log, wm_log_free)

/* The event must be no earlier than the log's last. A check-in's `visit` and `opens_trip` are set
 * here. */
void wm_log_append(wm_log *log, int32_t actor, wm_event event);

wm_event wm_event_new(int32_t item, int32_t trip, double time, int16_t offset);

/* Sets `visit` and `opens_trip` in all of one user's check-ins, whose trips are numbered as they
 * start. `zeros` is [items], and is left as it was. */
void wm_number_visits(wm_event *events, int32_t count, int32_t *zeros);

static inline int32_t wm_log_size(const wm_log *log) {
    return (int32_t)log->by_time.count;
}

static inline const wm_event *wm_log_event(const wm_log *log, wm_event_id id) {
    return &log->by_actor[id.actor].at[id.index];
}

/* The time of the event at this place in order of time. */
static inline double wm_log_time_at(const wm_log *log, int32_t place) {
    return wm_log_event(log, log->by_time.at[place])->time;
}

static inline wm_history wm_log_history(const wm_log *log, int32_t actor) {
    return (wm_history){log->by_actor[actor].at, log->by_actor[actor].count};
}

/* How many of the events in order of time are before `time`. */
int32_t wm_log_count_before(const wm_log *log, double time);

/* The same for `count` events or occurrences. */
#define wm_count_before(array, count, before) \
    wm_count_times_before(&(array)->time, sizeof *(array) / sizeof(double), count, before)

static inline int32_t wm_count_times_before(const double *times, size_t stride, int32_t count,
                                            double time) {
    if (!count || times[(count - 1) * stride] < time) /* as in every forecast */
        return count;
    int32_t first = 0;
    for (; count > 1; count -= count / 2)
        first += -(times[(first + count / 2 - 1) * stride] < time) & count / 2;
    return first + (times[first * stride] < time);
}

typedef struct {
    int32_t first, end;
} wm_range;

/* At most `most` of the numbers from 0 to count - 1, around a place among them. */
static inline wm_range wm_range_around(int32_t count, int32_t place, int32_t most) {
    int32_t first = MAX(0, MIN(place - most / 2, count - most));
    return (wm_range){first, MIN(count - first, most) + first};
}
