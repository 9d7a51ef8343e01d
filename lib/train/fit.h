/* The one training loop: shuffled batches, Adam, early stopping, the learning curve, checkpoints
 * and refitting. A model may run it several times, for several nets, always in the same order. */
#pragma once

#include "base/options.h"
#include "nn/net.h"
#include "train/checkpoint.h"

typedef struct {
    int32_t epochs, patience, batch;
    double rate, weight_decay;
} wm_fit_options;

/* Table rows, with a model's own defaults, for an options struct with a wm_fit_options `fit`. */
// clang-format off
#define WM_FIT_OPTIONS(type, epochs_, batch_, rate_, weight_decay_)                                \
    {"epochs", WM_INT, offsetof(type, fit.epochs), epochs_, "most passes over the data", 1, 1e5},  \
    {"patience", WM_INT, offsetof(type, fit.patience), "4",                                        \
     "stop once this many epochs together gain under 1% on validation", 1},                        \
    {"batch", WM_INT, offsetof(type, fit.batch), batch_, "examples a step", 1, 65536},             \
    {"rate", WM_REAL, offsetof(type, fit.rate), rate_, "learning rate", 1e-9},                     \
    {"weight-decay", WM_REAL, offsetof(type, fit.weight_decay), weight_decay_,                     \
     "decoupled weight decay", 0, 100}
// clang-format on

typedef struct {
    const char *name; /* of this net, in notes and in the section: "gtul", "scorer" */
    wm_net *net;
    wm_fit_options options;
    bool one_cycle; /* the rate rises to options.rate and falls away over options.epochs */
    int32_t examples;
    void *self;
    /* One forward pass, ending in a loss, over some of the examples 0 to examples - 1. */
    void (*loss)(void *self, const int32_t *batch, int32_t count);
    /* Mean reciprocal rank on validation; NULL if there is none, and then all epochs are run. */
    double (*validate)(void *self);
    bool averages; /* what is validated and kept is an average of the latest weights */
} wm_learner;

/* Leaves the net as it was after its best epoch, and adds to the section the parameters, under the
 * prefix "NAME/", and the learning curve, as the f8 fields "curve/NAME/loss" and "curve/NAME/mrr"
 * (NaN without validation) and the integer "curve/NAME/best" (from 1). */
bool wm_fit(wm_fits *fits, const wm_learner *learner, wm_section *model, GError **error);
