/* Training examples: each is one query's truths and a random sample of its other candidates. */
#pragma once

#include "log/replay.h"
#include "model/blend/candidates.h"
#include "model/blend/inputs.h"

typedef struct {
    float log_prior;
    float correction; /* -log of its chance of being in the sample */
    float truths;     /* how many of the query's truths it is */
} wm_label;

/* The first row is the rest. */
typedef struct {
    int32_t rows;
    wm_label *labels;        /* [rows]; it owns the memory of the two below */
    wm_bfloat16 *query;      /* [query.count] */
    wm_bfloat16 *candidates; /* [rows x candidate.count] */
} wm_example;

/* Owns its examples. */
typedef struct {
    wm_inputs query, candidate; /* the features that are kept */
    int32_t most_rows;
    WM_VECTOR(wm_example) list;
    wm_keeper kept;
} wm_examples;

void wm_examples_clear(wm_examples *examples);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(wm_examples, wm_examples_clear)

/* Adds one for each query that has candidates. Samples favour the better priors. */
void wm_examples_add(wm_examples *examples, wm_replay *replay, const wm_retriever *retriever,
                     const wm_request *request, uint64_t seed);
