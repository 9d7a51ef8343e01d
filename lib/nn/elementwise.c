/* Operations on each element. */
#include "nn/tape.h"

wm_tensor *wm_input(wm_net *net, int32_t rows, int32_t cols, const float *values) {
    wm_tensor *x = wm_scratch(net, wm_tensor, 1);
    *x = (wm_tensor){net, {(float *)values, rows, cols, cols}};
    if (!net->backend->on_host)
        x->value.at = wm_net_place(net, values, sizeof(float) * rows * cols);
    return x;
}

static wm_tensor *tensor_like(const wm_tensor *x) {
    return wm_new_tensor(x->net, x->value.rows, x->value.cols);
}

typedef struct {
    wm_tensor *x, *slope;
    wm_unary unary;
} unary_step;

static void unary_back(const void *saved, wm_tensor *y) {
    const unary_step *step = saved;
    wm_matrix grad = y->owns_grad ? y->grad : wm_matrix_like(y);
    y->net->backend->activate_back(grad, y->grad, step->x->value, &step->unary,
                                   step->slope ? wm_grad_sum(step->slope).at : NULL);
    wm_give_grad(step->x, grad, true);
}

static wm_tensor *unary(wm_tensor *x, wm_tensor *slope, wm_unary how) {
    wm_tensor *y = tensor_like(x);
    x->net->backend->activate(y->value, x->value, &how);
    if (wm_learns(x) || wm_learns(slope))
        WM_RECORD(y, unary_back, (unary_step){x, slope, how});
    return y;
}

wm_tensor *wm_relu(wm_tensor *x) {
    return unary(x, NULL, (wm_unary){WM_RELU, .gain = 1});
}

wm_tensor *wm_prelu(wm_tensor *x, wm_tensor *slope) {
    return unary(x, slope, (wm_unary){WM_PRELU, .gain = 1, .slope = slope->value.at});
}

wm_tensor *wm_sigmoid(wm_tensor *x) {
    return unary(x, NULL, (wm_unary){WM_SIGMOID, .gain = 1});
}

wm_tensor *wm_tanh(wm_tensor *x) {
    return unary(x, NULL, (wm_unary){WM_TANH, .gain = 1});
}

wm_tensor *wm_gelu(wm_tensor *x) {
    return unary(x, NULL, (wm_unary){WM_GELU, .gain = 1});
}

wm_tensor *wm_scale(wm_tensor *x, double factor) {
    return unary(x, NULL, (wm_unary){WM_IDENTITY, .gain = (float)factor});
}

wm_tensor *wm_dropout(wm_tensor *x, double probability) {
    if (!x->net->training || probability <= 0)
        return x;
    uint32_t key = (uint32_t)wm_random_bits(&x->net->random);
    return unary(x, NULL, (wm_unary){WM_IDENTITY, 1, (float)probability, key});
}

typedef struct {
    wm_tensor *a, *b;
} pair;

static void add_back(const void *saved, wm_tensor *y) {
    const pair *terms = saved;
    wm_give_grad(terms->a, y->grad, y->owns_grad && !wm_learns(terms->b));
    wm_give_grad(terms->b, y->grad, y->owns_grad && !wm_learns(terms->a));
}

static void give_product(wm_tensor *x, wm_matrix grad, const wm_tensor *other) {
    if (!wm_learns(x))
        return;
    wm_matrix product = wm_matrix_like(x);
    x->net->backend->combine(product, grad, other->value, WM_MULTIPLY);
    wm_give_grad(x, product, true);
}

static void multiply_back(const void *saved, wm_tensor *y) {
    const pair *factors = saved;
    give_product(factors->a, y->grad, factors->b);
    give_product(factors->b, y->grad, factors->a);
}

static wm_tensor *binary(wm_tensor *a, wm_tensor *b, wm_combination how, wm_backward *backward) {
    g_assert(a->value.rows == b->value.rows && a->value.cols == b->value.cols);
    wm_tensor *y = tensor_like(a);
    a->net->backend->combine(y->value, a->value, b->value, how);
    if (wm_learns(a) || wm_learns(b))
        WM_RECORD(y, backward, (pair){a, b});
    return y;
}

wm_tensor *wm_add(wm_tensor *a, wm_tensor *b) {
    return binary(a, b, WM_ADD, add_back);
}

wm_tensor *wm_multiply(wm_tensor *a, wm_tensor *b) {
    return binary(a, b, WM_MULTIPLY, multiply_back);
}
