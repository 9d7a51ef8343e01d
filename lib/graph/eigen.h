/* Low-rank factors of large sparse matrices, by subspace iteration. Only eigenproblems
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

/* [columns x rank]: roughly the top right singular vectors of a matrix on the host, in a few
 * passes. They are orthonormal, and zeros once the matrix's rank is used up. It clears the matrix.
 * The caller frees the result, and checks the back end. */
float *wm_singular_vectors(const wm_backend *backend, wm_sparse *matrix, int32_t columns,
                           int32_t rank, wm_random random);
