#include "data/segment/time_column.h"

#include "base/progress.h"

#include <inttypes.h>

enum { MOST_ZONES = 2000 };

/* A time with no zone is what the heading says. Otherwise an offset column is there to turn UTC
 * into local time, while --timezone says whose clocks were read. */
void wm_time_column_start_table(wm_time_column *times, const wm_plan *plan, const char *heading,
                                bool has_offsets) {
    g_autofree char *words = g_ascii_strdown(heading ?: "", -1);
    times->zoneless_is_utc = plan->options->zoneless != WM_ZONELESS_DEFAULT
                                 ? plan->options->zoneless == WM_ZONELESS_UTC
                                 : strstr(words, "utc") || strstr(words, "gmt") ||
                                       (has_offsets && !strstr(words, "local"));
}

static void free_zone(void *zone) {
    g_time_zone_unref(zone);
}

/* Returns 0 if there is no such zone. */
static int16_t number_zone(wm_time_column *times, const char *name) {
    if (!times->zones) {
        times->zones = g_ptr_array_new_with_free_func(free_zone);
        times->zone_numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    }
    const int16_t *known = g_hash_table_lookup(times->zone_numbers, name);
    if (known)
        return *known;
    GTimeZone *zone = times->zones->len < MOST_ZONES ? wm_zone_open(name, NULL) : NULL;
    if (!zone)
        return 0;
    int16_t number = (int16_t)(WM_FIRST_ZONE + times->zones->len);
    g_ptr_array_add(times->zones, zone);
    g_hash_table_insert(times->zone_numbers, g_strdup(name), g_memdup2(&number, sizeof number));
    return number;
}

bool wm_time_column_read_offset(wm_time_column *times, wm_cell cell, int16_t *offset) {
    if (wm_offset_scan(cell, offset))
        return true;
    *offset = WM_EMPTY_OFFSET;
    if (wm_cell_is_missing(cell))
        return true;
    g_autofree char *name = g_strndup(cell.at, cell.length);
    if (!g_ascii_isalpha(*name))
        return false;
    g_mutex_lock(&times->naming);
    *offset = number_zone(times, name);
    g_mutex_unlock(&times->naming);
    return *offset != 0;
}

static void resolve_event(const wm_time_column *times, wm_time_reading reading, GTimeZone *zone,
                          wm_events *events, int32_t e) {
    bool is_date;
    double time = wm_time_resolve(events->time[e], times->form[e], reading, &is_date);
    int16_t own = times->own_offset[e], local = events->offset[e];
    bool is_local = is_date && own == WM_NO_OFFSET;
    if (own == WM_NO_OFFSET)
        own = 0;
    time -= 60.0 * own;
    if (local >= WM_FIRST_ZONE)
        zone = times->zones->pdata[local - WM_FIRST_ZONE];
    if (local == WM_EMPTY_OFFSET || local >= WM_FIRST_ZONE)
        local = (int16_t)(zone ? wm_zone_offset(zone, time, is_local) : own);
    time -= is_local ? 60.0 * local : 0;
    /* Whole microseconds, so that every spelling of an instant gives the same bits. */
    events->time[e] = (time == (double)(int64_t)time ? time : rint(time * 1e6) / 1e6) + 0.0;
    events->offset[e] = local;
}

static void note_guesses(const wm_time_column *times, const wm_plan *plan,
                         wm_time_reading reading) {
    if (times->example[WM_TIME_DAY_FIRST] || reading.month_first)
        wm_note("dates are read with the %s first, as in %s", reading.month_first ? "month" : "day",
                times->example[reading.month_first ? WM_TIME_MONTH_FIRST : WM_TIME_DAY_FIRST]);
    if (times->zoneless && plan->options->zoneless == WM_ZONELESS_DEFAULT)
        wm_note("times with no zone, read as %s: %" PRId64,
                times->zoneless_is_utc ? "UTC (see --zoneless)"
                : plan->zone           ? "local (see --zoneless)"
                                       : "they stand",
                times->zoneless);
}

bool wm_time_column_resolve(const wm_time_column *times, const wm_plan *plan, wm_events *events,
                            GError **error) {
    wm_time_reading reading;
    if (!wm_time_choose_reading(times->example, &reading, error))
        return false;
    note_guesses(times, plan, reading);
#pragma omp parallel for if (events->count > WM_MANY)
    for (int32_t e = 0; e < events->count; e++)
        resolve_event(times, reading, plan->zone, events, e);
    return true;
}

void wm_time_column_clear(wm_time_column *times) {
    g_clear_pointer(&times->zones, g_ptr_array_unref);
    g_clear_pointer(&times->zone_numbers, g_hash_table_unref);
    free(times->form);
    free(times->own_offset);
    for (int form = 0; form < WM_TIME_FORMS; form++)
        g_free(times->example[form]);
}
