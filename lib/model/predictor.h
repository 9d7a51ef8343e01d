/* A model that answers from the log: blend and the counting baselines. It supplies one serial
 * function for one query. Merging the log, threads, moments and truths' ranks are the same for all.
 */
#pragma once

#include "log/replay.h"
#include "model/model.h"

/* Any member may be NULL. Without `predict`, the answers are by popularity. */
typedef struct wm_predictor {
    bool (*needs_totals)(wm_task task, wm_domain domain); /* in its views */

    /* What never changes: weights, and indexes of the log. It may borrow from both. A fault is left
     * in the model's section. */
    void *(*open)(const wm_model *model, const wm_log *log);
    void (*close)(void *self);

    /* One caller's scratch. */
    void *(*new_context)(const void *self, const wm_log *log);
    void (*free_context)(void *context);

    /* Fills the empty list with classes and their probabilities, or leaves it empty if it knows
     * nothing in the question. The list may hold classes that the filter bars. The cost does not
     * grow with the catalogue, and nothing that the context keeps from call to call may show. */
    void (*predict)(const void *self, const wm_view *view, void *context,
                    const wm_question *question, wm_filter filter, wm_shortlist *list);

    /* About the context's latest prediction: the reasons for some classes, as in wm_request; and
     * the features of the classes on its list. */
    void (*explain)(const void *self, void *context, const int32_t *classes, int32_t count,
                    int32_t least_people, char **reasons);
    wm_feature_list (*features)(const void *self, void *context, const wm_shortlist *list);
} wm_predictor;

/* A context that is just a wm_tally. */
void *wm_tally_context_new(int32_t classes, int32_t width);
void wm_tally_context_free(void *tally);

/* Answers whole requests, with a context for each thread. It takes over `replay` and `self`. */
typedef struct wm_runner wm_runner;
wm_runner *wm_runner_new(const wm_predictor *predictor, wm_replay *replay, void *self);
void *wm_runner_open(const wm_model *model, const wm_dataset *data, wm_scope scope,
                     const wm_backend *backend, GError **error);
/* With these events in place of the model's own. */
wm_runner *wm_runner_open_with(const wm_stored_events *stored, const wm_model *model,
                               const wm_dataset *data, wm_scope scope, GError **error);
wm_answerer wm_runner_answer;
void wm_runner_free(void *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(wm_runner, wm_runner_free)

/* The last members of a wm_model_type, from those of its predictor. */
#define WM_PREDICTOR(...)                                                        \
    .open = wm_runner_open, .answer = wm_runner_answer, .close = wm_runner_free, \
    .predictor = &(const wm_predictor) {                                         \
        __VA_ARGS__                                                              \
    }
