#include "base/progress.h"
#include "data/segment/batch.h"
#include "data/segment/stages.h"

static wm_table *open_cascade_lines(const char *path, const wm_plan *plan, wm_columns *columns,
                                    GError **error) {
    for (int role = 0; role < WM_ROLES; role++)
        columns->at[role] = role == WM_ROLE_CASCADE || role == WM_ROLE_TIME ? 0 : -1;
    wm_table_format format = wm_plan_table_format(plan, NULL, WM_RAGGED);
    format.separator = ' ';
    return wm_table_open(path, &format, error);
}

/* A table may lack what can be unknown, such as coordinates, but none of these. */
static bool check_same_roles(const wm_columns *earlier, const wm_columns *columns,
                             const wm_table *table, GError **error) {
    const wm_role_number shared[] = {WM_ROLE_CASCADE, WM_ROLE_USER, WM_ROLE_TIME, WM_ROLE_TRIP,
                                     WM_ROLE_SPLIT};
    for (size_t i = 0; i < G_N_ELEMENTS(shared); i++) {
        bool has = columns->at[shared[i]] >= 0;
        if (has != (earlier->at[shared[i]] >= 0))
            return wm_fail(error, "%s has %s %s column, unlike the table before it", table->name,
                           has ? "a" : "no", WM_ROLE_LIST[shared[i]].name);
    }
    return true;
}

static bool check_options_apply(const wm_segment_options *options, const wm_columns *columns,
                                GError **error) {
    const char *cutting = options->window ? "--window" : options->gap ? "--gap" : NULL;
    const char *for_checkins = cutting                 ? cutting
                               : options->grid         ? "--grid"
                               : options->venues       ? "--venues"
                               : options->min_distinct ? "--min-distinct"
                                                       : NULL;
    const char *for_times = cutting                                   ? cutting
                            : options->split_at                       ? "--split-at"
                            : options->split_by == WM_SPLIT_BY_CUTOFF ? "--split-by cutoff"
                            : options->round_time                     ? "--round-time"
                                                                      : NULL;
    bool cascades = columns->at[WM_ROLE_CASCADE] >= 0;
    if (cascades && for_checkins)
        return wm_fail(error, "%s is for check-ins, but this is a log of cascades", for_checkins);
    if (columns->at[WM_ROLE_TIME] < 0 && for_times)
        return wm_fail(error, "%s needs times, but the table has no time column", for_times);
    if (!cascades && columns->at[WM_ROLE_USER] < 0 && cutting)
        return wm_fail(error, "%s cuts each user's events, but the table has no user column",
                       cutting);
    return true;
}

static bool load_table(wm_loading *loading, const char *path, bool is_first, GError **error) {
    const wm_plan *plan = loading->plan;
    wm_events *events = loading->events;
    wm_columns columns = {.blank_user = -1};
    bool in_lines = plan->options->layout == WM_CASCADE_LINES;
    g_autoptr(wm_table) table =
        (in_lines ? open_cascade_lines : wm_open_log_table)(path, plan, &columns, error);
    if (!table || !(is_first ? check_options_apply(plan->options, &columns, error)
                             : check_same_roles(&loading->columns, &columns, table, error)))
        return false;
    if (!in_lines && (is_first || memcmp(&columns, &loading->columns, sizeof columns) != 0))
        wm_note_columns(table, &columns);

    int time = columns.at[WM_ROLE_TIME];
    loading->columns = columns;
    events->domain = columns.at[WM_ROLE_CASCADE] >= 0 ? WM_CASCADES : WM_CHECKINS;
    events->anonymous = events->domain == WM_CHECKINS && columns.at[WM_ROLE_USER] < 0;
    events->has_trips =
        events->domain == WM_CHECKINS && (time >= 0 || columns.at[WM_ROLE_TRIP] >= 0);
    wm_time_column_start_table(&loading->times, plan,
                               table->headings && time >= 0 ? table->headings[time] : NULL,
                               columns.at[WM_ROLE_OFFSET] >= 0);
    int32_t before = events->count;
    if (!wm_load_batches(loading, table, error))
        return false;
    wm_table_report(table);
    if (events->count == before && table->bad_rows)
        return wm_fail(error, "--skip-bad leaves nothing of %s", table->first_bad_row);
    wm_note("%s: events read: %d", table->name, events->count - before);
    return true;
}

static bool load_tables(wm_loading *loading, const char *const *paths, GError **error) {
    int tables = 0;
    for (; paths[tables]; tables++)
        if (!load_table(loading, paths[tables], !tables, error))
            return false;
    for (loading->split = WM_TRAIN; loading->split <= WM_TEST; loading->split++) {
        wm_texts files = loading->plan->options->files[loading->split];
        for (int32_t i = 0; i < files.count; i++, tables++)
            if (!load_table(loading, files.at[i], !tables, error))
                return false;
    }
    return loading->events->count || wm_fail(error, "the input has no rows of data");
}

bool wm_load_events(const char *const *paths, const wm_plan *plan, wm_events *events,
                    GError **error) {
    wm_loading loading = {plan, events, .split = -1};
    bool loaded = load_tables(&loading, paths, error) &&
                  (!events->time || wm_time_column_resolve(&loading.times, plan, events, error));
    wm_time_column_clear(&loading.times);
    return loaded;
}
