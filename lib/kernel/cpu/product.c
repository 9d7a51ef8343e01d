/* Dense and sparse products. OpenBLAS runs on one thread, and the work is divided here. */
#include "kernel/cpu/panels.h"

#include <cblas.h>

static int32_t depth_of(const wm_product *p) {
    return p->transpose_a ? p->a.rows : p->a.cols;
}

static wm_matrix part_of(wm_matrix m, bool by_columns, range part) {
    return (by_columns ? wm_column_range : wm_row_range)(m, part.first, part.count);
}

static float element(wm_matrix m, bool transpose, int32_t row, int32_t col) {
    return transpose ? wm_row(m, col)[row] : wm_row(m, row)[col];
}

/* Whether b is one column that lies in one piece, or is made of rows that do. */
static bool is_dot_products(const wm_product *p) {
    return p->out.cols == 1 && !p->transpose_a && (p->transpose_b || p->b.stride == 1);
}

static bool is_row_sums(const wm_product *p) {
    return !p->transpose_b && (p->out.rows == 1 || depth_of(p) == 1);
}

/* BLAS is slow with a side of 1, and cannot take a stride of 0. Adds to `out`. */
static void add_thin_product(const wm_product *p) {
    int32_t depth = depth_of(p);
    for (int32_t r = 0; r < p->out.rows; r++) {
        float *out = wm_row(p->out, r);
        if (is_dot_products(p))
            out[0] += dot(wm_row(p->a, r), p->b.at, depth);
        else if (!p->transpose_b)
            for (int32_t k = 0; k < depth; k++)
                add_scaled(out, element(p->a, p->transpose_a, r, k), wm_row(p->b, k), p->out.cols);
        else
            for (int32_t c = 0; c < p->out.cols; c++)
                for (int32_t k = 0; k < depth; k++)
                    out[c] += element(p->a, p->transpose_a, r, k) * wm_row(p->b, c)[k];
    }
}

/* Block by block, each with panels that fit in the second-level cache. */
static void multiply_by_panels(const wm_product *p) {
    enum { MOST_DEPTH = 256, PANEL_FLOATS = 1 << 15 };
    int32_t depth = depth_of(p), layers = (depth + MOST_DEPTH - 1) / MOST_DEPTH;
    int32_t step = (depth + layers - 1) / layers;
    int32_t width = PANEL_FLOATS / step / PANEL_WIDTH * PANEL_WIDTH;
    float *memory = cpu_scratch(FOR_PANELS, PANEL_FLOATS);
    for (int32_t column = 0; column < p->out.cols; column += width) {
        range columns = {column, MIN(width, p->out.cols - column)};
        wm_matrix out = part_of(p->out, true, columns), b = part_of(p->b, !p->transpose_b, columns);
        wm_matrix start = {p->bias ? (float *)p->bias + column : NULL, out.rows, out.cols, 0};
        for (int32_t k = 0; k < depth; k += step) {
            range layer = {k, MIN(step, depth - k)};
            panels packed = panels_pack(memory, part_of(b, p->transpose_b, layer), p->transpose_b);
            panels_multiply(out, part_of(p->a, true, layer), packed, p->add || k ? out : start);
        }
    }
}

/* Panels are made for wide vectors, and read the left factor along its rows. */
static bool suits_panels(const wm_product *p) {
    return LANES >= 8 && !p->transpose_a && p->out.cols >= PANEL_WIDTH;
}

void cpu_product_here(const wm_product *p) {
    if (!size_of(p->out))
        return;
    bool thin =
        is_dot_products(p) || is_row_sums(p) || !p->a.stride || !p->b.stride || !depth_of(p);
    if (!thin && suits_panels(p)) {
        multiply_by_panels(p);
        return;
    }
    for (int32_t r = 0; p->bias && r < p->out.rows; r++)
        set_scaled(wm_row(p->out, r), 1, p->bias, p->out.cols);
    bool adds = p->add || p->bias;
    if (thin && !adds)
        clear_rows(p->out);
    if (thin)
        add_thin_product(p);
    else
        cblas_sgemm(CblasRowMajor, p->transpose_a ? CblasTrans : CblasNoTrans,
                    p->transpose_b ? CblasTrans : CblasNoTrans, p->out.rows, p->out.cols,
                    depth_of(p), 1, p->a.at, p->a.stride, p->b.at, p->b.stride, adds, p->out.at,
                    p->out.stride);
}

