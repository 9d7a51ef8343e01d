/* A radix sort from the highest bits of the keys' range. Each bucket is then sorted on its own,
 * soon within the cache. */
#include "base/sort.h"

#include "base/memory.h"
#include "base/threads.h"

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, FEW_KEYS = 24, ROOM_ON_STACK = 1024 };

typedef struct {
    uint64_t *keys;
    int32_t *values; /* or NULL */
    int32_t count;
} columns;

static columns slice(columns all, int32_t first, int32_t end) {
    return (columns){all.keys + first, all.values ? all.values + first : NULL, end - first};
}

static columns part_of(columns all, int part, int parts) {
    return slice(all, wm_part_start(all.count, part, parts),
                 wm_part_start(all.count, part + 1, parts));
}

static void copy(columns to, columns from) {
    memcpy(to.keys, from.keys, from.count * sizeof *from.keys);
    if (to.values && from.values)
        memcpy(to.values, from.values, from.count * sizeof *from.values);
}

static void insertion_sort(columns c) {
    for (int32_t i = 1; i < c.count; i++) {
        uint64_t key = c.keys[i];
        int32_t value = c.values ? c.values[i] : 0, place = i;
        for (; place > 0 && c.keys[place - 1] > key; place--) {
            c.keys[place] = c.keys[place - 1];
            if (c.values)
                c.values[place] = c.values[place - 1];
        }
        c.keys[place] = key;
        if (c.values)
            c.values[place] = value;
    }
}

/* The bits that choose a key's bucket. */
typedef struct {
    uint64_t least;
    int shift;
    int32_t buckets; /* 1 if the keys are all equal */
} digit;

static digit leading_digit(columns c) {
    uint64_t least = UINT64_MAX, most = 0;
    for (int32_t i = 0; i < c.count; i++) {
        least = MIN(least, c.keys[i]);
        most = MAX(most, c.keys[i]);
    }
    int width = most > least ? 64 - __builtin_clzll(most - least) : 0;
    int bits = MIN(MIN(DIGIT_BITS, (int)g_bit_storage(c.count)), width);
    return (digit){least, width - bits, 1 << bits};
}

static void count_buckets(columns c, digit d, int32_t *size) {
    memset(size, 0, d.buckets * sizeof *size);
    for (int32_t i = 0; i < c.count; i++)
        size[(c.keys[i] - d.least) >> d.shift]++;
}

/* Turns each part's bucket sizes into the places at which it starts to fill them. */
static void place_buckets(int32_t (*next)[DIGITS], int parts, digit d) {
    for (int32_t bucket = 0, place = 0; bucket < d.buckets; bucket++)
        for (int part = 0; part < parts; part++) {
            int32_t size = next[part][bucket];
            next[part][bucket] = place;
            place += size;
        }
}

static void distribute(columns to, columns from, digit d, int32_t *next) {
    for (int32_t i = 0; i < from.count; i++) {
        int32_t place = next[(from.keys[i] - d.least) >> d.shift]++;
        to.keys[place] = from.keys[i];
        if (from.values && to.values)
            to.values[place] = from.values[i];
    }
}

static void sort_alone(columns c, columns spare) {
    digit d = c.count > FEW_KEYS ? leading_digit(c) : (digit){.buckets = 1};
    if (d.buckets > 1) {
        int32_t end[DIGITS];
        count_buckets(c, d, end);
        place_buckets(&end, 1, d);
        distribute(spare, c, d, end);
        copy(c, spare);
        for (int32_t bucket = 0, first = 0; bucket < d.buckets; first = end[bucket++])
            if (end[bucket] - first > FEW_KEYS)
                sort_alone(slice(c, first, end[bucket]), slice(spare, first, end[bucket]));
    }
    insertion_sort(c); /* only the small buckets are left */
}

static void sort_together(columns c, columns spare, int parts) {
    digit d = leading_digit(c);
    if (d.buckets == 1)
        return;
    g_autofree int32_t(*next)[DIGITS] = wm_alloc(parts, sizeof *next);
#pragma omp parallel for
    for (int part = 0; part < parts; part++)
        count_buckets(part_of(c, part, parts), d, next[part]);
    place_buckets(next, parts, d);
#pragma omp parallel for
    for (int part = 0; part < parts; part++)
        distribute(spare, part_of(c, part, parts), d, next[part]);

    const int32_t *end = next[parts - 1];
    int32_t too_large = MAX(c.count / parts / 2, WM_MANY); /* to leave to one thread */
#pragma omp parallel for schedule(dynamic)
    for (int32_t bucket = 0; bucket < d.buckets; bucket++) {
        int32_t first = bucket ? end[bucket - 1] : 0;
        copy(slice(c, first, end[bucket]), slice(spare, first, end[bucket]));
        if (end[bucket] - first < too_large)
            sort_alone(slice(c, first, end[bucket]), slice(spare, first, end[bucket]));
    }
    for (int32_t bucket = 0, first = 0; bucket < d.buckets; first = end[bucket++])
        if (end[bucket] - first >= too_large)
            sort_together(slice(c, first, end[bucket]), slice(spare, first, end[bucket]), parts);
}

void wm_sort_keys(uint64_t *keys, int32_t *values, int32_t count) {
    columns c = {keys, values, count};
    if (count <= ROOM_ON_STACK) {
        uint64_t spare_keys[ROOM_ON_STACK];
        int32_t spare_values[ROOM_ON_STACK];
        sort_alone(c, (columns){spare_keys, spare_values, count});
        return;
    }
    g_autofree uint64_t *spare_keys = wm_resize(NULL, count, sizeof *keys);
    g_autofree int32_t *spare_values = values ? wm_resize(NULL, count, sizeof *values) : NULL;
    columns spare = {spare_keys, spare_values, count};
    if (wm_parts_for(count) > 1)
        sort_together(c, spare, wm_parts_for(count));
    else
        sort_alone(c, spare);
}

void wm_sort_numbers(int32_t *numbers, int32_t count) {
    g_autofree uint64_t *keys = wm_resize(NULL, count, sizeof *keys);
    for (int32_t i = 0; i < count; i++)
        keys[i] = (uint64_t)numbers[i];
    wm_sort_keys(keys, NULL, count);
    for (int32_t i = 0; i < count; i++)
        numbers[i] = (int32_t)keys[i];
}
