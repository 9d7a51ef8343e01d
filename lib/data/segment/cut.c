#include "data/segment/stages.h"

static bool changes_split(const wm_events *log, int32_t event, int32_t earlier) {
    return log->split && log->split[event] != log->split[earlier];
}

static int32_t cut_by_time(wm_events *log, double window, double gap) {
    int32_t forced = 0;
    for (int32_t e = 0, first = 0; e < log->count; e++) {
        bool due =
            wm_events_starts_actor(log, e) || (gap ? log->time[e] - log->time[e - 1] >= gap
                                                   : log->time[e] - log->time[first] >= window);
        if (due || changes_split(log, e, first)) {
            forced += !due;
            first = e;
            log->sequence_count++;
        }
        log->sequence[e] = log->sequence_count - 1;
    }
    return forced;
}

static int32_t cut_by_column(wm_events *log) {
    int32_t forced = 0;
    /* Each trip id's latest event, plus one. */
    g_autofree int32_t *latest = wm_new(int32_t, log->trips.names.count);
    for (int32_t e = 0; e < log->count; e++) {
        int32_t earlier = latest[log->trip[e]] - 1;
        bool known = earlier >= 0 && log->actor[earlier] == log->actor[e];
        bool continues = known && !changes_split(log, e, earlier);
        log->sequence[e] = continues ? log->sequence[earlier] : log->sequence_count++;
        forced += known && !continues;
        latest[log->trip[e]] = e + 1;
    }
    return forced;
}

int32_t wm_cut_events(const wm_plan *plan, wm_events *log) {
    log->sequence = wm_resize(log->sequence, log->count, sizeof *log->sequence);
    log->sequence_count = 0;
    if (log->trip)
        return cut_by_column(log);
    if (log->has_trips)
        return cut_by_time(log, plan->options->window ?: WM_DEFAULT_WINDOW, plan->options->gap);
    for (int32_t e = 0; e < log->count; e++) {
        log->sequence_count += wm_events_starts_actor(log, e);
        log->sequence[e] = log->sequence_count - 1;
    }
    return 0;
}
