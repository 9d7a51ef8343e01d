/* A fixed sample of a dataset's validation queries, asked under the default rules of `rank`. */
#pragma once

#include "answer/request.h"

typedef struct wm_validation wm_validation;

/* NULL if the data has no validation queries. The sample, of at most `most`, does not depend on the
 * seed. */
wm_validation *wm_validation_new(const wm_dataset *data, wm_task task, bool known_time,
                                 int32_t most);
void wm_validation_free(wm_validation *validation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(wm_validation, wm_validation_free)

/* The queries with their lists. */
const wm_request *wm_validation_request(const wm_validation *validation);

/* Asks them all in one request. Ties count against the truth, and an unranked truth scores 0. */
double wm_validation_mrr(wm_validation *validation, wm_answerer *answer, void *scorer);
