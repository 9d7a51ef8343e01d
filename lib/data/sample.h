/* Synthetic logs, as skewed as real ones and with structure that a model can learn.
 * mksample(1) describes them. Write errors stay in the FILEs. */
#pragma once

#include "data/dataset.h"

#include <stdio.h>

/* All but the first are shapes that are hard on an algorithm. */
typedef enum {
    WM_TYPICAL,
    WM_HEAVY_USER,
    WM_ONE_POINT,
    WM_HUB,
    WM_LONG_CASCADE,
    WM_PAIRS
} wm_sample_shape;
#define WM_SAMPLE_SHAPE_NAMES "typical|heavy-user|one-point|hub|long-cascade|pairs"

typedef struct {
    wm_domain domain;
    int32_t events;
    int32_t users, venues; /* 0 for numbers in proportion to the events */
    wm_sample_shape shape;
    bool independent; /* items are drawn by popularity alone */
    int32_t seed;
} wm_sample_options;

/* Writes a CSV table of exactly `events` rows and, unless `links` is NULL, one of links. */
bool wm_sample(const wm_sample_options *options, FILE *log, FILE *links, GError **error);
