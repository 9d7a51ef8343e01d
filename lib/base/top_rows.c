#include "base/top_rows.h"

#include "base/shortlist.h"

typedef WM_VECTOR(wm_scored) entries;

wm_sparse wm_top_rows_count(int32_t rows, int32_t columns, int32_t keep, wm_row_counter *count,
                            const void *self) {
    keep = MIN(keep, INT32_MAX / MAX(rows, 1));
    int32_t block_rows = rows / 1024 + 1; /* that a thread counts at a time */
    int32_t blocks = (rows + block_rows - 1) / block_rows,
            *start = wm_new(int32_t, (size_t)rows + 1);
    g_autofree entries *found = wm_new(entries, blocks);
#pragma omp parallel
    {
        wm_tally counts = wm_tally_new(columns, 1);
        wm_shortlist list = {0};
#pragma omp for schedule(dynamic, block_rows)
        for (int32_t row = 0; row < rows; row++) {
            wm_tally_reset(&counts);
            count(self, row, &counts);
            wm_shortlist_fill(&list, &counts);
            wm_shortlist_cut(&list, keep);
            start[row + 1] = (int32_t)list.count;
            for (size_t i = 0; i < list.count; i++)
                wm_push(&found[row / block_rows], list.at[i]);
        }
        wm_shortlist_clear(&list);
        wm_tally_clear(&counts);
    }
    int32_t *index = wm_new(int32_t, wm_lengths_to_starts(start, rows));
    float *weight = wm_new(float, start[rows]);
#pragma omp parallel for
    for (int32_t block = 0; block < blocks; block++) {
        for (size_t i = 0, first = start[(size_t)block * block_rows]; i < found[block].count; i++) {
            index[first + i] = found[block].at[i].id;
            weight[first + i] = found[block].at[i].score;
        }
        free(found[block].at);
    }
    return (wm_sparse){rows, start, index, weight};
}

void wm_tally_add_row(wm_sparse matrix, int32_t row, float factor, wm_tally *sums) {
    enum { AT_ONCE = 256 };
    for (int32_t first = matrix.start[row]; first < matrix.start[row + 1]; first += AT_ONCE) {
        int32_t count = MIN(AT_ONCE, matrix.start[row + 1] - first), places[AT_ONCE];
        wm_tally_touch_all(sums, matrix.index + first, count, places);
        for (int32_t i = 0; i < count; i++)
            *(float *)wm_tally_row(sums, places[i]) +=
                matrix.weight ? factor * matrix.weight[first + i] : factor;
    }
}

static void count_group(const void *self, int32_t group, wm_tally *counts) {
    const wm_sparse *groups = self, *matrix = groups + 1;
    for (int32_t i = groups->start[group]; i < groups->start[group + 1]; i++)
        wm_tally_add_row(*matrix, groups->index[i], 1, counts);
}

wm_sparse wm_top_rows_merge(wm_sparse groups, wm_sparse matrix, int32_t columns, int32_t keep) {
    return wm_top_rows_count(groups.rows, columns, keep, count_group,
                             (wm_sparse[]){groups, matrix});
}

static void count_row(const void *matrix, int32_t row, wm_tally *counts) {
    wm_tally_add_row(*(const wm_sparse *)matrix, row, 1, counts);
}

wm_sparse wm_top_rows_of(wm_sparse matrix, int32_t columns, int32_t keep) {
    return wm_top_rows_count(matrix.rows, columns, keep, count_row, &matrix);
}
