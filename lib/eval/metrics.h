/* The measures of one query, from its truths' ranks. */
#pragma once

#include "base/options.h"

enum { WM_MEASURES_AT_K = 5, WM_MOST_METRICS = 1 + WM_MEASURES_AT_K * 16 };

/* mrr, then each measure at each cut-off. */
static inline int wm_metric_count(const wm_ints *cutoffs) {
    return 1 + WM_MEASURES_AT_K * cutoffs->count;
}

/* Such as "ndcg@10". The caller frees it. */
char *wm_metric_name(const wm_ints *cutoffs, int metric);

/* `rank` has the ranks of `relevant` truths (at least one), rising, with 0 for the unranked at its
 * end. Fills values[wm_metric_count]. */
void wm_measure(const wm_ints *cutoffs, const int32_t *rank, int32_t relevant, double *values);

/* For one user of the task link: trips that were theirs, were given to them, and both. */
typedef struct {
    int32_t owned, given, right;
} wm_confusion;

typedef struct {
    double precision, recall, f1, harmonic_f1;
} wm_macro;

/* Means over the users who own a trip or were given one; a share of nothing is 0. */
wm_macro wm_macro_of(const wm_confusion *users, int32_t count);

/* The first answers, binned by the probability claimed for them. */
enum { WM_CALIBRATION_BINS = 10 };
typedef struct {
    double claimed[WM_CALIBRATION_BINS], right[WM_CALIBRATION_BINS], count;
} wm_calibration;

void wm_calibration_add(wm_calibration *bins, double probability, bool right);

/* The expected calibration error: each bin's gap between claim and accuracy, weighted by its size.
 */
double wm_calibration_error(const wm_calibration *bins);
