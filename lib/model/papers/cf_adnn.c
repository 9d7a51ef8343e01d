/* CF-ADNN: over factorised venue vectors, an LSTM for long-term interest and an attentive encoder
 * for short-term interest, each with a softmax of its own. */
#include "base/progress.h"
#include "model/papers/recent.h"

enum { SLOTS = 4, HOURS_PER_SLOT = 24 / SLOTS };
enum { SLOT_AS_INPUT, SEPARATE_NETWORKS, NO_SLOTS };
enum { SCORES_AT_ONCE = 1 << 26 }; /* to join two softmaxes, it must hold them whole */
enum { LONG_TERM = 1, SHORT_TERM = 2 };
static const double VECTOR_SCALE = 4, SLOT_SCALE = 0.1;

typedef struct {
    wm_network_options common;
    int32_t window, span;
    double radius;
    int slots;
    unsigned parts;
} adnn_options;

static const wm_option OPTIONS[] = {
    WM_NETWORK_OPTIONS("30", "0.002", "4", "0", "128", "0.3", "512"),
    {"window", WM_INT, offsetof(adnn_options, window), "32", "events that the long-term LSTM reads",
     1, 1024},
    {"span", WM_INT, offsetof(adnn_options, span), "10", "events of short-term interest", 1, 256},
    {"radius", WM_DISTANCE, offsetof(adnn_options, radius), "10km",
     "how near the last event those must be", 0.001},
    {"slots", WM_CHOICE, offsetof(adnn_options, slots), "input",
     "how the time of day enters; the paper trains a separate network for each quarter",
     .values = "input|separate|none"},
    {"parts", WM_SUBSET, offsetof(adnn_options, parts), "long,short", "interests to use",
     .values = "long|short"},
    {0},
};

typedef struct {
    wm_rnn lstm, encoder;
    wm_linear user_to_lstm, query, key, attention, combine, taste;
    wm_classifier long_term, short_term;
} interests;

typedef struct {
    wm_network base;
    const adnn_options *options;
    wm_windows windows;
    wm_recent recent;
    const float *user_vectors; /* [the dataset's actors x width], on the host */
    wm_tensor *venues, *slots;
    int networks;
    interests network[SLOTS];
} adnn;

static interests interests_new(const adnn *m, int number) {
    wm_net *net = m->base.net;
    int32_t width = m->venues->value.cols, dim = m->options->common.dim;
    char buffer[32];
#define NAME(part) (g_snprintf(buffer, sizeof buffer, "%d.%s", number + 1, part), buffer)
    interests n = {0};
    if (m->options->parts & LONG_TERM) {
        n.lstm = wm_rnn_new(net, NAME("lstm"), WM_LSTM, width, dim);
        n.user_to_lstm = wm_linear_unbiased(net, NAME("user"), width, wm_gate_count(WM_LSTM) * dim);
        n.long_term = wm_network_classifier(&m->base, NAME("long"), dim, 0);
    }
    if (m->options->parts & SHORT_TERM) {
        n.encoder = wm_rnn_new(net, NAME("encoder"), WM_LSTM, width, dim);
        n.query = wm_linear_new(net, NAME("query"), dim, dim);
        n.key = wm_linear_unbiased(net, NAME("key"), dim, dim);
        n.attention = wm_linear_unbiased(net, NAME("attention"), dim, 1);
        n.combine = wm_linear_new(net, NAME("combine"), dim, dim);
        n.taste = wm_linear_unbiased(net, NAME("taste"), width, dim);
        n.short_term = wm_network_classifier(&m->base, NAME("short"), dim, 0);
    }
    return n;
}

/* Users' vectors come from the table at hand, so a user who is new to the model has one too. */
static void find_user_vectors(adnn *m) {
    g_autofree float *venues = wm_new(float, (size_t)m->base.items * m->venues->value.cols);
    wm_read(m->venues, venues);
    m->user_vectors =
        wm_network_keep(&m->base, wm_actor_vectors(m->base.data, venues, m->venues->value.cols));
}

static void note_what_is_lacking(const wm_dataset *data) {
    if (!data->time)
        wm_note("the table has no times, so cf-adnn has one slot for the whole day");
    if (!data->items.lat)
        wm_note("the table has no coordinates, so cf-adnn takes every venue as near");
    if (!data->items.category)
        wm_note("the table has no categories, so cf-adnn takes all venues as of one");
}

