/* Dense and sparse products, and the other kernels that mix rows. */
#include "kernel/cases.h"
#include "kernel/rig.h"

static void product_reference(const wm_product *p) {
    int32_t inner = p->transpose_a ? p->a.rows : p->a.cols;
    const double *a = twin(p->a.at), *b = twin(p->b.at);
    size_t a_row = p->transpose_a ? 1 : p->a.stride, a_step = p->transpose_a ? p->a.stride : 1;
    size_t b_col = p->transpose_b ? p->b.stride : 1, b_step = p->transpose_b ? 1 : p->b.stride;
    for (int32_t r = 0; r < p->out.rows; r++)
        for (int32_t c = 0; c < p->out.cols; c++) {
            double sum = p->add ? AT(p->out, r, c) : p->bias ? twin(p->bias)[c] : 0;
            for (int32_t k = 0; k < inner; k++)
                sum += a[r * a_row + k * a_step] * b[c * b_col + k * b_step];
            AT(p->out, r, c) = sum;
        }
}

static wm_matrix factor(int32_t rows, int32_t cols, bool transposed, bool repeated) {
    return (repeated ? repeated_input : input)(transposed ? cols : rows, transposed ? rows : cols,
                                               1);
}

KERNEL_TEST(test_product) {
    static const struct {
        int32_t rows, cols, inner;
        bool repeat_a, repeat_b;
    } cases[] = {{0, 5, 3},   {4, 5, 0},   {1, 1, 1},       {1, 33, 17},
                 {19, 1, 65}, {7, 15, 1},  {17, 49, 31},    {131, 70, 40},
                 {3, 530, 9}, {9, 8, 700}, {6, 7, 5, true}, {6, 7, 5, false, true}};
    enum { OVERWRITE, ADD, BIAS, MODES };
    EACH_CASE(c, cases) {
        for (int variant = 0; variant < 4 * MODES; variant++) {
            int mode = variant / 4;
            wm_product p = {.transpose_a = variant & 1, .transpose_b = variant & 2};
            rig_begin(gaps, "product %td, transposes %d %d, mode %d", c - cases, p.transpose_a,
                      p.transpose_b, mode);
            p.precise = (variant + gaps) % 3 == 0;
            if (!p.precise)
                rig_allow_tf32();
            p.add = mode == ADD;
            p.out = p.add ? input(c->rows, c->cols, 1) : output(c->rows, c->cols);
            p.a = factor(c->rows, c->inner, p.transpose_a, c->repeat_a);
            p.b = factor(c->inner, c->cols, p.transpose_b, c->repeat_b);
            p.bias = mode == BIAS ? input_vector(c->cols, 1) : NULL;
            product_reference(&p);
            CHECK(product(&p));
        }
    }
}

static void sparse_product_reference(const wm_sparse_product *p) {
    const int32_t *start = host(p->matrix.start), *index = host(p->matrix.index);
    const double *weight = p->matrix.weight ? twin(p->matrix.weight) : NULL;
    for (int32_t r = 0; r < p->matrix.rows; r++) {
        double *out = &AT(p->out, p->target ? host(p->target)[r] : r, 0);
        for (int32_t c = 0; c < p->out.cols && !p->add; c++)
            out[c] = 0;
        for (int32_t e = start[r]; e < start[r + 1]; e++) {
            const double *x = &AT(p->x, index[e], 0);
            for (int32_t c = 0; c < p->out.cols; c++)
                out[c] += (weight ? weight[e] : 1) * x[c];
        }
    }
}

/* Short rows, some of them empty, but for the first and the fourth. */
static wm_sparse random_sparse(int32_t rows, int32_t cols, int32_t long_length, bool weighted) {
    g_autofree int32_t *lengths = g_new0(int32_t, rows + 1);
    for (int32_t r = 0; r < rows; r++)
        lengths[r] = r == 0 || r == 3 ? long_length : wm_random_below(&rig_random, 7);
    const int32_t *start = starts(lengths, rows);
    int32_t entries = host(start)[rows];
    return (wm_sparse){rows, start, random_integers(entries, 0, cols),
                       weighted ? input_vector(entries, 1) : NULL};
}

KERNEL_TEST(test_sparse_product) {
    static const struct {
        int32_t rows, cols, long_length;
        bool repeated;
    } cases[] = {{0, 4},      {1, 1, 0},     {1, 1, 5},   {9, 17, 1100},
                 {70, 64, 3}, {301, 33, 40}, {5, 300, 9}, {6, 20, 4, true}};
    EACH_CASE(c, cases) {
        for (int variant = 0; variant < 8; variant++) {
            bool weighted = variant & 1, targeted = variant & 2;
            rig_begin(gaps, "sparse_product %td, variant %d", c - cases, variant);
            int32_t out_rows = c->rows + (targeted ? 3 : 0);
            wm_sparse_product p = {.add = variant & 4};
            p.out = p.add ? input(out_rows, c->cols, 1) : output(out_rows, c->cols);
            p.x = (c->repeated ? repeated_input : input)(23, c->cols, 1);
            p.matrix = random_sparse(c->rows, p.x.rows, c->long_length, weighted);
            p.target = targeted ? distinct(c->rows, out_rows) : NULL;
            sparse_product_reference(&p);
            CHECK(sparse_product(&p));
        }
    }
}

static const struct {
    int32_t rows, cols;
    bool repeated;
} shapes[] = {{0, 3},    {1, 1},    {1, 40},   {7, 15},    {33, 17},
              {300, 65}, {9001, 1}, {3, 1030}, {2100, 35}, {40, 9, true}};

KERNEL_TEST(test_gather) {
    EACH_CASE(s, shapes) {
        rig_begin(gaps, "gather %d x %d", s->rows, s->cols);
        wm_matrix out = output(s->rows, s->cols);
        wm_matrix x = (s->repeated ? repeated_input : input)(11, s->cols, 1);
        const int32_t *index = random_integers(s->rows, -2, x.rows);
        for (int32_t r = 0; r < s->rows; r++)
            for (int32_t c = 0; c < s->cols; c++)
                AT(out, r, c) = host(index)[r] < 0 ? 0 : AT(x, host(index)[r], c);
        CHECK(gather(out, x, index));
    }
}

KERNEL_TEST(test_sum_rows) {
    EACH_CASE(s, shapes) {
        rig_begin(gaps, "sum_rows %d x %d", s->rows, s->cols);
        float *out = input_vector(s->cols, 1);
        wm_matrix x = (s->repeated ? repeated_input : input)(s->rows, s->cols, 1);
        for (int32_t r = 0; r < s->rows; r++)
            for (int32_t c = 0; c < s->cols; c++)
                twin(out)[c] += 0.25 * AT(x, r, c);
        CHECK(sum_rows(out, x, 0.25F));
    }
}
