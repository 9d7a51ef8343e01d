#include "log/stored.h"

#include "base/random.h"
#include "base/sort.h"

#include <xxhash.h>

uint64_t wm_cascade_mark(const wm_dataset *data, int32_t cascade) {
    int32_t first = data->actor_start[cascade];
    const char *name = data->actors.at[cascade];
    uint64_t time = data->time ? wm_key_of_real(data->time[first]) : 0;
    return XXH3_64bits_withSeed(name, strlen(name), wm_mix(time) + data->item[first]);
}

static void put_column(wm_section *model, const char *name, wm_type type, const void *column,
                       wm_sparse events) {
    int32_t count = events.start[events.rows];
    wm_put_owned(model, name, type, wm_pick(column, WM_TYPES[type].size, events.index, count),
                 count);
}

void wm_put_stored_events(wm_section *model, const wm_dataset *data) {
    int32_t actors = data->actors.count;
    g_auto(wm_sparse) events = wm_dataset_events_in(data, WM_TRAIN);
    wm_put(model, "log/start", WM_I32, events.start, (size_t)actors + 1);
    put_column(model, "log/item", WM_I32, data->item, events);
    put_column(model, "log/sequence", WM_I32, data->sequence, events);
    if (data->time) {
        put_column(model, "log/time", WM_F64, data->time, events);
        put_column(model, "log/offset", WM_I16, data->offset, events);
    }
    if (data->parent)
        put_column(model, "log/parent", WM_I32, data->parent, events);
    if (data->links.start)
        wm_put_sparse(model, "log/links", data->links);
    if (data->domain == WM_CASCADES) {
        uint64_t *marks = wm_put_new(model, "log/mark", WM_U64, actors);
        WM_SHARED_FOR (a, actors)
            marks[a] = wm_sparse_length(events, a) ? wm_cascade_mark(data, a) : 0;
    }
}

static void check_times(wm_section *model, const wm_stored_events *events) {
    int wrong = 0;
    WM_SHARED_FOR (a, events->actors, reduction(| : wrong))
        for (int32_t e = events->start[a]; e < events->start[a + 1]; e++)
            wrong |= !(fabs(events->time[e]) <= WM_TIME_LIMIT) ||
                     (e > events->start[a] && events->time[e] < events->time[e - 1]);
    if (wrong)
        wm_section_reject(model, "log/time", "holds a time out of range or out of order");
}

wm_stored_events wm_get_stored_events(wm_section *model, wm_domain domain, wm_names users,
                                      int32_t items) {
    bool cascades = domain == WM_CASCADES;
    int32_t actors = cascades ? wm_get_count(model, "log/mark") : users.count;
    int32_t count = wm_get_count(model, "log/item"), linked = cascades ? items : actors;
    wm_stored_events events = {actors,
                               count,
                               users,
                               cascades ? wm_get(model, "log/mark", WM_U64, actors) : NULL,
                               wm_get_starts(model, "log/start", actors, count),
                               wm_get_indices(model, "log/item", count, 0, items),
                               wm_get(model, "log/sequence", WM_I32, count)};
    if (wm_section_find(model, "log/time")) {
        events.time = wm_get(model, "log/time", WM_F64, count);
        events.offset = wm_get(model, "log/offset", WM_I16, count);
    }
    if (cascades && wm_section_find(model, "log/parent"))
        events.parent = wm_get_indices(model, "log/parent", count, -1, items);
    if (wm_section_find(model, "log/links.start"))
        events.links = wm_get_sparse(model, "log/links", linked, linked);
    if (events.time && !model->fault)
        check_times(model, &events);
    return events;
}