static bool build(void *self, GError **error) {
    adnn *m = self;
    const adnn_options *options = m->options = m->base.options;
    if (m->base.training && !m->base.training->embedding)
        return wm_fail(error, "cf-adnn needs an embedding; cooc-mf makes one");
    wm_embedding factors = m->base.training ? *m->base.training->embedding : (wm_embedding){0};
    int slots = wm_network_size(&m->base, "slots", m->base.data->time ? SLOTS : 1);
    m->venues = wm_weight(m->base.net, "venues", m->base.items,
                          wm_network_size(&m->base, "venue-dim", factors.dim),
                          wm_init_given(factors.items, VECTOR_SCALE), WM_FIXED);
    if (!wm_section_check(m->base.section, error))
        return false;
    if (slots == SLOTS && options->slots == SLOT_AS_INPUT)
        m->slots = wm_weight(m->base.net, "slots", SLOTS, options->common.dim, wm_init_normal(1),
                             WM_DENSE);
    m->networks = slots == SLOTS && options->slots == SEPARATE_NETWORKS ? SLOTS : 1;
    for (int n = 0; n < m->networks; n++)
        m->network[n] = interests_new(m, n);
    m->windows = wm_windows_new(&m->base, options->window, options->window);
    m->recent = wm_recent_new(&m->windows, options->span, options->radius);
    m->base.queries_at_once = CLAMP(SCORES_AT_ONCE / m->base.classes, 32, 256);
    find_user_vectors(m);
    note_what_is_lacking(m->base.data);
    return true;
}

/* The outputs that one network answers. */
typedef struct {
    int32_t count;
    int32_t *row, *window, *slot, *truth;
    int32_t *place; /* for each output of the steps, its place here, or -1 */
} share;

/* `slot` overrides the outputs' own, unless it is -1. */
static share share_of(const adnn *m, const wm_steps *steps, int network, int slot) {
    share s = {0};
    int32_t **arrays[] = {&s.row, &s.window, &s.slot, &s.truth, &s.place};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        *arrays[i] = wm_scratch(m->base.net, int32_t, steps->outputs);
    for (int32_t i = 0; i < steps->outputs; i++) {
        double time = steps->local_time[i];
        int own = slot >= 0 ? slot : isnan(time) ? 0 : (int)wm_hour_of_day(time) / HOURS_PER_SLOT;
        s.place[i] = own % m->networks == network ? s.count : -1;
        s.row[s.count] = steps->output_row[i];
        s.window[s.count] = steps->output_window[i];
        s.slot[s.count] = own;
        s.truth[s.count] = steps->truth ? steps->truth[i] : 0;
        s.count += s.place[i] >= 0;
    }
    return s;
}

static wm_tensor *users_of(const adnn *m, const wm_steps *steps) {
    size_t width = m->venues->value.cols;
    float *users = wm_scratch(m->base.net, float, steps->count *width);
    for (int32_t w = 0; w < steps->count; w++)
        memcpy(users + w * width, m->user_vectors + steps->windows[w].actor * width,
               width * sizeof *users);
    return wm_input(m->base.net, steps->count, (int32_t)width, users);
}

/* A layer of each row's venue vector, found once for each distinct venue. */
static wm_tensor *of_venues(const adnn *m, wm_linear layer, wm_distinct venues, int32_t rows) {
    wm_tensor *distinct = wm_apply(layer, wm_gather(m->venues, venues.values, venues.count));
    return wm_gather(distinct, venues.place, rows);
}

static wm_tensor *with_slot(const adnn *m, wm_tensor *x, share s) {
    return m->slots ? wm_add(x, wm_gather(wm_scale(m->slots, SLOT_SCALE), s.slot, s.count)) : x;
}

static wm_features long_term(const adnn *m, const interests *n, const wm_steps *steps, share s) {
    wm_distinct venues = wm_distinct_of(m->base.net, steps->item, steps->rows);
    wm_tensor *venue = of_venues(m, n->lstm.input, venues, steps->rows);
    wm_tensor *user =
        wm_gather(wm_apply(n->user_to_lstm, users_of(m, steps)), steps->window, steps->rows);
    wm_tensor *h = wm_recur(WM_LSTM, wm_add(venue, user), n->lstm.weight, NULL, steps->paths);
    wm_tensor *interest = with_slot(m, wm_gather(h, s.row, s.count), s);
    return (wm_features){wm_dropout(interest, m->options->common.dropout)};
}

