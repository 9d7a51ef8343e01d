/* The one place where ties are decided: a truth stands behind every rival that scores as much. */
#include "rank/job.h"

#include "base/sort.h"

/* Fills `order` with the query's entries of request->truths, best first. Returns how many of them
 * are ranked. */
static int32_t order_truths(const wm_request *request, int32_t query, int32_t *order,
                            uint64_t *keys) {
    int32_t first = request->truths.start[query], ranked = 0;
    int32_t count = wm_sparse_length(request->truths, query);
    for (int32_t i = 0; i < count; i++) {
        bool is_ranked = isfinite(request->truth_score[first + i]);
        order[i] = first + i;
        keys[i] = is_ranked ? (uint64_t)request->ahead[first + i] << 32 |
                                  wm_key_of_real(-request->truth_score[first + i]) >> 32
                            : UINT64_MAX;
        ranked += is_ranked;
    }
    wm_sort_keys(keys, order, count);
    return ranked;
}

/* Fills the query's `top` places, and returns how many have an answer. */
static int32_t merge(const wm_request *request, int32_t query, const int32_t *order, int32_t ranked,
                     int32_t *answer, float *score) {
    const int32_t *best = request->best + (size_t)query * request->top;
    const float *best_score = request->best_score + (size_t)query * request->top;
    int32_t place = 0;
    for (int32_t rival = 0, truth = 0; place < request->top; place++) {
        if (truth < ranked && request->ahead[order[truth]] <= rival) {
            answer[place] = request->truths.index[order[truth]];
            score[place] = request->truth_score[order[truth++]];
        } else if (best[rival] >= 0) {
            answer[place] = best[rival];
            score[place] = best_score[rival++];
        } else {
            break;
        }
    }
    return place;
}

wm_placing wm_place_truths(const wm_request *request) {
    int32_t count = request->count, skipped = request->truths.start[0];
    int32_t total = request->truths.start[count] - skipped;
    int32_t *truth_start = wm_new(int32_t, count + 1);
    size_t top = request->top;
    int32_t *answer = wm_resize(NULL, count * top, sizeof *answer);
    float *score = wm_resize(NULL, count * top, sizeof *score);
    int32_t *start = wm_new(int32_t, count + 1);
    int32_t *truths = wm_new(int32_t, total), *rank = wm_new(int32_t, total);
    g_autofree int32_t *order = wm_new(int32_t, total);
    g_autofree uint64_t *keys = wm_new(uint64_t, total);
#pragma omp parallel for if (count * top > WM_MANY)
    for (int32_t q = 0; q < count; q++) {
        int32_t first = request->truths.start[q] - skipped, *own = order + first;
        truth_start[q + 1] = request->truths.start[q + 1] - skipped;
        int32_t ranked = order_truths(request, q, own, keys + first);
        for (int32_t i = 0; i < wm_sparse_length(request->truths, q); i++) {
            truths[first + i] = request->truths.index[own[i]];
            rank[first + i] = i < ranked ? request->ahead[own[i]] + i + 1 : 0;
        }
        start[q + 1] = merge(request, q, own, ranked, answer + q * top, score + q * top);
    }
    /* Short lists leave gaps. */
    if ((size_t)wm_lengths_to_starts(start, count) < count * top)
        for (int32_t q = 0; q < count; q++) {
            memmove(answer + start[q], answer + q * top,
                    (start[q + 1] - start[q]) * sizeof *answer);
            memmove(score + start[q], score + q * top, (start[q + 1] - start[q]) * sizeof *score);
        }
    return (wm_placing){{count, start, answer, score}, {count, truth_start, truths}, rank};
}

void wm_placing_clear(wm_placing *placing) {
    wm_sparse_clear(&placing->answers);
    wm_sparse_clear(&placing->truths);
    free(placing->rank);
}
