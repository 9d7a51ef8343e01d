/* One query's short list, and the features of the candidates on it. */
#pragma once

#include "answer/request.h"
#include "model/blend/task.h"

/* A task, made ready for one log. It never changes, so all threads share it. */
typedef struct {
    const wm_blend_task *task;
    const wm_log *log;
    int32_t list_length;
    void *index;
    wm_keeper kept;
} wm_retriever;

/* With a `list_length` of 0, the task's own. Check the section afterwards. */
wm_retriever wm_retriever_new(const wm_blend_task *task, const wm_log *log, wm_section *model,
                              int32_t list_length);
void wm_retriever_clear(wm_retriever *retriever);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(wm_retriever, wm_retriever_clear)

/* Stands for all the classes that are not on the list. */
enum { WM_REST = -1 };

/* One caller's. */
typedef struct {
    const wm_retriever *retriever;
    wm_context *context;
    wm_shortlist list; /* eligible candidates with their priors, best first */
    float *query;      /* [task's width] the query's features; the others are 0 */
} wm_candidates;

wm_candidates *wm_candidates_new(const wm_retriever *retriever);
void wm_candidates_free(wm_candidates *candidates);

/* Fills the list and the query's features. The view and the question must outlast their use. */
void wm_candidates_find(wm_candidates *candidates, const wm_view *view, const wm_question *question,
                        wm_filter filter);

static inline void wm_candidates_prefetch(const wm_candidates *candidates, int32_t place) {
    candidates->retriever->task->prefetch(candidates->context, candidates->list.at[place].id);
}

/* Fills [task's width] features for a place on the list, or for WM_REST. */
void wm_candidates_describe(wm_candidates *candidates, int32_t place, float *features);

/* The logarithm of its share of the list's priors. */
float wm_candidates_log_prior(const wm_candidates *candidates, int32_t place);
