/* Operations that pick, mix and join rows. */
#include "nn/tape.h"

wm_distinct wm_distinct_of(wm_net *net, const int32_t *list, int32_t count) {
    int32_t *values = wm_scratch(net, int32_t, count), *place = wm_scratch(net, int32_t, count);
    int32_t found = 0, largest = 0;
    for (int32_t i = 0; i < count; i++)
        largest = MAX(largest, list[i]);
    while ((size_t)largest >= net->place_of.count)
        wm_push(&net->place_of, 0);
    /* Without a branch on what is there, so that the look-ups overlap. */
    for (int32_t i = 0; i < count; i++) {
        place[i] = -1;
        if (list[i] < 0)
            continue;
        int32_t *known = &net->place_of.at[list[i]], is_new = !*known;
        values[found] = list[i];
        found += is_new;
        *known += is_new * found;
        place[i] = *known - 1;
    }
    for (int32_t i = 0; i < found; i++)
        net->place_of.at[values[i]] = 0;
    return (wm_distinct){found, values, place};
}

/* The way back from rows of y to the rows of x that they were made of. As a sparse product, it
 * adds in a fixed order on every back end. */
typedef struct {
    wm_tensor *x;
    int32_t *sources; /* [matrix.rows] */
    wm_sparse matrix;
} scatter;

static void scatter_back(const void *saved, wm_tensor *y) {
    const scatter *s = saved;
    wm_sparse_product product = {.x = y->grad, s->matrix};
    product.out = wm_grad_rows(s->x, s->sources, s->matrix.rows, &product.add);
    product.target = wm_place_ints(y->net, s->sources, s->matrix.rows);
    y->net->backend->sparse_product(&product);
}

/* Entry i took weight[i] of x's row source[i] into y's row made[i]; NULL stands for 1 and for i. */
static void record_scatter(wm_tensor *y, wm_tensor *x, int32_t entries, const int32_t *source,
                           const int32_t *made, const float *weight) {
    wm_net *net = x->net;
    wm_distinct sources = wm_distinct_of(net, source, entries);
    wm_sparse back = wm_sparse_group_into(wm_scratch(net, int32_t, (size_t)sources.count + 1),
                                          wm_scratch(net, int32_t, entries),
                                          weight ? wm_scratch(net, float, entries) : NULL,
                                          sources.count, entries, sources.place, made, weight);
    WM_RECORD(y, scatter_back,
              (scatter){x, (int32_t *)sources.values, wm_net_place_sparse(net, back)});
}

wm_tensor *wm_gather(wm_tensor *x, const int32_t *index, int32_t count) {
    wm_tensor *y = wm_new_tensor(x->net, count, x->value.cols);
    x->net->backend->gather(y->value, x->value, wm_place_ints(x->net, index, count));
    if (wm_learns(x))
        record_scatter(y, x, count, index, NULL, NULL);
    return y;
}

wm_tensor *wm_propagate(wm_sparse matrix, wm_tensor *x) {
    wm_net *net = x->net;
    wm_tensor *y = wm_new_tensor(net, matrix.rows, x->value.cols);
    net->backend->sparse_product(
        &(wm_sparse_product){y->value, x->value, wm_net_place_sparse(net, matrix)});
    if (!wm_learns(x))
        return y;
    int32_t entries = matrix.start[matrix.rows], *made = wm_scratch(net, int32_t, entries);
    for (int32_t r = 0; r < matrix.rows; r++)
        for (int32_t i = matrix.start[r]; i < matrix.start[r + 1]; i++)
            made[i] = r;
    record_scatter(y, x, entries, matrix.index, made, matrix.weight);
    return y;
}

wm_sparse wm_some_rows(wm_net *net, wm_sparse matrix, const int32_t *rows, int32_t count,
                       const int32_t *column) {
    int32_t *start = wm_scratch(net, int32_t, (size_t)count + 1);
    start[0] = 0;
    for (int32_t r = 0; r < count; r++)
        start[r + 1] = start[r] + wm_sparse_length(matrix, rows[r]);
    int32_t *index = wm_scratch(net, int32_t, start[count]);
    float *weight = wm_scratch(net, float, start[count]);
#pragma omp parallel for if (start[count] > WM_MANY / 8)
    for (int32_t r = 0; r < count; r++)
        for (int32_t i = start[r], j = matrix.start[rows[r]]; i < start[r + 1]; i++, j++) {
            index[i] = column ? column[matrix.index[j]] : matrix.index[j];
            weight[i] = matrix.weight ? matrix.weight[j] : 1;
        }
    return (wm_sparse){count, start, index, weight};
}

typedef struct {
    wm_tensor **parts;
    int count;
} joining;

static void join_back(const void *saved, wm_tensor *y) {
    const joining *j = saved;
    for (int32_t i = 0, column = 0; i < j->count; column += j->parts[i++]->value.cols)
        wm_give_grad(j->parts[i], wm_column_range(y->grad, column, j->parts[i]->value.cols),
                     y->owns_grad);
}

wm_tensor *wm_join_all(wm_tensor *const *parts, int count) {
    wm_net *net = parts[0]->net;
    joining saved = {wm_scratch(net, wm_tensor *, count), count};
    int32_t cols = 0;
    bool learns = false;
    for (int i = 0; i < count; i++) {
        g_assert(parts[i]->value.rows == parts[0]->value.rows);
        saved.parts[i] = parts[i];
        cols += parts[i]->value.cols;
        learns |= wm_learns(parts[i]);
    }
    wm_tensor *y = wm_new_tensor(net, parts[0]->value.rows, cols);
    for (int32_t i = 0, column = 0; i < count; column += parts[i++]->value.cols)
        net->backend->activate(wm_column_range(y->value, column, parts[i]->value.cols),
                               parts[i]->value, &(wm_unary){.gain = 1});
    if (learns)
        WM_RECORD(y, join_back, saved);
    return y;
}
