/* Quick approximations for features. The scorer learns from whatever it is given, so these need
 * only be monotonic and smooth enough. */
#pragma once

#include "base/wide.h"
#include "kernel/element.h"
#include "log/log.h"

/* For numbers that are not negative. As integers they compare alike, in one instruction. */
static inline float wm_fast_min(float x, float limit) {
    int32_t bits = (int32_t)wm_bits_of(x), most = (int32_t)wm_bits_of(limit);
    return wm_of_bits(MIN(bits, most));
}

/* About log2(1 + x), for x >= 0: exact at powers of two, and straight between them. */
static inline float wm_fast_log2p1(float x) {
    return (float)(int32_t)(wm_bits_of(x + 1) - wm_bits_of(1)) * 0x1p-23F;
}

/* About 2^-|x|, in the same way. It stops at 2^-30, as denormals would slow arithmetic down. */
static inline float wm_fast_decay(float half_lives) {
    return wm_of_bits(wm_bits_of(1) - (int32_t)(wm_fast_min(fabsf(half_lives), 30) * 0x1p23F));
}

/* 1 at 0, and a half at `width` to either side. */
static inline float wm_fast_gaussian(float x, float width) {
    return wm_fast_decay(x * x * (1 / (width * width)));
}

/* Local time within the week, to the minute. */
typedef struct {
    float hour;
    int32_t day; /* Monday is 0 */
} wm_week_time;

static inline wm_week_time wm_week_time_of(const wm_event *event) {
    return (wm_week_time){(float)event->minute / 60, event->weekday};
}

static inline float wm_hours_apart(wm_week_time a, wm_week_time b) {
    float apart = fabsf(a.hour - b.hour);
    return MIN(apart, 24 - apart);
}

/* Both are working days, or neither is. */
static inline float wm_days_alike(wm_week_time a, wm_week_time b) {
    return (a.day < 5) == (b.day < 5);
}
