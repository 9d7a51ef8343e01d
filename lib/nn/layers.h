/* Layers: parameters that go together, with the usual starting values. */
#pragma once

#include "nn/ops.h"

#define wm_init_for_inputs(inputs) wm_init_uniform(1 / sqrt(MAX(inputs, 1)))

/* A parameter named LAYER.PART. */
wm_tensor *wm_layer_weight(wm_net *net, const char *layer, const char *part, int32_t rows,
                           int32_t cols, wm_init init, wm_learning learning);

typedef struct {
    wm_tensor *weight; /* [outputs x inputs] */
    wm_tensor *bias;   /* [outputs x 1], or NULL */
} wm_linear;

wm_linear wm_linear_new(wm_net *net, const char *name, int32_t inputs, int32_t outputs);
wm_linear wm_linear_unbiased(wm_net *net, const char *name, int32_t inputs, int32_t outputs);

static inline wm_tensor *wm_apply(wm_linear layer, wm_tensor *x) {
    return wm_project(x, layer.weight, layer.bias);
}

typedef struct {
    wm_cell_kind cell;
    wm_linear input;   /* to the gates' sums */
    wm_tensor *weight; /* from the state to the gates */
} wm_rnn;

wm_rnn wm_rnn_new(wm_net *net, const char *name, wm_cell_kind cell, int32_t inputs, int32_t units);

/* The state after each row; see wm_recur. */
static inline wm_tensor *wm_rnn_run(wm_rnn layer, wm_tensor *x, wm_sparse paths) {
    return wm_recur(layer.cell, wm_apply(layer.input, x), layer.weight, NULL, paths);
}

/* LayerNorm of g a + (1 - g) b, with g = sigmoid(W[a; b] + c); or, if not gated, of a + b. */
typedef struct {
    wm_linear gate;
    wm_tensor *gain, *shift;
} wm_fusion_layer;

wm_fusion_layer wm_fusion_new(wm_net *net, const char *name, int32_t dim, bool gated);
wm_tensor *wm_fusion_run(wm_fusion_layer layer, wm_tensor *a, wm_tensor *b);
