/* Operations on single elements, Adam among them. */
#include "kernel/cuda/parallel.cuh"

void gpu_fill(wm_matrix out, float value) {
    each_element(out, [=] __device__(int32_t r, int32_t c) { wm_row(out, r)[c] = value; });
}

void gpu_gather(wm_matrix out, wm_matrix x, const int32_t *index) {
    each_element(out, [=] __device__(int32_t r, int32_t c) {
        wm_row(out, r)[c] = index[r] < 0 ? 0 : wm_row(x, index[r])[c];
    });
}

void gpu_combine(wm_matrix out, wm_matrix a, wm_matrix b, wm_combination how) {
    each_element(out, [=] __device__(int32_t r, int32_t c) {
        wm_row(out, r)[c] = wm_combine(how, wm_row(a, r)[c], wm_row(b, r)[c]);
    });
}

ON_GPU float slope_of(const wm_unary &f) {
    return f.function == WM_PRELU ? *f.slope : 0;
}

ON_GPU float factor_of(const wm_unary &f, wm_matrix x, int32_t r, int32_t c) {
    return f.gain * wm_dropout_scale(f.key, (uint32_t)r * x.cols + c, f.dropout);
}

void gpu_activate(wm_matrix out, wm_matrix x, const wm_unary *unary) {
    wm_unary f = *unary;
    each_element(out, [=] __device__(int32_t r, int32_t c) {
        wm_row(out, r)[c] =
            factor_of(f, out, r, c) * wm_activate(f.function, wm_row(x, r)[c], slope_of(f));
    });
}

void gpu_activate_back(wm_matrix x_grad, wm_matrix out_grad, wm_matrix x, const wm_unary *unary,
                       float *slope_grad) {
    wm_unary f = *unary;
    /* Returns the element's part of the slope's gradient. */
    auto send_back = [=] __device__(int32_t r, int32_t c) {
        float input = wm_row(x, r)[c], grad = wm_row(out_grad, r)[c] * factor_of(f, x_grad, r, c);
        wm_row(x_grad, r)[c] = grad * wm_derivative(f.function, input, slope_of(f));
        return grad * wm_minf(0, input);
    };
    if (f.function != WM_PRELU)
        return each_element(x_grad, send_back);
    add_column_sums(slope_grad, (int64_t)x.rows * x.cols, 1, 1, [=] __device__(int64_t i, int32_t) {
        return send_back(i / x.cols, i % x.cols);
    });
}

static constexpr int ADAM_RUN = 4 * BLOCK; /* elements to a block */

static __global__ void adam_kernel(const wm_update *updates, const int32_t *end_block, int count,
                                   wm_adam adam) {
    int32_t parameter = count_up_to(end_block, count, blockIdx.x);
    wm_update u = updates[parameter];
    int64_t first = (int64_t)(blockIdx.x - (parameter ? end_block[parameter - 1] : 0)) * ADAM_RUN;
    int64_t end = smaller(first + ADAM_RUN, (int64_t)u.rows * u.cols);
    for (int64_t e = first + threadIdx.x; e < end; e += BLOCK) {
        int64_t i = u.which ? (int64_t)u.which[e / u.cols] * u.cols + e % u.cols : e;
        u.value[i] = wm_adam_step(adam, u.value[i], u.grad[e], &u.mean[i], &u.square[i]);
        u.grad[e] = 0;
    }
}

void gpu_adam(const wm_update *updates, int count, const wm_adam *adam) {
    static constexpr int AT_ONCE = 128; /* more parameters than any model has */
    static gpu_scratch update_scratch, block_scratch;
    wm_update *listed = update_scratch.take<wm_update>(AT_ONCE);
    int32_t *end_block = block_scratch.take<int32_t>(AT_ONCE);
    for (int first = 0; first < count; first += AT_ONCE) {
        int32_t taken = smaller(count - first, AT_ONCE), ends[AT_ONCE], blocks = 0;
        for (int32_t i = 0; i < taken; i++) {
            const wm_update &u = updates[first + i];
            ends[i] = blocks += pieces_of((int64_t)u.rows * u.cols, ADAM_RUN);
        }
        gpu_upload(listed, updates + first, taken * sizeof *listed);
        gpu_upload(end_block, ends, taken * sizeof *ends);
        gpu_launch(adam_kernel, blocks, BLOCK, listed, end_block, taken, *adam);
    }
}
