#include "nn/arena.h"

enum { LEAST_BLOCK = 1 << 20, ALIGNMENT = 64 };

static void add_block(wm_arena *arena, size_t bytes) {
    arena->used = 0;
    arena->room = MAX(bytes, LEAST_BLOCK);
    wm_push(&arena->blocks, wm_device_alloc(arena->backend, arena->room));
}

void *wm_arena_take(wm_arena *arena, size_t bytes) {
    /* Never a whole number of pages, which would put every tensor on the same cache sets. */
    bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT | ALIGNMENT;
    if (arena->used + bytes > arena->room)
        add_block(arena, bytes);
    void *piece = arena->blocks.at[arena->blocks.count - 1] + arena->used;
    arena->used += bytes;
    arena->taken += bytes;
    return piece;
}

static void release_blocks(wm_arena *arena) {
    for (size_t i = 0; i < arena->blocks.count; i++)
        arena->backend->release(arena->blocks.at[i]);
    arena->blocks.count = 0;
}

void wm_arena_reset(wm_arena *arena) {
    if (arena->blocks.count > 1) {
        release_blocks(arena);
        add_block(arena, arena->taken + MIN(arena->taken, (size_t)256 << 20));
    }
    arena->used = arena->taken = 0;
}

void wm_arena_clear(wm_arena *arena) {
    release_blocks(arena);
    free(arena->blocks.at);
}
