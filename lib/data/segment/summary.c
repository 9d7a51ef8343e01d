#include "base/progress.h"
#include "data/segment/stages.h"

typedef struct {
    int32_t events, sequences;
    double earliest, latest;
} part;

static void measure(const wm_events *log, part parts[3]) {
    for (int split = WM_TRAIN; split <= WM_TEST; split++)
        parts[split] = (part){0, 0, INFINITY, -INFINITY};
    g_autofree uint8_t *seen_in = wm_new(uint8_t, log->sequence_count); /* a bit a split */
    for (int32_t e = 0; e < log->count; e++) {
        int split = log->split ? log->split[e] : WM_TRAIN;
        part *own = &parts[split];
        own->events++;
        own->sequences += !(seen_in[log->sequence[e]] >> split & 1);
        seen_in[log->sequence[e]] |= 1 << split;
        if (log->time) {
            own->earliest = MIN(own->earliest, log->time[e]);
            own->latest = MAX(own->latest, log->time[e]);
        }
    }
}

static void note_part(const wm_events *log, const char *name, const part *own) {
    char earliest[WM_TIME_TEXT], latest[WM_TIME_TEXT];
    g_autofree char *span =
        log->time ? g_strdup_printf(", %s to %s", wm_time_print(own->earliest, earliest),
                                    wm_time_print(own->latest, latest))
                  : NULL;
    wm_note("%s: %d events in %d %s%s", name, own->events, own->sequences,
            log->domain == WM_CASCADES ? "cascades"
            : log->has_trips           ? "trips"
                                       : "sequences",
            span ?: "");
}

static void note_overlap(const wm_events *log, const part parts[3]) {
    double training_ends = parts[WM_TRAIN].latest;
    int32_t early = 0;
    WM_SHARED_FOR (e, log->count, reduction(+ : early))
        early += (log->split[e] == WM_TEST) & (log->time[e] < training_ends);
    if (early)
        wm_note("the splits overlap in time: training runs %.1f days past the first test event, "
                "and past %.1f%% of them; --split-at gives a true forecast",
                (training_ends - parts[WM_TEST].earliest) / 86400,
                100.0 * early / parts[WM_TEST].events);
}

static void note_catalogue(const wm_events *log) {
    int32_t unplaced = 0, unclassed = 0;
    for (int32_t i = 0; i < log->items.names.count; i++) {
        unplaced += log->position && log->position[i] == WM_NOWHERE;
        unclassed += log->category && log->category[i] < 0;
    }
    if (unplaced)
        wm_note("venues with no coordinates: %d", unplaced);
    if (unclassed)
        wm_note("venues with no category: %d", unclassed);
}

void wm_summarise_events(const wm_events *log) {
    static const char *const IF_EMPTY[] = {
        "the split leaves no training data, so seqtrain will have nothing to learn from",
        "the split leaves no validation data; seqtrain will hold out some of the training data",
        "the split leaves no test data, so rank will have no test queries"};
    if (log->domain == WM_CASCADES)
        wm_note("kept %d events: %d cascades, %d users", log->count, log->actors.names.count,
                log->items.names.count);
    else
        wm_note("kept %d check-ins: %d %s, %d venues", log->count, log->actors.names.count,
                log->anonymous ? "trips of unknown users" : "users", log->items.names.count);
    note_catalogue(log);
    if (!log->time)
        wm_note("there are no times, so the order is that of the rows");
    part parts[3];
    measure(log, parts);
    for (int split = WM_TRAIN; split <= (log->split ? WM_TEST : WM_TRAIN); split++)
        if (parts[split].events)
            note_part(log, log->split ? wm_split_name(split) : "unsplit", &parts[split]);
        else
            wm_note("%s", IF_EMPTY[split]);
    if (log->split && log->time)
        note_overlap(log, parts);
}
