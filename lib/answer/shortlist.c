#include "answer/shortlist.h"

#include "base/sort.h"
#include "base/wide.h"

/* No listed class scores less, so that those off the list can still be told apart. */
static const float LEAST_PROBABILITY = 1e-12F;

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

static wm_scored entry_of(uint64_t key) {
    wm_scored entry = {(int32_t)(key & UINT32_MAX)};
    uint32_t bits = ~(uint32_t)(key >> 32);
    memcpy(&entry.score, &bits, sizeof bits);
    return entry;
}

/* A rank that at least `keep` entries reach, and few more. It counts them in buckets, 32 to each
 * halving of the score. */
WM_WIDE static uint32_t find_bar(const wm_scored *entries, int32_t count, int32_t keep) {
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

void wm_shortlist_cut(wm_shortlist *list, int32_t keep) {
    int32_t count = (int32_t)list->count, found = 0;
    keep = MIN(keep, count);
    uint32_t bar = count > keep + 16 ? find_bar(list->at, count, keep) : UINT32_MAX;
    wm_reserve(&list->keys, list->count);
    uint64_t *keys = list->keys.at;
    for (int32_t i = 0; i < count; i++) {
        uint32_t rank = rank_of(list->at[i]);
        keys[found] = (uint64_t)rank << 32 | (uint32_t)list->at[i].id;
        found += rank <= bar;
    }
    wm_sort_keys(keys, NULL, found);
    for (int32_t i = 0; i < keep; i++)
        list->at[i] = entry_of(keys[i]);
    list->count = keep;
}

void wm_shortlist_normalise(wm_shortlist *list, double rest) {
    double total = rest;
    for (size_t i = 0; i < list->count; i++)
        total += list->at[i].score;
    for (size_t i = 0; i < list->count; i++)
        list->at[i].score = (float)(list->at[i].score / total);
}

/* Places the sorted list's classes, and says whether that leaves any part of the answer open. */
static bool place_listed(const wm_shortlist *list, const wm_request *request, int32_t query) {
    const int32_t *truths = wm_sparse_row(request->truths, query);
    int32_t unplaced = wm_sparse_length(request->truths, query), truth_count = unplaced, rivals = 0;
    size_t places = (size_t)query * request->top;
    for (size_t first = 0, end = 0; first < list->count; first = end) {
        if (!unplaced && rivals >= request->top)
            break;
        float score = list->at[first].score;
        bool holds_truth = false;
        for (; end < list->count && list->at[end].score == score; end++) {
            int32_t id = list->at[end].id;
            if (wm_request_is_truth(request, query, id)) {
                holds_truth = true;
            } else if (wm_request_allows(request, query, id) && rivals++ < request->top) {
                request->best[places + rivals - 1] = id;
                request->best_score[places + rivals - 1] = score;
            }
        }
        for (size_t i = first; holds_truth && i < end; i++) {
            int32_t place = wm_list_find(truths, truth_count, list->at[i].id);
            if (place < 0)
                continue;
            int32_t entry = request->truths.start[query] + place;
            bool eligible = wm_request_allows(request, query, list->at[i].id);
            request->truth_score[entry] = eligible ? score : -INFINITY;
            request->ahead[entry] = eligible ? rivals : 0;
            unplaced--;
        }
    }
    return unplaced > 0 || rivals < request->top;
}

/* What multiplies an unlisted class's share of popularity. `listed` is sorted. */
static float tail_scale(const wm_shortlist *list, const int32_t *listed,
                        const wm_popularity *popularity) {
    double probability = 1, share = 1, lowest = 1;
    for (size_t i = 0; i < list->count; i++) {
        probability -= lowest = list->at[i].score;
        share -= listed[i] < popularity->classes ? popularity->share[listed[i]] : 0;
    }
    int32_t first = 0;
    while (first < popularity->classes &&
           wm_list_has(listed, (int32_t)list->count, popularity->order[first]))
        first++;
    if (first == popularity->classes)
        return 0;
    double highest = popularity->share[popularity->order[first]];
    double fair = fmax(probability, LEAST_PROBABILITY) / fmax(share, highest);
    return (float)fmin(fair, 0.999 * lowest / highest);
}

void wm_shortlist_answer(wm_shortlist *list, const wm_popularity *popularity,
                         const wm_request *request, int32_t query) {
    int32_t count = (int32_t)list->count;
    for (int32_t i = 0; i < count; i++)
        list->at[i].score =
            list->at[i].score > LEAST_PROBABILITY ? MIN(list->at[i].score, 1) : LEAST_PROBABILITY;
    wm_shortlist_cut(list, count);
    if (!place_listed(list, request, query))
        return;
    g_autofree int32_t *listed = wm_new(int32_t, count);
    for (int32_t i = 0; i < count; i++)
        listed[i] = list->at[i].id;
    wm_sort_numbers(listed, count);
    wm_popular_tail(popularity, request, query, listed, count,
                    tail_scale(list, listed, popularity));
}
