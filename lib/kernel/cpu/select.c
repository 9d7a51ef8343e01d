/* Each row's best classes, and its truths' ranks. */
#include "kernel/cpu/cpu.h"

/* The best so far, with the worst of them on top. */
typedef struct {
    int32_t *id;
    float *score;
    int32_t size;
} heap;

static bool is_worse(float score, int32_t id, float other_score, int32_t other_id) {
    return score < other_score || (score == other_score && id > other_id);
}

static void replace_top(heap h, float score, int32_t id) {
    int32_t place = 0;
    for (int32_t child = 1; child < h.size; child = 2 * place + 1) {
        if (child + 1 < h.size &&
            is_worse(h.score[child + 1], h.id[child + 1], h.score[child], h.id[child]))
            child++;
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

static void keep_best(heap h, const float *scores, int32_t classes) {
    enum { BLOCK = 32 }; /* most blocks hold nothing better, which one vector pass shows */
    for (int32_t i = 0; i < h.size; i++) {
        h.id[i] = -1;
        h.score[i] = -INFINITY;
    }
    for (int32_t first = 0; h.size > 0 && first < classes; first += BLOCK) {
        if (first + BLOCK <= classes && !count_at_least(scores + first, BLOCK, h.score[0]))
            continue;
        for (int32_t c = first; c < MIN(classes, first + BLOCK); c++)
            if (scores[c] > h.score[0])
                replace_top(h, scores[c], c);
    }
    while (h.size > 1) {
        int32_t last = --h.size, id = h.id[last];
        float score = h.score[last];
        h.id[last] = h.id[0];
        h.score[last] = h.score[0];
        replace_top(h, score, id);
    }
}

static void shut_out_ineligible(const wm_selection *s, int32_t row, float *scores) {
    int32_t classes = s->scores.cols, next = 0;
    for (int32_t i = s->flipped.start[row]; next < classes; i++) {
        bool listed = i < s->flipped.start[row + 1] && s->flipped.index[i] < classes;
        int32_t flipped = listed ? s->flipped.index[i] : classes;
        if (s->allowed)
            for (int32_t c = next; c < flipped; c++)
                scores[c] = s->allowed[c] ? scores[c] : -INFINITY;
        if (listed && (!s->allowed || s->allowed[flipped]))
            scores[flipped] = -INFINITY;
        next = flipped + 1;
    }
}

static void select_row(const wm_selection *s, int32_t row) {
    float *scores = wm_row(s->scores, row);
    int32_t classes = s->scores.cols;
    shut_out_ineligible(s, row, scores);
    for (int32_t i = s->truths.start[row]; i < s->truths.start[row + 1]; i++) {
        int32_t truth = s->truths.index[i];
        s->truth_score[i] = truth < classes ? wm_maxf(scores[truth], -INFINITY) : -INFINITY;
        if (truth < classes)
            scores[truth] = -INFINITY;
    }
    for (int32_t i = s->truths.start[row]; i < s->truths.start[row + 1]; i++)
        s->ahead[i] = count_at_least(scores, classes, wm_maxf(s->truth_score[i], -G_MAXFLOAT));
    size_t place = (size_t)row * s->top;
    keep_best((heap){s->best + place, s->best_score + place, s->top}, scores, classes);
}

void cpu_select(const wm_selection *s) {
#pragma omp parallel for if (size_of(s->scores) > PARALLEL_WORK)
    for (int32_t row = 0; row < s->scores.rows; row++)
        select_row(s, row);
}
