/* Output layers at ranking time. A tile of the weight stays in the second-level cache while strips
 * of logits, each in the first, are made from it. */
#include "kernel/cpu/panels.h"
#include "kernel/cpu/selection.h"

enum { TILE = 512 }; /* classes */

/* A softmax's denominator so far. */
typedef struct {
    float largest, sum;
} denominator;

static const denominator EMPTY_SUM = {-G_MAXFLOAT, 0};

static denominator joined(denominator a, denominator b) {
    float largest = wm_maxf(a.largest, b.largest);
    return (denominator){largest, a.sum * wm_expf(a.largest - largest) +
                                      b.sum * wm_expf(b.largest - largest)};
}

/* A tile's largest logit, and the sum of its exponentials less `shift`, in one pass. The sum is
 * good only if no logit is above `shift`. */
static denominator max_and_exp_sum(const float *logits, float shift) {
    enum { WIDTH = 2 * LANES };
    float largest[WIDTH], sum[WIDTH] = {0};
    float least = shift - 80;
    memcpy(largest, logits, sizeof largest);
    for (const float *at = logits; at < logits + TILE; at += WIDTH)
#pragma omp simd
        for (int lane = 0; lane < WIDTH; lane++) {
            largest[lane] = wm_maxf(largest[lane], at[lane]);
            sum[lane] += wm_exp_unclamped(wm_maxf(least, at[lane]) - shift);
        }
    const vector *most = (const vector *)largest, *sums = (const vector *)sum;
    return (denominator){largest_of_lanes(larger_lanes(most[0], most[1])),
                         sum_of_lanes(sums[0] + sums[1])};
}

/* `logits` has room for a whole tile. Returns the largest, which is seldom a new maximum. */
static float add_logits(denominator *d, float *logits, int32_t count) {
    for (int32_t i = count; i < TILE; i++)
        logits[i] = -INFINITY;
    denominator found = max_and_exp_sum(logits, d->largest);
    if (found.largest > d->largest)
        *d = joined(*d, max_and_exp_sum(logits, found.largest));
    else
        d->sum += found.sum;
    return found.largest;
}

static range tile_from(int32_t first, int32_t classes) {
    return (range){first, MIN(TILE, classes - first)};
}

/* Some classes' part of a layer, packed in the calling thread's memory. */
typedef struct {
    const wm_output_layer *layer;
    range classes;
    panels weight, more_weight;
} layer_tile;

static layer_tile pack_tile(const wm_output_layer *layer, range classes) {
    float *memory = cpu_scratch(FOR_PANELS, panels_size(layer->x.cols, TILE));
    layer_tile t = {layer, classes};
    t.weight = panels_pack(memory, wm_row_range(layer->weight, classes.first, classes.count), true);
    if (layer->more_weight.at)
        t.more_weight =
            panels_pack(memory + panels_size(t.weight.depth, TILE),
                        wm_row_range(layer->more_weight, classes.first, classes.count), true);
    return t;
}

/* Fills [rows x TILE] logits. Every logit comes from here, so equal ones are exactly equal. */
static void find_logits(const layer_tile *t, range rows, float *logits) {
    wm_matrix out = {logits, rows.count, t->classes.count, TILE};
    wm_matrix x = wm_row_range(t->layer->x, rows.first, rows.count);
    wm_matrix bias = {(float *)t->layer->bias + t->classes.first, out.rows, out.cols, 0};
    panels_multiply(out, x, t->weight, bias);
    if (t->more_weight.at)
        panels_multiply(out, wm_column_range(x, t->weight.depth, t->more_weight.depth),
                        t->more_weight, out);
}

/* As one of `rows` is done, its share of the next tile's weight is prefetched. */
static void prefetch_next_tile(const layer_tile *t, int32_t row, int32_t rows) {
    const wm_output_layer *layer = t->layer;
    int32_t next = t->classes.first + TILE;
    int32_t end = MIN(next + wm_part_start(TILE, row + 1, rows), layer->weight.rows);
    for (int32_t class = next + wm_part_start(TILE, row, rows); class < end; class ++) {
        prefetch_row(layer->weight, class);
        if (layer->more_weight.at)
            prefetch_row(layer->more_weight, class);
    }
}

