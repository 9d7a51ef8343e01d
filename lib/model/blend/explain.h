/* Why blend gave an answer, in plain words. */
#pragma once

#include <stdint.h>

/* A wm_predictor's `explain`, for a wm_blend. */
void wm_blend_explain(const void *self, void *context, const int32_t *classes, int32_t count,
                      int32_t least_people, char **reasons);
