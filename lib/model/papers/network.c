#include "model/papers/network.h"

#include "answer/tail.h"
#include "train/validation.h"

/* Enough to repay each thread for reading the output layer. */
enum { QUERIES_AT_ONCE = 1024 };

enum { VALIDATION_QUERIES = 5000 };

const char *wm_network_name(wm_network *network, int index, const char *part) {
    return wm_keep(&network->kept, g_strdup_printf("%d.%s", index + 1, part));
}

int32_t wm_network_size(wm_network *network, const char *name, int32_t in_training) {
    if (network->training)
        wm_put_int(network->section, name, in_training);
    return (int32_t)wm_get_int(network->section, name, 1, 1 << 16);
}

void wm_network_close(void *self) {
    wm_network *network = self;
    wm_net_free(network->net);
    wm_sampler_clear(&network->sampler);
    wm_popularity_clear(&network->popularity);
    wm_popularity_clear(&network->narrowed);
    wm_keeper_clear(&network->kept);
    free(network);
}

static wm_network *build(wm_network base, GError **error) {
    base.items = base.data->known_items;
    base.classes = base.task == WM_LINK ? base.actors : base.items;
    base.queries_at_once = QUERIES_AT_ONCE;
    base.total = 1;
    wm_network *network = wm_alloc(1, base.architecture->size);
    *network = base;
    if (base.architecture->build(network, error) && wm_section_check(base.section, error))
        return network;
    wm_network_close(network);
    return NULL;
}

wm_network *wm_network_new(const wm_training *training, const void *options, wm_section *model,
                           GError **error) {
    const wm_dataset *data = training->data;
    const wm_network_options *common = options;
    int32_t *frequency = wm_popularity_counts(data, training->task);
    wm_network base = {training->type->architecture,
                       options,
                       training,
                       model,
                       data,
                       training->task,
                       training->known_time,
                       data->actors.count,
                       .frequency = frequency,
                       .net = wm_net_new(training->backend, training->seed)};
    wm_keep(&base.kept, frequency);
    wm_net_set_table_rate(base.net, common->table_rate);
    wm_network *network = build(base, error);
    if (network)
        network->sampler = wm_sampler_new(frequency, network->classes, common->negatives);
    return network;
}

void *wm_network_open(const wm_model *model, const wm_dataset *data, wm_scope scope G_GNUC_UNUSED,
                      const wm_backend *backend, GError **error) {
    g_autofree char *prefix = g_strconcat(model->type->name, "/", NULL);
    return build((wm_network){model->type->architecture, model->options, NULL, model->section, data,
                              model->task, model->known_time, model->actors.count,
                              .frequency = model->popularity,
                              .net = wm_net_load(backend, model->section, prefix)},
                 error);
}

static void answer_the_rest_by_popularity(wm_network *network, const wm_request *request) {
    if (!memchr(request->unanswered, true, request->count))
        return;
    if (!network->popularity.nodes)
        network->popularity =
            wm_popularity_new(network->frequency, network->classes, network->classes);
    if (!wm_popularity_is_narrowed_to(&network->narrowed, request->allowed))
        wm_popularity_narrow(&network->narrowed, &network->popularity, request->allowed);
#pragma omp parallel for schedule(dynamic, 16)
    for (int32_t q = 0; q < request->count; q++)
        if (request->unanswered[q])
            wm_popular_tail(&network->narrowed, request, q, NULL, 0, 1);
}

static void run_pass(wm_network *network, const wm_request *request) {
    wm_net_begin(network->net, false);
    network->architecture->answer(network, request);
}

/* From answers that no filter has touched, and that are long enough. */
static void take_heads(const wm_network *network, const wm_request *request) {
    for (int32_t q = 0; q < request->count; q++) {
        if (request->unanswered[q])
            continue;
        wm_head *head = &request->heads[q];
        head->total = network->total;
        for (int32_t i = 0; i < WM_HEAD_LENGTH; i++)
            wm_head_offer(head, request->best_score[(size_t)q * request->top + i]);
        for (int32_t i = request->truths.start[q]; i < request->truths.start[q + 1]; i++)
            wm_head_offer(head, request->truth_score[i]);
    }
}

/* A request that hides some of the highest scores costs a second pass. */
static void find_heads(wm_network *network, const wm_request *request) {
    int32_t count = request->count;
    if (request->top >= WM_HEAD_LENGTH && !request->allowed &&
        request->flipped.start[0] == request->flipped.start[count]) {
        take_heads(network, request);
        return;
    }
    g_autofree int32_t *zeros = wm_new(int32_t, count + 1);
    g_autofree int32_t *best = wm_new(int32_t, (size_t)count * WM_HEAD_LENGTH);
    g_autofree float *best_score = wm_new(float, (size_t)count *WM_HEAD_LENGTH);
    wm_sparse none = {count, zeros, zeros};
    wm_request plain = {count,
                        request->queries,
                        WM_HEAD_LENGTH,
                        .flipped = none,
                        .truths = none,
                        .best = best,
                        .best_score = best_score,
                        .unanswered = request->unanswered,
                        .heads = request->heads};
    run_pass(network, &plain);
    take_heads(network, &plain);
}

void wm_network_answer(void *self, const wm_request *request) {
    wm_network *network = self;
    int32_t step = network->queries_at_once;
    for (int32_t first = 0; first < request->count; first += step) {
        wm_request part = wm_request_part(request, first, MIN(step, request->count - first));
        run_pass(network, &part);
        if (part.heads)
            find_heads(network, &part);
    }
    answer_the_rest_by_popularity(network, request);
}

typedef struct {
    wm_network *network;
    wm_validation *validation;
} learning;

static void batch_loss(void *self, const int32_t *batch, int32_t count) {
    wm_network *network = ((learning *)self)->network;
    network->architecture->loss(network, batch, count);
}

static double validate(void *self) {
    learning *l = self;
    return wm_validation_mrr(l->validation, wm_network_answer, l->network);
}

bool wm_network_train(const wm_training *training, const void *options, wm_section *model,
                      GError **error) {
    wm_network *network = wm_network_new(training, options, model, error);
    if (!network)
        return false;
    const wm_network_options *common = options;
    g_autoptr(wm_validation) validation =
        wm_validation_new(training->data, training->task, training->known_time, VALIDATION_QUERIES);
    wm_learner learner = {training->type->name,
                          network->net,
                          common->fit,
                          .examples = network->examples,
                          .self = &(learning){network, validation},
                          .loss = batch_loss,
                          .validate = validation ? validate : NULL,
                          .averages = !common->no_average};
    bool trained = network->examples
                       ? wm_fit(training->fits, &learner, model, error)
                       : wm_fail(error,
                                 "%s has nothing to learn from: no user or cascade has two "
                                 "training events",
                                 learner.name);
    wm_network_close(network);
    return trained;
}
