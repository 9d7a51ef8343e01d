/* Sorting for arrays that grow with the data. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Sorts the keys, rising and stable, in linear time. `values` moves with them, and may be NULL. */
void wm_sort_keys(uint64_t *keys, int32_t *values, size_t count);

/* A key that sorts as the number does. */
static inline uint64_t wm_key_of_real(double value) {
    uint64_t bits;
    value += 0.0; /* -0 becomes 0 */
    memcpy(&bits, &value, sizeof bits);
    return bits >> 63 ? ~bits : bits | UINT64_C(1) << 63;
}

/* For qsort and bsearch. */
int wm_compare_int32(const void *a, const void *b);
