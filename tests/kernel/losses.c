/* The losses, with their gradients. */
#include "kernel/cases.h"
#include "kernel/rig.h"

static double softplus(double x) {
    return fmax(x, 0) + log1p(exp(-fabs(x)));
}

/* Turns a row's logits into the gradient of its loss, which it returns. */
static double row_loss(double *logit, int32_t classes, int32_t truth, bool binary) {
    double loss = -logit[truth];
    if (!binary)
        loss += softmax(logit, classes);
    for (int32_t k = 0; binary && k < classes; k++) {
        loss += softplus(logit[k]);
        logit[k] = sigmoid(logit[k]);
    }
    logit[truth] -= 1;
    return loss;
}

static void classify_reference(const wm_classification *c, int32_t r) {
    int32_t classes = c->weight.rows, dim = c->x.cols, group = c->group ? host(c->group)[r] : 0;
    g_autofree double *logit = g_new0(double, classes);
    const double *x = &AT(c->x, r, 0), *bias = &AT(c->bias, group, 0);
    const double *weight = twin(c->weight.at);
    for (int32_t k = 0; k < classes; k++)
        logit[k] = dot(x, weight + (size_t)k * c->weight.stride, dim) + bias[k];
    if (c->barred.ids)
        for (int32_t i = host(c->barred.first)[r]; i < host(c->barred.end)[r]; i++)
            if (host(c->barred.ids)[i] >= 0)
                logit[host(c->barred.ids)[i]] = -INFINITY;
    *twin(c->loss) += c->scale * row_loss(logit, classes, host(c->truth)[r], c->binary);

    double *x_grad = &AT(c->x_grad, r, 0), *bias_grad = &AT(c->bias_grad, group, 0);
    double *weight_grad = twin(c->weight_grad.at);
    for (int32_t d = 0; d < dim; d++)
        x_grad[d] = 0;
    for (size_t k = 0; k < (size_t)classes; k++) {
        double grad = c->scale * logit[k];
        bias_grad[k] += grad;
        for (int32_t d = 0; d < dim; d++) {
            x_grad[d] += grad * weight[k * c->weight.stride + d];
            weight_grad[k * c->weight_grad.stride + d] += grad * x[d];
        }
    }
}

/* Overlapping lists with repeats and negative ids, each ending before its row's truth appears. */
static wm_spans barred_lists(const int32_t *truth, int32_t rows, int32_t classes) {
    enum { IDS = 300 };
    const int32_t *ids = random_integers(IDS, -2, classes), *first = random_integers(rows, 0, IDS);
    g_autofree int32_t *end = g_new0(int32_t, rows + 1);
    for (int32_t r = 0; r < rows; r++) {
        end[r] = host(first)[r];
        while (r % 4 != 3 && end[r] < IDS && host(ids)[end[r]] != host(truth)[r])
            end[r]++;
    }
    return (wm_spans){first, integers(end, rows), ids};
}

typedef struct {
    int32_t rows, dim, classes;
    double bias_bound;
} layer_shape;

static void check_classify(const layer_shape *s, bool binary, bool grouped, bool barred) {
    int32_t groups = grouped ? 3 : 1;
    wm_classification c = {.binary = binary, .scale = 0.5F};
    c.x = input(s->rows, s->dim, 1);
    c.weight = input(s->classes, s->dim, 3 / sqrt(s->dim));
    c.bias = input(groups, s->classes, s->bias_bound);
    c.group = grouped ? random_integers(s->rows, 0, groups) : NULL;
    c.truth = random_integers(s->rows, 0, s->classes);
    if (barred)
        c.barred = barred_lists(c.truth, s->rows, s->classes);
    c.loss = input_vector(1, 1);
    c.x_grad = output(s->rows, s->dim);
    c.weight_grad = input(s->classes, s->dim, 0.1);
    c.bias_grad = input(groups, s->classes, 0.1);
    for (int32_t r = 0; r < s->rows; r++)
        classify_reference(&c, r);
    CHECK(classify(&c));
}

KERNEL_TEST(test_classify) {
    static const layer_shape shapes[] = {{0, 4, 5, 1},     {1, 1, 1, 1},     {1, 7, 2, 1},
                                         {17, 33, 65, 1},  {16, 64, 257, 1}, {270, 5, 31, 1},
                                         {23, 5, 4500, 1}, {3, 270, 9, 1},   {9, 16, 600, 120}};
    EACH_CASE(s, shapes) {
        for (int variant = 0; variant < 4; variant++) {
            bool binary = variant & 1, barred = variant & 2, grouped = barred != gaps;
            rig_begin(gaps, "classify %td, binary %d, barred %d", s - shapes, binary, barred);
            rig_allow_tf32();
            check_classify(s, binary, grouped, barred);
        }
    }
}

static void listwise_reference(const wm_listwise_loss *c, int32_t first, int32_t count) {
    g_autofree double *share = g_new0(double, count + 1);
    const double *target = twin(c->target) + first;
    double mass = 0;
    for (int32_t i = 0; i < count; i++) {
        share[i] = AT(c->score, first + i, 0);
        mass += target[i];
    }
    double log_sum = softmax(share, count);
    for (int32_t i = 0; i < count; i++) {
        *twin(c->loss) += c->scale * target[i] * (log_sum - AT(c->score, first + i, 0));
        AT(c->score_grad, first + i, 0) = c->scale * (mass * share[i] - target[i]);
    }
}

KERNEL_TEST(test_listwise_loss) {
    static const struct {
        int32_t lists, longest;
        double bound;
    } cases[] = {{0, 0, 1},   {2, 0, 1},    {1, 1, 1},  {9, 40, 3},
                 {300, 9, 3}, {2, 1100, 3}, {5, 20, 90}};
    EACH_CASE(s, cases) {
        rig_begin(gaps, "listwise loss %td", s - cases);
        g_autofree int32_t *lengths = g_new0(int32_t, s->lists + 1);
        for (int32_t l = 0; l < s->lists; l++)
            lengths[l] = l == 0 ? s->longest : wm_random_below(&rig_random, s->longest + 1);
        wm_listwise_loss c = {s->lists, starts(lengths, s->lists), .scale = 0.5F};
        const int32_t *start = host(c.start), rows = start[s->lists];
        c.score = input(rows, 1, s->bound);
        c.target = input_vector(rows, 1);
        for (int32_t r = 0; r < rows; r++)
            twin(c.target)[r] = fmax(0, twin(c.target)[r] - 0.5);
        rig_settle();
        c.loss = input_vector(1, 1);
        c.score_grad = output(rows, 1);
        for (int32_t l = 0; l < s->lists; l++)
            listwise_reference(&c, start[l], lengths[l]);
        CHECK(listwise_loss(&c));
    }
}

KERNEL_TEST(test_logistic) {
    static const struct {
        int32_t rows;
        double bound;
    } cases[] = {{0, 1}, {1, 1}, {17, 3}, {33, 200}, {9001, 3}};
    EACH_CASE(s, cases) {
        for (int label = 0; label < 2; label++) {
            rig_begin(gaps, "logistic %d, label %d", s->rows, label);
            wm_matrix logit = input(s->rows, 1, s->bound), grad = output(s->rows, 1);
            float *loss = input_vector(1, 1);
            for (int32_t r = 0; r < s->rows; r++) {
                *twin(loss) += 0.5 * softplus(label ? -AT(logit, r, 0) : AT(logit, r, 0));
                AT(grad, r, 0) = 0.5 * (sigmoid(AT(logit, r, 0)) - label);
            }
            CHECK(logistic(loss, grad, logit, label, 0.5F));
        }
    }
}
