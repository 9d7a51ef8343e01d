#include "answer/tail.h"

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

static bool precedes(const wm_popularity *popularity, int32_t a, int32_t b) {
    return b < 0 || wm_popularity_count(popularity, a) > wm_popularity_count(popularity, b);
}

/* The classes that only this query's `flipped` list makes eligible are not in the order. */
static void insert_exceptions(const tail *t, int32_t *best, int32_t room) {
    const wm_request *request = t->request;
    const int32_t *flipped = wm_sparse_row(request->flipped, t->query);
    for (int32_t i = 0; i < wm_sparse_length(request->flipped, t->query); i++) {
        int32_t class = flipped[i], place = room - 1;
        if (!wm_popularity_ranks(t->popularity, class) || request->allowed[class] ||
            !precedes(t->popularity, class, best[place]) || is_listed(t, class) ||
            !is_rival(t, class))
            continue;
        for (; place > 0 && precedes(t->popularity, class, best[place - 1]); place--)
            best[place] = best[place - 1];
        best[place] = class;
    }
}

static void fill_places(const tail *t, int32_t *best, int32_t room) {
    int32_t filled = 0, class = -1;
    while (filled < room && (class = wm_popularity_next(t->popularity, class)) >= 0)
        if (is_rival(t, class) && !is_listed(t, class))
            best[filled++] = class;
    while (filled < room)
        best[filled++] = -1;
    if (t->request->allowed && room > 0)
        insert_exceptions(t, best, room);
}

static inline bool reaches(const tail *t, int32_t class, int32_t count) {
    return wm_popularity_ranks(t->popularity, class) &&
           wm_popularity_count(t->popularity, class) >= count;
}

/* The rivals off the list that are as popular as the truth, or more. */
static int32_t count_ahead(const tail *t, int32_t truth) {
    const wm_request *request = t->request;
    int32_t count = wm_popularity_count(t->popularity, truth);
    int32_t ahead = t->popularity->levels.at[count].at_least;
    const int32_t *flipped = wm_sparse_row(request->flipped, t->query);
    const int32_t *truths = wm_sparse_row(request->truths, t->query);
    for (int32_t i = 0, n = wm_sparse_length(request->flipped, t->query); i < n; i++)
        ahead += reaches(t, flipped[i], count) *
                 (!request->allowed || request->allowed[flipped[i]] ? -1 : 1);
    for (int32_t i = 0; i < wm_sparse_length(request->truths, t->query); i++)
        ahead -= reaches(t, truths[i], count) && wm_request_allows(request, t->query, truths[i]);
    for (int32_t i = 0; i < t->listed_count; i++)
        ahead -= reaches(t, t->listed[i], count) && is_rival(t, t->listed[i]);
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
        score[i] = best[i] < 0 ? -INFINITY : scale * wm_popularity_share(popularity, best[i]);

    for (int32_t i = request->truths.start[query]; i < request->truths.start[query + 1]; i++) {
        int32_t truth = request->truths.index[i];
        if (is_listed(&t, truth))
            continue;
        bool ranked =
            wm_popularity_ranks(popularity, truth) && wm_request_allows(request, query, truth);
        request->truth_score[i] =
            ranked ? scale * wm_popularity_share(popularity, truth) : -INFINITY;
        request->ahead[i] = ranked ? rivals + count_ahead(&t, truth) : 0;
    }
}
