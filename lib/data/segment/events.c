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

/* Makes event order[i] event i. */
static void reorder(wm_events *log, const int32_t *order) {
#define REORDER(column) log->column = reordered(log->column, sizeof *log->column, order, log->count)
    FOR_COLUMNS(REORDER);
}

static inline void close_gaps(void *column, size_t size, const bool *dropped, int32_t count) {
    char *bytes = column;
    for (size_t i = 0, kept = 0; bytes && i < (size_t)count; kept += !dropped[i++])
        memmove(bytes + size * kept, bytes + size * i, size);
}

int32_t wm_events_drop(wm_events *log, const bool *dropped) {
    int32_t count = 0;
    for (int32_t e = 0; e < log->count; e++)
        count += dropped[e];
    if (!count)
        return 0;
#define CLOSE_GAPS(column) close_gaps(log->column, sizeof *log->column, dropped, log->count)
    FOR_COLUMNS(CLOSE_GAPS);
    log->count -= count;
    return count;
}

bool wm_events_sort_names(wm_events *log, GError **error) {
    wm_vocabulary *vocabularies[] = {&log->items, &log->actors, &log->trips, &log->categories};
    int32_t *columns[] = {log->item, log->actor, log->trip, log->category};
    enum { COUNT = G_N_ELEMENTS(columns) };
    int32_t *new_number[COUNT];
    for (int i = 0; i < COUNT; i++)
        if (vocabularies[i]->overflowed)
            return wm_fail(error, "a column's distinct values pass the limit of 2 GB");
#pragma omp parallel for schedule(dynamic) if (log->count > WM_MANY)
    for (int i = 0; i < COUNT; i++)
        new_number[i] = wm_vocabulary_sort(vocabularies[i]);
    wm_renumber(log->parent, log->count, new_number[0]);
    for (int i = 0; i < COUNT; i++) {
        wm_renumber(columns[i], log->count, new_number[i]);
        free(new_number[i]);
    }
    return true;
}

int32_t *wm_events_actor_starts(const wm_events *log) {
    int32_t *start = wm_new(int32_t, (size_t)log->actors.names.count + 1);
    WM_SHARED_FOR (a, log->actors.names.count)
        start[a + 1] = wm_list_below(log->actor, log->count, a + 1);
    return start;
}

static void sort_by_time(const double *time, int32_t *events, int32_t count) {
    bool sorted = true;
    for (int32_t i = 1; i < count; i++)
        sorted &= time[events[i - 1]] <= time[events[i]];
    if (sorted)
        return;
    g_autofree uint64_t *keys = wm_resize(NULL, count, sizeof *keys);
    for (int32_t i = 0; i < count; i++)
        keys[i] = wm_key_of_real(time[events[i]]);
    wm_sort_keys(keys, events, count);
}

void wm_events_sort_events(wm_events *log) {
    g_auto(wm_sparse) by_actor =
        wm_sparse_group(log->actors.names.count, log->count, log->actor, NULL, NULL);
    int32_t *order = (int32_t *)by_actor.index;
    if (log->time) {
#pragma omp parallel for schedule(dynamic, 64) if (log->count > WM_MANY)
        for (int32_t a = 0; a < by_actor.rows; a++)
            sort_by_time(log->time, order + by_actor.start[a], wm_sparse_length(by_actor, a));
    }
    g_clear_pointer(&log->actor, free); /* quicker to write anew than to pick */
    reorder(log, order);
    log->actor = wm_rows_of_entries(by_actor.start, by_actor.rows);
    if (!log->time && !log->row)
        log->row = (int32_t *)g_steal_pointer(&by_actor.index);
}

/* A column of numbers with gaps leaves pandas as 21.0, beside a user column that has 21. */
static int32_t find_without_point(wm_names users, const char *name) {
    if (!g_str_has_suffix(name, ".0"))
        return -1;
    g_autofree char *whole = g_strndup(name, strlen(name) - 2);
    return wm_names_find(users, whole);
}

static void renumber_parents(wm_events *log, const char *const *old_names,
                             const int32_t *new_number) {
    int32_t unknown = 0, known = 0;
    for (int32_t e = 0; e < log->count; e++) {
        int32_t given = log->parent[e];
        if (given < 0)
            continue;
        int32_t parent = new_number[given] >= 0
                             ? new_number[given]
                             : find_without_point(log->items.names, old_names[given]);
        log->parent[e] = parent == log->item[e] ? -1 : parent;
        ++*(log->parent[e] < 0 ? &unknown : &known);
    }
    if (unknown)
        wm_note("parents ignored, as unknown users or the user itself: %d", unknown);
    if (!known) {
        wm_note("the parent column names no user, so it is left out");
        g_clear_pointer(&log->parent, free);
    }
}

void wm_events_drop_unused_names(wm_events *log) {
    int32_t old_items = log->items.names.count;
    g_autofree const char **old_names = wm_copy(log->items.names.at, old_items, sizeof(char *));
    g_autofree int32_t *actor = wm_vocabulary_keep_used(&log->actors, log->actor, log->count);
    g_autofree int32_t *item = wm_vocabulary_keep_used(&log->items, log->item, log->count);
    wm_renumber(log->actor, log->count, actor);
    wm_renumber(log->item, log->count, item);
    if (log->parent)
        renumber_parents(log, old_names, item);
    for (int32_t i = 0; i < old_items; i++) {
        if (item[i] >= 0 && log->position)
            log->position[item[i]] = log->position[i];
        if (item[i] >= 0 && log->category)
            log->category[item[i]] = log->category[i];
    }
    size_t described = log->category ? log->items.names.count : 0;
    g_autofree int32_t *category =
        wm_vocabulary_keep_used(&log->categories, log->category, described);
    wm_renumber(log->category, described, category);
}

void wm_events_clear(wm_events *log) {
#define FREE(column) free(log->column)
    FOR_COLUMNS(FREE);
    free(log->position);
    free(log->category);
    free(log->sequence);
    wm_vocabulary_clear(&log->actors);
    wm_vocabulary_clear(&log->items);
    wm_vocabulary_clear(&log->trips);
    wm_vocabulary_clear(&log->categories);
}
