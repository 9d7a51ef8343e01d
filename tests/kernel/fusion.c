/* Gated fusion with LayerNorm, forward and backward. */
#include "kernel/cases.h"
#include "kernel/rig.h"

static void fuse_reference(const wm_fusion *f, int32_t r) {
    int32_t dim = f->out.cols;
    double *normed = &AT(f->normed, r, 0), mean = 0;
    for (int32_t c = 0; c < dim; c++) {
        double a = AT(f->a, r, c), b = AT(f->b, r, c);
        double g = f->gate.at ? sigmoid(AT(f->gate, r, c)) : 0;
        normed[c] = f->gate.at ? g * a + (1 - g) * b : a + b;
        mean += normed[c] / dim;
    }
    for (int32_t c = 0; c < dim; c++)
        normed[c] -= mean;
    double inverse = 1 / sqrt(dot(normed, normed, dim) / dim + 1e-5);
    twin(f->inverse_deviation)[r] = inverse;
    for (int32_t c = 0; c < dim; c++) {
        normed[c] *= inverse;
        AT(f->out, r, c) = twin(f->gain)[c] * normed[c] + twin(f->shift)[c];
    }
}

typedef struct {
    wm_matrix out, a, b, gate;
} gradients;

/* Through the normalisation's whole Jacobian. */
static void fuse_back_reference(const wm_fusion *f, int32_t r, const gradients *grad) {
    int32_t dim = f->out.cols;
    const double *normed = &AT(f->normed, r, 0), *out_grad = &AT(grad->out, r, 0);
    const double *gain = twin(f->gain);
    for (int32_t c = 0; c < dim; c++) {
        double mixed = 0;
        for (int32_t k = 0; k < dim; k++)
            mixed += out_grad[k] * gain[k] * ((k == c) - (1 + normed[k] * normed[c]) / dim);
        mixed *= twin(f->inverse_deviation)[r];
        AT(grad->a, r, c) = AT(grad->b, r, c) = mixed;
        if (f->gate.at) {
            double g = sigmoid(AT(f->gate, r, c));
            AT(grad->a, r, c) *= g;
            AT(grad->b, r, c) *= 1 - g;
            AT(grad->gate, r, c) = mixed * (AT(f->a, r, c) - AT(f->b, r, c)) * g * (1 - g);
        }
    }
}

static void check_fusion(int32_t rows, int32_t dim, bool gated) {
    wm_fusion f = {.a = input(rows, dim, 2), .b = input(rows, dim, 2)};
    f.gate = gated ? input(rows, dim, 3) : (wm_matrix){0};
    f.gain = input_vector(dim, 2);
    f.shift = input_vector(dim, 1);
    f.out = output(rows, dim);
    f.normed = output(rows, dim);
    f.inverse_deviation = output_vector(rows);
    for (int32_t r = 0; r < rows; r++)
        fuse_reference(&f, r);
    CHECK(fuse(&f));

    /* A lone column has no variance, so its gradient is rounding error, much magnified. */
    gradients grad = {input(rows, dim, dim == 1 ? 0 : 1), output(rows, dim), output(rows, dim)};
    grad.gate = gated ? output(rows, dim) : (wm_matrix){0};
    for (int32_t r = 0; r < rows; r++)
        fuse_back_reference(&f, r, &grad);
    CHECK(fuse_back(&f, grad.out, grad.a, grad.b, grad.gate));
}

KERNEL_TEST(test_fuse) {
    static const struct {
        int32_t rows, dim;
    } cases[] = {{0, 8}, {2, 1}, {1, 5}, {9, 31}, {70, 64}, {300, 17}, {3, 300}};
    EACH_CASE(c, cases) {
        for (int gated = 0; gated < 2; gated++) {
            rig_begin(gaps, "fuse %d x %d, gated %d", c->rows, c->dim, gated);
            check_fusion(c->rows, c->dim, gated);
        }
    }
}
