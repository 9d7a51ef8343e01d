/* The two kinds of log, and what they share. Options arrive with their sizes filled in. */
#pragma once

#include "base/random.h"
#include "data/sample.h"

void wm_sample_checkins(const wm_sample_options *options, FILE *log, FILE *links);
void wm_sample_cascades(const wm_sample_options *options, FILE *log, FILE *links);

enum { WM_SAMPLE_START = 1641168000, WM_SAMPLE_DAYS = 364 }; /* from Monday 3 January 2022 */

/* Zipf's law, with the head flattened as it is in real logs. */
static inline double wm_zipf_head(int32_t count) {
    return 1 + count / 400.0;
}

/* The share that falls to the ranks before `rank`. */
static inline double wm_zipf_share(int32_t rank, int32_t count) {
    return log1p(rank / wm_zipf_head(count)) / log1p(count / wm_zipf_head(count));
}

/* Its inverse. */
static inline int32_t wm_zipf_rank(double share, int32_t count) {
    double head = wm_zipf_head(count);
    int32_t rank = (int32_t)(head * (pow(1 + count / head, share) - 1));
    return MIN(rank, count - 1);
}

static inline int32_t wm_zipf(wm_random *random, int32_t count) {
    return wm_zipf_rank(wm_random_uniform(random), count);
}

/* A generator keyed by one property of one thing, so that the property need not be stored. */
static inline wm_random wm_keyed_random(int32_t seed, int kind, int32_t thing, int detail) {
    return wm_random_new(seed, (uint64_t)thing << 24 | (uint64_t)detail << 8 | (uint64_t)kind);
}

/* Appends a letter, if not 0, and a number; printf would be most of the cost. */
char *wm_append_id(char *end, char letter, uint32_t number);
