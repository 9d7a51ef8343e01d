#include "model/baselines/lister.h"

struct wm_lister {
    wm_list_maker *make;
    void *self;
    void (*free_self)(void *self);
    wm_popularity popularity;
    int threads;
    wm_tally tallies[];
};

wm_lister *wm_lister_new(wm_list_maker *make, void *self, void (*free_self)(void *self),
                         wm_popularity popularity, int32_t classes, int32_t width) {
    int threads = omp_get_max_threads();
    wm_lister *lister = wm_alloc(1, sizeof *lister + threads * sizeof(wm_tally));
    *lister = (wm_lister){make, self, free_self, popularity, threads};
    for (int t = 0; t < threads; t++)
        lister->tallies[t] = wm_tally_new(classes, width);
    return lister;
}

void wm_lister_answer(void *scorer, const wm_request *request) {
    wm_lister *lister = scorer;
    wm_popularity_prepare(&lister->popularity, request);
#pragma omp parallel num_threads(lister->threads)
    {
        /* A copy, so that threads do not share a cache line. */
        wm_tally tally = lister->tallies[omp_get_thread_num()];
        wm_shortlist list = {0};
#pragma omp for schedule(dynamic, 16)
        for (int32_t q = 0; q < request->count; q++) {
            wm_tally_reset(&tally);
            list.count = 0;
            lister->make(lister->self, &request->queries[q], &tally, &list);
            request->unanswered[q] = !list.count;
            if (list.count)
                wm_shortlist_answer(&list, &lister->popularity, request, q);
        }
        wm_shortlist_clear(&list);
        lister->tallies[omp_get_thread_num()] = tally;
    }
}

void wm_lister_free(void *scorer) {
    wm_lister *lister = scorer;
    for (int t = 0; t < lister->threads; t++)
        wm_tally_clear(&lister->tallies[t]);
    lister->free_self(lister->self);
    wm_popularity_clear(&lister->popularity);
    free(lister);
}
