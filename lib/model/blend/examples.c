#include "model/blend/examples.h"

#include "answer/batch.h"
#include "model/blend/rounds.h"

enum {
    SAMPLE_ROWS = 32,
    LATE_ONE_IN = 4,
};

typedef struct {
    const wm_training *training;
    const wm_blend_task *task;
    wm_section *model;
    int32_t list_length;
    wm_random random;
    wm_examples examples;
} maker;

static void add_examples(void *self, const wm_dataset *data, wm_scope scope,
                         const wm_request *request) {
    maker *m = self;
    const wm_blend_task *task = m->task;
    g_autoptr(wm_replay) replay =
        wm_replay_new(&(wm_stored_events){0}, data, scope, NULL, task->needs_totals);
    const wm_log *log = wm_replay_log(replay);
    bool is_first = !m->examples.query.count;
    if (is_first) {
        m->examples.query = wm_inputs_choose(task, true, wm_columns_of(log), &m->examples.kept);
        m->examples.candidate =
            wm_inputs_choose(task, false, wm_columns_of(log), &m->examples.kept);
        if (task->calibrate)
            task->calibrate(log, m->model);
    }
    g_autoptr(wm_section) scratch = wm_section_new(WM_MODEL, "blend");
    wm_section *fields = task->put_slow_index && !is_first ? scratch : m->model;
    if (task->put_slow_index)
        task->put_slow_index(m->training, data, fields);
    g_auto(wm_retriever) retriever = wm_retriever_new(task, log, fields, m->list_length);
    wm_examples_add(&m->examples, replay, &retriever, request, wm_random_bits(&m->random));
}

/* next: any event but an actor's first may be a query, on a table of the training events alone. */

/* A future query lacks its trip and perhaps its time, so some examples do too. */
static wm_query with_less_known(wm_query query, wm_random *random) {
    int32_t draw = wm_random_below(random, 16);
    if (draw < 2)
        query.sequence = -1;
    if (draw < 1)
        query.time = NAN;
    return query;
}

/* Real questions come some time after the actor's latest event. The delay is drawn from other gaps,
 * with no regard to this one, as it would otherwise hint at when the answer comes. False if the
 * answer has come by then. */
static bool ask_late(const wm_dataset *events, wm_query *query, wm_random *random) {
    int32_t other = 1 + wm_random_below(random, events->event_count - 1);
    double gap = events->actor[other] == events->actor[other - 1]
                     ? events->time[other] - events->time[other - 1]
                     : 0;
    double last = events->time[query->event - 1];
    *query =
        (wm_query){query->actor, -1, query->event, 0, NAN, last + gap * wm_random_uniform(random)};
    return query->moment > last && query->moment < events->time[query->event];
}

static void add_next_examples(maker *m, int32_t most) {
    const wm_training *training = m->training;
    wm_keeper kept = {0};
    wm_dataset events = wm_dataset_training_only(training->data, &kept);
    wm_scope scope = {training->protocol, WM_NEXT, WM_TRAIN, WM_ASKS_TRAINING};
    g_autoptr(wm_batch) batch = wm_batch_new(&(wm_rules){&events, WM_NEXT, .top = 1});
    wm_queries queries = {0};
    double chance = (double)most / events.event_count;
    for (int32_t e = 1; e < events.event_count; e++) {
        if (events.actor[e] != events.actor[e - 1] || wm_random_uniform(&m->random) >= chance)
            continue;
        wm_query query = wm_query_for(&events, e, training->known_time);
        wm_batch_add(batch, query);
        wm_push(&queries, with_less_known(query, &m->random));
        wm_query late = query;
        if (wm_scope_has_moments(scope) && !wm_random_below(&m->random, LATE_ONE_IN) &&
            ask_late(&events, &late, &m->random)) {
            wm_batch_add(batch, query);
            wm_push(&queries, late);
        }
    }
    wm_request request = wm_batch_request(batch);
    request.queries = wm_keep(&kept, queries.at); /* the same, but with no way to their truths */
    add_examples(m, &events, scope, &request);
    wm_keeper_clear(&kept);
}

wm_examples wm_make_examples(const wm_training *training, wm_section *model, int32_t list_length,
                             int32_t most) {
    maker m = {training,
               wm_blend_task_for(training->task, training->data->domain),
               model,
               list_length,
               wm_random_new(training->seed, 0xb1e4d),
               .examples = {.most_rows = training->task == WM_SET ? 2 * SAMPLE_ROWS : SAMPLE_ROWS}};
    if (training->task == WM_NEXT)
        add_next_examples(&m, most);
    else
        wm_run_rounds(training, most, &m.random, add_examples, &m);
    return m.examples;
}
