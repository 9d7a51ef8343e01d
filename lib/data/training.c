/* Other views of which events are for training. */
#include "data/dataset.h"

#include "base/random.h"
#include "base/sort.h"

enum { HELD_OUT_PART = 10, FEWEST_HELD_OUT = 20, ENOUGH_HELD_OUT = 6000 };

static void hold_out_sequence(const wm_dataset *data, int32_t sequence, uint8_t *split) {
    const int32_t *events = wm_sparse_row(data->sequences, sequence);
    for (int32_t i = 0; i < wm_sparse_length(data->sequences, sequence); i++)
        if (split[events[i]] == WM_TRAIN)
            split[events[i]] = WM_VALID;
}

static void hold_out_cascades(const wm_dataset *data, uint8_t *split) {
    g_autofree uint64_t *start = wm_new(uint64_t, data->actors.count);
    g_autofree int32_t *cascade = wm_new(int32_t, data->actors.count);
    int32_t count = 0;
    for (int32_t a = 0; a < data->actors.count; a++) {
        int32_t first = data->actor_start[a];
        if (data->split[first] != WM_TRAIN)
            continue;
        start[count] = data->time ? wm_key_of_real(data->time[first]) : 0;
        cascade[count++] = data->sequence[first];
    }
    wm_sort_keys(start, cascade, count);
    for (int32_t i = count - count / HELD_OUT_PART; i < count; i++)
        hold_out_sequence(data, cascade[i], split);
}

/* A unit is a trip, or where there are none an event. */
static bool starts_training_unit(const wm_dataset *data, int32_t event) {
    return data->split[event] == WM_TRAIN &&
           (!data->has_trips || *wm_sparse_row(data->sequences, data->sequence[event]) == event);
}

/* Of a large log, only as many users give their tenth as make enough users, and enough units. More
 * would not be asked about, and would only thin what the model learns from. */
static double share_of_users(const wm_dataset *data) {
    int32_t users = 0, units = 0;
    for (int32_t e = 0, last_user = -1; e < data->event_count; e++)
        if (starts_training_unit(data, e)) {
            units++;
            users += data->actor[e] != last_user;
            last_user = data->actor[e];
        }
    return ENOUGH_HELD_OUT / (double)MAX(MIN(users, units / HELD_OUT_PART), 1);
}

/* Remainders carry from user to user, so that users with few units still give a tenth in all. */
static void hold_out_checkins(const wm_dataset *data, uint8_t *split) {
    int32_t carried = 0;
    double share = share_of_users(data);
    wm_random random = wm_random_new(0, 0);
    for (int32_t a = 0; a < data->actors.count; a++) {
        int32_t units = 0;
        for (int32_t e = data->actor_start[a]; e < data->actor_start[a + 1]; e++)
            units += starts_training_unit(data, e);
        if (units < 2 || wm_random_uniform(&random) >= share)
            continue;
        int32_t wanted = (carried + units) / HELD_OUT_PART;
        carried = (carried + units) % HELD_OUT_PART;
        for (int32_t e = data->actor_start[a + 1] - 1; wanted; e--) {
            if (!starts_training_unit(data, e))
                continue;
            wanted--;
            if (data->has_trips)
                hold_out_sequence(data, data->sequence[e], split);
            else
                split[e] = WM_VALID;
        }
    }
}

bool wm_dataset_hold_out(const wm_dataset *data, wm_dataset *held_out) {
    g_autofree uint8_t *split = wm_copy(data->split, data->event_count, 1);
    (data->domain == WM_CASCADES ? hold_out_cascades : hold_out_checkins)(data, split);
    int32_t moved = 0;
    for (int32_t e = 0; e < data->event_count; e++)
        moved += split[e] != data->split[e];
    *held_out = *data;
    if (moved < FEWEST_HELD_OUT)
        return false;
    held_out->is_split = true;
    held_out->split = wm_keep(&data->section->kept, g_steal_pointer(&split));
    return true;
}

