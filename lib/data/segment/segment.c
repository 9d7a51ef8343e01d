/* Runs the stages, and turns the log into a section. */
#include "base/progress.h"
#include "data/segment/stages.h"

static bool gather_events(const char *const *paths, const wm_plan *plan, wm_events *log,
                          GError **error) {
    const wm_segment_options *options = plan->options;
    if (!wm_load_events(paths, plan, log, error) ||
        (options->venues && !wm_join_venues(plan, log, error)) ||
        (options->grid && !wm_use_grid(options->grid, log, error)) ||
        !wm_events_sort_names(log, error))
        return false;
    wm_make_catalogue(log);
    wm_events_sort_events(log);
    if (options->round_time)
        wm_round_times(options->round_time, log);
    return true;
}

static void record_duration(wm_section *section, const char *name, double seconds) {
    bool in_hours = fmod(seconds, 3600) == 0;
    g_autofree char *text =
        g_strdup_printf("%.15g%c", in_hours ? seconds / 3600 : seconds, in_hours ? 'h' : 's');
    wm_settings_set(&section->options, name, text);
}

/* Records the options in force, so a default gives the same bytes as the same value typed. */
static void cut_and_split(const wm_plan *plan, wm_events *log, wm_section *section) {
    const wm_segment_options *options = plan->options;
    int32_t forced = wm_cut_events(plan, log);
    if (forced)
        wm_note("cuts made in trips where the split changes: %d", forced);
    if (log->has_trips && !log->trip)
        record_duration(section, options->gap ? "gap" : "window",
                        options->gap ?: options->window ?: WM_DEFAULT_WINDOW);
    if (plan->unsplit)
        wm_settings_set(&section->options, "split", "none");
    if (plan->unsplit || log->split)
        return;
    wm_split_by_shares(plan, log);
    g_autofree char *shares =
        g_strdup_printf("%.10g,%.10g,%.10g", 100 * plan->shares[WM_TRAIN],
                        100 * plan->shares[WM_VALID], 100 * plan->shares[WM_TEST]);
    g_auto(GStrv) orders = g_strsplit(WM_SPLIT_ORDER_NAMES, "|", -1);
    wm_settings_set(&section->options, "split", shares);
    wm_settings_set(&section->options, "split-by", orders[wm_split_order_of(plan, log)]);
}

static void put_items(const wm_events *log, wm_section *section) {
    int32_t count = log->items.names.count;
    wm_catalogue items = {log->items.names, .categories = log->categories.names};
    g_autofree double *lat = log->position ? wm_new(double, count) : NULL;
    g_autofree double *lon = log->position ? wm_new(double, count) : NULL;
    for (int32_t i = 0; lat && lon && i < count; i++) {
        lat[i] = wm_position_lat(log->position[i]);
        lon[i] = wm_position_lon(log->position[i]);
        if (log->position[i] != WM_NOWHERE) {
            items.lat = lat;
            items.lon = lon;
        }
    }
    items.category = items.categories.count ? log->category : NULL;
    wm_put_catalogue(section, &items);
}

static void put_trip_names(const wm_events *log, wm_section *section) {
    g_autofree const char **names = wm_new(const char *, log->sequence_count);
    for (int32_t e = 0; e < log->count; e++)
        names[log->sequence[e]] = log->trips.names.at[log->trip[e]];
    wm_put_names(section, "trip_names", (wm_names){log->sequence_count, names});
}

/* Takes the log's columns. */
static void put_log(wm_events *log, wm_section *section) {
    wm_put_int(section, "cascades", log->domain == WM_CASCADES);
    wm_put_int(section, "is_split", log->split != NULL);
    wm_put_int(section, "has_trips", log->has_trips);
    wm_put_int(section, "anonymous", log->anonymous);
    wm_put_names(section, "actors", log->actors.names);
    put_items(log, section);
    if (log->trip)
        put_trip_names(log, section);
    wm_put_owned(section, "actor_start", WM_I32, wm_events_actor_starts(log),
                 (size_t)log->actors.names.count + 1);
    wm_put_owned(section, "item", WM_I32, g_steal_pointer(&log->item), log->count);
    wm_put_owned(section, "sequence", WM_I32, g_steal_pointer(&log->sequence), log->count);
    log->split = log->split ?: wm_new(uint8_t, log->count);
    wm_put_owned(section, "split", WM_U8, g_steal_pointer(&log->split), log->count);
    if (log->time) {
        wm_put_owned(section, "time", WM_F64, g_steal_pointer(&log->time), log->count);
        wm_put_owned(section, "offset", WM_I16, g_steal_pointer(&log->offset), log->count);
    }
    if (log->parent)
        wm_put_owned(section, "parent", WM_I32, g_steal_pointer(&log->parent), log->count);
}

bool wm_segment(const char *const *paths, const wm_segment_options *options, wm_section *section,
                GError **error) {
    g_auto(wm_plan) plan = {0};
    g_auto(wm_events) log = {0};
    g_auto(wm_sparse) links = {0};
    if (!wm_plan_make(options, *paths != NULL, &plan, error) ||
        !gather_events(paths, &plan, &log, error) || !wm_take_given_split(&plan, &log, error) ||
        !wm_filter_events(&plan, &log, error))
        return false;
    wm_events_drop_unused_names(&log);
    cut_and_split(&plan, &log, section);
    if ((options->friends || options->follows) &&
        !wm_read_links(&plan, wm_events_users(&log), &links, error))
        return false;
    wm_summarise_events(&log);
    put_log(&log, section);
    if (links.start)
        wm_put_sparse(section, "links", links);
    return true;
}
