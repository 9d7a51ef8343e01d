/* The part of an answer that follows a model's short list, by popularity.
 * A query costs the length of its lists, whatever the number of classes. */
#pragma once

#include "answer/popularity.h"
#include "answer/request.h"

/* Completes one query's answer, from any thread. The popularity is narrowed to the request's
 * `allowed`. The caller answers for the `listed` classes (sorted, distinct, eligible or not): it
 * fills the first places of `best` with those that are eligible and not truths, and sets the score
 * and `ahead` of listed truths. All other classes follow, each with the score `scale` x share. */
void wm_popular_tail(const wm_popularity *popularity, const wm_request *request, int32_t query,
                     const int32_t *listed, int32_t listed_count, float scale);
