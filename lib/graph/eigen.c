#include "graph/eigen.h"

#include "base/memory.h"
#include "base/progress.h"
#include "base/sparse.h"
#include "base/threads.h"

#include <lapacke.h>

enum { SPARE_COLUMNS = 12, LINE_FLOATS = 16, STRIP_COLUMNS = 64, MOST_SHIFTS = 8 };
static const double RIDGE = 1e-5;
static const double ROUNDING = 1e-6; /* what sums of floats may be off by, relative to their size */

typedef struct {
    const wm_backend *backend;
    wm_sparse outer, inner;
    int width;
    wm_matrix basis, image; /* [rows x width] */
    wm_matrix intermediate; /* [inner.rows x STRIP_COLUMNS] */
    wm_matrix strip;        /* [rows x STRIP_COLUMNS], only for powers above 1 */
    wm_matrix square;       /* [width x width] */
    float *host;            /* a copy of `square` */
    double *small;          /* [width x width], column-major */
} subspace;

static void swap_roles(subspace *s) {
    wm_matrix held = s->basis;
    s->basis = s->image;
    s->image = held;
}

/* image = matrix^power basis, a strip of columns at a time to save memory and stay in the cache. */
static void apply_matrix(subspace *s, int power) {
    for (int32_t first = 0; first < s->width; first += STRIP_COLUMNS) {
        int32_t count = MIN(STRIP_COLUMNS, s->width - first);
        wm_matrix intermediate = wm_column_range(s->intermediate, 0, count);
        wm_matrix from = wm_column_range(s->basis, first, count);
        for (int left = power - 1; left >= 0; left--) {
            wm_matrix to = left ? wm_column_range(s->strip, 0, count)
                                : wm_column_range(s->image, first, count);
            s->backend->sparse_product(&(wm_sparse_product){intermediate, from, s->inner});
            s->backend->sparse_product(&(wm_sparse_product){to, intermediate, s->outer});
            from = to;
        }
    }
}

/* host = basis' other */
static void project(subspace *s, wm_matrix other) {
    s->backend->product(
        &(wm_product){s->square, s->basis, other, .transpose_a = true, .precise = true});
    s->backend->download(s->host, s->square.at, sizeof(float) * s->width * s->width);
}

/* basis = basis host', for the first `columns` rows of `host`. */
static void recombine(subspace *s, int32_t columns) {
    s->backend->upload(s->square.at, s->host, sizeof(float) * columns * s->width);
    s->image.cols = s->image.stride = columns;
    s->backend->product(&(wm_product){s->image, s->basis, wm_row_range(s->square, 0, columns),
                                      .transpose_b = true, .precise = true});
    swap_roles(s);
}

/* Cholesky QR. Shifting the diagonal lets it pass where columns depend on each other, as they do
 * when the matrix's rank is below the width: such columns shrink to zero instead. */
static bool orthonormalise(subspace *s) {
    int n = s->width, info = 1;
    project(s, s->basis);
    g_autofree double *scale = wm_new(double, n);
    for (int i = 0; i < n; i++)
        scale[i] = s->host[i * n + i] > 0 ? 1 / sqrt((double)s->host[i * n + i]) : 0;
    for (int attempt = 0; info && attempt < MOST_SHIFTS; attempt++) {
        double shift = ROUNDING * pow(10, attempt);
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                s->small[i * n + j] = scale[i] * s->host[i * n + j] * scale[j] + shift * (i == j);
        info = LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', n, s->small, n);
    }
    if (!info)
        info = LAPACKE_dtrtri_work(LAPACK_COL_MAJOR, 'U', 'N', n, s->small, n);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            s->host[i * n + j] = j <= i ? (float)(s->small[i * n + j] * scale[j]) : 0;
    recombine(s, n);
    return !info;
}

/* Rayleigh-Ritz, given the matrix projected on an orthonormal basis. It turns the basis into the
 * first `columns` of its combinations, each scaled by a function of its eigenvalue. */
static bool rotate(subspace *s, int32_t columns, double (*length_of)(double value)) {
    int n = s->width, work_size = 1 + 6 * n + 2 * n * n, int_work_size = 3 + 5 * n;
    for (int i = 0; i < n * n; i++)
        s->small[i] = s->host[i];
    g_autofree double *values = wm_new(double, n);
    g_autofree double *work = wm_new(double, work_size);
    g_autofree lapack_int *int_work = wm_new(lapack_int, int_work_size);
    /* The plain call allocates for itself, and reports a failure on standard output. */
    int info = LAPACKE_dsyevd_work(LAPACK_COL_MAJOR, 'V', 'U', n, s->small, n, values, work,
                                   work_size, int_work, int_work_size);
    double least = fmax(RIDGE / 2, ROUNDING * values[n - 1]);
    for (int c = 0, pair = n - 1; c < columns; c++, pair--) {
        double length = !info && values[pair] > least ? length_of(values[pair]) : 0;
        for (int j = 0; j < n; j++)
            s->host[c * n + j] = (float)(length * s->small[pair * n + j]);
    }
    recombine(s, columns);
    return !info;
}

static double factor_length(double value) {
    return sqrt(value - RIDGE / 2);
}

static double inverse_root(double value) {
    return 1 / sqrt(value);
}

static bool extract_factor(subspace *s, int32_t columns) {
    apply_matrix(s, 1);
    project(s, s->image);
    return rotate(s, columns, factor_length);
}

