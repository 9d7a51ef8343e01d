/* Sorting and searching, for arrays that grow with the data. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Sorts the keys, rising and stable, in linear time. `values` moves with them, and may be NULL. */
void wm_sort_keys(uint64_t *keys, int32_t *values, int32_t count);

/* The same for numbers, none of them negative. */
void wm_sort_numbers(int32_t *numbers, int32_t count);

/* A key that sorts as the number does. */
static inline uint64_t wm_key_of_real(double value) {
    uint64_t bits;
    value += 0.0; /* -0 becomes 0 */
    memcpy(&bits, &value, sizeof bits);
    return bits >> 63 ? ~bits : bits | UINT64_C(1) << 63;
}

/* How many of a sorted list are less than the value. It takes no branch on the data. */
static inline int32_t wm_list_below(const int32_t *list, int32_t count, int32_t value) {
    const int32_t *at = list;
    for (; count > 1; count -= count / 2)
        at += -(at[count / 2 - 1] < value) & count / 2;
    return (int32_t)(at - list) + (count > 0 && *at < value);
}

/* The value's place in a sorted list, or -1. */
static inline int32_t wm_list_find(const int32_t *list, int32_t count, int32_t value) {
    int32_t place = wm_list_below(list, count, value);
    return place < count && list[place] == value ? place : -1;
}

static inline bool wm_list_has(const int32_t *list, int32_t count, int32_t value) {
    return wm_list_find(list, count, value) >= 0;
}
