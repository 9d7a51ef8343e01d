#include "model/blend/scorer.h"

enum {
    LISTS_FOR_SCALES = 2000,
    ROWS_A_PASS = 4096,
    EXAMPLES_FOR_HALF_TRUST = 500,
};

/* Evidence counts in proportion up to this fraction of its usual size, and by ratios above. */
static const float LINEAR_UP_TO = 1.0F / 16;

typedef struct {
    double count, sum, squares, most;
} moments;

/* Of each column's positive values or, with gains, of all its softened ones. */
static moments *measure(const wm_lists *lists, const float *gain) {
    moments *columns = wm_new(moments, lists->width);
    for (int32_t list = 0; list < lists->count; list += lists->count / LISTS_FOR_SCALES + 1) {
        const wm_half *evidence = wm_evidence_of(lists, list);
        for (int32_t row = 0; row < lists->lengths.at[list]; row++)
            for (int32_t c = 0; c < lists->width; c++) {
                float raw = wm_float_of(*evidence++), value = gain ? wm_soften(raw * gain[c]) : raw;
                columns[c].count += gain || value > 0;
                columns[c].sum += value;
                columns[c].squares += (double)value * value;
                columns[c].most = MAX(columns[c].most, value);
            }
    }
    return columns;
}

void wm_scorer_put_scales(wm_section *model, const wm_lists *examples) {
    int32_t width = examples->width, taught = 0;
    float *gain = wm_put_new(model, "evidence/gain", WM_F32, width);
    float *most = wm_put_new(model, "evidence/most", WM_F32, width);
    float *scale = wm_put_new(model, "evidence/scale", WM_F32, width);
    float *shift = wm_put_new(model, "evidence/shift", WM_F32, width);
    g_autofree moments *raw = measure(examples, NULL);
    for (int32_t c = 0; c < width; c++)
        gain[c] = raw[c].count ? (float)fmin(1e8, raw[c].count / raw[c].sum / LINEAR_UP_TO) : 0;
    g_autofree moments *soft = measure(examples, gain);
    for (int32_t c = 0; c < width; c++) {
        if (!soft[c].count)
            continue;
        double mean = soft[c].sum / soft[c].count;
        double variance = fmax(soft[c].squares / soft[c].count - mean * mean, 0);
        /* Rare evidence has little variance, and must not be blown up for it. */
        scale[c] = variance > 1e-9 ? (float)(1 / sqrt(variance + 0.5)) : 0;
        shift[c] = (float)(-mean * scale[c]);
        most[c] = (float)soft[c].most + 1;
    }
    for (int32_t list = 0; list < examples->count; list++)
        taught += examples->lengths.at[list] > 0;
    wm_put_real(model, "evidence/trust", 1 / (1 + (double)taught / EXAMPLES_FOR_HALF_TRUST));
}

wm_scorer wm_scorer_new(wm_net *net, wm_section *model, int32_t width, int32_t dim) {
    wm_scorer scorer = {net,
                        width,
                        .gain = wm_get_floats(model, "evidence/gain", width),
                        .most = wm_get_floats(model, "evidence/most", width),
                        .scale = wm_get_floats(model, "evidence/scale", width),
                        .shift = wm_get_floats(model, "evidence/shift", width),
                        .trust = (float)wm_get_real(model, "evidence/trust")};
    scorer.first = wm_linear_new(net, "hidden1", width, dim);
    scorer.second = wm_linear_new(net, "hidden2", dim, dim / 2);
    /* From zero, so that an untaught scorer leaves the guesses as they are. */
    scorer.output.weight =
        wm_weight(net, "output.weight", 1, dim / 2, wm_init_constant(0), WM_DENSE);
    return scorer;
}

/* A row's last block overlaps the one before. */
WM_WIDE void wm_scorer_inputs(const wm_scorer *scorer, const wm_half *evidence, int32_t rows,
                              float *inputs) {
    enum { BLOCK = 2 * WM_LANES };
    const float *gain = scorer->gain, *most = scorer->most;
    const float *scale = scorer->scale, *shift = scorer->shift;
    int32_t width = scorer->width;
    for (int32_t row = 0; row < rows; row++, evidence += width, inputs += width)
        for (int32_t next = 0; next < width; next += BLOCK)
#pragma omp simd
            for (int32_t lane = 0; lane < BLOCK; lane++) {
                int32_t c = MIN(next, width - BLOCK) + lane;
                float value = wm_soften(wm_float_of(evidence[c]) * gain[c]), limit = most[c];
                inputs[c] = MIN(value, limit) * scale[c] + shift[c];
            }
}