wm_dataset wm_dataset_unsplit(const wm_dataset *data) {
    wm_dataset whole = *data;
    whole.is_split = false;
    whole.split = wm_keep_new(&data->section->kept, uint8_t, data->event_count);
    return whole;
}

#define PICK(column)                                                                       \
    (data->column                                                                          \
         ? wm_keep(kept, wm_pick(data->column, sizeof *data->column, events.index, count)) \
         : NULL)

/* Takes over `events`, whose row a lists those that actor a keeps. */
static wm_dataset only(const wm_dataset *data, wm_sparse events, wm_keeper *kept) {
    wm_dataset some = *data;
    int32_t count = some.event_count = events.start[events.rows];
    some.actor_start = wm_keep(kept, (void *)events.start);
    some.actor = PICK(actor);
    some.item = PICK(item);
    some.sequence = PICK(sequence);
    some.time = PICK(time);
    some.offset = PICK(offset);
    some.split = PICK(split);
    some.parent = PICK(parent);
    some.sequences = (wm_sparse){0};
    free((void *)events.index);
    return some;
}

wm_dataset wm_dataset_training_only(const wm_dataset *data, wm_keeper *kept) {
    wm_dataset training = only(data, wm_dataset_events_in(data, WM_TRAIN), kept);
    training.is_split = false;
    return training;
}

wm_dataset wm_dataset_without_test(const wm_dataset *data, wm_keeper *kept) {
    g_autofree int32_t *actor = wm_new(int32_t, data->event_count);
    WM_SHARED_FOR (e, data->event_count)
        actor[e] = data->split[e] == WM_TEST ? -1 : data->actor[e];
    wm_dataset rest =
        only(data, wm_sparse_group(data->actors.count, data->event_count, actor, NULL, NULL), kept);
    g_autofree int32_t *from_one = wm_new(int32_t, data->sequences.rows);
    int32_t *sequence = (int32_t *)rest.sequence, count = 0;
    for (int32_t e = 0; e < rest.event_count; e++) {
        if (!from_one[sequence[e]])
            from_one[sequence[e]] = ++count;
        sequence[e] = from_one[sequence[e]] - 1;
    }
    rest.sequences =
        wm_keep_sparse(kept, wm_sparse_group(count, rest.event_count, sequence, NULL, NULL));
    rest.trip_names = (wm_names){0};
    return rest;
}

double wm_dataset_training_end(const wm_dataset *data) {
    double end = -INFINITY;
    WM_SHARED_FOR (e, data->event_count, reduction(max : end))
        end = data->split[e] == WM_TRAIN ? MAX(end, data->time[e]) : end;
    return end;
}

wm_sparse wm_dataset_events_in(const wm_dataset *data, wm_split split) {
    int32_t *start = wm_new(int32_t, (size_t)data->actors.count + 1);
    WM_SHARED_FOR (a, data->actors.count) {
        int32_t count = 0;
        for (int32_t e = data->actor_start[a]; e < data->actor_start[a + 1]; e++)
            count += data->split[e] == split;
        start[a + 1] = count;
    }
    int32_t *events = wm_new(int32_t, wm_lengths_to_starts(start, data->actors.count));
    WM_SHARED_FOR (a, data->actors.count)
        for (int32_t e = data->actor_start[a], i = start[a]; i < start[a + 1]; e++) {
            events[i] = e;
            i += data->split[e] == split;
        }
    return (wm_sparse){data->actors.count, start, events};
}

wm_sparse wm_dataset_visits(const wm_dataset *data) {
    g_autofree int32_t *item = wm_new(int32_t, data->event_count);
    WM_SHARED_FOR (e, data->event_count)
        item[e] = data->split[e] == WM_TRAIN ? data->item[e] : -1;
    return wm_sparse_count(data->actors.count, data->items.names.count, data->event_count,
                           data->actor, item);
}
