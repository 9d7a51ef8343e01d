#include "data/segment/plan.h"

static bool parse_shares(const char *text, double *shares, GError **error) {
    g_auto(GStrv) parts = g_strsplit(text, ",", -1);
    bool sound = g_strv_length(parts) == 3;
    for (int i = 0; sound && i < 3; i++)
        sound = wm_cell_number(wm_cell_of(g_strstrip(parts[i])), &shares[i]) && shares[i] >= 0;
    double total = shares[WM_TRAIN] + shares[WM_VALID] + shares[WM_TEST];
    if (!sound || (fabs(total - 100) > 1e-6 && fabs(total - 1) > 1e-8))
        return wm_fail_usage(error,
                             "--split takes none, or shares for train, valid and test that add up "
                             "to 100, such as 70,10,20, not '%s'",
                             text);
    for (int i = 0; i < 3; i++)
        shares[i] /= total;
    return true;
}

static bool parse_dates(const char *text, GTimeZone *zone, double *dates, GError **error) {
    g_auto(GStrv) parts = g_strsplit(text, ",", -1);
    if (g_strv_length(parts) != 2)
        return wm_fail_usage(error, "--split-at takes two dates, such as 2012-10-01,2012-12-01");
    for (int i = 0; i < 2; i++) {
        int16_t offset;
        if (!wm_time_parse(g_strstrip(parts[i]), zone, &dates[i], &offset, NULL, error)) {
            g_prefix_error(error, "--split-at: ");
            return false;
        }
    }
    return dates[0] <= dates[1] || wm_fail_usage(error, "--split-at needs the earlier date first");
}

static bool check_conflicts(const wm_segment_options *options, bool has_paths, bool unsplit,
                            GError **error) {
    bool by_shares = options->split || options->split_by != WM_SPLIT_BY_DEFAULT;
    bool by_files = options->files[WM_TRAIN].count || options->files[WM_VALID].count ||
                    options->files[WM_TEST].count;
    const struct {
        bool holds;
        const char *message;
    } conflicts[] = {
        {options->window && options->gap, "give --window or --gap, not both"},
        {options->friends && options->follows, "give --friends or --follows, not both"},
        {by_shares + by_files + (options->split_at != NULL) > 1,
         "give only one way to split: --split with --split-by, --split-at, or --train with --valid "
         "and --test"},
        {unsplit && options->split_by != WM_SPLIT_BY_DEFAULT,
         "--split none leaves --split-by no work"},
        {by_files && has_paths, "with --train, --valid or --test, name every table by one of them"},
        {options->no_header && !options->columns.count && options->layout == WM_NO_LAYOUT,
         "--no-header needs --columns with numbers, such as user=1,venue=2,time=3"},
        {options->layout == WM_CASCADE_LINES && options->columns.count,
         "--layout cascade-lines has no columns for --columns to name"},
        {options->venue_columns.count && !options->venues, "--venue-columns needs --venues"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(conflicts); i++)
        if (conflicts[i].holds)
            return wm_fail_usage(error, "%s", conflicts[i].message);
    return true;
}

bool wm_plan_make(const wm_segment_options *options, bool has_paths, wm_plan *plan,
                  GError **error) {
    *plan = (wm_plan){
        .options = options,
        .unsplit = !g_strcmp0(options->split, "none"),
        .reads_trips = !options->window && !options->gap,
        .reads_splits = has_paths && !options->split && !options->split_at &&
                        options->split_by == WM_SPLIT_BY_DEFAULT,
    };
    return check_conflicts(options, has_paths, plan->unsplit, error) &&
           wm_time_format_parse(options->time_format, &plan->time_format, error) &&
           (!options->timezone || (plan->zone = wm_zone_open(options->timezone, error))) &&
           (plan->unsplit || parse_shares(options->split ?: "70,10,20", plan->shares, error)) &&
           (!options->split_at || parse_dates(options->split_at, plan->zone, plan->dates, error));
}

wm_table_format wm_plan_table_format(const wm_plan *plan, const wm_role *roles,
                                     wm_table_shape shape) {
    return (wm_table_format){roles, shape, plan->options->encoding,
                             .skip_bad = plan->options->skip_bad,
                             .advice = " (--skip-bad drops such rows)"};
}

void wm_plan_clear(wm_plan *plan) {
    g_clear_pointer(&plan->zone, g_time_zone_unref);
}
