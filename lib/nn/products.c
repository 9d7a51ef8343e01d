/* Dense products and sums. */
#include "nn/tape.h"

typedef struct {
    wm_tensor *x, *weight, *bias;
} projection;

static void project_back(const void *saved, wm_tensor *y) {
    const projection *p = saved;
    const wm_backend *backend = y->net->backend;
    if (wm_learns(p->bias))
        backend->sum_rows(wm_grad_sum(p->bias).at, y->grad, 1);
    wm_add_weight_grad(p->weight, 0, y->grad, p->x->value);
    if (wm_learns(p->x)) {
        wm_product product = {.a = y->grad, .b = p->weight->value};
        product.out = wm_grad_target(p->x, &product.add);
        backend->product(&product);
    }
}

wm_tensor *wm_project(wm_tensor *x, wm_tensor *weight, wm_tensor *bias) {
    g_assert(x->value.cols == weight->value.cols);
    wm_tensor *y = wm_new_tensor(x->net, x->value.rows, weight->value.rows);
    x->net->backend->product(&(wm_product){y->value, x->value, weight->value, .transpose_b = true,
                                           .bias = bias ? bias->value.at : NULL});
    if (wm_learns(x) || wm_learns(weight) || wm_learns(bias))
        WM_RECORD(y, project_back, (projection){x, weight, bias});
    return y;
}

wm_tensor *wm_dot(wm_tensor *a, wm_tensor *b) {
    wm_tensor *ones = wm_new_tensor(a->net, 1, a->value.cols);
    a->net->backend->fill(ones->value, 1);
    return wm_project(wm_multiply(a, b), ones, NULL);
}

static void mean_back(const void *saved, wm_tensor *y) {
    wm_tensor *x = *(wm_tensor *const *)saved;
    wm_matrix share = wm_matrix_like(y);
    y->net->backend->activate(share, y->grad, &(wm_unary){.gain = 1 / (float)x->value.rows});
    wm_matrix grad = wm_grad_sum(x);
    y->net->backend->combine(grad, grad, (wm_matrix){share.at, grad.rows, grad.cols, 0}, WM_ADD);
}

wm_tensor *wm_mean(wm_tensor *x) {
    wm_tensor *y = wm_new_tensor(x->net, 1, x->value.cols);
    x->net->backend->fill(y->value, 0);
    x->net->backend->sum_rows(y->value.at, x->value, 1 / (float)x->value.rows);
    if (wm_learns(x))
        WM_RECORD(y, mean_back, x);
    return y;
}
