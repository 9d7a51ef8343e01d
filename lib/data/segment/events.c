#include "data/segment/events.h"

#include "base/progress.h"
#include "base/sort.h"

/* Applies a macro to each column that lasts from sorting to the end. */
#define FOR_COLUMNS(apply) \
    apply(actor);          \
    apply(item);           \
    apply(trip);           \
    apply(parent);         \
    apply(time);           \
    apply(offset);         \
    apply(split);          \
    apply(row)

static void *reordered(void *column, size_t size, const int32_t *order, int32_t count) {
    g_autofree void *old = column;
    return old ? wm_pick(old, size, order, count) : NULL;
}

void wm_events_reorder(wm_events *events, const int32_t *order) {
#define REORDER(column) \
    events->column = reordered(events->column, sizeof *events->column, order, events->count)
    FOR_COLUMNS(REORDER);
}

static inline void close_gaps(void *column, size_t size, const bool *dropped, int32_t count) {
    char *bytes = column;
    for (size_t i = 0, kept = 0; bytes && i < (size_t)count; kept += !dropped[i++])
        memmove(bytes + size * kept, bytes + size * i, size);
}

int32_t wm_events_drop(wm_events *events, const bool *dropped) {
    int32_t count = 0;
    for (int32_t e = 0; e < events->count; e++)
        count += dropped[e];
    if (!count)
        return 0;
#define CLOSE_GAPS(column) \
    close_gaps(events->column, sizeof *events->column, dropped, events->count)
    FOR_COLUMNS(CLOSE_GAPS);
    events->count -= count;
    return count;
}

bool wm_events_sort_names(wm_events *events, GError **error) {
    wm_vocabulary *vocabularies[] = {&events->items, &events->actors, &events->trips,
                                     &events->categories};
    int32_t *columns[] = {events->item, events->actor, events->trip, events->category};
    enum { COUNT = G_N_ELEMENTS(columns) };
    int32_t *new_number[COUNT];
    for (int i = 0; i < COUNT; i++)
        if (vocabularies[i]->overflowed)
            return wm_fail(error, "a column's distinct values pass the limit of 2 GB");
#pragma omp parallel for schedule(dynamic) if (events->count > WM_MANY)
    for (int i = 0; i < COUNT; i++)
        new_number[i] = wm_vocabulary_sort(vocabularies[i]);
    wm_renumber(events->parent, events->count, new_number[0]);
    for (int i = 0; i < COUNT; i++) {
        wm_renumber(columns[i], events->count, new_number[i]);
        free(new_number[i]);
    }
    return true;
}

int32_t *wm_events_actor_starts(const wm_events *events) {
    int32_t *start = wm_new(int32_t, (size_t)events->actors.names.count + 1);
    WM_SHARED_FOR (a, events->actors.names.count)
        start[a + 1] = wm_list_below(events->actor, events->count, a + 1);
    return start;
}

static void sort_by_time(const double *time, int32_t *order, int32_t count) {
    bool sorted = true;
    for (int32_t i = 1; i < count; i++)
        sorted &= time[order[i - 1]] <= time[order[i]];
    if (sorted)
        return;
    g_autofree uint64_t *keys = wm_resize(NULL, count, sizeof *keys);
    for (int32_t i = 0; i < count; i++)
        keys[i] = wm_key_of_real(time[order[i]]);
    wm_sort_keys(keys, order, count);
}

void wm_events_sort(wm_events *events) {
    g_auto(wm_sparse) by_actor =
        wm_sparse_group(events->actors.names.count, events->count, events->actor, NULL, NULL);
    int32_t *order = (int32_t *)by_actor.index;
    if (events->time) {
#pragma omp parallel for schedule(dynamic, 64) if (events->count > WM_MANY)
        for (int32_t a = 0; a < by_actor.rows; a++)
            sort_by_time(events->time, order + by_actor.start[a], wm_sparse_length(by_actor, a));
    }
    g_clear_pointer(&events->actor, free); /* quicker to write anew than to pick */
    wm_events_reorder(events, order);
    events->actor = wm_rows_of_entries(by_actor.start, by_actor.rows);
    if (!events->time && !events->row)
        events->row = (int32_t *)g_steal_pointer(&by_actor.index);
}

