#include "data/segment/clock.h"

#include "base/progress.h"

#include <inttypes.h>

enum { MOST_ZONES = 2000 };

/* A time with no zone is what the heading says. Otherwise an offset column is there to turn UTC
 * into local time, while --timezone says whose clocks were read. */
void wm_clock_start_table(wm_clock *clock, const wm_plan *plan, const char *heading,
                          bool has_offsets) {
    g_autofree char *words = g_ascii_strdown(heading ?: "", -1);
    clock->zoneless_is_utc = plan->options->zoneless != WM_ZONELESS_DEFAULT
                                 ? plan->options->zoneless == WM_ZONELESS_UTC
                                 : strstr(words, "utc") || strstr(words, "gmt") ||
                                       (has_offsets && !strstr(words, "local"));
}

static void free_zone(void *zone) {
    g_time_zone_unref(zone);
}

/* Returns 0 if there is no such zone. */
static int16_t number_zone(wm_clock *clock, const char *name) {
    if (!clock->zones) {
        clock->zones = g_ptr_array_new_with_free_func(free_zone);
        clock->zone_numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    }
    const int16_t *known = g_hash_table_lookup(clock->zone_numbers, name);
    if (known)
        return *known;
    GTimeZone *zone = clock->zones->len < MOST_ZONES ? wm_zone_open(name, NULL) : NULL;
    if (!zone)
        return 0;
    int16_t number = (int16_t)(WM_FIRST_ZONE + clock->zones->len);
    g_ptr_array_add(clock->zones, zone);
    g_hash_table_insert(clock->zone_numbers, g_strdup(name), g_memdup2(&number, sizeof number));
    return number;
}

bool wm_clock_read_offset(wm_clock *clock, wm_cell cell, int16_t *offset) {
    if (wm_offset_scan(cell, offset))
        return true;
    *offset = WM_EMPTY_OFFSET;
    if (wm_cell_is_missing(cell))
        return true;
    g_autofree char *name = g_strndup(cell.at, cell.length);
    if (!g_ascii_isalpha(*name))
        return false;
    g_mutex_lock(&clock->naming);
    *offset = number_zone(clock, name);
    g_mutex_unlock(&clock->naming);
    return *offset != 0;
}

static void settle_event(const wm_clock *clock, wm_time_reading reading, GTimeZone *zone,
                         wm_events *log, int32_t e) {
    bool is_date;
    double time = wm_time_settle(log->time[e], clock->form[e], reading, &is_date);
    int16_t own = clock->own_offset[e], local = log->offset[e];
    bool is_local = is_date && own == WM_NO_OFFSET;
    if (own == WM_NO_OFFSET)
        own = 0;
    time -= 60.0 * own;
    if (local >= WM_FIRST_ZONE)
        zone = clock->zones->pdata[local - WM_FIRST_ZONE];
    if (local == WM_EMPTY_OFFSET || local >= WM_FIRST_ZONE)
        local = (int16_t)(zone ? wm_zone_offset(zone, time, is_local) : own);
    time -= is_local ? 60.0 * local : 0;
    /* Whole microseconds, so that every spelling of an instant gives the same bits. */
    log->time[e] = (time == (double)(int64_t)time ? time : rint(time * 1e6) / 1e6) + 0.0;
    log->offset[e] = local;
}

static void note_guesses(const wm_clock *clock, const wm_plan *plan, wm_time_reading reading) {
    if (clock->example[WM_TIME_DAY_FIRST] || reading.month_first)
        wm_note("dates are read with the %s first, as in %s", reading.month_first ? "month" : "day",
                clock->example[reading.month_first ? WM_TIME_MONTH_FIRST : WM_TIME_DAY_FIRST]);
    if (clock->zoneless && plan->options->zoneless == WM_ZONELESS_DEFAULT)
        wm_note("times with no zone, read as %s: %" PRId64,
                clock->zoneless_is_utc ? "UTC (see --zoneless)"
                : plan->zone           ? "local (see --zoneless)"
                                       : "they stand",
                clock->zoneless);
}

bool wm_clock_settle(const wm_clock *clock, const wm_plan *plan, wm_events *log, GError **error) {
    wm_time_reading reading;
    if (!wm_time_choose_reading(clock->example, &reading, error))
        return false;
    note_guesses(clock, plan, reading);
#pragma omp parallel for if (log->count > WM_MANY)
    for (int32_t e = 0; e < log->count; e++)
        settle_event(clock, reading, plan->zone, log, e);
    return true;
}

void wm_clock_clear(wm_clock *clock) {
    g_clear_pointer(&clock->zones, g_ptr_array_unref);
    g_clear_pointer(&clock->zone_numbers, g_hash_table_unref);
    free(clock->form);
    free(clock->own_offset);
    for (int form = 0; form < WM_TIME_FORMS; form++)
        g_free(clock->example[form]);
}
