#include "data/align.h"

/* The model's names, then the data's others. `*number` gives each data name's place among them. */
static wm_names join_names(wm_section *section, wm_names own, wm_names known, int32_t **number) {
    const char **names = wm_keep_new(&section->kept, const char *, (size_t)known.count + own.count);
    int32_t count = known.count;
    for (int32_t i = 0; i < known.count; i++)
        names[i] = known.at[i];
    *number = wm_names_match(own, known);
    for (int32_t i = 0; i < own.count; i++)
        if ((*number)[i] < 0) {
            (*number)[i] = count;
            names[count++] = own.at[i];
        }
    return (wm_names){count, names};
}

static void join_positions(const wm_dataset *data, const wm_catalogue *known,
                           const int32_t *item_number, wm_catalogue *joined) {
    double *lat = wm_keep_new(&data->section->kept, double, joined->names.count);
    double *lon = wm_keep_new(&data->section->kept, double, joined->names.count);
    for (int32_t i = 0; i < joined->names.count; i++) {
        bool has = i < known->names.count && known->lat;
        lat[i] = has ? known->lat[i] : NAN;
        lon[i] = has ? known->lon[i] : NAN;
    }
    for (int32_t i = 0; i < data->items.names.count; i++)
        if (wm_has_position(&data->items, i)) {
            lat[item_number[i]] = data->items.lat[i];
            lon[item_number[i]] = data->items.lon[i];
        }
    joined->lat = lat;
    joined->lon = lon;
}

static void join_categories(const wm_dataset *data, const wm_catalogue *known,
                            const int32_t *item_number, wm_catalogue *joined) {
    g_autofree int32_t *number = NULL;
    joined->categories =
        join_names(data->section, data->items.categories, known->categories, &number);
    int32_t *category = wm_keep_new(&data->section->kept, int32_t, joined->names.count);
    for (int32_t i = 0; i < joined->names.count; i++)
        category[i] = i < known->names.count && known->category ? known->category[i] : -1;
    for (int32_t i = 0; data->items.category && i < data->items.names.count; i++)
        if (data->items.category[i] >= 0)
            category[item_number[i]] = number[data->items.category[i]];
    joined->category = category;
}

static int32_t *renumbered(const int32_t *items, int32_t count, const int32_t *number) {
    int32_t *result = wm_new(int32_t, count);
    WM_SHARED_FOR (i, count)
        result[i] = items[i] < 0 ? -1 : number[items[i]];
    return result;
}

wm_sparse wm_links_renumbered(wm_sparse links, const int32_t *number, int32_t users) {
    int32_t count = links.start[links.rows];
    g_autofree int32_t *row = wm_rows_of_entries(links.start, links.rows);
    g_autofree int32_t *follower = number ? renumbered(row, count, number) : NULL;
    g_autofree int32_t *followed = number ? renumbered(links.index, count, number) : NULL;
    g_auto(wm_sparse) followers =
        wm_sparse_group(users, count, followed ?: links.index, follower ?: row, NULL);
    return wm_sparse_transpose(followers, users);
}

wm_dataset wm_dataset_align(const wm_dataset *data, wm_names actors, const wm_catalogue *items) {
    wm_section *section = data->section;
    wm_dataset aligned = *data;
    g_autofree int32_t *number = NULL;
    aligned.items = (wm_catalogue){join_names(section, data->items.names, items->names, &number)};
    if (items->lat || data->items.lat)
        join_positions(data, items, number, &aligned.items);
    if (items->category || data->items.category)
        join_categories(data, items, number, &aligned.items);

    aligned.item = wm_keep(&section->kept, renumbered(data->item, data->event_count, number));
    if (data->parent)
        aligned.parent =
            wm_keep(&section->kept, renumbered(data->parent, data->event_count, number));
    if (data->links.start && data->domain == WM_CASCADES)
        aligned.links = wm_keep_sparse(
            &section->kept, wm_links_renumbered(data->links, number, aligned.items.names.count));

    aligned.known_actor = wm_keep(
        &section->kept, wm_names_match(data->actors, data->anonymous ? (wm_names){0} : actors));
    aligned.known_items = items->names.count;
    aligned.known_categories = items->categories.count;
    return aligned;
}
