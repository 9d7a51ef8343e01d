#include "model/blend/lessons.h"

#include "answer/batch.h"
#include "base/progress.h"
#include "base/random.h"
#include "base/sort.h"

enum {
    RUN = 64,         /* consecutive queries that are sampled together, as they share work */
    PORTION = 8192,   /* queries gathered between reports of progress */
    MOST_ROUNDS = 16, /* for link and set */
    FOLDS = 8,
    ROUND_COST = 4,   /* their queries cost this many of next's, and so are fewer */
    SAMPLE_ROWS = 32, /* room for a list's sample */
};

typedef struct {
    const wm_training *training;
    const wm_blend_task *task;
    int32_t list_length;
    wm_random random;
    wm_lists lists;
} school;

static void gather(school *s, const wm_past *past, const wm_request *request, bool reports) {
    g_autoptr(wm_gatherer) gatherer = wm_gatherer_new(s->task, past, s->list_length);
    for (int32_t first = 0; first < request->count; first += PORTION) {
        wm_request part = wm_request_part(request, first, MIN(PORTION, request->count - first));
        wm_gather_lists(gatherer, &part, wm_random_bits(&s->random), &s->lists);
        if (reports)
            wm_progress("gathering evidence", first + part.count, request->count);
    }
}

/* next: every event but an actor's first is a query, on a table of the training events alone. */

/* A future query lacks its trip and perhaps its time, so some lessons do too. */
static wm_query blur(wm_query query, wm_random *random) {
    int32_t draw = wm_random_below(random, 16);
    if (draw < 2)
        query.sequence = -1;
    if (draw < 1)
        query.time = NAN;
    return query;
}

static void teach_next(school *s, const wm_past *whole, int32_t most) {
    wm_past past = *whole;
    const wm_dataset *events = past.data = &whole->events;
    double chance = (double)most / events->event_count;
    g_autoptr(wm_batch) batch = wm_batch_new(&(wm_rules){events, WM_NEXT, .top = 1});
    for (int32_t a = 0; a < events->actors.count; a++) {
        bool taken = false;
        for (int32_t first = events->actor_start[a] + 1, e = first; e < events->actor_start[a + 1];
             e++) {
            if ((e - first) % RUN == 0)
                taken = wm_random_uniform(&s->random) < chance;
            if (taken)
                wm_batch_add(batch, wm_query_for(events, e, s->training->known_time));
        }
    }
    wm_request request = wm_batch_request(batch);
    g_autofree wm_query *queries = wm_new(wm_query, request.count);
    for (int32_t q = 0; q < request.count; q++)
        queries[q] = blur(request.queries[q], &s->random);
    request.queries = queries;
    gather(s, &past, &request, true);
}

/* link and set: each round holds some training events aside as answers, and remembers others.
 * It does so in the way that the validation events were set apart. */

typedef enum { AT_RANDOM, EACH_USERS_LATEST, LATEST_OF_ALL } holding;

static holding how_held_out(const wm_dataset *data) {
    if (!data->time) /* file order need not be the order of events */
        return AT_RANDOM;
    int64_t held = 0, after_own = 0, after_all = 0;
    double end = -INFINITY;
    for (int32_t e = 0; e < data->event_count; e++)
        end = data->split[e] == WM_TRAIN ? MAX(end, data->time[e]) : end;
    for (int32_t a = 0; a < data->actors.count; a++) {
        bool later = true;
        for (int32_t e = data->actor_start[a + 1] - 1; e >= data->actor_start[a]; e--) {
            later &= data->split[e] != WM_TRAIN;
            if (data->split[e] != WM_VALID)
                continue;
            held++;
            after_own += later;
            after_all += data->time[e] > end - 86400;
        }
    }
    if (after_all > 0.8 * (double)held)
        return LATEST_OF_ALL;
    return after_own >= 0.8 * (double)held ? EACH_USERS_LATEST : AT_RANDOM;
}

/* What is held aside whole: a trip, or where there are none an event. Returns its first event. */
static int32_t unit_of(const wm_dataset *data, int32_t event) {
    return data->has_trips ? *wm_sparse_row(data->sequences, data->sequence[event]) : event;
}

static bool opens_unit(const wm_dataset *data, int32_t event) {
    return data->split[event] == WM_TRAIN && unit_of(data, event) == event;
}

/* Gives the units that open among some events a stage in [0, 1), by their order there or in time.
 */
static void set_stages(const wm_dataset *data, wm_range events, bool by_time, float *stage) {
    g_autofree int32_t *units = wm_new(int32_t, events.end - events.first);
    g_autofree uint64_t *times = by_time ? wm_new(uint64_t, events.end - events.first) : NULL;
    int32_t count = 0;
    for (int32_t e = events.first; e < events.end; e++) {
        if (by_time)
            times[count] = wm_key_of_real(data->time[e]);
        units[count] = e;
        count += opens_unit(data, e);
    }
    if (by_time)
        wm_sort_keys(times, units, count);
    for (int32_t i = 0; i < count; i++)
        stage[units[i]] = (float)i / (float)count;
}

