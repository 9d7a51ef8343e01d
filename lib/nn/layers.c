#include "nn/layers.h"

wm_tensor *wm_layer_weight(wm_net *net, const char *layer, const char *part, int32_t rows,
                           int32_t cols, wm_init init, wm_learning learning) {
    g_autofree char *name = g_strconcat(layer, ".", part, NULL);
    return wm_weight(net, name, rows, cols, init, learning);
}

static wm_linear linear_new(wm_net *net, const char *name, int32_t inputs, int32_t outputs,
                            wm_init init, bool biased) {
    wm_linear layer = {wm_layer_weight(net, name, "weight", outputs, inputs, init, WM_DENSE)};
    if (biased)
        layer.bias = wm_layer_weight(net, name, "bias", outputs, 1, init, WM_DENSE);
    return layer;
}

wm_linear wm_linear_new(wm_net *net, const char *name, int32_t inputs, int32_t outputs) {
    return linear_new(net, name, inputs, outputs, wm_init_for_inputs(inputs), true);
}

wm_linear wm_linear_unbiased(wm_net *net, const char *name, int32_t inputs, int32_t outputs) {
    return linear_new(net, name, inputs, outputs, wm_init_for_inputs(inputs), false);
}

wm_rnn wm_rnn_new(wm_net *net, const char *name, wm_cell_kind cell, int32_t inputs, int32_t units) {
    int32_t sums = wm_gate_count(cell) * units;
    wm_init init = wm_init_for_inputs(units);
    wm_rnn layer = {cell, linear_new(net, name, inputs, sums, init, true)};
    layer.weight = wm_layer_weight(net, name, "recurrent", sums, units, init, WM_DENSE);
    return layer;
}

wm_fusion_layer wm_fusion_new(wm_net *net, const char *name, int32_t dim, bool gated) {
    wm_fusion_layer layer = {0};
    if (gated)
        layer.gate = wm_linear_new(net, name, 2 * dim, dim);
    layer.gain = wm_layer_weight(net, name, "gain", 1, dim, wm_init_constant(1), WM_DENSE);
    layer.shift = wm_layer_weight(net, name, "shift", 1, dim, wm_init_constant(0), WM_DENSE);
    return layer;
}

wm_tensor *wm_fusion_run(wm_fusion_layer layer, wm_tensor *a, wm_tensor *b) {
    wm_tensor *gate = layer.gate.weight ? wm_apply(layer.gate, wm_join(a, b)) : NULL;
    return wm_fuse(a, b, gate, layer.gain, layer.shift);
}
