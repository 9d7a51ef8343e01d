/* One model's answers to one set of queries, summed page by page from its shards.
 * Memory does not grow with the queries. */
#pragma once

#include "eval/breakdown.h"
#include "eval/metrics.h"
#include "stream/stream.h"

typedef struct {
    wm_ints cutoffs;
    unsigned by; /* a bit for each wm_breakdown */
    bool allow_training_data;
} wm_eval_options;

/* An actor's queries are not independent, so intervals resample whole clusters. Actor a is in
 * cluster a % WM_CLUSTERS: each alone in a small dataset, and a few together in a large one. */
enum { WM_CLUSTERS = 4096, WM_CURVE_LENGTH = 100 };

/* For each of some groups of queries: their number, then the sum of each metric. */
typedef struct {
    int32_t rows, width;
    double *at; /* [rows x width] */
} wm_sums;

wm_sums wm_sums_new(int32_t rows, const wm_ints *cutoffs);

static inline double *wm_sums_row(wm_sums sums, int32_t row) {
    return sums.at + (size_t)row * sums.width;
}

typedef struct {
    wm_section *opening; /* the first shard's header and setup */
    wm_setup setup;
    char digest[WM_DIGEST_LENGTH + 1];
    bool *has_shard; /* [shards] */
    int32_t actor_count, class_count;
    wm_section *names; /* holds `actors`, only for WM_BY_ACTOR */
    wm_names actors;

    uint64_t checksum;
    int64_t queries, unranked, by_popularity;
    wm_sums clusters, groups[WM_BREAKDOWNS];
    int64_t first_hits[WM_CURVE_LENGTH]; /* queries whose best truth has rank 1, 2, ... */
    int32_t *best_place;                 /* [classes] in any answer, from 1; 0 if in none */
    wm_confusion *confusion;             /* [classes] for link */
    wm_calibration calibration;
} wm_run;

/* Takes over `opening`, which `setup` borrows from. */
wm_run *wm_run_new(wm_section *opening, const wm_setup *setup, const wm_ranking_names *names,
                   const wm_eval_options *options);
void wm_run_free(wm_run *run);

void wm_run_add(wm_run *run, const wm_ranking_page *page, const wm_eval_options *options);

/* Whether two sections were made from the same section of a kind, or both from none. */
bool wm_same_parent(const wm_section *a, const wm_section *b, wm_kind kind);

typedef WM_VECTOR(wm_run *) wm_runs;

/* Reads every ranking in the NULL-terminated paths, and refuses a missing or doubled shard.
 * Other sections are verified, and kept in `others` unless that is NULL. */
bool wm_runs_read(wm_runs *runs, const char *const *paths, const wm_eval_options *options,
                  wm_stream *others, GError **error);

void wm_runs_clear(wm_runs *runs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(wm_runs, wm_runs_clear)
