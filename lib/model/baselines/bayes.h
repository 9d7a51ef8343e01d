/* Naive Bayes over venues and map cells: who would have made this trip? It is the model `bayes`,
 * and the source of blend's candidates for `link`. */
#pragma once

#include "answer/shortlist.h"

typedef struct wm_bayes wm_bayes;

/* `visits` is as from wm_dataset_visits, over the first `known` of `items`, and `trips` counts
 * each of its users' trips. Nothing is borrowed. */
wm_bayes *wm_bayes_new(wm_sparse visits, const int32_t *trips, const wm_catalogue *items,
                       int32_t known);
void wm_bayes_free(wm_bayes *bayes);

/* Lists the users who have been at or near any of the trip's venues, each with a weight in
 * proportion to its probability, and returns the weight of all others together. `tally` is over
 * the users, of width 1, and untouched. */
double wm_bayes_weigh(const wm_bayes *bayes, const wm_dataset *data, int32_t trip, wm_tally *tally,
                      wm_shortlist *list);
