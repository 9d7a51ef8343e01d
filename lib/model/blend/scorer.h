/* The one network that weighs evidence: a small perceptron that gives each row of a list a logit.
 */
#pragma once

#include "model/blend/lists.h"
#include "nn/layers.h"

typedef struct {
    wm_net *net; /* borrowed */
    int32_t width;
    wm_linear first, second, output;
    /* Borrowed from the model section. An input is wm_soften(evidence x gain), held below `most`,
     * times `scale`, plus `shift`: [width] each. */
    const float *gain, *most, *scale, *shift;
    /* How much of the rough guess's logarithm is added to the logit. It is what a model that has
     * seen few examples goes by, and next to nothing in others. */
    float trust;
} wm_scorer;

/* Adds to the section the scales that suit these examples. */
void wm_scorer_put_scales(wm_section *model, const wm_lists *examples);

/* Declares the layers. Check the section afterwards. */
wm_scorer wm_scorer_new(wm_net *net, wm_section *model, int32_t width, int32_t dim);

/* Fills [rows x width] inputs from as many rows of evidence. */
void wm_scorer_inputs(const wm_scorer *scorer, const wm_half *evidence, int32_t rows,
                      float *inputs);

/* [rows x 1], without the trusted guess. */
wm_tensor *wm_scorer_logits(const wm_scorer *scorer, const float *inputs, int32_t rows);

/* A forward pass over some sampled lists, none empty, ending in their loss. */
void wm_scorer_loss(const wm_scorer *scorer, const wm_lists *lists, const int32_t *which,
                    int32_t count);

/* Answers a request from its whole lists. */
void wm_scorer_answer(const wm_scorer *scorer, const wm_lists *lists,
                      const wm_popularity *popularity, const wm_request *request);
