#include "log/view.h"

wm_view wm_view_new(const wm_log *log, wm_view_options options) {
    return (wm_view){log,
                     options.task,
                     0,
                     wm_new(int32_t, log->actors),
                     wm_popularity_new(options.counts, options.known, options.classes),
                     options.totals ? wm_totals_new(log) : NULL};
}

void wm_view_clear(wm_view *view) {
    free(view->lengths);
    wm_popularity_clear(&view->popularity);
    g_clear_pointer(&view->totals, wm_totals_free);
    *view = (wm_view){0};
}

void wm_view_copy(wm_view *to, const wm_view *from, const uint8_t *allowed) {
    wm_view_clear(to);
    *to = (wm_view){from->log, from->task, from->observed,
                    wm_copy(from->lengths, from->log->actors, sizeof *from->lengths),
                    .totals = from->totals ? wm_totals_copy(from->totals) : NULL};
    wm_popularity_narrow(&to->popularity, &from->popularity, allowed);
}

static void observe(wm_view *view, int32_t actor, const wm_event *event) {
    view->observed++;
    view->lengths[actor]++;
    if (view->task != WM_LINK)
        wm_popularity_add(&view->popularity, event->item);
    else if (event->opens_trip)
        wm_popularity_add(&view->popularity, actor);
    if (view->totals)
        wm_totals_observe(view->totals, event);
}

/* Each stage reads what the one before has fetched. */
static void prefetch_ahead(const wm_view *view) {
    enum { STAGE = 8 };
    const wm_log *log = view->log;
    if (view->observed + 3 * STAGE >= wm_log_size(log))
        return;
    const wm_event_id *ahead = log->by_time.at + view->observed + STAGE;
    int32_t item = wm_log_event(log, *ahead)->item;
    if (view->task != WM_LINK)
        wm_popularity_prefetch(&view->popularity, item);
    if (view->totals)
        wm_totals_prefetch(view->totals, item);
    ahead += STAGE;
    __builtin_prefetch(wm_log_event(log, *ahead));
    __builtin_prefetch(&log->by_actor[ahead[STAGE].actor]);
}

void wm_view_advance(wm_view *view, double moment) {
    const wm_log *log = view->log;
    while (view->observed < wm_log_size(log)) {
        wm_event_id id = log->by_time.at[view->observed];
        const wm_event *event = wm_log_event(log, id);
        if (event->time >= moment)
            break;
        prefetch_ahead(view);
        observe(view, id.actor, event);
    }
}

void wm_view_prefetch_events(const wm_view *view, wm_occurrences some, int32_t back,
                             int32_t count) {
    const wm_log *log = view->log;
    for (int32_t i = 0; i < some.count; i++) {
        __builtin_prefetch(&log->by_actor[some.at[i].id.actor]);
        __builtin_prefetch(&view->lengths[some.at[i].id.actor]);
    }
    for (int32_t i = 0; i < some.count; i++) {
        wm_event_id id = some.at[i].id;
        int32_t first = MAX(id.index - back, 0);
        int32_t end = MIN(id.index + count, log->by_actor[id.actor].count);
        wm_prefetch(log->by_actor[id.actor].at + first, (end - first) * sizeof(wm_event));
    }
}
