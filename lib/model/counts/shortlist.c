#include "model/counts/shortlist.h"

#include "base/sort.h"

#include <omp.h>

/* Sorting is by buckets, 32 to each halving of the score, and then within each. */
enum { BUCKETS = 768, BUCKET_SHIFT = 32 + 18, FEW = 24 };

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

/* Keys rise in the order wanted. */
static uint64_t key_of(wm_scored entry) {
    float score = entry.score > 0 ? entry.score : 0;
    uint32_t bits;
    memcpy(&bits, &score, sizeof bits);
    return (uint64_t)~bits << 32 | (uint32_t)entry.id;
}

static wm_scored entry_of(uint64_t key) {
    wm_scored entry = {(int32_t)(key & UINT32_MAX)};
    uint32_t bits = ~(uint32_t)(key >> 32);
    memcpy(&entry.score, &bits, sizeof bits);
    return entry;
}

static int compare_keys(const void *a, const void *b) {
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

static void sort_keys(uint64_t *keys, int32_t count) {
    if (count > FEW) {
        qsort(keys, count, sizeof *keys, compare_keys);
        return;
    }
    for (int32_t i = 1; i < count; i++) {
        uint64_t key = keys[i];
        int32_t j = i;
        for (; j > 0 && keys[j - 1] > key; j--)
            keys[j] = keys[j - 1];
        keys[j] = key;
    }
}

static size_t bucket_of(uint64_t key, uint64_t least) {
    return MIN((key - least) >> BUCKET_SHIFT, BUCKETS - 1);
}

/* Puts at least the `keep` least keys in `sorted`, in order. */
static void sort_least(const uint64_t *keys, int32_t count, int32_t keep, uint64_t *sorted) {
    uint64_t least = UINT64_MAX;
    for (int32_t i = 0; i < count; i++)
        least = MIN(least, keys[i]);
    int32_t next[BUCKETS + 1] = {0};
    for (int32_t i = 0; i < count; i++)
        next[bucket_of(keys[i], least) + 1]++;
    size_t used = 0;
    for (; next[used] < keep; used++)
        next[used + 1] += next[used];
    for (int32_t i = 0; i < count; i++) {
        size_t bucket = bucket_of(keys[i], least);
        if (bucket < used)
            sorted[next[bucket]++] = keys[i];
    }
    for (size_t bucket = 0, first = 0; bucket < used; first = next[bucket++])
        sort_keys(sorted + first, next[bucket] - (int32_t)first);
}

void wm_shortlist_cut(wm_shortlist *list, int32_t keep) {
    int32_t count = (int32_t)list->count;
    keep = MIN(keep, count);
    wm_reserve(&list->keys, 2 * list->count);
    uint64_t *keys = list->keys.at, *sorted = count > FEW ? keys + count : keys;
    for (int32_t i = 0; i < count; i++)
        keys[i] = key_of(list->at[i]);
    if (count > FEW)
        sort_least(keys, count, keep, sorted);
    else
        sort_keys(keys, count);
    for (int32_t i = 0; i < keep; i++)
        list->at[i] = entry_of(sorted[i]);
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
        list->at[i].score = fminf(fmaxf(list->at[i].score, LEAST_PROBABILITY), 1);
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

struct wm_lister {
    wm_list_maker *make;
    void *self;
    void (*free_self)(void *self);
    wm_popularity popularity;
    int threads;
    wm_tally tallies[];
};

wm_lister *wm_lister_new(wm_list_maker *make, void *self, void (*free_self)(void *self),
                         wm_popularity popularity, int32_t classes, int32_t width) {
    int threads = omp_get_max_threads();
    wm_lister *lister = wm_alloc(1, sizeof *lister + threads * sizeof(wm_tally));
    *lister = (wm_lister){make, self, free_self, popularity, threads};
    for (int t = 0; t < threads; t++)
        lister->tallies[t] = wm_tally_new(classes, width);
    return lister;
}

void wm_lister_answer(void *scorer, const wm_request *request) {
    wm_lister *lister = scorer;
    wm_popularity_prepare(&lister->popularity, request);
#pragma omp parallel num_threads(lister->threads)
    {
        /* A copy, so that threads do not share a cache line. */
        wm_tally tally = lister->tallies[omp_get_thread_num()];
        wm_shortlist list = {0};
#pragma omp for schedule(dynamic, 16)
        for (int32_t q = 0; q < request->count; q++) {
            wm_tally_reset(&tally);
            list.count = 0;
            lister->make(lister->self, &request->queries[q], &tally, &list);
            request->unanswered[q] = !list.count;
            if (list.count)
                wm_shortlist_answer(&list, &lister->popularity, request, q);
        }
        wm_shortlist_clear(&list);
        lister->tallies[omp_get_thread_num()] = tally;
    }
}

void wm_lister_free(void *scorer) {
    wm_lister *lister = scorer;
    for (int t = 0; t < lister->threads; t++)
        wm_tally_clear(&lister->tallies[t]);
    lister->free_self(lister->self);
    wm_popularity_clear(&lister->popularity);
    free(lister);
}
