/* Turns a model's scores into probabilities that hold, by temperature scaling: each of a query's
 * scores is raised to a power, and they are made to sum to a ceiling.
 *
 * No model lists all of a query's scores, so the power acts only on the highest, its head. Below
 * them the map goes on as a straight line, and then the sum needs only the total of the rest. The
 * map rises strictly, and is applied once the answers have their places. */
#pragma once

#include "answer/request.h"
#include "stream/section.h"

/* Its terms are logarithms, so zeros change no score of a model whose scores sum to 1. */
enum {
    WM_CEILING, /* not above 0. What it leaves is for answers that the model cannot foresee */
    WM_POWER,   /* to which the others are added: */
    WM_POWER_BY_HIGHEST,     /* times the query's highest score */
    WM_POWER_BY_LOG_HIGHEST, /* times the logarithm of that */
    WM_POWER_BY_BREVITY,     /* over the number of events in the question */
    WM_CALIBRATOR_TERMS
};

typedef struct {
    bool present;
    double term[WM_CALIBRATOR_TERMS];
} wm_calibrator;

/* No term is further from 0, and no query's log power. */
#define WM_TERM_LIMIT 4.0
#define WM_LOG_POWER_LIMIT 2.5

bool wm_calibrator_is_sound(const wm_calibrator *calibrator);
double wm_log_power(const wm_calibrator *calibrator, const wm_head *head);

/* The map for one query. */
typedef struct {
    double exponent, highest, knee, tail_weight, factor;
} wm_score_map;

wm_score_map wm_score_map_of(const wm_head *head, double log_power, double log_ceiling);
double wm_map_score(const wm_score_map *map, double score);

void wm_put_calibrator(wm_section *model, wm_calibrator calibrator);

/* Not `present` in a model of version 1. Check the section afterwards. */
wm_calibrator wm_get_calibrator(wm_section *model);

/* Has the scorer answer, and maps all its scores. Without a calibrator they stay as they are. */
void wm_answer_calibrated(wm_calibrator calibrator, wm_answerer *answer, void *scorer,
                          const wm_request *request);
