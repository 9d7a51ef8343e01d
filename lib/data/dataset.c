/* Opens a dataset section. What can be derived is not stored, so it cannot disagree. */
#include "data/dataset.h"

void wm_put_catalogue(wm_section *section, const wm_catalogue *items) {
    wm_put_names(section, "items", items->names);
    if (items->lat) {
        wm_put(section, "items.lat", WM_F64, items->lat, items->names.count);
        wm_put(section, "items.lon", WM_F64, items->lon, items->names.count);
    }
    if (items->category) {
        wm_put_names(section, "categories", items->categories);
        wm_put(section, "items.category", WM_I32, items->category, items->names.count);
    }
}

static void check_positions(wm_section *section, const wm_catalogue *items) {
    for (int32_t i = 0; items->lat && items->lon && i < items->names.count; i++) {
        bool unknown = isnan(items->lat[i]) && isnan(items->lon[i]);
        if (!unknown && !(fabs(items->lat[i]) <= 90 && fabs(items->lon[i]) <= 180))
            wm_section_reject(section, "items.lat", "holds a position that is not on the globe");
    }
}

wm_catalogue wm_get_catalogue(wm_section *section) {
    wm_catalogue items = {.names = wm_get_names(section, "items")};
    if (wm_section_find(section, "items.lat")) {
        items.lat = wm_get(section, "items.lat", WM_F64, items.names.count);
        items.lon = wm_get(section, "items.lon", WM_F64, items.names.count);
        check_positions(section, &items);
    }
    if (wm_section_find(section, "items.category")) {
        items.categories = wm_get_names(section, "categories");
        items.category = wm_get_indices(section, "items.category", items.names.count, -1,
                                        items.categories.count);
    }
    return items;
}

static void get_fields(wm_section *section, wm_dataset *data) {
    data->domain = (wm_domain)wm_get_int(section, "cascades", 0, 1);
    data->is_split = wm_get_int(section, "is_split", 0, 1);
    data->has_trips = wm_get_int(section, "has_trips", 0, data->domain == WM_CHECKINS);
    data->anonymous = wm_get_int(section, "anonymous", 0, data->has_trips);
    data->actors = wm_get_names(section, "actors");
    data->items = wm_get_catalogue(section);

    int32_t events = data->event_count = wm_get_count(section, "item");
    int32_t items = data->items.names.count;
    data->actor_start = wm_get_starts(section, "actor_start", data->actors.count, events);
    data->item = wm_get_indices(section, "item", events, 0, items);
    data->sequence = wm_get_indices(section, "sequence", events, 0, events);
    data->split = wm_get(section, "split", WM_U8, events);
    if (wm_section_find(section, "time")) {
        data->time = wm_get(section, "time", WM_F64, events);
        data->offset = wm_get(section, "offset", WM_I16, events);
    }
    if (wm_section_find(section, "unordered"))
        data->unordered = wm_get_int(section, "unordered", 0, !data->time);
    if (wm_section_find(section, "parent"))
        data->parent = wm_get_indices(section, "parent", events, -1, items);
    if (wm_section_find(section, "trip_names"))
        data->trip_names = wm_get_strings(section, "trip_names");
    if (wm_section_find(section, "links.start")) {
        int32_t users = data->domain == WM_CASCADES ? items : data->actors.count;
        data->links = wm_get_sparse(section, "links", users, users);
    }
    if (!events)
        wm_section_reject(section, "item", "is empty");
}

static void derive_actors(wm_dataset *data) {
    int32_t *known = wm_keep_new(&data->section->kept, int32_t, data->actors.count);
    for (int32_t a = 0; a < data->actors.count; a++) {
        known[a] = a;
        if (data->actor_start[a] == data->actor_start[a + 1])
            wm_section_reject(data->section, "actor_start", "leaves an actor with no events");
    }
    data->actor =
        wm_keep(&data->section->kept, wm_rows_of_entries(data->actor_start, data->actors.count));
    data->known_actor = known;
}

static void check_events(const wm_dataset *data) {
    int unbounded = 0, unordered = 0, unknown_split = 0;
    WM_SHARED_FOR (e, data->event_count, reduction(| : unbounded, unordered, unknown_split)) {
        unknown_split |= data->split[e] > (data->is_split ? WM_TEST : WM_TRAIN);
        if (!data->time)
            continue;
        unbounded |=
            !(fabs(data->time[e]) <= WM_TIME_LIMIT) || abs(data->offset[e]) > WM_OFFSET_LIMIT;
        unordered |= e && data->time[e] < data->time[e - 1] && data->actor[e] == data->actor[e - 1];
    }
    if (unbounded)
        wm_section_reject(data->section, "time", "holds a time or an offset out of range");
    if (unordered)
        wm_section_reject(data->section, "time", "is not in order");
    if (unknown_split)
        wm_section_reject(data->section, "split", "holds a number out of range");
}

/* Returns the number of sequences, each of which must be one actor's and numbered as it starts. */
static int32_t count_sequences(const wm_dataset *data) {
    int32_t count = 0;
    int wrong = 0;
    for (int32_t a = 0; a < data->actors.count; a++) {
        int32_t first = count;
        for (int32_t e = data->actor_start[a]; e < data->actor_start[a + 1]; e++) {
            wrong |= (data->sequence[e] < first) | (data->sequence[e] > count);
            count += data->sequence[e] == count;
        }
        wrong |= (!data->has_trips || data->anonymous) && count != first + 1;
    }
    if (wrong)
        wm_section_reject(data->section, "sequence", "does not number each actor's in order");
    return count;
}

static bool splits_a_trip(const wm_dataset *data) {
    int splits = 0;
    WM_SHARED_FOR (e, data->event_count, reduction(| : splits))
        splits |= data->split[e] != data->split[*wm_sparse_row(data->sequences, data->sequence[e])];
    return splits;
}

static void derive_sequences(wm_dataset *data, int32_t count) {
    data->sequences =
        wm_keep_sparse(&data->section->kept,
                       wm_sparse_group(count, data->event_count, data->sequence, NULL, NULL));
    if (data->has_trips && splits_a_trip(data))
        wm_section_reject(data->section, "split", "changes within a trip");
    if (data->trip_names.count && data->trip_names.count != count)
        wm_section_reject(data->section, "trip_names", "has the wrong length");
}

static void check_links(const wm_dataset *data) {
    if (data->links.weight)
        wm_section_reject(data->section, "links.weight", "has no place in a dataset");
    for (int32_t user = 0; user < data->links.rows; user++) {
        const int32_t *followed = wm_sparse_row(data->links, user);
        for (int32_t i = 0; i < wm_sparse_length(data->links, user); i++)
            if (followed[i] == user || (i && followed[i] <= followed[i - 1]))
                wm_section_reject(data->section, "links.index", "is not a sorted list of others");
    }
}

bool wm_dataset_open(wm_section *section, wm_dataset *data, GError **error) {
    *data = (wm_dataset){.section = section};
    get_fields(section, data);
    if (!wm_section_check(section, error))
        return false;
    data->known_items = data->items.names.count;
    data->known_categories = data->items.categories.count;
    derive_actors(data);
    check_events(data);
    check_links(data);
    int32_t sequences = count_sequences(data);
    if (!section->fault)
        derive_sequences(data, sequences);
    return wm_section_check(section, error);
}
