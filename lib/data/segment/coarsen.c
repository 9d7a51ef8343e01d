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

static void make_cells_items(wm_events *events) {
    g_autofree wm_position *centres = wm_copy(events->position, events->count, sizeof *centres);
    g_autofree int32_t *order = wm_new(int32_t, events->count);
    for (int32_t e = 0; e < events->count; e++)
        order[e] = e;
    wm_sort_keys(centres, order, events->count);
    free(events->item);
    events->item = wm_new(int32_t, events->count);
    wm_vocabulary_clear(&events->items);
    for (int32_t i = 0; i < events->count; i++)
        events->item[order[i]] = i && centres[i] == centres[i - 1]
                                     ? events->item[order[i - 1]]
                                     : add_cell(centres[i], &events->items);
}

bool wm_use_grid(double metres, wm_events *events, GError **error) {
    g_autofree bool *dropped = wm_new(bool, events->count);
    int32_t kept = 0;
    for (int32_t e = 0; e < events->count; e++) {
        dropped[e] = !events->position || events->position[e] == WM_NOWHERE;
        if (!dropped[e])
            events->position[kept++] = events->position[e];
    }
    if (!kept)
        return wm_fail(error, "--grid leaves no events, since none has coordinates");
    if (kept < events->count)
        wm_note("--grid dropped events with no coordinates: %d", wm_events_drop(events, dropped));
#pragma omp parallel for if (events->count > WM_MANY)
    for (int32_t e = 0; e < events->count; e++)
        events->position[e] = cell_centre(events->position[e], metres);
    make_cells_items(events);
    g_clear_pointer(&events->category, free);
    return true;
}

void wm_round_times(double seconds, wm_events *events) {
    for (int32_t e = 0; e < events->count; e++) {
        double shift = 60.0 * events->offset[e];
        events->time[e] = seconds * floor((events->time[e] + shift) / seconds) - shift;
    }
    /* A change of offset can take a later event to an earlier time. */
    wm_events_sort(events);
}
