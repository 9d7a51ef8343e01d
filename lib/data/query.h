/* The questions that a dataset poses, and what each may see. */
#pragma once

#include "data/dataset.h"

typedef enum { WM_LINK, WM_NEXT, WM_SET } wm_task;
#define WM_TASK_NAMES "link|next|set"

static inline const char *wm_task_name(wm_task task) {
    return (const char *[]){"link", "next", "set"}[task];
}

/* What of other splits and other actors a query may see; log/visibility.h has the rules. */
typedef enum { WM_FROZEN, WM_REPLAY } wm_protocol;
#define WM_PROTOCOL_NAMES "frozen|replay"

static inline const char *wm_protocol_name(wm_protocol protocol) {
    return protocol == WM_REPLAY ? "replay" : "frozen";
}

/* Which events `next` asks about. None is its actor's first.
 * each    every event after its sequence's first
 * last    of those, each sequence's last in the split
 * first   each sequence's first in the split: with trips, a trip's first
 * future  the unknown event after each actor's last */
typedef enum { WM_EACH, WM_LAST, WM_FIRST, WM_FUTURE } wm_query_kind;
#define WM_QUERY_KIND_NAMES "each|last|first|future"

/* link  sees the events of `sequence`, and nothing else of its actor, not even who it is.
 * next  sees its actor's events before `event`, from any split, and `time` if that is a number.
 * set   sees its actor's events in earlier splits. */
typedef struct {
    int32_t actor;
    int32_t sequence; /* link: the trip. next: the trip that the event is in; -1 for the future */
    int32_t event;    /* next: the event to predict; for the future, actor_start[actor + 1] */
    int16_t offset;   /* next: minutes from UTC to local time, beside `time` */
    double time;      /* next: when the event happens, under --known-time; otherwise NaN */
    double moment;    /* next: when it is asked, if that is chosen; otherwise NaN */
} wm_query;

typedef WM_VECTOR(wm_query) wm_queries;

/* Fails for `next` on events that have no order. */
bool wm_check_order(const wm_dataset *data, wm_task task, GError **error);

/* The queries of one split, in order of actor and time. `kind` and `known_time` matter to `next`
 * alone; future queries ignore the split, and their time is NaN. `link` asks about each trip, so
 * nothing where there are none, and `set` about each actor with an event in the split.
 * The caller frees `at`. */
wm_queries wm_queries_of(const wm_dataset *data, wm_task task, wm_split split, wm_query_kind kind,
                         bool known_time);

/* The `next` query for any event, as a model needs for training. */
static inline wm_query wm_query_for(const wm_dataset *data, int32_t event, bool known_time) {
    bool timed = known_time && data->time;
    return (wm_query){data->actor[event],
                      data->sequence[event],
                      event,
                      (int16_t)(timed ? data->offset[event] : 0),
                      timed ? data->time[event] : NAN,
                      NAN};
}

/* [classes] training trips of each actor for `link`, and otherwise training events of each item.
 * The caller frees it. */
int32_t *wm_popularity_counts(const wm_dataset *data, wm_task task);
