/* The network that weighs features: a small perceptron that gives each row of a list a logit.
 *
 *     logit = output relu(hidden2 relu(hidden1 candidate + query_layer query)) + trust log(prior)
 *
 * This is its forward pass for one list, on the CPU and on the caller's thread. fit.c trains it. */
#pragma once

#include "kernel/kernel.h"
#include "model/blend/inputs.h"

/* Borrows from the model section. */
typedef struct {
    const wm_backend *cpu;
    wm_inputs query, candidate;
    wm_matrix query_layer, hidden1, hidden2, output; /* [outputs x inputs] */
    const float *bias1, *bias2;
    /* The prior is what a model that has seen few examples goes by, and next to nothing in others.
     */
    float trust;
} wm_scorer;

/* The inputs are the model's, and the weights are in `weights`, which may be the same section.
 * Check both afterwards. */
wm_scorer wm_scorer_open(wm_section *model, wm_section *weights, const wm_blend_task *task,
                         int32_t dim);

typedef WM_VECTOR(float) wm_floats;

/* Fills logits[rows], without the prior's part, from the query's inputs and [rows] of candidates'.
 */
void wm_scorer_logits(const wm_scorer *scorer, const float *query, const float *candidates,
                      int32_t rows, wm_floats *scratch, float *logits);
