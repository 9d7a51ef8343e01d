#include "kernel/cpu/panels.h"

#ifdef __SSE__
#include <xmmintrin.h>
#endif

enum { MOST_PANELS = 4 };

/* The column must start a panel. */
static panels panels_from(panels whole, int32_t column) {
    return (panels){whole.at + (size_t)column * whole.depth, whole.depth, whole.cols - column};
}

static void pack_columns(float *panel, wm_matrix b) {
    for (int32_t k = 0; k < b.rows; k++, panel += PANEL_WIDTH)
        if (b.cols == PANEL_WIDTH)
            memcpy(panel, wm_row(b, k), PANEL_WIDTH * sizeof(float));
        else
            memcpy(panel, wm_row(b, k), b.cols * sizeof(float));
}

static void pack_rows(float *panel, wm_matrix b) {
    int32_t j = 0;
#ifdef __SSE__
    for (; j + 4 <= b.rows && b.cols % 4 == 0; j += 4)
        for (size_t k = 0; k < (size_t)b.cols; k += 4) {
            __m128 block[4];
            for (int i = 0; i < 4; i++)
                block[i] = _mm_loadu_ps(wm_row(b, j + i) + k);
            _MM_TRANSPOSE4_PS(block[0], block[1], block[2], block[3]);
            for (int i = 0; i < 4; i++)
                _mm_storeu_ps(panel + (k + i) * PANEL_WIDTH + j, block[i]);
        }
#endif
    for (; j < b.rows; j++)
        for (size_t k = 0; k < (size_t)b.cols; k++)
            panel[k * PANEL_WIDTH + j] = wm_row(b, j)[k];
}

panels panels_pack(float *at, wm_matrix b, bool transpose) {
    panels packed = {at, transpose ? b.cols : b.rows, transpose ? b.rows : b.cols};
    for (int32_t first = 0; first < packed.cols; first += PANEL_WIDTH) {
        int32_t width = MIN(PANEL_WIDTH, packed.cols - first);
        float *panel = at + (size_t)first * packed.depth;
        if (width < PANEL_WIDTH)
            memset(panel, 0, panels_size(packed.depth, width) * sizeof(float));
        if (transpose)
            pack_rows(panel, wm_row_range(b, first, width));
        else
            pack_columns(panel, wm_column_range(b, first, width));
    }
    return packed;
}

/* A tile of `rows` rows by `width` panels. With both constant, its sums stay in registers. */
WM_ELEMENT void multiply_tile(int rows, int width, wm_matrix out, wm_matrix a, panels b,
                              wm_matrix start) {
    vector sum[STRIP_ROWS][2 * MOST_PANELS];
    for (int r = 0; r < rows; r++)
        for (int v = 0; v < 2 * width; v++)
            sum[r][v] = start.at ? ((const vector *)wm_row(start, r))[v] : (vector){0};
    const vector *panel = (const vector *)b.at;
    for (int32_t k = 0; k < b.depth; k++, panel += 2)
        for (int r = 0; r < rows; r++)
            for (int v = 0; v < 2 * width; v++)
                sum[r][v] += wm_row(a, r)[k] * panel[(size_t)(v / 2) * 2 * b.depth + v % 2];
    for (int r = 0; r < rows; r++)
        for (int v = 0; v < 2 * width; v++)
            ((vector *)wm_row(out, r))[v] = sum[r][v];
}

static wm_matrix part_of(wm_matrix m, int32_t row, int32_t column) {
    return m.at ? (wm_matrix){wm_row(m, row) + column, m.rows - row, m.cols - column, m.stride} : m;
}

/* As many whole tiles as fit, from a column on. Returns the column after them. */
WM_ELEMENT int32_t multiply_tiles(int rows, int width, int32_t column, wm_matrix out, wm_matrix a,
                                  panels b, wm_matrix start) {
    for (; column + width * PANEL_WIDTH <= b.cols; column += width * PANEL_WIDTH)
        multiply_tile(rows, width, part_of(out, 0, column), a, panels_from(b, column),
                      part_of(start, 0, column));
    return column;
}

/* Few rows make too few sums to keep the multipliers busy, so their tiles are wider. */
WM_ELEMENT void multiply_strip(int rows, wm_matrix out, wm_matrix a, panels b, wm_matrix start) {
    int width = rows == 1 ? MOST_PANELS : rows == 2 ? 2 : 1;
    int32_t column = width > 1 ? multiply_tiles(rows, width, 0, out, a, b, start) : 0;
    multiply_tiles(rows, 1, column, out, a, b, start);
}

/* Only the whole panels of b. */
static void multiply_strips(wm_matrix out, wm_matrix a, panels b, wm_matrix start) {
    while (out.rows > 0) {
        int strips = (out.rows + STRIP_ROWS - 1) / STRIP_ROWS,
            rows = (out.rows + strips - 1) / strips;
        switch (rows) {
#define STRIP_OF(n)                          \
    case n:                                  \
        multiply_strip(n, out, a, b, start); \
        break
            STRIP_OF(1);
            STRIP_OF(2);
            STRIP_OF(3);
            STRIP_OF(4);
            STRIP_OF(5);
        default:
            multiply_strip(STRIP_ROWS, out, a, b, start);
        }
        out = part_of(out, rows, 0);
        a = part_of(a, rows, 0);
        start = part_of(start, rows, 0);
    }
}

/* The last panel's padding must not reach `out`. */
static void multiply_narrow_panel(wm_matrix out, wm_matrix a, panels b, wm_matrix start) {
    float padded[STRIP_ROWS * PANEL_WIDTH] = {0};
    b.cols = PANEL_WIDTH;
    for (int32_t first = 0; first < out.rows; first += STRIP_ROWS) {
        wm_matrix tile = {padded, MIN(STRIP_ROWS, out.rows - first), PANEL_WIDTH, PANEL_WIDTH};
        for (int32_t r = 0; r < tile.rows && start.at; r++)
            memcpy(wm_row(tile, r), wm_row(start, first + r), out.cols * sizeof(float));
        multiply_strips(tile, part_of(a, first, 0), b, start.at ? tile : start);
        for (int32_t r = 0; r < tile.rows; r++)
            memcpy(wm_row(out, first + r), wm_row(tile, r), out.cols * sizeof(float));
    }
}

void panels_multiply(wm_matrix out, wm_matrix a, panels b, wm_matrix start) {
    int32_t whole = b.cols / PANEL_WIDTH * PANEL_WIDTH;
    multiply_strips(out, a, b, start);
    if (whole < b.cols)
        multiply_narrow_panel(part_of(out, 0, whole), a, panels_from(b, whole),
                              part_of(start, 0, whole));
}
