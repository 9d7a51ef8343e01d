#include "model/blend/rounds.h"

#include "answer/batch.h"
#include "model/blend/holdout.h"

enum {
    MOST_ROUNDS = 16,
    QUERY_COST = 4, /* in queries of the task next */
};

typedef struct {
    const wm_training *training;
    wm_random *random;
    wm_round_handler *handle;
    void *self;
} runner;

static void run_round(const runner *r, const wm_dataset *data, bool exclude_seen, int32_t most) {
    wm_task task = r->training->task;
    wm_queries queries = wm_queries_of(data, task, WM_VALID, WM_EACH, false);
    g_autoptr(wm_batch) batch =
        wm_batch_new(&(wm_rules){data, task, WM_VALID, data->actors.count, exclude_seen, .top = 1});
    for (size_t q = 0; q < queries.count; q++)
        if (wm_random_uniform(r->random) * (double)queries.count < most)
            wm_batch_add(batch, queries.at[q]);
    free(queries.at);
    wm_request request = wm_batch_request(batch);
    r->handle(r->self, data, (wm_scope){r->training->protocol, task, WM_VALID}, &request);
}

static bool has_revisits(const wm_dataset *data) {
    g_auto(wm_sparse) visits = wm_dataset_visits(data);
    for (int32_t i = 0; i < visits.start[visits.rows]; i++)
        if (visits.weight[i] > 1)
            return true;
    return false;
}

void wm_run_rounds(const wm_training *training, int32_t most, wm_random *random,
                   wm_round_handler *handle, void *self) {
    runner r = {training, random, handle, self};
    int32_t queries = most / QUERY_COST + 1;
    wm_dataset data = *training->data;
    bool is_set = training->task == WM_SET, revisits = is_set && has_revisits(&data);
    g_auto(wm_holdout) holdout = wm_holdout_new(training->data, training->task);
    int32_t rounds = CLAMP(queries / (holdout.queries_a_round + 1), 2, MOST_ROUNDS);
    g_autofree uint8_t *split = wm_new(uint8_t, data.event_count);
    data.split = split;
    for (int32_t round = 0; round < rounds; round++) {
        wm_holdout_split(&holdout, round, rounds, random, split);
        run_round(&r, &data, is_set && !(revisits && round % 4 == 1), queries / rounds + 1);
    }
}
