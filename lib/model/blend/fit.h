/* Trains the network of scorer.h on examples, on any device. */
#pragma once

#include "model/blend/sampling.h"
#include "model/model.h"
#include "train/fit.h"

/* Scores some weights, which are the "scorer/" fields of their section. */
typedef double wm_weights_validator(void *self, wm_section *weights);

/* Adds the names and scales of the features, which are the "features/" fields. */
void wm_put_feature_scales(wm_section *model, const wm_blend_task *task,
                           const wm_examples *examples);

/* After that: adds the "scorer/" fields. `validate` may be NULL. */
bool wm_fit_scorer(const wm_training *training, wm_fit_options options, int32_t dim,
                   const wm_examples *examples, wm_weights_validator *validate, void *self,
                   wm_section *model, GError **error);