bool wm_events_add_items(wm_events *events, wm_names added, GError **error) {
    g_auto(wm_vocabulary) old = events->items;
    events->items = (wm_vocabulary){0};
    for (int32_t i = 0; i < old.names.count; i++)
        wm_vocabulary_add_text(&events->items, old.names.at[i]);
    for (int32_t i = 0; i < added.count; i++)
        wm_vocabulary_add_text(&events->items, added.at[i]);
    if (events->items.overflowed)
        return wm_fail(error, "the users' distinct ids pass the limit of 2 GB");
    g_autofree int32_t *new_number = wm_vocabulary_sort(&events->items);
    wm_renumber(events->item, events->count, new_number);
    wm_renumber(events->parent, events->count, new_number);

    g_autofree int32_t *item = wm_names_match(added, events->items.names);
    events->eventless = wm_new(bool, events->items.names.count);
    for (int32_t i = 0; i < added.count; i++)
        events->eventless[item[i]] = true;
    for (int32_t e = 0; e < events->count; e++)
        events->eventless[events->item[e]] = false;
    return true;
}

/* A column of numbers with gaps leaves pandas as 21.0, beside a user column that has 21. */
static int32_t find_without_point(wm_names users, const char *name) {
    if (!g_str_has_suffix(name, ".0"))
        return -1;
    g_autofree char *whole = g_strndup(name, strlen(name) - 2);
    return wm_names_find(users, whole);
}

static void renumber_parents(wm_events *events, const char *const *old_names,
                             const int32_t *new_number) {
    int32_t unknown = 0, known = 0;
    for (int32_t e = 0; e < events->count; e++) {
        int32_t given = events->parent[e];
        if (given < 0)
            continue;
        int32_t parent = new_number[given] >= 0
                             ? new_number[given]
                             : find_without_point(events->items.names, old_names[given]);
        events->parent[e] = parent == events->item[e] ? -1 : parent;
        ++*(events->parent[e] < 0 ? &unknown : &known);
    }
    if (unknown)
        wm_note("parents ignored, as unknown users or the user itself: %d", unknown);
    if (!known) {
        wm_note("the parent column names no user, so it is left out");
        g_clear_pointer(&events->parent, free);
    }
}

void wm_events_drop_unused_names(wm_events *events) {
    int32_t old_items = events->items.names.count;
    g_autofree const char **old_names = wm_copy(events->items.names.at, old_items, sizeof(char *));
    g_autofree int32_t *actor =
        wm_vocabulary_keep_used(&events->actors, events->actor, events->count);
    g_autofree bool *kept = g_steal_pointer(&events->eventless) ?: wm_new(bool, old_items);
    for (int32_t e = 0; e < events->count; e++)
        kept[events->item[e]] = true;
    g_autofree int32_t *item = wm_vocabulary_keep(&events->items, kept);
    wm_renumber(events->actor, events->count, actor);
    wm_renumber(events->item, events->count, item);
    if (events->parent)
        renumber_parents(events, old_names, item);
    for (int32_t i = 0; i < old_items; i++) {
        if (item[i] >= 0 && events->position)
            events->position[item[i]] = events->position[i];
        if (item[i] >= 0 && events->category)
            events->category[item[i]] = events->category[i];
    }
    size_t described = events->category ? events->items.names.count : 0;
    g_autofree int32_t *category =
        wm_vocabulary_keep_used(&events->categories, events->category, described);
    wm_renumber(events->category, described, category);
}

void wm_events_clear(wm_events *events) {
#define FREE(column) free(events->column)
    FOR_COLUMNS(FREE);
    free(events->position);
    free(events->category);
    free(events->eventless);
    free(events->sequence);
    wm_vocabulary_clear(&events->actors);
    wm_vocabulary_clear(&events->items);
    wm_vocabulary_clear(&events->trips);
    wm_vocabulary_clear(&events->categories);
}
