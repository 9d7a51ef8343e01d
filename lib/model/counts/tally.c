#include "model/counts/tally.h"

/* The rows past `count` are kept zero, so that touching a class need not clear one. */

wm_tally wm_tally_new(int32_t classes, int32_t width) {
    return (wm_tally){width, .place = wm_new(int32_t, classes), .sums = wm_new(float, width)};
}

void wm_tally_clear(wm_tally *tally) {
    free(tally->place);
    free(tally->id);
    free(tally->sums);
    *tally = (wm_tally){0};
}

static void truncate_to(wm_tally *tally, int32_t count) {
    memset(wm_tally_row(tally, count), 0,
           (size_t)(tally->count - count) * tally->width * sizeof(float));
    tally->count = count;
}

void wm_tally_reset(wm_tally *tally) {
    for (int32_t i = 0; i < tally->count; i++)
        tally->place[tally->id[i]] = 0;
    truncate_to(tally, 0);
}

void wm_tally_filter(wm_tally *tally, const bool *keep) {
    int32_t kept = 0;
    for (int32_t i = 0; i < tally->count; i++) {
        int32_t id = tally->id[i];
        tally->place[id] = keep[i] ? kept + 1 : 0;
        if (!keep[i])
            continue;
        memmove(wm_tally_row(tally, kept), wm_tally_row(tally, i), tally->width * sizeof(float));
        tally->id[kept++] = id;
    }
    truncate_to(tally, kept);
}

void wm_tally_grow(wm_tally *tally) {
    size_t added = (size_t)tally->capacity / 2 + 64, row_size = tally->width * sizeof(float);
    tally->capacity += (int32_t)added;
    tally->id = wm_resize(tally->id, tally->capacity, sizeof *tally->id);
    tally->sums = wm_resize(tally->sums, (size_t)tally->capacity + 1, row_size);
    memset(wm_tally_row(tally, tally->count), 0, added * row_size);
}
