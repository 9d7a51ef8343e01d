#include "answer/from_list.h"

#include "answer/tail.h"

/* No listed class scores less, so that those off the list can still be told apart. */
static const float LEAST_PROBABILITY = 1e-12F;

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

/* The highest count of an eligible class off the list. It must not depend on whether the filter
 * bars a class by its mask or by its list, as that depends on the other queries. */
static int32_t highest_unlisted(const int32_t *listed, int32_t count,
                                const wm_popularity *popularity, wm_filter filter) {
    int32_t first = wm_popularity_next(popularity, -1);
    while (first >= 0 && (wm_list_has(listed, count, first) || !wm_filter_allows(filter, first)))
        first = wm_popularity_next(popularity, first);
    int32_t highest = first < 0 ? 0 : wm_popularity_count(popularity, first);
    /* Those that only this query may be offered are not in the order. */
    for (int32_t i = 0; filter.allowed && i < filter.flipped_count; i++) {
        int32_t class = filter.flipped[i];
        if (!filter.allowed[class] && !wm_list_has(listed, count, class))
            highest = MAX(highest, wm_popularity_count(popularity, class));
    }
    return highest;
}

/* What multiplies an unlisted class's share of popularity. `listed` is sorted. */
static float tail_scale(const wm_shortlist *list, const int32_t *listed,
                        const wm_popularity *popularity, wm_filter filter) {
    double probability = 1, share = 1, lowest = 1;
    for (size_t i = 0; i < list->count; i++) {
        probability -= lowest = list->at[i].score;
        share -= wm_popularity_share(popularity, listed[i]);
    }
    double highest = wm_share_of_count(
        popularity, highest_unlisted(listed, (int32_t)list->count, popularity, filter));
    double fair = fmax(probability, LEAST_PROBABILITY) / fmax(share, highest);
    return (float)fmin(fair, 0.999 * lowest / highest);
}

void wm_answer_from_list(wm_shortlist *list, const wm_popularity *popularity,
                         const wm_request *request, int32_t query) {
    int32_t count = (int32_t)list->count;
    if (!count) {
        wm_popular_tail(popularity, request, query, NULL, 0, 1);
        return;
    }
    for (int32_t i = 0; i < count; i++)
        list->at[i].score =
            list->at[i].score > LEAST_PROBABILITY ? MIN(list->at[i].score, 1) : LEAST_PROBABILITY;
    wm_shortlist_sort(list);
    if (request->heads) {
        request->heads[query].total = 1;
        for (int32_t i = 0; i < MIN(count, WM_HEAD_LENGTH); i++)
            wm_head_offer(&request->heads[query], list->at[i].score);
    }
    if (!place_listed(list, request, query))
        return;
    g_autofree int32_t *listed = wm_new(int32_t, count);
    for (int32_t i = 0; i < count; i++)
        listed[i] = list->at[i].id;
    wm_sort_numbers(listed, count);
    wm_popular_tail(popularity, request, query, listed, count,
                    tail_scale(list, listed, popularity, wm_request_filter(request, query)));
}
