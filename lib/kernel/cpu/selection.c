#include "kernel/cpu/selection.h"

/* Its own inverse. It makes a float's bits sort as the float does. */
static int32_t in_order(uint32_t bits) {
    return (int32_t)(bits >> 31 ? bits ^ INT32_MAX : bits);
}

/* Greater for a higher score, and then for a lower class. Adding 0 turns -0 into 0. */
static int64_t key_of(float score, int32_t class) {
    return in_order(wm_bits_of(score + 0.0F)) * (INT64_C(1) << 32) + ~(uint32_t) class;
}

static float score_of(int64_t key) {
    return wm_of_bits(in_order((uint64_t)key >> 32));
}

/* The least key is on top, and INT64_MAX follows the last. The choice of child takes no branch,
 * which would be mispredicted half the time. */
static void replace_top(int64_t *heap, size_t size, int64_t key) {
    size_t place = 0;
    for (size_t child = 1; child < size; child = 2 * place + 1) {
        child += heap[child + 1] < heap[child];
        if (heap[child] >= key)
            break;
        heap[place] = heap[child];
        place = child;
    }
    heap[place] = key;
}

static int32_t count_at_least(const float *scores, int32_t count, float least) {
    int32_t found = 0;
    for (int32_t c = 0; c < count; c++)
        found += scores[c] >= least;
    return found;
}

enum { BLOCK = 32 };

/* A bit for each of a block's scores that is above the threshold; usually none. */
static uint32_t above(const float *scores, float threshold) {
    static const uint32_t BIT[BLOCK] = {
#define FOUR_BITS(n) 1U << (n), 2U << (n), 4U << (n), 8U << (n)
        FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),  FOUR_BITS(12),
        FOUR_BITS(16), FOUR_BITS(20), FOUR_BITS(24), FOUR_BITS(28)};
    uint32_t bits = 0;
#pragma omp simd reduction(| : bits)
    for (int i = 0; i < BLOCK; i++)
        bits |= BIT[i] & -(uint32_t)(scores[i] > threshold);
    return bits;
}

static void mask_ineligible(const wm_selection *s, tile t, list_cursor *flipped) {
    if (!s->allowed) {
        mask_out(t, flipped);
        return;
    }
    const uint8_t *allowed = s->allowed + t.classes.first;
    for (int32_t first = 0; first < t.classes.count;) {
        int32_t listed = next_listed(t, flipped);
        for (int32_t c = first; c < listed; c++)
            t.scores[c] = allowed[c] ? t.scores[c] : -INFINITY;
        if (listed < t.classes.count && allowed[listed])
            t.scores[listed] = -INFINITY;
        first = listed + 1;
    }
}

selector *cpu_selection_start(const wm_selection *s, range rows) {
    size_t keys = (size_t)s->top + 1;
    selector *all = (selector *)cpu_scratch(
        FOR_SELECTION, rows.count * (sizeof *all + keys * sizeof *all->heap) / sizeof(float));
    int64_t *heap = (int64_t *)(all + rows.count);
    for (int32_t row = rows.first; row < rows.first + rows.count; row++, heap += keys) {
        list_cursor truths = cursor_in(s->truths, row);
        range known = {s->truths.start[row],
                       wm_list_below(truths.next, wm_sparse_length(s->truths, row), s->classes)};
        all[row - rows.first] = (selector){.job = s,
                                           .row = row,
                                           .known_truths = known,
                                           .flipped = cursor_in(s->flipped, row),
                                           .truths = truths,
                                           .threshold = s->top ? -INFINITY : INFINITY,
                                           .heap = heap};
        for (int32_t i = 0; i < s->top; i++)
            heap[i] = key_of(-INFINITY, -1);
        heap[s->top] = INT64_MAX;
        for (int32_t i = known.first; i < s->truths.start[row + 1]; i++) {
            s->truth_score[i] = -INFINITY;
            s->ahead[i] = 0;
        }
    }
    return all;
}

void cpu_selection_set_truth(const selector *c, int32_t entry, float score) {
    const wm_selection *s = c->job;
    int32_t truth = s->truths.index[entry];
    bool eligible = (!s->allowed || s->allowed[truth]) != is_listed(c->flipped, truth);
    s->truth_score[entry] = eligible ? wm_maxf(score, -INFINITY) : -INFINITY;
}

void cpu_selection_take(selector *c, tile t, float largest) {
    const wm_selection *s = c->job;
    int32_t count = t.classes.count;
    mask_ineligible(s, t, &c->flipped);
    mask_out(t, &c->truths);
    for (int32_t i = s->truths.start[c->row]; i < s->truths.start[c->row + 1]; i++)
        if (largest >= s->truth_score[i])
            s->ahead[i] += count_at_least(t.scores, count, wm_maxf(s->truth_score[i], -G_MAXFLOAT));
    for (int32_t first = 0; largest > c->threshold && first < count; first += BLOCK) {
        uint32_t better = first + BLOCK <= count ? above(t.scores + first, c->threshold)
                                                 : (1U << (count - first)) - 1;
        for (; better; better &= better - 1) {
            int32_t i = first + __builtin_ctz(better);
            if (t.scores[i] > c->threshold) {
                replace_top(c->heap, s->top, key_of(t.scores[i], t.classes.first + i));
                c->threshold = score_of(c->heap[0]);
            }
        }
    }
}

void cpu_selection_finish(const selector *c) {
    const wm_selection *s = c->job;
    for (int32_t last = s->top - 1; last >= 0; last--) {
        size_t place = (size_t)c->row * s->top + last;
        s->best[place] = (int32_t) ~(uint32_t)c->heap[0];
        s->best_score[place] = score_of(c->heap[0]);
        int64_t key = c->heap[last];
        c->heap[last] = INT64_MAX;
        replace_top(c->heap, last, key);
    }
}
