/* Asks a model a dataset's queries, and writes the answers as a ranking or as a table. */
#pragma once

#include "base/output.h"
#include "model/model.h"

typedef enum {
    WM_RANK_MP,
    WM_RANK_TSV,
    WM_RANK_CSV,
    WM_RANK_JSONL,
    WM_RANK_GEOJSON,
    WM_RANK_TREC,
    WM_RANK_FEATURES,
    WM_RANK_FEATURE_NAMES,
    WM_RANK_QRELS,
    WM_RANK_QUERIES
} wm_rank_format;
#define WM_RANK_FORMAT_NAMES "mp|tsv|csv|jsonl|geojson|trec|features|feature-names|qrels|queries"

/* rank(1) describes each. A choice that was not made is -1. */
typedef struct {
    wm_rank_format format;
    int split;    /* 0 for valid, 1 for test */
    int kind;     /* wm_query_kind */
    int task;     /* wm_task */
    int protocol; /* wm_protocol */
    int32_t top, history;
    bool exclude_seen, include_seen, known_time;
    const char *shard, *name, *import, *at;
    wm_texts actors;

    /* For answer tables alone. */
    const char *near;
    double within, unknown;
    wm_texts categories, excluded_categories;
    int32_t min_visitors;
    bool explain, offer_homes;
} wm_rank_options;

static inline bool wm_rank_is_table(wm_rank_format format) {
    return format >= WM_RANK_TSV && format <= WM_RANK_GEOJSON;
}

static inline bool wm_rank_lists_features(wm_rank_format format) {
    return format == WM_RANK_FEATURES || format == WM_RANK_FEATURE_NAMES;
}

static inline bool wm_rank_needs_model(const wm_rank_options *options) {
    return !options->import && options->format < WM_RANK_QRELS;
}

/* `model` may be NULL unless wm_rank_needs_model. `ranking` is a section with only its header. */
bool wm_rank(const wm_rank_options *options, const wm_dataset *data, const wm_model *model,
             const wm_backend *backend, wm_section *ranking, wm_output *output, GError **error);
