/* For a hot loop outside kernel/cpu: its function is also compiled for AVX2, and the processor
 * chooses. */
#pragma once

#include <stdint.h>

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define WM_WIDE __attribute__((target_clones("avx2", "default")))
#else
#define WM_WIDE
#endif

/* Floats that such a loop takes at a time. */
enum { WM_LANES = 8 };

static inline float wm_sum_of_lanes(const float *x) {
    return ((x[0] + x[4]) + (x[2] + x[6])) + ((x[1] + x[5]) + (x[3] + x[7]));
}
