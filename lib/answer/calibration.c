#include "answer/calibration.h"

static const char FIELD[] = "calibration/terms";

/* Bounds on a score's weight, so that small scores do not underflow, and so that the rounding in
 * the total of the rest is not magnified. */
static const double LEAST_WEIGHT = 1e-6, MOST_WEIGHT = 1e3;

bool wm_calibrator_is_sound(const wm_calibrator *calibrator) {
    for (int i = 0; i < WM_CALIBRATOR_TERMS; i++)
        if (!(fabs(calibrator->term[i]) <= WM_TERM_LIMIT))
            return false;
    return calibrator->term[WM_CEILING] <= 0;
}

double wm_log_power(const wm_calibrator *calibrator, const wm_head *head) {
    const double *term = calibrator->term, highest = head->count ? head->score[0] : 1;
    double sum = term[WM_POWER] + term[WM_POWER_BY_HIGHEST] * highest +
                 term[WM_POWER_BY_LOG_HIGHEST] * logf((float)highest) +
                 (head->events ? term[WM_POWER_BY_BREVITY] / head->events : 0);
    return CLAMP(sum, -WM_LOG_POWER_LIMIT, WM_LOG_POWER_LIMIT);
}

/* What multiplies a score, before the factor that all share. */
static double weight_of(const wm_score_map *map, double score) {
    double weight = pow(score / map->highest, map->exponent);
    return CLAMP(weight, LEAST_WEIGHT, MOST_WEIGHT);
}

static double weighted(const wm_score_map *map, double score) {
    return score * (score > map->knee ? weight_of(map, score) : map->tail_weight);
}

wm_score_map wm_score_map_of(const wm_head *head, double log_power, double log_ceiling) {
    if (!head->count)
        return (wm_score_map){.knee = INFINITY, .tail_weight = 1, .factor = exp(log_ceiling)};
    wm_score_map map = {expm1(log_power), head->score[0], head->score[head->count - 1]};
    map.tail_weight = weight_of(&map, map.knee);
    double sum = 0, rest = head->total;
    for (int32_t i = 0; i < head->count; i++) {
        sum += weighted(&map, head->score[i]);
        rest -= head->score[i];
    }
    map.factor = exp(log_ceiling) / (sum + fmax(rest, 0) * map.tail_weight);
    return map;
}

double wm_map_score(const wm_score_map *map, double score) {
    return map->factor * weighted(map, score);
}

void wm_put_calibrator(wm_section *model, wm_calibrator calibrator) {
    wm_put(model, FIELD, WM_F64, calibrator.term, WM_CALIBRATOR_TERMS);
}

wm_calibrator wm_get_calibrator(wm_section *model) {
    const double *terms =
        wm_section_find(model, FIELD) ? wm_get(model, FIELD, WM_F64, WM_CALIBRATOR_TERMS) : NULL;
    wm_calibrator calibrator = {terms != NULL};
    if (terms)
        memcpy(calibrator.term, terms, sizeof calibrator.term);
    if (!wm_calibrator_is_sound(&calibrator))
        wm_section_reject(model, FIELD, "holds a term out of range");
    return calibrator;
}

static void map_scores(const wm_score_map *map, float *scores, int32_t count) {
    for (int32_t i = 0; i < count; i++)
        scores[i] = (float)wm_map_score(map, scores[i]);
}

void wm_answer_calibrated(wm_calibrator calibrator, wm_answerer *answer, void *scorer,
                          const wm_request *request) {
    wm_request asked = *request;
    g_autofree wm_head *heads = asked.heads =
        calibrator.present ? wm_new(wm_head, request->count) : NULL;
    answer(scorer, &asked);
    if (!heads)
        return;
#pragma omp parallel for if (request->count > 256)
    for (int32_t q = 0; q < request->count; q++) {
        wm_score_map map = wm_score_map_of(&heads[q], wm_log_power(&calibrator, &heads[q]),
                                           calibrator.term[WM_CEILING]);
        map_scores(&map, request->best_score + (size_t)q * request->top, request->top);
        map_scores(&map, request->truth_score + request->truths.start[q],
                   wm_sparse_length(request->truths, q));
        for (int32_t i = 0; request->features && i < request->features[q].count; i++)
            map_scores(&map, &request->features[q].candidates[i].score, 1);
    }
}
