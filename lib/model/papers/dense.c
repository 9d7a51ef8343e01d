#include "model/papers/dense.h"

static size_t places_of(const wm_request *request) {
    return (size_t)request->count * request->top;
}

static size_t truths_of(const wm_request *request) {
    return request->truths.start[request->count] - request->truths.start[0];
}

static wm_selection place_request(wm_net *net, int32_t classes, const wm_request *request) {
    wm_selection selection = {request->count, classes, .top = request->top};
    if (request->allowed)
        selection.allowed = wm_net_place(net, request->allowed, classes);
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

void wm_answer_softmax(wm_classifier layer, wm_features features, wm_sparse barred,
                       const wm_request *request) {
    wm_net *net = features.x->net;
    size_t starts = (size_t)request->count + 1;
    if (!barred.start)
        barred = (wm_sparse){request->count,
                             memset(wm_scratch(net, int32_t, starts), 0, starts * sizeof(int32_t))};
    wm_prediction prediction = {wm_output_of(layer, features.x), wm_net_place_sparse(net, barred),
                                place_request(net, layer.weight->value.rows, request)};
    if (layer.shared_weight) {
        wm_tensor *shared = wm_gather(features.shared, features.group, request->count);
        prediction.layer.x = wm_join(features.x, shared)->value;
        prediction.layer.more_weight = layer.shared_weight->value;
    }
    wm_net_backend(net)->predict(&prediction);
    fetch_answers(wm_net_backend(net), &prediction.selection, request);
}

void wm_answer_ensemble(wm_net *net, wm_ensemble ensemble, const wm_request *request) {
    size_t member_rows = (size_t)request->count * ensemble.views * ensemble.members;
    ensemble.row = wm_net_place(net, ensemble.row, member_rows * sizeof *ensemble.row);
    ensemble.selection = place_request(net, ensemble.layers->weight.rows, request);
    wm_net_backend(net)->ensemble_top_k(&ensemble);
    fetch_answers(wm_net_backend(net), &ensemble.selection, request);
}
