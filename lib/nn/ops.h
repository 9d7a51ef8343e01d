/* Operations on tensors. Each returns a new tensor of its inputs' net and, in training, records its
 * backward pass. Rows are examples. Every plain array here is the host's, and may be reused as
 * soon as the call returns. */
#pragma once

#include "nn/net.h"

/* Values from outside, which get no gradient. Alone among arrays, they must last for the pass. */
wm_tensor *wm_input(wm_net *net, int32_t rows, int32_t cols, const float *values);

/* Element by element */

wm_tensor *wm_relu(wm_tensor *x);
wm_tensor *wm_prelu(wm_tensor *x, wm_tensor *slope); /* slope is a [1 x 1] parameter */
wm_tensor *wm_sigmoid(wm_tensor *x);
wm_tensor *wm_tanh(wm_tensor *x);
wm_tensor *wm_gelu(wm_tensor *x);
wm_tensor *wm_scale(wm_tensor *x, double factor);
wm_tensor *wm_dropout(wm_tensor *x, double probability);
wm_tensor *wm_add(wm_tensor *a, wm_tensor *b);
wm_tensor *wm_multiply(wm_tensor *a, wm_tensor *b);

/* Products */

/* x weight' + bias, for a weight of [outputs x inputs]. The bias has `outputs` values, or is NULL.
 */
wm_tensor *wm_project(wm_tensor *x, wm_tensor *weight, wm_tensor *bias);

/* Each row of `a` with the same row of `b`: [rows x 1]. */
wm_tensor *wm_dot(wm_tensor *a, wm_tensor *b);

/* The mean of the rows: [1 x cols]. */
wm_tensor *wm_mean(wm_tensor *x);

/* Rows */

/* Row i is x[index[i]], or zeros where the index is negative. This is also an embedding look-up. */
wm_tensor *wm_gather(wm_tensor *x, const int32_t *index, int32_t count);

/* A sparse matrix, whose start[0] is 0, times x. */
wm_tensor *wm_propagate(wm_sparse matrix, wm_tensor *x);

/* Some rows of a sparse matrix, for this pass. Unless it is NULL, `column` renumbers theirs. */
wm_sparse wm_some_rows(wm_net *net, wm_sparse matrix, const int32_t *rows, int32_t count,
                       const int32_t *column);

/* Side by side. */
wm_tensor *wm_join_all(wm_tensor *const *parts, int count);
#define wm_join(a, b) wm_join_all((wm_tensor *[]){a, b}, 2)

/* The distinct values of a list, so that work on each is done once. It lasts for the pass. */
typedef struct {
    int32_t count;
    const int32_t *values; /* [count], in order of first appearance; negative ones are left out */
    const int32_t *place;  /* for each entry of the list, its place in `values`, or -1 */
} wm_distinct;

wm_distinct wm_distinct_of(wm_net *net, const int32_t *list, int32_t count);

/* Sequences; see kernel/kernel.h for the mathematics */

/* The state after each row. Each of `paths` lists a sequence's rows, in the order of its steps, and
 * together they hold every row once. A NULL `paths.index` stands for 0, 1, 2 and so on. */
wm_tensor *wm_recur(wm_cell_kind cell, wm_tensor *input, wm_tensor *weight, wm_tensor *time_gate,
                    wm_sparse paths);

wm_tensor *wm_attend(wm_tensor *query, wm_tensor *key, wm_tensor *value, int32_t heads,
                     const int32_t *start, int32_t sequences);

wm_tensor *wm_pool(wm_tensor *score, wm_tensor *value, const int32_t *start, int32_t groups);

/* `gate` may be NULL. */
wm_tensor *wm_fuse(wm_tensor *a, wm_tensor *b, wm_tensor *gate, wm_tensor *gain, wm_tensor *shift);

/* Losses. Each adds `scale` times its sum over the rows to the net's loss. nn/classifier.h has the
 * loss of an output layer. */

/* A softmax over each list of consecutive [rows x 1] scores, against a weight for each row. */
void wm_list_loss(wm_tensor *score, const int32_t *start, int32_t lists, const float *target,
                  double scale);

/* Binary cross-entropy of [rows x 1] logits that share one label. */
void wm_logistic_loss(wm_tensor *logit, bool label, double scale);
