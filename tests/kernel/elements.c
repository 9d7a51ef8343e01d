/* The kernels that work element by element, or within a row. */
#include "kernel/cases.h"
#include "kernel/rig.h"

typedef struct {
    int32_t rows, cols;
    enum { APART, IN_PLACE, REPEATED } first_input;
} shape;

static const shape shapes[] = {{0, 3},           {1, 1},   {5, 7},    {3, 16},
                               {2, 1031},        {700, 1}, {270, 65}, {9, 33, IN_PLACE},
                               {9, 33, REPEATED}};

#define EACH_ELEMENT(matrix)                    \
    for (int32_t r = 0; r < (matrix).rows; r++) \
        for (int32_t c = 0; c < (matrix).cols; c++)

static wm_matrix first_input(const shape *s, double bound) {
    return (s->first_input == REPEATED ? repeated_input : input)(s->rows, s->cols, bound);
}

static wm_matrix output_for(const shape *s, wm_matrix first) {
    return s->first_input == IN_PLACE ? first : output(s->rows, s->cols);
}

KERNEL_TEST(test_fill) {
    EACH_CASE(s, shapes) {
        rig_begin(gaps, "fill %d x %d", s->rows, s->cols);
        wm_matrix out = output(s->rows, s->cols);
        EACH_ELEMENT(out) {
            AT(out, r, c) = -2.5;
        }
        CHECK(fill(out, -2.5F));
    }
}

KERNEL_TEST(test_combine) {
    EACH_CASE(s, shapes) {
        for (int variant = 0; variant < 2 * (WM_MULTIPLY + 1); variant++) {
            wm_combination how = variant / 2;
            bool swapped = variant % 2;
            rig_begin(gaps, "combine %td, variant %d", s - shapes, variant);
            wm_matrix a = first_input(s, 2), b = input(s->rows, s->cols, 2), out = output_for(s, a);
            EACH_ELEMENT(out) {
                double x = AT(a, r, c), y = AT(b, r, c);
                AT(out, r, c) = how == WM_ADD ? x + y : x * y;
            }
            CHECK(combine(out, swapped ? b : a, swapped ? a : b, how));
        }
    }
}

static double activation(wm_activation function, double x, double slope) {
    switch (function) {
    case WM_RELU:
        return fmax(x, 0);
    case WM_PRELU:
        return x > 0 ? x : slope * x;
    case WM_SIGMOID:
        return sigmoid(x);
    case WM_TANH:
        return tanh(x);
    case WM_GELU:
        return x / 2 * (1 + tanh(sqrt(2 / G_PI) * (x + 0.044715 * x * x * x)));
    default:
        return x;
    }
}

/* A difference that stays on x's side of the kink at 0. */
static double derivative(wm_activation function, double x, double slope) {
    double step = x > 0 ? 1e-7 : -1e-7;
    return (activation(function, x + step, slope) - activation(function, x, slope)) / step;
}

static double factor_at(const wm_unary *unary, int32_t element) {
    return unary->gain * wm_dropout_scale(unary->key, element, unary->dropout);
}

static void check_activation(const shape *s, wm_unary unary, double bound) {
    bool prelu = unary.function == WM_PRELU;
    unary.slope = prelu ? input_vector(1, 1) : NULL;
    double slope = prelu ? *twin(unary.slope) : 0;

    wm_matrix x = first_input(s, bound), out = output_for(s, x);
    EACH_ELEMENT(out) {
        AT(out, r, c) =
            factor_at(&unary, r * s->cols + c) * activation(unary.function, AT(x, r, c), slope);
    }
    CHECK(activate(out, x, &unary));

    wm_matrix out_grad = first_input(s, 1), x_grad = output_for(s, out_grad);
    float *slope_grad = prelu ? input_vector(1, 1) : NULL;
    EACH_ELEMENT(x_grad) {
        double grad = AT(out_grad, r, c) * factor_at(&unary, r * s->cols + c);
        AT(x_grad, r, c) = grad * derivative(unary.function, AT(x, r, c), slope);
        if (prelu)
            *twin(slope_grad) += grad * fmin(AT(x, r, c), 0);
    }
    CHECK(activate_back(x_grad, out_grad, x, &unary, slope_grad));
}

KERNEL_TEST(test_activate) {
    EACH_CASE(s, shapes) {
        for (wm_activation function = WM_IDENTITY; function <= WM_GELU; function++) {
            rig_begin(gaps, "activate %td, function %d", s - shapes, function);
            check_activation(s, (wm_unary){function, 1}, s->rows == 5 ? 200 : 3);
            rig_begin(gaps, "activate %td, function %d, dropout", s - shapes, function);
            check_activation(s, (wm_unary){function, 0.5F, 0.3F, 0x9abcdef1}, 3);
        }
    }
}

static void adam_reference(const wm_update *update, wm_adam adam) {
    double *value = twin(update->value), *grad = twin(update->grad);
    double *mean = twin(update->mean), *square = twin(update->square);
    EACH_ELEMENT(*update) {
        int32_t i = (update->which ? host(update->which)[r] : r) * update->cols + c;
        double *own = grad + (size_t)r * update->cols + c;
        mean[i] = 0.9 * mean[i] + 0.1 * *own;
        square[i] = 0.999 * square[i] + 0.001 * *own * *own;
        value[i] = adam.keep * value[i] -
                   adam.step_size * mean[i] / (sqrt(square[i]) * adam.square_scale + 1e-8);
        *own = 0;
    }
}

/* `count` parameters end to end, of which every other one has only some rows updated. */
static void check_adam(int count, int32_t rows, int32_t cols) {
    int32_t size = (rows + 2) * cols, total = count * size;
    float *value = input_vector(total, 1), *grad = input_vector(total, 1);
    float *mean = input_vector(total, 1), *square = input_vector(total, 0.01);
    for (int32_t i = 0; i < total; i++)
        twin(square)[i] = fabs(twin(square)[i]);
    rig_settle();
    const int32_t *which = distinct(rows, rows + 2);
    wm_adam adam = {0.1F, 1.5F, 0.99F};
    g_autofree wm_update *updates = g_new0(wm_update, count + 1);
    for (int32_t p = 0, first = 0; p < count; p++, first += size) {
        updates[p] =
            (wm_update){value + first,         grad + first, mean + first,        square + first,
                        p % 5 == 2 ? 0 : rows, cols,         p % 2 ? which : NULL};
        adam_reference(&updates[p], adam);
    }
    CHECK(adam(updates, count, &adam));
}

KERNEL_TEST(test_adam) {
    static const struct {
        int32_t count, rows, cols;
    } cases[] = {{0, 1, 1},    {2, 0, 4},    {1, 1, 1},  {4, 7, 33},
                 {2, 301, 70}, {2, 1, 2050}, {150, 3, 5}};
    EACH_CASE(c, cases) {
        rig_begin(gaps, "adam, %d of %d x %d", c->count, c->rows, c->cols);
        check_adam(c->count, c->rows, c->cols);
    }
}
