/* CF-ADNN: over factorised venue vectors, an LSTM for long-term interest and an attentive encoder
 * for short-term interest, each with a softmax of its own. */
#include "base/progress.h"
#include "model/papers/recent.h"

enum { SLOTS = 4, HOURS_PER_SLOT = 24 / SLOTS };
enum { SLOT_AS_INPUT, SEPARATE_NETWORKS, NO_SLOTS };
/* To join softmaxes, it must hold them whole. Training has less memory to spare. */
enum { LOGITS_IN_RANKING = 1 << 29, LOGITS_IN_TRAINING = 1 << 27 };
enum { LONG_TERM = 1, SHORT_TERM = 2 };
static const double VECTOR_SCALE = 4, SLOT_SCALE = 0.1;
#define VENUES "cf-adnn/venues"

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
    /* The fixed vectors are as large as a layer, so they are read on the host, where they lie. */
    const float *venues, *users; /* [items x width], [the dataset's actors x width] */
    int32_t width;
    double scale; /* which they still lack */
    wm_tensor *slots;
    int32_t views; /* of each query: `set` averages the slots */
    int networks;
    interests network[SLOTS];
} adnn;

static interests interests_new(adnn *m, int i) {
    wm_network *base = &m->base;
    wm_net *net = base->net;
    int32_t width = m->width, dim = m->options->common.dim;
    interests n = {0};
    if (m->options->parts & LONG_TERM) {
        n.lstm = wm_rnn_new(net, wm_network_name(base, i, "lstm"), WM_LSTM, width, dim);
        n.user_to_lstm = wm_linear_unbiased(net, wm_network_name(base, i, "user"), width,
                                            wm_gate_count(WM_LSTM) * dim);
        n.long_term = wm_network_classifier(base, wm_network_name(base, i, "long"), dim, 0);
    }
    if (m->options->parts & SHORT_TERM) {
        n.encoder = wm_rnn_new(net, wm_network_name(base, i, "encoder"), WM_LSTM, width, dim);
        n.query = wm_linear_new(net, wm_network_name(base, i, "query"), dim, dim);
        n.key = wm_linear_unbiased(net, wm_network_name(base, i, "key"), dim, dim);
        n.attention = wm_linear_unbiased(net, wm_network_name(base, i, "attention"), dim, 1);
        n.combine = wm_linear_new(net, wm_network_name(base, i, "combine"), dim, dim);
        n.taste = wm_linear_unbiased(net, wm_network_name(base, i, "taste"), width, dim);
        n.short_term = wm_network_classifier(base, wm_network_name(base, i, "short"), dim, 0);
    }
    return n;
}

/* Users' vectors come from the table at hand, so a user who is new to the model has one too. */
static bool find_vectors(adnn *m, GError **error) {
    wm_network *base = &m->base;
    const wm_embedding *factors = base->training ? base->training->embedding : NULL;
    if (base->training && !factors)
        return wm_fail(error, "cf-adnn needs an embedding; cooc-mf makes one");
    m->width = wm_network_size(base, "venue-dim", factors ? factors->dim : 0);
    m->scale = factors ? VECTOR_SCALE : 1;
    m->venues = factors ? factors->items
                        : wm_get_floats(base->section, VENUES, (size_t)base->items * m->width);
    if (!wm_section_check(base->section, error))
        return false;
    m->users = wm_keep(&base->kept, wm_actor_vectors(base->data, m->venues, m->width));
    return true;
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
    int slots = wm_network_size(&m->base, "slots", m->base.data->time ? SLOTS : 1);
    if (!find_vectors(m, error))
        return false;
    if (slots == SLOTS && options->slots == SLOT_AS_INPUT)
        m->slots = wm_weight(m->base.net, "slots", SLOTS, options->common.dim, wm_init_normal(1),
                             WM_DENSE);
    m->networks = slots == SLOTS && options->slots == SEPARATE_NETWORKS ? SLOTS : 1;
    for (int n = 0; n < m->networks; n++)
        m->network[n] = interests_new(m, n);
    m->windows = wm_windows_new(&m->base, options->window, options->window);
    m->recent = wm_recent_new(&m->windows, options->span, options->radius);
    m->views = m->base.task == WM_SET && (m->slots || m->networks > 1) ? SLOTS : 1;
    int32_t logits = m->base.training ? LOGITS_IN_TRAINING : LOGITS_IN_RANKING;
    m->base.queries_at_once = CLAMP(logits / m->base.classes / 2, 32, 384) / m->views;
    m->base.total = (float)__builtin_popcount(options->parts);
    note_what_is_lacking(m->base.data);
    return true;
}

/* The views of the outputs that one network answers. */
typedef struct {
    int32_t count;
    int32_t *row, *window, *slot, *truth;
    int32_t *view; /* output x views + its view's number */
} share;

