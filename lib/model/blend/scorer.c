#include "model/blend/scorer.h"

#include "kernel/device.h"

static wm_matrix get_matrix(wm_section *section, const char *name, int32_t rows, int32_t cols) {
    return (wm_matrix){(float *)wm_get_floats(section, name, (size_t)rows * cols), rows, cols,
                       cols};
}

wm_scorer wm_scorer_open(wm_section *model, wm_section *weights, const wm_blend_task *task,
                         int32_t dim) {
    wm_inputs query = wm_get_inputs(model, task, true),
              candidate = wm_get_inputs(model, task, false);
    return (wm_scorer){wm_cpu_backend(),
                       query,
                       candidate,
                       get_matrix(weights, "scorer/query.weight", dim, query.count),
                       get_matrix(weights, "scorer/hidden1.weight", dim, candidate.count),
                       get_matrix(weights, "scorer/hidden2.weight", dim / 2, dim),
                       get_matrix(weights, "scorer/output.weight", 1, dim / 2),
                       wm_get_floats(weights, "scorer/query.bias", dim),
                       wm_get_floats(weights, "scorer/hidden2.bias", dim / 2),
                       (float)wm_get_real(model, "features/trust")};
}

static void apply(const wm_scorer *scorer, wm_matrix weight, const float *bias, const float *x,
                  int32_t rows, float *y) {
    scorer->cpu->product(&(wm_product){{y, rows, weight.rows, weight.rows},
                                       {(float *)x, rows, weight.cols, weight.cols},
                                       weight,
                                       .transpose_b = true,
                                       .bias = bias});
}

static void relu(const wm_scorer *scorer, float *x, int32_t count) {
    wm_matrix all = {x, 1, count, count};
    scorer->cpu->activate(all, all, &(wm_unary){WM_RELU, 1});
}

void wm_scorer_logits(const wm_scorer *scorer, const float *query, const float *candidates,
                      int32_t rows, wm_floats *scratch, float *logits) {
    int32_t dim = scorer->hidden1.rows, half = scorer->hidden2.rows;
    wm_reserve(scratch, dim + (size_t)rows * (dim + half));
    float *shared = scratch->at, *first = shared + dim, *second = first + (size_t)rows * dim;
    apply(scorer, scorer->query_layer, scorer->bias1, query, 1, shared);
    apply(scorer, scorer->hidden1, shared, candidates, rows, first);
    relu(scorer, first, rows * dim);
    apply(scorer, scorer->hidden2, scorer->bias2, first, rows, second);
    relu(scorer, second, rows * half);
    apply(scorer, scorer->output, NULL, second, rows, logits);
}
