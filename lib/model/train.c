#include "model/train.h"

#include "base/progress.h"
#include "log/stored.h"
#include "model/calibrate.h"
#include "train/checkpoint.h"

static bool check_task(const wm_training_plan *plan, const wm_dataset *data, GError **error) {
    if (!(plan->type->tasks[data->domain] & 1U << plan->task))
        return wm_fail(error, "%s cannot do the task '%s' on %s; see seqtrain(1) for what can",
                       plan->type->name, wm_task_name(plan->task), wm_domain_name(data->domain));
    if (data->anonymous)
        return wm_fail(error, "the dataset has no users to learn from; it can only be ranked");
    if (plan->task == WM_LINK && !data->has_trips)
        return wm_fail(error, "linking needs trips, and so a time or a trip column");
    if (plan->known_time && (!data->time || plan->task != WM_NEXT))
        return wm_fail(error, "--known-time needs the task 'next' and a table with times");
    if (!wm_check_order(data, plan->task, error))
        return false;
    if (plan->protocol == WM_REPLAY && plan->task == WM_NEXT && !data->time)
        return wm_fail(error, "--protocol replay needs a table with times, for the task 'next'");
    if (!plan->refit && !memchr(data->split, WM_TRAIN, data->event_count))
        return wm_fail(error, "the dataset has no training events; check segment's split");
    if (plan->known_time && !(plan->type->traits & WM_USES_TIME))
        wm_note("%s makes no use of --known-time", plan->type->name);
    return true;
}

/* With its options, so that an ablation upstream shows in the model and in what is ranked by it. */
static void add_source(wm_section *model, const wm_section *source) {
    wm_section_add_parent(model, source);
    for (int i = 0; i < source->options.count; i++) {
        const char *name = source->options.at[i].name;
        g_autofree char *full = g_strdup_printf("%s.%.100s", WM_KINDS[source->kind].name, name);
        if (!g_str_equal(name, "seed"))
            wm_settings_set(&model->options, full, wm_settings_get(&source->options, name));
    }
}

typedef struct {
    wm_dataset data;
    wm_graph graph;
    wm_embedding embedding;
} sources;

static bool open_sources(const wm_stream *input, sources *from, wm_training *training,
                         wm_section *model, GError **error) {
    unsigned traits = training->type->traits;
    wm_section *dataset = wm_stream_need(input, WM_DATASET, error);
    wm_section *graph = NULL, *embedding = NULL;
    if (!dataset || !wm_dataset_open(dataset, &from->data, error) ||
        (traits & WM_USES_GRAPH && !wm_stream_find(input, WM_GRAPH, &graph, error)) ||
        (traits & WM_USES_EMBEDDING && !wm_stream_find(input, WM_EMBEDDING, &embedding, error)) ||
        (graph && !wm_graph_open(graph, &from->data, &from->graph, error)) ||
        (embedding && !wm_embedding_open(embedding, &from->data, &from->embedding, error)))
        return false;
    wm_section_add_parent(model, dataset);
    if (graph) {
        training->graph = &from->graph;
        add_source(model, graph);
    }
    if (embedding) {
        training->embedding = &from->embedding;
        add_source(model, embedding);
    }
    return true;
}

static bool test_precedes_validation(const wm_dataset *data) {
    int found = 0;
    WM_SHARED_FOR (a, data->actors.count, reduction(| : found)) {
        const uint8_t *first = data->split + data->actor_start[a];
        const uint8_t *end = data->split + data->actor_start[a + 1];
        const uint8_t *test = memchr(first, WM_TEST, end - first);
        found |= test && memchr(test, WM_VALID, end - test);
    }
    return found;
}

static wm_dataset with_validation(const wm_dataset *data) {
    wm_dataset held_out = *data;
    if (memchr(data->split, WM_VALID, data->event_count))
        return held_out;
    if (wm_dataset_hold_out(data, &held_out))
        wm_note("no validation split: holding out the latest tenth of training");
    return held_out;
}

static bool train_and_calibrate(const wm_training_plan *plan, const wm_training *training,
                                wm_section *model, GError **error) {
    return (!plan->type->train || plan->type->train(training, plan->options, model, error)) &&
           wm_calibrate(training, plan->options, model, NULL, error);
}

/* Chooses the epochs for a refit, and its calibration, since a refit leaves nothing to ask. */
static bool run_trial(const wm_training_plan *plan, const wm_training *training, const char *tool,
                      GError **error) {
    g_autoptr(wm_section) trial = wm_section_new(WM_MODEL, tool);
    wm_model_describe(trial, training->data, plan->task);
    if (!train_and_calibrate(plan, training, trial, error))
        return false;
    training->fits->trials = training->fits->begun;
    wm_note("refitting on all the data");
    return true;
}

bool wm_train(const wm_training_plan *plan, const wm_stream *input, wm_section *model,
              GError **error) {
    sources from;
    wm_training training = {plan->type, plan->backend, plan->seed, plan->task, plan->known_time};
    if (!open_sources(input, &from, &training, model, error) ||
        !check_task(plan, &from.data, error))
        return false;
    training.protocol =
        plan->protocol < 0 ? wm_default_protocol(&from.data) : (wm_protocol)plan->protocol;
    wm_settings_set(&model->options, "protocol", wm_protocol_name(training.protocol));
    g_autoptr(wm_fits) fits = training.fits =
        wm_fits_open(plan->checkpoint, plan->stop, model, error);
    if (!fits)
        return false;

    wm_dataset validated = with_validation(&from.data);
    /* A `next` query reads its actor's earlier events, from any split. */
    if (plan->task == WM_NEXT && test_precedes_validation(&validated))
        validated = wm_dataset_without_test(&validated, &from.data.section->kept);
    wm_calibrator calibrator = {0};
    training.data = &validated;
    training.calibrator = &calibrator;
    /* A model that only counts is asked from the table alone, and so needs no trial. */
    bool has_trial = plan->refit && plan->type->train;
    if (has_trial && !run_trial(plan, &training, model->tool, error))
        return false;
    wm_dataset data = plan->refit ? wm_dataset_unsplit(&from.data) : from.data;
    wm_model_describe(model, &data, plan->task);
    /* A tenth that is held out for validation is stored with the rest. */
    if (plan->type->predictor)
        wm_put_stored_events(model, &data);
    training.whole = !plan->refit && validated.split != data.split ? &data : NULL;
    training.data = has_trial ? &data : &validated;
    if (!train_and_calibrate(plan, &training, model, error))
        return false;
    wm_put_calibrator(model, calibrator);
    return true;
}
