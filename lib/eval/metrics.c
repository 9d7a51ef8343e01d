#include "eval/metrics.h"

#include <math.h>

/* What the first k places hold. */
typedef struct {
    int32_t k, relevant, hits;
    double precisions; /* the sum of the precision at each hit */
    double gain, ideal_gain;
} prefix;

/* Whether any truth is among the first k; also called Hits@K. */
static double accuracy(const prefix *p) {
    return p->hits > 0;
}

/* A list shorter than k still has k places. */
static double precision(const prefix *p) {
    return (double)p->hits / p->k;
}

static double recall(const prefix *p) {
    return (double)p->hits / p->relevant;
}

/* Over all the relevant, even if they outnumber k, as trec_eval's map_cut. */
static double average_precision(const prefix *p) {
    return p->precisions / p->relevant;
}

/* A hit at rank r gains 1 / log2(r + 1); the best possible list gains ideal_gain. */
static double normalised_gain(const prefix *p) {
    return p->gain / p->ideal_gain;
}

static const struct {
    const char *name;
    double (*of)(const prefix *);
} MEASURES[WM_MEASURES_AT_K] = {{"acc", accuracy},
                                {"p", precision},
                                {"r", recall},
                                {"map", average_precision},
                                {"ndcg", normalised_gain}};

char *wm_metric_name(const wm_ints *cutoffs, int metric) {
    if (metric-- == 0)
        return g_strdup("mrr");
    return g_strdup_printf("%s@%d", MEASURES[metric / cutoffs->count].name,
                           cutoffs->at[metric % cutoffs->count]);
}

static double discount(int32_t rank) {
    return rank == 1 ? 1 : 1 / log2(rank + 1.0);
}

void wm_measure(const wm_ints *cutoffs, const int32_t *rank, int32_t relevant, double *values) {
    values[0] = rank[0] ? 1.0 / rank[0] : 0;
    for (int32_t c = 0; c < cutoffs->count; c++) {
        prefix p = {cutoffs->at[c], relevant};
        for (int32_t i = 0; i < MIN(relevant, p.k); i++) {
            p.ideal_gain += discount(i + 1);
            if (rank[i] && rank[i] <= p.k) {
                p.precisions += (double)++p.hits / rank[i];
                p.gain += discount(rank[i]);
            }
        }
        for (int m = 0; m < WM_MEASURES_AT_K; m++)
            values[1 + m * cutoffs->count + c] = MEASURES[m].of(&p);
    }
}

static double share(double part, double whole) {
    return whole > 0 ? part / whole : 0;
}

wm_macro wm_macro_of(const wm_confusion *users, int32_t count) {
    double p = 0, r = 0, f1 = 0, present = 0;
    for (const wm_confusion *user = users; user < users + count; user++) {
        present += user->owned || user->given;
        p += share(user->right, user->given);
        r += share(user->right, user->owned);
        f1 += share(2.0 * user->right, (double)user->given + user->owned);
    }
    p = share(p, present);
    r = share(r, present);
    return (wm_macro){p, r, share(f1, present), share(2 * p * r, p + r)};
}

void wm_calibration_add(wm_calibration *bins, double probability, bool right) {
    probability = CLAMP(probability, 0, 1);
    int bin = MIN((int)(probability * WM_CALIBRATION_BINS), WM_CALIBRATION_BINS - 1);
    bins->claimed[bin] += probability;
    bins->right[bin] += right;
    bins->count++;
}

double wm_calibration_error(const wm_calibration *bins) {
    double gap = 0;
    for (int bin = 0; bin < WM_CALIBRATION_BINS; bin++)
        gap += fabs(bins->claimed[bin] - bins->right[bin]);
    return share(gap, bins->count);
}