wm_tensor *wm_scorer_logits(const wm_scorer *scorer, const float *inputs, int32_t rows) {
    wm_tensor *x = wm_input(scorer->net, rows, scorer->width, inputs);
    x = wm_relu(wm_apply(scorer->first, x));
    x = wm_relu(wm_apply(scorer->second, x));
    return wm_apply(scorer->output, x);
}

/* Some lists' rows, end to end, for this pass. */
typedef struct {
    int32_t *start; /* [lists + 1] */
    float *truths;
    wm_tensor *logits;
} pass;

static pass run(const wm_scorer *scorer, const wm_lists *lists, const int32_t *which,
                int32_t count) {
    wm_net *net = scorer->net;
    int32_t *start = wm_scratch(net, int32_t, (size_t)count + 1);
    start[0] = 0;
    for (int32_t i = 0; i < count; i++)
        start[i + 1] = start[i] + lists->lengths.at[which[i]];
    int32_t rows = start[count];
    float *inputs = wm_scratch(net, float, (size_t)rows * scorer->width);
    float *base = wm_scratch(net, float, rows), *truths = wm_scratch(net, float, rows);
#pragma omp parallel for if (rows > 256)
    for (int32_t i = 0; i < count; i++) {
        const wm_row_head *head = wm_heads_of(lists, which[i]);
        wm_scorer_inputs(scorer, wm_evidence_of(lists, which[i]), start[i + 1] - start[i],
                         inputs + (size_t)start[i] * scorer->width);
        for (int32_t row = start[i]; row < start[i + 1]; row++, head++) {
            base[row] = scorer->trust * head->log_guess + head->boost;
            truths[row] = head->truths;
        }
    }
    return (pass){start, truths,
                  wm_add(wm_scorer_logits(scorer, inputs, rows), wm_input(net, rows, 1, base))};
}

void wm_scorer_loss(const wm_scorer *scorer, const wm_lists *lists, const int32_t *which,
                    int32_t count) {
    pass p = run(scorer, lists, which, count);
    /* A user with many truths counts for more, but not in proportion. */
    for (int32_t i = 0; i < count; i++) {
        float total = 0;
        for (int32_t row = p.start[i]; row < p.start[i + 1]; row++)
            total += p.truths[row];
        for (int32_t row = p.start[i]; total > 1 && row < p.start[i + 1]; row++)
            p.truths[row] /= sqrtf(total);
    }
    wm_list_loss(p.logits, p.start, count, p.truths, 1.0 / count);
}

/* `logits` is [lists x room]. */
static void score_all(const wm_scorer *scorer, const wm_lists *lists, float *logits) {
    int32_t a_pass = MAX(1, ROWS_A_PASS / lists->room);
    for (int32_t first = 0; first < lists->count; first += a_pass) {
        int32_t count = MIN(a_pass, lists->count - first);
        wm_net_begin(scorer->net, false);
        int32_t *which = wm_scratch(scorer->net, int32_t, count);
        for (int32_t i = 0; i < count; i++)
            which[i] = first + i;
        pass p = run(scorer, lists, which, count);
        float *packed = wm_scratch(scorer->net, float, p.start[count]);
        wm_read(p.logits, packed);
        for (int32_t i = 0; i < count; i++)
            memcpy(logits + (size_t)which[i] * lists->room, packed + p.start[i],
                   (p.start[i + 1] - p.start[i]) * sizeof *logits);
    }
}

static void list_probabilities(const wm_row_head *heads, const float *logits, int32_t rows,
                               wm_shortlist *list) {
    float highest = logits[0];
    for (int32_t row = 1; row < rows; row++)
        highest = MAX(highest, logits[row]);
    list->count = 0;
    for (int32_t row = 1; row < rows; row++)
        wm_push(list, (wm_scored){heads[row].id, expf(logits[row] - highest)});
    wm_shortlist_normalise(list, expf(logits[0] - highest));
}

void wm_scorer_answer(const wm_scorer *scorer, const wm_lists *lists,
                      const wm_popularity *popularity, const wm_request *request) {
    g_autofree float *logits = wm_new(float, (size_t)lists->count * lists->room);
    score_all(scorer, lists, logits);
#pragma omp parallel
    {
        wm_shortlist list = {0};
#pragma omp for schedule(dynamic, 16)
        for (int32_t q = 0; q < request->count; q++) {
            request->unanswered[q] = !lists->lengths.at[q];
            if (request->unanswered[q])
                continue;
            list_probabilities(wm_heads_of(lists, q), logits + (size_t)q * lists->room,
                               lists->lengths.at[q], &list);
            wm_shortlist_answer(&list, popularity, request, q);
        }
        wm_shortlist_clear(&list);
    }
}
