/* Products with a right-hand factor that is laid out once, in panels as wide as a register tile.
 * BLAS lays out both factors on every call, which is most of the cost when the left one has few
 * rows, as in a step of a recurrent layer. */
#pragma once

#include "kernel/cpu/cpu.h"

enum { PANEL_WIDTH = 2 * LANES };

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
