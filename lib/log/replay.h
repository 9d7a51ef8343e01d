/* The walk through the log that serves training, scoring and answer tables alike: each query is put
 * to a view of the log as it stood at the query's moment. */
#pragma once

#include "answer/request.h"
#include "log/merge.h"
#include "log/question.h"
#include "log/view.h"

typedef struct wm_replay wm_replay;

/* Borrows the table, which is aligned to the model, and `counts`. `counts` and `totals` are as in
 * wm_view_options. */
wm_replay *wm_replay_new(const wm_stored_events *stored, const wm_dataset *table, wm_scope scope,
                         const int32_t *counts, bool totals);
void wm_replay_free(wm_replay *replay);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(wm_replay, wm_replay_free)

const wm_log *wm_replay_log(const wm_replay *replay);

/* Called from many threads at once, each with its own number below omp_get_max_threads(). The
 * view's popularity is narrowed to the request's `allowed`. */
typedef void wm_question_handler(void *self, int thread, const wm_view *view,
                                 const wm_question *question, int32_t query);

/* Handles each query once, in order of their moments. A request that goes back in time costs a new
 * walk, so those with moments should be few and large. */
void wm_replay_run(wm_replay *replay, const wm_request *request, wm_question_handler *handle,
                   void *self);
