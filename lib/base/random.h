/* Seeded random numbers (SplitMix64). The same seed gives the same numbers on every machine. */
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t state;
} wm_random;

/* Scrambles a number; also a good hash of an integer key. */
static inline uint64_t wm_mix(uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
    return x ^ (x >> 31);
}

/* Generators of one seed and different purposes (an epoch, a user) are independent. */
static inline wm_random wm_random_new(uint64_t seed, uint64_t purpose) {
    return (wm_random){wm_mix(wm_mix(seed + 1) + purpose)};
}

/* As it will be after so many more draws, so that threads can share one series. */
static inline wm_random wm_random_after(wm_random random, uint64_t draws) {
    return (wm_random){random.state + draws * 0x9e3779b97f4a7c15U};
}

static inline uint64_t wm_random_bits(wm_random *random) {
    *random = wm_random_after(*random, 1);
    return wm_mix(random->state);
}

/* In [0, 1). */
static inline double wm_random_uniform(wm_random *random) {
    return (double)(wm_random_bits(random) >> 11) * 0x1p-53;
}

/* In [0, bound). */
static inline int32_t wm_random_below(wm_random *random, int32_t bound) {
    return (int32_t)(((unsigned __int128)wm_random_bits(random) * (uint64_t)bound) >> 64);
}

double wm_random_normal(wm_random *random);

void wm_shuffle(wm_random *random, int32_t *values, int32_t count);

/* Fills `order` with 0 to count - 1 in random order. */
void wm_permutation(wm_random *random, int32_t *order, int32_t count);
