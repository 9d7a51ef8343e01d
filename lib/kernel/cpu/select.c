/* Each row's best classes, and its truths' ranks: from given scores, or from an output layer. */
#include "kernel/cpu/panels.h"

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
    int32_t low = lists.start[row], high = lists.start[row + 1];
    while (low < high) {
        int32_t middle = low + (high - low) / 2;
        if (lists.index[middle] < class)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Some consecutive classes' scores for one row. */
typedef struct {
    int32_t row;
    range classes;
    float *scores;
} tile;

static void shut_out(tile t, wm_sparse lists) {
    int32_t end = t.classes.first + t.classes.count;
    for (int32_t i = entry_from(lists, t.row, t.classes.first);
         i < lists.start[t.row + 1] && lists.index[i] < end; i++)
        t.scores[lists.index[i] - t.classes.first] = -INFINITY;
}

static void shut_out_ineligible(const wm_selection *s, tile t) {
    if (!s->allowed) {
        shut_out(t, s->flipped);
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

static void start_row(const wm_selection *s, int32_t row) {
    heap h = heap_of(s, row);
    for (int32_t i = 0; i < h.size; i++) {
        h.id[i] = -1;
        h.score[i] = -INFINITY;
    }
    for (int32_t i = s->truths.start[row]; i < s->truths.start[row + 1]; i++) {
        s->truth_score[i] = -INFINITY;
        s->ahead[i] = 0;
    }
}

static void set_truth_score(const wm_selection *s, int32_t entry, int32_t row, float score) {
    shut_out_ineligible(s, (tile){row, {s->truths.index[entry], 1}, &score});
    s->truth_score[entry] = wm_maxf(score, -INFINITY);
}

/* Tiles come in order, after the truths' scores are set. No score is above `largest`. */
static void take_tile(const wm_selection *s, tile t, float largest) {
    int32_t count = t.classes.count;
    shut_out_ineligible(s, t);
    shut_out(t, s->truths);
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

static void sort_best(heap h) {
    while (h.size > 1) {
        int32_t last = --h.size, id = h.id[last];
        float score = h.score[last];
        h.id[last] = h.id[0];
        h.score[last] = h.score[0];
        replace_top(h, score, id);
    }
}

void cpu_select(const wm_selection *s) {
#pragma omp parallel for if (size_of(s->scores) > PARALLEL_WORK)
    for (int32_t row = 0; row < s->scores.rows; row++) {
        float *scores = wm_row(s->scores, row);
        start_row(s, row);
        for (int32_t i = s->truths.start[row]; i < entry_from(s->truths, row, s->scores.cols); i++)
            set_truth_score(s, i, row, scores[s->truths.index[i]]);
        take_tile(s, (tile){row, {0, s->scores.cols}, scores}, INFINITY);
        sort_best(heap_of(s, row));
    }
}

/* A softmax's denominator so far. */
typedef struct {
    float largest, sum;
} denominator;

static float probability(float logit, denominator d) {
    return logit > -INFINITY ? wm_expf(logit - d.largest) / d.sum : -INFINITY;
}

/* For some rows and classes. Every logit comes from here, so that equal ones are exactly equal. */
static void find_logits(const wm_prediction *p, float *logits, range rows, panels weight,
                        int32_t first_class) {
    panels_multiply((wm_matrix){logits, rows.count, weight.cols, weight.cols},
                    wm_row_range(p->x, rows.first, rows.count), weight,
                    (wm_matrix){(float *)p->bias + first_class, rows.count, weight.cols, 0});
}

static void start_prediction(const wm_prediction *p, int32_t row, float *memory) {
    const wm_selection *s = &p->selection;
    start_row(s, row);
    for (int32_t i = s->truths.start[row]; i < entry_from(s->truths, row, p->weight.rows); i++) {
        float logit = 0;
        tile t = {row, {s->truths.index[i], 1}, &logit};
        find_logits(p, t.scores, (range){row, 1},
                    panels_pack(memory, wm_row_range(p->weight, t.classes.first, 1), true),
                    t.classes.first);
        shut_out(t, p->barred);
        set_truth_score(s, i, row, logit);
    }
}

static void take_logits(const wm_prediction *p, tile t, denominator *d, float *spare) {
    shut_out(t, p->barred);
    float largest = cpu_largest(t.scores, t.classes.count);
    if (largest > d->largest)
        *d = (denominator){largest, d->sum * wm_expf(d->largest - largest)};
    d->sum += cpu_exponentiate(spare, t.scores, d->largest, t.classes.count);
    take_tile(&p->selection, t, largest);
}

static void finish_prediction(const wm_selection *s, int32_t row, denominator d) {
    heap h = heap_of(s, row);
    sort_best(h);
    for (int32_t i = 0; i < h.size; i++)
        h.score[i] = probability(h.score[i], d);
    for (int32_t i = s->truths.start[row]; i < s->truths.start[row + 1]; i++)
        s->truth_score[i] = probability(s->truth_score[i], d);
}

/* A tile of the weight stays in the second-level cache while strips of logits, each in the first,
 * pass through the selection. */
void cpu_predict(const wm_prediction *p) {
    enum { WEIGHT_FLOATS = 1 << 15, STRIP_ROWS = 6 };
    int32_t dim = p->x.cols, width = CLAMP(WEIGHT_FLOATS / MAX(dim, 1), 256, 512) / 32 * 32;
#pragma omp parallel if (size_of(p->x) * p->weight.rows > PARALLEL_WORK)
    {
        range rows = thread_share(p->x.rows, 1);
        int32_t end = rows.first + rows.count;
        float *packed = cpu_scratch(FOR_KERNEL, (size_t)width * (dim + STRIP_ROWS + 1) +
                                                    2 * (size_t)rows.count);
        float *logits = packed + (size_t)width * dim, *spare = logits + (size_t)width * STRIP_ROWS;
        denominator *sums = (denominator *)(spare + width);
        for (int32_t row = rows.first; row < end; row++) {
            start_prediction(p, row, packed);
            sums[row - rows.first] = (denominator){-G_MAXFLOAT, 0};
        }
        for (int32_t first = 0; rows.count && first < p->weight.rows; first += width) {
            range classes = {first, MIN(width, p->weight.rows - first)};
            panels weight =
                panels_pack(packed, wm_row_range(p->weight, first, classes.count), true);
            for (int32_t row = rows.first; row < end; row += STRIP_ROWS) {
                range strip = {row, MIN(STRIP_ROWS, end - row)};
                find_logits(p, logits, strip, weight, first);
                for (int32_t r = 0; r < strip.count; r++)
                    take_logits(p, (tile){row + r, classes, logits + (size_t)r * classes.count},
                                &sums[row + r - rows.first], spare);
            }
        }
        for (int32_t row = rows.first; row < end; row++)
            finish_prediction(&p->selection, row, sums[row - rows.first]);
    }
}
