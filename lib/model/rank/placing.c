/* The one place where ties are decided: a truth stands behind every rival that scores as much. */
#include "model/rank/job.h"

#include "base/sort.h"

typedef struct {
    int32_t *index, count;
    float *score;
} list;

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

static void merge(const wm_request *request, int32_t query, const int32_t *order, int32_t ranked,
                  list *out) {
    const int32_t *best = request->best + (size_t)query * request->top;
    const float *best_score = request->best_score + (size_t)query * request->top;
    for (int32_t rival = 0, truth = 0; rival + truth < request->top; out->count++) {
        if (truth < ranked && request->ahead[order[truth]] <= rival) {
            out->index[out->count] = request->truths.index[order[truth]];
            out->score[out->count] = request->truth_score[order[truth++]];
        } else if (best[rival] >= 0) {
            out->index[out->count] = best[rival];
            out->score[out->count] = best_score[rival++];
        } else {
            return;
        }
    }
}

wm_placing wm_place_truths(const wm_request *request) {
    int32_t count = request->count, total = request->truths.start[count];
    size_t places = (size_t)count * request->top;
    list answers = {wm_resize(NULL, places, sizeof(int32_t)), 0,
                    wm_resize(NULL, places, sizeof(float))};
    int32_t *start = wm_new(int32_t, count + 1);
    int32_t *truths = wm_new(int32_t, total), *rank = wm_new(int32_t, total);
    g_autofree int32_t *order = wm_new(int32_t, total);
    g_autofree uint64_t *keys = wm_new(uint64_t, total);
    for (int32_t q = 0; q < count; q++) {
        int32_t first = request->truths.start[q], ranked = order_truths(request, q, order, keys);
        for (int32_t i = 0; i < wm_sparse_length(request->truths, q); i++) {
            truths[first + i] = request->truths.index[order[i]];
            rank[first + i] = i < ranked ? request->ahead[order[i]] + i + 1 : 0;
        }
        merge(request, q, order, ranked, &answers);
        start[q + 1] = answers.count;
    }
    return (wm_placing){{count, start, answers.index, answers.score},
                        {count, wm_copy(request->truths.start, count + 1, sizeof *start), truths},
                        rank};
}

void wm_placing_clear(wm_placing *placing) {
    wm_sparse_clear(&placing->answers);
    wm_sparse_clear(&placing->truths);
    free(placing->rank);
}
