/* Kernels that pass once over their rows. */
#include "kernel/cpu/cpu.h"

/* A large embedding's rows come from memory, so each is prefetched a few rows ahead. */
enum { ROWS_AHEAD = 4 };

void cpu_gather(wm_matrix out, wm_matrix x, const int32_t *index) {
#pragma omp parallel for if (size_of(out) > PARALLEL_WORK)
    for (int32_t r = 0; r < out.rows; r++) {
        if (x.rows > WM_MANY && r + ROWS_AHEAD < out.rows && index[r + ROWS_AHEAD] >= 0)
            prefetch_row(x, index[r + ROWS_AHEAD]);
        if (index[r] < 0)
            memset(wm_row(out, r), 0, out.cols * sizeof(float));
        else
            set_scaled(wm_row(out, r), 1, wm_row(x, index[r]), out.cols);
    }
}

void cpu_sum_rows(float *out, wm_matrix x, float scale) {
    wm_matrix all = partial_sums_new(x.cols);
#pragma omp parallel if (size_of(x) > 2 * (size_t)PARALLEL_WORK)
    {
        float *sums = partial_sums(all);
#pragma omp for nowait
        for (int32_t r = 0; r < x.rows; r++)
            add_scaled(sums, 1, wm_row(x, r), x.cols);
        add_partial_sums(one_row(out, x.cols), all, scale);
    }
}

void cpu_fill(wm_matrix out, float value) {
#pragma omp parallel for if (size_of(out) > PARALLEL_WORK)
    for (int32_t r = 0; r < out.rows; r++)
        for (int32_t c = 0; c < out.cols; c++)
            wm_row(out, r)[c] = value;
}

void cpu_combine(wm_matrix out, wm_matrix a, wm_matrix b, wm_combination how) {
#pragma omp parallel for if (size_of(out) > PARALLEL_WORK)
    for (int32_t r = 0; r < out.rows; r++) {
        float *y = wm_row(out, r);
        const float *left = wm_row(a, r), *right = wm_row(b, r);
#pragma omp simd
        for (int32_t c = 0; c < out.cols; c++)
            y[c] = wm_combine(how, left[c], right[c]);
    }
}

/* Runs the statement with `function` as a constant, so that its loop is vectorised. */
#define CASE_OF(constant, statement)             \
    case constant: {                             \
        const wm_activation function = constant; \
        statement;                               \
        break;                                   \
    }
#define FOR_FUNCTION(chosen, statement) \
    switch (chosen) {                   \
        CASE_OF(WM_IDENTITY, statement) \
        CASE_OF(WM_RELU, statement)     \
        CASE_OF(WM_PRELU, statement)    \
        CASE_OF(WM_SIGMOID, statement)  \
        CASE_OF(WM_TANH, statement)     \
        CASE_OF(WM_GELU, statement)     \
    }

WM_ELEMENT void activate_row(wm_activation function, float *y, const float *x, int32_t count,
                             float gain, float slope) {
#pragma omp simd
    for (int32_t c = 0; c < count; c++)
        y[c] = gain * wm_activate(function, x[c], slope);
}

WM_ELEMENT void activate_row_back(wm_activation function, float *x_grad, const float *y_grad,
                                  const float *x, int32_t count, float gain, float slope) {
#pragma omp simd
    for (int32_t c = 0; c < count; c++)
        x_grad[c] = gain * y_grad[c] * wm_derivative(function, x[c], slope);
}

static void drop_row(float *y, const float *x, int32_t row, int32_t count, wm_unary unary) {
    uint32_t first = (uint32_t)row * (uint32_t)count;
#pragma omp simd
    for (int32_t c = 0; c < count; c++)
        y[c] = x[c] * wm_dropout_scale(unary.key, first + c, unary.dropout);
}

static bool is_costly(wm_matrix x, const wm_unary *unary) {
    return size_of(x) * (unary->function >= WM_SIGMOID || unary->dropout ? 4 : 1) > PARALLEL_WORK;
}

void cpu_activate(wm_matrix out, wm_matrix x, const wm_unary *unary) {
    float slope = unary->slope ? *unary->slope : 0;
#pragma omp parallel for if (is_costly(out, unary))
    for (int32_t r = 0; r < out.rows; r++) {
        float *y = wm_row(out, r);
        FOR_FUNCTION(unary->function,
                     activate_row(function, y, wm_row(x, r), out.cols, unary->gain, slope))
        if (unary->dropout)
            drop_row(y, y, r, out.cols, *unary);
    }
}

static float negative_part_dot(const float *x, const float *y, int32_t count) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int32_t c = 0; c < count; c++)
        sum += wm_minf(x[c], 0) * y[c];
    return sum;
}

void cpu_activate_back(wm_matrix x_grad, wm_matrix out_grad, wm_matrix x, const wm_unary *unary,
                       float *slope_grad) {
    float slope = unary->slope ? *unary->slope : 0;
    bool has_slope = unary->function == WM_PRELU;
    wm_matrix all = partial_sums_new(1);
#pragma omp parallel if (is_costly(x_grad, unary))
    {
        float *dropped = cpu_scratch(FOR_KERNEL, x_grad.cols);
        double slope_sum = 0;
#pragma omp for nowait
        for (int32_t r = 0; r < x_grad.rows; r++) {
            const float *grad = wm_row(out_grad, r);
            if (unary->dropout) {
                drop_row(dropped, grad, r, x_grad.cols, *unary);
                grad = dropped;
            }
            if (has_slope)
                slope_sum += negative_part_dot(wm_row(x, r), grad, x_grad.cols);
            FOR_FUNCTION(unary->function,
                         activate_row_back(function, wm_row(x_grad, r), grad, wm_row(x, r),
                                           x_grad.cols, unary->gain, slope))
        }
        if (has_slope) {
            *partial_sums(all) = (float)slope_sum;
            add_partial_sums(one_row(slope_grad, 1), all, unary->gain);
        }
    }
}

/* `count` elements from `first`, whose gradients are at `grad`. */
static void update_span(const wm_update *update, size_t first, size_t count, float *grad,
                        wm_adam adam) {
    float *value = update->value + first;
    float *mean = update->mean + first, *square = update->square + first;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        value[i] = wm_adam_step(adam, value[i], grad[i], &mean[i], &square[i]);
        grad[i] = 0;
    }
}

static void update_rows(const wm_update *update, range rows, wm_adam adam) {
    size_t cols = update->cols;
    for (int32_t i = rows.first, end = i + rows.count; i < end; i++) {
        size_t ahead = update->which[MIN(i + ROWS_AHEAD, end - 1)] * cols;
        wm_prefetch(update->value + ahead, cols * sizeof(float));
        wm_prefetch(update->mean + ahead, cols * sizeof(float));
        wm_prefetch(update->square + ahead, cols * sizeof(float));
        update_span(update, update->which[i] * cols, cols, update->grad + i * cols, adam);
    }
}

void cpu_adam(const wm_update *updates, int count, const wm_adam *adam) {
#pragma omp parallel
    for (const wm_update *update = updates; update < updates + count; update++) {
        range rows = thread_share(update->rows, 1);
        size_t cols = update->cols, first = rows.first * cols;
        if (update->which)
            update_rows(update, rows, *adam);
        else
            update_span(update, first, rows.count * cols, update->grad + first, *adam);
    }
}
