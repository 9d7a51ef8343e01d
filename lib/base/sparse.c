#include "base/sparse.h"

#include "base/memory.h"

wm_sparse wm_sparse_group_into(int32_t *start, int32_t *grouped, float *weights, int32_t rows,
                               int32_t count, const int32_t *row, const int32_t *index,
                               const float *weight) {
    /* Counted two places on, start[r + 1] is row r's cursor and ends as the start of row r + 1. */
    memset(start, 0, ((size_t)rows + 2) * sizeof *start);
    for (int32_t i = 0; i < count; i++)
        if (row[i] >= 0)
            start[row[i] + 2]++;
    for (int32_t r = 0; r < rows; r++)
        start[r + 2] += start[r + 1];
    for (int32_t i = 0; i < count; i++) {
        if (row[i] < 0)
            continue;
        int32_t place = start[row[i] + 1]++;
        grouped[place] = index ? index[i] : i;
        if (weight)
            weights[place] = weight[i];
    }
    return (wm_sparse){rows, start, grouped, weights};
}

wm_sparse wm_sparse_group(int32_t rows, int32_t count, const int32_t *row, const int32_t *index,
                          const float *weight) {
    return wm_sparse_group_into(wm_new(int32_t, (size_t)rows + 2), wm_new(int32_t, count),
                                weight ? wm_new(float, count) : NULL, rows, count, row, index,
                                weight);
}

wm_sparse wm_sparse_transpose(wm_sparse matrix, int32_t columns) {
    int32_t count = matrix.start[matrix.rows];
    g_autofree int32_t *row = wm_new(int32_t, count);
    for (int32_t r = 0; r < matrix.rows; r++)
        for (int32_t i = matrix.start[r]; i < matrix.start[r + 1]; i++)
            row[i] = r;
    return wm_sparse_group(columns, count, matrix.index, row, matrix.weight);
}

wm_sparse wm_sparse_sum(int32_t rows, int32_t columns, int32_t count, const int32_t *row,
                        const int32_t *index, const float *weight) {
    wm_sparse by_column = wm_sparse_group(columns, count, index, row, weight);
    g_auto(wm_sparse) sorted = wm_sparse_transpose(by_column, rows);
    wm_sparse_clear(&by_column);

    int32_t *start = wm_new(int32_t, (size_t)rows + 1), kept = 0;
    int32_t *merged = wm_new(int32_t, sorted.start[rows]);
    float *sums = wm_new(float, sorted.start[rows]);
    for (int32_t r = 0; r < rows; r++) {
        for (int32_t i = sorted.start[r]; i < sorted.start[r + 1]; i++) {
            if (kept == start[r] || merged[kept - 1] != sorted.index[i])
                merged[kept++] = sorted.index[i];
            sums[kept - 1] += sorted.weight ? sorted.weight[i] : 1;
        }
        start[r + 1] = kept;
    }
    return (wm_sparse){rows, start, wm_resize(merged, kept, sizeof *merged),
                       wm_resize(sums, kept, sizeof *sums)};
}

void wm_sparse_clear(wm_sparse *matrix) {
    free((void *)matrix->start);
    free((void *)matrix->index);
    free((void *)matrix->weight);
    *matrix = (wm_sparse){0};
}
