/* Vectors for a dataset's items and, from cooc-mf, its actors: a view of an embedding section. */
#pragma once

#include "data/dataset.h"

enum { WM_MAX_EMBEDDING_DIM = 4096 };

typedef struct {
    wm_section *section; /* its `tool` says which method made the vectors */
    int32_t dim, item_count, actor_count;
    const float *items;  /* [items x dim] */
    const float *actors; /* [actors x dim], or NULL */
} wm_embedding;

/* Fails if the vectors were made from other data. With NULL `data` they are checked on their own.
 */
bool wm_embedding_open(wm_section *section, const wm_dataset *data, wm_embedding *embedding,
                       GError **error);

/* The `wanted` dimensions or, with a note, as many as there are items if that is fewer. */
int32_t wm_clamp_dim(const wm_dataset *data, int32_t wanted);

/* Starts an embedding of `data`, and returns its zeroed [items x dim] vectors to be filled. */
float *wm_put_embedding(wm_section *section, const wm_dataset *data, int32_t dim);

/* For each actor, the mean vector of the items that it and those whom it follows visited in
 * training; zeros if there are none. `items` is [data->known_items x dim], and newer items are
 * passed over. The caller frees the [actors x dim] result. */
float *wm_actor_vectors(const wm_dataset *data, const float *items, int32_t dim);
