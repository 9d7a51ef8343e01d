/* Naive Bayes over venues and map cells: who would have made this trip? It is the model `bayes`,
 * and the source of blend's candidates for `link`. */
#pragma once

#include "log/view.h"
#include "log/visits.h"

typedef struct wm_bayes wm_bayes;

/* Of the whole log. Nothing is borrowed. */
wm_bayes *wm_bayes_new(const wm_log *log, const wm_visits *visits);
void wm_bayes_free(void *self);

enum { WM_MOST_STOPS = 512 };

/* The venue of each of a trip's stops, or of that many at even steps, sorted. Returns their number.
 */
int32_t wm_sorted_stops(wm_history trip, int32_t venues[WM_MOST_STOPS]);

/* Lists the users who have been at or near any of the trip's venues, each with a weight in
 * proportion to its probability, and returns the weight of all others together. `tally` is over
 * the users, of width 1, and untouched. */
double wm_bayes_weigh(const wm_bayes *bayes, const wm_view *view, wm_history trip, wm_tally *tally,
                      wm_shortlist *list);
