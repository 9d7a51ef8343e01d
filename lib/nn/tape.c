#include "nn/tape.h"

static const wm_unary COPY = {WM_IDENTITY, .gain = 1};

wm_matrix wm_new_matrix(wm_net *net, int32_t rows, int32_t cols) {
    return (wm_matrix){wm_net_place(net, NULL, sizeof(float) * rows * cols), rows, cols, cols};
}

wm_tensor *wm_new_tensor(wm_net *net, int32_t rows, int32_t cols) {
    wm_tensor *x = wm_scratch(net, wm_tensor, 1);
    *x = (wm_tensor){net, wm_new_matrix(net, rows, cols)};
    return x;
}

void wm_record(wm_tensor *out, wm_backward *backward, const void *saved, size_t bytes) {
    out->learns = true;
    void *copy = memcpy(wm_net_scratch(out->net, 1, bytes), saved, bytes);
    wm_push(&out->net->tape, (wm_tape_entry){backward, copy, out});
}

static void touch_all(wm_tensor *x) {
    if (!x->parameter)
        return;
    g_assert(!x->parameter->touched.count);
    x->parameter->all_touched = true;
}

void wm_give_grad(wm_tensor *x, wm_matrix grad, bool owned) {
    if (!wm_learns(x))
        return;
    touch_all(x);
    if (x->grad.at) {
        wm_matrix sum = x->owns_grad ? x->grad : owned ? grad : wm_matrix_like(x);
        x->net->backend->combine(sum, x->grad, grad, WM_ADD);
        grad = sum;
        owned = true;
    }
    x->grad = grad;
    x->owns_grad = owned;
}

static wm_matrix own_grad(wm_tensor *x, bool *add) {
    *add = x->grad.at != NULL;
    if (!x->owns_grad) {
        wm_matrix own = wm_matrix_like(x);
        if (*add)
            x->net->backend->activate(own, x->grad, &COPY);
        x->grad = own;
        x->owns_grad = true;
    }
    return x->grad;
}

wm_matrix wm_grad_target(wm_tensor *x, bool *add) {
    touch_all(x);
    return own_grad(x, add);
}

wm_matrix wm_grad_sum(wm_tensor *x) {
    bool add;
    wm_matrix grad = wm_grad_target(x, &add);
    if (!add)
        x->net->backend->fill(grad, 0);
    return grad;
}

static void touch_rows(wm_parameter *embedding, int32_t *rows, int32_t count) {
    for (int32_t i = 0; i < count; i++) {
        if (!embedding->place_of[rows[i]]) {
            wm_push(&embedding->touched, rows[i]);
            embedding->place_of[rows[i]] = (int32_t)embedding->touched.count;
        }
        rows[i] = embedding->place_of[rows[i]] - 1;
    }
}

wm_matrix wm_grad_rows(wm_tensor *x, int32_t *rows, int32_t count, bool *add) {
    if (x->parameter && x->parameter->learning == WM_TABLE && !x->parameter->all_touched)
        touch_rows(x->parameter, rows, count);
    wm_matrix grad = own_grad(x, add);
    if (!*add && count < grad.rows)
        x->net->backend->fill(grad, 0);
    return grad;
}

void wm_add_weight_grad(wm_tensor *weight, int32_t first_row, wm_matrix out_grad, wm_matrix x) {
    if (wm_learns(weight))
        weight->net->backend->product(
            &(wm_product){wm_row_range(wm_grad_sum(weight), first_row, out_grad.cols), out_grad, x,
                          .transpose_a = true, .add = true});
}
