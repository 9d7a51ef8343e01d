/* CLSR: a static preference, from third-order attention over the history, beside a dynamic one,
 * from a time-gated GRU and a skip GRU. */
#include "base/progress.h"
#include "model/papers/windows.h"

enum { STATIC = 1, DYNAMIC = 2 };
enum { THIRD_ORDER, FIRST_ORDER, NO_ATTENTION };
enum { SOFTMAX, BINARY };
enum { CLOCK_VALUES = 3, MOST_SKIP = 64 };

typedef struct {
    wm_network_options common;
    int32_t window, history, skip;
    wm_ints towers;
    unsigned parts;
    int attention, loss;
} clsr_options;

static const wm_option OPTIONS[] = {
    WM_NETWORK_OPTIONS("60", "0.003", "5", "0.06", "32", "0.1", "512"),
    {"window", WM_INT, offsetof(clsr_options, window), "32", "events that the GRUs read", 1, 1024},
    {"history", WM_INT, offsetof(clsr_options, history), "100", "events attended to", 1, 4096},
    {"skip", WM_INT, offsetof(clsr_options, skip), "6", "the skip GRU's stride", 1, MOST_SKIP},
    {"towers", WM_INTS, offsetof(clsr_options, towers), "128,64",
     "widths of the towers' layers; the paper's are 128,64,32,16", 1, 4096},
    {"parts", WM_SUBSET, offsetof(clsr_options, parts), "static,dynamic", "preferences to use",
     .values = "static|dynamic"},
    {"attention", WM_CHOICE, offsetof(clsr_options, attention), "third", "order of the attention",
     .values = "third|first|none"},
    {"loss", WM_CHOICE, offsetof(clsr_options, loss), "softmax",
     "the paper's is bce, which is never sampled", .values = "softmax|bce"},
    {0},
};

typedef struct {
    int32_t depth;
    wm_linear layers[G_N_ELEMENTS(((wm_ints *)0)->at)];
} tower;

typedef struct {
    wm_network base;
    const clsr_options *options;
    wm_windows windows;
    wm_tensor *venues, *users;
    wm_linear a, b1, b2, c1, c2, c3;
    wm_rnn gru, skip_gru;
    wm_linear venue_gate, clock_gate, merge;
    tower long_tower, short_tower;
    wm_classifier next;
} clsr;

static tower tower_new(wm_net *net, const char *name, int32_t inputs, wm_ints widths) {
    tower t = {widths.count};
    for (int32_t i = 0; i < t.depth; inputs = widths.at[i++]) {
        g_autofree char *layer = g_strdup_printf("%s%d", name, i + 1);
        t.layers[i] = wm_linear_new(net, layer, inputs, widths.at[i]);
    }
    return t;
}

static wm_tensor *tower_run(const tower *t, wm_tensor *x, double dropout) {
    for (int32_t i = 0; i < t->depth; i++)
        x = wm_relu(wm_apply(t->layers[i], i > 0 ? wm_dropout(x, dropout) : x));
    return x;
}

static void build_static(clsr *m, wm_net *net, int32_t dim) {
    m->users = wm_weight(net, "users", m->base.actors, dim, wm_init_normal(1), WM_TABLE);
    if (m->options->attention != NO_ATTENTION)
        m->a = wm_linear_new(net, "a", dim, dim);
    if (m->options->attention == THIRD_ORDER) {
        m->b1 = wm_linear_new(net, "b1", dim, dim);
        m->b2 = wm_linear_new(net, "b2", dim, dim);
        m->c1 = wm_linear_new(net, "c1", dim, dim);
        m->c2 = wm_linear_new(net, "c2", dim, dim);
        m->c3 = wm_linear_new(net, "c3", dim, dim);
    }
    m->long_tower = tower_new(net, "long", dim, m->options->towers);
}

