#include "answer/popularity.h"

#include "base/sort.h"

int32_t *wm_popularity_counts(const wm_dataset *data, wm_task task) {
    if (task == WM_LINK) {
        int32_t *trips = wm_new(int32_t, data->actors.count);
        for (int32_t trip = 0; trip < data->sequences.rows; trip++) {
            int32_t first = *wm_sparse_row(data->sequences, trip);
            trips[data->actor[first]] += data->split[first] == WM_TRAIN;
        }
        return trips;
    }
    int32_t *events = wm_new(int32_t, data->items.names.count);
    for (int32_t e = 0; e < data->event_count; e++)
        events[data->item[e]] += data->split[e] == WM_TRAIN;
    return events;
}

static void narrow(wm_popularity *popularity, const uint8_t *allowed) {
    const int32_t *order = popularity->order;
    const float *share = popularity->share;
    free(popularity->allowed);
    popularity->allowed = allowed ? wm_copy(allowed, popularity->classes, 1) : NULL;
    popularity->open_count = 0;
    for (int32_t first = 0, end = 0; first < popularity->classes; first = end) {
        for (; end < popularity->classes && share[order[end]] == share[order[first]]; end++)
            if (!allowed || allowed[order[end]])
                popularity->open[popularity->open_count++] = order[end];
        for (int32_t i = first; i < end; i++)
            popularity->level[order[i]] = popularity->open_count;
    }
}

wm_popularity wm_popularity_new(const int32_t *counts, int32_t classes) {
    wm_popularity popularity = {classes, wm_new(float, classes), wm_new(int32_t, classes),
                                .open = wm_new(int32_t, classes),
                                .level = wm_new(int32_t, classes)};
    g_autofree uint64_t *keys = wm_new(uint64_t, classes);
    double total = 0;
    for (int32_t c = 0; c < classes; c++)
        total += counts[c] + 0.5;
    for (int32_t c = 0; c < classes; c++) {
        popularity.share[c] = (float)((counts[c] + 0.5) / total);
        popularity.order[c] = c;
        keys[c] = wm_key_of_real(-popularity.share[c]);
    }
    wm_sort_keys(keys, popularity.order, classes);
    narrow(&popularity, NULL);
    return popularity;
}

void wm_popularity_clear(wm_popularity *popularity) {
    free(popularity->share);
    free(popularity->order);
    free(popularity->allowed);
    free(popularity->open);
    free(popularity->level);
    *popularity = (wm_popularity){0};
}

void wm_popularity_prepare(wm_popularity *popularity, const wm_request *request) {
    const uint8_t *wanted = request->allowed, *held = popularity->allowed;
    if (wanted && held ? memcmp(wanted, held, popularity->classes) != 0 : wanted != held)
        narrow(popularity, wanted);
}

enum { MARK_WORDS = 64 };

typedef struct {
    const wm_popularity *popularity;
    const wm_request *request;
    int32_t query;
    const int32_t *listed;
    int32_t listed_count;
    /* A bit for each class on the query's own lists, shared with others. It saves most searches. */
    uint64_t marks[MARK_WORDS];
} tail;

static uint32_t mark_of(int32_t id) {
    return (uint32_t)id % (64 * MARK_WORDS);
}

static void mark(tail *t, wm_sparse lists) {
    for (int32_t i = lists.start[t->query]; i < lists.start[t->query + 1]; i++) {
        uint32_t bit = mark_of(lists.index[i]);
        t->marks[bit / 64] |= UINT64_C(1) << bit % 64;
    }
}

static bool is_listed(const tail *t, int32_t class) {
    return t->listed && wm_list_has(t->listed, t->listed_count, class);
}

/* Eligible, and not a truth. */
static inline bool is_rival(const tail *t, int32_t class) {
    uint32_t bit = mark_of(class);
    if (!(t->marks[bit / 64] >> bit % 64 & 1))
        return !t->request->allowed || t->request->allowed[class];
    return wm_request_allows(t->request, t->query, class) &&
           !wm_request_is_truth(t->request, t->query, class);
}

static bool precedes(const float *share, int32_t a, int32_t b) {
    return b < 0 || share[a] > share[b] || (share[a] == share[b] && a < b);
}

