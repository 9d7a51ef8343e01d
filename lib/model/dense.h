/* Answers a request from a score for every class, on the device. */
#pragma once

#include "model/request.h"
#include "nn/classifier.h"

/* `scores` is [request->count x classes] probabilities, and is destroyed. */
void wm_answer_dense(wm_tensor *scores, const wm_request *request);

/* From an output layer's softmax, which is never held whole. It leaves out each query's `barred`
 * classes, which are sorted and distinct; `barred.start` is NULL if there are none. */
void wm_answer_softmax(wm_classifier layer, wm_features features, wm_sparse barred,
                       const wm_request *request);