static void multiply_rows(const wm_product *p, range rows) {
    wm_product part = *p;
    part.out = part_of(p->out, false, rows);
    part.a = part_of(p->a, p->transpose_a, rows);
    cpu_product_here(&part);
}

static void multiply_columns(const wm_product *p, range columns) {
    wm_product part = *p;
    part.out = part_of(p->out, true, columns);
    part.b = part_of(p->b, !p->transpose_b, columns);
    part.bias = p->bias ? p->bias + columns.first : NULL;
    cpu_product_here(&part);
}

/* For a small result of long factors, such as a weight's gradient: each thread reads only its own
 * rows of both, which are those that it wrote. */
static void multiply_by_depth(const wm_product *p) {
    wm_matrix all = partial_sums_new(size_of(p->out));
    if (!p->add)
        clear_rows(p->out);
#pragma omp parallel
    {
        range depth = thread_share(depth_of(p), 1);
        wm_product part = *p;
        part.out = (wm_matrix){partial_sums(all), p->out.rows, p->out.cols, p->out.cols};
        part.a = part_of(p->a, !p->transpose_a, depth);
        part.b = part_of(p->b, p->transpose_b, depth);
        part.add = true;
        cpu_product_here(&part);
        add_partial_sums(p->out, all, 1);
    }
}

void cpu_product(const wm_product *p) {
    int32_t depth = depth_of(p);
    bool shared = size_of(p->out) * depth > (size_t)8 * PARALLEL_WORK;
    if (shared && !p->bias && depth > 2 * MAX(p->out.rows, p->out.cols)) {
        multiply_by_depth(p);
        return;
    }
#pragma omp parallel if (shared)
    if (p->out.rows >= p->out.cols)
        multiply_rows(p, thread_share(p->out.rows, 1));
    else
        multiply_columns(p, thread_share(p->out.cols, 16));
}

/* With `width`, in vectors, a constant, the sums stay in registers. */
WM_ELEMENT void sum_entries(int width, float *out, const wm_sparse_product *p, int32_t row,
                            int32_t column) {
    vector sum[8];
    for (int v = 0; v < width; v++)
        sum[v] = p->add ? ((vector *)out)[v] : (vector){0};
    for (int32_t e = p->matrix.start[row]; e < p->matrix.start[row + 1]; e++) {
        const vector *x = (const vector *)(wm_row(p->x, p->matrix.index[e]) + column);
        float weight = p->matrix.weight ? p->matrix.weight[e] : 1;
        for (int v = 0; v < width; v++)
            sum[v] += weight * x[v];
    }
    for (int v = 0; v < width; v++)
        ((vector *)out)[v] = sum[v];
}

static void multiply_sparse_row(const wm_sparse_product *p, int32_t row) {
    float *out = wm_row(p->out, p->target ? p->target[row] : row);
    int32_t done = 0, cols = p->out.cols;
    for (; done + 8 * LANES <= cols; done += 8 * LANES)
        sum_entries(8, out + done, p, row, done);
    for (; done + 4 * LANES <= cols; done += 4 * LANES)
        sum_entries(4, out + done, p, row, done);
    for (; done + LANES <= cols; done += LANES)
        sum_entries(1, out + done, p, row, done);
    for (; done < cols; done++) {
        float sum = p->add ? out[done] : 0;
        for (int32_t e = p->matrix.start[row]; e < p->matrix.start[row + 1]; e++)
            sum += (p->matrix.weight ? p->matrix.weight[e] : 1) *
                   wm_row(p->x, p->matrix.index[e])[done];
        out[done] = sum;
    }
}

/* The first row of a thread's share, by entries and rows together, since rows differ in length. */
static int32_t balanced_row(wm_sparse matrix, int thread) {
    int64_t total = (int64_t)matrix.start[matrix.rows] - matrix.start[0] + matrix.rows;
    int64_t wanted = matrix.start[0] + total * thread / omp_get_num_threads();
    int32_t low = 0, high = matrix.rows;
    while (low < high) {
        int32_t middle = low + (high - low) / 2;
        if ((int64_t)matrix.start[middle] + middle < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void cpu_sparse_product(const wm_sparse_product *p) {
    if (!p->matrix.rows)
        return;
    size_t work = ((size_t)p->matrix.start[p->matrix.rows] + p->matrix.rows) * p->out.cols;
#pragma omp parallel if (work > PARALLEL_WORK)
    {
        int32_t end = balanced_row(p->matrix, omp_get_thread_num() + 1);
        for (int32_t row = balanced_row(p->matrix, omp_get_thread_num()); row < end; row++)
            multiply_sparse_row(p, row);
    }
}
