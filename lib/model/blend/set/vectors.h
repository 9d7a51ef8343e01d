/* Low-rank vectors of the venues: the top right singular vectors of the matrix of who has been
 * where, with its rows and columns scaled down by their sums. They take seconds to find, so the
 * model holds them, as the fields "vectors/". */
#pragma once

#include "model/model.h"

enum { WM_MOST_RANK = 256 };

/* A view of a model section. */
typedef struct {
    int32_t count, rank;  /* venues from `count` on have none; the rank may be 0 */
    const int8_t *values; /* [count x rank] */
    const float *scale;   /* [count] multiplies a venue's values; 0 if it has no vector */
} wm_venue_vectors;

/* Replaces the section's vectors with those of the training events of `data`. Their rank depends on
 * `training` alone. Check the back end afterwards. */
void wm_put_venue_vectors(const wm_training *training, const wm_dataset *data, wm_section *model);

/* Check the section afterwards. */
wm_venue_vectors wm_get_venue_vectors(wm_section *model, int32_t items);

static inline const int8_t *wm_venue_vector(const wm_venue_vectors *vectors, int32_t venue) {
    return vectors->values + (size_t)venue * vectors->rank;
}
