/* The best low-rank factor of a large symmetric matrix, by subspace iteration. Only eigenproblems
 * of the subspace's width are solved on the host. */
#pragma once

#include "base/random.h"
#include "kernel/device.h"

/* The matrix is outer x inner, and is never formed. Both are on the host. */
typedef struct {
    wm_sparse outer, inner;
    bool indefinite; /* it may have negative eigenvalues */
} wm_symmetric;

/* The E of [outer.rows x rank] that minimises |matrix - E E'|^2 + 1e-5 |E|^2: eigenvectors of the
 * largest eigenvalues first, and zeros once no positive one is left. It clears the matrix, to make
 * room. The caller frees the result. */
float *wm_factorise(const wm_backend *backend, wm_symmetric *matrix, int32_t rank,
                    int32_t iterations, wm_random random, GError **error);
