#include "model/predictor.h"

#include "answer/from_list.h"

typedef struct {
    void *context;
    wm_shortlist list;
    char padding[64]; /* so that threads share no cache line */
} thread_state;

struct wm_runner {
    const wm_predictor *predictor;
    wm_replay *replay;
    void *self;
    const wm_request *request;
    int thread_count;
    thread_state threads[];
};

void *wm_tally_context_new(int32_t classes, int32_t width) {
    enum { LINE = 64 }; /* to spare, so that threads share none */
    wm_tally *tally = wm_alloc(1, sizeof *tally + LINE);
    *tally = wm_tally_new(classes, width);
    return tally;
}

void wm_tally_context_free(void *tally) {
    wm_tally_clear(tally);
    free(tally);
}

wm_runner *wm_runner_new(const wm_predictor *predictor, wm_replay *replay, void *self) {
    int threads = omp_get_max_threads();
    wm_runner *runner = wm_alloc(1, sizeof *runner + threads * sizeof(thread_state));
    *runner = (wm_runner){predictor, replay, self, NULL, threads};
    return runner;
}

void wm_runner_free(void *self) {
    wm_runner *runner = self;
    for (thread_state *t = runner->threads; t < runner->threads + runner->thread_count; t++) {
        if (t->context)
            runner->predictor->free_context(t->context);
        wm_shortlist_clear(&t->list);
    }
    if (runner->self)
        runner->predictor->close(runner->self);
    wm_replay_free(runner->replay);
    free(runner);
}

static wm_stored_events stored_events_of(const wm_model *model) {
    if (!wm_model_holds_only_counts(model))
        return wm_get_stored_events(model->section, model->domain, model->actors,
                                    model->items.names.count);
    int32_t *start = wm_keep_new(&model->section->kept, int32_t, (size_t)model->actors.count + 1);
    return (wm_stored_events){model->actors.count, 0, model->actors, .start = start};
}

void *wm_runner_open(const wm_model *model, const wm_dataset *data, wm_scope scope,
                     const wm_backend *backend G_GNUC_UNUSED, GError **error) {
    wm_stored_events stored = stored_events_of(model);
    if (!wm_section_check(model->section, error))
        return NULL;
    return wm_runner_open_with(&stored, model, data, scope, error);
}

wm_runner *wm_runner_open_with(const wm_stored_events *stored, const wm_model *model,
                               const wm_dataset *data, wm_scope scope, GError **error) {
    const wm_predictor *predictor = model->type->predictor;
    wm_replay *replay = wm_replay_new(
        stored, data, scope, wm_model_holds_only_counts(model) ? model->popularity : NULL,
        predictor->needs_totals && predictor->needs_totals(model->task, model->domain));
    g_autoptr(wm_runner) runner = wm_runner_new(
        predictor, replay, predictor->open ? predictor->open(model, wm_replay_log(replay)) : NULL);
    return wm_section_check(model->section, error) ? g_steal_pointer(&runner) : NULL;
}

static void answer_one(void *self, int thread, const wm_view *view, const wm_question *question,
                       int32_t query) {
    wm_runner *runner = self;
    const wm_predictor *predictor = runner->predictor;
    const wm_request *request = runner->request;
    thread_state *own = &runner->threads[thread];
    if (!own->context && predictor->new_context)
        own->context = predictor->new_context(runner->self, view->log);
    own->list.count = 0;
    if (predictor->predict)
        predictor->predict(runner->self, view, own->context, question,
                           wm_request_filter(request, query), &own->list);
    wm_answer_from_list(&own->list, &view->popularity, request, query);
    if (request->heads)
        request->heads[query].events = question->events.count;
    if (!own->list.count) {
        request->unanswered[query] = predictor->predict;
        return;
    }
    if (request->features)
        request->features[query] = predictor->features(runner->self, own->context, &own->list);
    size_t first = (size_t)query * request->top;
    if (request->explain)
        predictor->explain(runner->self, own->context, request->best + first, request->top,
                           request->least_people, request->reasons + first);
}

void wm_runner_answer(void *self, const wm_request *request) {
    wm_runner *runner = self;
    runner->request = request;
    wm_replay_run(runner->replay, request, answer_one, runner);
}
