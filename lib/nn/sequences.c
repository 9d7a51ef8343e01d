/* The coarse operations of sequence models, each one kernel forward and one back. */
#include "nn/tape.h"

static wm_matrix value_or_none(const wm_tensor *x) {
    return x ? x->value : (wm_matrix){0};
}

static wm_matrix room_for_grad(const wm_tensor *x) {
    return x ? wm_matrix_like(x) : (wm_matrix){0};
}

typedef struct {
    wm_tensor *input, *weight, *time_gate;
    wm_recurrence layer;
} recurrence;

static void recur_back(const void *saved, wm_tensor *y) {
    const recurrence *r = saved;
    wm_matrix grad = wm_matrix_like(r->input), time_gate_grad = room_for_grad(r->time_gate);
    y->net->backend->recur_back(&r->layer, y->grad, grad, time_gate_grad);
    int32_t units = y->value.cols, on_state = r->layer.cell == WM_LSTM ? grad.cols : 2 * units;
    wm_add_weight_grad(r->weight, 0, wm_column_range(grad, 0, on_state), r->layer.previous);
    if (r->layer.cell == WM_GRU)
        wm_add_weight_grad(r->weight, on_state, wm_column_range(grad, on_state, units),
                           r->layer.inner);
    wm_give_grad(r->input, grad, true);
    wm_give_grad(r->time_gate, time_gate_grad, true);
}

static int32_t longest_of(const int32_t *start, int32_t count) {
    int32_t longest = 0;
    for (int32_t i = 0; i < count; i++)
        longest = MAX(longest, start[i + 1] - start[i]);
    return longest;
}

/* Without the empty ones. */
static wm_sparse longest_first(wm_net *net, wm_sparse paths, int32_t longest) {
    int32_t *shortfall = wm_scratch(net, int32_t, paths.rows);
    for (int32_t p = 0; p < paths.rows; p++)
        shortfall[p] = wm_sparse_length(paths, p) ? longest - wm_sparse_length(paths, p) : -1;
    wm_sparse order = wm_sparse_group_into(wm_scratch(net, int32_t, (size_t)longest + 1),
                                           wm_scratch(net, int32_t, paths.rows), NULL, longest,
                                           paths.rows, shortfall, NULL, NULL);
    int32_t count = order.start[longest], end = 0;
    int32_t *start = wm_scratch(net, int32_t, (size_t)count + 1);
    int32_t *rows = wm_scratch(net, int32_t, paths.start[paths.rows]);
    for (int32_t p = 0; p < count; p++) {
        start[p] = end;
        for (int32_t i = paths.start[order.index[p]]; i < paths.start[order.index[p] + 1]; i++)
            rows[end++] = paths.index ? paths.index[i] : i;
    }
    start[count] = end;
    return (wm_sparse){count, start, rows};
}

wm_tensor *wm_recur(wm_cell_kind cell, wm_tensor *input, wm_tensor *weight, wm_tensor *time_gate,
                    wm_sparse paths) {
    wm_net *net = input->net;
    g_assert(paths.start[paths.rows] == input->value.rows);
    wm_tensor *y = wm_new_tensor(net, input->value.rows, weight->value.cols);
    wm_recurrence layer = {cell,
                           .longest = longest_of(paths.start, paths.rows),
                           .input = input->value,
                           .weight = weight->value,
                           .time_gate = value_or_none(time_gate),
                           .state = y->value};
    layer.paths = wm_net_place_sparse(net, longest_first(net, paths, layer.longest));
    layer.gates = wm_matrix_like(input);
    layer.previous = wm_matrix_like(y);
    layer.inner = wm_matrix_like(y);
    net->backend->recur(&layer);
    if (wm_learns(input) || wm_learns(weight) || wm_learns(time_gate))
        WM_RECORD(y, recur_back, (recurrence){input, weight, time_gate, layer});
    return y;
}

typedef struct {
    wm_tensor *query, *key, *value;
    wm_attention layer;
} attention;

