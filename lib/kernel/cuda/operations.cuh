/* The members of the CUDA back end's table, whose contracts are in kernel/kernel.h. */
#pragma once

#include "kernel/cuda/runtime.cuh"

void *gpu_allocate(size_t bytes);
void gpu_release(void *memory);
void gpu_upload(void *to, const void *from, size_t bytes);
void gpu_download(void *to, const void *from, size_t bytes);
const char *gpu_failure();

void gpu_product(const wm_product *);
void gpu_sparse_product(const wm_sparse_product *);
void gpu_gather(wm_matrix out, wm_matrix x, const int32_t *index);
void gpu_sum_rows(float *out, wm_matrix x, float scale);

void gpu_fill(wm_matrix out, float value);
void gpu_combine(wm_matrix out, wm_matrix a, wm_matrix b, wm_combination how);
void gpu_activate(wm_matrix out, wm_matrix x, const wm_unary *);
void gpu_activate_back(wm_matrix x_grad, wm_matrix out_grad, wm_matrix x, const wm_unary *,
                       float *slope_grad);

void gpu_recur(const wm_recurrence *);
void gpu_recur_back(const wm_recurrence *, wm_matrix state_grad, wm_matrix input_grad,
                    wm_matrix time_gate_grad);
void gpu_attend(const wm_attention *);
void gpu_attend_back(const wm_attention *, wm_matrix out_grad, wm_matrix query_grad,
                     wm_matrix key_grad, wm_matrix value_grad);
void gpu_pool(const wm_pooling *);
void gpu_pool_back(const wm_pooling *, wm_matrix out_grad, wm_matrix score_grad,
                   wm_matrix value_grad);
void gpu_fuse(const wm_fusion *);
void gpu_fuse_back(const wm_fusion *, wm_matrix out_grad, wm_matrix a_grad, wm_matrix b_grad,
                   wm_matrix gate_grad);

void gpu_classify(const wm_classification *);
void gpu_listwise_loss(const wm_listwise_loss *);
void gpu_logistic(float *loss, wm_matrix logit_grad, wm_matrix logit, bool label, float scale);

void gpu_adam(const wm_update *updates, int count, const wm_adam *);
void gpu_predict(const wm_prediction *);
void gpu_ensemble_top_k(const wm_ensemble *);

/* Not a member: working memory for as many of `rows` whole rows of logits as fit in a 64th of the
 * GPU's memory. */
wm_matrix gpu_logit_tile(int32_t rows, int32_t classes);
