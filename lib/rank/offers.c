/* Which venues an answer table may offer: those asked for, and none that is somebody's secret. */
#include "rank/job.h"

#include "base/progress.h"
#include "data/homes.h"
#include "graph/sphere.h"
#include "log/stored.h"

static bool parse_position(const char *text, wm_point *point, GError **error) {
    char *comma, *end = NULL;
    double lat = g_ascii_strtod(text, &comma);
    double lon = comma != text && *comma == ',' ? g_ascii_strtod(comma + 1, &end) : NAN;
    if (!end || end == comma + 1 || *end || !(fabs(lat) <= 90 && fabs(lon) <= 180))
        return wm_fail_usage(
            error, "--near takes LAT,LON in degrees, such as 40.75,-73.99, not '%s'", text);
    *point = wm_point_at(lat, lon);
    return true;
}

static bool keep_near(const wm_job *job, uint8_t *wanted, GError **error) {
    const wm_catalogue *items = &job->data.items;
    wm_point centre;
    if (!parse_position(job->options->near, &centre, error))
        return false;
    if (!items->lat)
        return wm_fail(error, "--near needs coordinates, and the venues have none");
    for (int32_t i = 0; i < items->names.count; i++)
        wanted[i] &= wm_has_position(items, i) &&
                     wm_metres_between(centre, wm_point_at(items->lat[i], items->lon[i])) <=
                         job->options->within;
    return memchr(wanted, 1, items->names.count) ||
           wm_fail(error, "no venue lies within %gm of latitude and longitude %s",
                   job->options->within, job->options->near);
}

static bool fail_category(wm_names categories, const char *name, GError **error) {
    for (int32_t c = 0; c < categories.count; c++)
        if (!g_ascii_strncasecmp(categories.at[c], name, strlen(name)))
            return wm_fail(error, "no venue is of the category '%s'; is it '%s'?", name,
                           categories.at[c]);
    return wm_fail(error, "no venue is of the category '%s'%s", name,
                   strchr(name, ',') ? "; repeat the option for each" : "");
}

/* A misspelt name is an error, since it would otherwise let through what it was meant to hide. */
static bool sift_categories(const wm_catalogue *items, wm_texts names, bool keep, uint8_t *wanted,
                            GError **error) {
    if (!names.count)
        return true;
    if (!items->category)
        return wm_fail(error, "the venues have no categories to choose by");
    g_autofree bool *named = wm_new(bool, items->categories.count);
    for (int32_t i = 0; i < names.count; i++) {
        int32_t c = 0;
        while (c < items->categories.count && !g_str_equal(items->categories.at[c], names.at[i]))
            c++;
        if (c == items->categories.count)
            return fail_category(items->categories, names.at[i], error);
        named[c] = true;
    }
    for (int32_t i = 0; i < items->names.count; i++)
        wanted[i] &= (items->category[i] >= 0 && named[items->category[i]]) == keep;
    return true;
}

/* In the table or in training, whichever is more: the two may hold the same people. Unsigned trips
 * may all be one person's, so they vouch for nothing. */
static int32_t *count_visitors(const wm_job *job) {
    const wm_dataset *data = &job->data;
    int32_t *visitors = wm_new(int32_t, data->items.names.count);
    g_autofree int32_t *latest = wm_new(int32_t, data->items.names.count);
    for (int32_t e = 0; !data->anonymous && e < data->event_count; e++) {
        visitors[data->item[e]] += latest[data->item[e]] != data->actor[e] + 1;
        latest[data->item[e]] = data->actor[e] + 1;
    }
    for (int32_t i = 0; i < data->known_items; i++)
        visitors[i] = MAX(visitors[i], job->model->visitors[i]);
    return visitors;
}

