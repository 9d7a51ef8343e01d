#include "model/blend/past.h"

#include "base/random.h"
#include "base/sort.h"

#include <xxhash.h>

/* A cascade is the same one if its name, first user and first time are. Names alone would not do,
 * as they are often just row numbers. */
static uint64_t mark_of(const wm_dataset *data, int32_t cascade) {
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

void wm_past_put(wm_section *model, const wm_dataset *data, wm_task task) {
    int32_t actors = data->actors.count;
    g_auto(wm_sparse) events = wm_dataset_events_in(data, WM_TRAIN);
    wm_put(model, "past/start", WM_I32, events.start, (size_t)actors + 1);
    put_column(model, "past/item", WM_I32, data->item, events);
    put_column(model, "past/sequence", WM_I32, data->sequence, events);
    if (data->time && task != WM_SET) {
        put_column(model, "past/time", WM_F64, data->time, events);
        put_column(model, "past/offset", WM_I16, data->offset, events);
    }
    if (data->links.start && task != WM_LINK)
        wm_put_sparse(model, "past/links", data->links);
    if (data->domain == WM_CASCADES) {
        uint64_t *marks = wm_put_new(model, "past/mark", WM_U64, actors);
        WM_SHARED_FOR (a, actors)
            marks[a] = wm_sparse_length(events, a) ? mark_of(data, a) : 0;
    }
}

wm_cloud wm_past_cloud(const wm_past *past, int32_t room) {
    size_t length = (size_t)room + WM_LANES;
    float *all = wm_keep_new(past->kept, float, 4 * length);
    return (wm_cloud){0, 0, all, all + length, all + 2 * length, all + 3 * length};
}

void wm_count_visits(const wm_past *past, float *visitors, float *events) {
    for (int32_t i = 0; i < past->visits.start[past->visits.rows]; i++) {
        visitors[past->visits.index[i]]++;
        if (events)
            events[past->visits.index[i]] += past->visits.weight[i];
    }
}

static wm_dataset get_events(wm_section *model, const wm_dataset *data, int32_t actors) {
    int32_t count = wm_get_count(model, "past/item");
    wm_dataset events = {.domain = data->domain,
                         .has_trips = data->has_trips,
                         .actors = {actors},
                         .items = data->items,
                         .event_count = count,
                         .actor_start = wm_get_starts(model, "past/start", actors, count),
                         .item = wm_get_indices(model, "past/item", count, 0, data->known_items),
                         .sequence = wm_get(model, "past/sequence", WM_I32, count),
                         .links = data->links,
                         .known_items = data->known_items,
                         .known_categories = data->known_categories};
    if (wm_section_find(model, "past/time")) {
        events.time = wm_get(model, "past/time", WM_F64, count);
        events.offset = wm_get(model, "past/offset", WM_I16, count);
    }
    for (int32_t e = 0; events.time && e < count; e++)
        if (!(fabs(events.time[e]) <= WM_TIME_LIMIT))
            wm_section_reject(model, "past/time", "holds a time out of range");
    return events;
}

static const int32_t *match_cascades(const wm_past *past, const uint64_t *marks) {
    int32_t known = past->events.actors.count, all = known + past->data->actors.count;
    g_autofree uint64_t *keys = wm_new(uint64_t, all);
    g_autofree int32_t *who = wm_new(int32_t, all);
    WM_SHARED_FOR (i, all) {
        keys[i] = i < known ? marks[i] : mark_of(past->data, i - known);
        who[i] = i;
    }
    wm_sort_keys(keys, who, all);
    int32_t *self = wm_keep_new(past->kept, int32_t, past->data->actors.count);
    for (int32_t i = 0; i < all; i++)
        if (who[i] >= known)
            self[who[i] - known] =
                i > 0 && keys[i - 1] == keys[i] && who[i - 1] < known ? who[i - 1] : -1;
    return self;
}

static wm_sparse choose_links(const wm_past *past, wm_sparse stored) {
    const wm_dataset *data = past->data;
    bool cascades = data->domain == WM_CASCADES;
    if (cascades && data->links.start)
        return data->links;
    int32_t users = cascades ? data->items.names.count : data->actors.count;
    int32_t *start = wm_keep_new(past->kept, int32_t, (size_t)users + 1);
    WM_VECTOR(int32_t) index = {0};
    wm_reserve(&index, 1);
    wm_sparse from = data->links.start ? data->links : stored;
    for (int32_t user = 0; user < users; user++) {
        int32_t row = cascades || data->links.start ? user : past->self[user];
        for (int32_t i = 0; row >= 0 && row < from.rows && i < wm_sparse_length(from, row); i++) {
            int32_t other = wm_sparse_row(from, row)[i];
            other = data->links.start ? past->self[other] : other;
            if (other >= 0)
                wm_push(&index, other);
        }
        start[user + 1] = (int32_t)index.count;
    }
    return (wm_sparse){users, start, wm_keep(past->kept, index.at)};
}

static void complete_events(wm_past *past) {
    wm_dataset *events = &past->events;
    wm_clock *clocks = wm_keep_new(past->kept, wm_clock, events->event_count);
    if (events->time && events->domain == WM_CHECKINS)
        WM_SHARED_FOR (e, events->event_count)
            clocks[e] = wm_clock_at(wm_local_time(events, e));
    events->actor =
        wm_keep(past->kept, wm_rows_of_entries(events->actor_start, events->actors.count));
    events->split = wm_keep_new(past->kept, uint8_t, events->event_count);
    past->clocks = clocks;
}

static void index_by_item(wm_past *past) {
    const wm_dataset *events = &past->events;
    int32_t count = events->event_count, *by_time = wm_keep_new(past->kept, int32_t, count);
    g_autofree uint64_t *keys = wm_new(uint64_t, count);
    WM_SHARED_FOR (e, count) {
        keys[e] = events->time ? wm_key_of_real(events->time[e]) : 0;
        by_time[e] = e;
    }
    wm_sort_keys(keys, by_time, count);
    g_autofree int32_t *item = wm_pick(events->item, sizeof *item, by_time, count);
    past->by_time = by_time;
    past->events_at = wm_keep_sparse(
        past->kept, wm_sparse_group(events->items.names.count, count, item, by_time, NULL));
    if (wm_past_timed(past))
        past->time_at = wm_keep(
            past->kept, wm_pick(events->time, sizeof(double), past->events_at.index, count));
}

/* `distinct` has each actor's items, once each. */
static void list_popular(wm_past *past, wm_sparse distinct) {
    wm_reserve(&past->popular, (size_t)past->events.known_items + 1);
    for (int32_t i = 0; i < past->events.known_items; i++)
        wm_push(&past->popular, (wm_scored){i});
    for (int32_t i = 0; i < distinct.start[distinct.rows]; i++)
        past->popular.at[distinct.index[i]].score++;
    wm_shortlist_cut(&past->popular, WM_POPULAR_ITEMS);
}

wm_past *wm_past_open(wm_section *model, const wm_dataset *data, wm_task task, int32_t users) {
    bool cascades = data->domain == WM_CASCADES;
    int32_t actors = cascades ? wm_get_count(model, "past/mark") : users;
    int32_t linked = cascades ? data->known_items : users;
    wm_dataset events = get_events(model, data, actors);
    const uint64_t *marks = cascades ? wm_get(model, "past/mark", WM_U64, actors) : NULL;
    wm_sparse links = {0};
    if (wm_section_find(model, "past/links.start"))
        links = wm_get_sparse(model, "past/links", linked, linked);
    if (model->fault)
        return NULL;

    wm_past *past = wm_new(wm_past, 1);
    *past = (wm_past){data, events, data->known_actor, .kept = wm_new(wm_keeper, 1)};
    complete_events(past);
    wm_sparse distinct = {actors, events.actor_start, events.item}; /* true of cascades */
    if (cascades) {
        past->self = match_cascades(past, marks);
    } else {
        past->spots = wm_keep(past->kept, wm_spots_of(&data->items));
        past->visits = distinct = wm_keep_sparse(past->kept, wm_dataset_visits(&past->events));
    }
    past->links = choose_links(past, links);
    if (task != WM_LINK)
        list_popular(past, distinct);
    if (task != WM_LINK && data->items.lat) {
        g_autofree wm_point *points = wm_points_of(&data->items);
        past->places = wm_spatial_new(points, data->known_items);
    }
    if (task == WM_NEXT)
        index_by_item(past);
    return past;
}

void wm_past_free(wm_past *past) {
    if (!past)
        return;
    wm_shortlist_clear(&past->popular);
    g_clear_pointer(&past->places, wm_spatial_free);
    wm_keeper_clear(past->kept);
    free(past->kept);
    free(past);
}

int32_t wm_past_nearest(const wm_past *past, int32_t item, int32_t most, wm_neighbour *found) {
    const wm_catalogue *items = &past->data->items;
    if (!wm_has_position(items, item))
        return 0;
    return wm_spatial_nearest(past->places, wm_point_at(items->lat[item], items->lon[item]),
                              INFINITY, most, found);
}

wm_range wm_past_around(const wm_past *past, int32_t item, double time, int32_t most) {
    wm_range all = {past->events_at.start[item], past->events_at.start[item + 1]};
    if (!past->time_at || all.end - all.first <= most)
        return wm_range_around(all, all.end, most);
    int32_t place = wm_place_in_time(past->time_at + all.first, all.end - all.first, time);
    return wm_range_around(all, all.first + place, most);
}
