/* Memory that is handed out piece by piece and taken back all at once. */
#pragma once

#include "base/memory.h"
#include "kernel/device.h"

typedef struct {
    const wm_backend *backend;
    WM_VECTOR(char *) blocks;
    size_t used, room; /* of the last block */
    size_t taken;      /* from all of them */
} wm_arena;

/* Aligned to 64 bytes, and not zeroed. */
void *wm_arena_take(wm_arena *arena, size_t bytes);

/* Afterwards one block has room for as much again, and some more. */
void wm_arena_reset(wm_arena *arena);

void wm_arena_clear(wm_arena *arena);