/* With one view an output is in its own slot; with more, in each. */
static share share_of(const adnn *m, const wm_steps *steps, int network, int32_t views) {
    share s = {0};
    int32_t **arrays[] = {&s.row, &s.window, &s.slot, &s.truth, &s.view};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        *arrays[i] = wm_scratch(m->base.net, int32_t, (size_t)steps->outputs * views);
    for (int32_t view = 0; view < steps->outputs * views; view++) {
        int32_t output = view / views;
        double time = steps->local_time[output];
        int own = isnan(time) ? 0 : (int)wm_hour_of_day(time) / HOURS_PER_SLOT;
        s.slot[s.count] = views > 1 ? view % views : own;
        s.row[s.count] = steps->output_row[output];
        s.window[s.count] = steps->output_window[output];
        s.truth[s.count] = steps->truth ? steps->truth[output] : 0;
        s.view[s.count] = view;
        s.count += s.slot[s.count] % m->networks == network;
    }
    return s;
}

static wm_tensor *look_up(const adnn *m, const float *vectors, const int32_t *rows, int32_t count) {
    size_t width = m->width;
    float *found = wm_scratch(m->base.net, float, count *width);
#pragma omp parallel for if (count * width > WM_MANY)
    for (int32_t i = 0; i < count; i++)
        memcpy(found + i * width, vectors + rows[i] * width, width * sizeof *found);
    return wm_scale(wm_input(m->base.net, count, m->width, found), m->scale);
}

static wm_tensor *users_of(const adnn *m, const wm_steps *steps) {
    int32_t *actor = wm_scratch(m->base.net, int32_t, steps->count);
    for (int32_t w = 0; w < steps->count; w++)
        actor[w] = steps->windows[w].actor;
    return look_up(m, m->users, actor, steps->count);
}

/* A layer of each row's venue vector, found once for each distinct venue. */
static wm_tensor *of_venues(const adnn *m, wm_linear layer, wm_distinct venues, int32_t rows) {
    wm_tensor *distinct = wm_apply(layer, look_up(m, m->venues, venues.values, venues.count));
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
        share s = share_of(m, &steps, i, 1);
        wm_targets targets = {s.truth, .scale = 1.0 / steps.outputs};
        if (s.count && m->options->parts & LONG_TERM)
            wm_classifier_loss(n->long_term, long_term(m, n, &steps, s), targets, &m->base.sampler);
        if (s.count && m->options->parts & SHORT_TERM)
            wm_classifier_loss(n->short_term, short_term(m, n, &steps, s), targets,
                               &m->base.sampler);
    }
}

/* The union of the two interests' lists: each venue's larger probability. */
static void answer(void *self, const wm_request *request) {
    const adnn *m = self;
    wm_steps steps = wm_steps_for_queries(&m->windows, request);
    int32_t members = __builtin_popcount(m->options->parts), rows = 0;
    int32_t *row = wm_scratch(m->base.net, int32_t, (size_t)steps.outputs * m->views * members);
    wm_output_layer layers[2 * SLOTS], *next = layers;
    for (int i = 0; i < m->networks; i++) {
        const interests *n = &m->network[i];
        share s = share_of(m, &steps, i, m->views);
        if (m->options->parts & LONG_TERM)
            *next++ = wm_output_of(n->long_term, long_term(m, n, &steps, s).x);
        if (m->options->parts & SHORT_TERM)
            *next++ = wm_output_of(n->short_term, short_term(m, n, &steps, s).x);
        for (int32_t member = 0; member < members; member++)
            for (int32_t j = 0; j < s.count; j++)
                row[s.view[j] * members + member] = rows++;
    }
    wm_ensemble ensemble = {m->networks * members, layers, m->views, members, row};
    wm_answer_ensemble(m->base.net, ensemble, request);
}

/* The venues' vectors join the model last, when training has given its memory back. */
static bool train(const wm_training *training, const void *options, wm_section *model,
                  GError **error) {
    if (!wm_network_train(training, options, model, error))
        return false;
    const wm_embedding *factors = training->embedding;
    size_t count = (size_t)training->data->known_items * factors->dim;
    float *venues = wm_put_new(model, VENUES, WM_F32, count);
    WM_SHARED_FOR (i, count)
        venues[i] = (float)VECTOR_SCALE * factors->items[i];
    wm_put_int(model, VENUES ".cols", factors->dim);
    return true;
}

const wm_model_type WM_CF_ADNN = {
    .name = "cf-adnn",
    .summary =
        "long- and short-term interest over factorised venues, for next and set on check-ins",
    .default_task = WM_NEXT,
    .tasks = {[WM_CHECKINS] = 1 << WM_NEXT | 1 << WM_SET},
    .traits = WM_USES_EMBEDDING | WM_USES_TIME,
    .options = OPTIONS,
    .options_size = sizeof(adnn_options),
    .train = train,
    WM_NETWORK(adnn, build, loss, answer),
};
