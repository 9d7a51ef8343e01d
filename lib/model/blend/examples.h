/* The examples that the scorer learns from: queries made of training events, each under the rule
 * that real queries obey, so that its answer is never seen. */
#pragma once

#include "model/blend/sampling.h"
#include "model/model.h"

/* About `most` (fewer for link and set), or as many as the data gives. It adds the task's constants
 * to the model, and the first round's slow index. The caller clears the result. */
wm_examples wm_make_examples(const wm_training *training, wm_section *model, int32_t list_length,
                             int32_t most);
