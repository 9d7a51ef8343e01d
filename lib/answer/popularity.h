/* Answers by popularity: whole ones, and the part that follows a model's short list.
 * A query costs the length of its lists, whatever the number of classes. */
#pragma once

#include "answer/request.h"

/* [classes] training trips of each actor for `link`, and otherwise training events of each item.
 * The caller frees it. */
int32_t *wm_popularity_counts(const wm_dataset *data, wm_task task);

/* Owns its arrays. Classes from `classes` on are never ranked. */
typedef struct {
    int32_t classes;
    float *share;   /* [classes] smoothed, so that none is 0; they sum to 1 */
    int32_t *order; /* [classes] by falling share, then by number */

    /* Among the classes that are `allowed`: */
    uint8_t *allowed; /* [classes] a copy, or NULL for all */
    int32_t open_count;
    int32_t *open;  /* [open_count] as `order` */
    int32_t *level; /* [classes] how many have this class's share or more */
} wm_popularity;

wm_popularity wm_popularity_new(const int32_t *counts, int32_t classes);
void wm_popularity_clear(wm_popularity *popularity);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(wm_popularity, wm_popularity_clear)

/* Call once for each request, from one thread, before wm_popular_tail. */
void wm_popularity_prepare(wm_popularity *popularity, const wm_request *request);

/* Completes one query's answer, from any thread. The caller answers for the `listed` classes
 * (sorted, distinct, eligible or not): it fills the first places of `best` with those that are
 * eligible and not truths, and sets the score and `ahead` of listed truths. All other classes
 * follow, each with the score `scale` x share. */
void wm_popular_tail(const wm_popularity *popularity, const wm_request *request, int32_t query,
                     const int32_t *listed, int32_t listed_count, float scale);

/* A wm_answerer whose scorer is a wm_popularity. */
void wm_popularity_answer(void *popularity, const wm_request *request);

/* Asks the model, and answers by popularity what it leaves `unanswered`, which stays set. */
void wm_ask(wm_answerer *answer, void *scorer, wm_popularity *fallback, const wm_request *request);
