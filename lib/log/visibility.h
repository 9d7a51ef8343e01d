/* What a query may see of the log. This is the one place where the protocol decides it.
 *
 *         replay                                       frozen
 *   next  others' events strictly before its moment,   the whole training split
 *         from the asked split and those before it
 *   set   the splits before the asked one              the training split
 *   link  the same                                     the training split
 *
 * A `next` query also sees its actor's earlier events, from any split. */
#pragma once

#include "data/query.h"

/* What all the queries of a run have in common. */
typedef struct {
    wm_protocol protocol;
    wm_task task;
    wm_split split; /* that is asked about; WM_TRAIN for the whole of an unsplit table */
    enum {
        WM_ASKS_HELD_OUT, /* events that the model did not learn from */
        WM_ASKS_TRAINING, /* training examples; the features leave the asker's own events out */
        WM_ASKS_FUTURE,   /* what comes after the table */
    } asks;
    bool model_only; /* its counts cannot be told apart by actor, so no table can be merged in */
} wm_scope;

static inline wm_protocol wm_default_protocol(const wm_dataset *data) {
    return data->time ? WM_REPLAY : WM_FROZEN;
}

/* Whether each query sees the log only up to a moment of its own. */
static inline bool wm_scope_has_moments(wm_scope scope) {
    return scope.protocol == WM_REPLAY && scope.task == WM_NEXT;
}

/* A table's events are in the log if their split is below this. */
static inline int wm_visible_splits(wm_scope scope) {
    if (scope.model_only)
        return 0;
    if (wm_scope_has_moments(scope))
        return scope.asks == WM_ASKS_FUTURE ? WM_TEST + 1 : (int)scope.split + 1;
    if (scope.split == WM_TRAIN) /* there is no earlier split, and all of it may be the answers */
        return scope.asks != WM_ASKS_HELD_OUT;
    return scope.protocol == WM_REPLAY ? (int)scope.split : WM_TRAIN + 1;
}

/* When a `next` query is asked, in a table with times: as chosen, or at its event's own time if
 * that is known, or else at its actor's latest event. Any later, and a friend's check-in just
 * before the answer would give it away. Infinity stands for the end of the log. */
static inline double wm_moment_of(wm_scope scope, const wm_dataset *table, const wm_query *query) {
    if (!isnan(query->moment))
        return query->moment;
    if (!isnan(query->time))
        return query->time;
    bool at_end = scope.asks == WM_ASKS_FUTURE && wm_scope_has_moments(scope);
    return at_end ? INFINITY : table->time[query->event - 1];
}
