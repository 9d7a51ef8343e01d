/* Joins a table of venues to the events, before names are sorted. */
#include "base/progress.h"
#include "data/segment/fields.h"
#include "data/segment/stages.h"

typedef struct {
    wm_columns columns;
    wm_events *events;
    int32_t visited;       /* the log's own venues have numbers below this */
    wm_position *position; /* [visited] */
    int32_t *category;     /* [visited] */
    int32_t matches, conflicts;
} joining;

static const char *take_venue(void *context, const wm_table_row *row, int *column) {
    joining *join = context;
    const int *at = join->columns.at;
    wm_keyed_name venue_name, category_name;
    wm_position position;
    const char *problem;
    if ((problem = wm_field_name(row, at[WM_ROLE_VENUE], true, &venue_name, column)) ||
        (problem = wm_field_name(row, at[WM_ROLE_CATEGORY], false, &category_name, column)) ||
        (problem = wm_field_position(row, &join->columns, &position, column)))
        return problem;
    int32_t venue, category;
    wm_vocabulary_add(&join->events->items, &venue_name, 1, &venue);
    if (venue >= join->visited)
        return NULL;
    wm_vocabulary_add(&join->events->categories, &category_name, 1, &category);
    join->matches++;
    if (join->position[venue] == WM_NOWHERE)
        join->position[venue] = position;
    if (join->category[venue] < 0)
        join->category[venue] = category;
    join->conflicts += (position != WM_NOWHERE && position != join->position[venue]) ||
                       (category >= 0 && category != join->category[venue]);
    return NULL;
}

static void *all_unknown(size_t count, size_t size) {
    return memset(wm_alloc(count, size), 0xff, count * size);
}

static void describe_events(const joining *join, wm_events *events) {
    events->position = events->position ?: all_unknown(events->count, sizeof *events->position);
    events->category = events->category ?: all_unknown(events->count, sizeof *events->category);
    for (int32_t e = 0; e < events->count; e++) {
        if (join->position[events->item[e]] != WM_NOWHERE)
            events->position[e] = join->position[events->item[e]];
        if (join->category[events->item[e]] >= 0)
            events->category[e] = join->category[events->item[e]];
    }
}

bool wm_join_venues(const wm_plan *plan, wm_events *events, GError **error) {
    int32_t visited = events->items.names.count;
    g_autofree wm_position *position = all_unknown(visited, sizeof *position);
    g_autofree int32_t *category = all_unknown(visited, sizeof *category);
    joining join = {
        .events = events, .visited = visited, .position = position, .category = category};
    g_autoptr(wm_table) table = wm_open_venue_table(plan, &join.columns, error);
    if (!table || !wm_table_each(table, take_venue, &join, error))
        return false;
    wm_note_columns(table, &join.columns);
    wm_table_report(table);
    if (!join.matches)
        return wm_table_ask(table, error,
                            "no id in column %d is a venue of the log; see "
                            "--venue-columns",
                            join.columns.at[WM_ROLE_VENUE] + 1);
    wm_note("%s: rows that match one of the log's %d venues: %d", table->name, visited,
            join.matches);
    if (join.conflicts)
        wm_note("%s: rows ignored, as their venue is listed earlier: %d", table->name,
                join.conflicts);
    describe_events(&join, events);
    return true;
}
