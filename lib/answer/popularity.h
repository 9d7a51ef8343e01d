/* Classes in order of a count that keeps rising. Adding to a count, finding its rank and stepping
 * down the order each take constant time. Among equals, the first to get there leads. */
#pragma once

#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int32_t count, before, after;
} wm_popularity_node;

typedef struct {
    int32_t at_least; /* classes in the order with this count or more */
    int32_t first;    /* of those with just this count, or -1 */
} wm_popularity_level;

/* Owns its arrays, and is empty when zeroed. */
typedef struct {
    int32_t classes;
    int32_t known;             /* classes from this number on are ranked only once counted */
    int32_t highest;           /* count */
    double total;              /* of the smoothed counts */
    wm_popularity_node *nodes; /* [1 + classes] a ring, whose head is class -1 */
    WM_VECTOR(wm_popularity_level) levels; /* [highest + 1] */
    uint8_t *allowed; /* [classes] the only ones that the order and levels hold; NULL for all */
} wm_popularity;

/* `counts` is [known], or NULL for zeros. */
wm_popularity wm_popularity_new(const int32_t *counts, int32_t known, int32_t classes);
void wm_popularity_clear(wm_popularity *popularity);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(wm_popularity, wm_popularity_clear)

/* Makes `to` a copy of a popularity that allows all, narrowed to `allowed`, which may be NULL. */
void wm_popularity_narrow(wm_popularity *to, const wm_popularity *from, const uint8_t *allowed);
bool wm_popularity_is_narrowed_to(const wm_popularity *popularity, const uint8_t *allowed);

void wm_popularity_add(wm_popularity *popularity, int32_t class);

static inline int32_t wm_popularity_count(const wm_popularity *popularity, int32_t class) {
    return popularity->nodes[class + 1].count;
}

static inline void wm_popularity_prefetch(const wm_popularity *popularity, int32_t class) {
    __builtin_prefetch(&popularity->nodes[class + 1]);
}

/* The next down the order, or -1. The first follows -1. */
static inline int32_t wm_popularity_next(const wm_popularity *popularity, int32_t class) {
    return popularity->nodes[class + 1].after;
}

/* For any number that is not negative. */
static inline bool wm_popularity_ranks(const wm_popularity *popularity, int32_t class) {
    return class < popularity->known ||
           (class < popularity->classes && wm_popularity_count(popularity, class));
}

static inline float wm_share_of_count(const wm_popularity *popularity, int32_t count) {
    return (float)((count + 0.5) / popularity->total);
}

/* Smoothed, so that no ranked class has 0. They sum to 1. */
static inline float wm_popularity_share(const wm_popularity *popularity, int32_t class) {
    return wm_popularity_ranks(popularity, class)
               ? wm_share_of_count(popularity, wm_popularity_count(popularity, class))
               : 0;
}
