/* The ranking section: a page that states the setup, a page of names, then pages of queries.
 * formats/ranking.md specifies the fields. The views borrow from the section's current page. */
#pragma once

#include "data/query.h"

enum { WM_MOST_SHARDS = 100000 };

/* What was asked, and of whom. */
typedef struct {
    const char *name, *model;
    const char *recipe; /* the model's options but the seed: equal for runs that may be averaged */
    int32_t seed;       /* -1 if the answers were imported */
    wm_task task;
    wm_domain domain;
    wm_split split; /* WM_TRAIN: the whole of an unsplit dataset */
    wm_query_kind kind;
    wm_protocol protocol;
    double overlap; /* the share of the split's events that precede training events, or NaN */
    bool exclude_seen, known_time;
    bool some_actors;   /* the queries were narrowed by --user */
    bool probabilities; /* whether the scores are such */
    int32_t top;
    int32_t shard, shards; /* from 1 */
    int32_t candidates;    /* the classes before this number may be ranked */
    int32_t trained;       /* events of the split that the model was trained on */
} wm_setup;

void wm_put_setup(wm_section *section, const wm_setup *setup);
bool wm_get_setup(wm_section *section, wm_setup *setup, GError **error);

/* "valid", "test" or "all". */
const char *wm_setup_split(const wm_setup *setup);
/* "each", "last", "first" or "future"; for link "trips", and for set "users". */
const char *wm_setup_queries(const wm_setup *setup);

/* "12.5%" or "unknown". The caller frees it. */
char *wm_setup_overlap(const wm_setup *setup);
/* "protocol replay, overlap 0.0%", which goes with every figure. */
void wm_append_protocol(GString *out, const wm_setup *setup);

/* In users' words: "user", "cascade" or "venue". */
const char *wm_setup_actor(const wm_setup *setup);
const char *wm_setup_class(const wm_setup *setup);

typedef struct {
    wm_names actors, classes;
} wm_ranking_names;

void wm_put_ranking_names(wm_section *section, const wm_ranking_names *names);
bool wm_get_ranking_names(wm_section *section, const wm_setup *setup, wm_ranking_names *names,
                          GError **error);

enum { WM_REVISIT = 1, WM_BY_POPULARITY = 2, WM_NO_HOUR = 24 };

typedef struct {
    int32_t count;
    uint64_t checksum; /* sums over a run's pages to a fingerprint of its queries and truths */
    /* Each [count]: */
    const uint64_t *id;
    const int32_t *actor;
    const int32_t *history;    /* how many events the query sees */
    const int32_t *popularity; /* of the truth in training; of several, the mean */
    const uint8_t *hour;       /* local, or WM_NO_HOUR */
    const uint8_t *flags;      /* WM_REVISIT, WM_BY_POPULARITY */
    wm_sparse answers;         /* each query's best classes in order, weighted by their scores */
    wm_sparse truths;          /* each query's, in order of rank, the unranked last */
    const int32_t *rank;       /* beside truths.index: from 1 among all candidates, or 0 */
} wm_ranking_page;

void wm_put_ranking_page(wm_section *section, const wm_ranking_page *page);
bool wm_get_ranking_page(wm_section *section, int32_t actors, int32_t classes,
                         wm_ranking_page *page, GError **error);

/* A query's id as tables show it. */
void wm_append_query_id(GString *out, uint64_t id);
bool wm_parse_query_id(const char *text, uint64_t *id);
