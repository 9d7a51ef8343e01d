/* From features to the scorer's inputs: which of them a model uses, by name, and at what scales.
 * The query's features and the candidates' are two such sets. */
#pragma once

#include "model/blend/task.h"

/* Examples keep features as the upper halves of floats, which is precise enough to learn from. */
typedef uint16_t wm_bfloat16;

typedef struct {
    int32_t count;
    const int32_t *columns; /* [count] places in the task's table */
    /* [count] each. An input is wm_fast_log2p1(feature x gain), held below `most`, times `scale`,
     * plus `shift`. */
    const float *gain, *most, *scale, *shift;
} wm_inputs;

/* The query's or the candidates' features that need no more than these columns, with no scales. */
wm_inputs wm_inputs_choose(const wm_blend_task *task, bool of_query, unsigned columns,
                           wm_keeper *kept);

/* Adds their names, and the scales that suit a sample of [rows x count] features. */
void wm_put_inputs(wm_section *model, const wm_blend_task *task, bool of_query, wm_inputs inputs,
                   const wm_bfloat16 *sample, size_t rows);

/* Check the section afterwards. */
wm_inputs wm_get_inputs(wm_section *model, const wm_blend_task *task, bool of_query);

/* Fills [count] from all of a task's features. */
void wm_inputs_pick(const wm_inputs *inputs, const float *features, float *picked);
void wm_inputs_pack(const wm_inputs *inputs, const float *features, wm_bfloat16 *packed);
void wm_inputs_unpack(const wm_bfloat16 *packed, size_t count, float *picked);

/* Turns [rows x count] picked features into inputs, in place. */
void wm_inputs_scale(const wm_inputs *inputs, float *values, int32_t rows);
