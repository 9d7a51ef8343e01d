/* Causal attention, with a warp for each row and head, and attention pooling, with a warp for each
 * group. A warp writes only its own rows, and works out again whatever it needs of the others. */
#include "kernel/cuda/parallel.cuh"

/* out = the sum of weight(j) x[j] for j from `first` up to `end`. The lanes work out a weight each,
 * and then take a column each. */
template <typename weigher>
ON_GPU void weighted_sum(float *out, wm_matrix x, int32_t first, int32_t end, weigher weight) {
    __shared__ float of_block[BLOCK];
    float *weights = of_block + threadIdx.x - warp_team::rank();
    FOR_SHARE(warp_team, c, 0, x.cols) {
        out[c] = 0;
    }
    for (; first < end; first += WARP) {
        int32_t count = smaller(end - first, +WARP);
        if (warp_team::rank() < count)
            weights[warp_team::rank()] = weight(first + warp_team::rank());
        __syncwarp();
        FOR_SHARE(warp_team, c, 0, x.cols) {
            float sum = out[c];
#pragma unroll 8
            for (int32_t j = 0; j < count; j++)
                sum += weights[j] * wm_row(x, first + j)[c];
            out[c] = sum;
        }
        __syncwarp();
    }
}

ON_GPU float dot_rows(wm_matrix a, int32_t i, wm_matrix b, int32_t j) {
    return dot(wm_row(a, i), wm_row(b, j), a.cols);
}

/* One row and head, and the bounds of the row's sequence. */
struct place {
    int32_t row, head, width, first, end;
    float scale;

    __device__ place(const wm_attention &a, int64_t item)
        : row((int32_t)(item / a.heads)), head((int32_t)(item % a.heads)),
          width(a.out.cols / a.heads), scale(1 / sqrtf((float)width)) {
        int32_t next = count_up_to(a.start, a.sequences, row);
        first = a.start[next - 1];
        end = a.start[next];
    }

    __device__ wm_matrix part(wm_matrix m) const {
        return wm_column_range(m, head * width, width);
    }

    __device__ float *own(wm_matrix m) const {
        return wm_row(part(m), row);
    }

    __device__ float score(const wm_attention &a, int32_t query, int32_t key) const {
        return scale * dot_rows(part(a.query), query, part(a.key), key);
    }
};

void gpu_attend(const wm_attention *layer) {
    wm_attention a = *layer;
    each_by_warp((int64_t)a.out.rows * a.heads, [=] __device__(int64_t item) {
        place at(a, item);
        auto score = [&](int32_t key) { return at.score(a, at.row, key); };
        softmax_scale softmax = softmax_over<warp_team>(at.first, at.row + 1, score);
        weighted_sum(at.own(a.out), at.part(a.value), at.first, at.row + 1,
                     [&](int32_t key) { return softmax.share(score(key)); });
        if (warp_team::rank() == 0)
            wm_row(a.log_sum, at.row)[at.head] = -softmax.log_share(0);
    });
}

void gpu_attend_back(const wm_attention *layer, wm_matrix out_grad, wm_matrix query_grad,
                     wm_matrix key_grad, wm_matrix value_grad) {
    wm_attention a = *layer;
    each_by_warp((int64_t)a.out.rows * a.heads, [=] __device__(int64_t item) {
        place at(a, item);
        wm_matrix grad = at.part(out_grad);
        auto share = [&](int32_t query, int32_t key) {
            return wm_expf(at.score(a, query, key) - wm_row(a.log_sum, query)[at.head]);
        };
        auto dot_grad = [&](int32_t query, int32_t key) {
            return at.scale * share(query, key) *
                   (dot_rows(grad, query, at.part(a.value), key) -
                    dot_rows(grad, query, at.part(a.out), query));
        };
        weighted_sum(at.own(query_grad), at.part(a.key), at.first, at.row + 1,
                     [&](int32_t key) { return dot_grad(at.row, key); });
        weighted_sum(at.own(key_grad), at.part(a.query), at.row, at.end,
                     [&](int32_t query) { return dot_grad(query, at.row); });
        weighted_sum(at.own(value_grad), grad, at.row, at.end,
                     [&](int32_t query) { return share(query, at.row); });
    });
}

void gpu_pool(const wm_pooling *layer) {
    wm_pooling p = *layer;
    each_by_warp(p.out.rows, [=] __device__(int32_t group) {
        int32_t first = p.start[group], end = p.start[group + 1];
        auto score = [&](int32_t r) { return *wm_row(p.score, r); };
        softmax_scale softmax = softmax_over<warp_team>(first, end, score);
        weighted_sum(wm_row(p.out, group), p.value, first, end,
                     [&](int32_t r) { return p.share[r] = softmax.share(score(r)); });
    });
}

void gpu_pool_back(const wm_pooling *layer, wm_matrix out_grad, wm_matrix score_grad,
                   wm_matrix value_grad) {
    wm_pooling p = *layer;
    each_element(value_grad, [=] __device__(int32_t r, int32_t c) {
        int32_t group = count_up_to(p.start, p.out.rows, r) - 1;
        wm_row(value_grad, r)[c] = p.share[r] * wm_row(out_grad, group)[c];
        if (c == 0)
            *wm_row(score_grad, r) = p.share[r] * (dot_rows(out_grad, group, p.value, r) -
                                                   dot_rows(out_grad, group, p.out, group));
    });
}
