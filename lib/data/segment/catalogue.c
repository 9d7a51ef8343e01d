/* Gives each item the commonest of its events' values. A tie goes to the least value, so the order
 * of the rows does not matter. */
#include "base/progress.h"
#include "base/sort.h"
#include "data/segment/stages.h"

static const uint64_t UNKNOWN = WM_NOWHERE;

/* Category -1 widens to UNKNOWN. */
static inline uint64_t value_of(const wm_events *events, bool of_category, int32_t event) {
    return of_category ? (uint64_t)(int64_t)events->category[event] : events->position[event];
}

static uint64_t commonest(uint64_t *values, int32_t count) {
    wm_sort_keys(values, NULL, count);
    uint64_t best = UNKNOWN;
    for (int32_t start = 0, end = 0, most = 0; start < count; start = end) {
        while (end < count && values[end] == values[start])
            end++;
        if (values[start] != UNKNOWN && end - start > most) {
            most = end - start;
            best = values[start];
        }
    }
    return best;
}

static void resolve_conflicts(const wm_events *events, bool of_category, const bool *conflicting,
                              uint64_t *chosen) {
    g_autofree int32_t *item = wm_new(int32_t, events->count);
    for (int32_t e = 0; e < events->count; e++)
        item[e] = conflicting[events->item[e]] ? events->item[e] : -1;
    g_auto(wm_sparse) visits =
        wm_sparse_group(events->items.names.count, events->count, item, NULL, NULL);
    for (int32_t i = 0; i < visits.rows; i++) {
        int32_t count = wm_sparse_length(visits, i);
        if (!count)
            continue;
        g_autofree uint64_t *values = wm_new(uint64_t, count);
        for (int32_t k = 0; k < count; k++)
            values[k] = value_of(events, of_category, wm_sparse_row(visits, i)[k]);
        chosen[i] = commonest(values, count);
    }
}

static uint64_t *choose_values(const wm_events *events, bool of_category, int32_t *conflict_count) {
    size_t items = events->items.names.count;
    uint64_t *chosen = memset(wm_new(uint64_t, items), 0xff, items * sizeof *chosen);
    g_autofree bool *conflicting = wm_new(bool, items);
    int32_t conflicts = 0;
    for (int32_t e = 0; e < events->count; e++) {
        uint64_t value = value_of(events, of_category, e);
        int32_t item = events->item[e];
        if (chosen[item] == UNKNOWN) {
            chosen[item] = value;
        } else if (value != chosen[item] && value != UNKNOWN && !conflicting[item]) {
            conflicting[item] = true;
            conflicts++;
        }
    }
    if (conflicts)
        resolve_conflicts(events, of_category, conflicting, chosen);
    *conflict_count = conflicts;
    return chosen;
}

void wm_make_catalogue(wm_events *events) {
    const void *columns[] = {events->position, events->category};
    uint64_t *values[2] = {0};
    int32_t conflicts[2] = {0};
#pragma omp parallel for if (events->count > WM_MANY && events->position && events->category)
    for (int of_category = 0; of_category < 2; of_category++)
        if (columns[of_category])
            values[of_category] = choose_values(events, of_category, &conflicts[of_category]);
    for (int of_category = 0; of_category < 2; of_category++)
        if (conflicts[of_category])
            wm_note("venues with several %s, given the commonest: %d",
                    of_category ? "categories" : "coordinates", conflicts[of_category]);
    free(events->position);
    events->position = values[0];
    g_autofree uint64_t *chosen = values[1];
    if (chosen) {
        events->category =
            wm_resize(events->category, events->items.names.count, sizeof *events->category);
        for (int32_t i = 0; i < events->items.names.count; i++)
            events->category[i] = (int32_t)chosen[i];
    }
}