/* The classes that only this query's `flipped` list makes eligible are not in `open`. */
static void insert_exceptions(const tail *t, int32_t *best, int32_t room) {
    const wm_request *request = t->request;
    const int32_t *flipped = wm_sparse_row(request->flipped, t->query);
    for (int32_t i = 0; i < wm_sparse_length(request->flipped, t->query); i++) {
        int32_t class = flipped[i], place = room - 1;
        if (class >= t->popularity->classes || request->allowed[class] ||
            !precedes(t->popularity->share, class, best[place]) || is_listed(t, class) ||
            !is_rival(t, class))
            continue;
        for (; place > 0 && precedes(t->popularity->share, class, best[place - 1]); place--)
            best[place] = best[place - 1];
        best[place] = class;
    }
}

static void fill_places(const tail *t, int32_t *best, int32_t room) {
    const wm_popularity *popularity = t->popularity;
    int32_t filled = 0;
    for (int32_t i = 0; i < popularity->open_count && filled < room; i++)
        if (is_rival(t, popularity->open[i]) && !is_listed(t, popularity->open[i]))
            best[filled++] = popularity->open[i];
    while (filled < room)
        best[filled++] = -1;
    if (t->request->allowed && room > 0)
        insert_exceptions(t, best, room);
}

/* The rivals off the list that are as popular as the truth, or more. */
static int32_t count_ahead(const tail *t, int32_t truth) {
    const wm_request *request = t->request;
    const float *share = t->popularity->share;
    int32_t classes = t->popularity->classes, ahead = t->popularity->level[truth];
    const int32_t *flipped = wm_sparse_row(request->flipped, t->query);
    const int32_t *truths = wm_sparse_row(request->truths, t->query);
    for (int32_t i = 0, n = wm_sparse_length(request->flipped, t->query);
         i < n && flipped[i] < classes; i++)
        ahead += (share[flipped[i]] >= share[truth]) *
                 (!request->allowed || request->allowed[flipped[i]] ? -1 : 1);
    for (int32_t i = 0; i < wm_sparse_length(request->truths, t->query) && truths[i] < classes; i++)
        ahead -=
            share[truths[i]] >= share[truth] && wm_request_allows(request, t->query, truths[i]);
    for (int32_t i = 0; i < t->listed_count && t->listed[i] < classes; i++)
        ahead -= share[t->listed[i]] >= share[truth] && is_rival(t, t->listed[i]);
    return ahead;
}

void wm_popular_tail(const wm_popularity *popularity, const wm_request *request, int32_t query,
                     const int32_t *listed, int32_t listed_count, float scale) {
    tail t = {popularity, request, query, listed, listed_count};
    mark(&t, request->flipped);
    mark(&t, request->truths);
    int32_t rivals = 0;
    for (int32_t i = 0; i < listed_count; i++)
        rivals += is_rival(&t, listed[i]);

    int32_t *best = request->best + (size_t)query * request->top;
    float *score = request->best_score + (size_t)query * request->top;
    int32_t filled = MIN(rivals, request->top);
    fill_places(&t, best + filled, request->top - filled);
    for (int32_t i = filled; i < request->top; i++)
        score[i] = best[i] < 0 ? -INFINITY : scale * popularity->share[best[i]];

    for (int32_t i = request->truths.start[query]; i < request->truths.start[query + 1]; i++) {
        int32_t truth = request->truths.index[i];
        if (is_listed(&t, truth))
            continue;
        bool ranked = truth < popularity->classes && wm_request_allows(request, query, truth);
        request->truth_score[i] = ranked ? scale * popularity->share[truth] : -INFINITY;
        request->ahead[i] = ranked ? rivals + count_ahead(&t, truth) : 0;
    }
}

/* With NULL, every query. */
static void answer_some(wm_popularity *popularity, const wm_request *request, const bool *which) {
    wm_popularity_prepare(popularity, request);
#pragma omp parallel for schedule(dynamic, 16)
    for (int32_t q = 0; q < request->count; q++)
        if (!which || which[q])
            wm_popular_tail(popularity, request, q, NULL, 0, 1);
}

void wm_popularity_answer(void *popularity, const wm_request *request) {
    answer_some(popularity, request, NULL);
}

void wm_ask(wm_answerer *answer, void *scorer, wm_popularity *fallback, const wm_request *request) {
    memset(request->unanswered, 0, request->count * sizeof *request->unanswered);
    answer(scorer, request);
    if (memchr(request->unanswered, true, request->count))
        answer_some(fallback, request, request->unanswered);
}
