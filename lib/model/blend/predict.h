/* blend's answer to one query: candidates, their features, and the scorer's softmax over them. The
 * functions are those of a wm_predictor. */
#pragma once

#include "model/blend/candidates.h"
#include "model/blend/scorer.h"

/* From malloc. */
typedef struct {
    wm_retriever retriever;
    wm_scorer scorer;
} wm_blend;

/* One caller's scratch, which holds the latest prediction. Row 0 is the rest, and row i + 1 the
 * list's place i. */
typedef struct {
    wm_candidates *candidates;
    float *features; /* [rows x task's width] */
    float *query;    /* the scorer's inputs */
    float *inputs;   /* [rows] of the same for the candidates */
    float *logits;   /* [rows] without the priors' part */
    wm_floats layers;
    struct wm_facts *facts; /* NULL until an answer is explained */
} wm_prediction_context;

void wm_blend_free(void *self);
void *wm_blend_new_context(const void *self, const wm_log *log);
void wm_blend_free_context(void *context);

void wm_blend_predict(const void *self, const wm_view *view, void *context,
                      const wm_question *question, wm_filter filter, wm_shortlist *list);
wm_feature_list wm_blend_features(const void *self, void *context, const wm_shortlist *list);

/* A class's row, or 0 if it is not on the list. */
int32_t wm_blend_row_of(const wm_prediction_context *context, int32_t class);
