/* Compressed rows: a sparse matrix or, without weights, a list of numbers for each row.
 * Only the type, so that device code can include it; base/sparse.h builds them. */
#pragma once

#include <stdint.h>

typedef struct {
    int32_t rows;
    const int32_t *start; /* [rows + 1]: row r is entries start[r] to start[r + 1] - 1 */
    const int32_t *index; /* [start[rows]] */
    const float *weight;  /* [start[rows]], or NULL for all ones */
} wm_sparse;
