/* From a stream to a model section: what surrounds the training of every model. */
#pragma once

#include "model/model.h"
#include "stream/stream.h"

#include <signal.h>

typedef struct {
    const wm_model_type *type;
    const void *options; /* the type's own struct */
    const wm_backend *backend;
    uint64_t seed;
    wm_task task;
    bool known_time;
    int protocol;           /* a wm_protocol, or -1 for the default */
    bool refit;             /* train again on all events, for the epochs that were best */
    const char *checkpoint; /* a path, or NULL */
    const volatile sig_atomic_t *stop; /* once set, training saves the checkpoint and fails */
} wm_training_plan;

/* `model` comes with its options recorded, and gains its parents and fields. */
bool wm_train(const wm_training_plan *plan, const wm_stream *input, wm_section *model,
              GError **error);