static void build_dynamic(clsr *m, wm_net *net, int32_t dim) {
    m->gru = wm_rnn_new(net, "gru", WM_GRU, dim, dim);
    m->skip_gru = wm_rnn_new(net, "skip", WM_GRU, dim, dim);
    m->venue_gate = wm_linear_new(net, "venue-gate", dim, dim);
    m->clock_gate = wm_linear_new(net, "clock-gate", CLOCK_VALUES, dim);
    m->merge = wm_linear_new(net, "merge", (1 + m->options->skip) * dim, dim);
    m->short_tower = tower_new(net, "short", dim, m->options->towers);
    if (!m->base.data->time)
        wm_note("the table has no times, so clsr's time gate sees the venue alone");
}

static bool build(void *self, GError **error G_GNUC_UNUSED) {
    clsr *m = self;
    wm_net *net = m->base.net;
    const clsr_options *options = m->options = m->base.options;
    int32_t dim = options->common.dim, top = options->towers.at[options->towers.count - 1];
    m->windows = wm_windows_new(&m->base, options->window, options->window);
    m->venues = wm_weight(net, "venues", m->base.items, dim, wm_init_normal(1), WM_TABLE);
    if (options->parts & STATIC)
        build_static(m, net, dim);
    if (options->parts & DYNAMIC)
        build_dynamic(m, net, dim);
    m->next = wm_network_classifier(&m->base, "next", top,
                                    options->parts == (STATIC | DYNAMIC) ? top : 0);
    return true;
}

/* For each window, the venues of the events up to its first. */
typedef struct {
    int32_t count, *start, *window;
    wm_distinct venues;
    int32_t *user; /* [windows] */
} pasts;

static pasts pasts_of(const clsr *m, const wm_steps *steps) {
    wm_net *net = m->base.net;
    size_t most = (size_t)steps->count * m->options->history;
    int32_t *venue = wm_scratch(net, int32_t, most);
    pasts p = {0, wm_scratch(net, int32_t, (size_t)steps->count + 1),
               wm_scratch(net, int32_t, most), .user = wm_scratch(net, int32_t, steps->count)};
    for (int32_t w = 0; w < steps->count; w++) {
        wm_window window = steps->windows[w];
        int32_t earliest =
            MAX(steps->history.start[window.actor], window.first + 1 - m->options->history);
        p.start[w] = p.count;
        p.user[w] = m->base.data->known_actor[window.actor];
        for (int32_t entry = earliest; entry <= window.first; entry++) {
            p.window[p.count] = w;
            venue[p.count++] = m->base.data->item[steps->history.index[entry]];
        }
    }
    p.start[steps->count] = p.count;
    p.venues = wm_distinct_of(net, venue, p.count);
    return p;
}

static wm_tensor *view(wm_linear projection, wm_tensor *v) {
    return wm_tanh(wm_apply(projection, v));
}

static wm_tensor *attention_keys(const clsr *m, wm_tensor *v) {
    if (m->options->attention == NO_ATTENTION)
        return wm_scale(v, 0);
    wm_tensor *orders = view(m->a, v);
    if (m->options->attention == THIRD_ORDER) {
        wm_tensor *b1 = view(m->b1, v), *b2 = view(m->b2, v);
        wm_tensor *c1 = view(m->c1, v), *c2 = view(m->c2, v), *c3 = view(m->c3, v);
        orders = wm_add(orders, wm_multiply(b1, b2));
        orders = wm_add(orders, wm_multiply(wm_multiply(c1, c2), c3));
    }
    return wm_relu(orders);
}

/* p_long, for each window. */
static wm_tensor *static_preference(const clsr *m, const wm_steps *steps) {
    pasts past = pasts_of(m, steps);
    wm_tensor *u = wm_gather(m->users, past.user, steps->count);
    wm_tensor *v = wm_gather(m->venues, past.venues.values, past.venues.count);
    wm_tensor *key = wm_gather(attention_keys(m, v), past.venues.place, past.count);
    wm_tensor *query = wm_gather(wm_scale(u, 1 / sqrt(u->value.cols)), past.window, past.count);
    wm_tensor *value = wm_gather(v, past.venues.place, past.count);
    return wm_add(u, wm_pool(wm_dot(query, key), value, past.start, steps->count));
}

