#include "base/keeper.h"

void *wm_keep(wm_keeper *keeper, void *memory) {
    wm_push(keeper, memory);
    return memory;
}

wm_sparse wm_keep_sparse(wm_keeper *keeper, wm_sparse matrix) {
    wm_keep(keeper, (void *)matrix.start);
    wm_keep(keeper, (void *)matrix.index);
    wm_keep(keeper, (void *)matrix.weight);
    return matrix;
}

void wm_keeper_clear(wm_keeper *keeper) {
    for (size_t i = 0; i < keeper->count; i++)
        free(keeper->at[i]);
    free(keeper->at);
    *keeper = (wm_keeper){0};
}
