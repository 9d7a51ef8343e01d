/* Gated fusion with LayerNorm, a row at a time. */
#include "kernel/cpu/cpu.h"

static float mean_of(const float *x, int32_t count) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int32_t c = 0; c < count; c++)
        sum += x[c];
    return sum / (float)count;
}

static void fuse_row(const wm_fusion *f, int32_t r) {
    int32_t dim = f->out.cols;
    const float *a = wm_row(f->a, r), *b = wm_row(f->b, r);
    float *normed = wm_row(f->normed, r), *out = wm_row(f->out, r);
    if (f->gate.at) {
        const float *gate = wm_row(f->gate, r);
#pragma omp simd
        for (int32_t c = 0; c < dim; c++)
            normed[c] = wm_gated_mix(gate[c], a[c], b[c]);
    } else {
        for (int32_t c = 0; c < dim; c++)
            normed[c] = a[c] + b[c];
    }
    float mean = mean_of(normed, dim);
    for (int32_t c = 0; c < dim; c++)
        normed[c] -= mean;
    float inverse = 1 / sqrtf(dot(normed, normed, dim) / (float)dim + WM_NORM_EPSILON);
    f->inverse_deviation[r] = inverse;
#pragma omp simd
    for (int32_t c = 0; c < dim; c++) {
        normed[c] *= inverse;
        out[c] = f->gain[c] * normed[c] + f->shift[c];
    }
}

void cpu_fuse(const wm_fusion *f) {
#pragma omp parallel for if (size_of(f->out) > PARALLEL_WORK / 4)
    for (int32_t r = 0; r < f->out.rows; r++)
        fuse_row(f, r);
}

/* The gradient of the row that was normalised. */
static void norm_row_back(const wm_fusion *f, int32_t r, const float *out_grad, float *grad) {
    int32_t dim = f->out.cols;
    const float *normed = wm_row(f->normed, r);
    for (int32_t c = 0; c < dim; c++)
        grad[c] = out_grad[c] * f->gain[c];
    float mean_grad = mean_of(grad, dim), mean_product = dot(grad, normed, dim) / (float)dim;
    float inverse = f->inverse_deviation[r];
#pragma omp simd
    for (int32_t c = 0; c < dim; c++)
        grad[c] = wm_norm_back(grad[c], normed[c], mean_grad, mean_product, inverse);
}

void cpu_fuse_back(const wm_fusion *f, wm_matrix out_grad, wm_matrix a_grad, wm_matrix b_grad,
                   wm_matrix gate_grad) {
    int32_t dim = f->out.cols;
#pragma omp parallel for if (size_of(f->out) > PARALLEL_WORK / 4)
    for (int32_t r = 0; r < f->out.rows; r++) {
        float *to_a = wm_row(a_grad, r), *to_b = wm_row(b_grad, r);
        norm_row_back(f, r, wm_row(out_grad, r), to_a);
        if (!f->gate.at) {
            set_scaled(to_b, 1, to_a, dim);
            continue;
        }
        const float *a = wm_row(f->a, r), *b = wm_row(f->b, r), *gate = wm_row(f->gate, r);
        float *to_gate = wm_row(gate_grad, r);
#pragma omp simd
        for (int32_t c = 0; c < dim; c++)
            to_gate[c] = wm_gated_mix_back(gate[c], a[c], b[c], to_a[c], to_a + c, to_b + c);
    }
}
