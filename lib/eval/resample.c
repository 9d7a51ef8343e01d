/* Intervals and paired tests, over whole clusters of queries. */
#include "eval/comparison.h"

#include "base/random.h"
#include "base/sort.h"

enum { DRAWS = 1000, TAIL = DRAWS / 40 };

typedef struct {
    int32_t count, at[WM_CLUSTERS];
} cluster_list;

static void add_scaled(double *restrict sum, const double *restrict row, double scale, int width) {
    for (int i = 0; i < width; i++)
        sum[i] += scale * row[i];
}

/* The percentile bootstrap: the middle 95% of the means of clusters drawn with replacement. */
static void find_intervals(wm_system *system, const cluster_list *clusters, uint64_t seed) {
    int width = system->clusters.width;
    g_autofree double *sums = wm_new(double, (size_t)DRAWS *width);
    wm_random random = wm_random_new(seed, 0);
    for (size_t draw = 0; draw < DRAWS; draw++)
        for (int32_t i = 0; i < clusters->count; i++) {
            int32_t cluster = clusters->at[wm_random_below(&random, clusters->count)];
            add_scaled(sums + draw * width, wm_sums_row(system->clusters, cluster), 1, width);
        }
    for (int m = 1; m < width; m++) {
        uint64_t keys[DRAWS];
        int32_t order[DRAWS];
        double means[DRAWS];
        for (size_t draw = 0; draw < DRAWS; draw++) {
            means[draw] = sums[draw * width + m] / sums[draw * width];
            keys[draw] = wm_key_of_real(means[draw]);
            order[draw] = (int32_t)draw;
        }
        wm_sort_keys(keys, order, DRAWS);
        system->figures[m - 1].low = means[order[TAIL - 1]];
        system->figures[m - 1].high = means[order[DRAWS - TAIL]];
    }
}

/* The paired randomisation test: if two systems were alike, swapping them within any cluster would
 * give a gap as wide as the observed one fairly often. p is how often, two-sided. */
static void test_pair(wm_system *system, const wm_system *first, const cluster_list *clusters,
                      uint64_t seed) {
    int width = system->clusters.width, as_wide[1 + WM_MOST_METRICS] = {0};
    double observed[1 + WM_MOST_METRICS] = {0};
    g_autofree double *gaps = wm_new(double, (size_t)clusters->count *width);
    for (int32_t i = 0; i < clusters->count; i++) {
        double *gap = gaps + (size_t)i * width;
        add_scaled(gap, wm_sums_row(system->clusters, clusters->at[i]), 1, width);
        add_scaled(gap, wm_sums_row(first->clusters, clusters->at[i]), -1, width);
        add_scaled(observed, gap, 1, width);
    }
    wm_random random = wm_random_new(seed, 1);
    for (int draw = 1; draw < DRAWS; draw++) {
        double sum[1 + WM_MOST_METRICS] = {0};
        for (int32_t i = 0; i < clusters->count; i++)
            add_scaled(sum, gaps + (size_t)i * width, 2 * wm_random_below(&random, 2) - 1, width);
        for (int m = 1; m < width; m++)
            as_wide[m] += fabs(sum[m]) >= fabs(observed[m]) - 1e-9; /* rounding breaks no tie */
    }
    for (int m = 1; m < width; m++)
        system->figures[m - 1].p = (1.0 + as_wide[m]) / DRAWS;
}

void wm_comparison_resample(wm_comparison *c, uint64_t seed) {
    cluster_list clusters = {0};
    for (int32_t cluster = 0; cluster < c->first->clusters.rows; cluster++)
        if (*wm_sums_row(c->first->clusters, cluster) > 0)
            clusters.at[clusters.count++] = cluster;
    for (size_t i = 0; clusters.count > 1 && i < c->systems.count; i++) {
        find_intervals(&c->systems.at[i], &clusters, seed);
        if (i > 0)
            test_pair(&c->systems.at[i], &c->systems.at[0], &clusters, seed);
    }
}
