#include "train/validation.h"

#include "answer/batch.h"
#include "base/random.h"
#include "base/sort.h"

enum { MOST_LIST_ENTRIES = 1 << 24 };

struct wm_validation {
    wm_batch *batch;
    wm_request request;
};

/* A fixed random choice of the queries, in order, cut short if their lists would be too long. */
static int32_t choose(const wm_rules *rules, const wm_queries *queries, int32_t most,
                      int32_t *chosen) {
    wm_random random = wm_random_new(0, 0);
    wm_permutation(&random, chosen, (int32_t)queries->count);
    int32_t count = 0;
    most = (int32_t)MIN(queries->count, (size_t)most);
    for (size_t entries = 0; count < most && entries < MOST_LIST_ENTRIES; count++) {
        const wm_query *query = &queries->at[chosen[count]];
        if (rules->exclude_seen)
            entries += query->event - rules->data->actor_start[query->actor];
    }
    wm_sort_numbers(chosen, count);
    return count;
}

wm_validation *wm_validation_new(const wm_dataset *data, wm_task task, bool known_time,
                                 int32_t most) {
    const wm_rules rules = {
        data,    task, WM_VALID, data->actors.count, wm_excludes_seen_by_default(data, task),
        .top = 1};
    wm_queries queries = wm_queries_of(data, rules.task, WM_VALID, WM_EACH, known_time);
    g_autofree int32_t *chosen = wm_new(int32_t, queries.count);
    g_autoptr(wm_batch) batch = wm_batch_new(&rules);
    for (int32_t i = 0, count = choose(&rules, &queries, most, chosen); i < count; i++)
        wm_batch_add(batch, queries.at[chosen[i]]);
    free(queries.at);
    if (!wm_batch_count(batch))
        return NULL;

    wm_validation *validation = g_new(wm_validation, 1);
    validation->request = wm_batch_request(batch);
    validation->batch = g_steal_pointer(&batch);
    return validation;
}

void wm_validation_free(wm_validation *validation) {
    if (!validation)
        return;
    wm_batch_free(validation->batch);
    g_free(validation);
}

const wm_request *wm_validation_request(const wm_validation *validation) {
    return &validation->request;
}

double wm_validation_mrr(wm_validation *validation, wm_answerer *answer, void *scorer) {
    const wm_request *request = &validation->request;
    memset(request->unanswered, 0, request->count * sizeof *request->unanswered);
    answer(scorer, request);
    double sum = 0;
    for (int32_t q = 0; q < request->count; q++) {
        double best = 0;
        for (int32_t i = request->truths.start[q]; i < request->truths.start[q + 1]; i++)
            if (request->truth_score[i] > -INFINITY)
                best = fmax(best, 1.0 / (request->ahead[i] + 1));
        sum += best;
    }
    return sum / request->count;
}
