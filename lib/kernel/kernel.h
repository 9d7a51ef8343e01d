/* The kernel interface: all the arithmetic of training and ranking, as one table of functions that
 * each back end fills.
 *
 * Every array that a kernel reads or writes is in the back end's memory, those of a wm_sparse too;
 * the structs that describe them are on the host. Kernels are called from one thread and run in
 * the order called, possibly later: only `download` and `failure` wait. They overwrite their
 * outputs unless they say "adds", accept zero rows, and sum in a fixed order. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/rows.h"
#include "kernel/element.h"

/* Row-major. A stride of 0 repeats one row, for inputs only. An absent matrix has a NULL `at`. */
typedef struct {
    float *at;
    int32_t rows, cols, stride;
} wm_matrix;

WM_ELEMENT float *wm_row(wm_matrix m, int32_t row) {
    return m.at + (size_t)row * m.stride;
}

WM_ELEMENT wm_matrix wm_row_range(wm_matrix m, int32_t first, int32_t count) {
    wm_matrix part = {wm_row(m, first), count, m.cols, m.stride};
    return part;
}

WM_ELEMENT wm_matrix wm_column_range(wm_matrix m, int32_t first, int32_t count) {
    wm_matrix part = {m.at + first, m.rows, count, m.stride};
    return part;
}

/* out = a b + bias, either factor transposed first if asked. */
typedef struct {
    wm_matrix out, a, b;
    bool transpose_a, transpose_b;
    bool add;          /* adds to `out`; never with a bias */
    const float *bias; /* [out.cols], or NULL */
    bool precise;      /* the factors must not be rounded, as a GPU otherwise may to 10 bits */
} wm_product;

/* out[target[r]] = sum over row r of weight x[index]. */
typedef struct {
    wm_matrix out, x;
    wm_sparse matrix;
    const int32_t *target; /* [matrix.rows] distinct rows of `out`, or NULL for r itself */
    bool add;
} wm_sparse_product;

/* y = gain dropout(f(x)); see wm_activate and wm_dropout_scale. */
typedef struct {
    wm_activation function;
    float gain, dropout;
    uint32_t key;       /* with an element's number, row * cols + col, decides its dropout */
    const float *slope; /* [1], for WM_PRELU */
} wm_unary;

/* A recurrent layer of H units over many sequences, each starting from zeros. `input` holds the
 * gates' sums over the layer's input and bias; element.h has the cells' equations. */
typedef struct {
    wm_cell_kind cell;
    wm_sparse paths;     /* each sequence's rows, in order; longest first; every row just once */
    int32_t longest;     /* the first path's length */
    wm_matrix input;     /* [rows x gates H] */
    wm_matrix weight;    /* [gates H x H] */
    wm_matrix time_gate; /* [rows x H], optional and for a GRU: multiplies its reset gate */
    wm_matrix state;     /* out [rows x H] */
    /* Out, for the backward pass: */
    wm_matrix gates;    /* [rows x gates H], activated */
    wm_matrix previous; /* [rows x H], the state before each row */
    wm_matrix inner;    /* [rows x H], an LSTM's cell, or what a GRU's candidate saw */
} wm_recurrence;

/* Causal multi-head attention, scaled by the root of a head's width, within sequences laid end to
 * end. */
typedef struct {
    int32_t sequences, longest, heads;
    const int32_t *start;        /* [sequences + 1] */
    wm_matrix query, key, value; /* [rows x dim] */
    wm_matrix out;               /* out [rows x dim] */
    wm_matrix log_sum;           /* out [rows x heads], each softmax's log denominator */
} wm_attention;

/* For each group of consecutive rows, their sum weighted by the softmax of their scores. An empty
 * group gives zeros. */
typedef struct {
    const int32_t *start; /* [out.rows + 1] */
    wm_matrix score;      /* [rows x 1] */
    wm_matrix value;      /* [rows x dim] */
    wm_matrix out;        /* out [groups x dim] */
    float *share;         /* out [rows], the softmax */
} wm_pooling;

/* out = gain LayerNorm(g a + (1 - g) b) + shift, with g = sigmoid(gate); with no gate, of a + b. */
typedef struct {
    wm_matrix a, b, gate;
    const float *gain, *shift; /* [dim] */
    wm_matrix out;             /* out */
    wm_matrix normed;          /* out, before gain and shift */
    float *inverse_deviation;  /* out [rows] */
} wm_fusion;

/* Row r's list is ids[first[r]] to ids[end[r] - 1]. Lists may overlap; negative ids are skipped.
 * `ids` is NULL if there are no lists. */
typedef struct {
    const int32_t *first, *end, *ids;
} wm_spans;

/* An output layer with its loss and gradients, tile by tile, never holding all the logits:
 * logits[r] = weight x[r] + bias[group[r]]. */
typedef struct {
    wm_matrix x;          /* [rows x dim] */
    wm_matrix weight;     /* [classes x dim] */
    wm_matrix bias;       /* [groups x classes] */
    const int32_t *group; /* [rows], or NULL for all 0 */
    const int32_t *truth; /* [rows] */
    wm_spans barred;      /* classes that a row's loss leaves out; never its truth */
    bool binary;          /* each class's binary cross-entropy, summed, in place of the softmax's */
    float scale;          /* multiplies the summed loss, and so the gradients */
    float *loss;          /* adds [1] */
    wm_matrix x_grad;     /* out */
    wm_matrix weight_grad, bias_grad; /* adds */
} wm_classification;

/* The listwise loss: a softmax over each list of consecutive rows. The loss is -scale sum(target
 * log softmax). */
