/* A query in the log's terms. With a view, it is all that a model may know. */
#pragma once

#include "log/log.h"

typedef struct {
    /* link: the trip. next: its actor's earlier events, at least one. set: its visible ones. */
    wm_history events;
    int32_t actor; /* in the log; -1 for link */

    /* For next: */
    bool replays;    /* the view ends at `now`; otherwise it is the whole log */
    bool known_time; /* `now` is when the event happens */
    int16_t offset;  /* minutes from UTC to local time */
    double now;      /* the query's moment; 0 without times */
    enum { WM_TRIP_UNKNOWN, WM_TRIP_CONTINUES, WM_TRIP_OPENS } trip;
} wm_question;

static inline const wm_event *wm_latest_event(const wm_question *question) {
    return &question->events.at[question->events.count - 1];
}