/* Marks a round's answers as validation, and what it may not see as test. */
static void split_round(school *s, holding how, int32_t round, int32_t rounds, float *stage,
                        uint8_t *split) {
    const wm_dataset *data = s->training->data;
    float from = 0.9F - 0.55F * (float)round / (float)rounds, to = from * 1.45F;
    if (how == AT_RANDOM) {
        from = (float)(round % FOLDS) / FOLDS;
        to = from + 1.0F / FOLDS;
        for (int32_t e = 0; round % FOLDS == 0 && e < data->event_count; e++)
            stage[e] = opens_unit(data, e) ? (float)wm_random_uniform(&s->random) : 0;
    }
    bool forgets = s->training->task == WM_LINK;
    WM_SHARED_FOR (a, data->actors.count) {
        /* A few users are forgotten, to teach that a trip may be nobody's that is known. */
        wm_random own = wm_random_after(s->random, a);
        bool stranger = forgets && wm_random_below(&own, 50) == 0;
        for (int32_t e = data->actor_start[a]; e < data->actor_start[a + 1]; e++) {
            float at = stage[unit_of(data, e)];
            bool trains = data->split[e] == WM_TRAIN, asked = at >= from && at < to;
            bool remembered = !stranger && (at < from || how == AT_RANDOM);
            split[e] = trains && asked ? WM_VALID : trains && remembered ? WM_TRAIN : WM_TEST;
        }
    }
    s->random = wm_random_after(s->random, forgets ? data->actors.count : 0);
}

static void teach_round(school *s, const wm_dataset *data, bool exclude_seen, int32_t most) {
    wm_task task = s->training->task;
    wm_queries queries = wm_queries_of(data, task, WM_VALID, WM_EACH, false);
    g_autoptr(wm_batch) batch =
        wm_batch_new(&(wm_rules){data, task, WM_VALID, data->actors.count, exclude_seen, .top = 1});
    for (size_t q = 0; q < queries.count; q++)
        if (wm_random_uniform(&s->random) * (double)queries.count < most)
            wm_batch_add(batch, queries.at[q]);
    free(queries.at);
    g_autoptr(wm_section) section = wm_section_new(WM_MODEL, "blend");
    wm_past_put(section, data, task);
    g_autoptr(wm_past) past = wm_past_open(section, data, task, data->actors.count);
    wm_request request = wm_batch_request(batch);
    gather(s, past, &request, false);
}

static void teach_in_rounds(school *s, const wm_past *whole, int32_t most) {
    wm_dataset data = *s->training->data;
    holding how = how_held_out(&data);
    g_autofree float *stage = wm_new(float, data.event_count);
    if (how == LATEST_OF_ALL)
        set_stages(&data, (wm_range){0, data.event_count}, true, stage);
    if (how == EACH_USERS_LATEST)
        WM_SHARED_FOR (a, data.actors.count)
            set_stages(&data, (wm_range){data.actor_start[a], data.actor_start[a + 1]}, false,
                       stage);

    bool is_set = s->training->task == WM_SET;
    int32_t trips = 0, events = whole->events.event_count;
    WM_SHARED_FOR (e, data.event_count, reduction(+ : trips))
        trips += opens_unit(&data, e);
    int32_t a_round = is_set ? data.actors.count : trips / (how == AT_RANDOM ? FOLDS : 4);
    int32_t rounds = CLAMP(most / (a_round + 1), 2, MOST_ROUNDS);
    bool has_revisits = whole->visits.start[whole->visits.rows] < events;
    g_autofree uint8_t *split = wm_new(uint8_t, data.event_count);
    data.split = split;
    for (int32_t round = 0; round < rounds; round++) {
        split_round(s, how, round, rounds, stage, split);
        teach_round(s, &data, is_set && !(has_revisits && round % 4 == 1), most / rounds + 1);
        wm_progress("gathering evidence", round + 1, rounds);
    }
}

wm_lists wm_lessons(const wm_training *training, const wm_blend_task *task, const wm_past *past,
                    int32_t list_length, int32_t most) {
    int32_t room = MIN(list_length + 1, training->task == WM_SET ? 2 * SAMPLE_ROWS : SAMPLE_ROWS);
    school s = {training, task, list_length, wm_random_new(training->seed, 0xb1e4d),
                .lists = {wm_evidence_width(task), room}};
    if (training->task == WM_NEXT)
        teach_next(&s, past, most);
    else
        teach_in_rounds(&s, past, most / ROUND_COST + 1);
    return s.lists;
}
