/* Without times, the order of the rows is the order of the events. But rows that were sorted by
 * venue have lost it, and whatever took a user's latest events would take the highest ids. */
#include "base/progress.h"
#include "base/random.h"
#include "base/sort.h"
#include "data/segment/stages.h"

#include <xxhash.h>

enum {
    FEWEST_STEPS = 30, /* from one venue to another; fewer may all rise by chance */
    STRAY_ONE_IN = 100,
};

typedef int comparison(const char *a, const char *b);

/* Whether, in one of the splits, the venues of each user rise, or fall, but for a few stray rows.
 */
static bool is_sorted(const wm_events *events, comparison *compare) {
    const char *const *names = events->items.names.at;
    int32_t previous[WM_TEST + 1] = {0};
    int64_t rises[WM_TEST + 1] = {0}, falls[WM_TEST + 1] = {0};
    for (int32_t e = 0; e < events->count; e++) {
        if (wm_events_starts_actor(events, e))
            memset(previous, -1, sizeof previous);
        int split = events->split ? events->split[e] : WM_TRAIN;
        if (previous[split] >= 0 &&
            MIN(rises[split], falls[split]) <= events->count / STRAY_ONE_IN) {
            int order = compare(names[previous[split]], names[events->item[e]]);
            rises[split] += order < 0;
            falls[split] += order > 0;
        }
        previous[split] = events->item[e];
    }
    for (int split = WM_TRAIN; split <= WM_TEST; split++) {
        int64_t steps = rises[split] + falls[split];
        if (steps >= FEWEST_STEPS && MIN(rises[split], falls[split]) <= steps / STRAY_ONE_IN)
            return true;
    }
    return false;
}

/* From the ids alone, so that every way of sorting the rows gives the same result. */
static void draw_rows(wm_events *events) {
    g_autofree int32_t *visits = wm_new(int32_t, events->items.names.count);
    for (int32_t first = 0, end = 0; first < events->count; first = end) {
        const char *user = events->actors.names.at[events->actor[first]];
        uint64_t seed = XXH3_64bits(user, strlen(user));
        for (; end < events->count && events->actor[end] == events->actor[first]; end++) {
            const char *venue = events->items.names.at[events->item[end]];
            uint64_t pair = XXH3_64bits_withSeed(venue, strlen(venue), seed);
            events->row[end] = (int32_t)(wm_mix(pair + visits[events->item[end]]++) >> 33);
        }
        for (int32_t e = first; e < end; e++)
            visits[events->item[e]] = 0;
    }
}

void wm_shuffle_sorted_rows(wm_events *events) {
    events->unordered = !events->time && events->domain == WM_CHECKINS &&
                        (is_sorted(events, strcmp) || is_sorted(events, strverscmp) ||
                         is_sorted(events, g_ascii_strcasecmp));
    if (!events->unordered)
        return;
    wm_note("each user's rows are sorted by venue, so they have no order and are shuffled");
    draw_rows(events);
    g_autofree uint64_t *keys = wm_new(uint64_t, events->count);
    g_autofree int32_t *order = wm_new(int32_t, events->count);
    WM_SHARED_FOR (e, events->count) {
        uint64_t split = events->split ? events->split[e] : WM_TRAIN;
        keys[e] = (uint64_t)events->actor[e] << 33 | split << 31 | (uint64_t)events->row[e];
        order[e] = e;
    }
    wm_sort_keys(keys, order, events->count);
    wm_events_reorder(events, order);
}
