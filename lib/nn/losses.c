/* A loss ends a pass, so it finds its input's gradient at once and needs no place on the tape. */
#include "nn/tape.h"

void wm_list_loss(wm_tensor *score, const int32_t *start, int32_t lists, const float *target,
                  double scale) {
    wm_net *net = score->net;
    g_assert(start[lists] == score->value.rows);
    wm_listwise_loss listwise = {lists, wm_place_ints(net, start, (size_t)lists + 1), score->value,
                                 .scale = (float)scale, .loss = net->loss};
    listwise.target = wm_net_place(net, target, start[lists] * sizeof *target);
    listwise.score_grad = wm_matrix_like(score);
    net->backend->listwise_loss(&listwise);
    wm_give_grad(score, listwise.score_grad, true);
}

void wm_logistic_loss(wm_tensor *logit, bool label, double scale) {
    wm_matrix grad = wm_matrix_like(logit);
    logit->net->backend->logistic(logit->net->loss, grad, logit->value, label, (float)scale);
    wm_give_grad(logit, grad, true);
}
