/* STT: a Transformer whose queries come from time and whose keys and values come from a GCN over
 * the users names who passes a message on next. */
#include "base/progress.h"
#include "base/sort.h"
#include "model/papers/windows.h"

enum { BLOCK = 500, MOST_LAYERS = 16, MOST_INTERVALS = 1024 };
enum { QUERY_BOTH, QUERY_TIME };
enum { TRANSFORMER, GRU };
enum { GATED, SUMMED };

typedef struct {
    wm_network_options common;
    int32_t heads, layers, intervals;
    int query, encoder, fusion;
    bool no_graph, no_time;
} stt_options;

static const wm_option OPTIONS[] = {
    WM_NETWORK_OPTIONS("50", "0.001", "8", "0.03", "64", "0.3", "2048"),
    {"heads", WM_INT, offsetof(stt_options, heads), "8", "attention heads; they divide --dim", 1,
     256},
    {"layers", WM_INT, offsetof(stt_options, layers), "2", "Transformer layers", 1, MOST_LAYERS},
    {"intervals", WM_INT, offsetof(stt_options, intervals), "8", "intervals of time", 1,
     MOST_INTERVALS},
    {"query", WM_CHOICE, offsetof(stt_options, query), "both",
     "what the first query is made of: time and structure, or time as in the paper",
     .values = "both|time"},
    {"encoder", WM_CHOICE, offsetof(stt_options, encoder), "transformer", "what reads a cascade",
     .values = "transformer|gru"},
    {"fusion", WM_CHOICE, offsetof(stt_options, fusion), "gate", "what joins a block to its input",
     .values = "gate|sum"},
    {"no-graph", WM_FLAG, offsetof(stt_options, no_graph), NULL, "use no graph"},
    {"no-time", WM_FLAG, offsetof(stt_options, no_time), NULL, "use no times"},
    {0},
};

typedef struct {
    wm_linear query, key, value, mix, expand, contract;
    wm_fusion_layer after_attention, after_feed_forward;
} layer;

typedef struct {
    wm_network base;
    const stt_options *options;
    wm_windows blocks;
    wm_sparse graph;      /* normalised; none under --no-graph */
    const double *bounds; /* [intervals - 1] the times between intervals; NULL without times */
    wm_tensor *users, *intervals, *positions;
    wm_linear gcn, hidden;
    layer layers[MOST_LAYERS];
    wm_rnn gru;
    wm_classifier next;
} stt;

static layer layer_new(wm_network *base, int i, int32_t dim, bool gated) {
    wm_net *net = base->net;
    layer l;
    l.query = wm_linear_new(net, wm_network_name(base, i, "query"), dim, dim);
    l.key = wm_linear_unbiased(net, wm_network_name(base, i, "key"), dim, dim);
    l.value = wm_linear_new(net, wm_network_name(base, i, "value"), dim, dim);
    l.mix = wm_linear_new(net, wm_network_name(base, i, "mix"), dim, dim);
    l.expand = wm_linear_new(net, wm_network_name(base, i, "expand"), dim, 2 * dim);
    l.contract = wm_linear_new(net, wm_network_name(base, i, "contract"), 2 * dim, dim);
    l.after_attention = wm_fusion_new(net, wm_network_name(base, i, "fusion1"), dim, gated);
    l.after_feed_forward = wm_fusion_new(net, wm_network_name(base, i, "fusion2"), dim, gated);
    return l;
}

/* Quantiles of the training times. */
static void put_bounds(const stt *m) {
    const double *time = m->base.data->time;
    wm_sparse history = m->blocks.training;
    int32_t count = history.start[history.rows], intervals = m->options->intervals;
    g_autofree int32_t *event = wm_copy(history.index, count, sizeof *event);
    g_autofree uint64_t *keys = wm_new(uint64_t, count);
    WM_SHARED_FOR (i, count)
        keys[i] = wm_key_of_real(time[event[i]]);
    wm_sort_keys(keys, event, count);
    double *bounds = wm_put_new(m->base.section, "interval-bounds", WM_F64, intervals - 1);
    for (int32_t i = 1; i < intervals; i++)
        bounds[i - 1] = time[event[(int64_t)count * i / intervals]];
}

