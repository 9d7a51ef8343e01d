/* Sparse matrices of counts whose rows hold only their heaviest entries, heaviest first,
 * so that reading a row costs a fixed amount however busy its key is. Each row breaks ties by
 * a hash of its own. */
#pragma once

#include "base/sparse.h"
#include "base/tally.h"

/* Adds one row's counts to an untouched tally of width 1. Called from many threads at once. */
typedef void wm_row_counter(const void *self, int32_t row, wm_tally *counts);

/* These keep at most `keep` entries a row. The caller clears the result. */
wm_sparse wm_top_rows_count(int32_t rows, int32_t columns, int32_t keep, wm_row_counter *count,
                            const void *self);

/* Row g sums the rows of `matrix` that row g of `groups` lists. */
wm_sparse wm_top_rows_merge(wm_sparse groups, wm_sparse matrix, int32_t columns, int32_t keep);

/* The same rows, pruned. */
wm_sparse wm_top_rows_of(wm_sparse matrix, int32_t columns, int32_t keep);

/* Adds `factor` times a row of any matrix to a tally's first sums. */
void wm_tally_add_row(wm_sparse matrix, int32_t row, float factor, wm_tally *sums);

/* Prefetches the start of a row. The processor then sees the rest coming. */
static inline void wm_prefetch_row(wm_sparse matrix, int32_t row) {
    wm_prefetch(matrix.index + matrix.start[row],
                MIN(wm_sparse_length(matrix, row), 64) * sizeof *matrix.index);
    __builtin_prefetch(matrix.weight + matrix.start[row]);
}
