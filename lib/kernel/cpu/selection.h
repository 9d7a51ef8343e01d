/* Finding a row's best classes, and its truths' ranks, as its scores pass by in tiles. */
#pragma once

#include "kernel/cpu/cpu.h"

/* Some consecutive classes' scores for one row. */
typedef struct {
    int32_t row;
    range classes;
    float *scores;
} tile;

/* Gives -infinity to the classes on the row's list. */
void cpu_shut_out(tile t, wm_sparse lists);

/* For each row, in this order. The first returns the entries of the truths that are classes, each
 * of which then needs its score. Tiles come in order and are destroyed; no score in one is above
 * `largest`. */
range cpu_selection_start(const wm_selection *s, int32_t row);
void cpu_selection_set_truth(const wm_selection *s, int32_t row, int32_t entry, float score);
void cpu_selection_take(const wm_selection *s, tile t, float largest);
void cpu_selection_finish(const wm_selection *s, int32_t row);
