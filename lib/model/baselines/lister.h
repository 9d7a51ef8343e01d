/* A scorer for a model that makes each query's short list from one tally. */
#pragma once

#include "answer/shortlist.h"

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
