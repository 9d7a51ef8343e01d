#include "kernel/cpu/selection.h"

#include "base/sort.h"

/* The best so far, with the worst of them on top. */
typedef struct {
    int32_t *id;
    float *score;
    int32_t size;
} heap;

/* Without branches, which a heap would mispredict half the time. */
static bool is_worse(float score, int32_t id, float other_score, int32_t other_id) {
    return (score < other_score) | ((score == other_score) & (id > other_id));
}

static void replace_top(heap h, float score, int32_t id) {
    size_t place = 0, size = h.size;
    for (size_t child = 1; child < size; child = 2 * place + 1) {
        size_t other = MIN(child + 1, size - 1);
        child += is_worse(h.score[other], h.id[other], h.score[child], h.id[child]);
        if (!is_worse(h.score[child], h.id[child], score, id))
            break;
        h.score[place] = h.score[child];
        h.id[place] = h.id[child];
        place = child;
    }
    h.score[place] = score;
    h.id[place] = id;
}

static int32_t count_at_least(const float *scores, int32_t count, float least) {
    int32_t found = 0;
#pragma omp simd reduction(+ : found)
    for (int32_t c = 0; c < count; c++)
        found += scores[c] >= least;
    return found;
}

enum { BLOCK = 32 };

/* A bit for each of a block's scores that is above the bar; usually none. */
static uint32_t above(const float *scores, float bar) {
    static const uint32_t BIT[BLOCK] = {
#define FOUR_BITS(n) 1U << (n), 2U << (n), 4U << (n), 8U << (n)
        FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),  FOUR_BITS(12),
        FOUR_BITS(16), FOUR_BITS(20), FOUR_BITS(24), FOUR_BITS(28)};
    uint32_t bits = 0;
#pragma omp simd reduction(| : bits)
    for (int i = 0; i < BLOCK; i++)
        bits |= BIT[i] & -(uint32_t)(scores[i] > bar);
    return bits;
}

/* The first entry of a sorted list that is at least `class`. */
static int32_t entry_from(wm_sparse lists, int32_t row, int32_t class) {
    int32_t first = lists.start[row];
    return first + wm_list_below(lists.index + first, lists.start[row + 1] - first, class);
}

void cpu_shut_out(tile t, wm_sparse lists) {
    int32_t end = t.classes.first + t.classes.count;
    for (int32_t i = entry_from(lists, t.row, t.classes.first);
         i < lists.start[t.row + 1] && lists.index[i] < end; i++)
        t.scores[lists.index[i] - t.classes.first] = -INFINITY;
}

static void shut_out_ineligible(const wm_selection *s, tile t) {
    if (!s->allowed) {
        cpu_shut_out(t, s->flipped);
        return;
    }
    const uint8_t *allowed = s->allowed + t.classes.first;
    int32_t entry = entry_from(s->flipped, t.row, t.classes.first), count = t.classes.count;
    for (int32_t next = 0; next < count; entry++) {
        bool more = entry < s->flipped.start[t.row + 1];
        int32_t flipped = more ? MIN(count, s->flipped.index[entry] - t.classes.first) : count;
        for (int32_t c = next; c < flipped; c++)
            t.scores[c] = allowed[c] ? t.scores[c] : -INFINITY;
        if (flipped < count && allowed[flipped])
            t.scores[flipped] = -INFINITY;
        next = flipped + 1;
    }
}

static heap heap_of(const wm_selection *s, int32_t row) {
    return (heap){s->best + (size_t)row * s->top, s->best_score + (size_t)row * s->top, s->top};
}

range cpu_selection_start(const wm_selection *s, int32_t row) {
    heap h = heap_of(s, row);
    for (int32_t i = 0; i < h.size; i++) {
        h.id[i] = -1;
        h.score[i] = -INFINITY;
    }
    for (int32_t i = s->truths.start[row]; i < s->truths.start[row + 1]; i++) {
        s->truth_score[i] = -INFINITY;
        s->ahead[i] = 0;
    }
    int32_t first = s->truths.start[row];
    return (range){first, entry_from(s->truths, row, s->classes) - first};
}

void cpu_selection_set_truth(const wm_selection *s, int32_t row, int32_t entry, float score) {
    shut_out_ineligible(s, (tile){row, {s->truths.index[entry], 1}, &score});
    s->truth_score[entry] = wm_maxf(score, -INFINITY);
}

void cpu_selection_take(const wm_selection *s, tile t, float largest) {
    int32_t count = t.classes.count;
    shut_out_ineligible(s, t);
    cpu_shut_out(t, s->truths);
    for (int32_t i = s->truths.start[t.row]; i < s->truths.start[t.row + 1]; i++)
        if (largest >= s->truth_score[i])
            s->ahead[i] += count_at_least(t.scores, count, wm_maxf(s->truth_score[i], -G_MAXFLOAT));
    heap h = heap_of(s, t.row);
    for (int32_t first = 0; h.size > 0 && largest > h.score[0] && first < count; first += BLOCK) {
        uint32_t better = first + BLOCK <= count ? above(t.scores + first, h.score[0])
                                                 : (1U << (count - first)) - 1;
        for (; better; better &= better - 1) {
            int32_t c = first + __builtin_ctz(better);
            if (t.scores[c] > h.score[0])
                replace_top(h, t.scores[c], t.classes.first + c);
        }
    }
}

void cpu_selection_finish(const wm_selection *s, int32_t row) {
    heap h = heap_of(s, row);
    while (h.size > 1) {
        int32_t last = --h.size, id = h.id[last];
        float score = h.score[last];
        h.id[last] = h.id[0];
        h.score[last] = h.score[0];
        replace_top(h, score, id);
    }
}