static bool store_graph_and_bounds(const stt *m, GError **error) {
    if (!m->options->no_graph) {
        if (!m->base.training->graph)
            return wm_fail(error, "stt needs a graph, unless told --no-graph; mkgraph makes one");
        wm_put_sparse_owned(m->base.section, "graph", wm_graph_normalised(m->base.training->graph));
    }
    if (!m->options->no_time && m->base.data->time)
        put_bounds(m);
    return true;
}

static bool build(void *self, GError **error) {
    stt *m = self;
    wm_net *net = m->base.net;
    const stt_options *options = m->options = m->base.options;
    int32_t dim = options->common.dim, users = m->base.items;
    if (options->encoder == TRANSFORMER && dim % options->heads)
        return wm_fail_usage(error, "--heads %d does not divide --dim %d", options->heads, dim);
    m->blocks = wm_windows_new(&m->base, BLOCK, BLOCK / 2);
    if (m->base.training && !store_graph_and_bounds(m, error))
        return false;
    if (!options->no_graph)
        m->graph = wm_get_sparse(m->base.section, "graph", users, users);
    if (wm_section_find(m->base.section, "interval-bounds"))
        m->bounds = wm_get(m->base.section, "interval-bounds", WM_F64, options->intervals - 1);
    if (!options->no_time && !m->base.data->time)
        wm_note("the table has no times, so stt knows only the order of events");

    m->users = wm_weight(net, "users", users, dim, wm_init_normal(0.1), WM_TABLE);
    m->intervals =
        wm_weight(net, "intervals", options->intervals, dim, wm_init_normal(0.02), WM_DENSE);
    m->positions = wm_weight(net, "positions", BLOCK, dim, wm_init_normal(0.02), WM_DENSE);
    m->gcn = wm_linear_new(net, "gcn", dim, dim);
    for (int i = 0; options->encoder == TRANSFORMER && i < options->layers; i++)
        m->layers[i] = layer_new(&m->base, i, dim, options->fusion == GATED);
    if (options->encoder == GRU)
        m->gru = wm_rnn_new(net, "gru", WM_GRU, 2 * dim, dim);
    m->hidden = wm_linear_new(net, "hidden", dim, dim);
    m->next = wm_network_classifier(&m->base, "next", dim, 0);
    return true;
}

static int32_t *positions_of(const stt *m, const wm_steps *steps) {
    int32_t *position = wm_scratch(m->base.net, int32_t, steps->rows);
    for (int32_t r = 0; r < steps->rows; r++)
        position[r] = r - steps->paths.start[steps->window[r]];
    return position;
}

/* -1, and so no vector, without times. */
static int32_t *intervals_of(const stt *m, const wm_steps *steps) {
    const double *time = m->bounds ? m->base.data->time : NULL;
    int32_t *interval = wm_scratch(m->base.net, int32_t, steps->rows);
    for (int32_t r = 0; r < steps->rows; r++) {
        interval[r] = time ? 0 : -1;
        for (int32_t i = 0; time && i < m->options->intervals - 1; i++)
            interval[r] += m->bounds[i] < time[steps->event[r]];
    }
    return interval;
}

static wm_tensor *convolve(const stt *m, const wm_steps *steps) {
    wm_distinct users = wm_distinct_of(m->base.net, steps->item, steps->rows);
    wm_tensor *around =
        m->options->no_graph
            ? wm_gather(m->users, users.values, users.count)
            : wm_propagate(wm_some_rows(m->base.net, m->graph, users.values, users.count, NULL),
                           m->users);
    return wm_gather(wm_tanh(wm_apply(m->gcn, around)), users.place, steps->rows);
}

static wm_tensor *transform(const stt *m, const layer *l, wm_tensor *x, wm_tensor *structure,
                            wm_sparse cascades) {
    double dropout = m->options->common.dropout;
    wm_tensor *q = wm_apply(l->query, x);
    wm_tensor *k = wm_apply(l->key, structure), *v = wm_apply(l->value, structure);
    wm_tensor *seen = wm_attend(q, k, v, m->options->heads, cascades.start, cascades.rows);
    x = wm_fusion_run(l->after_attention, wm_dropout(wm_apply(l->mix, seen), dropout), x);
    wm_tensor *fed = wm_apply(l->contract, wm_relu(wm_apply(l->expand, x)));
    return wm_fusion_run(l->after_feed_forward, wm_dropout(fed, dropout), x);
}