static void attend_back(const void *saved, wm_tensor *y) {
    const attention *a = saved;
    wm_matrix grads[] = {wm_matrix_like(y), wm_matrix_like(y), wm_matrix_like(y)};
    y->net->backend->attend_back(&a->layer, y->grad, grads[0], grads[1], grads[2]);
    wm_give_grad(a->query, grads[0], true);
    wm_give_grad(a->key, grads[1], true);
    wm_give_grad(a->value, grads[2], true);
}

wm_tensor *wm_attend(wm_tensor *query, wm_tensor *key, wm_tensor *value, int32_t heads,
                     const int32_t *start, int32_t sequences) {
    wm_net *net = query->net;
    g_assert(query->value.cols % heads == 0 && start[sequences] == query->value.rows);
    wm_tensor *y = wm_new_tensor(net, query->value.rows, query->value.cols);
    wm_attention layer = {sequences,
                          longest_of(start, sequences),
                          heads,
                          wm_place_ints(net, start, (size_t)sequences + 1),
                          .query = query->value,
                          .key = key->value,
                          .value = value->value,
                          .out = y->value};
    layer.log_sum = wm_new_matrix(net, y->value.rows, heads);
    net->backend->attend(&layer);
    if (wm_learns(query) || wm_learns(key) || wm_learns(value))
        WM_RECORD(y, attend_back, (attention){query, key, value, layer});
    return y;
}

typedef struct {
    wm_tensor *score, *value;
    wm_pooling layer;
} pooling;

static void pool_back(const void *saved, wm_tensor *y) {
    const pooling *p = saved;
    wm_matrix score_grad = wm_matrix_like(p->score), value_grad = wm_matrix_like(p->value);
    y->net->backend->pool_back(&p->layer, y->grad, score_grad, value_grad);
    wm_give_grad(p->score, score_grad, true);
    wm_give_grad(p->value, value_grad, true);
}

wm_tensor *wm_pool(wm_tensor *score, wm_tensor *value, const int32_t *start, int32_t groups) {
    wm_net *net = score->net;
    g_assert(start[groups] == value->value.rows && start[groups] == score->value.rows);
    wm_tensor *y = wm_new_tensor(net, groups, value->value.cols);
    wm_pooling layer = {wm_place_ints(net, start, (size_t)groups + 1), score->value, value->value,
                        y->value};
    layer.share = wm_matrix_like(score).at;
    net->backend->pool(&layer);
    if (wm_learns(score) || wm_learns(value))
        WM_RECORD(y, pool_back, (pooling){score, value, layer});
    return y;
}

typedef struct {
    wm_tensor *a, *b, *gate, *gain, *shift;
    wm_fusion layer;
} fusion;

static void fuse_back(const void *saved, wm_tensor *y) {
    const fusion *f = saved;
    const wm_backend *backend = y->net->backend;
    wm_matrix grads[] = {wm_matrix_like(y), wm_matrix_like(y), room_for_grad(f->gate)};
    backend->fuse_back(&f->layer, y->grad, grads[0], grads[1], grads[2]);
    backend->sum_rows(wm_grad_sum(f->shift).at, y->grad, 1);
    backend->combine(f->layer.normed, f->layer.normed, y->grad, WM_MULTIPLY);
    backend->sum_rows(wm_grad_sum(f->gain).at, f->layer.normed, 1);
    wm_give_grad(f->a, grads[0], true);
    wm_give_grad(f->b, grads[1], true);
    wm_give_grad(f->gate, grads[2], true);
}

wm_tensor *wm_fuse(wm_tensor *a, wm_tensor *b, wm_tensor *gate, wm_tensor *gain, wm_tensor *shift) {
    wm_net *net = a->net;
    wm_tensor *y = wm_new_tensor(net, a->value.rows, a->value.cols);
    wm_fusion layer = {a->value,       b->value,        value_or_none(gate),
                       gain->value.at, shift->value.at, y->value};
    layer.normed = wm_matrix_like(y);
    layer.inverse_deviation = wm_new_matrix(net, y->value.rows, 1).at;
    net->backend->fuse(&layer);
    if (wm_learns(gain))
        WM_RECORD(y, fuse_back, (fusion){a, b, gate, gain, shift, layer});
    return y;
}
