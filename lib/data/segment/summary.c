#include "base/progress.h"
#include "data/segment/stages.h"

typedef struct {
    int32_t event_count, sequences;
    double earliest, latest;
} part;

static void measure(const wm_events *events, part parts[3]) {
    for (int split = WM_TRAIN; split <= WM_TEST; split++)
        parts[split] = (part){0, 0, INFINITY, -INFINITY};
    g_autofree uint8_t *seen_in = wm_new(uint8_t, events->sequence_count); /* a bit a split */
    for (int32_t e = 0; e < events->count; e++) {
        int split = events->split ? events->split[e] : WM_TRAIN;
        part *own = &parts[split];
        own->event_count++;
        own->sequences += !(seen_in[events->sequence[e]] >> split & 1);
        seen_in[events->sequence[e]] |= 1 << split;
        if (events->time) {
            own->earliest = MIN(own->earliest, events->time[e]);
            own->latest = MAX(own->latest, events->time[e]);
        }
    }
}

static void note_part(const wm_events *events, const char *name, const part *own) {
    char earliest[WM_TIME_TEXT], latest[WM_TIME_TEXT];
    g_autofree char *span =
        events->time ? g_strdup_printf(", %s to %s", wm_time_print(own->earliest, earliest),
                                       wm_time_print(own->latest, latest))
                     : NULL;
    wm_note("%s: %d events in %d %s%s", name, own->event_count, own->sequences,
            events->domain == WM_CASCADES ? "cascades"
            : events->has_trips           ? "trips"
                                          : "sequences",
            span ?: "");
}

static void note_overlap(const wm_events *events, const part parts[3]) {
    double training_ends = parts[WM_TRAIN].latest;
    int32_t early = 0;
    WM_SHARED_FOR (e, events->count, reduction(+ : early))
        early += (events->split[e] == WM_TEST) & (events->time[e] < training_ends);
    if (early)
        wm_note("the splits overlap in time: training runs %.1f days past the first test event, "
                "and past %.1f%% of them; --split-by cutoff, the default, gives a true "
                "forecast",
                (training_ends - parts[WM_TEST].earliest) / 86400,
                100.0 * early / parts[WM_TEST].event_count);
}

static void note_catalogue(const wm_events *events) {
    int32_t unplaced = 0, unclassed = 0;
    for (int32_t i = 0; i < events->items.names.count; i++) {
        unplaced += events->position && events->position[i] == WM_NOWHERE;
        unclassed += events->category && events->category[i] < 0;
    }
    if (unplaced)
        wm_note("venues with no coordinates: %d", unplaced);
    if (unclassed)
        wm_note("venues with no category: %d", unclassed);
}

static void note_eventless_users(const wm_events *events) {
    g_autofree bool *posts = wm_new(bool, events->items.names.count);
    int32_t eventless = events->items.names.count;
    for (int32_t e = 0; e < events->count; e++) {
        eventless -= !posts[events->item[e]];
        posts[events->item[e]] = true;
    }
    if (eventless)
        wm_note("users with links and no events: %d", eventless);
}

void wm_summarise_events(const wm_events *events) {
    static const char *const IF_EMPTY[] = {
        "the split leaves no training data, so seqtrain will have nothing to learn from",
        "the split leaves no validation data; seqtrain will hold out some of the training data",
        "the split leaves no test data, so rank will have no test queries"};
    if (events->domain == WM_CASCADES)
        wm_note("kept %d events: %d cascades, %d users", events->count, events->actors.names.count,
                events->items.names.count);
    else
        wm_note("kept %d check-ins: %d %s, %d venues", events->count, events->actors.names.count,
                events->anonymous ? "trips of unknown users" : "users", events->items.names.count);
    (events->domain == WM_CASCADES ? note_eventless_users : note_catalogue)(events);
    if (!events->time && !events->unordered)
        wm_note("there are no times, so the order is that of the rows");
    part parts[3];
    measure(events, parts);
    for (int split = WM_TRAIN; split <= (events->split ? WM_TEST : WM_TRAIN); split++)
        if (parts[split].event_count)
            note_part(events, events->split ? wm_split_name(split) : "unsplit", &parts[split]);
        else
            wm_note("%s", IF_EMPTY[split]);
    if (events->split && events->time)
        note_overlap(events, parts);
}