/* One layer: each thread takes its own rows through all the classes. */

typedef struct {
    denominator sum;
    list_cursor barred;
    selector *selector;
} row_progress;

static row_progress start_row(const wm_prediction *p, selector *c) {
    list_cursor barred = cursor_in(p->barred, c->row);
    for (int32_t i = 0, entry = c->known_truths.first; i < c->known_truths.count; i++, entry++) {
        float logit = -INFINITY;
        int32_t truth = p->selection.truths.index[entry];
        layer_tile alone = pack_tile(&p->layer, (range){truth, 1});
        if (!is_listed(barred, truth))
            find_logits(&alone, (range){c->row, 1}, &logit);
        cpu_selection_set_truth(c, entry, logit);
    }
    return (row_progress){EMPTY_SUM, barred, c};
}

static void predict_tile(const wm_prediction *p, range rows, range classes,
                         row_progress *progress) {
    layer_tile part = pack_tile(&p->layer, classes);
    float logits[STRIP_ROWS][TILE] __attribute__((aligned(64)));
    for (int32_t r = 0; r < rows.count; r++, progress++) {
        tile t = {classes, logits[r % STRIP_ROWS]};
        if (r % STRIP_ROWS == 0)
            find_logits(&part, (range){rows.first + r, MIN(STRIP_ROWS, rows.count - r)}, *logits);
        prefetch_next_tile(&part, r, rows.count);
        mask_out(t, &progress->barred);
        cpu_selection_take(progress->selector, t,
                           add_logits(&progress->sum, t.scores, classes.count));
    }
}

static void to_probabilities(float *logits, int32_t count, denominator d) {
    for (int32_t i = 0; i < count; i++)
        logits[i] = logits[i] > -INFINITY ? wm_expf(logits[i] - d.largest) / d.sum : -INFINITY;
}

void cpu_predict(const wm_prediction *p) {
    const wm_selection *s = &p->selection;
#pragma omp parallel if (size_of(p->layer.x) * s->classes > PARALLEL_WORK)
    {
        range rows = thread_share(s->rows, 1);
        selector *selectors = cpu_selection_start(s, rows);
        row_progress *progress =
            (row_progress *)cpu_scratch(FOR_KERNEL, rows.count * sizeof *progress / sizeof(float));
        for (int32_t r = 0; r < rows.count; r++)
            progress[r] = start_row(p, &selectors[r]);
        for (int32_t first = 0; rows.count && first < s->classes; first += TILE)
            predict_tile(p, rows, tile_from(first, s->classes), progress);
        for (int32_t r = 0, row = rows.first; r < rows.count; r++, row++) {
            const int32_t *truths = s->truths.start + row;
            cpu_selection_finish(&selectors[r]);
            to_probabilities(s->best_score + (size_t)row * s->top, s->top, progress[r].sum);
            to_probabilities(s->truth_score + truths[0], truths[1] - truths[0], progress[r].sum);
        }
    }
}

/* An ensemble. Its members cannot be compared until their denominators are known, so threads first
 * divide the classes and keep every logit, and then divide the queries. */

typedef struct {
    const wm_ensemble *ensemble;
    int32_t rows;       /* of all the layers */
    float *logits;      /* [tiles x rows x TILE] */
    denominator *parts; /* [threads x rows] */
    float *log_sum;     /* [rows] */
} ensemble_pass;

static float *logits_at(const ensemble_pass *s, int32_t first_class, int32_t row) {
    return s->logits + (size_t)first_class * s->rows + (size_t)row * TILE;
}

