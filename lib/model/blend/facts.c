#include "model/blend/facts.h"

#include "graph/sphere.h"

wm_facts *wm_facts_new(const wm_log *log) {
    wm_facts facts = {
        .log = log,
        .items = wm_tally_new(log->items.names.count, 1),
        .others = wm_tally_new(log->actors, 1),
        .overlaps = wm_tally_new(log->actors, WM_FLOATS(wm_item_set)),
        .spare = wm_tally_new(MAX(log->items.names.count, log->items.categories.count), 1)};
    return wm_copy(&facts, 1, sizeof facts);
}

void wm_facts_free(wm_facts *facts) {
    if (!facts)
        return;
    wm_tally_clear(&facts->items);
    wm_tally_clear(&facts->others);
    wm_tally_clear(&facts->overlaps);
    wm_tally_clear(&facts->spare);
    free(facts);
}

void wm_facts_start(wm_facts *facts, const wm_view *view, const wm_question *question,
                    int32_t least) {
    facts->view = view;
    facts->question = question;
    facts->least = MAX(least, 1);
    facts->has_overlaps = facts->more_overlaps = false;
    wm_tally_reset(&facts->items);
    wm_history own = wm_latest_events(question->events);
    int32_t read = 0;
    for (; read < own.count && facts->items.count < WM_FACT_ITEMS; read++) {
        const wm_event *e = &own.at[own.count - 1 - read];
        *(uint32_t *)wm_tally_touch(&facts->items, e->item) |= 1U << e->minute / 60;
    }
    facts->more_items = read < question->events.count;
}

wm_occurrences wm_occurrences_between(const wm_facts *facts, int32_t item, double from, double to) {
    wm_occurrences all = wm_view_occurrences(facts->view, item);
    int32_t end = wm_count_before(all.at, all.count, nextafter(to, INFINITY));
    int32_t first = wm_count_before(all.at, end, from);
    return (wm_occurrences){all.at + first, end - first};
}

wm_count wm_find_others(wm_facts *facts, wm_occurrences events) {
    wm_occurrences read = wm_latest_occurrences(events);
    wm_tally_reset(&facts->others);
    for (int32_t i = 0; i < read.count; i++)
        if (wm_is_other(facts, read.at[i].id.actor))
            wm_tally_touch(&facts->others, read.at[i].id.actor);
    return (wm_count){facts->others.count, read.count < events.count};
}

static void find_overlaps(wm_facts *facts) {
    wm_tally_reset(&facts->overlaps);
    facts->has_overlaps = true;
    int32_t place = 0;
    for (int32_t done = 0; place < facts->items.count && done < WM_FACT_OVERLAP_EVENTS; place++) {
        wm_occurrences all = wm_view_occurrences(facts->view, facts->items.id[place]);
        wm_occurrences read = wm_latest_occurrences(all);
        for (int32_t i = 0; i < read.count; i++) {
            wm_item_set *set = wm_tally_touch(&facts->overlaps, read.at[i].id.actor);
            set->words[place / 32] |= 1U << place % 32;
        }
        facts->more_overlaps |= read.count < all.count;
        done += read.count;
    }
    facts->more_overlaps |= facts->more_items || place < facts->items.count;
}

wm_item_set wm_overlap_with(wm_facts *facts, int32_t actor, int32_t except) {
    if (!facts->has_overlaps)
        find_overlaps(facts);
    wm_item_set set = *(const wm_item_set *)wm_tally_peek(&facts->overlaps, actor);
    int32_t place = wm_tally_find(&facts->items, except);
    if (place >= 0)
        set.words[place / 32] &= ~(1U << place % 32);
    return set;
}

wm_count wm_count_similar(wm_facts *facts, int32_t item, int32_t shared) {
    wm_count others = wm_find_others(facts, wm_view_occurrences(facts->view, item));
    int32_t similar = 0;
    for (int32_t i = 0; i < others.number; i++) {
        wm_item_set set = wm_overlap_with(facts, facts->others.id[i], item);
        int32_t size = 0;
        for (int32_t word = 0; word * 32 < facts->items.count && size < shared; word++)
            size += __builtin_popcount(set.words[word]);
        similar += size >= shared;
    }
    return (wm_count){similar, others.or_more || facts->more_overlaps};
}

double wm_metres_apart(const wm_log *log, int32_t from, int32_t to, double most) {
    const double *lat = log->items.lat, *lon = log->items.lon;
    /* Latitude alone rules out most pairs, and unknown places. */
    if (!lat || !(fabs(lat[from] - lat[to]) * (WM_EARTH_RADIUS * G_PI / 180) <= most))
        return INFINITY;
    double metres =
        wm_metres_between(wm_point_at(lat[from], lon[from]), wm_point_at(lat[to], lon[to]));
    return metres <= most ? metres : INFINITY;
}

double wm_metres_to_nearest(const wm_log *log, int32_t from, const wm_tally *venues, double most) {
    double nearest = INFINITY;
    for (int32_t i = 0; i < venues->count; i++)
        nearest = fmin(nearest, wm_metres_apart(log, from, venues->id[i], MIN(most, nearest)));
    return nearest;
}

wm_hours wm_hours_of_question(const wm_question *question) {
    double hour = wm_hour_of_day(question->now + 60.0 * question->offset);
    return question->known_time ? (wm_hours){(int)(hour + 23.5) % 24, 2} : (wm_hours){(int)hour, 3};
}
