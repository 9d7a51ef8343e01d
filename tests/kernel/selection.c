/* Top lists and the ranks of truths. */
#include <stdlib.h>

#include "kernel/cases.h"
#include "kernel/rig.h"

typedef struct {
    double score;
    int32_t id;
} candidate;

static int best_first(const void *left, const void *right) {
    const candidate *a = left, *b = right;
    return a->score != b->score ? (a->score < b->score ? 1 : -1) : a->id - b->id;
}

static bool listed(wm_sparse lists, int32_t row, int32_t id) {
    const int32_t *start = host(lists.start), *index = host(lists.index);
    for (int32_t i = start[row]; i < start[row + 1]; i++)
        if (index[i] == id)
            return true;
    return false;
}

static double eligible_score(const wm_selection *s, wm_matrix scores, const uint8_t *allowed,
                             int32_t row, int32_t id) {
    if (id >= s->classes || (!allowed || allowed[id]) == listed(s->flipped, row, id))
        return -INFINITY;
    return AT(scores, row, id);
}

static void select_reference(const wm_selection *s, wm_matrix scores, const uint8_t *allowed,
                             int32_t row) {
    g_autofree candidate *rivals = g_new0(candidate, s->classes + 1);
    int32_t count = 0;
    for (int32_t id = 0; id < s->classes; id++) {
        double score = eligible_score(s, scores, allowed, row, id);
        if (score > -INFINITY && !listed(s->truths, row, id))
            rivals[count++] = (candidate){score, id};
    }
    qsort(rivals, count, sizeof *rivals, best_first);
    for (int32_t k = 0; k < s->top; k++) {
        twin(s->best)[row * s->top + k] = k < count ? rivals[k].id : -1;
        twin(s->best_score)[row * s->top + k] = k < count ? rivals[k].score : -INFINITY;
    }
    for (int32_t t = host(s->truths.start)[row]; t < host(s->truths.start)[row + 1]; t++) {
        double score = eligible_score(s, scores, allowed, row, host(s->truths.index)[t]);
        int32_t ahead = 0;
        while (ahead < count && rivals[ahead].score >= score)
            ahead++;
        twin(s->truth_score)[t] = score;
        twin(s->ahead)[t] = score > -INFINITY ? ahead : ANY_VALUE;
    }
}

/* Sorted lists of about `length` classes, some of them empty and some going past the last class. */
static wm_sparse random_lists(int32_t rows, int32_t classes, int32_t length) {
    g_autofree int32_t *start = g_new0(int32_t, rows + 1);
    g_autofree int32_t *index = g_new0(int32_t, (size_t)rows * (classes + 2) + 1);
    int32_t count = 0;
    for (int32_t r = 0; r < rows; r++) {
        for (int32_t id = 0; r % 4 != 2 && id < classes + 2; id++)
            if (wm_random_below(&rig_random, classes + 2) < length)
                index[count++] = id;
        start[r + 1] = count;
    }
    return (wm_sparse){rows, integers(start, rows + 1), integers(index, count)};
}

typedef enum { SPREAD, TIED, EQUAL, RISING, PATTERNS } pattern;

/* Rounding gives zeros of both signs, which must tie. */
static const float *patterned_bias(int32_t classes, pattern kind) {
    float *bias = input_vector(classes, 3);
    double *row = twin(bias);
    for (int32_t c = 0; c < classes; c++) {
        if (kind == TIED)
            row[c] = row[c] < -2.5 && c ? -INFINITY : round(row[c] / 2 - 0.9);
        else if (kind != SPREAD)
            row[c] = kind == EQUAL ? -7 : 1 + c * 0x1p-23;
    }
    rig_settle();
    return bias;
}

typedef struct {
    int32_t rows, classes, top, list_length;
} shape;

/* A selection from these scores, with the reference's answer in its twins. */
static wm_selection expected_selection(const shape *c, wm_matrix scores, bool masked) {
    g_autofree uint8_t *allowed = masked ? g_malloc0(c->classes) : NULL;
    for (int32_t id = 0; masked && id < c->classes; id++)
        allowed[id] = wm_random_below(&rig_random, 4) > 0;
    wm_selection s = {c->rows, c->classes, masked ? bytes(allowed, c->classes) : NULL,
                      .top = c->top};
    s.flipped = random_lists(c->rows, c->classes, c->list_length);
    s.truths = random_lists(c->rows, c->classes, c->list_length);
    int32_t truths = host(s.truths.start)[c->rows];
    s.best = integers(NULL, c->rows * c->top);
    s.best_score = output_vector(c->rows * c->top);
    s.truth_score = output_vector(truths);
    s.ahead = integers(NULL, truths);
    for (int32_t r = 0; r < c->rows; r++)
        select_reference(&s, scores, allowed, r);
    rig_ignore(scores);
    return s;
}

/* In steps of a quarter, so that logits are exact, even in TF32, and many tie. */
static wm_matrix coarse_input(int32_t rows, int32_t cols, double bound) {
    wm_matrix made = input(rows, cols, bound);
    for (int32_t r = 0; r < rows; r++)
        for (int32_t c = 0; c < cols; c++)
            AT(made, r, c) = round(4 * AT(made, r, c)) / 4;
    rig_settle();
    return made;
}

/* Layers of more than `FIRST_PART` inputs have their weight in two parts. */
static wm_output_layer coarse_layer(int32_t rows, int32_t classes, int32_t dim, double bias_bound) {
    enum { FIRST_PART = 6 };
    wm_output_layer layer = {coarse_input(rows, dim, 1),
                             coarse_input(classes, MIN(dim, FIRST_PART), 1),
                             coarse_input(1, classes, bias_bound).at};
    if (dim > FIRST_PART)
        layer.more_weight = coarse_input(classes, dim - FIRST_PART, 1);
    return layer;
}

