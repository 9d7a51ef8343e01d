#include "base/sparse.h"

#include "base/memory.h"
#include "base/threads.h"

#include <stdbool.h>

/* Entries on their way into rows. */
typedef struct {
    const int32_t *row, *index;
    const float *weight;
    int32_t *grouped;
    float *weights;
} grouping;

static void count_rows(grouping g, int32_t first, int32_t end, int32_t *length) {
    for (int32_t i = first; i < end; i++)
        if (g.row[i] >= 0)
            length[g.row[i]]++;
}

/* Turns each part's lengths into the places at which it starts to fill the rows. */
static void place_rows(int32_t *const *next, int parts, int32_t rows) {
    for (int32_t r = 0, place = 0; r < rows; r++)
        for (int part = 0; part < parts; part++) {
            int32_t length = next[part][r];
            next[part][r] = place;
            place += length;
        }
}

static void fill_rows(grouping g, int32_t first, int32_t end, int32_t *next) {
    for (int32_t i = first; i < end; i++) {
        if (g.row[i] < 0)
            continue;
        int32_t place = next[g.row[i]]++;
        g.grouped[place] = g.index ? g.index[i] : i;
        if (g.weight)
            g.weights[place] = g.weight[i];
    }
}

wm_sparse wm_sparse_group_into(int32_t *start, int32_t *grouped, float *weights, int32_t rows,
                               int32_t count, const int32_t *row, const int32_t *index,
                               const float *weight) {
    grouping g = {row, index, weight, grouped, weights};
    int32_t *next = start + 1; /* a row's cursor ends at the next one's start */
    memset(start, 0, ((size_t)rows + 1) * sizeof *start);
    count_rows(g, 0, count, next);
    place_rows(&next, 1, rows);
    fill_rows(g, 0, count, next);
    return (wm_sparse){rows, start, grouped, weights};
}

wm_sparse wm_sparse_group(int32_t rows, int32_t count, const int32_t *row, const int32_t *index,
                          const float *weight) {
    grouping g = {row, index, weight, wm_new(int32_t, count), weight ? wm_new(float, count) : NULL};
    /* Each part needs a cursor for every row, which only enough entries repay. */
    int parts = (int)MIN(wm_parts_for(count), count / (rows + 1.0) + 1);
    int32_t *start = wm_new(int32_t, (size_t)rows + 1), *next[parts];
    g_autofree int32_t *cursors = wm_new(int32_t, (size_t)rows * (parts - 1));
    for (int part = 0; part < parts; part++)
        next[part] = part == parts - 1 ? start + 1 : cursors + (size_t)rows * part;
#pragma omp parallel if (parts > 1)
    {
#pragma omp for
        for (int p = 0; p < parts; p++)
            count_rows(g, wm_part_start(count, p, parts), wm_part_start(count, p + 1, parts),
                       next[p]);
#pragma omp single
        place_rows(next, parts, rows);
#pragma omp for nowait
        for (int p = 0; p < parts; p++)
            fill_rows(g, wm_part_start(count, p, parts), wm_part_start(count, p + 1, parts),
                      next[p]);
    }
    return (wm_sparse){rows, start, g.grouped, g.weights};
}

int32_t *wm_rows_of_entries(const int32_t *start, int32_t rows) {
    int32_t *row = wm_new(int32_t, start[rows]);
    WM_SHARED_FOR (r, rows)
        for (int32_t i = start[r], end = start[r + 1]; i < end; i++)
            row[i] = r;
    return row;
}

int32_t wm_lengths_to_starts(int32_t *start, int32_t rows) {
    for (int32_t r = 0; r < rows; r++)
        start[r + 1] += start[r];
    return start[rows];
}

wm_sparse wm_sparse_transpose(wm_sparse matrix, int32_t columns) {
    g_autofree int32_t *row = wm_rows_of_entries(matrix.start, matrix.rows);
    return wm_sparse_group(columns, matrix.start[matrix.rows], matrix.index, row, matrix.weight);
}

static bool is_first_of_run(wm_sparse sorted, int32_t row, int32_t entry) {
    return entry == sorted.start[row] || sorted.index[entry] != sorted.index[entry - 1];
}

wm_sparse wm_sparse_count(int32_t rows, int32_t columns, int32_t count, const int32_t *row,
                          const int32_t *index) {
    wm_sparse by_column = wm_sparse_group(columns, count, index, row, NULL);
    g_auto(wm_sparse) sorted = wm_sparse_transpose(by_column, rows);
    wm_sparse_clear(&by_column);

    int32_t *start = wm_new(int32_t, (size_t)rows + 1);
    WM_SHARED_FOR (r, rows)
        for (int32_t i = sorted.start[r]; i < sorted.start[r + 1]; i++)
            start[r + 1] += is_first_of_run(sorted, r, i);
    int32_t *distinct = wm_new(int32_t, wm_lengths_to_starts(start, rows));
    float *times = wm_new(float, start[rows]);
    WM_SHARED_FOR (r, rows)
        for (int32_t i = sorted.start[r], place = start[r] - 1, run = 0; i < sorted.start[r + 1];
             i++) {
            bool is_first = is_first_of_run(sorted, r, i);
            place += is_first;
            run = is_first ? 1 : run + 1;
            distinct[place] = sorted.index[i];
            times[place] = (float)run;
        }
    return (wm_sparse){rows, start, distinct, times};
}

void wm_sparse_clear(wm_sparse *matrix) {
    free((void *)matrix->start);
    free((void *)matrix->index);
    free((void *)matrix->weight);
    *matrix = (wm_sparse){0};
}
