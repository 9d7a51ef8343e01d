/* The ways in which work is spread over threads: an element to each thread, a row to each warp or
 * block, and sums down columns. No sum uses atomics, so each has one order for a given shape. */
#pragma once

#include "kernel/cuda/operations.cuh"

static constexpr int WARP = 32, BLOCK = 256, LARGEST_BLOCK = 1024, TALLEST_GRID = 65535;

#define ON_GPU static inline __device__

/* Teams: threads that work on one row together. All of a team must make the same calls. */

struct warp_team {
    ON_GPU int rank() {
        return (int)threadIdx.x % WARP;
    }

    ON_GPU int size() {
        return WARP;
    }

    template <typename number, typename joiner> ON_GPU number reduce(number x, joiner join) {
        for (int distance = WARP / 2; distance > 0; distance /= 2)
            x = join(x, __shfl_xor_sync(~0U, x, distance));
        return x;
    }
};

struct block_team {
    ON_GPU int rank() {
        return (int)threadIdx.x;
    }

    ON_GPU int size() {
        return (int)blockDim.x;
    }

    /* It is also a barrier. */
    template <typename number, typename joiner> ON_GPU number reduce(number x, joiner join) {
        __shared__ number of_warp[LARGEST_BLOCK / WARP];
        x = warp_team::reduce(x, join);
        if (warp_team::rank() == 0)
            of_warp[rank() / WARP] = x;
        __syncthreads();
        x = of_warp[0];
        for (int warp = 1; warp < size() / WARP; warp++)
            x = join(x, of_warp[warp]);
        __syncthreads();
        return x;
    }
};

/* This thread's share of the numbers from `first` up to `end`. */
#define FOR_SHARE(team, i, first, end) \
    for (int32_t i = (first) + team::rank(); (i) < (end); (i) += team::size())

template <typename team, typename number> ON_GPU number sum_over(number x) {
    return team::reduce(x, [](number a, number b) { return a + b; });
}

struct softmax_scale {
    float largest, sum;

    __device__ float share(float score) const {
        return wm_expf(score - largest) / sum;
    }

    __device__ float log_share(float score) const {
        return score - largest - logf(sum);
    }
};

/* Of score(first) to score(end - 1), each of which is asked for once. */
template <typename team, typename scorer>
ON_GPU softmax_scale softmax_over(int32_t first, int32_t end, scorer score) {
    float largest = -3e38F, sum = 0;
    FOR_SHARE(team, i, first, end) {
        float x = score(i), smaller_term = wm_expf(-fabsf(x - largest));
        sum = x > largest ? sum * smaller_term + 1 : sum + smaller_term;
        largest = wm_maxf(x, largest);
    }
    float overall = team::reduce(largest, [](float a, float b) { return wm_maxf(a, b); });
    return {overall, sum_over<team>(sum * wm_expf(largest - overall))};
}