static wm_sparse move_to_device(const wm_backend *backend, wm_sparse *host) {
    wm_sparse moved = wm_device_sparse(backend, *host);
    wm_sparse_clear(host);
    return moved;
}

static wm_matrix random_basis(const wm_backend *backend, int32_t rows, int32_t width,
                              wm_random random) {
    g_autofree float *values = wm_new(float, (size_t)rows *width);
    WM_SHARED_FOR (r, rows) {
        wm_random own = wm_random_after(random, (size_t)r * width);
        for (size_t i = (size_t)r * width; i < (r + (size_t)1) * width; i++)
            values[i] = (float)wm_random_uniform(&own) - 0.5F;
    }
    return wm_device_matrix(backend, rows, width, values);
}

static subspace subspace_new(const wm_backend *backend, wm_symmetric *matrix, int32_t width,
                             wm_random random) {
    int32_t rows = matrix->outer.rows;
    subspace s = {backend, .width = MIN(rows, width)};
    s.outer = move_to_device(backend, &matrix->outer);
    s.inner = move_to_device(backend, &matrix->inner);
    s.basis = random_basis(backend, rows, s.width, random);
    s.image = wm_device_matrix(backend, rows, s.width, NULL);
    s.intermediate = wm_device_matrix(backend, s.inner.rows, STRIP_COLUMNS, NULL);
    s.square = wm_device_matrix(backend, s.width, s.width, NULL);
    s.host = wm_new(float, (size_t)s.width *s.width);
    s.small = wm_new(double, (size_t)s.width *s.width);
    return s;
}

/* Returns the basis, padded with zeros to `rank` columns. */
static float *subspace_finish(subspace *s, int32_t rank) {
    wm_device_sparse_release(s->backend, s->outer);
    wm_device_sparse_release(s->backend, s->inner);
    s->backend->release(s->image.at);
    s->backend->release(s->intermediate.at);
    s->backend->release(s->strip.at);
    s->backend->release(s->square.at);
    free(s->host);
    free(s->small);

    size_t rows = s->basis.rows, columns = MIN(s->basis.cols, rank);
    float *factor = wm_new(float, rows *rank);
    s->backend->download(factor, s->basis.at, sizeof(float) * rows * columns);
    s->backend->release(s->basis.at);
    for (size_t r = rows; columns < (size_t)rank && r-- > 0;) {
        memmove(factor + r * rank, factor + r * columns, sizeof(float) * columns);
        memset(factor + r * rank + columns, 0, sizeof(float) * (rank - columns));
    }
    return factor;
}

float *wm_factorise(const wm_backend *backend, wm_symmetric *matrix, int32_t rank,
                    int32_t iterations, wm_random random, GError **error) {
    /* Iteration favours the eigenvalues that are largest in size, and up to half may be negative.
     */
    int32_t wanted = rank + (matrix->indefinite ? rank : rank / 5) + SPARE_COLUMNS;
    subspace s = subspace_new(backend, matrix,
                              (wanted + LINE_FLOATS - 1) / LINE_FLOATS * LINE_FLOATS, random);
    bool solved = true;
    for (int32_t i = 0; solved && i < iterations; i++) {
        apply_matrix(&s, 1);
        swap_roles(&s);
        solved = orthonormalise(&s);
        wm_progress("factorising", i + 1, iterations);
    }
    /* One pass leaves a basis fit for iterating; with a shift, it takes three to be orthonormal. */
    for (int pass = 2; solved && pass <= 3; pass++)
        solved = orthonormalise(&s);
    solved = solved && extract_factor(&s, MIN(rank, s.width));
    g_autofree float *factor = subspace_finish(&s, rank);
    if (!wm_backend_check(backend, error))
        return NULL;
    if (!solved)
        wm_fail(error, "the factorisation broke down; try another --seed");
    return solved ? g_steal_pointer(&factor) : NULL;
}

static void resize_image(subspace *s, int32_t rows) {
    s->backend->release(s->image.at);
    s->image = wm_device_matrix(s->backend, rows, s->width, NULL);
}

float *wm_singular_vectors(const wm_backend *backend, wm_sparse *matrix, int32_t columns,
                           int32_t rank, wm_random random) {
    /* A higher power between passes would lose the smaller eigenvalues to rounding. */
    enum { PASSES = 2, POWER = 3 };
    if (!matrix->rows || !rank)
        return wm_new(float, (size_t)columns *rank);
    wm_symmetric gram = {*matrix, wm_sparse_transpose(*matrix, columns)};
    *matrix = (wm_sparse){0};
    subspace s = subspace_new(backend, &gram, rank, random);
    s.strip = wm_device_matrix(backend, s.outer.rows, STRIP_COLUMNS, NULL);
    for (int pass = 0; pass < PASSES; pass++) {
        apply_matrix(&s, POWER);
        swap_roles(&s);
        orthonormalise(&s);
    }
    /* From the left vectors' space to the right's, whose Gram matrix is the projected one. */
    resize_image(&s, columns);
    backend->sparse_product(&(wm_sparse_product){s.image, s.basis, s.inner});
    swap_roles(&s);
    resize_image(&s, columns);
    project(&s, s.basis);
    rotate(&s, s.width, inverse_root);
    return subspace_finish(&s, rank);
}
