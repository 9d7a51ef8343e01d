/* GTUL: a BiLSTM over a trip's venue vectors, which start as Deep Graph Infomax's, names its user.
 */
#include "model/papers/network.h"

enum { LONGEST_TRIP = 1000 }; /* of a longer one, only the start is read */

typedef struct {
    wm_network_options common;
    bool freeze;
} gtul_options;

static const wm_option OPTIONS[] = {
    WM_NETWORK_OPTIONS("50", "0.0016", "4", "0", "128", "0.5", "1024"),
    {"freeze", WM_FLAG, offsetof(gtul_options, freeze), NULL,
     "keep the venue vectors fixed, as the paper does"},
    {0},
};

typedef struct {
    wm_network base;
    const gtul_options *options;
    const wm_query *trips; /* for training */
    wm_tensor *venues;
    wm_rnn forward, backward;
    wm_classifier users;
} gtul;

static bool build(void *self, GError **error) {
    gtul *m = self;
    wm_net *net = m->base.net;
    const gtul_options *options = m->options = m->base.options;
    wm_embedding infomax = {0};
    if (m->base.training) {
        if (!m->base.training->embedding)
            return wm_fail(error, "gtul needs an embedding; mkgraph and then dgi-embed make one");
        infomax = *m->base.training->embedding;
        wm_queries trips = wm_queries_of(m->base.data, WM_LINK, WM_TRAIN, WM_EACH, false);
        m->trips = wm_keep(&m->base.kept, trips.at);
        m->base.examples = (int32_t)trips.count;
    }
    int32_t width = wm_network_size(&m->base, "venue-dim", infomax.dim), dim = options->common.dim;
    m->venues = wm_weight(net, "venues", m->base.items, width,
                          wm_init_given(infomax.items, options->freeze ? 1 : 0.1),
                          options->freeze ? WM_FIXED : WM_TABLE);
    m->forward = wm_rnn_new(net, "forward", WM_LSTM, width, dim);
    m->backward = wm_rnn_new(net, "backward", WM_LSTM, width, dim);
    m->users = wm_network_classifier(&m->base, "users", 2 * dim, 0);
    return true;
}

/* Trips' known venues, end to end. */
typedef struct {
    int32_t count, rows;
    int32_t *venue;
    wm_sparse onward, reversed;
    int32_t *first, *last; /* each trip's rows, or -1 if it has none */
} trip_batch;

static trip_batch lay_out(const gtul *m, const wm_query *trips, int32_t count) {
    const wm_dataset *data = m->base.data;
    wm_net *net = m->base.net;
    size_t most = (size_t)count * LONGEST_TRIP;
    int32_t *start = wm_scratch(net, int32_t, (size_t)count + 1);
    int32_t *reversed = wm_scratch(net, int32_t, most);
    trip_batch b = {count,
                    0,
                    wm_scratch(net, int32_t, most),
                    {count, start},
                    {count, start, reversed},
                    wm_scratch(net, int32_t, count),
                    wm_scratch(net, int32_t, count)};
    for (int32_t t = 0; t < count; t++) {
        const int32_t *events = wm_sparse_row(data->sequences, trips[t].sequence);
        int32_t length = MIN(wm_sparse_length(data->sequences, trips[t].sequence), LONGEST_TRIP);
        start[t] = b.rows;
        for (int32_t i = 0; i < length; i++)
            if (data->item[events[i]] < m->base.items)
                b.venue[b.rows++] = data->item[events[i]];
        b.first[t] = b.rows > start[t] ? start[t] : -1;
        b.last[t] = b.rows > start[t] ? b.rows - 1 : -1;
        for (int32_t row = start[t]; row < b.rows; row++)
            reversed[row] = b.first[t] + b.last[t] - row;
    }
    start[count] = b.rows;
    return b;
}

static wm_features encode(const gtul *m, trip_batch trips) {
    double dropout = m->options->common.dropout;
    wm_tensor *x = wm_dropout(wm_gather(m->venues, trips.venue, trips.rows), dropout);
    wm_tensor *onward = wm_gather(wm_rnn_run(m->forward, x, trips.onward), trips.last, trips.count);
    wm_tensor *back =
        wm_gather(wm_rnn_run(m->backward, x, trips.reversed), trips.first, trips.count);
    return (wm_features){wm_dropout(wm_join(onward, back), dropout)};
}

static void loss(void *self, const int32_t *examples, int32_t count) {
    const gtul *m = self;
    wm_query *trips = wm_scratch(m->base.net, wm_query, count);
    int32_t *user = wm_scratch(m->base.net, int32_t, count);
    for (int32_t i = 0; i < count; i++) {
        trips[i] = m->trips[examples[i]];
        user[i] = trips[i].actor;
    }
    wm_classifier_loss(m->users, encode(m, lay_out(m, trips, count)),
                       (wm_targets){user, .scale = 1.0 / m->options->common.fit.batch},
                       &m->base.sampler);
}

static void answer(void *self, const wm_request *request) {
    const gtul *m = self;
    trip_batch trips = lay_out(m, request->queries, request->count);
    for (int32_t q = 0; q < request->count; q++)
        request->unanswered[q] = trips.last[q] < 0;
    wm_answer_softmax(m->users, encode(m, trips), (wm_sparse){0}, request);
}

const wm_model_type WM_GTUL = {
    .name = "gtul",
    .summary = "a BiLSTM over graph-embedded venues, for link",
    .default_task = WM_LINK,
    .tasks = {[WM_CHECKINS] = 1 << WM_LINK},
    .traits = WM_USES_EMBEDDING,
    .options = OPTIONS,
    .options_size = sizeof(gtul_options),
    .train = wm_network_train,
    WM_NETWORK(gtul, build, loss, answer),
};
