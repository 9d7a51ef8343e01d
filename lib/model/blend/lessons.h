/* The examples that the scorer learns from: queries made of training events, each gathered as if
 * its answer had never been seen. */
#pragma once

#include "model/blend/lists.h"
#include "model/model.h"

/* About `most` sampled lists (fewer for link and set), or as many as the data gives. `past` is of
 * all the training events. The caller clears the result. */
wm_lists wm_lessons(const wm_training *training, const wm_blend_task *task, const wm_past *past,
                    int32_t list_length, int32_t most);
