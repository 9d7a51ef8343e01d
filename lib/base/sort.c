#include "base/sort.h"

#include "base/memory.h"

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, FEW_KEYS = 96 };

static void insertion_sort(uint64_t *keys, int32_t *values, size_t count) {
    for (size_t i = 1; i < count; i++) {
        uint64_t key = keys[i];
        int32_t value = values ? values[i] : 0;
        size_t place = i;
        for (; place > 0 && keys[place - 1] > key; place--) {
            keys[place] = keys[place - 1];
            if (values)
                values[place] = values[place - 1];
        }
        keys[place] = key;
        if (values)
            values[place] = value;
    }
}

typedef struct {
    uint64_t *keys;
    int32_t *values;
} columns;

static void distribute(columns from, columns to, size_t count, int shift) {
    size_t next[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        next[(from.keys[i] >> shift) % DIGITS + 1]++;
    for (int digit = 0; digit < DIGITS; digit++)
        next[digit + 1] += next[digit];
    for (size_t i = 0; i < count; i++) {
        size_t place = next[(from.keys[i] >> shift) % DIGITS]++;
        to.keys[place] = from.keys[i];
        if (from.values && to.values)
            to.values[place] = from.values[i];
    }
}

void wm_sort_keys(uint64_t *keys, int32_t *values, size_t count) {
    if (count <= FEW_KEYS) {
        insertion_sort(keys, values, count);
        return;
    }
    uint64_t varying = 0;
    for (size_t i = 1; i < count; i++)
        varying |= keys[i] ^ keys[0];
    g_autofree uint64_t *spare_keys = wm_resize(NULL, count, sizeof *keys);
    g_autofree int32_t *spare_values = values ? wm_resize(NULL, count, sizeof *values) : NULL;
    columns from = {keys, values}, to = {spare_keys, spare_values};
    while (varying) {
        int shift = __builtin_ctzll(varying);
        distribute(from, to, count, shift);
        varying &= ~((uint64_t)(DIGITS - 1) << shift);
        columns sorted = to;
        to = from;
        from = sorted;
    }
    if (from.keys == keys)
        return;
    memcpy(keys, spare_keys, count * sizeof *keys);
    if (values)
        memcpy(values, spare_values, count * sizeof *values);
}

int wm_compare_int32(const void *a, const void *b) {
    int32_t x = *(const int32_t *)a, y = *(const int32_t *)b;
    return (x > y) - (x < y);
}
