/* Splitting never looks at items. It cuts all events at two moments, or deals out units: sequences
 * or, for check-ins with no trips, events. */
#include "base/random.h"
#include "base/sort.h"
#include "data/segment/stages.h"

static bool check_whole_cascades(const wm_events *events, GError **error) {
    for (int32_t e = 1; e < events->count; e++)
        if (!wm_events_starts_actor(events, e) && events->split[e] != events->split[e - 1]) {
            g_autofree char *name =
                wm_cell_show(wm_cell_of(events->actors.names.at[events->actor[e]]));
            return wm_fail(error,
                           "cascade %s is in both %s and %s; give each cascade one split, or cut "
                           "them all in time with --split-at",
                           name, wm_split_name(events->split[e - 1]),
                           wm_split_name(events->split[e]));
        }
    return true;
}

static void split_at(const double moments[2], wm_events *events) {
    events->split = wm_new(uint8_t, events->count);
    WM_SHARED_FOR (e, events->count)
        events->split[e] = (events->time[e] >= moments[0]) + (events->time[e] >= moments[1]);
}

bool wm_take_given_split(const wm_plan *plan, wm_events *events, GError **error) {
    if (!plan->options->split_at)
        return !events->split || events->domain != WM_CASCADES ||
               check_whole_cascades(events, error);
    split_at(plan->dates, events);
    return true;
}

wm_split_order wm_split_order_of(const wm_plan *plan, const wm_events *events) {
    const wm_segment_options *options = plan->options;
    wm_split_order order =
        options->split_by != WM_SPLIT_BY_DEFAULT ? options->split_by : options->default_split_by;
    if (order == WM_SPLIT_BY_DEFAULT || order == WM_SPLIT_BY_CUTOFF)
        order = events->time ? WM_SPLIT_BY_CUTOFF : WM_SPLIT_BY_USER;
    return order == WM_SPLIT_BY_USER && events->domain == WM_CASCADES ? WM_SPLIT_BY_TIME : order;
}

void wm_split_at_cutoffs(const wm_plan *plan, wm_events *events) {
    double cutoffs[2];
    wm_choose_cutoffs(events, plan->shares, cutoffs);
    split_at(cutoffs, events);
    wm_note_cutoffs(events, plan->shares, cutoffs);
}

static int32_t share_of(int32_t count, double share) {
    return share > 0 ? MAX(1, (int32_t)(count * share + 0.5 + 1e-6)) : 0;
}

/* Train is filled first, then test, then valid. */
static void assign_splits(const double *shares, const int32_t *units, int32_t count,
                          uint8_t *split) {
    int32_t train = share_of(count, shares[WM_TRAIN]);
    int32_t test = shares[WM_VALID] > 0 ? share_of(count, shares[WM_TEST]) : count;
    for (int32_t i = train; i < count; i++)
        split[units[i]] = i >= count - test ? WM_TEST : WM_VALID;
}

static void sort_by_start(const wm_events *events, const int32_t *first, int32_t *units,
                          int32_t count) {
    g_autofree uint64_t *start = wm_new(uint64_t, count);
    for (int32_t u = 0; u < count; u++)
        start[u] =
            events->time ? wm_key_of_real(events->time[first[u]]) : (uint64_t)events->row[first[u]];
    wm_sort_keys(start, units, count);
}

void wm_split_sequences(const wm_plan *plan, wm_events *events) {
    wm_split_order order = wm_split_order_of(plan, events);
    bool by_event = events->domain == WM_CHECKINS && !events->has_trips;
    bool within_users = events->domain == WM_CHECKINS && order != WM_SPLIT_BY_TIME;
    int32_t count = by_event ? events->count : events->sequence_count;
    const int32_t *unit_of = by_event ? NULL : events->sequence;

    g_autofree int32_t *first = wm_new(int32_t, count);
    g_autofree int32_t *units = wm_new(int32_t, count);
    for (int32_t e = 0, next = 0; e < events->count; e++)
        if (next < count) {
            first[next] = e;
            next += !unit_of || unit_of[e] == next;
        }
    for (int32_t unit = 0; unit < count; unit++)
        units[unit] = unit;
    if (order == WM_SPLIT_BY_TIME)
        sort_by_start(events, first, units, count);

    g_autofree uint8_t *split = wm_new(uint8_t, count);
    wm_random random = wm_random_new(plan->options->seed, 0);
    for (int32_t start = 0, end; start < count; start = end) {
        end = within_users ? start : count;
        while (end < count && events->actor[first[end]] == events->actor[first[start]])
            end++;
        if (order == WM_SPLIT_BY_RANDOM)
            wm_shuffle(&random, units + start, end - start);
        assign_splits(plan->shares, units + start, end - start, split);
    }
    events->split = wm_new(uint8_t, events->count);
    WM_SHARED_FOR (e, events->count)
        events->split[e] = split[unit_of ? unit_of[e] : e];
}
