/* A short list of scored classes, and the answer to a query that it gives. */
#pragma once

#include "model/counts/tally.h"
#include "model/popularity.h"

typedef struct {
    int32_t id;
    float score; /* not negative */
} wm_scored;

/* Empty when zeroed. Add to it with wm_push. */
typedef struct {
    wm_scored *at;
    size_t count, capacity;
    WM_VECTOR(uint64_t) keys; /* room for sorting */
} wm_shortlist;

void wm_shortlist_clear(wm_shortlist *list);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(wm_shortlist, wm_shortlist_clear)

/* Makes the list that of a tally's classes, each scored by its first sum. */
void wm_shortlist_fill(wm_shortlist *list, const wm_tally *tally);

/* Leaves the best `keep`, by falling score and then by number. */
void wm_shortlist_cut(wm_shortlist *list, int32_t keep);

/* Divides the scores by their sum plus `rest`, which stands for the classes off the list. */
void wm_shortlist_normalise(wm_shortlist *list, double rest);

/* Answers one query, from any thread, after wm_popularity_prepare. The list's classes are distinct,
 * eligible or not, and their scores are probabilities. All others follow them and share what
 * probability is left, as far as that keeps them behind. The list ends up sorted. */
void wm_shortlist_answer(wm_shortlist *list, const wm_popularity *popularity,
                         const wm_request *request, int32_t query);

/* A scorer for a model that makes each query's list from one tally. */
typedef struct wm_lister wm_lister;

/* Fills the empty list with probabilities, or leaves it empty if it knows nothing in the query.
 * The tally is its to use, and starts untouched. Called from many threads at once. */
typedef void wm_list_maker(const void *self, const wm_query *query, wm_tally *tally,
                           wm_shortlist *list);

/* Takes over `self`. The tallies are of `classes` by `width`. */
wm_lister *wm_lister_new(wm_list_maker *make, void *self, void (*free_self)(void *self),
                         wm_popularity popularity, int32_t classes, int32_t width);
void wm_lister_answer(void *scorer, const wm_request *request);
void wm_lister_free(void *scorer);
