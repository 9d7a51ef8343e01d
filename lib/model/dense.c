#include "model/dense.h"

void wm_answer_dense(wm_tensor *scores, const wm_request *request) {
    wm_net *net = scores->net;
    const wm_backend *backend = wm_net_backend(net);
    int32_t first_truth = request->truths.start[0];
    size_t truths = request->truths.start[request->count] - first_truth;
    size_t places = (size_t)request->count * request->top;

    wm_selection selection = {scores->value, .top = request->top};
    if (request->allowed)
        selection.allowed = wm_net_place(net, request->allowed, scores->value.cols);
    selection.flipped = wm_net_place_sparse(net, request->flipped);
    selection.truths = wm_net_place_sparse(net, request->truths);
    selection.best = wm_net_place(net, NULL, places * sizeof(int32_t));
    selection.best_score = wm_net_place(net, NULL, places * sizeof(float));
    selection.truth_score = wm_net_place(net, NULL, truths * sizeof(float));
    selection.ahead = wm_net_place(net, NULL, truths * sizeof(int32_t));
    backend->select(&selection);

    if (places) {
        backend->download(request->best, selection.best, places * sizeof(int32_t));
        backend->download(request->best_score, selection.best_score, places * sizeof(float));
    }
    if (truths) {
        backend->download(request->truth_score + first_truth, selection.truth_score,
                          truths * sizeof(float));
        backend->download(request->ahead + first_truth, selection.ahead, truths * sizeof(int32_t));
    }
}
