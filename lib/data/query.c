#include "data/query.h"

static wm_query query_after_all(const wm_dataset *data, int32_t actor) {
    int32_t end = data->actor_start[actor + 1];
    return (wm_query){actor, -1, end, (int16_t)(data->offset ? data->offset[end - 1] : 0),
                      NAN,   NAN};
}

static bool has_event_in(const wm_dataset *data, int32_t actor, wm_split split) {
    int32_t first = data->actor_start[actor];
    return memchr(data->split + first, (int)split, data->actor_start[actor + 1] - first) != NULL;
}

static void add_link_queries(const wm_dataset *data, wm_split split, wm_queries *queries) {
    for (int32_t trip = 0; data->has_trips && trip < data->sequences.rows; trip++) {
        int32_t first = *wm_sparse_row(data->sequences, trip);
        if (data->split[first] == split)
            wm_push(queries, wm_query_for(data, first, false));
    }
}

/* The sequence's first or last event in the split, or -1. */
static int32_t end_in_split(const wm_dataset *data, int32_t sequence, wm_split split, bool last) {
    const int32_t *events = wm_sparse_row(data->sequences, sequence);
    int32_t length = wm_sparse_length(data->sequences, sequence);
    for (int32_t i = 0; i < length; i++) {
        int32_t event = events[last ? length - 1 - i : i];
        if (data->split[event] == split)
            return event;
    }
    return -1;
}

static void add_next_queries(const wm_dataset *data, wm_split split, wm_query_kind kind,
                             bool known_time, wm_queries *queries) {
    g_autofree int32_t *only = kind == WM_EACH ? NULL : wm_new(int32_t, data->sequences.rows);
    for (int32_t s = 0; only && s < data->sequences.rows; s++)
        only[s] = end_in_split(data, s, split, kind == WM_LAST);
    for (int32_t e = 0; e < data->event_count; e++) {
        if (data->split[e] != split || (only && only[data->sequence[e]] != e))
            continue;
        int32_t unasked = kind == WM_FIRST ? data->actor_start[data->actor[e]]
                                           : *wm_sparse_row(data->sequences, data->sequence[e]);
        if (e != unasked)
            wm_push(queries, wm_query_for(data, e, known_time));
    }
}

wm_queries wm_queries_of(const wm_dataset *data, wm_task task, wm_split split, wm_query_kind kind,
                         bool known_time) {
    wm_queries queries = {0};
    if (task == WM_LINK)
        add_link_queries(data, split, &queries);
    else if (task == WM_NEXT && kind != WM_FUTURE)
        add_next_queries(data, split, kind, known_time, &queries);
    else
        for (int32_t actor = 0; actor < data->actors.count; actor++)
            if (task == WM_NEXT || has_event_in(data, actor, split))
                wm_push(&queries, query_after_all(data, actor));
    return queries;
}

int32_t *wm_popularity_counts(const wm_dataset *data, wm_task task) {
    if (task == WM_LINK) {
        int32_t *trips = wm_new(int32_t, data->actors.count);
        for (int32_t trip = 0; trip < data->sequences.rows; trip++) {
            int32_t first = *wm_sparse_row(data->sequences, trip);
            trips[data->actor[first]] += data->split[first] == WM_TRAIN;
        }
        return trips;
    }
    int32_t *events = wm_new(int32_t, data->items.names.count);
    for (int32_t e = 0; e < data->event_count; e++)
        events[data->item[e]] += data->split[e] == WM_TRAIN;
    return events;
}

bool wm_check_order(const wm_dataset *data, wm_task task, GError **error) {
    return task != WM_NEXT || !data->unordered ||
           wm_fail(error, "the task 'next' needs events in order, but the table has no times and "
                          "is sorted by venue; give it a time column, or train with --task set");
}
