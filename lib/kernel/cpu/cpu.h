/* The CPU back end's own declarations. This folder is compiled once for each instruction set, and
 * only each build's table stays visible to the linker (see make/kernel.mk). */
#pragma once

#include <glib.h>
#include <math.h>
#include <omp.h>
#include <string.h>

/* glibc's libmvec has a vector form, but announces it only under -ffast-math. */
#if defined(__GLIBC__) && defined(__x86_64__) && !defined(__clang__)
__attribute__((simd("notinbranch"))) float logf(float);
#endif

#include "base/memory.h"
#include "base/threads.h"
#include "kernel/kernel.h"

#if defined(__AVX512F__)
enum { LANES = 16 };
#elif defined(__AVX__)
enum { LANES = 8 };
#else
enum { LANES = 4 };
#endif

typedef float vector __attribute__((vector_size(LANES * sizeof(float)), aligned(4), may_alias));

typedef float quad __attribute__((vector_size(16), may_alias));
typedef union {
    vector whole;
    quad quads[LANES / 4];
} quartered;

static inline float sum_of_lanes(vector x) {
    quartered lanes = {x};
    quad sum = lanes.quads[0];
    for (int i = 1; i < LANES / 4; i++)
        sum += lanes.quads[i];
    return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

static inline float largest_of_lanes(vector x) {
    quartered lanes = {x};
    quad most = lanes.quads[0];
    for (int i = 1; i < LANES / 4; i++)
#pragma omp simd
        for (int lane = 0; lane < 4; lane++)
            most[lane] = wm_maxf(most[lane], lanes.quads[i][lane]);
    return wm_maxf(wm_maxf(most[0], most[2]), wm_maxf(most[1], most[3]));
}

static inline vector larger_lanes(vector a, vector b) {
#pragma omp simd
    for (int lane = 0; lane < LANES; lane++)
        a[lane] = wm_maxf(a[lane], b[lane]);
    return a;
}

/* With less work than this, in simple operations, waking other threads costs more than it saves. */
enum { PARALLEL_WORK = 16384 };

typedef struct {
    int32_t first, count;
} range;

/* The calling thread's share of `count` things, cut at multiples of `unit`. */
static inline range thread_share(int32_t count, int32_t unit) {
    int64_t units = (count + unit - 1) / unit;
    int thread = omp_get_thread_num(), threads = omp_get_num_threads();
    int32_t first = MIN(count, units * thread / threads * unit);
    int32_t end = MIN(count, units * (thread + 1) / threads * unit);
    return (range){first, end - first};
}

static inline size_t size_of(wm_matrix m) {
    return (size_t)m.rows * m.cols;
}

static inline float dot(const float *a, const float *b, int32_t count) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int32_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* y += factor x */
static inline void add_scaled(float *y, float factor, const float *x, int32_t count) {
#pragma omp simd
    for (int32_t i = 0; i < count; i++)
        y[i] += factor * x[i];
}

static inline void set_scaled(float *y, float factor, const float *x, int32_t count) {
#pragma omp simd
    for (int32_t i = 0; i < count; i++)
        y[i] = factor * x[i];
}

/* The calling thread's own memory, which lasts until it asks again for the same purpose. It only
 * ever grows, so a kernel allocates nothing once it has met its largest input. */
typedef enum {
    FOR_KERNEL,
    FOR_SHARING,
    FOR_PANELS,
    FOR_SELECTION,
    SCRATCH_PURPOSES
} scratch_purpose;
float *cpu_scratch(scratch_purpose purpose, size_t floats);

/* For a sum that threads share. Each calls `partial_sums` for zeros of its own, adds to them, and
 * calls `add_partial_sums`, which waits for the others and adds them all to `out` in their order.
 * `all` is from partial_sums_new, called before the threads start. */
static inline wm_matrix partial_sums_new(size_t count) {
    size_t stride = (count + 15) / 16 * 16; /* whole cache lines */
    return (wm_matrix){cpu_scratch(FOR_SHARING, omp_get_max_threads() * stride),
                       omp_get_max_threads(), (int32_t)count, (int32_t)stride};
}

static inline float *partial_sums(wm_matrix all) {
    return memset(wm_row(all, omp_get_thread_num()), 0, all.cols * sizeof(float));
}

static inline void add_partial_sums(wm_matrix out, wm_matrix all, float scale) {
#pragma omp barrier
    range rows = thread_share(out.rows, 1);
    for (int32_t r = rows.first; r < rows.first + rows.count; r++)
        for (int thread = 0; thread < omp_get_num_threads(); thread++)
            add_scaled(wm_row(out, r), scale, wm_row(all, thread) + (size_t)r * out.cols, out.cols);
}

static inline void clear_rows(wm_matrix m) {
    for (int32_t r = 0; r < m.rows; r++)
        memset(wm_row(m, r), 0, m.cols * sizeof(float));
}

static inline void prefetch_row(wm_matrix m, int32_t row) {
    wm_prefetch(wm_row(m, row), m.cols * sizeof(float));
}

static inline wm_matrix one_row(float *at, int32_t count) {
    return (wm_matrix){at, 1, count, count};
}

/* softmax.c */
float cpu_largest(const float *x, int32_t count);
/* y = exp(x - shift); returns their sum. */
float cpu_exponentiate(float *y, const float *x, float shift, int32_t count);

/* product.c: as cpu_product, on the calling thread alone. */
void cpu_product_here(const wm_product *product);

/* The table's entries. */
#define KERNEL(name) extern __typeof__(*((wm_backend *)0)->name) cpu_##name
KERNEL(product);
KERNEL(sparse_product);
KERNEL(gather);
KERNEL(sum_rows);
KERNEL(fill);
KERNEL(combine);
KERNEL(activate);
KERNEL(activate_back);
KERNEL(recur);
KERNEL(recur_back);
KERNEL(attend);
KERNEL(attend_back);
KERNEL(pool);
KERNEL(pool_back);
KERNEL(fuse);
KERNEL(fuse_back);
KERNEL(classify);
KERNEL(listwise_loss);
KERNEL(logistic);
KERNEL(adam);
KERNEL(predict);
KERNEL(ensemble_top_k);
