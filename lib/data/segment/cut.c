#include "data/segment/stages.h"

static bool changes_split(const wm_events *events, int32_t event, int32_t earlier) {
    return events->split && events->split[event] != events->split[earlier];
}

static int32_t cut_by_time(wm_events *events, double window, double gap) {
    int32_t forced = 0;
    for (int32_t e = 0, first = 0; e < events->count; e++) {
        bool due = wm_events_starts_actor(events, e) ||
                   (gap ? events->time[e] - events->time[e - 1] >= gap
                        : events->time[e] - events->time[first] >= window);
        if (due || changes_split(events, e, first)) {
            forced += !due;
            first = e;
            events->sequence_count++;
        }
        events->sequence[e] = events->sequence_count - 1;
    }
    return forced;
}

static int32_t cut_by_column(wm_events *events) {
    int32_t forced = 0;
    /* Each trip id's latest event, plus one. */
    g_autofree int32_t *latest = wm_new(int32_t, events->trips.names.count);
    for (int32_t e = 0; e < events->count; e++) {
        int32_t earlier = latest[events->trip[e]] - 1;
        bool known = earlier >= 0 && events->actor[earlier] == events->actor[e];
        bool continues = known && !changes_split(events, e, earlier);
        events->sequence[e] = continues ? events->sequence[earlier] : events->sequence_count++;
        forced += known && !continues;
        latest[events->trip[e]] = e + 1;
    }
    return forced;
}

int32_t wm_cut_events(const wm_plan *plan, wm_events *events) {
    events->sequence = wm_resize(events->sequence, events->count, sizeof *events->sequence);
    events->sequence_count = 0;
    if (events->trip)
        return cut_by_column(events);
    if (events->has_trips)
        return cut_by_time(events, plan->options->window ?: WM_DEFAULT_WINDOW, plan->options->gap);
    for (int32_t e = 0; e < events->count; e++) {
        events->sequence_count += wm_events_starts_actor(events, e);
        events->sequence[e] = events->sequence_count - 1;
    }
    return 0;
}
