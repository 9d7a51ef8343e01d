/* Windows of actors' histories, laid end to end as the rows of a batch. This is where the sequence
 * models' view of the data is decided: training sees training events alone, and a query sees what
 * data/query.h allows, less the items that the model does not know. */
#pragma once

#include "model/papers/network.h"

/* The events `first` to `end` - 1 of a history's index, with an output after each from `scored`. */
typedef struct {
    int32_t actor, first, scored, end;
} wm_window;

typedef struct {
    wm_network *network;
    int32_t length, stride;
    wm_sparse training, visible; /* each actor's events, for training and for queries */
    const wm_window *examples;
} wm_windows;

/* Windows hold up to `length` events and in training start every `stride`; where they overlap, the
 * earlier one has the outputs. In training this sets the network's examples. The network keeps the
 * arrays. */
wm_windows wm_windows_new(wm_network *network, int32_t length, int32_t stride);

/* It lasts for the pass. */
typedef struct {
    wm_sparse history; /* what the windows are parts of */
    int32_t count;
    const wm_window *windows;
    wm_sparse paths; /* each window's rows */

    int32_t rows;
    const int32_t *window, *entry, *event, *item; /* [rows]; `entry` is in the history's index */

    int32_t outputs;
    const int32_t *output_row;    /* [outputs]; -1 for a query with nothing known before it */
    const int32_t *output_window; /* [outputs]; -1 likewise */
    const int32_t *truth;         /* [outputs], in training */
    const double *local_time;     /* [outputs] the next event's if known, else the last's, or NaN */
} wm_steps;

wm_steps wm_steps_for_examples(const wm_windows *windows, const int32_t *examples, int32_t count);

/* A query's window starts at a multiple of half the length, so that neighbours share one, and each
 * sees at least its latest half a window. Marks those that have nothing before them as unanswered.
 */
wm_steps wm_steps_for_queries(const wm_windows *windows, const wm_request *request);

/* For each output, the row `back` steps before its own in its window, or -1. */
int32_t *wm_rows_before_outputs(wm_net *net, const wm_steps *steps, int32_t back);
