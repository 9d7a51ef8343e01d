#include "model/blend/candidates.h"

#include "base/wide.h"
#include "kernel/element.h"

static const float REST_PRIOR_SHARE = 0.1F;

wm_retriever wm_retriever_new(const wm_blend_task *task, const wm_log *log, wm_section *model,
                              int32_t list_length) {
    wm_retriever retriever = {task, log, list_length ?: task->list_length};
    retriever.index = task->index(log, model, &retriever.kept);
    return retriever;
}

void wm_retriever_clear(wm_retriever *retriever) {
    if (retriever->task->release)
        retriever->task->release(retriever->index);
    wm_keeper_clear(&retriever->kept);
}

wm_candidates *wm_candidates_new(const wm_retriever *retriever) {
    const wm_blend_task *task = retriever->task;
    wm_candidates *candidates = wm_new(wm_candidates, 1);
    *candidates = (wm_candidates){retriever, wm_alloc(1, task->context_size),
                                  .query = wm_new(float, task->width)};
    *candidates->context = (wm_context){retriever->log, retriever->index};
    task->start(candidates->context);
    return candidates;
}

void wm_candidates_free(wm_candidates *candidates) {
    if (!candidates)
        return;
    wm_context *context = candidates->context;
    for (int i = 0; i < WM_MOST_TALLIES; i++)
        wm_tally_clear(&context->tallies[i]);
    wm_shortlist_clear(&context->spare);
    wm_keeper_clear(&context->kept);
    free(context);
    wm_shortlist_clear(&candidates->list);
    free(candidates->query);
    free(candidates);
}

/* Barred candidates keep their places until after the cut, so that ties fall the same way whether a
 * mask or a list bars them. */
static void keep_best_eligible(wm_shortlist *list, wm_filter filter, int32_t length) {
    for (size_t i = 0; filter.allowed && i < list->count; i++)
        list->at[i].score *= wm_filter_allows(filter, list->at[i].id);
    wm_shortlist_cut(list, length + (filter.allowed ? 0 : filter.flipped_count));
    size_t kept = 0;
    for (size_t i = 0; i < list->count && kept < (size_t)length; i++)
        if (wm_filter_allows(filter, list->at[i].id))
            list->at[kept++] = list->at[i];
    list->count = kept;
}

void wm_candidates_find(wm_candidates *candidates, const wm_view *view, const wm_question *question,
                        wm_filter filter) {
    const wm_blend_task *task = candidates->retriever->task;
    wm_shortlist *list = &candidates->list;
    wm_list_features *x = memset(candidates->query, 0, task->width * sizeof(float));
    candidates->context->view = view;
    candidates->context->question = question;
    list->count = 0;
    task->propose(candidates->context, list, x);
    keep_best_eligible(list, filter, candidates->retriever->list_length);
    x->list_length = (float)list->count;
    x->prior_total = 1e-30F;
    for (size_t i = 0; i < list->count; i++)
        x->prior_total += list->at[i].score;
    x->best_prior_share = list->count ? list->at[0].score / x->prior_total : 0;
}

static float prior_share(const wm_candidates *candidates, int32_t place) {
    return candidates->list.at[place].score /
           ((const wm_list_features *)candidates->query)->prior_total;
}

/* Negative numbers and NaN become 0, and infinity a large number. */
WM_WIDE static void clamp(float *features, int32_t width) {
#pragma omp simd
    for (int32_t i = 0; i < width; i++) {
        uint32_t bits = wm_bits_of(features[i]), most = wm_bits_of(1e30F);
        features[i] = wm_of_bits(MIN(bits, most) & -(bits <= wm_bits_of(INFINITY)));
    }
}

void wm_candidates_describe(wm_candidates *candidates, int32_t place, float *features) {
    const wm_blend_task *task = candidates->retriever->task;
    wm_list_features *x = memcpy(features, candidates->query, task->width * sizeof *features);
    if (place == WM_REST) {
        x->is_rest = 1;
    } else {
        x->prior_share = prior_share(candidates, place);
        task->describe(candidates->context, candidates->list.at[place].id, features);
    }
    clamp(features, task->width);
}

float wm_candidates_log_prior(const wm_candidates *candidates, int32_t place) {
    return logf(place == WM_REST ? REST_PRIOR_SHARE : prior_share(candidates, place) + 1e-9F);
}
