/* Causal attention. Heads are narrow, so each (sequence, head) is transposed and the loops
 * run along the keys, in whole vectors. */
#include "kernel/cpu/cpu.h"

typedef struct {
    int32_t first, length, column, width, padded;
    float scale;
    wm_matrix keys, values; /* [width x padded] */
    float *weights;         /* [padded] */
} head;

static int32_t whole_vectors(int32_t count) {
    return (count + LANES - 1) / LANES * LANES;
}

static float *part_at(const head *h, wm_matrix m, int32_t position) {
    return wm_row(m, h->first + position) + h->column;
}

static wm_matrix take_transposed(const head *h, float **memory) {
    wm_matrix transposed = {*memory, h->width, h->padded, h->padded};
    *memory += size_of(transposed);
    return transposed;
}

static wm_matrix transpose(const head *h, wm_matrix m, float **memory) {
    wm_matrix transposed = take_transposed(h, memory);
    for (int32_t j = 0; j < h->padded; j++)
        for (int32_t d = 0; d < h->width; d++)
            wm_row(transposed, d)[j] = j < h->length ? part_at(h, m, j)[d] : 0;
    return transposed;
}

static void transpose_back(const head *h, wm_matrix m, wm_matrix transposed) {
    for (int32_t j = 0; j < h->length; j++)
        for (int32_t d = 0; d < h->width; d++)
            part_at(h, m, j)[d] = wm_row(transposed, d)[j];
}

/* `*spare` gets room for two more transposes and a row. */
static head load_head(const wm_attention *a, int64_t task, float **spare) {
    int32_t sequence = (int32_t)(task / a->heads), width = a->query.cols / a->heads;
    head h = {a->start[sequence], a->start[sequence + 1] - a->start[sequence],
              (int32_t)(task % a->heads) * width, width};
    h.padded = whole_vectors(h.length);
    h.scale = 1 / sqrtf((float)width);
    h.weights = cpu_scratch(FOR_KERNEL, (4 * (size_t)width + 2) * h.padded);
    *spare = h.weights + h.padded;
    h.keys = transpose(&h, a->key, spare);
    h.values = transpose(&h, a->value, spare);
    return h;
}

/* out[j] = factor (x . column j of `transposed`), for whole vectors of columns. */
static void dot_columns(float *out, float factor, const float *x, wm_matrix transposed,
                        int32_t count) {
    for (int32_t j = 0; j < count; j += LANES) {
        vector sum = {0};
        for (int32_t d = 0; d < transposed.rows; d++)
            sum += x[d] * *(const vector *)(wm_row(transposed, d) + j);
        *(vector *)(out + j) = factor * sum;
    }
}

/* out[d] = factor (weights . row d of `transposed`) */
static void dot_rows(float *out, float factor, const float *weights, wm_matrix transposed,
                     int32_t count) {
    for (int32_t d = 0; d < transposed.rows; d++) {
        vector sum = {0};
        for (int32_t j = 0; j < count; j += LANES)
            sum += *(const vector *)(weights + j) * *(const vector *)(wm_row(transposed, d) + j);
        out[d] = factor * sum_of_lanes(sum);
    }
}

/* Row d of `transposed` gains x[d] weights. */
static void add_outer(wm_matrix transposed, const float *x, const float *weights, int32_t count) {
    for (int32_t d = 0; d < transposed.rows; d++)
        for (int32_t j = 0; j < count; j += LANES)
            *(vector *)(wm_row(transposed, d) + j) += x[d] * *(const vector *)(weights + j);
}

/* Position i's scores, with the future of its last vector masked. Returns their number. */
static int32_t score(const head *h, const wm_attention *a, int32_t i) {
    int32_t count = whole_vectors(i + 1);
    dot_columns(h->weights, h->scale, part_at(h, a->query, i), h->keys, count);
    for (int32_t j = i + 1; j < count; j++)
        h->weights[j] = -INFINITY;
    return count;
}

/* Exactly 0 for the future, so that no trace of it reaches the past. */
static float exponentiate(const head *h, int32_t i, int32_t count, float shift) {
    float sum = cpu_exponentiate(h->weights, h->weights, shift, count);
    for (int32_t j = i + 1; j < count; j++)
        h->weights[j] = 0;
    return sum;
}

static float *log_sum_at(const head *h, const wm_attention *a, int32_t i) {
    return wm_row(a->log_sum, h->first + i) + h->column / h->width;
}

void cpu_attend(const wm_attention *a) {
#pragma omp parallel for schedule(dynamic) if (size_of(a->query) > PARALLEL_WORK / 16)
    for (int64_t task = 0; task < (int64_t)a->sequences * a->heads; task++) {
        float *spare;
        head h = load_head(a, task, &spare);
        for (int32_t i = 0; i < h.length; i++) {
            int32_t count = score(&h, a, i);
            float largest = cpu_largest(h.weights, count);
            float sum = exponentiate(&h, i, count, largest);
            dot_rows(part_at(&h, a->out, i), 1 / sum, h.weights, h.values, count);
            *log_sum_at(&h, a, i) = largest + logf(sum);
        }
    }
}

void cpu_attend_back(const wm_attention *a, wm_matrix out_grad, wm_matrix query_grad,
                     wm_matrix key_grad, wm_matrix value_grad) {
#pragma omp parallel for schedule(dynamic) if (size_of(a->query) > PARALLEL_WORK / 16)
    for (int64_t task = 0; task < (int64_t)a->sequences * a->heads; task++) {
        float *spare;
        head h = load_head(a, task, &spare);
        wm_matrix keys_grad = take_transposed(&h, &spare),
                  values_grad = take_transposed(&h, &spare);
        float *scores_grad = spare;
        clear_rows(keys_grad);
        clear_rows(values_grad);
        for (int32_t i = 0; i < h.length; i++) {
            const float *grad = part_at(&h, out_grad, i);
            int32_t count = score(&h, a, i);
            exponentiate(&h, i, count, *log_sum_at(&h, a, i));
            add_outer(values_grad, grad, h.weights, count);
            dot_columns(scores_grad, 1, grad, h.values, count);
            float mean = dot(grad, part_at(&h, a->out, i), h.width);
#pragma omp simd
            for (int32_t j = 0; j < count; j++)
                scores_grad[j] = h.scale * h.weights[j] * (scores_grad[j] - mean);
            dot_rows(part_at(&h, query_grad, i), 1, scores_grad, h.keys, count);
            add_outer(keys_grad, part_at(&h, a->query, i), scores_grad, count);
        }
        transpose_back(&h, key_grad, keys_grad);
        transpose_back(&h, value_grad, values_grad);
    }
}
