/* A query's whole answer, from a model's short list. */
#pragma once

#include "answer/popularity.h"
#include "answer/request.h"
#include "base/shortlist.h"

/* For any thread. The popularity is narrowed to the request's `allowed`. The list's classes are
 * distinct, eligible or not, and their scores are probabilities. All others follow them and share
 * what probability is left, as far as that keeps them behind. The list ends up sorted. It may be
 * empty. */
void wm_answer_from_list(wm_shortlist *list, const wm_popularity *popularity,
                         const wm_request *request, int32_t query);
