/* Softmaxes over lists, and the small losses. */
#include "kernel/cpu/cpu.h"

/* Lane by lane, since compilers will not reorder a maximum of floats. */
float cpu_largest(const float *x, int32_t count) {
    if (count < LANES) {
        float largest = -INFINITY;
        for (int32_t i = 0; i < count; i++)
            largest = wm_maxf(largest, x[i]);
        return largest;
    }
    const vector *all = (const vector *)x;
    vector even = all[0], odd = *(const vector *)(x + count - LANES);
    for (int32_t v = count / LANES - 1; v > 0; v -= 2) {
        even = larger_lanes(even, all[v]);
        odd = larger_lanes(odd, all[v - 1]);
    }
    return largest_of_lanes(larger_lanes(even, odd));
}

float cpu_exponentiate(float *y, const float *x, float shift, int32_t count) {
    enum { BLOCK = 1024 }; /* a float would lose the small terms of a longer sum */
    double total = 0;
    for (int32_t first = 0; first < count; first += BLOCK) {
        int32_t end = MIN(count, first + BLOCK);
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int32_t i = first; i < end; i++) {
            y[i] = wm_expf(x[i] - shift);
            sum += y[i];
        }
        total += sum;
    }
    return (float)total;
}

/* Returns the log of the denominator. */
static float softmax(float *y, const float *x, int32_t count) {
    float largest = cpu_largest(x, count), sum = cpu_exponentiate(y, x, largest, count);
    set_scaled(y, 1 / sum, y, count);
    return largest + logf(sum);
}

/* One column's values, which a stride may have spread out, in one piece. */
static float *column_part(wm_matrix column, int32_t first, int32_t count, size_t spare) {
    float *values = cpu_scratch(FOR_KERNEL, count + spare);
    for (int32_t i = 0; i < count; i++)
        values[i] = *wm_row(column, first + i);
    return values;
}

void cpu_pool(const wm_pooling *p) {
#pragma omp parallel for if (size_of(p->value) > PARALLEL_WORK)
    for (int32_t group = 0; group < p->out.rows; group++) {
        int32_t first = p->start[group], count = p->start[group + 1] - first;
        softmax(p->share + first, column_part(p->score, first, count, 0), count);
        clear_rows(wm_row_range(p->out, group, 1));
        for (int32_t r = first; r < first + count; r++)
            add_scaled(wm_row(p->out, group), p->share[r], wm_row(p->value, r), p->out.cols);
    }
}

void cpu_pool_back(const wm_pooling *p, wm_matrix out_grad, wm_matrix score_grad,
                   wm_matrix value_grad) {
    int32_t dim = p->out.cols;
#pragma omp parallel for if (size_of(p->value) > PARALLEL_WORK)
    for (int32_t group = 0; group < p->out.rows; group++) {
        const float *grad = wm_row(out_grad, group);
        float mean = dot(grad, wm_row(p->out, group), dim);
        for (int32_t r = p->start[group]; r < p->start[group + 1]; r++) {
            *wm_row(score_grad, r) = p->share[r] * (dot(grad, wm_row(p->value, r), dim) - mean);
            set_scaled(wm_row(value_grad, r), p->share[r], grad, dim);
        }
    }
}

void cpu_listwise_loss(const wm_listwise_loss *c) {
    wm_matrix all = partial_sums_new(1);
#pragma omp parallel if (c->score.rows > PARALLEL_WORK / 8)
    {
        float *loss = partial_sums(all);
#pragma omp for nowait
        for (int32_t list = 0; list < c->lists; list++) {
            int32_t first = c->start[list], count = c->start[list + 1] - first;
            const float *target = c->target + first;
            float *score = column_part(c->score, first, count, count), *share = score + count;
            float log_sum = softmax(share, score, count), weight = 0;
            for (int32_t i = 0; i < count; i++)
                if (target[i] > 0) {
                    weight += target[i];
                    *loss += target[i] * (log_sum - score[i]);
                }
            for (int32_t i = 0; i < count; i++)
                *wm_row(c->score_grad, first + i) = c->scale * (weight * share[i] - target[i]);
        }
        add_partial_sums(one_row(c->loss, 1), all, c->scale);
    }
}

void cpu_logistic(float *loss, wm_matrix logit_grad, wm_matrix logit, bool label, float scale) {
    float sign = label ? -1 : 1, *values = column_part(logit, 0, logit.rows, 0);
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int32_t r = 0; r < logit.rows; r++) {
        sum += wm_softplusf(sign * values[r]);
        values[r] = scale * sign * wm_sigmoidf(sign * values[r]);
    }
    for (int32_t r = 0; r < logit.rows; r++)
        *wm_row(logit_grad, r) = values[r];
    *loss += scale * (float)sum;
}
