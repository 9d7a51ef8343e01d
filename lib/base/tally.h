/* A sparse accumulator: sums for the few classes, out of very many, that one query or row touches.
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
    int32_t *place; /* [classes], `stride` apart: in `id`, counted from 1; 0 if untouched */
    size_t stride;
    bool owns_place;
    int32_t *id; /* [count] in the order first touched */
    float *sums; /* [(1 + count) x width]; the first row stays zero */
} wm_tally;

#define WM_FLOATS(type) ((int32_t)(sizeof(type) / sizeof(float)))

wm_tally wm_tally_new(int32_t classes, int32_t width);
/* Several over the same classes, so laid out that a class's places in them all share a cache line.
 * They are cleared together. */
void wm_tallies_new(wm_tally *tallies, int count, int32_t classes, const int32_t *widths);
void wm_tally_clear(wm_tally *tally);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(wm_tally, wm_tally_clear)

/* Makes every class untouched. */
void wm_tally_reset(wm_tally *tally);

/* Touches many classes, and gives each one's place in `id`; `rows` may be `ids`. It suits those
 * that come in no pattern.
 */
void wm_tally_touch_all(wm_tally *tally, const int32_t *ids, int32_t count, int32_t *rows);

/* Makes room for so many more classes. */
void wm_tally_grow(wm_tally *tally, int32_t more);

/* A class's place in `id`, or -1. */
static inline int32_t wm_tally_find(const wm_tally *tally, int32_t id) {
    return tally->place[id * tally->stride] - 1;
}

/* The sums of id[i]. */
static inline void *wm_tally_row(const wm_tally *tally, int32_t i) {
    return tally->sums + (size_t)(i + 1) * tally->width;
}

/* A class's sums, which start at zero. They move when another class is first touched. */
static inline void *wm_tally_touch(wm_tally *tally, int32_t id) {
    int32_t *place = &tally->place[id * tally->stride];
    if (!*place) {
        if (tally->count == tally->capacity)
            wm_tally_grow(tally, 1);
        tally->id[tally->count] = id;
        *place = ++tally->count;
    }
    return wm_tally_row(tally, *place - 1);
}

/* A class's sums, or zeros, without touching it. */
static inline const void *wm_tally_peek(const wm_tally *tally, int32_t id) {
    return wm_tally_row(tally, wm_tally_find(tally, id));
}

/* For a class's first sum. */
static inline void wm_tally_add(wm_tally *tally, int32_t id, float amount) {
    *(float *)wm_tally_touch(tally, id) += amount;
}

static inline float wm_tally_get(const wm_tally *tally, int32_t id) {
    return *(const float *)wm_tally_peek(tally, id);
}
