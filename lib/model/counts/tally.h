/* Sums for the few classes, out of very many, that one query or one row of a table touches.
 * Nothing but making a tally costs time for each class. A tally serves one thread. */
#pragma once

#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Owns its arrays. */
typedef struct {
    int32_t width; /* sums a class: usually a struct of floats, as WM_FLOATS counts them */
    int32_t count, capacity;
    int32_t *place; /* [classes] in `id`, counted from 1; 0 if untouched */
    int32_t *id;    /* [count] in the order first touched */
    float *sums;    /* [(1 + count) x width]; the first row stays zero */
} wm_tally;

#define WM_FLOATS(type) ((int32_t)(sizeof(type) / sizeof(float)))

wm_tally wm_tally_new(int32_t classes, int32_t width);
void wm_tally_clear(wm_tally *tally);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(wm_tally, wm_tally_clear)

/* Makes every class untouched. */
void wm_tally_reset(wm_tally *tally);

/* Forgets each class whose place in `id` has a false `keep`. */
void wm_tally_filter(wm_tally *tally, const bool *keep);

void wm_tally_grow(wm_tally *tally);

/* The sums of id[i]. */
static inline void *wm_tally_row(const wm_tally *tally, int32_t i) {
    return tally->sums + (size_t)(i + 1) * tally->width;
}

/* A class's sums, which start at zero. They move when another class is first touched. */
static inline void *wm_tally_touch(wm_tally *tally, int32_t id) {
    if (!tally->place[id]) {
        if (tally->count == tally->capacity)
            wm_tally_grow(tally);
        tally->id[tally->count] = id;
        tally->place[id] = ++tally->count;
    }
    return wm_tally_row(tally, tally->place[id] - 1);
}

/* A class's sums, or zeros, without touching it. */
static inline const void *wm_tally_peek(const wm_tally *tally, int32_t id) {
    return wm_tally_row(tally, tally->place[id] - 1);
}

/* For a class's first sum. */
static inline void wm_tally_add(wm_tally *tally, int32_t id, float amount) {
    *(float *)wm_tally_touch(tally, id) += amount;
}

static inline float wm_tally_get(const wm_tally *tally, int32_t id) {
    return *(const float *)wm_tally_peek(tally, id);
}
