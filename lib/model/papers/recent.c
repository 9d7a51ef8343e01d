#include "model/papers/recent.h"

enum { LONGEST_SEARCH = 512 }; /* keeps the cost in step with the events */

static const int32_t *link_by_category(wm_network *network, wm_sparse history) {
    const wm_dataset *data = network->data;
    if (!history.start)
        return NULL;
    int32_t *before = wm_keep_new(&network->kept, int32_t, history.start[history.rows]);
    g_autofree int32_t *after_latest = wm_new(int32_t, (size_t)data->items.categories.count + 1);
    for (int32_t actor = 0; actor < history.rows; actor++)
        for (int32_t entry = history.start[actor]; entry < history.start[actor + 1]; entry++) {
            int32_t item = data->item[history.index[entry]];
            int32_t *latest = after_latest + wm_category_of(&data->items, item) + 1;
            before[entry] = *latest > history.start[actor] ? *latest - 1 : -1;
            *latest = entry + 1;
        }
    return before;
}

wm_recent wm_recent_new(const wm_windows *windows, int32_t span, double radius) {
    wm_network *network = windows->network;
    return (wm_recent){windows,
                       span,
                       wm_chord_squared_of(radius),
                       wm_keep(&network->kept, wm_points_of(&network->data->items)),
                       link_by_category(network, windows->training),
                       link_by_category(network, windows->visible)};
}

typedef struct {
    const int32_t *venues;
    int32_t length, number;
} list;

/* Fills backwards from `end`. */
static list list_after(const wm_recent *recent, wm_sparse history, int32_t entry, int32_t *end) {
    const int32_t *item = recent->windows->network->data->item;
    const int32_t *before = history.index == recent->windows->visible.index
                                ? recent->visible_before
                                : recent->training_before;
    wm_point here = recent->points[item[history.index[entry]]];
    int32_t length = 0;
    for (int tried = 0; entry >= 0 && length < recent->span && tried < LONGEST_SEARCH; tried++) {
        int32_t venue = item[history.index[entry]];
        if (!(wm_chord_squared(here, recent->points[venue]) >= recent->reach))
            end[-++length] = venue;
        entry = before[entry];
    }
    return (list){end - length, length};
}

static int32_t common_length(const list *a, const list *b) {
    int32_t common = 0;
    while (common < MIN(a->length, b->length) && a->venues[common] == b->venues[common])
        common++;
    return common;
}

/* The reverse of dictionary order, so that a list follows those that it starts. */
static int compare_lists(const void *left, const void *right) {
    const list *a = left, *b = right;
    int32_t common = common_length(a, b);
    return common < MIN(a->length, b->length) ? b->venues[common] - a->venues[common]
                                              : b->length - a->length;
}

wm_recent_lists wm_recent_after(const wm_recent *recent, const wm_steps *steps, const int32_t *rows,
                                int32_t count) {
    wm_net *net = recent->windows->network->net;
    size_t most = (size_t)count * recent->span;
    list *lists = wm_scratch(net, list, count);
    int32_t *found = wm_scratch(net, int32_t, most);
    int32_t *list_start = wm_scratch(net, int32_t, (size_t)count + 1);
    list_start[0] = 0;
    for (int32_t i = 0; i < count; i++) {
        found += recent->span;
        lists[i] = rows[i] < 0 ? (list){found}
                               : list_after(recent, steps->history, steps->entry[rows[i]], found);
        lists[i].number = i;
        list_start[i + 1] = list_start[i] + lists[i].length;
    }
    qsort(lists, count, sizeof *lists, compare_lists);

    int32_t *venue = wm_scratch(net, int32_t, most), *row = wm_scratch(net, int32_t, most);
    int32_t *owner = wm_scratch(net, int32_t, most), *last = wm_scratch(net, int32_t, count);
    int32_t *path_start = wm_scratch(net, int32_t, (size_t)count + 1), paths = 0;
    path_start[0] = 0;
    for (const list *l = lists; l < lists + count; l++) {
        if (l == lists || common_length(l, l - 1) < l->length) {
            memcpy(venue + path_start[paths], l->venues, l->length * sizeof *venue);
            path_start[paths + 1] = path_start[paths] + l->length;
            paths++;
        }
        for (int32_t i = 0; i < l->length; i++) {
            row[list_start[l->number] + i] = path_start[paths - 1] + i;
            owner[list_start[l->number] + i] = l->number;
        }
        last[l->number] = l->length ? path_start[paths - 1] + l->length - 1 : -1;
    }
    return (wm_recent_lists){path_start[paths],
                             wm_distinct_of(net, venue, path_start[paths]),
                             {paths, path_start},
                             {count, list_start, row},
                             owner,
                             last};
}
