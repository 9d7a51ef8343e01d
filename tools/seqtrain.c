#include "base/progress.h"
#include "common/tool.h"
#include "model/train.h"

typedef struct {
    const char *model, *checkpoint;
    int task, protocol;
    bool known_time, refit;
} seqtrain_options;

static const wm_option OPTIONS[] = {
    {"model", WM_TEXT, offsetof(seqtrain_options, model), "blend", "one of the models below",
     .values = "NAME"},
    {"task", WM_CHOICE, offsetof(seqtrain_options, task), NULL,
     "the question; by default link for gtul and bayes, and next for the others",
     .values = WM_TASK_NAMES},
    {"known-time", WM_FLAG, offsetof(seqtrain_options, known_time), NULL,
     "a next query knows when its event happens"},
    {"protocol", WM_CHOICE, offsetof(seqtrain_options, protocol), NULL,
     "what a query sees of others: all that had happened by then, or the training split alone "
     "(default replay; without times, frozen)",
     .values = WM_PROTOCOL_NAMES, .unrecorded = true},
    {"refit", WM_FLAG, offsetof(seqtrain_options, refit), NULL,
     "then train on all the data, for the number of epochs that validation chose"},
    {"checkpoint", WM_TEXT, offsetof(seqtrain_options, checkpoint), NULL,
     "save here on the way and on SIGTERM or SIGUSR1, and resume from here", .values = "FILE",
     .unrecorded = true},
    {0},
};

static const wm_option *model_options(int i, const char **heading) {
    static char text[256];
    const wm_model_type *type = WM_MODEL_TYPES[i];
    if (!type)
        return NULL;
    g_snprintf(text, sizeof text, "--model %s: %s", type->name, type->summary);
    *heading = text;
    return type->options;
}

/* One command line may give these to a loop over several models. */
static const char *const COMMON_OPTIONS[] = {"epochs",  "patience",     "batch",     "rate", "dim",
                                             "dropout", "weight-decay", "negatives", NULL};

static bool check_models_options(const wm_call *call, const wm_model_type *type, GError **error) {
    for (int i = 0; i < call->given.count; i++) {
        const char *name = call->given.at[i].name;
        bool of_a_model = false;
        for (const wm_model_type *const *other = WM_MODEL_TYPES; *other; other++)
            of_a_model |= wm_options_find((*other)->options, name) != NULL;
        if (!of_a_model || wm_options_find(type->options, name))
            continue;
        if (!g_strv_contains(COMMON_OPTIONS, name))
            return wm_fail_usage(error, "%s has no option --%s", type->name, name);
        wm_note("%s makes no use of --%s", type->name, name);
    }
    return true;
}

static bool check_checkpoint(const wm_call *call, const char *path, GError **error) {
    if (path && (g_str_equal(path, "-") || wm_call_writes_to(call, path)))
        return wm_fail_usage(error, "--checkpoint needs a file of its own");
    return true;
}

static volatile sig_atomic_t stop_requested;

static void request_stop(int number G_GNUC_UNUSED) {
    stop_requested = 1;
}

static wm_section *model_header(const wm_call *call, const wm_training_plan *plan) {
    wm_section *model = wm_call_section(call, WM_MODEL);
    wm_settings_set(&model->options, "task", wm_task_name(plan->task));
    wm_options_record(plan->type->options, &call->given, &model->options);
    return model;
}

static bool run(wm_call *call, const void *parsed, GError **error) {
    const seqtrain_options *options = parsed;
    const wm_model_type *type = wm_model_type_named(options->model);
    if (!type)
        return wm_fail_usage(error, "there is no model '%s'", options->model);
    g_autofree void *own_options = wm_alloc(1, type->options_size);
    wm_training_plan plan = {type,
                             own_options,
                             .seed = call->seed,
                             .task =
                                 options->task < 0 ? type->default_task : (wm_task)options->task,
                             .known_time = options->known_time,
                             .protocol = options->protocol,
                             .refit = options->refit,
                             .checkpoint = options->checkpoint,
                             .stop = &stop_requested};
    if (!check_models_options(call, type, error) ||
        !wm_options_apply(type->options, &call->given, own_options, error) ||
        !check_checkpoint(call, plan.checkpoint, error) || !wm_call_check_output(call, true, error))
        return false;
    plan.backend = wm_backend_open(call->device, error);
    if (!plan.backend || !wm_call_read(call, error))
        return false;
    if (plan.checkpoint) {
        signal(SIGTERM, request_stop);
        signal(SIGUSR1, request_stop);
    }
    g_autoptr(wm_section) model = model_header(call, &plan);
    return wm_train(&plan, &call->input, model, error) && wm_call_write(call, model, error);
}

int main(int argc G_GNUC_UNUSED, char **argv) {
    static const wm_tool TOOL = {
        .name = "seqtrain",
        .operands = "[STREAM...]",
        .about = "Trains a model, and keeps the epoch that is best on validation.\n"
                 "In: a dataset, and any graph or embedding that the model uses.\n"
                 "Out: a model and, without -o, the input.",
        .takes = WM_TAKES_SEED | WM_TAKES_THREADS | WM_TAKES_DEVICE,
        .options = OPTIONS,
        .options_size = sizeof(seqtrain_options),
        .more_options = model_options,
        .version_details = wm_backend_details,
        .run = run,
    };
    return wm_tool_main(&TOOL, argv);
}