/* `barred` may be absent. */
static void probabilities(const wm_output_layer *l, wm_sparse barred, int32_t r, double *row) {
    const double *x = &AT(l->x, r, 0);
    for (int32_t c = 0; c < l->weight.rows; c++) {
        row[c] = dot(x, &AT(l->weight, c, 0), l->weight.cols) + twin(l->bias)[c];
        if (l->more_weight.at)
            row[c] += dot(x + l->weight.cols, &AT(l->more_weight, c, 0), l->more_weight.cols);
        if (barred.start && listed(barred, r, c))
            row[c] = -INFINITY;
    }
    softmax(row, l->weight.rows);
    for (int32_t c = 0; c < l->weight.rows; c++)
        row[c] = row[c] > 0 ? row[c] : -INFINITY;
}

static void check_prediction(const shape *s, wm_output_layer layer, int32_t barred, bool masked) {
    wm_prediction p = {layer, random_lists(s->rows, s->classes, barred)};
    wm_matrix scores = output(s->rows, s->classes);
    for (int32_t r = 0; r < s->rows; r++)
        probabilities(&layer, p.barred, r, &AT(scores, r, 0));
    p.selection = expected_selection(s, scores, masked);
    CHECK(predict(&p));
}

/* With a weight of zeros, the logits are the bias's pattern. */
KERNEL_TEST(test_select) {
    static const shape shapes[] = {{0, 5, 3, 1},       {1, 1, 1, 0},     {4, 1, 3, 1},
                                   {3, 20, 0, 3},      {9, 17, 17, 4},   {5, 65, 1, 2},
                                   {3, 700, 100, 300}, {2, 3001, 10, 3}, {1, 2600, 1500, 5}};
    EACH_CASE(c, shapes) {
        for (pattern kind = SPREAD; kind < PATTERNS; kind++) {
            rig_begin(gaps, "select %td, pattern %d", c - shapes, kind);
            wm_output_layer layer = {input(c->rows, 1, 1), input(c->classes, 1, 0),
                                     patterned_bias(c->classes, kind)};
            check_prediction(c, layer, 0, (kind + gaps) % 2);
        }
    }
}

KERNEL_TEST(test_predict) {
    static const struct {
        shape shape;
        int32_t dim;
        double bias_bound;
    } cases[] = {{{0, 5, 3, 1}, 4, 1},       {{1, 1, 1, 0}, 1, 1},     {{5, 2, 3, 3}, 5, 1},
                 {{3, 20, 0, 3}, 7, 1},      {{70, 17, 17, 4}, 33, 1}, {{3, 1300, 1200, 200}, 6, 1},
                 {{4, 600, 600, 5}, 5, 150}, {{23, 4500, 10, 3}, 5, 2}};
    EACH_CASE(c, cases) {
        const shape *s = &c->shape;
        rig_begin(gaps, "predict %td", c - cases);
        check_prediction(s, coarse_layer(s->rows, s->classes, c->dim, c->bias_bound),
                         s->list_length, (c - cases + gaps) % 2);
    }
}

/* `member_scores` is [the layers' rows x classes] probabilities. */
static double ensemble_score(const wm_ensemble *c, const double *member_scores, int32_t classes,
                             int32_t query, int32_t id) {
    const int32_t *row = host(c->row) + (size_t)query * c->views * c->members;
    double sum = 0;
    for (int32_t view = 0; view < c->views; view++) {
        double largest = 0;
        for (int32_t member = 0; member < c->members; member++)
            largest = fmax(largest, member_scores[(size_t)*row++ * classes + id]);
        sum += largest;
    }
    return sum / c->views;
}

KERNEL_TEST(test_ensemble_top_k) {
    enum { LAYERS = 3 };
    static const struct {
        shape shape;
        int32_t views, members, rows[LAYERS];
    } cases[] = {{{0, 5, 3, 1}, 1, 1, {1, 0, 0}},    {{1, 1, 1, 0}, 1, 1, {1, 0, 0}},
                 {{9, 17, 17, 4}, 1, 2, {9, 0, 9}},  {{5, 40, 0, 3}, 4, 1, {7, 7, 6}},
                 {{7, 900, 10, 5}, 1, 2, {7, 4, 3}}, {{6, 1300, 5, 2}, 4, 2, {24, 1, 23}}};
    EACH_CASE(c, cases) {
        const shape *s = &c->shape;
        rig_begin(gaps, "ensemble top-k %td", c - cases);
        int32_t rows = 0, member_rows = s->rows * c->views * c->members;
        g_autofree double *member_scores = g_new0(double, (size_t)(member_rows + 1) * s->classes);
        wm_output_layer layers[LAYERS];
        for (int i = 0; i < LAYERS; i++) {
            layers[i] = coarse_layer(c->rows[i], s->classes, 5 + 2 * i, 2);
            for (int32_t r = 0; r < c->rows[i]; r++)
                probabilities(&layers[i], (wm_sparse){0}, r,
                              member_scores + (size_t)rows++ * s->classes);
        }
        wm_ensemble ensemble = {LAYERS, layers, c->views, c->members, distinct(member_rows, rows)};
        wm_matrix scores = output(s->rows, s->classes);
        for (int32_t query = 0; query < s->rows; query++)
            for (int32_t id = 0; id < s->classes; id++)
                AT(scores, query, id) =
                    ensemble_score(&ensemble, member_scores, s->classes, query, id);
        ensemble.selection = expected_selection(s, scores, (c - cases + gaps) % 2);
        CHECK(ensemble_top_k(&ensemble));
    }
}
