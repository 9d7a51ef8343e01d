/* blend: counting finds a short list of candidates and evidence on each, and a small network
 * weighs the evidence. task.h says what each question supplies. */
#include "base/progress.h"
#include "model/blend/explain.h"
#include "model/blend/lessons.h"
#include "model/model.h"
#include "train/fit.h"
#include "train/validation.h"

enum { ROWS_AT_A_TIME = 1 << 18 };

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

static const wm_blend_task *task_for(wm_task task, wm_domain domain) {
    if (task == WM_NEXT)
        return domain == WM_CASCADES ? &WM_BLEND_CASCADE : &WM_BLEND_VENUE;
    return task == WM_LINK ? &WM_BLEND_LINK : &WM_BLEND_SET;
}

/* A model at work, in training or after. Owns what it points to, but for the task. */
typedef struct {
    const wm_blend_task *task;
    int32_t list_length;
    wm_past *past;
    wm_gatherer *gatherer;
    wm_net *net;
    wm_scorer scorer;
    wm_popularity popularity;
    wm_lists lists; /* whole ones */
} blend;

static void blend_free(void *self) {
    blend *b = self;
    wm_gatherer_free(b->gatherer);
    wm_past_free(b->past);
    wm_net_free(b->net);
    wm_popularity_clear(&b->popularity);
    wm_lists_clear(&b->lists);
    free(b);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(blend, blend_free)

static blend *blend_new(wm_section *model, const wm_dataset *data, wm_task task, const options *o,
                        const int32_t *popularity, int32_t users) {
    blend *b = wm_new(blend, 1);
    b->task = task_for(task, data->domain);
    b->list_length = o->candidates ? o->candidates : b->task->list_length;
    b->past = wm_past_open(model, data, task, users);
    b->popularity = wm_popularity_new(popularity, task == WM_LINK ? users : data->known_items);
    b->lists = (wm_lists){wm_evidence_width(b->task), b->list_length + 1};
    return b;
}

static void add_scorer(blend *b, wm_net *net, wm_section *model, const options *o) {
    b->net = net;
    b->scorer = wm_scorer_new(net, model, b->lists.width, o->dim);
}

/* Training */

typedef struct {
    blend *blend; /* its lists are those of the validation queries */
    wm_lists lessons;
    int32_t *usable; /* the lessons that are not empty */
    wm_validation *validation;
} learning;

static void lesson_loss(void *self, const int32_t *batch, int32_t count) {
    const learning *l = self;
    int32_t *which = wm_scratch(l->blend->net, int32_t, count);
    for (int32_t i = 0; i < count; i++)
        which[i] = l->usable[batch[i]];
    wm_scorer_loss(&l->blend->scorer, &l->lessons, which, count);
}

static void answer_gathered(void *self, const wm_request *request) {
    blend *b = self;
    wm_scorer_answer(&b->scorer, &b->lists, &b->popularity, request);
}

static double validate(void *self) {
    const learning *l = self;
    return wm_validation_mrr(l->validation, answer_gathered, l->blend);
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
        wm_note("blend does without the evidence of %s, which the data lacks", all);
}

static bool train(const wm_training *training, const void *given, wm_section *model,
                  GError **error) {
    const options *o = given;
    const wm_dataset *data = training->data;
    note_what_is_lacking(data, training->task);
    wm_past_put(model, data, training->task);
    g_autofree int32_t *popularity = wm_popularity_counts(data, training->task);
    g_autoptr(blend) b = blend_new(model, data, training->task, o, popularity, data->actors.count);
    g_auto(wm_lists) lessons = wm_lessons(training, b->task, b->past, b->list_length, o->examples);
    g_autoptr(wm_validation) validation =
        wm_validation_new(training->data, training->task, training->known_time);
    if (validation) {
        b->gatherer = wm_gatherer_new(b->task, b->past, b->list_length);
        wm_gather_lists(b->gatherer, wm_validation_request(validation), 0, &b->lists);
    }
    wm_scorer_put_scales(model, &lessons);
    add_scorer(b, wm_net_new(training->backend, training->seed), model, o);

    g_autofree int32_t *usable = wm_new(int32_t, lessons.count);
    int32_t examples = 0;
    for (int32_t i = 0; i < lessons.count; i++)
        if (lessons.lengths.at[i])
            usable[examples++] = i;
    learning l = {b, lessons, usable, validation};
    return wm_fit(training->fits,
                  &(wm_learner){"scorer", b->net, o->fit, .one_cycle = true, examples, &l,
                                lesson_loss, validation ? validate : NULL},
                  model, error);
}

/* Answering */

static void *open_blend(const wm_model *model, const wm_dataset *data, const wm_backend *backend,
                        GError **error) {
    g_autoptr(blend) b = blend_new(model->section, data, model->task, model->options,
                                   model->popularity, model->actors.count);
    add_scorer(b, wm_net_load(backend, model->section, "scorer/"), model->section, model->options);
    if (!wm_section_check(model->section, error))
        return NULL;
    b->gatherer = wm_gatherer_new(b->task, b->past, b->list_length);
    return g_steal_pointer(&b);
}

static void answer(void *self, const wm_request *request) {
    blend *b = self;
    wm_popularity_prepare(&b->popularity, request);
    int32_t most = ROWS_AT_A_TIME / b->lists.room;
    for (int32_t first = 0; first < request->count; first += most) {
        wm_request part = wm_request_part(request, first, MIN(most, request->count - first));
        b->lists.count = 0;
        wm_gather_lists(b->gatherer, &part, 0, &b->lists);
        answer_gathered(b, &part);
    }
    if (request->explain)
        wm_explain(b->task, b->gatherer, &b->scorer, &b->lists, request);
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
    .open = open_blend,
    .answer = answer,
    .close = blend_free,
};
