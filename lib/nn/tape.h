/* The inside of a net, for those who write operations. */
#pragma once

#include "nn/arena.h"
#include "nn/ops.h"

typedef struct wm_parameter {
    wm_tensor tensor;
    char *name;
    wm_learning learning;
    float *mean, *square; /* Adam's */
    float *average;       /* NULL unless the net keeps one */
    /* In one step an embedding is used whole, or else by rows. Then the first rows of its gradient
     * are for those `touched`, so that the rest of that memory is never used. */
    bool all_touched;
    WM_VECTOR(int32_t) touched;
    int32_t *place_of; /* [rows] in `touched`, counted from 1; 0 if untouched */
} wm_parameter;

/* Sends out->grad to the inputs that `saved` names. */
typedef void wm_backward(const void *saved, wm_tensor *out);

typedef struct {
    wm_backward *backward;
    const void *saved;
    wm_tensor *out;
} wm_tape_entry;

struct wm_net {
    const wm_backend *backend;
    uint64_t seed;
    int64_t steps;
    double table_rate;
    WM_VECTOR(wm_parameter *) parameters;
    wm_section *source; /* of a loaded net's parameters */
    char *source_prefix;
    float *loss; /* [1], on the device */

    bool training;
    wm_random random;
    wm_arena host, device;
    WM_VECTOR(wm_tape_entry) tape;
    WM_VECTOR(int32_t) place_of; /* for wm_distinct_of; all 0 between calls */
};

/* Neither is zeroed. */
wm_matrix wm_new_matrix(wm_net *net, int32_t rows, int32_t cols);
wm_tensor *wm_new_tensor(wm_net *net, int32_t rows, int32_t cols);

static inline wm_matrix wm_matrix_like(const wm_tensor *x) {
    return wm_new_matrix(x->net, x->value.rows, x->value.cols);
}

static inline const int32_t *wm_place_ints(wm_net *net, const int32_t *host, size_t count) {
    return wm_net_place(net, host, count * sizeof *host);
}

/* Whether x, which may be NULL, needs a gradient in this pass. */
static inline bool wm_learns(const wm_tensor *x) {
    return x && x->learns && x->net->training;
}

/* Puts `out` on the tape, with a copy of the struct that its backward pass needs. */
#define WM_RECORD(out, backward, ...) wm_record(out, backward, &(__VA_ARGS__), sizeof(__VA_ARGS__))
void wm_record(wm_tensor *out, wm_backward *backward, const void *saved, size_t bytes);

/* Three ways to send a gradient to x. None copies or zeroes more than it must. */

/* Hands over a finished one. Unless `owned`, other tensors may hold the same memory. */
void wm_give_grad(wm_tensor *x, wm_matrix grad, bool owned);

/* For a kernel that can either write or add: where to, and which. */
wm_matrix wm_grad_target(wm_tensor *x, bool *add);

/* For a kernel that only adds. */
wm_matrix wm_grad_sum(wm_tensor *x);

/* As wm_grad_target, for a kernel that reaches only some distinct rows. It changes them to the
 * rows of the result that hold their gradients. */
wm_matrix wm_grad_rows(wm_tensor *x, int32_t *rows, int32_t count, bool *add);

/* Adds out_grad' x to a weight's gradient, from one of its rows on. */
void wm_add_weight_grad(wm_tensor *weight, int32_t first_row, wm_matrix out_grad, wm_matrix x);

/* Updates the parameters from their gradients, and zeroes those. */
void wm_parameters_update(wm_net *net, double rate, double weight_decay);
void wm_parameter_free(wm_parameter *parameter);
