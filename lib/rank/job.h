/* What the parts of the rank driver share. */
#pragma once

#include "answer/batch.h"
#include "eval/ranking.h"
#include "rank/rank.h"

/* The options, settled against a dataset and a model. */
typedef struct {
    const wm_rank_options *options;
    const wm_model *model; /* NULL if it is not the one who answers */
    wm_dataset data;       /* aligned to the model */
    wm_setup setup;
    wm_scope scope;
    wm_rules rules;
    wm_queries queries; /* of this shard */
    wm_names classes;   /* the candidates, then any truths that are not among them */
    char *recipe;
    uint8_t *allowed, *allowed_if_seen;
} wm_job;

bool wm_job_plan(wm_job *job, const wm_rank_options *options, const wm_dataset *data,
                 const wm_model *model, GError **error);
void wm_job_clear(wm_job *job);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(wm_job, wm_job_clear)

/* Fills job->queries, once the setup is settled. */
bool wm_job_choose_queries(wm_job *job, GError **error);

/* Sets job->allowed and job->allowed_if_seen to the venues that an answer table may offer. */
bool wm_job_choose_offers(wm_job *job, GError **error);

/* The same for one question whatever the model, the shard and the other queries. */
uint64_t wm_query_id(const wm_job *job, const wm_query *query);

/* The events that the query sees, counted. */
int32_t wm_query_history(const wm_job *job, const wm_query *query);

/* Whether one of its actor's events is among those, for a query that is not a trip. */
static inline bool wm_query_sees(const wm_job *job, int32_t event) {
    return job->setup.task != WM_SET || job->data.split[event] <= job->rules.last_seen;
}

/* A request's answers with the truths in their places, behind all that they tie with. */
typedef struct {
    wm_sparse answers, truths; /* as in wm_ranking_page */
    int32_t *rank;
} wm_placing;

wm_placing wm_place_truths(const wm_request *request);
void wm_placing_clear(wm_placing *placing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(wm_placing, wm_placing_clear)

/* Writes one output format, request after request. */
typedef struct wm_sink wm_sink;
struct wm_sink {
    void (*write)(wm_sink *sink, const wm_request *request);
    /* Frees the sink. Only `whole` output gets its ending. */
    void (*close)(wm_sink *sink, bool whole);
};

wm_sink *wm_ranking_sink(const wm_job *job, wm_section *ranking, FILE *file);
wm_sink *wm_table_sink(const wm_job *job, FILE *file);    /* tsv, csv, jsonl and geojson */
wm_sink *wm_exchange_sink(const wm_job *job, FILE *file); /* trec, qrels and queries */
wm_sink *wm_feature_sink(const wm_job *job, FILE *file);
void wm_write_feature_names(const wm_job *job, FILE *file);

/* Somebody else's answers, read from a table, as a scorer. */
void *wm_import_open(const wm_job *job, GError **error);
wm_answerer wm_import_answer;
void wm_import_close(void *scorer);