static void score_layer(const ensemble_pass *s, const wm_output_layer *layer, int32_t first_row,
                        range classes) {
    denominator *sums = s->parts + (size_t)omp_get_thread_num() * s->rows + first_row;
    int32_t rows = layer->x.rows, end = classes.first + classes.count;
    for (int32_t r = 0; r < rows; r++)
        sums[r] = EMPTY_SUM;
    for (int32_t first = classes.first; rows && first < end; first += TILE) {
        layer_tile part = pack_tile(layer, tile_from(first, end));
        for (int32_t r = 0; r < rows; r++) {
            float *logits = logits_at(s, first, first_row + r);
            if (r % STRIP_ROWS == 0)
                find_logits(&part, (range){r, MIN(STRIP_ROWS, rows - r)}, logits);
            prefetch_next_tile(&part, r, rows);
            add_logits(&sums[r], logits, part.classes.count);
        }
    }
}

static void merge_denominator(const ensemble_pass *s, int32_t row) {
    denominator d = EMPTY_SUM;
    for (int thread = 0; thread < omp_get_num_threads(); thread++)
        d = joined(d, s->parts[(size_t)thread * s->rows + row]);
    s->log_sum[row] = d.largest + logf(d.sum);
}

static void find_scores(const ensemble_pass *s, int32_t query, tile t) {
    const wm_ensemble *c = s->ensemble;
    const int32_t *row = c->row + (size_t)query * c->views * c->members;
    float share = 1 / (float)c->views, best[TILE];
    for (int32_t view = 0; view < c->views; view++) {
        for (int32_t i = 0; i < t.classes.count; i++)
            best[i] = -INFINITY;
        for (int32_t member = 0; member < c->members; member++, row++) {
            const float *logits = logits_at(s, t.classes.first, *row), log_sum = s->log_sum[*row];
#pragma omp simd
            for (int32_t i = 0; i < t.classes.count; i++)
                best[i] = wm_maxf(best[i], logits[i] - log_sum);
        }
#pragma omp simd
        for (int32_t i = 0; i < t.classes.count; i++)
            t.scores[i] = (view ? t.scores[i] : 0) + share * wm_expf(best[i]);
    }
}

static void select_top(const ensemble_pass *s, range queries) {
    const wm_selection *selection = &s->ensemble->selection;
    selector *selectors = cpu_selection_start(selection, queries), *end = selectors + queries.count;
    float scores[TILE] __attribute__((aligned(64)));
    for (selector *c = selectors; c < end; c++)
        for (int32_t i = 0, entry = c->known_truths.first; i < c->known_truths.count;
             i++, entry++) {
            int32_t truth = selection->truths.index[entry];
            find_scores(s, c->row,
                        (tile){tile_from(truth / TILE * TILE, selection->classes), scores});
            cpu_selection_set_truth(c, entry, scores[truth % TILE]);
        }
    for (int32_t first = 0; first < selection->classes; first += TILE)
        for (selector *c = selectors; c < end; c++) {
            tile t = {tile_from(first, selection->classes), scores};
            find_scores(s, c->row, t);
            cpu_selection_take(c, t, cpu_largest(scores, t.classes.count));
        }
    for (selector *c = selectors; c < end; c++)
        cpu_selection_finish(c);
}

void cpu_ensemble_top_k(const wm_ensemble *c) {
    ensemble_pass s = {c};
    for (int i = 0; i < c->layer_count; i++)
        s.rows += c->layers[i].x.rows;
    size_t logits = (size_t)s.rows * TILE * ((c->selection.classes + TILE - 1) / TILE);
    s.logits = cpu_scratch(FOR_SHARING, logits + (size_t)s.rows * (2 * omp_get_max_threads() + 1));
    s.log_sum = s.logits + logits;
    s.parts = (denominator *)(s.log_sum + s.rows);
#pragma omp parallel if (logits > PARALLEL_WORK)
    {
        for (int32_t i = 0, row = 0; i < c->layer_count; row += c->layers[i++].x.rows)
            score_layer(&s, &c->layers[i], row, thread_share(c->selection.classes, TILE));
#pragma omp barrier
#pragma omp for
        for (int32_t row = 0; row < s.rows; row++)
            merge_denominator(&s, row);
        select_top(&s, thread_share(c->selection.rows, 1));
    }
}