typedef struct {
    int32_t lists;
    const int32_t *start; /* [lists + 1] */
    wm_matrix score;      /* [rows x 1] */
    const float *target;  /* [rows], not negative; a list's need not sum to 1 */
    float scale;
    float *loss;          /* adds [1] */
    wm_matrix score_grad; /* out */
} wm_listwise_loss;

/* One parameter's share of an Adam step. The rows that are updated have their gradient zeroed. */
typedef struct {
    float *value, *grad, *mean, *square; /* with no gaps; `grad` has only the rows to update */
    int32_t rows, cols;                  /* `rows` counts the rows to update */
    const int32_t *which;                /* [rows] distinct, or NULL for the first `rows` */
} wm_update;

/* Each row's best classes, and where its truths stand among all. A class is eligible if `allowed`
 * says so or, for a class on the row's `flipped` list, if it does not. Both kinds of list are
 * sorted and distinct, and may hold classes past the last one, which are never eligible. */
typedef struct {
    int32_t rows, classes;
    const uint8_t *allowed; /* [classes], or NULL for all */
    wm_sparse flipped, truths;
    int32_t top;
    /* Out [rows x top]: eligible classes that are not truths, by falling score and then by number,
     * padded with -1 and -infinity. A class that scores -infinity is not eligible. */
    int32_t *best;
    float *best_score;
    /* Out, beside truths.index: */
    float *truth_score; /* -infinity if it is not eligible */
    int32_t *ahead;     /* how many eligible classes that are not truths score as much or more */
} wm_selection;

/* logits[r] = [weight, more_weight] x[r] + bias, with the two weights side by side. */
typedef struct {
    wm_matrix x;           /* [rows x dim] */
    wm_matrix weight;      /* [classes x some of dim] */
    const float *bias;     /* [classes] */
    wm_matrix more_weight; /* [classes x the rest of dim], or absent */
} wm_output_layer;

/* A selection from a layer's softmax, tile by tile, never holding all the scores. */
typedef struct {
    wm_output_layer layer;
    wm_sparse barred; /* sorted and distinct: classes that a row's softmax leaves out */
    wm_selection selection;
} wm_prediction;

/* An ensemble's top-k: a selection from several softmaxes. A class's score is the mean, over a
 * query's views, of the largest probability that any member of the view gives it. This holds all
 * the layers' logits. */
typedef struct {
    int layer_count;
    const wm_output_layer *layers; /* on the host */
    int32_t views, members;
    const int32_t *row; /* [selection.rows x views x members] among the layers' rows, end to end */
    wm_selection selection;
} wm_ensemble;

typedef struct {
    const char *name;
    bool on_host; /* its memory is the host's, so what is only read need not be uploaded */

    /* Zeroed, and aligned to 64 bytes. NULL if there is not enough. */
    void *(*allocate)(size_t bytes);
    void (*release)(void *memory); /* which may be NULL */
    /* The host may reuse its copy at once. */
    void (*upload)(void *to, const void *from, size_t bytes);
    void (*download)(void *to, const void *from, size_t bytes);
    /* Waits, then says what first went wrong, or NULL. After a failure kernels do nothing. */
    const char *(*failure)(void);

    void (*product)(const wm_product *);
    void (*sparse_product)(const wm_sparse_product *);
    /* out[r] = x[index[r]], or zeros where the index is negative. */
    void (*gather)(wm_matrix out, wm_matrix x, const int32_t *index);
    /* Adds scale times the sum of x's rows to out[x.cols]. */
    void (*sum_rows)(float *out, wm_matrix x, float scale);

    /* Element by element. An output may be one of the inputs. */
    void (*fill)(wm_matrix out, float value);
    void (*combine)(wm_matrix out, wm_matrix a, wm_matrix b, wm_combination how);
    void (*activate)(wm_matrix out, wm_matrix x, const wm_unary *);
    /* Adds to slope_grad[1], for WM_PRELU alone. */
    void (*activate_back)(wm_matrix x_grad, wm_matrix out_grad, wm_matrix x, const wm_unary *,
                          float *slope_grad);

    /* Each backward kernel takes the struct as its forward kernel left it. */
    void (*recur)(const wm_recurrence *);
    /* The weight's gradient is a product of input_grad with `previous` and `inner`. */
    void (*recur_back)(const wm_recurrence *, wm_matrix state_grad, wm_matrix input_grad,
                       wm_matrix time_gate_grad);
    void (*attend)(const wm_attention *);
    void (*attend_back)(const wm_attention *, wm_matrix out_grad, wm_matrix query_grad,
                        wm_matrix key_grad, wm_matrix value_grad);
    void (*pool)(const wm_pooling *);
    void (*pool_back)(const wm_pooling *, wm_matrix out_grad, wm_matrix score_grad,
                      wm_matrix value_grad);
    void (*fuse)(const wm_fusion *);
    /* The gradients of gain and shift are sums over out_grad and `normed`. */
    void (*fuse_back)(const wm_fusion *, wm_matrix out_grad, wm_matrix a_grad, wm_matrix b_grad,
                      wm_matrix gate_grad);

    void (*classify)(const wm_classification *);
    void (*listwise_loss)(const wm_listwise_loss *);
    /* Binary cross-entropy of [rows x 1] logits that share a label, times scale; adds to loss. */
    void (*logistic)(float *loss, wm_matrix logit_grad, wm_matrix logit, bool label, float scale);

    void (*adam)(const wm_update *updates, int count, const wm_adam *);
    /* Barred classes are not eligible. */
    void (*predict)(const wm_prediction *);
    void (*ensemble_top_k)(const wm_ensemble *);
} wm_backend;