static void withhold_rarely_visited(wm_job *job) {
    int32_t count = job->data.items.names.count, withheld = 0;
    g_autofree int32_t *visitors = count_visitors(job);
    job->allowed = wm_new(uint8_t, count);
    for (int32_t i = 0; i < count; i++) {
        job->allowed[i] = job->allowed_if_seen[i] && visitors[i] >= job->options->min_visitors;
        withheld += job->allowed_if_seen[i] && !job->allowed[i];
    }
    if (withheld)
        wm_note("%d venues with fewer than %d visitors are offered to nobody else (--min-visitors)",
                withheld, job->options->min_visitors);
}

/* A model from an earlier release marks no homes. Its events tell, or else its counts must. */
static bool mark_models_homes(const wm_model *model, uint8_t *homes, GError **error) {
    int32_t venues = model->items.names.count;
    if (model->homes) {
        memcpy(homes, model->homes, venues);
    } else if (wm_section_find(model->section, "log/item")) {
        wm_stored_events events =
            wm_get_stored_events(model->section, WM_CHECKINS, model->actors, venues);
        if (!wm_section_check(model->section, error))
            return false;
        wm_mark_homes_by_visits((wm_visit_list){events.actors, venues, events.start, events.item,
                                                events.time, events.offset},
                                NULL, 0, homes);
    } else {
        for (int32_t i = 0; i < venues; i++)
            homes[i] = wm_counts_suggest_home(model->popularity[i], model->visitors[i]);
    }
    return true;
}

/* A partial table neither clears a home that the model saw, nor makes one of a venue that the model
 * knows to be busy. */
static bool withhold_homes(wm_job *job, GError **error) {
    const wm_dataset *data = &job->data;
    g_autofree uint8_t *by_visits = wm_new(uint8_t, data->items.names.count);
    if (!mark_models_homes(job->model, by_visits, error))
        return false;
    if (!data->anonymous)
        wm_mark_homes_by_visits(wm_visit_list_of(data, WM_TEST + 1), job->model->popularity,
                                data->known_items, by_visits);
    g_autofree bool *is_home = wm_new(bool, data->items.categories.count);
    for (int32_t c = 0; c < data->items.categories.count; c++)
        is_home[c] = wm_is_home_category(data->items.categories.at[c]);
    int32_t named = 0, inferred = 0;
    for (int32_t i = 0; i < data->items.names.count; i++) {
        int32_t category = wm_category_of(&data->items, i);
        bool by_category = category >= 0 && is_home[category];
        named += job->allowed[i] && by_category;
        inferred += job->allowed[i] && !by_category && by_visits[i];
        job->allowed[i] &= !by_category && !by_visits[i];
    }
    if (named + inferred)
        wm_note("%d venues that seem to be homes, %d by category and %d by visits, are offered to "
                "nobody else (--offer-homes)",
                named + inferred, named, inferred);
    return true;
}

bool wm_job_choose_offers(wm_job *job, GError **error) {
    const wm_rank_options *options = job->options;
    const wm_catalogue *items = &job->data.items;
    bool geojson = options->format == WM_RANK_GEOJSON;
    if (job->setup.task == WM_LINK || job->setup.domain == WM_CASCADES)
        return !(geojson || options->near || options->categories.count ||
                 options->excluded_categories.count) ||
               wm_fail_usage(error, "these answers are users, who have no place or category");
    if (geojson && !items->lat)
        return wm_fail(error, "--format geojson needs coordinates, and the venues have none");

    uint8_t *wanted = job->allowed_if_seen = wm_new(uint8_t, items->names.count);
    memset(wanted, 1, items->names.count);
    if ((options->near && !keep_near(job, wanted, error)) ||
        !sift_categories(items, options->categories, true, wanted, error) ||
        !sift_categories(items, options->excluded_categories, false, wanted, error))
        return false;
    if (!memchr(wanted, 1, items->names.count))
        return wm_fail(error, "no venue is left by the options on %scategories",
                       options->near ? "place and " : "");
    withhold_rarely_visited(job);
    return options->offer_homes || withhold_homes(job, error);
}
