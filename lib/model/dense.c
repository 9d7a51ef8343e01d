#include "model/dense.h"

static size_t places_of(const wm_request *request) {
    return (size_t)request->count * request->top;
}

static size_t truths_of(const wm_request *request) {
    return request->truths.start[request->count] - request->truths.start[0];
}

static wm_selection place_request(wm_net *net, wm_matrix scores, const wm_request *request) {
    wm_selection selection = {scores, .top = request->top};
    if (request->allowed)
        selection.allowed = wm_net_place(net, request->allowed, scores.cols);
    selection.flipped = wm_net_place_sparse(net, request->flipped);
    selection.truths = wm_net_place_sparse(net, request->truths);
    selection.best = wm_net_place(net, NULL, places_of(request) * sizeof(int32_t));
    selection.best_score = wm_net_place(net, NULL, places_of(request) * sizeof(float));
    selection.truth_score = wm_net_place(net, NULL, truths_of(request) * sizeof(float));
    selection.ahead = wm_net_place(net, NULL, truths_of(request) * sizeof(int32_t));
    return selection;
}

static void fetch_answers(const wm_backend *backend, const wm_selection *selection,
                          const wm_request *request) {
    size_t places = places_of(request), truths = truths_of(request);
    int32_t first = request->truths.start[0];
    if (places) {
        backend->download(request->best, selection->best, places * sizeof(int32_t));
        backend->download(request->best_score, selection->best_score, places * sizeof(float));
    }
    if (truths) {
        backend->download(request->truth_score + first, selection->truth_score,
                          truths * sizeof(float));
        backend->download(request->ahead + first, selection->ahead, truths * sizeof(int32_t));
    }
}

void wm_answer_dense(wm_tensor *scores, const wm_request *request) {
    const wm_backend *backend = wm_net_backend(scores->net);
    wm_selection selection = place_request(scores->net, scores->value, request);
    backend->select(&selection);
    fetch_answers(backend, &selection, request);
}

void wm_answer_softmax(wm_classifier layer, wm_features features, wm_sparse barred,
                       const wm_request *request) {
    wm_net *net = features.x->net;
    size_t starts = (size_t)request->count + 1;
    if (!barred.start)
        barred = (wm_sparse){request->count,
                             memset(wm_scratch(net, int32_t, starts), 0, starts * sizeof(int32_t))};
    wm_tensor *x = features.x, *weight = layer.weight;
    if (layer.shared_weight) {
        x = wm_join(x, wm_gather(features.shared, features.group, request->count));
        weight = wm_join(weight, layer.shared_weight);
    }
    wm_prediction prediction = {x->value, weight->value, layer.bias->value.at,
                                wm_net_place_sparse(net, barred)};
    prediction.selection =
        place_request(net, (wm_matrix){NULL, request->count, weight->value.rows}, request);
    wm_net_backend(net)->predict(&prediction);
    fetch_answers(wm_net_backend(net), &prediction.selection, request);
}
