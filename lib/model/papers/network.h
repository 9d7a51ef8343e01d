/* A model that is one network with a score for every class. It supplies its parameters and its
 * forward pass; training, validation, saving, loading and ranking are the same for all. */
#pragma once

#include "answer/popularity.h"
#include "model/model.h"
#include "model/papers/dense.h"
#include "train/fit.h"

/* The first member of a network's options, named `common`. */
typedef struct {
    wm_fit_options fit;
    int32_t dim, negatives;
    double dropout, table_rate;
    bool no_average;
} wm_network_options;

// clang-format off
#define WM_NETWORK_OPTIONS(epochs, rate, table_rate_, weight_decay, dim_, dropout_, negatives_)    \
    WM_FIT_OPTIONS(wm_network_options, epochs, "16", rate, weight_decay),                          \
    {"table-rate", WM_REAL, offsetof(wm_network_options, table_rate), table_rate_,                 \
     "the multiple of --rate at which each item's and class's own vector learns", 0, 1000},        \
    {"no-average", WM_FLAG, offsetof(wm_network_options, no_average), NULL,                        \
     "keep an epoch's last weights, not an average of the latest"},                                \
    {"dim", WM_INT, offsetof(wm_network_options, dim), dim_, "width of the states", 1, 4096},      \
    {"dropout", WM_REAL, offsetof(wm_network_options, dropout), dropout_,                          \
     "share of values dropped in training", 0, 0.99},                                              \
    {"negatives", WM_INT, offsetof(wm_network_options, negatives), negatives_,                     \
     "classes sampled for a step's softmax; 0, or half of them or more, for all"}
// clang-format on

/* The first member of a network's own struct, named `base`. */
typedef struct {
    const struct wm_architecture *architecture;
    const void *options;
    const wm_training *training; /* NULL once loaded */
    wm_section *section;         /* to fill in training, and otherwise to read */
    const wm_dataset *data;
    wm_task task;
    bool known_time;
    int32_t actors, items, classes; /* the model's */
    const int32_t *frequency;       /* [classes] in training */
    wm_net *net;
    wm_sampler sampler;
    int32_t examples;        /* in training, `build` sets this */
    int32_t queries_at_once; /* `build` may lower this */
    float total;             /* the most that a query's scores sum to; it may raise this */
    wm_popularity popularity, narrowed; /* for queries that it cannot answer; made when needed */
    wm_keeper kept;
} wm_network;

typedef struct wm_architecture {
    size_t size; /* of the network's own struct */
    /* Declares the parameters and indexes the data, for training and for ranking alike. */
    bool (*build)(void *self, GError **error);
    void (*loss)(void *self, const int32_t *examples, int32_t count);
    /* One pass over a few hundred queries, which ends in a function of dense.h. */
    wm_answerer *answer;
} wm_architecture;

/* "2.query" for the second of several like parts. It lasts as long as the network. */
const char *wm_network_name(wm_network *network, int index, const char *part);

/* A size that the options do not give: stored in training, and read back otherwise. */
int32_t wm_network_size(wm_network *network, const char *name, int32_t in_training);

static inline wm_classifier wm_network_classifier(const wm_network *network, const char *name,
                                                  int32_t inputs, int32_t shared_inputs) {
    return wm_classifier_new(network->net, name, inputs, shared_inputs, network->frequency,
                             network->classes);
}

/* A network ready to be trained. Close it with wm_network_close. */
wm_network *wm_network_new(const wm_training *training, const void *options, wm_section *model,
                           GError **error);

bool wm_network_train(const wm_training *training, const void *options, wm_section *model,
                      GError **error);
void *wm_network_open(const wm_model *model, const wm_dataset *data, wm_scope scope,
                      const wm_backend *backend, GError **error);
wm_answerer wm_network_answer;
void wm_network_close(void *self);

/* The members of a wm_model_type after `train`, for a network whose struct is `type`. */
#define WM_NETWORK(type, build, loss, answer_)                                       \
    .open = wm_network_open, .answer = wm_network_answer, .close = wm_network_close, \
    .architecture = &(const wm_architecture) {                                       \
        sizeof(type), build, loss, answer_                                           \
    }
