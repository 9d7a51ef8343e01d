#include "model/blend/holdout.h"

#include "base/sort.h"

enum { FOLDS = 8 };

static int how_held_out(const wm_dataset *data) {
    if (!data->time) /* file order need not be the order of events */
        return WM_AT_RANDOM;
    int64_t held = 0, after_own = 0, after_all = 0;
    double end = wm_dataset_training_end(data);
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
        return WM_LATEST_OF_ALL;
    return after_own >= 0.8 * (double)held ? WM_EACH_USERS_LATEST : WM_AT_RANDOM;
}

/* What is held aside whole: a trip, or where there are none an event. Returns its first event. */
static int32_t unit_of(const wm_dataset *data, int32_t event) {
    return data->has_trips ? *wm_sparse_row(data->sequences, data->sequence[event]) : event;
}

static bool opens_unit(const wm_dataset *data, int32_t event) {
    return data->split[event] == WM_TRAIN && unit_of(data, event) == event;
}

/* Gives the units that open among some events a position in [0, 1), by their order there or in
 * time.
 */
static void set_positions(const wm_dataset *data, int32_t first, int32_t end, bool by_time,
                          float *position) {
    g_autofree int32_t *units = wm_new(int32_t, end - first);
    g_autofree uint64_t *times = by_time ? wm_new(uint64_t, end - first) : NULL;
    int32_t count = 0;
    for (int32_t e = first; e < end; e++) {
        if (by_time)
            times[count] = wm_key_of_real(data->time[e]);
        units[count] = e;
        count += opens_unit(data, e);
    }
    if (by_time)
        wm_sort_keys(times, units, count);
    for (int32_t i = 0; i < count; i++)
        position[units[i]] = (float)i / (float)count;
}

wm_holdout wm_holdout_new(const wm_dataset *data, wm_task task) {
    wm_holdout holdout = {data, task, how_held_out(data),
                          .position = wm_new(float, data->event_count)};
    if (holdout.how == WM_LATEST_OF_ALL)
        set_positions(data, 0, data->event_count, true, holdout.position);
    if (holdout.how == WM_EACH_USERS_LATEST)
        WM_SHARED_FOR (a, data->actors.count)
            set_positions(data, data->actor_start[a], data->actor_start[a + 1], false,
                          holdout.position);
    int32_t units = 0;
    WM_SHARED_FOR (e, data->event_count, reduction(+ : units))
        units += opens_unit(data, e);
    holdout.queries_a_round =
        task == WM_SET ? data->actors.count : units / (holdout.how == WM_AT_RANDOM ? FOLDS : 4);
    return holdout;
}

void wm_holdout_clear(wm_holdout *holdout) {
    g_clear_pointer(&holdout->position, free);
}

void wm_holdout_split(wm_holdout *holdout, int32_t round, int32_t rounds, wm_random *random,
                      uint8_t *split) {
    const wm_dataset *data = holdout->data;
    bool at_random = holdout->how == WM_AT_RANDOM;
    float from = 0.9F - 0.55F * (float)round / (float)rounds, to = from * 1.45F;
    if (at_random) {
        from = (float)(round % FOLDS) / FOLDS;
        to = from + 1.0F / FOLDS;
        for (int32_t e = 0; round % FOLDS == 0 && e < data->event_count; e++)
            holdout->position[e] = opens_unit(data, e) ? (float)wm_random_uniform(random) : 0;
    }
    bool forgets = holdout->task == WM_LINK;
    WM_SHARED_FOR (a, data->actors.count) {
        /* A few users are forgotten, to teach that a trip may be nobody's that is known. */
        wm_random own = wm_random_after(*random, a);
        bool stranger = forgets && wm_random_below(&own, 50) == 0;
        for (int32_t e = data->actor_start[a]; e < data->actor_start[a + 1]; e++) {
            float at = holdout->position[unit_of(data, e)];
            bool trains = data->split[e] == WM_TRAIN, asked = at >= from && at < to;
            bool seen = !stranger && (at < from || at_random);
            split[e] = trains && asked ? WM_VALID : trains && seen ? WM_TRAIN : WM_TEST;
        }
    }
    *random = wm_random_after(*random, forgets ? data->actors.count : 0);
}
