/* A short list of scored classes. */
#pragma once

#include "base/tally.h"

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

/* Leaves the best `keep`, by falling score. Ties go by a hash of the place on the list. So a cut
 * favours no ids, and owes nothing to their numbers, which other events can change. */
void wm_shortlist_cut(wm_shortlist *list, int32_t keep);

/* By falling score and then by number, as answers are. */
void wm_shortlist_sort(wm_shortlist *list);

/* Divides the scores by their sum plus `rest`, which stands for the classes off the list. */
void wm_shortlist_normalise(wm_shortlist *list, double rest);
