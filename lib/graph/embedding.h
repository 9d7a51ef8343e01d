/* Vectors for a dataset's items and, from cooc-mf, its actors: a view of an embedding section. */
#pragma once

#include "data/dataset.h"

typedef struct {
    wm_section *section; /* its `tool` says which method made the vectors */
    int32_t dim;
    const float *items;  /* [items x dim] */
    const float *actors; /* [actors x dim], or NULL */
} wm_embedding;

/* Fails if the vectors were made from other data. */
bool wm_embedding_open(wm_section *section, const wm_dataset *data, wm_embedding *embedding,
                       GError **error);

/* For each actor, the mean vector of the items that it and those whom it follows visited in
 * training; zeros if there are none. `items` is [data->known_items x dim], and newer items are
 * passed over. The caller frees the [actors x dim] result. */
float *wm_actor_vectors(const wm_dataset *data, const float *items, int32_t dim);
