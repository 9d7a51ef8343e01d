/* Systems side by side. A system is one run, or the mean of runs that differ only in their seed. */
#pragma once

#include "eval/run.h"

/* NaN stands for whatever does not apply. */
typedef struct {
    double value;
    double spread;        /* the standard deviation over runs */
    double low, high;     /* the 95% interval, by bootstrap over clusters */
    double difference, p; /* from the first system, and the paired test of that */
} wm_figure;

typedef struct {
    char *name;
    wm_runs runs; /* borrowed from the comparison's caller */
    const wm_setup *setup;
    wm_figure *figures; /* [keys] */
    /* Means over the runs: */
    double unranked, by_popularity;
    wm_sums clusters, groups[WM_BREAKDOWNS];
    double accuracy[WM_CURVE_LENGTH]; /* acc@1, acc@2, ... */
} wm_system;

typedef struct {
    const wm_run *first; /* its queries are everyone's */
    wm_eval_options options;
    GPtrArray *keys;      /* the names of the figures */
    int32_t metric_count; /* the first keys: means over queries, which have intervals and groups */
    WM_VECTOR(wm_system) systems;
} wm_comparison;

/* Borrows the runs, and fails unless all answer the same queries. */
wm_comparison *wm_compare(const wm_runs *runs, const wm_eval_options *options, uint64_t seed,
                          GError **error);
void wm_comparison_free(wm_comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(wm_comparison, wm_comparison_free)

/* The figure's number, or -1. */
int wm_comparison_key(const wm_comparison *comparison, const char *name);

/* The names of a breakdown's groups. */
wm_names wm_comparison_groups(const wm_comparison *comparison, wm_breakdown by);

/* Fills in the intervals and the paired tests; part of wm_compare. */
void wm_comparison_resample(wm_comparison *comparison, uint64_t seed);
