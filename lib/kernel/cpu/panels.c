#include "kernel/cpu/panels.h"

#ifdef __SSE__
#include <xmmintrin.h>
#endif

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

/* With `rows` a constant, the sums stay in registers. */
WM_ELEMENT void multiply_tile(int rows, wm_matrix out, wm_matrix a, panels b, wm_matrix start) {
    vector sum[TILE_ROWS][2];
    for (int r = 0; r < rows; r++)
        for (int half = 0; half < 2; half++)
            sum[r][half] = start.at ? ((const vector *)wm_row(start, r))[half] : (vector){0};
    const vector *panel = (const vector *)b.at;
    for (int32_t k = 0; k < b.depth; k++, panel += 2) {
        vector left = panel[0], right = panel[1];
        for (int r = 0; r < rows; r++) {
            sum[r][0] += wm_row(a, r)[k] * left;
            sum[r][1] += wm_row(a, r)[k] * right;
        }
    }
    for (int r = 0; r < rows; r++)
        for (int half = 0; half < 2; half++)
            ((vector *)wm_row(out, r))[half] = sum[r][half];
}

static void multiply_full_panel(wm_matrix out, wm_matrix a, panels b, wm_matrix start) {
    while (out.rows > 0) {
        /* Tiles of under four rows cannot keep the multipliers busy, so the last two share. */
        int rows = out.rows > TILE_ROWS + 3 ? TILE_ROWS
                   : out.rows > TILE_ROWS   ? (out.rows + 1) / 2
                                            : out.rows;
        switch (rows) {
#define TILE_OF(n)                          \
    case n:                                 \
        multiply_tile(n, out, a, b, start); \
        break
            TILE_OF(1);
            TILE_OF(2);
            TILE_OF(3);
            TILE_OF(4);
            TILE_OF(5);
        default:
            multiply_tile(TILE_ROWS, out, a, b, start);
        }
        out = wm_row_range(out, rows, out.rows - rows);
        a.at = wm_row(a, rows);
        if (start.at)
            start.at = wm_row(start, rows);
    }
}

/* The last panel's padding must not reach `out`. */
static void multiply_narrow_panel(wm_matrix out, wm_matrix a, panels b, wm_matrix start) {
    float padded[TILE_ROWS * PANEL_WIDTH] = {0};
    for (int32_t first = 0; first < out.rows; first += TILE_ROWS) {
        wm_matrix tile = {padded, MIN(TILE_ROWS, out.rows - first), PANEL_WIDTH, PANEL_WIDTH};
        for (int32_t r = 0; r < tile.rows && start.at; r++)
            memcpy(wm_row(tile, r), wm_row(start, first + r), out.cols * sizeof(float));
        multiply_full_panel(tile, wm_row_range(a, first, tile.rows), b, start.at ? tile : start);
        for (int32_t r = 0; r < tile.rows; r++)
            memcpy(wm_row(out, first + r), wm_row(tile, r), out.cols * sizeof(float));
    }
}

void panels_multiply(wm_matrix out, wm_matrix a, panels b, wm_matrix start) {
    for (int32_t first = 0; first < b.cols; first += PANEL_WIDTH) {
        range columns = {first, MIN(PANEL_WIDTH, b.cols - first)};
        (columns.count == PANEL_WIDTH ? multiply_full_panel : multiply_narrow_panel)(
            wm_column_range(out, first, columns.count), a, panels_range(b, columns),
            start.at ? wm_column_range(start, first, columns.count) : start);
    }
}
