/* Gated fusion with LayerNorm. A warp takes a row, and each lane keeps to its own columns. */
#include "kernel/cuda/parallel.cuh"

#define FOR_COLUMNS(c) FOR_SHARE(warp_team, c, 0, f.out.cols)

ON_GPU float row_mean(const wm_fusion &f, float part) {
    return sum_over<warp_team>(part) / (float)f.out.cols;
}

ON_GPU void fuse_row(const wm_fusion &f, int32_t r) {
    const float *a = wm_row(f.a, r), *b = wm_row(f.b, r);
    float *normed = wm_row(f.normed, r), sum = 0, squares = 0;
    FOR_COLUMNS(c) {
        normed[c] = f.gate.at ? wm_gated_mix(wm_row(f.gate, r)[c], a[c], b[c]) : a[c] + b[c];
        sum += normed[c];
    }
    float mean = row_mean(f, sum);
    FOR_COLUMNS(c) {
        normed[c] -= mean;
        squares += normed[c] * normed[c];
    }
    float inverse_deviation = 1 / sqrtf(row_mean(f, squares) + WM_NORM_EPSILON);
    FOR_COLUMNS(c) {
        normed[c] *= inverse_deviation;
        wm_row(f.out, r)[c] = f.gain[c] * normed[c] + f.shift[c];
    }
    if (warp_team::rank() == 0)
        f.inverse_deviation[r] = inverse_deviation;
}

void gpu_fuse(const wm_fusion *layer) {
    wm_fusion f = *layer;
    each_by_warp(f.out.rows, [=] __device__(int32_t r) { fuse_row(f, r); });
}

void gpu_fuse_back(const wm_fusion *layer, wm_matrix out_grad, wm_matrix a_grad, wm_matrix b_grad,
                   wm_matrix gate_grad) {
    wm_fusion f = *layer;
    each_by_warp(f.out.rows, [=] __device__(int32_t r) {
        const float *normed = wm_row(f.normed, r), *grad = wm_row(out_grad, r);
        float sum = 0, products = 0;
        FOR_COLUMNS(c) {
            sum += grad[c] * f.gain[c];
            products += grad[c] * f.gain[c] * normed[c];
        }
        float mean_grad = row_mean(f, sum), mean_product = row_mean(f, products);
        FOR_COLUMNS(c) {
            float mixed_grad = wm_norm_back(grad[c] * f.gain[c], normed[c], mean_grad, mean_product,
                                            f.inverse_deviation[r]);
            float *to_a = wm_row(a_grad, r) + c, *to_b = wm_row(b_grad, r) + c;
            if (f.gate.at)
                wm_row(gate_grad, r)[c] =
                    wm_gated_mix_back(wm_row(f.gate, r)[c], wm_row(f.a, r)[c], wm_row(f.b, r)[c],
                                      mixed_grad, to_a, to_b);
            else
                *to_a = *to_b = mixed_grad;
        }
    });
}
