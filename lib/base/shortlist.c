#include "base/shortlist.h"

#include "base/random.h"
#include "base/sort.h"
#include "base/wide.h"

void wm_shortlist_clear(wm_shortlist *list) {
    free(list->at);
    free(list->keys.at);
    *list = (wm_shortlist){0};
}

void wm_shortlist_fill(wm_shortlist *list, const wm_tally *tally) {
    wm_reserve(list, tally->count);
    list->count = tally->count;
    for (int32_t i = 0; i < tally->count; i++)
        list->at[i] = (wm_scored){tally->id[i], *(float *)wm_tally_row(tally, i)};
}

/* Rises as the score falls. */
static uint32_t rank_of(wm_scored entry) {
    int32_t bits;
    memcpy(&bits, &entry.score, sizeof bits);
    return ~(uint32_t)MAX(bits, 0);
}

/* A rank that at least `keep` entries reach, and few more. It counts them in buckets, 32 to each
 * halving of the score. */
WM_WIDE static uint32_t find_threshold(const wm_scored *entries, int32_t count, int32_t keep) {
    enum { BUCKETS = 768, SHIFT = 18 };
    uint32_t least = UINT32_MAX;
    for (int32_t i = 0; i < count; i++)
        least = MIN(least, rank_of(entries[i]));
    int32_t size[BUCKETS] = {0};
    for (int32_t i = 0; i < count; i++)
        size[MIN((rank_of(entries[i]) - least) >> SHIFT, BUCKETS - 1)]++;
    uint64_t used = 0;
    while (keep > 0)
        keep -= size[used++];
    return used == BUCKETS ? UINT32_MAX : (uint32_t)MIN(least + (used << SHIFT) - 1, UINT32_MAX);
}

/* Makes the list that of its first keys, each a rank and then an id. */
static void take_keys(wm_shortlist *list, int32_t count) {
    for (int32_t i = 0; i < count; i++) {
        uint32_t bits = ~(uint32_t)(list->keys.at[i] >> 32);
        list->at[i].id = (int32_t)(list->keys.at[i] & UINT32_MAX);
        memcpy(&list->at[i].score, &bits, sizeof bits);
    }
    list->count = count;
}

void wm_shortlist_cut(wm_shortlist *list, int32_t keep) {
    /* 2^32 over the golden ratio spreads any run of places evenly, and the other undoes it. */
    static const uint32_t SPREAD = 0x9e3779b9, GATHER = 0x144cbc89;
    int32_t count = (int32_t)list->count, found = 0;
    keep = MIN(keep, count);
    uint32_t threshold = count > keep + 16 ? find_threshold(list->at, count, keep) : UINT32_MAX;
    uint32_t salt = (uint32_t)wm_mix(count);
    wm_reserve(&list->keys, list->count);
    uint64_t *keys = list->keys.at;
    for (int32_t i = 0; i < count; i++) {
        uint32_t rank = rank_of(list->at[i]), tie = ((uint32_t)i ^ salt) * SPREAD;
        keys[found] = (uint64_t)rank << 32 | tie;
        found += rank <= threshold;
    }
    wm_sort_keys(keys, NULL, found);
    for (int32_t i = 0; i < keep; i++)
        keys[i] = keys[i] >> 32 << 32 | (uint32_t)list->at[(uint32_t)keys[i] * GATHER ^ salt].id;
    take_keys(list, keep);
}

void wm_shortlist_sort(wm_shortlist *list) {
    int32_t count = (int32_t)list->count;
    wm_reserve(&list->keys, list->count);
    for (int32_t i = 0; i < count; i++)
        list->keys.at[i] = (uint64_t)rank_of(list->at[i]) << 32 | (uint32_t)list->at[i].id;
    wm_sort_keys(list->keys.at, NULL, count);
    take_keys(list, count);
}

void wm_shortlist_normalise(wm_shortlist *list, double rest) {
    double total = rest;
    for (size_t i = 0; i < list->count; i++)
        total += list->at[i].score;
    for (size_t i = 0; i < list->count; i++)
        list->at[i].score = (float)(list->at[i].score / total);
}
