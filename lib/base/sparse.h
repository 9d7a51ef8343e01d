/* Building and reading compressed rows on the host. */
#pragma once

#include "base/rows.h"

#include <glib.h>

static inline int32_t wm_sparse_length(wm_sparse matrix, int32_t row) {
    return matrix.start[row + 1] - matrix.start[row];
}

static inline const int32_t *wm_sparse_row(wm_sparse matrix, int32_t row) {
    return matrix.index + matrix.start[row];
}

/* Each entry's row, for the caller to free. */
int32_t *wm_rows_of_entries(const int32_t *start, int32_t rows);

/* For an array that holds 0 and then each row's length. Returns the total. */
int32_t wm_lengths_to_starts(int32_t *start, int32_t rows);

/* As wm_sparse_group below, in the caller's arrays of rows + 1, `count` and `count` elements. */
wm_sparse wm_sparse_group_into(int32_t *start, int32_t *grouped, float *weights, int32_t rows,
                               int32_t count, const int32_t *row, const int32_t *index,
                               const float *weight);

/* These return matrices that own their arrays: declare them g_auto(wm_sparse), or clear them. */

/* Row r lists index[i], in order, for each i with row[i] == r. Negative rows are left out.
 * A NULL `index` stands for i itself, and `weight` may be NULL. */
wm_sparse wm_sparse_group(int32_t rows, int32_t count, const int32_t *row, const int32_t *index,
                          const float *weight);

/* As wm_sparse_group, but each row is sorted and distinct, and weighted by how often each entry
 * came. Entries with a negative index are left out. */
wm_sparse wm_sparse_count(int32_t rows, int32_t columns, int32_t count, const int32_t *row,
                          const int32_t *index);

/* Each row of the result is sorted. */
wm_sparse wm_sparse_transpose(wm_sparse matrix, int32_t columns);

void wm_sparse_clear(wm_sparse *matrix);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(wm_sparse, wm_sparse_clear)
