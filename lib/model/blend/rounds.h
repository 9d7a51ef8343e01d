/* The training queries of link and set. They come in rounds, each with its own split of the
 * training events; see holdout.h. */
#pragma once

#include "base/random.h"
#include "model/model.h"

/* All three are borrowed for the call. */
typedef void wm_round_handler(void *self, const wm_dataset *data, wm_scope scope,
                              const wm_request *request);

/* The rounds together cost about as much as `most` queries of the task next. */
void wm_run_rounds(const wm_training *training, int32_t most, wm_random *random,
                   wm_round_handler *handle, void *self);
