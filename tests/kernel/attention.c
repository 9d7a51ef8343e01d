/* Causal attention and attention pooling, forward and backward. */
#include "kernel/cases.h"
#include "kernel/rig.h"

static void clear(wm_matrix matrix) {
    for (int32_t r = 0; r < matrix.rows; r++)
        for (int32_t c = 0; c < matrix.cols; c++)
            AT(matrix, r, c) = 0;
}

static void add_scaled(double *sum, double factor, const double *x, int32_t count) {
    for (int32_t i = 0; i < count; i++)
        sum[i] += factor * x[i];
}

/* One row and head, looking back to the row `first`. */
typedef struct {
    int32_t first, row, head, width;
} look;

#define HEAD(matrix, row) (&AT(matrix, row, (size_t)at.head * at.width))

/* Fills share[0] to share[row - first], and returns the log denominator. */
static double shares(const wm_attention *a, look at, double *share) {
    for (int32_t j = at.first; j <= at.row; j++)
        share[j - at.first] =
            dot(HEAD(a->query, at.row), HEAD(a->key, j), at.width) / sqrt(at.width);
    return softmax(share, at.row - at.first + 1);
}

static void attend_once(const wm_attention *a, look at) {
    g_autofree double *share = g_new0(double, a->longest);
    AT(a->log_sum, at.row, at.head) = shares(a, at, share);
    for (int32_t j = at.first; j <= at.row; j++)
        add_scaled(HEAD(a->out, at.row), share[j - at.first], HEAD(a->value, j), at.width);
}

typedef struct {
    wm_matrix out, query, key, value;
} gradients;

static void attend_back_once(const wm_attention *a, look at, const gradients *grad) {
    g_autofree double *share = g_new0(double, a->longest);
    shares(a, at, share);
    const double *out_grad = HEAD(grad->out, at.row);
    double mean = 0;
    for (int32_t j = at.first; j <= at.row; j++)
        mean += share[j - at.first] * dot(out_grad, HEAD(a->value, j), at.width);
    for (int32_t j = at.first; j <= at.row; j++) {
        double p = share[j - at.first];
        double score_grad =
            p * (dot(out_grad, HEAD(a->value, j), at.width) - mean) / sqrt(at.width);
        add_scaled(HEAD(grad->value, j), p, out_grad, at.width);
        add_scaled(HEAD(grad->query, at.row), score_grad, HEAD(a->key, j), at.width);
        add_scaled(HEAD(grad->key, j), score_grad, HEAD(a->query, at.row), at.width);
    }
}

/* The forward pass or, given `grad`, the backward. */
static void attention_reference(const wm_attention *a, const gradients *grad) {
    const int32_t *start = host(a->start);
    for (int32_t s = 0; s < a->sequences; s++)
        for (int32_t row = start[s]; row < start[s + 1]; row++)
            for (int32_t head = 0; head < a->heads; head++) {
                look at = {start[s], row, head, a->out.cols / a->heads};
                if (grad)
                    attend_back_once(a, at, grad);
                else
                    attend_once(a, at);
            }
}

KERNEL_TEST(test_attend) {
    static const struct {
        int32_t heads, width, sequences, lengths[5];
        double bound;
    } cases[] = {{2, 4, 0, {0}, 1},
                 {1, 1, 1, {1}, 1},
                 {8, 8, 4, {17, 1, 33, 16}, 2},
                 {3, 5, 5, {0, 7, 0, 9, 0}, 2},
                 {1, 8, 2, {3, 270}, 2},
                 {2, 16, 2, {40, 5}, 2},
                 {2, 37, 2, {8, 35}, 2},
                 {1, 300, 1, {6}, 2},
                 {2, 8, 1, {20}, 9}};
    EACH_CASE(c, cases) {
        rig_begin(gaps, "attend %td", c - cases);
        wm_attention a = {c->sequences, 0, c->heads, starts(c->lengths, c->sequences)};
        for (int32_t s = 0; s < c->sequences; s++)
            a.longest = MAX(a.longest, c->lengths[s]);
        int32_t rows = host(a.start)[c->sequences], dim = c->heads * c->width;
        a.query = input(rows, dim, c->bound);
        a.key = input(rows, dim, c->bound);
        a.value = input(rows, dim, 1);
        a.out = output(rows, dim);
        a.log_sum = output(rows, c->heads);
        clear(a.out);
        attention_reference(&a, NULL);
        CHECK(attend(&a));

        gradients grad = {input(rows, dim, 1), output(rows, dim), output(rows, dim),
                          output(rows, dim)};
        clear(grad.query);
        clear(grad.key);
        clear(grad.value);
        attention_reference(&a, &grad);
        CHECK(attend_back(&a, grad.out, grad.query, grad.key, grad.value));
    }
}

static void pool_reference(const wm_pooling *p) {
    const int32_t *start = host(p->start);
    double *share = twin(p->share);
    clear(p->out);
    for (int32_t r = 0; r < p->score.rows; r++)
        share[r] = AT(p->score, r, 0);
    for (int32_t g = 0; g < p->out.rows; g++) {
        softmax(share + start[g], start[g + 1] - start[g]);
        for (int32_t r = start[g]; r < start[g + 1]; r++)
            add_scaled(&AT(p->out, g, 0), share[r], &AT(p->value, r, 0), p->out.cols);
    }
}

static void pool_back_reference(const wm_pooling *p, wm_matrix out_grad, wm_matrix score_grad,
                                wm_matrix value_grad) {
    const int32_t *start = host(p->start), dim = p->out.cols;
    const double *share = twin(p->share);
    clear(value_grad);
    for (int32_t g = 0; g < p->out.rows; g++) {
        const double *grad = &AT(out_grad, g, 0);
        double mean = 0;
        for (int32_t r = start[g]; r < start[g + 1]; r++)
            mean += share[r] * dot(grad, &AT(p->value, r, 0), dim);
        for (int32_t r = start[g]; r < start[g + 1]; r++) {
            AT(score_grad, r, 0) = share[r] * (dot(grad, &AT(p->value, r, 0), dim) - mean);
            add_scaled(&AT(value_grad, r, 0), share[r], grad, dim);
        }
    }
}

KERNEL_TEST(test_pool) {
    static const struct {
        int32_t dim, groups, lengths[9];
        double bound;
    } cases[] = {{4, 0, {0}, 1},       {3, 2, {0, 0}, 1},
                 {1, 1, {1}, 1},       {33, 9, {0, 5, 17, 0, 1, 100, 32, 2, 0}, 3},
                 {7, 2, {1100, 3}, 3}, {300, 2, {4, 9}, 3},
                 {16, 2, {40, 3}, 300}};
    EACH_CASE(c, cases) {
        rig_begin(gaps, "pool %td", c - cases);
        const int32_t *start = starts(c->lengths, c->groups);
        int32_t rows = host(start)[c->groups];
        wm_pooling p = {start, input(rows, 1, c->bound), input(rows, c->dim, 1),
                        output(c->groups, c->dim), output_vector(rows)};
        pool_reference(&p);
        CHECK(pool(&p));

        wm_matrix out_grad = input(c->groups, c->dim, 1);
        wm_matrix score_grad = output(rows, 1), value_grad = output(rows, c->dim);
        pool_back_reference(&p, out_grad, score_grad, value_grad);
        CHECK(pool_back(&p, out_grad, score_grad, value_grad));
    }
}
