/* Answers a request from a score for every class, on the device. */
#pragma once

#include "model/request.h"
#include "nn/net.h"

/* `scores` is [request->count x classes] probabilities, and is destroyed. */
void wm_answer_dense(wm_tensor *scores, const wm_request *request);
