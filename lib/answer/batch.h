/* Turns queries into a request: the rules on seen items, the truths, and room for the answers. */
#pragma once

#include "answer/request.h"

/* All is borrowed. */
typedef struct {
    const wm_dataset *data;
    wm_task task;
    wm_split split; /* where a `set` query's truths lie; with WM_TRAIN it has none */
    int32_t users;  /* `link`: how many the model has. Actor a, if unknown, is class users + a */
    bool exclude_seen;
    bool without_truths; /* for answers that nobody will score */
    wm_split last_seen;  /* `set`: the last split whose events count as seen */
    int32_t top;
    bool explain, features;
    int32_t least_people;           /* as in wm_request */
    const uint8_t *allowed;         /* [items] who may be in an answer; NULL for all */
    const uint8_t *allowed_if_seen; /* [items] the same for an actor's own; NULL if `allowed` is */
    /* Each query's list repeats its actor's past, which is quadratic in a long one. From this
     * length on (0 for never) the actor gets requests of its own, with the past folded into
     * `allowed`. */
    int32_t fold_from;
} wm_rules;

static inline bool wm_excludes_seen_by_default(const wm_dataset *data, wm_task task) {
    return task == WM_SET || (task == WM_NEXT && data->domain == WM_CASCADES);
}

typedef struct wm_batch wm_batch;

wm_batch *wm_batch_new(const wm_rules *rules);
void wm_batch_free(wm_batch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(wm_batch, wm_batch_free)

/* False if the query must wait for the batch to be emptied; see `fold_from`. */
bool wm_batch_takes(const wm_batch *batch, wm_query query);

/* Queries come in order of actor and time. False if this one is skipped, having nothing relevant.
 */
bool wm_batch_add(wm_batch *batch, wm_query query);

int32_t wm_batch_count(const wm_batch *batch);

/* The entries in its lists and answers. A long history makes a long list for each query, so it is
 * this, and not the count, that bounds memory. */
size_t wm_batch_size(const wm_batch *batch);

/* Borrows from the batch until that next changes. */
wm_request wm_batch_request(wm_batch *batch);

void wm_batch_empty(wm_batch *batch);
