/* The output layer with its loss. Each thread owns a range of the classes, and so of the weight's
 * and the bias's gradients. For each tile of rows the threads meet once, to share the softmax's
 * denominators. */
#include "kernel/cpu/cpu.h"

/* Enough rows to repay BLAS for laying out the weight, and few enough to stay in the cache. */
enum { MOST_TILE_ROWS = 288, LEAST_TILE_ROWS = 24, TILE_FLOATS = 1 << 22 };

typedef struct {
    float largest, sum; /* of a thread's logits, and of their exponentials less the largest */
} denominator;

typedef struct {
    const wm_classification *layer;
    range classes, rows;
    wm_matrix logits; /* [rows x classes]; they turn into their gradient */
    double loss;
} tile;

/* The place of a class among the tile's, or -1. */
static int32_t column_of(const tile *t, int32_t class) {
    int32_t column = class - t->classes.first;
    return class >= 0 && column >= 0 && column < t->classes.count ? column : -1;
}

static float *row_of_group(const tile *t, wm_matrix bias, int32_t row) {
    return wm_row(bias, t->layer->group ? t->layer->group[row] : 0) + t->classes.first;
}

static void set_barred(const tile *t, int32_t row, float *logits, float value) {
    wm_spans barred = t->layer->barred;
    for (int32_t i = barred.ids ? barred.first[row] : 0; barred.ids && i < barred.end[row]; i++) {
        int32_t column = column_of(t, barred.ids[i]);
        if (column >= 0)
            logits[column] = value;
    }
}

static void find_logits(tile *t) {
    const wm_classification *layer = t->layer;
    for (int32_t r = 0; r < t->rows.count; r++)
        memcpy(wm_row(t->logits, r), row_of_group(t, layer->bias, t->rows.first + r),
               t->classes.count * sizeof(float));
    cpu_product_here(&(wm_product){t->logits, wm_row_range(layer->x, t->rows.first, t->rows.count),
                                   wm_row_range(layer->weight, t->classes.first, t->classes.count),
                                   .transpose_b = true, .add = true});
}

/* Leaves each class's probability in place of its logit; for a softmax, still to be normalised. */
static denominator exponentiate_row(tile *t, int32_t r) {
    int32_t row = t->rows.first + r, count = t->classes.count;
    int32_t truth = column_of(t, t->layer->truth[row]);
    float *logits = wm_row(t->logits, r);
    if (truth >= 0)
        t->loss -= logits[truth];
    set_barred(t, row, logits, -INFINITY);
    denominator part = {0};
    if (t->layer->binary) {
        float loss = 0;
#pragma omp simd reduction(+ : loss)
        for (int32_t c = 0; c < count; c++) {
            loss += wm_softplusf(logits[c]);
            logits[c] = wm_sigmoidf(logits[c]);
        }
        t->loss += loss;
    } else {
        part.largest = wm_maxf(-1e30F, cpu_largest(logits, count));
        part.sum = cpu_exponentiate(logits, logits, part.largest, count);
    }
    set_barred(t, row, logits, 0);
    return part;
}

/* What turns this thread's exponentials into probabilities. `parts` has each thread's. */
static float normaliser(tile *t, const denominator *parts, size_t step) {
    float largest = -INFINITY, sum = 0;
    for (int i = 0; i < omp_get_num_threads(); i++)
        largest = wm_maxf(largest, parts[i * step].largest);
    for (int i = 0; i < omp_get_num_threads(); i++)
        sum += parts[i * step].sum * wm_expf(parts[i * step].largest - largest);
    if (omp_get_thread_num() == 0)
        t->loss += largest + logf(sum);
    return wm_expf(parts[omp_get_thread_num() * step].largest - largest) / sum;
}

static void find_row_gradient(tile *t, int32_t r, float normalise) {
    const wm_classification *layer = t->layer;
    int32_t row = t->rows.first + r, truth = column_of(t, layer->truth[row]);
    float *grad = wm_row(t->logits, r), *bias_grad = row_of_group(t, layer->bias_grad, row);
    float factor = normalise * layer->scale;
#pragma omp simd
    for (int32_t c = 0; c < t->classes.count; c++) {
        /* Smaller ones would make denormal products, which are slow, and change nothing. */
        grad[c] = grad[c] * factor < 1e-20F ? 0 : grad[c] * factor;
        bias_grad[c] += grad[c];
    }
    if (truth >= 0) {
        grad[truth] -= layer->scale;
        bias_grad[truth] -= layer->scale;
    }
}

static void pass_back(const tile *t, wm_matrix x_grad) {
    const wm_classification *layer = t->layer;
    cpu_product_here(&(wm_product){wm_row_range(x_grad, t->rows.first, t->rows.count), t->logits,
                                   wm_row_range(layer->weight, t->classes.first, t->classes.count),
                                   .add = true});
    cpu_product_here(&(wm_product){
        wm_row_range(layer->weight_grad, t->classes.first, t->classes.count), t->logits,
        wm_row_range(layer->x, t->rows.first, t->rows.count), .transpose_a = true, .add = true});
}

static int32_t tile_rows(const wm_classification *layer) {
    int32_t most = CLAMP(TILE_FLOATS / MAX(1, layer->weight.rows), LEAST_TILE_ROWS, MOST_TILE_ROWS);
    int32_t tiles = (layer->x.rows + most - 1) / most;
    return (layer->x.rows + tiles - 1) / tiles;
}

void cpu_classify(const wm_classification *layer) {
    int32_t rows = layer->x.rows, dim = layer->x.cols;
    if (!rows)
        return;
    int32_t step = tile_rows(layer);
    /* Each thread's row: its part of x's gradient, each row's denominator, and its loss. */
    size_t denominators_at = (size_of(layer->x) + 1) / 2 * 2;
    size_t loss_at = denominators_at + 2 * (size_t)rows;
    wm_matrix all = partial_sums_new(loss_at + 1);
    const denominator *denominators = (const denominator *)(all.at + denominators_at);
    clear_rows(layer->x_grad);
#pragma omp parallel if (size_of(layer->x) * layer->weight.rows > PARALLEL_WORK)
    {
        float *own = partial_sums(all);
        tile t = {layer, thread_share(layer->weight.rows, 16)};
        int32_t stride = (t.classes.count + 15) / 16 * 16 | 16; /* never a power of two */
        float *memory = cpu_scratch(FOR_KERNEL, (size_t)step * stride);
        for (int32_t first = 0; first < rows; first += step) {
            t.rows = (range){first, MIN(step, rows - first)};
            t.logits = (wm_matrix){memory, t.rows.count, t.classes.count, stride};
            find_logits(&t);
            for (int32_t r = 0; r < t.rows.count; r++)
                ((denominator *)(own + denominators_at))[first + r] = exponentiate_row(&t, r);
#pragma omp barrier
            for (int32_t r = 0; r < t.rows.count; r++)
                find_row_gradient(
                    &t, r,
                    layer->binary ? 1 : normaliser(&t, denominators + first + r, all.stride / 2));
            pass_back(&t, (wm_matrix){own, rows, dim, dim});
        }
        own[loss_at] = (float)t.loss;
        add_partial_sums(layer->x_grad, all, 1);
        add_partial_sums(one_row(layer->loss, 1), wm_column_range(all, (int32_t)loss_at, 1),
                         layer->scale);
    }
}
