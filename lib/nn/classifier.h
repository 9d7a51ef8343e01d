/* The output layer: one linear map to a logit for each class, with its loss.
 *
 * A sampled softmax looks at a batch's own truths and a shared sample of the other classes. Each
 * sampled logit is lowered by the log of its chance of being drawn, so the denominator is an
 * unbiased estimate of the full one, and only those classes' rows are updated. */
#pragma once

#include "nn/layers.h"

typedef struct {
    int32_t classes, draws;
    double *cumulative; /* [classes + 1] expected draws of the classes before each */
    int32_t *guide;     /* [classes + 1] for even steps of those draws, a class to search on from */
} wm_sampler;

/* Draws about `draws` classes, the more frequent more often. With 0 draws, or half as many as there
 * are classes or more, it stands for the full softmax. */
wm_sampler wm_sampler_new(const int32_t *frequency, int32_t classes, int32_t draws);
void wm_sampler_clear(wm_sampler *sampler);

typedef struct {
    wm_tensor *weight, *bias;
    wm_tensor *shared_weight; /* for inputs that a group of rows has in common, or NULL */
} wm_classifier;

/* `shared_inputs` may be 0. It starts by answering with the classes' frequencies. */
wm_classifier wm_classifier_new(wm_net *net, const char *name, int32_t inputs,
                                int32_t shared_inputs, const int32_t *frequency, int32_t classes);

/* What a classifier reads: row r is x[r] beside shared[group[r]]. */
typedef struct {
    wm_tensor *x, *shared;
    const int32_t *group;
} wm_features;

typedef struct {
    const int32_t *truth; /* [rows] */
    wm_spans barred;      /* optional; on the host */
    int32_t barred_count; /* the length of barred.ids */
    bool binary;          /* see wm_classification; never sampled */
    double scale;
} wm_targets;

void wm_classifier_loss(wm_classifier layer, wm_features features, wm_targets targets,
                        const wm_sampler *sampler);
