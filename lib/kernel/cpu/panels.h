/* Products with a right-hand factor that is laid out in panels as wide as a register tile. BLAS
 * lays out both factors on every call and clears its result in a pass of its own, which is a third
 * of the cost for a narrow layer, and most of it for a step of a recurrent one. */
#pragma once

#include "kernel/cpu/cpu.h"

enum { PANEL_WIDTH = 2 * LANES, STRIP_ROWS = 6 };

/* Panel p holds columns p PANEL_WIDTH onward, as [depth x PANEL_WIDTH], padded with zeros. */
typedef struct {
    float *at;
    int32_t depth, cols;
} panels;

static inline size_t panels_size(int32_t depth, int32_t cols) {
    return (size_t)depth * ((cols + PANEL_WIDTH - 1) / PANEL_WIDTH) * PANEL_WIDTH;
}

/* Lays out b, or its transpose, at `at`. */
panels panels_pack(float *at, wm_matrix b, bool transpose);

/* out = a b, plus the rows of `start` unless that is absent. */
void panels_multiply(wm_matrix out, wm_matrix a, panels b, wm_matrix start);
