#include "model/adapt.h"

#include "base/progress.h"
#include "log/stored.h"
#include "model/retrain.h"

typedef struct {
    int32_t count;
    const double *time;
    const int16_t *offset;
} times;

static bool has_offsets(times some) {
    int32_t e = 0;
    while (e < some.count && !some.offset[e])
        e++;
    return e < some.count;
}

enum { HOURS = 24 };

static void count_hours(times some, bool local, double *counts) {
    for (int32_t e = 0, step = some.count / 100000 + 1; e < some.count; e += step)
        counts[(int)wm_hour_of_day(some.time[e] + (local ? 60.0 * some.offset[e] : 0))]++;
}

/* Whether only the first has local hours. Times without offsets are UTC, or else local already, as
 * in a table with no zones. They are taken for that only if their hours of the day clearly say so.
 */
static bool alone_is_local(times zoned, times other) {
    static const double CLEAR_LOG_ODDS = 3;
    if (!has_offsets(zoned) || has_offsets(other))
        return false;
    double local[HOURS] = {0}, utc[HOURS] = {0}, seen[HOURS] = {0}, log_odds = 0;
    count_hours(zoned, true, local);
    count_hours(zoned, false, utc);
    count_hours(other, false, seen);
    for (int hour = 0; hour < HOURS; hour++)
        log_odds += seen[hour] * log((local[hour] + 1) / (utc[hour] + 1));
    return log_odds < CLEAR_LOG_ODDS;
}

/* The model supplies the coordinates of the venues that it knows, so only new ones go without. */
static bool lacks_places(const wm_model *model, const wm_dataset *table) {
    static const double MOST_UNPLACED = 0.05;
    if (!model->items.lat || table->items.lat || model->task == WM_LINK)
        return false;
    g_autofree int32_t *known = wm_names_match(table->items.names, model->items.names);
    int32_t unplaced = 0;
    WM_SHARED_FOR (e, table->event_count, reduction(+ : unplaced))
        unplaced += known[table->item[e]] < 0;
    return unplaced > MOST_UNPLACED * table->event_count;
}

typedef struct {
    bool times, local_hours, places, parents;
    bool trips; /* which go with the times, unless a column names them */
} columns;

static void remove_columns(wm_section *model, columns lacking, const wm_stored_events *stored) {
    if (lacking.times)
        wm_section_remove(model, "log/time");
    if (lacking.times || lacking.local_hours)
        wm_section_remove(model, "log/offset");
    if (lacking.local_hours)
        wm_put_new(model, "log/offset", WM_I16, stored->count);
    if (lacking.trips) {
        wm_section_remove(model, "log/sequence");
        wm_put_owned(model, "log/sequence", WM_I32,
                     wm_rows_of_entries(stored->start, stored->actors), stored->count);
    }
    if (lacking.parents)
        wm_section_remove(model, "log/parent");
}

static void note_columns(columns lacking) {
    const char *names[4] = {0}, **next = names;
    if (lacking.times || lacking.local_hours)
        *next++ = lacking.times ? "times" : "local hours";
    if (lacking.places)
        *next++ = "the coordinates of its new venues";
    if (lacking.parents)
        *next++ = "parents";
    g_autofree char *all = g_strjoinv(" and ", (char **)names);
    wm_note("the table lacks %s, so the model is fitted again without", all);
}

bool wm_model_adapt(wm_model *model, wm_dataset *table, wm_section **adapted, GError **error) {
    if (!model->type->predictor || wm_model_holds_only_counts(model) ||
        model->domain != table->domain)
        return true;
    wm_stored_events stored = wm_get_stored_events(model->section, model->domain, model->actors,
                                                   model->items.names.count);
    if (!wm_section_check(model->section, error))
        return false;
    times trained = {stored.count, stored.time, stored.offset};
    times asked = {table->event_count, table->time, table->offset};
    bool has_hours =
        stored.time && table->time && model->domain == WM_CHECKINS && model->task != WM_SET;
    if (has_hours && model->task == WM_LINK && alone_is_local(asked, trained))
        table->offset = wm_keep_new(&table->section->kept, int16_t, table->event_count);

    columns lacking = {stored.time && !table->time, has_hours && alone_is_local(trained, asked),
                       lacks_places(model, table), stored.parent && !table->parent,
                       model->domain == WM_CHECKINS && model->task != WM_LINK && !table->has_trips};
    if (!model->type->train ||
        !(lacking.times || lacking.local_hours || lacking.places || lacking.parents))
        return true;
    note_columns(lacking);
    *adapted = wm_model_untrained_copy(model->section);
    remove_columns(*adapted, lacking, &stored);
    return wm_model_retrain(*adapted, !lacking.places, model, error);
}