static wm_features encode(const stt *m, const wm_steps *steps) {
    const stt_options *options = m->options;
    wm_tensor *position = wm_gather(m->positions, positions_of(m, steps), steps->rows);
    wm_tensor *interval = wm_gather(m->intervals, intervals_of(m, steps), steps->rows);
    wm_tensor *structure =
        wm_add(wm_dropout(convolve(m, steps), options->common.dropout), position);
    wm_tensor *x = wm_add(interval, options->query == QUERY_BOTH ? structure : position);
    if (options->encoder == GRU)
        x = wm_rnn_run(m->gru, wm_join(x, structure), steps->paths);
    for (int i = 0; options->encoder == TRANSFORMER && i < options->layers; i++)
        x = transform(m, &m->layers[i], x, structure, steps->paths);
    return (wm_features){
        wm_gelu(wm_apply(m->hidden, wm_gather(x, steps->output_row, steps->outputs)))};
}

/* Users who are already in a block cannot be next, and get no gradient. */
static void loss(void *self, const int32_t *examples, int32_t count) {
    const stt *m = self;
    wm_steps steps = wm_steps_for_examples(&m->blocks, examples, count);
    int32_t *first = wm_scratch(m->base.net, int32_t, steps.outputs);
    int32_t *end = wm_scratch(m->base.net, int32_t, steps.outputs);
    for (int32_t i = 0; i < steps.outputs; i++) {
        first[i] = steps.paths.start[steps.output_window[i]];
        end[i] = steps.output_row[i] + 1;
    }
    wm_targets targets = {
        steps.truth, {first, end, steps.item}, steps.rows, .scale = 1.0 / steps.outputs};
    wm_classifier_loss(m->next, encode(m, &steps), targets, &m->base.sampler);
}

static void copy_and_insert(int32_t *to, const int32_t *sorted, int32_t count, int32_t value) {
    int32_t place = wm_list_below(sorted, count, value);
    memcpy(to, sorted, place * sizeof *to);
    to[place] = value;
    memcpy(to + place + 1, sorted + place, (count - place) * sizeof *to);
}

/* For each output, everyone in its cascade so far, sorted. */
static wm_sparse already_in(const stt *m, const wm_steps *steps) {
    int32_t *start = wm_scratch(m->base.net, int32_t, (size_t)steps->outputs + 1);
    int32_t *first = wm_scratch(m->base.net, int32_t, steps->outputs);
    start[0] = 0;
    for (int32_t i = 0; i < steps->outputs; i++) {
        int32_t row = steps->output_row[i];
        first[i] = row < 0 ? -1 : steps->history.start[steps->windows[steps->window[row]].actor];
        start[i + 1] = start[i] + (row < 0 ? 0 : steps->entry[row] + 1 - first[i]);
    }
    int32_t *users = wm_scratch(m->base.net, int32_t, start[steps->outputs]);
    wm_sparse lists = {steps->outputs, start, users};
    for (int32_t i = 0; i < steps->outputs; i++) {
        int32_t *list = users + start[i], count = wm_sparse_length(lists, i);
        const int32_t *events = steps->history.index + MAX(first[i], 0);
        if (i > 0 && first[i] == first[i - 1] && count == wm_sparse_length(lists, i - 1) + 1) {
            copy_and_insert(list, list - (count - 1), count - 1,
                            m->base.data->item[events[count - 1]]);
            continue;
        }
        for (int32_t j = 0; j < count; j++)
            list[j] = m->base.data->item[events[j]];
        wm_sort_numbers(list, count);
    }
    return lists;
}

static void answer(void *self, const wm_request *request) {
    const stt *m = self;
    wm_steps steps = wm_steps_for_queries(&m->blocks, request);
    wm_answer_softmax(m->next, encode(m, &steps), already_in(m, &steps), request);
}

const wm_model_type WM_STT = {
    .name = "stt",
    .summary = "a spatial-temporal Transformer, for next on cascades",
    .default_task = WM_NEXT,
    .tasks = {[WM_CASCADES] = 1 << WM_NEXT},
    .traits = WM_USES_GRAPH,
    .options = OPTIONS,
    .options_size = sizeof(stt_options),
    .train = wm_network_train,
    WM_NETWORK(stt, build, loss, answer),
};
