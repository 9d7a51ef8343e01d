/* Each filter marks the events that it would drop, given the threshold that its option sets. */
#include "base/progress.h"
#include "base/random.h"
#include "base/sort.h"
#include "data/segment/stages.h"

#include <xxhash.h>

typedef struct {
    const char *name;
    void (*mark)(const wm_plan *plan, wm_events *events, int32_t threshold, bool *dropped);
    int32_t threshold; /* 0 if the filter is off */
    int32_t dropped;
} filter;

/* An item's later events within a run: a whole cascade, or one user's check-ins at one time. */
static void mark_repeats(G_GNUC_UNUSED const wm_plan *plan, wm_events *events,
                         G_GNUC_UNUSED int32_t threshold, bool *dropped) {
    g_autofree int32_t *seen_in = wm_new(int32_t, events->items.names.count);
    bool by_time = events->domain == WM_CHECKINS && events->time;
    for (int32_t e = 0, run = 0; e < events->count; e++) {
        run += wm_events_starts_actor(events, e) ||
               (by_time && events->time[e] != events->time[e - 1]);
        dropped[e] = seen_in[events->item[e]] == run;
        seen_in[events->item[e]] = run;
    }
}

static void mark_rare(const wm_events *events, const int32_t *key, int32_t keys, int32_t least,
                      bool *dropped) {
    g_autofree int32_t *count = wm_new(int32_t, keys);
    for (int32_t e = 0; e < events->count; e++)
        count[key[e]]++;
    for (int32_t e = 0; e < events->count; e++)
        dropped[e] = count[key[e]] < least;
}

static void mark_rare_users(G_GNUC_UNUSED const wm_plan *plan, wm_events *events, int32_t least,
                            bool *dropped) {
    mark_rare(events, wm_events_user(events), wm_events_users(events).count, least, dropped);
}

static void mark_rare_items(G_GNUC_UNUSED const wm_plan *plan, wm_events *events, int32_t least,
                            bool *dropped) {
    mark_rare(events, events->item, events->items.names.count, least, dropped);
}

static void mark_short_sequences(const wm_plan *plan, wm_events *events, int32_t least,
                                 bool *dropped) {
    wm_cut_events(plan, events);
    mark_rare(events, events->sequence, events->sequence_count, least, dropped);
}

static void mark_narrow_users(G_GNUC_UNUSED const wm_plan *plan, wm_events *events, int32_t least,
                              bool *dropped) {
    g_autofree int32_t *distinct = wm_new(int32_t, events->actors.names.count);
    g_autofree int32_t *visitor =
        wm_new(int32_t, events->items.names.count); /* the latest, plus one */
    for (int32_t e = 0; e < events->count; e++) {
        distinct[events->actor[e]] += visitor[events->item[e]] != events->actor[e] + 1;
        visitor[events->item[e]] = events->actor[e] + 1;
    }
    for (int32_t e = 0; e < events->count; e++)
        dropped[e] = distinct[events->actor[e]] < least;
}

/* By a hash of the name, so that a larger sample holds a smaller one. */
static void mark_unsampled(const wm_plan *plan, wm_events *events, int32_t wanted, bool *dropped) {
    wm_names names = wm_events_users(events);
    const int32_t *user = wm_events_user(events);
    g_autofree bool *left_out = wm_new(bool, names.count);
    g_autofree uint64_t *lot = wm_new(uint64_t, names.count);
    g_autofree int32_t *drawn = wm_new(int32_t, names.count);
    int32_t count = 0;
    for (int32_t e = 0; e < events->count; e++)
        left_out[user[e]] = true;
    for (int32_t u = 0; u < names.count; u++)
        if (left_out[u]) {
            lot[count] = XXH64(names.at[u], strlen(names.at[u]), plan->options->seed);
            drawn[count++] = u;
        }
    wm_sort_keys(lot, drawn, count);
    for (int32_t i = 0; i < MIN(wanted, count); i++)
        left_out[drawn[i]] = false;
    for (int32_t e = 0; e < events->count; e++)
        dropped[e] = left_out[user[e]];
}

static bool apply(filter *rule, const wm_plan *plan, wm_events *events, GError **error) {
    if (!rule->threshold)
        return true;
    g_autofree bool *dropped = wm_new(bool, events->count);
    rule->mark(plan, events, rule->threshold, dropped);
    rule->dropped += wm_events_drop(events, dropped);
    return events->count || wm_fail(error, "%s %d leaves no events", rule->name, rule->threshold);
}

static bool apply_until_stable(filter *rules, int count, const wm_plan *plan, wm_events *events,
                               GError **error) {
    for (int32_t before = -1; before != events->count;) {
        before = events->count;
        for (int i = 0; i < count; i++)
            if (!apply(&rules[i], plan, events, error))
                return false;
    }
    return true;
}

enum { REPEATS, FIRST_MINIMUM, MINIMUMS = 4, SAMPLE = FIRST_MINIMUM + MINIMUMS, FILTERS };

static void list_filters(const wm_segment_options *options, bool cascades, filter rules[FILTERS]) {
    const filter all[FILTERS] = {
        {cascades ? "keeping each user's first in a cascade" : "--dedupe", mark_repeats,
         cascades || options->dedupe},
        {"--min-item", mark_rare_items, options->min_item},
        {"--min-user", mark_rare_users, options->min_user},
        {"--min-distinct", mark_narrow_users, options->min_distinct},
        {"--min-length", mark_short_sequences, options->min_length},
        {"--sample-users", mark_unsampled, options->sample_users},
    };
    memcpy(rules, all, sizeof all);
}

static void note_dropped(const filter rules[FILTERS], const char *when) {
    for (int i = 0; i < FILTERS; i++)
        if (rules[i].dropped)
            wm_note("events dropped by %s%s: %d", rules[i].name, when, rules[i].dropped);
}

bool wm_filter_events(const wm_plan *plan, wm_events *events, GError **error) {
    filter rules[FILTERS];
    list_filters(plan->options, events->domain == WM_CASCADES, rules);
    bool kept = apply(&rules[REPEATS], plan, events, error) &&
                apply_until_stable(rules + FIRST_MINIMUM, MINIMUMS, plan, events, error) &&
                apply(&rules[SAMPLE], plan, events, error) &&
                (!rules[SAMPLE].dropped ||
                 apply_until_stable(rules + FIRST_MINIMUM, MINIMUMS, plan, events, error));
    note_dropped(rules, "");
    return kept;
}

/* The moments stay. To choose them anew would cut other trips, and drop more, without end. */
bool wm_filter_cut_trips(const wm_plan *plan, wm_events *events, GError **error) {
    if (!events->has_trips || !plan->options->min_length)
        return true;
    filter rules[FILTERS];
    list_filters(plan->options, false, rules);
    bool kept = apply_until_stable(rules + FIRST_MINIMUM, MINIMUMS, plan, events, error);
    note_dropped(rules, " after the cut in time");
    return kept;
}
