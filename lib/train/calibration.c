#include "train/calibration.h"

/* A Laplace prior, in nats for each unit of a term. Its corner at zero leaves a term alone where
 * the evidence is weak. One confident miss would otherwise pull the ceiling far down. */
static const double TERM_COST = 5, CEILING_COST = 25;

enum { FEWEST_QUERIES = 20, KNOTS = 33 };
static const double KNOT_SPACING = 2 * WM_LOG_POWER_LIMIT / (KNOTS - 1);

/* A query's first answer. */
typedef struct {
    const wm_head *head;
    float score;
    float target; /* 1 if it is right; for `set`, its share of the truths */
    /* Its probability under a ceiling of 1, at evenly spaced log powers, which spares the search
     * most of its arithmetic. */
    float mapped[KNOTS];
} outcome;

typedef WM_VECTOR(outcome) outcomes;

/* A truth that ties with a rival is behind it. */
static outcome outcome_of(const wm_request *request, int32_t q) {
    outcome first = {&request->heads[q], request->best_score[(size_t)q * request->top]};
    for (int32_t i = request->truths.start[q]; i < request->truths.start[q + 1]; i++)
        if (request->truth_score[i] > first.score) {
            first.score = request->truth_score[i];
            first.target = 1 / (float)wm_sparse_length(request->truths, q);
        }
    return first;
}

static void fill_knots(outcome *o) {
    for (int k = 0; k < KNOTS; k++) {
        wm_score_map map = wm_score_map_of(o->head, k * KNOT_SPACING - WM_LOG_POWER_LIMIT, 0);
        o->mapped[k] = (float)wm_map_score(&map, o->score);
    }
}

static double interpolate(const outcome *o, double log_power) {
    double place = (log_power + WM_LOG_POWER_LIMIT) / KNOT_SPACING;
    int k = MIN((int)place, KNOTS - 2);
    return o->mapped[k] + (place - k) * (o->mapped[k + 1] - o->mapped[k]);
}

static double loss_of(const wm_calibrator *calibrator, outcomes all) {
    static const double MARGIN = 1e-3; /* so that no one query decides */
    if (!wm_calibrator_is_sound(calibrator))
        return INFINITY;
    double loss = 0, ceiling = exp(calibrator->term[WM_CEILING]);
    for (int i = 0; i < WM_CALIBRATOR_TERMS; i++)
        loss += (i == WM_CEILING ? CEILING_COST : TERM_COST) * fabs(calibrator->term[i]);
    for (const outcome *o = all.at; o < all.at + all.count; o++) {
        double p = ceiling * interpolate(o, wm_log_power(calibrator, o->head));
        if (o->target > 0)
            loss -= o->target * log(p + MARGIN);
        if (o->target < 1)
            loss -= (1 - o->target) * log(1 - p + MARGIN);
    }
    return loss;
}

typedef struct {
    wm_calibrator calibrator;
    double loss;
} point;

static bool move_if_better(point *best, const double *step, outcomes all) {
    point trial = *best;
    for (int i = 0; i < WM_CALIBRATOR_TERMS; i++)
        trial.calibrator.term[i] += step[i];
    trial.loss = loss_of(&trial.calibrator, all);
    bool better = trial.loss < best->loss;
    if (better)
        *best = trial;
    return better;
}

/* Pattern search: a step in each term, then onward in the direction that they made together. Steps
 * are powers of two, so that a term can come back to exactly zero. */
static wm_calibrator search(outcomes all) {
    enum { HALVINGS = 7 };
    static const double WORTHWHILE = 0.02; /* nats */
    point best = {{.present = true}};
    best.loss = loss_of(&best.calibrator, all);
    for (int halvings = 1; halvings <= HALVINGS;) {
        double before = best.loss, onward[WM_CALIBRATOR_TERMS] = {0};
        for (int move = 0; move < 2 * WM_CALIBRATOR_TERMS; move++) {
            double step[WM_CALIBRATOR_TERMS] = {0};
            step[move / 2] = ldexp(move % 2 ? -1 : 1, -halvings);
            if (!onward[move / 2] && move_if_better(&best, step, all))
                onward[move / 2] = step[move / 2];
        }
        while (move_if_better(&best, onward, all))
            continue;
        halvings += !(best.loss < before - WORTHWHILE);
    }
    return best.calibrator;
}

wm_calibrator wm_fit_calibrator(wm_validation *validation, wm_answerer *answer, void *scorer) {
    wm_request request = *wm_validation_request(validation);
    g_autofree wm_head *heads = wm_new(wm_head, request.count);
    request.heads = heads;
    answer(scorer, &request);
    outcomes all = {0};
    wm_reserve(&all, request.count);
    for (int32_t q = 0; q < request.count; q++) {
        outcome first = outcome_of(&request, q);
        if (first.score > 0)
            wm_push(&all, first);
    }
#pragma omp parallel for if (all.count > 256)
    for (size_t i = 0; i < all.count; i++)
        fill_knots(&all.at[i]);
    wm_calibrator calibrator =
        all.count < FEWEST_QUERIES ? (wm_calibrator){.present = true} : search(all);
    free(all.at);
    return calibrator;
}
