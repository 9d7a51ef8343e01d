#include "model/blend/rounds.h"

#include "answer/batch.h"
#include "model/blend/holdout.h"

enum {
    MOST_SET_ROUNDS = 16,
    MOST_LINK_ROUNDS = 32,
    QUERY_COST = 4, /* in queries of the task next */
};

typedef struct {
    const wm_training *training;
    wm_random *random;
    wm_round_handler *handle;
    void *self;
} runner;

static void hand_over(const runner *r, const wm_dataset *data, wm_batch *batch) {
    wm_request request = wm_batch_request(batch);
    r->handle(r->self, data, (wm_scope){r->training->protocol, r->training->task, WM_VALID},
              &request);
}

static void run_link_round(const runner *r, wm_dataset data, wm_sparse trips) {
    data.sequences = trips;
    g_autoptr(wm_batch) batch =
        wm_batch_new(&(wm_rules){&data, WM_LINK, WM_VALID, data.actors.count, .top = 1});
    for (int32_t t = 0; t < trips.rows; t++)
        wm_batch_add(batch, (wm_query){data.actor[*wm_sparse_row(trips, t)], t, -1, 0, NAN, NAN});
    hand_over(r, &data, batch);
}

static void run_set_round(const runner *r, const wm_dataset *data, bool exclude_seen,
                          int32_t most) {
    wm_queries queries = wm_queries_of(data, WM_SET, WM_VALID, WM_EACH, false);
    g_autoptr(wm_batch) batch = wm_batch_new(
        &(wm_rules){data, WM_SET, WM_VALID, data->actors.count, exclude_seen, .top = 1});
    for (size_t q = 0; q < queries.count; q++)
        if (wm_random_uniform(r->random) * (double)queries.count < most)
            wm_batch_add(batch, queries.at[q]);
    free(queries.at);
    hand_over(r, data, batch);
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
    g_auto(wm_holdout) holdout = wm_holdout_new(training->data, random);
    int32_t at_hand = is_set ? data.actors.count : holdout.units / 4; /* about, in each round */
    /* A second round teaches the other placement in time, or revisits. */
    int32_t fewest = is_set && !data.time && !revisits ? 1 : 2;
    int32_t rounds =
                CLAMP(queries / (at_hand + 1), fewest, is_set ? MOST_SET_ROUNDS : MOST_LINK_ROUNDS),
            each = queries / rounds + 1;
    g_autofree uint8_t *split = wm_new(uint8_t, data.event_count);
    data.split = split;
    for (int32_t round = 0; round < rounds; round++)
        if (is_set) {
            wm_hold_out_visits(&holdout, round, rounds, random, split);
            run_set_round(&r, &data, !(revisits && round % 4 == 1), each);
        } else {
            g_auto(wm_sparse) trips =
                wm_hold_out_trips(&holdout, round, rounds, each, random, split);
            run_link_round(&r, data, trips);
        }
}
