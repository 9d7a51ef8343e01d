/* Coarser places and times, for measuring how identifiable a log stays. */
#include "base/progress.h"
#include "base/sort.h"
#include "data/segment/stages.h"

#include <stdio.h>

/* Bands of latitude, each divided into whole cells about as wide as they are high. */
static wm_position cell_centre(wm_position position, double metres) {
    double bands = fmax(1, round(G_PI * WM_EARTH_RADIUS / metres));
    double band = fmin(floor((wm_position_lat(position) + 90) / 180 * bands), bands - 1);
    double lat = (band + 0.5) * 180 / bands - 90;
    double cells = fmax(1, round(2 * bands * cos(lat * G_PI / 180)));
    double cell = floor((wm_position_lon(position) + 180) / 360 * cells);
    return wm_position_of(lat, ((cell < cells ? cell : 0) + 0.5) * 360 / cells - 180);
}

/* Its name is its centre, such as "40.719812_-74.002583". */
static int32_t add_cell(wm_position centre, wm_vocabulary *items) {
    char text[32];
    snprintf(text, sizeof text, "%.6f_%.6f", wm_position_lat(centre), wm_position_lon(centre));
    return wm_vocabulary_add_text(items, text);
}

static void make_cells_items(wm_events *log) {
    g_autofree wm_position *centres = wm_copy(log->position, log->count, sizeof *centres);
    g_autofree int32_t *events = wm_new(int32_t, log->count);
    for (int32_t e = 0; e < log->count; e++)
        events[e] = e;
    wm_sort_keys(centres, events, log->count);
    free(log->item);
    log->item = wm_new(int32_t, log->count);
    wm_vocabulary_clear(&log->items);
    for (int32_t i = 0; i < log->count; i++)
        log->item[events[i]] = i && centres[i] == centres[i - 1]
                                   ? log->item[events[i - 1]]
                                   : add_cell(centres[i], &log->items);
}

bool wm_use_grid(double metres, wm_events *log, GError **error) {
    g_autofree bool *dropped = wm_new(bool, log->count);
    int32_t kept = 0;
    for (int32_t e = 0; e < log->count; e++) {
        dropped[e] = !log->position || log->position[e] == WM_NOWHERE;
        if (!dropped[e])
            log->position[kept++] = log->position[e];
    }
    if (!kept)
        return wm_fail(error, "--grid leaves no events, since none has coordinates");
    if (kept < log->count)
        wm_note("--grid dropped events with no coordinates: %d", wm_events_drop(log, dropped));
#pragma omp parallel for if (log->count > WM_MANY)
    for (int32_t e = 0; e < log->count; e++)
        log->position[e] = cell_centre(log->position[e], metres);
    make_cells_items(log);
    g_clear_pointer(&log->category, free);
    return true;
}

void wm_round_times(double seconds, wm_events *log) {
    for (int32_t e = 0; e < log->count; e++) {
        double shift = 60.0 * log->offset[e];
        log->time[e] = seconds * floor((log->time[e] + shift) / seconds) - shift;
    }
    /* A change of offset can take a later event to an earlier time. */
    wm_events_sort_events(log);
}
