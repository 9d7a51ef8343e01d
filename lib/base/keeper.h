/* Owns the arrays that an object derives, so that they are freed together. Empty when zeroed. */
#pragma once

#include "base/memory.h"
#include "base/rows.h"

typedef WM_VECTOR(void *) wm_keeper;

/* Each takes over malloc'ed memory, and returns it. */
void *wm_keep(wm_keeper *keeper, void *memory);
wm_sparse wm_keep_sparse(wm_keeper *keeper, wm_sparse matrix);

/* `count` zeroed elements. */
#define wm_keep_new(keeper, type, count) ((type *)wm_keep(keeper, wm_new(type, count)))

/* Frees all that is kept, and leaves the keeper empty. */
void wm_keeper_clear(wm_keeper *keeper);
