#include "model/blend/fit.h"

#include "nn/layers.h"

enum { EXAMPLES_FOR_SCALES = 2000, EXAMPLES_FOR_HALF_TRUST = 500 };

void wm_put_feature_scales(wm_section *model, const wm_blend_task *task,
                           const wm_examples *examples) {
    size_t count = examples->list.count, query_width = examples->query.count,
           width = examples->candidate.count;
    g_autofree wm_bfloat16 *queries = wm_new(wm_bfloat16, EXAMPLES_FOR_SCALES * query_width);
    g_autofree wm_bfloat16 *candidates =
        wm_new(wm_bfloat16, MIN(count, EXAMPLES_FOR_SCALES) * width * examples->most_rows);
    size_t lists = 0, rows = 0;
    for (size_t i = 0; i < count; i += count / EXAMPLES_FOR_SCALES + 1) {
        const wm_example *example = &examples->list.at[i];
        memcpy(queries + lists++ * query_width, example->query, query_width * sizeof *queries);
        memcpy(candidates + rows * width, example->candidates,
               example->rows * width * sizeof *candidates);
        rows += example->rows;
    }
    wm_put_inputs(model, task, true, examples->query, queries, lists);
    wm_put_inputs(model, task, false, examples->candidate, candidates, rows);
    wm_put_real(model, "features/trust", 1 / (1 + (double)count / EXAMPLES_FOR_HALF_TRUST));
}

typedef struct {
    const wm_examples *examples;
    wm_inputs query, candidate;
    float trust;
    wm_net *net;
    wm_linear query_layer, hidden1, hidden2, output;
    wm_weights_validator *validate;
    void *validator;
} network;

static void declare_layers(network *n, int32_t dim) {
    n->query_layer = wm_linear_new(n->net, "query", n->query.count, dim);
    n->hidden1 = wm_linear_unbiased(n->net, "hidden1", n->candidate.count, dim);
    n->hidden2 = wm_linear_new(n->net, "hidden2", dim, dim / 2);
    /* From zero, so that an untrained scorer leaves the priors as they are. */
    n->output.weight =
        wm_weight(n->net, "output.weight", 1, dim / 2, wm_init_constant(0), WM_DENSE);
}

/* Some examples' rows, end to end, for one pass. */
typedef struct {
    int32_t *start;    /* [examples + 1] */
    float *queries;    /* [examples x query inputs] */
    float *candidates; /* [rows x candidate inputs] */
    int32_t *example;  /* [rows], as are the others */
    float *offset, *target;
} batch;

static void lay_out(const network *n, const wm_example *example, int32_t i, const batch *b) {
    float *query = b->queries + (size_t)i * n->query.count;
    float *candidates = b->candidates + (size_t)b->start[i] * n->candidate.count, truths = 0;
    wm_inputs_unpack(example->query, n->query.count, query);
    wm_inputs_scale(&n->query, query, 1);
    wm_inputs_unpack(example->candidates, (size_t)example->rows * n->candidate.count, candidates);
    wm_inputs_scale(&n->candidate, candidates, example->rows);
    for (int32_t r = 0; r < example->rows; r++)
        truths += example->labels[r].truths;
    /* A user with many truths counts for more, but not in proportion. */
    float weight = truths > 1 ? 1 / sqrtf(truths) : 1;
    for (int32_t r = 0, row = b->start[i]; r < example->rows; r++, row++) {
        wm_label label = example->labels[r];
        b->example[row] = i;
        b->offset[row] = n->trust * label.log_prior + label.correction;
        b->target[row] = label.truths * weight;
    }
}

static batch make_batch(const network *n, const int32_t *which, int32_t count) {
    const wm_example *all = n->examples->list.at;
    int32_t *start = wm_scratch(n->net, int32_t, (size_t)count + 1);
    start[0] = 0;
    for (int32_t i = 0; i < count; i++)
        start[i + 1] = start[i] + all[which[i]].rows;
    size_t rows = start[count];
    batch b = {start,
               wm_scratch(n->net, float, (size_t)count * n->query.count),
               wm_scratch(n->net, float, rows * n->candidate.count),
               wm_scratch(n->net, int32_t, rows),
               wm_scratch(n->net, float, rows),
               wm_scratch(n->net, float, rows)};
#pragma omp parallel for if (rows > 256)
    for (int32_t i = 0; i < count; i++)
        lay_out(n, &all[which[i]], i, &b);
    return b;
}

static void loss(void *self, const int32_t *which, int32_t count) {
    const network *n = self;
    batch b = make_batch(n, which, count);
    int32_t rows = b.start[count];
    wm_tensor *query = wm_apply(n->query_layer, wm_input(n->net, count, n->query.count, b.queries));
    wm_tensor *x = wm_apply(n->hidden1, wm_input(n->net, rows, n->candidate.count, b.candidates));
    x = wm_relu(wm_add(x, wm_gather(query, b.example, rows)));
    x = wm_relu(wm_apply(n->hidden2, x));
    x = wm_add(wm_apply(n->output, x), wm_input(n->net, rows, 1, b.offset));
    wm_list_loss(x, b.start, count, b.target, 1.0 / count);
}

static double validate_weights(void *self) {
    const network *n = self;
    g_autoptr(wm_section) weights = wm_section_new(WM_MODEL, "blend");
    wm_net_save(n->net, weights, "scorer/", false);
    return n->validate(n->validator, weights);
}

bool wm_fit_scorer(const wm_training *training, wm_fit_options options, int32_t dim,
                   const wm_examples *examples, wm_weights_validator *validate, void *self,
                   wm_section *model, GError **error) {
    const wm_blend_task *task = wm_blend_task_for(training->task, training->data->domain);
    g_autoptr(wm_net) net = wm_net_new(training->backend, training->seed);
    network n = {examples,
                 wm_get_inputs(model, task, true),
                 wm_get_inputs(model, task, false),
                 (float)wm_get_real(model, "features/trust"),
                 net,
                 .validate = validate,
                 .validator = self};
    declare_layers(&n, dim);
    return wm_fit(training->fits,
                  &(wm_learner){"scorer", net, options, .one_cycle = true,
                                (int32_t)examples->list.count, &n, loss,
                                validate ? validate_weights : NULL},
                  model, error);
}
