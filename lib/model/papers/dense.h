/* Answers a request from a score for every class, on the device. */
#pragma once

#include "answer/request.h"
#include "nn/classifier.h"

/* From an output layer's softmax, which is never held whole. It leaves out each query's `barred`
 * classes, which are sorted and distinct; `barred.start` is NULL if there are none. */
void wm_answer_softmax(wm_classifier layer, wm_features features, wm_sparse barred,
                       const wm_request *request);

static inline wm_output_layer wm_output_of(wm_classifier layer, wm_tensor *x) {
    return (wm_output_layer){x->value, layer.weight->value, layer.bias->value.at};
}

/* From several layers' softmaxes. The ensemble's `row` is on the host, and its selection unset. */
void wm_answer_ensemble(wm_net *net, wm_ensemble ensemble, const wm_request *request);
