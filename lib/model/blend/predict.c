#include "model/blend/predict.h"

#include "model/blend/facts.h"

void wm_blend_free(void *self) {
    wm_retriever_clear(&((wm_blend *)self)->retriever);
    free(self);
}

void *wm_blend_new_context(const void *self, const wm_log *log G_GNUC_UNUSED) {
    const wm_blend *blend = self;
    size_t rows = (size_t)blend->retriever.list_length + 1, width = blend->retriever.task->width;
    wm_prediction_context context = {wm_candidates_new(&blend->retriever),
                                     wm_new(float, rows *width), wm_new(float, width),
                                     wm_new(float, rows *width), wm_new(float, rows)};
    return wm_copy(&context, 1, sizeof context);
}

void wm_blend_free_context(void *context) {
    wm_prediction_context *c = context;
    wm_candidates_free(c->candidates);
    free(c->features);
    free(c->query);
    free(c->inputs);
    free(c->logits);
    free(c->layers.at);
    wm_facts_free(c->facts);
    free(c);
}

static void compute_logits(const wm_blend *blend, wm_prediction_context *c, int32_t rows) {
    const wm_scorer *scorer = &blend->scorer;
    size_t width = blend->retriever.task->width;
    for (int32_t row = 1; row < rows; row++)
        wm_candidates_prefetch(c->candidates, row - 1);
    for (int32_t row = 0; row < rows; row++) {
        wm_candidates_describe(c->candidates, row - 1, c->features + row * width);
        wm_inputs_pick(&scorer->candidate, c->features + row * width,
                       c->inputs + (size_t)row * scorer->candidate.count);
    }
    wm_inputs_pick(&scorer->query, c->features, c->query);
    wm_inputs_scale(&scorer->query, c->query, 1);
    wm_inputs_scale(&scorer->candidate, c->inputs, rows);
    wm_scorer_logits(scorer, c->query, c->inputs, rows, &c->layers, c->logits);
}

void wm_blend_predict(const void *self, const wm_view *view, void *context,
                      const wm_question *question, wm_filter filter, wm_shortlist *list) {
    const wm_blend *blend = self;
    wm_prediction_context *c = context;
    wm_candidates_find(c->candidates, view, question, filter);
    int32_t count = (int32_t)c->candidates->list.count;
    if (!count)
        return;
    compute_logits(blend, c, count + 1);

    float trust = blend->scorer.trust;
    float rest = c->logits[0] + trust * wm_candidates_log_prior(c->candidates, WM_REST),
          highest = rest;
    for (int32_t i = 0; i < count; i++) {
        float logit = c->logits[i + 1] + trust * wm_candidates_log_prior(c->candidates, i);
        wm_push(list, (wm_scored){c->candidates->list.at[i].id, logit});
        highest = MAX(highest, logit);
    }
    for (int32_t i = 0; i < count; i++)
        list->at[i].score = expf(list->at[i].score - highest);
    wm_shortlist_normalise(list, expf(rest - highest));
}

int32_t wm_blend_row_of(const wm_prediction_context *context, int32_t class) {
    const wm_shortlist *list = &context->candidates->list;
    for (size_t i = 0; i < list->count; i++)
        if (list->at[i].id == class)
            return (int32_t)i + 1;
    return 0;
}

wm_feature_list wm_blend_features(const void *self, void *context, const wm_shortlist *list) {
    const wm_prediction_context *c = context;
    size_t width = ((const wm_blend *)self)->retriever.task->width;
    float *values = wm_new(float, list->count *width);
    for (size_t i = 0; i < list->count; i++)
        memcpy(values + i * width, c->features + wm_blend_row_of(c, list->at[i].id) * width,
               width * sizeof *values);
    return (wm_feature_list){(int32_t)list->count, wm_copy(list->at, list->count, sizeof *list->at),
                             values};
}
