#include "log/log.h"

#include "base/sort.h"

wm_event wm_event_new(int32_t item, int32_t trip, double time, int16_t offset) {
    double local = time + 60.0 * offset;
    /* Counted from a Monday before any time that is allowed. */
    uint64_t minutes = (uint64_t)((int64_t)floor(local / 60) + (3 + INT64_C(7) * 2000000) * 1440);
    return (wm_event){time, item, trip, {-1}, offset, minutes % 1440, minutes / 1440 % 7};
}

void wm_number_visits(wm_event *events, int32_t count, int32_t *zeros) {
    for (int32_t i = 0, newest_trip = 0; i < count; i++) {
        events[i].visit = ++zeros[events[i].item];
        events[i].opens_trip = !i || events[i].trip > newest_trip;
        newest_trip = events[i].opens_trip ? events[i].trip : newest_trip;
    }
    for (int32_t i = 0; i < count; i++)
        zeros[events[i].item] = 0;
}

/* The first rows share one block, so a row that outgrows its place leaves it behind. */
#define MAKE_ROOM(log, row)                                                                 \
    if ((row)->count == (row)->capacity) {                                                  \
        (row)->capacity += (row)->count + 4;                                                \
        void *larger = wm_keep(&(log)->kept, wm_alloc((row)->capacity, sizeof *(row)->at)); \
        (row)->at = memcpy(larger, (row)->at, (row)->count * sizeof *(row)->at);            \
    }

static wm_occurrence occurrence_of(const wm_log *log, wm_event_id id) {
    const wm_event *first = log->by_actor[id.actor].at, *event = first + id.index;
    return (wm_occurrence){event->time, id, (float)(event->time - first->time), event->parent};
}

static void number_visit(wm_history earlier, wm_event *event) {
    event->visit = 1;
    event->opens_trip = true;
    for (int32_t i = 0; i < earlier.count; i++) {
        event->visit += earlier.at[i].item == event->item;
        event->opens_trip &= earlier.at[i].trip != event->trip;
    }
}

void wm_log_append(wm_log *log, int32_t actor, wm_event event) {
    wm_actor_row *own = &log->by_actor[actor];
    wm_item_row *item = &log->by_item[event.item];
    if (log->domain == WM_CHECKINS)
        number_visit(wm_log_history(log, actor), &event);
    MAKE_ROOM(log, own)
    MAKE_ROOM(log, item)
    wm_event_id id = {actor, own->count};
    own->at[own->count++] = event;
    item->at[item->count++] = occurrence_of(log, id);
    wm_push(&log->by_time, id);
}

/* The actors' order of names must not decide which of the events at one time count as the latest.
 * The caller frees the [events] result, which holds places in `events`. */
static int32_t *order_by_time(const wm_log *log, const wm_event *events, const uint64_t *hashed_ids,
                              int32_t count) {
    g_autofree uint64_t *hashes = wm_copy(hashed_ids, log->actors, sizeof *hashes);
    g_autofree int32_t *actors = wm_new(int32_t, log->actors);
    g_autofree int32_t *start = wm_new(int32_t, (size_t)log->actors + 1);
    for (int32_t a = 0; a < log->actors; a++)
        actors[a] = a;
    wm_sort_keys(hashes, actors, log->actors);
    for (int32_t i = 0; i < log->actors; i++)
        start[i + 1] = start[i] + log->by_actor[actors[i]].count;

    g_autofree uint64_t *times = wm_resize(NULL, count, sizeof *times);
    int32_t *order = wm_resize(NULL, count, sizeof *order);
    WM_SHARED_FOR (i, log->actors) {
        wm_history own = wm_log_history(log, actors[i]);
        for (int32_t k = 0; k < own.count; k++) {
            times[start[i] + k] = wm_key_of_real(own.at[k].time);
            order[start[i] + k] = (int32_t)(own.at - events) + k;
        }
    }
    wm_sort_keys(times, order, count);
    return order;
}

static void index_events(wm_log *log, const wm_event *events, const int32_t *start,
                         const int32_t *order) {
    int32_t count = start[log->actors], items = log->items.names.count;
    g_autofree int32_t *actor = wm_rows_of_entries(start, log->actors);
    g_autofree int32_t *item = wm_resize(NULL, count, sizeof *item);
    wm_reserve(&log->by_time, count);
    log->by_time.count = count;
    WM_SHARED_FOR (i, count) {
        int32_t e = order[i];
        item[i] = events[e].item;
        log->by_time.at[i] = (wm_event_id){actor[e], e - start[actor[e]]};
    }
    g_auto(wm_sparse) at_item = wm_sparse_group(items, count, item, NULL, NULL);
    wm_occurrence *all = wm_keep(&log->kept, wm_resize(NULL, count, sizeof *all));
    WM_SHARED_FOR (i, count) {
        all[i] = occurrence_of(log, log->by_time.at[at_item.index[i]]);
    }
    log->by_item = wm_keep_new(&log->kept, wm_item_row, items);
    WM_SHARED_FOR (i, items) {
        int32_t length = wm_sparse_length(at_item, i);
        log->by_item[i] = (wm_item_row){all + at_item.start[i], length, length};
    }
}

wm_log *wm_log_new(wm_log header, wm_event *events, const int32_t *start,
                   const uint64_t *hashed_ids) {
    wm_log *log = wm_copy(&header, 1, sizeof header);
    wm_keep(&log->kept, events);
    log->by_actor = wm_keep_new(&log->kept, wm_actor_row, log->actors);
    for (int32_t a = 0; a < log->actors; a++) {
        int32_t length = start[a + 1] - start[a];
        log->by_actor[a] = (wm_actor_row){events + start[a], length, length};
    }
    g_autofree int32_t *order = order_by_time(log, events, hashed_ids, start[log->actors]);
    index_events(log, events, start, order);
    return log;
}

void wm_log_free(wm_log *log) {
    if (!log)
        return;
    wm_keeper_clear(&log->kept);
    free(log->by_time.at);
    free(log);
}

int32_t wm_log_count_before(const wm_log *log, double time) {
    int32_t first = 0, end = wm_log_size(log);
    while (first < end) {
        int32_t middle = first + (end - first) / 2;
        if (wm_log_time_at(log, middle) < time)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}
