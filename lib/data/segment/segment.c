/* Runs the stages, and turns the events into a section. */
#include "base/progress.h"
#include "data/segment/links.h"
#include "data/segment/stages.h"

static bool gather_events(const char *const *paths, const wm_plan *plan, wm_events *events,
                          GError **error) {
    const wm_segment_options *options = plan->options;
    if (!wm_load_events(paths, plan, events, error) ||
        (options->venues && !wm_join_venues(plan, events, error)) ||
        (options->grid && !wm_use_grid(options->grid, events, error)) ||
        !wm_events_sort_names(events, error))
        return false;
    wm_make_catalogue(events);
    wm_events_sort(events);
    wm_shuffle_sorted_rows(events);
    if (options->round_time)
        wm_round_times(options->round_time, events);
    return true;
}

/* A sample of users has the size that was asked for, so links add none to it. */
static bool gather_links(const wm_plan *plan, wm_events *events, wm_links *links, GError **error) {
    if (!wm_links_read(plan, wm_events_users(events), links, error))
        return false;
    bool adds_users =
        links->source && events->domain == WM_CASCADES && !plan->options->sample_users;
    return !adds_users || wm_links_add_users(links, events, error);
}

static void record_duration(wm_section *section, const char *name, double seconds) {
    bool in_hours = fmod(seconds, 3600) == 0;
    g_autofree char *text =
        g_strdup_printf("%.15g%c", in_hours ? seconds / 3600 : seconds, in_hours ? 'h' : 's');
    wm_settings_set(&section->options, name, text);
}

/* Those in force, so a default gives the same bytes as the same value typed. */
static void record_options(const wm_plan *plan, const wm_events *events, bool by_shares,
                           wm_section *section) {
    const wm_segment_options *options = plan->options;
    if (events->has_trips && !events->trip)
        record_duration(section, options->gap ? "gap" : "window",
                        options->gap ?: options->window ?: WM_DEFAULT_WINDOW);
    if (plan->unsplit)
        wm_settings_set(&section->options, "split", "none");
    if (!by_shares)
        return;
    g_autofree char *shares =
        g_strdup_printf("%.10g,%.10g,%.10g", 100 * plan->shares[WM_TRAIN],
                        100 * plan->shares[WM_VALID], 100 * plan->shares[WM_TEST]);
    g_auto(GStrv) orders = g_strsplit(WM_SPLIT_ORDER_NAMES, "|", -1);
    wm_settings_set(&section->options, "split", shares);
    wm_settings_set(&section->options, "split-by", orders[wm_split_order_of(plan, events)]);
}

/* Cutoffs come before trips, which they cut; the other orders deal out whole trips. */
static bool cut_and_split(const wm_plan *plan, wm_events *events, wm_section *section,
                          GError **error) {
    bool by_shares = !plan->unsplit && !events->split;
    bool at_cutoffs = by_shares && wm_split_order_of(plan, events) == WM_SPLIT_BY_CUTOFF;
    if (at_cutoffs) {
        wm_split_at_cutoffs(plan, events);
        if (!wm_filter_cut_trips(plan, events, error))
            return false;
    }
    wm_events_drop_unused_names(events);
    int32_t forced = wm_cut_events(plan, events);
    if (forced)
        wm_note("cuts made in trips where the split changes: %d", forced);
    if (by_shares && !at_cutoffs)
        wm_split_sequences(plan, events);
    record_options(plan, events, by_shares, section);
    return true;
}

static void put_items(const wm_events *events, wm_section *section) {
    int32_t count = events->items.names.count;
    wm_catalogue items = {events->items.names, .categories = events->categories.names};
    g_autofree double *lat = events->position ? wm_new(double, count) : NULL;
    g_autofree double *lon = events->position ? wm_new(double, count) : NULL;
    for (int32_t i = 0; lat && lon && i < count; i++) {
        lat[i] = wm_position_lat(events->position[i]);
        lon[i] = wm_position_lon(events->position[i]);
        if (events->position[i] != WM_NOWHERE) {
            items.lat = lat;
            items.lon = lon;
        }
    }
    items.category = items.categories.count ? events->category : NULL;
    wm_put_catalogue(section, &items);
}

static void put_trip_names(const wm_events *events, wm_section *section) {
    g_autofree const char **names = wm_new(const char *, events->sequence_count);
    for (int32_t e = 0; e < events->count; e++)
        names[events->sequence[e]] = events->trips.names.at[events->trip[e]];
    wm_put_names(section, "trip_names", (wm_names){events->sequence_count, names});
}

/* Takes the events' columns. */
static void put_events(wm_events *events, wm_section *section) {
    wm_put_int(section, "cascades", events->domain == WM_CASCADES);
    wm_put_int(section, "is_split", events->split != NULL);
    wm_put_int(section, "has_trips", events->has_trips);
    wm_put_int(section, "anonymous", events->anonymous);
    if (events->unordered)
        wm_put_int(section, "unordered", true);
    wm_put_names(section, "actors", events->actors.names);
    put_items(events, section);
    if (events->trip)
        put_trip_names(events, section);
    wm_put_owned(section, "actor_start", WM_I32, wm_events_actor_starts(events),
                 (size_t)events->actors.names.count + 1);
    wm_put_owned(section, "item", WM_I32, g_steal_pointer(&events->item), events->count);
    wm_put_owned(section, "sequence", WM_I32, g_steal_pointer(&events->sequence), events->count);
    events->split = events->split ?: wm_new(uint8_t, events->count);
    wm_put_owned(section, "split", WM_U8, g_steal_pointer(&events->split), events->count);
    if (events->time) {
        wm_put_owned(section, "time", WM_F64, g_steal_pointer(&events->time), events->count);
        wm_put_owned(section, "offset", WM_I16, g_steal_pointer(&events->offset), events->count);
    }
    if (events->parent)
        wm_put_owned(section, "parent", WM_I32, g_steal_pointer(&events->parent), events->count);
}

bool wm_segment(const char *const *paths, const wm_segment_options *options, wm_section *section,
                GError **error) {
    g_auto(wm_plan) plan = {0};
    g_auto(wm_events) events = {0};
    g_auto(wm_links) links = {0};
    if (!wm_plan_make(options, *paths != NULL, &plan, error) ||
        !gather_events(paths, &plan, &events, error) ||
        !gather_links(&plan, &events, &links, error) ||
        !wm_take_given_split(&plan, &events, error) || !wm_filter_events(&plan, &events, error) ||
        !cut_and_split(&plan, &events, section, error))
        return false;
    wm_sparse followed = {0};
    if (links.source)
        followed = wm_links_connect(&links, wm_events_users(&events));
    wm_links_clear(&links);
    wm_summarise_events(&events);
    put_events(&events, section);
    if (followed.start)
        wm_put_sparse_owned(section, "links", followed);
    return true;
}