static wm_features short_term(const adnn *m, const interests *n, const wm_steps *steps, share s) {
    wm_recent_lists recent = wm_recent_after(&m->recent, steps, s.row, s.count);
    const int32_t *row = recent.lists.index, entries = recent.lists.start[s.count];
    wm_tensor *venue = of_venues(m, n->encoder.input, recent.venues, recent.rows);
    wm_tensor *h = wm_recur(WM_LSTM, venue, n->encoder.weight, NULL, recent.paths);
    wm_tensor *last = wm_gather(h, recent.last, s.count);

    wm_tensor *query = wm_gather(wm_apply(n->query, last), recent.list, entries);
    wm_tensor *key = wm_gather(wm_apply(n->key, h), row, entries);
    wm_tensor *weight = wm_apply(n->attention, wm_tanh(wm_add(query, key)));
    wm_tensor *context = wm_pool(weight, wm_gather(h, row, entries), recent.lists.start, s.count);

    wm_tensor *taste = wm_gather(wm_apply(n->taste, users_of(m, steps)), s.window, s.count);
    wm_tensor *sum = wm_add(wm_apply(n->combine, wm_add(context, last)), taste);
    return (wm_features){wm_dropout(wm_tanh(with_slot(m, sum, s)), m->options->common.dropout)};
}

static void loss(void *self, const int32_t *examples, int32_t count) {
    const adnn *m = self;
    wm_steps steps = wm_steps_for_examples(&m->windows, examples, count);
    for (int i = 0; i < m->networks; i++) {
        const interests *n = &m->network[i];
        share s = share_of(m, &steps, i, -1);
        wm_targets targets = {s.truth, .scale = 1.0 / steps.outputs};
        if (s.count && m->options->parts & LONG_TERM)
            wm_classifier_loss(n->long_term, long_term(m, n, &steps, s), targets, &m->base.sampler);
        if (s.count && m->options->parts & SHORT_TERM)
            wm_classifier_loss(n->short_term, short_term(m, n, &steps, s), targets,
                               &m->base.sampler);
    }
}

static wm_tensor *probabilities(wm_classifier layer, wm_features interest) {
    return wm_softmax(wm_project(interest.x, layer.weight, layer.bias));
}

/* The union of the two lists: each venue's larger probability. */
static wm_tensor *either_interest(const adnn *m, const interests *n, const wm_steps *steps,
                                  share s) {
    wm_tensor *lasting = NULL, *passing = NULL;
    if (m->options->parts & LONG_TERM)
        lasting = probabilities(n->long_term, long_term(m, n, steps, s));
    if (m->options->parts & SHORT_TERM)
        passing = probabilities(n->short_term, short_term(m, n, steps, s));
    return lasting && passing ? wm_larger(lasting, passing) : lasting ? lasting : passing;
}

/* A `next` query goes to its slot's network. A `set` query averages the four slots. */
static void answer(void *self, const wm_request *request) {
    const adnn *m = self;
    wm_steps steps = wm_steps_for_queries(&m->windows, request);
    bool averages = m->base.task == WM_SET && (m->slots || m->networks > 1);
    wm_tensor *sum = NULL;
    for (int i = 0; i < (averages ? SLOTS : m->networks); i++) {
        share s = share_of(m, &steps, i % m->networks, averages ? i : -1);
        wm_tensor *part = either_interest(m, &m->network[i % m->networks], &steps, s);
        if (s.count < steps.outputs)
            part = wm_gather(part, s.place, steps.outputs);
        sum = sum ? wm_add(sum, part) : part;
    }
    wm_answer_dense(averages ? wm_scale(sum, 1.0 / SLOTS) : sum, request);
}

const wm_model_type WM_CF_ADNN = {
    "cf-adnn",
    "long- and short-term interest over factorised venues, for next and set on check-ins",
    WM_NEXT,
    {[WM_CHECKINS] = 1 << WM_NEXT | 1 << WM_SET},
    WM_USES_EMBEDDING | WM_USES_TIME,
    OPTIONS,
    sizeof(adnn_options),
    WM_NETWORK(adnn, build, loss, answer),
};
