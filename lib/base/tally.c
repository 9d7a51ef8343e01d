#include "base/tally.h"

/* The rows past `count` are kept zero, so that touching a class need not clear one. */

void wm_tallies_new(wm_tally *tallies, int count, int32_t classes, const int32_t *widths) {
    int32_t *places = wm_new(int32_t, (size_t)classes * count + count);
    for (int i = 0; i < count; i++)
        tallies[i] = (wm_tally){widths[i], .place = places + i, .stride = count,
                                .owns_place = i == 0, .sums = wm_new(float, widths[i])};
}

wm_tally wm_tally_new(int32_t classes, int32_t width) {
    wm_tally tally;
    wm_tallies_new(&tally, 1, classes, &width);
    return tally;
}

void wm_tally_clear(wm_tally *tally) {
    if (tally->owns_place)
        free(tally->place);
    free(tally->id);
    free(tally->sums);
    *tally = (wm_tally){0};
}

void wm_tally_reset(wm_tally *tally) {
    for (int32_t i = 0; i < tally->count; i++)
        tally->place[tally->id[i] * tally->stride] = 0;
    memset(wm_tally_row(tally, 0), 0, (size_t)tally->count * tally->width * sizeof(float));
    tally->count = 0;
}

void wm_tally_grow(wm_tally *tally, int32_t more) {
    size_t added = (size_t)tally->capacity / 2 + MAX(more, 64),
           row_size = tally->width * sizeof(float);
    tally->capacity += (int32_t)added;
    tally->id = wm_resize(tally->id, tally->capacity, sizeof *tally->id);
    tally->sums = wm_resize(tally->sums, (size_t)tally->capacity + 1, row_size);
    memset(wm_tally_row(tally, tally->capacity - (int32_t)added), 0, added * row_size);
}

/* A branch on each place would be mispredicted, and would then wait for memory. */
void wm_tally_touch_all(wm_tally *tally, const int32_t *ids, int32_t count, int32_t *rows) {
    if (tally->count + count > tally->capacity)
        wm_tally_grow(tally, count);
    int32_t *places = tally->place, *listed = tally->id, touched = tally->count;
    size_t stride = tally->stride;
    for (int32_t i = 0; i < count; i++)
        __builtin_prefetch(places + ids[i] * stride);
    for (int32_t i = 0; i < count; i++) {
        int32_t id = ids[i], place = places[id * stride], is_new = !place;
        listed[touched] = id;
        touched += is_new;
        places[id * stride] = place += is_new * touched;
        rows[i] = place - 1;
    }
    tally->count = touched;
}