/* By one thread. */
ON_GPU float dot(const float *a, const float *b, int32_t count) {
    float sum = 0;
    int32_t i = 0;
    if (((uintptr_t)a | (uintptr_t)b) % sizeof(float4) == 0)
        for (; i + 4 <= count; i += 4) {
            float4 x = *(const float4 *)(a + i), y = *(const float4 *)(b + i);
            sum += x.x * y.x + x.y * y.y + x.z * y.z + x.w * y.w;
        }
    for (; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* How many of some sorted values are at most `limit`. */
ON_GPU int32_t count_up_to(const int32_t *sorted, int32_t count, int32_t limit) {
    int32_t low = 0;
    while (low < count) {
        int32_t middle = low + (count - low) / 2;
        if (sorted[middle] <= limit)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* Launches */

template <typename action>
static __global__ void element_kernel(int32_t rows, int32_t cols, action act) {
    int64_t row = (int64_t)blockIdx.x * blockDim.y + threadIdx.y;
    for (int64_t col = blockIdx.y * blockDim.x + threadIdx.x; row < rows && col < cols;
         col += (int64_t)gridDim.y * blockDim.x)
        act((int32_t)row, (int32_t)col);
}

/* A thread calls act(row, col) for each element of `shape`. */
template <typename action> static void each_element(wm_matrix shape, action act) {
    int width = power_for(shape.cols, 1, BLOCK), height = BLOCK / width;
    dim3 grid(pieces_of(shape.rows, height),
              smaller<int64_t>(pieces_of(shape.cols, width), TALLEST_GRID));
    gpu_launch(element_kernel<action>, grid, dim3(width, height), shape.rows, shape.cols, act);
}

template <typename action> static __global__ void warp_kernel(int64_t count, action act) {
    int64_t item = (int64_t)blockIdx.x * (BLOCK / WARP) + threadIdx.x / WARP;
    if (item < count)
        act(item);
}

/* All of a warp, in a block of BLOCK threads, call act(item) for each item. */
template <typename action> static void each_by_warp(int64_t count, action act) {
    gpu_launch(warp_kernel<action>, pieces_of(count, BLOCK / WARP), BLOCK, count, act);
}

template <typename action>
static __global__ void __launch_bounds__(LARGEST_BLOCK) block_kernel(action act) {
    act((int32_t)blockIdx.x);
}

/* All of a block call act(item) for each item. `work` is the size of an item's longest loop. */
template <typename action> static void each_by_block(int32_t count, int64_t work, action act) {
    gpu_launch(block_kernel<action>, count, power_for(work / 8, 2 * WARP, LARGEST_BLOCK), act);
}

/* Sums */

static constexpr int SUM_BLOCK = 512, SUM_TERMS = 32;

/* The blocks with blockIdx.y = i sum the i-th run of `run` rows, into out's i-th row. */
template <typename source>
static __global__ void __launch_bounds__(SUM_BLOCK)
    column_sum_kernel(wm_matrix out, bool add, float scale, int64_t rows, int64_t run,
                      source term) {
    __shared__ float sums[SUM_BLOCK];
    int32_t col = blockIdx.x * blockDim.x + threadIdx.x,
            self = threadIdx.y * blockDim.x + threadIdx.x;
    int64_t first = blockIdx.y * run, end = col < out.cols ? smaller(first + run, rows) : 0;
    float sum = 0;
    for (int64_t row = first + threadIdx.y; row < end; row += blockDim.y)
        sum += term(row, col);
    sums[self] = sum;
    for (int32_t half = blockDim.x * blockDim.y / 2; half >= (int32_t)blockDim.x; half /= 2) {
        __syncthreads();
        if (self < half)
            sums[self] += sums[self + half];
    }
    if (threadIdx.y == 0 && col < out.cols) {
        float *total = wm_row(out, blockIdx.y) + col;
        *total = (add ? *total : 0) + scale * sums[self];
    }
}

struct matrix_terms {
    wm_matrix matrix;

    __device__ float operator()(int64_t row, int32_t col) const {
        return wm_row(matrix, (int32_t)row)[col];
    }
};

/* Adds to out[col] `scale` times the sum over the rows of term(row, col), asking once for each. */
template <typename source>
static void add_column_sums(float *out, int64_t rows, int32_t cols, float scale, source term) {
    static gpu_scratch scratch;
    if (rows == 0)
        return;
    int width = power_for(cols, 1, WARP), height = power_for(rows, 1, SUM_BLOCK / width);
    dim3 block(width, height);
    unsigned across = pieces_of(cols, width);
    wm_matrix total = {out, 1, cols, cols};
    int32_t runs = smaller<int64_t>(pieces_of(rows, (int64_t)height * SUM_TERMS), 1024);
    if (runs == 1)
        return gpu_launch(column_sum_kernel<source>, across, block, total, true, scale, rows, rows,
                          term);
    wm_matrix partial = scratch.matrix(runs, cols);
    gpu_launch(column_sum_kernel<source>, dim3(across, runs), block, partial, false, 1.0F, rows,
               pieces_of(rows, runs), term);
    gpu_launch(column_sum_kernel<matrix_terms>, across, block, total, true, scale, runs, runs,
               matrix_terms{partial});
}
