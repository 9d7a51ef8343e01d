/* blend: counting finds a short list of candidates and the features of each, and a small network
 * scores them. task.h says what each question supplies. */
#include "base/progress.h"
#include "model/blend/examples.h"
#include "model/blend/explain.h"
#include "model/blend/fit.h"
#include "model/blend/predict.h"
#include "model/calibrate.h"
#include "model/predictor.h"
#include "train/validation.h"

enum { VALIDATION_QUERIES = 1000 };

typedef struct {
    wm_fit_options fit;
    int32_t dim, candidates, examples;
} options;

static const wm_option OPTIONS[] = {
    WM_FIT_OPTIONS(options, "3", "64", "0.008", "0.02"),
    {"dim", WM_INT, offsetof(options, dim), "64",
     "units in the scorer's first layer; its second has half as many", 2, 1024},
    {"candidates", WM_INT, offsetof(options, candidates), "0",
     "length of each query's short list; 0 suits the task", 0, 2048},
    {"examples", WM_INT, offsetof(options, examples), "200000",
     "most training queries to learn from", 1, 1e7},
    {0}};

static wm_blend *blend_new(const wm_blend_task *task, const wm_log *log, wm_section *model,
                           const options *o) {
    wm_blend *blend = wm_new(wm_blend, 1);
    blend->retriever = wm_retriever_new(task, log, model, o->candidates);
    return blend;
}

/* Training */

/* Validation queries are answered as rank would answer them. */
typedef struct {
    wm_validation *queries;
    wm_runner *runner;
    wm_blend *blend; /* the runner's */
    wm_section *model;
    int32_t dim;
} validator;

static void validator_clear(validator *v) {
    wm_validation_free(v->queries);
    g_clear_pointer(&v->runner, wm_runner_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(validator, validator_clear)

static validator validator_new(const wm_training *training, const options *o, wm_section *model) {
    const wm_dataset *data = training->data;
    const wm_blend_task *task = wm_blend_task_for(training->task, data->domain);
    validator v = {
        wm_validation_new(data, training->task, training->known_time, VALIDATION_QUERIES),
        .model = model, .dim = o->dim};
    if (!v.queries)
        return v;
    wm_scope scope = {training->protocol, training->task, WM_VALID};
    wm_replay *replay =
        wm_replay_new(&(wm_stored_events){0}, data, scope, NULL, task->needs_totals);
    v.blend = blend_new(task, wm_replay_log(replay), model, o);
    v.runner = wm_runner_new(training->type->predictor, replay, v.blend);
    return v;
}

static double validate(void *self, wm_section *weights) {
    validator *v = self;
    v->blend->scorer = wm_scorer_open(v->model, weights, v->blend->retriever.task, v->dim);
    return weights->fault ? NAN : wm_validation_mrr(v->queries, wm_runner_answer, v->runner);
}

static void note_what_is_lacking(const wm_dataset *data, wm_task task) {
    bool checkins = data->domain == WM_CHECKINS;
    const char *lacking[5] = {0}, **next = lacking;
    if (!data->time)
        *next++ = "times";
    if (checkins && !data->items.lat)
        *next++ = "coordinates";
    if (checkins && !data->items.category)
        *next++ = "categories";
    if (task != WM_LINK && !data->links.start)
        *next++ = "links";
    g_autofree char *all = g_strjoinv(", ", (char **)lacking);
    if (*all)
        wm_note("blend does without the features of %s, which the data lacks", all);
}

static bool fit(const wm_training *training, const options *o, const wm_examples *examples,
                wm_section *model, GError **error) {
    g_auto(validator) v = validator_new(training, o, model);
    if (!wm_fit_scorer(training, o->fit, o->dim, examples, v.queries ? validate : NULL, &v, model,
                       error))
        return false;
    if (v.queries)
        v.blend->scorer = wm_scorer_open(model, model, v.blend->retriever.task, o->dim);
    return wm_calibrate(training, o, model, v.runner, error);
}

static bool train(const wm_training *training, const void *given, wm_section *model,
                  GError **error) {
    const options *o = given;
    note_what_is_lacking(training->data, training->task);
    g_auto(wm_examples) examples = wm_make_examples(training, model, o->candidates, o->examples);
    const wm_blend_task *task = wm_blend_task_for(training->task, training->data->domain);
    wm_put_feature_scales(model, task, &examples);
    /* A held-out tenth joins the slow index only once it has chosen the epoch. Until then the first
     * round's index serves, which saves making another. */
    if (task->put_slow_index && !training->whole)
        task->put_slow_index(training, training->data, model);
    if (!fit(training, o, &examples, model, error))
        return false;
    wm_examples_clear(&examples);
    if (task->put_slow_index && training->whole)
        task->put_slow_index(training, training->whole, model);
    return wm_backend_check(training->backend, error);
}

/* Answering */

static bool needs_totals(wm_task task, wm_domain domain) {
    return wm_blend_task_for(task, domain)->needs_totals;
}

static void *open_blend(const wm_model *model, const wm_log *log) {
    const options *o = model->options;
    const wm_blend_task *task = wm_blend_task_for(model->task, model->domain);
    wm_blend *blend = blend_new(task, log, model->section, o);
    blend->scorer = wm_scorer_open(model->section, model->section, task, o->dim);
    return blend;
}

const wm_model_type WM_BLEND = {
    .name = "blend",
    .summary = "a small network that weighs many kinds of counts; the most accurate",
    .default_task = WM_NEXT,
    .tasks =
        {[WM_CHECKINS] = 1 << WM_LINK | 1 << WM_NEXT | 1 << WM_SET, [WM_CASCADES] = 1 << WM_NEXT},
    .traits = WM_USES_TIME | WM_EXPLAINS,
    .options = OPTIONS,
    .options_size = sizeof(options),
    .train = train,
    WM_PREDICTOR(needs_totals, open_blend, wm_blend_free, wm_blend_new_context,
                 wm_blend_free_context, wm_blend_predict, wm_blend_explain, wm_blend_features),
};
