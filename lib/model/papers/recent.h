/* CF-ADNN's short-term interest: after an event, the actor's latest events of the same category
 * that are near it. What the table lacks does not narrow the choice. */
#pragma once

#include "graph/sphere.h"
#include "model/papers/windows.h"

typedef struct {
    const wm_windows *windows;
    int32_t span;
    double reach;           /* a squared chord */
    const wm_point *points; /* [items] */
    /* For each entry of either history, its actor's previous one of that category, or -1. */
    const int32_t *training_before, *visible_before;
} wm_recent;

/* Borrows `windows`, whose network keeps the arrays. */
wm_recent wm_recent_new(const wm_windows *windows, int32_t span, double radius);

/* Lists of venues, oldest first, for an encoder to read. A list that is the start of another shares
 * its rows, as people's habits make about half of them do. It lasts for the pass. */
typedef struct {
    int32_t rows;
    wm_distinct venues; /* of the rows */
    wm_sparse paths;
    wm_sparse lists;     /* each list's rows */
    const int32_t *list; /* for each entry of `lists`, its list */
    const int32_t *last; /* each list's last row, or -1 */
} wm_recent_lists;

/* A list after each of these rows of the steps; an empty one for -1. */
wm_recent_lists wm_recent_after(const wm_recent *recent, const wm_steps *steps, const int32_t *rows,
                                int32_t count);
