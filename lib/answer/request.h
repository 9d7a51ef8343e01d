/* What a model is asked, and how it answers. A class is what the task ranks: one of the model's
 * actors for `link`, and otherwise an item of the aligned dataset. */
#pragma once

#include "base/shortlist.h"
#include "base/sort.h"
#include "data/query.h"

/* One query's candidates with their features, from malloc. */
typedef struct {
    int32_t count;
    wm_scored *candidates; /* [count] best first, with their probabilities */
    float *values;         /* [count x features] */
} wm_feature_list;

/* A query's highest scores among all classes, eligible or not, truths or not. */
enum { WM_HEAD_LENGTH = 10 };
typedef struct {
    int32_t count;               /* 0 where the answers are by popularity */
    int32_t events;              /* that the question holds; 0 if the model does not say */
    float total;                 /* all the query's scores sum to this or less */
    float score[WM_HEAD_LENGTH]; /* positive and falling */
} wm_head;

/* Keeps the score if it is among the highest so far. */
static inline void wm_head_offer(wm_head *head, float score) {
    if (!(score > (head->count < WM_HEAD_LENGTH ? 0 : head->score[WM_HEAD_LENGTH - 1])))
        return;
    head->count += head->count < WM_HEAD_LENGTH;
    int32_t place = head->count - 1;
    for (; place > 0 && head->score[place - 1] < score; place--)
        head->score[place] = head->score[place - 1];
    head->score[place] = score;
}

typedef struct {
    int32_t count;
    const wm_query *queries;
    int32_t top;
    /* Who may be in an answer, and whose place is wanted; as wm_selection in kernel/kernel.h, but
     * on the host. The lists have a row for each query, and `start[0]` need not be 0. */
    const uint8_t *allowed;
    wm_sparse flipped, truths;
    bool explain;
    int32_t least_people; /* the fewest other people on whom a reason may rest */

    /* The model fills these, as wm_selection does, except that scores are probabilities, and a
     * truth that cannot be ranked scores -infinity. Truths stay out of `best`, so that whoever
     * asked can place them behind all that they tie with. */
    int32_t *best;      /* [count x top] */
    float *best_score;  /* [count x top] */
    float *truth_score; /* beside truths.index */
    int32_t *ahead;     /* beside truths.index */
    char **reasons;     /* [count x top] under `explain`, from g_malloc; NULL where there is none */
    bool *unanswered;   /* [count] set where the model knows nothing in the query */
    wm_feature_list *features; /* [count] if they are wanted, and otherwise NULL */
    wm_head *heads;            /* [count] likewise; they come zeroed */
} wm_request;

/* Some consecutive queries, whose answers land in the whole request's arrays. */
static inline wm_request wm_request_part(const wm_request *whole, int32_t first, int32_t count) {
    wm_request part = *whole;
    size_t places = (size_t)first * whole->top;
    part.count = part.flipped.rows = part.truths.rows = count;
    part.queries += first;
    part.flipped.start += first;
    part.truths.start += first;
    part.best += places;
    part.best_score += places;
    part.reasons = whole->reasons ? whole->reasons + places : NULL;
    part.unanswered += first;
    part.features = whole->features ? whole->features + first : NULL;
    part.heads = whole->heads ? whole->heads + first : NULL;
    return part;
}

/* Which classes may be in one query's answer: those that are `allowed`, with the opposite for those
 * on the sorted `flipped` list. */
typedef struct {
    const uint8_t *allowed; /* [classes], or NULL for all */
    const int32_t *flipped;
    int32_t flipped_count;
} wm_filter;

static inline wm_filter wm_request_filter(const wm_request *request, int32_t query) {
    return (wm_filter){request->allowed, wm_sparse_row(request->flipped, query),
                       wm_sparse_length(request->flipped, query)};
}

/* The class must be one that the task ranks. */
static inline bool wm_filter_allows(wm_filter filter, int32_t class) {
    return (!filter.allowed || filter.allowed[class]) !=
           wm_list_has(filter.flipped, filter.flipped_count, class);
}

static inline bool wm_request_allows(const wm_request *request, int32_t query, int32_t class) {
    return wm_filter_allows(wm_request_filter(request, query), class);
}

static inline bool wm_request_is_truth(const wm_request *request, int32_t query, int32_t class) {
    return wm_list_has(wm_sparse_row(request->truths, query),
                       wm_sparse_length(request->truths, query), class);
}

/* Called from one thread, with queries in order of actor and time, and `unanswered` all false.
 * A query's answer must not depend on which others are asked with it. */
typedef void wm_answerer(void *scorer, const wm_request *request);