/* For each row, the time since the event before, and the hour on a circle. */
static wm_tensor *clock_of(const clsr *m, const wm_steps *steps) {
    const wm_dataset *data = m->base.data;
    float(*clock)[CLOCK_VALUES] = wm_net_scratch(m->base.net, steps->rows, sizeof *clock);
    memset(clock, 0, steps->rows * sizeof *clock);
    for (int32_t r = 0; data->time && r < steps->rows; r++) {
        int32_t event = steps->event[r], first = steps->history.start[data->actor[event]];
        int32_t before = steps->history.index[MAX(first, steps->entry[r] - 1)];
        float angle = (float)(wm_hour_of_day(wm_local_time(data, event)) * G_PI / 12);
        clock[r][0] = logf(1 + (float)((data->time[event] - data->time[before]) / 3600));
        clock[r][1] = sinf(angle);
        clock[r][2] = cosf(angle);
    }
    return wm_input(m->base.net, steps->rows, CLOCK_VALUES, *clock);
}

/* Each window as `skip` interleaved sequences, so that step t continues from step t - skip. */
static wm_sparse skipping_paths(wm_net *net, const wm_steps *steps, int32_t skip) {
    int32_t count = steps->count * skip, *path = wm_scratch(net, int32_t, steps->rows);
    for (int32_t r = 0; r < steps->rows; r++)
        path[r] = steps->window[r] * skip + r % skip;
    return wm_sparse_group_into(wm_scratch(net, int32_t, (size_t)count + 1),
                                wm_scratch(net, int32_t, steps->rows), NULL, count, steps->rows,
                                path, NULL, NULL);
}

/* p_short, for each output. */
static wm_tensor *dynamic_preference(const clsr *m, const wm_steps *steps) {
    wm_net *net = m->base.net;
    int32_t skip = m->options->skip;
    wm_tensor *v = wm_gather(m->venues, steps->item, steps->rows);
    wm_tensor *when = wm_sigmoid(wm_apply(m->clock_gate, clock_of(m, steps)));
    wm_tensor *gate = wm_sigmoid(wm_add(wm_apply(m->venue_gate, v), when));
    wm_tensor *h = wm_recur(WM_GRU, wm_apply(m->gru.input, v), m->gru.weight, gate, steps->paths);
    wm_tensor *skipped = wm_rnn_run(m->skip_gru, v, skipping_paths(net, steps, skip));

    wm_tensor *states[1 + MOST_SKIP] = {wm_gather(h, steps->output_row, steps->outputs)};
    for (int32_t back = 0; back < skip; back++)
        states[1 + back] =
            wm_gather(skipped, wm_rows_before_outputs(net, steps, back), steps->outputs);
    return wm_apply(m->merge, wm_join_all(states, 1 + skip));
}

static wm_features encode(const clsr *m, const wm_steps *steps) {
    double dropout = m->options->common.dropout;
    wm_features p = {.group = steps->output_window};
    if (m->options->parts & STATIC)
        p.shared = tower_run(&m->long_tower, static_preference(m, steps), dropout);
    if (m->options->parts & DYNAMIC)
        p.x = tower_run(&m->short_tower, dynamic_preference(m, steps), dropout);
    else
        p.x = wm_gather(p.shared, p.group, steps->outputs);
    return p;
}

static void loss(void *self, const int32_t *examples, int32_t count) {
    const clsr *m = self;
    wm_steps steps = wm_steps_for_examples(&m->windows, examples, count);
    wm_targets targets = {steps.truth, .binary = m->options->loss == BINARY,
                          .scale = 1.0 / steps.outputs};
    wm_classifier_loss(m->next, encode(m, &steps), targets, &m->base.sampler);
}

static void answer(void *self, const wm_request *request) {
    const clsr *m = self;
    wm_steps steps = wm_steps_for_queries(&m->windows, request);
    wm_answer_softmax(m->next, encode(m, &steps), (wm_sparse){0}, request);
}

const wm_model_type WM_CLSR = {
    .name = "clsr",
    .summary = "static and dynamic preferences, for next and set on check-ins",
    .default_task = WM_NEXT,
    .tasks = {[WM_CHECKINS] = 1 << WM_NEXT | 1 << WM_SET},
    .options = OPTIONS,
    .options_size = sizeof(clsr_options),
    .train = wm_network_train,
    WM_NETWORK(clsr, build, loss, answer),
};
