/* For each group of features, a fact about a trip's owner. None tells of anyone else's visits. */
#include "model/blend/link/features.h"

#include "model/blend/words.h"

enum { RECENT_DAYS = 7, LATEST_EVENTS = 20, VENUES_MEASURED = 32 };

/* The user's events that are read: those around the trip, or without times the latest. */
typedef struct {
    const wm_event *first, *next, *end; /* `next` is the first that is not before the trip */
    wm_count none;                      /* where a count of them starts */
} record;

static record record_of(const wm_facts *facts, int32_t user) {
    wm_history all = wm_view_history(facts->view, user);
    int32_t next = facts->log->timed
                       ? wm_count_before(all.at, all.count, facts->question->events.at->time)
                       : all.count;
    wm_range read = wm_range_around(all.count, next, WM_FACT_EVENTS);
    return (record){all.at + read.first,
                    all.at + next,
                    all.at + read.end,
                    {0, all.count > WM_FACT_EVENTS || facts->more_items}};
}

static bool is_on_trip(const wm_facts *facts, int32_t venue) {
    return wm_tally_find(&facts->items, venue) >= 0;
}

/* Fills facts->spare with the visits to each venue. */
static void count_visits(wm_facts *facts, record own) {
    wm_tally_reset(&facts->spare);
    for (const wm_event *e = own.first; e < own.end; e++)
        wm_tally_add(&facts->spare, e->item, 1);
}

static wm_words trip_venues(const wm_facts *facts) {
    return wm_count_words((wm_count){facts->items.count, facts->more_items}, "venue");
}

static char *say_size(wm_facts *facts, int32_t user) {
    wm_count trips = {wm_popularity_count(&facts->view->popularity, user)};
    return wm_say_count("has made ", trips, "trip", "");
}

static char *say_venues(wm_facts *facts, int32_t user) {
    record own = record_of(facts, user);
    wm_count venues = own.none, visits = own.none, alone = own.none;
    count_visits(facts, own);
    for (int32_t i = 0; i < facts->items.count; i++) {
        int32_t venue = facts->items.id[i], count = (int32_t)wm_tally_get(&facts->spare, venue);
        venues.number += count > 0;
        visits.number += count;
        alone.number += count > 0 && count == facts->log->by_item[venue].count;
    }
    if (!venues.number)
        return NULL;
    return g_strdup_printf("has been to %s of the trip's %s, %s in all%s%s",
                           wm_number_words(venues).text, trip_venues(facts).text,
                           wm_count_words(visits, "time").text,
                           alone.number ? ", and is the only known visitor of " : "",
                           alone.number ? wm_number_words(alone).text : "");
}

static char *say_hours_there(wm_facts *facts, int32_t user) {
    record own = record_of(facts, user);
    wm_count visits = own.none;
    for (const wm_event *e = own.first; facts->log->timed && e < own.end; e++) {
        const uint32_t *hours = wm_tally_peek(&facts->items, e->item);
        visits.number += (*hours >> e->minute / 60 & 1) != 0;
    }
    return wm_say_count("has been to the trip's venues ", visits, "time",
                        " in the same hour of the day");
}

static char *say_lately_there(wm_facts *facts, int32_t user) {
    record own = record_of(facts, user);
    if (!facts->log->timed) {
        int32_t latest = (int32_t)MIN(own.end - own.first, LATEST_EVENTS);
        wm_count visits = {0, facts->more_items};
        for (const wm_event *e = own.end - latest; e < own.end; e++)
            visits.number += is_on_trip(facts, e->item);
        return visits.number ? g_strdup_printf("was at the trip's venues for %s of their latest %s",
                                               wm_number_words(visits).text,
                                               wm_exact_words(latest, "check-in").text)
                             : NULL;
    }
    double from = facts->question->events.at->time - RECENT_DAYS * 86400.0;
    double to = wm_latest_event(facts->question)->time + RECENT_DAYS * 86400.0;
    wm_count visits = own.none;
    for (const wm_event *e = own.first; e < own.end; e++)
        visits.number += e->time >= from && e->time <= to && is_on_trip(facts, e->item);
    return visits.number ? g_strdup_printf("was at the trip's venues %s within %d days of it",
                                           wm_count_words(visits, "time").text, RECENT_DAYS)
                         : NULL;
}

/* The move to an event from the one before, as a number; -1 unless both are at the trip's venues.
 */
static int32_t move_to(const wm_facts *facts, const wm_event *e) {
    int32_t from = wm_tally_find(&facts->items, e[-1].item);
    int32_t to = wm_tally_find(&facts->items, e->item);
    return from < 0 || to < 0 || from == to ? -1 : from * WM_FACT_ITEMS + to;
}

static char *say_route(wm_facts *facts, int32_t user) {
    wm_history trip = wm_latest_events(facts->question->events);
    int32_t moves[WM_FACT_EVENTS], count = 0;
    for (int32_t i = 1; i < trip.count; i++) {
        moves[count] = move_to(facts, &trip.at[i]);
        count += moves[count] >= 0;
    }
    wm_sort_numbers(moves, count);
    record own = record_of(facts, user);
    wm_count repeated = own.none, begun = own.none;
    for (const wm_event *e = own.first; e < own.end; e++) {
        repeated.number +=
            e > own.first && e[-1].trip == e->trip && wm_list_has(moves, count, move_to(facts, e));
        begun.number += e->opens_trip && e->item == facts->question->events.at->item;
    }
    return wm_say_count("has made the trip's moves from venue to venue ", repeated, "time", "")
               ?: wm_say_count("has begun ", begun, "trip", " at the same venue");
}

static char *say_places(wm_facts *facts, int32_t user) {
    if (!facts->log->items.lat)
        return NULL;
    record own = record_of(facts, user);
    wm_count near = {0, own.none.or_more || facts->items.count > VENUES_MEASURED};
    count_visits(facts, own);
    for (int32_t i = 0; i < MIN(facts->items.count, VENUES_MEASURED); i++)
        near.number += isfinite(wm_metres_to_nearest(facts->log, facts->items.id[i], &facts->spare,
                                                     WM_NEXT_DOOR_METRES));
    if (!near.number)
        return NULL;
    return g_strdup_printf("has been within %.0f m of %s of the trip's %s", WM_NEXT_DOOR_METRES,
                           wm_number_words(near).text, trip_venues(facts).text);
}

static char *say_lately_near(wm_facts *facts, int32_t user) {
    record own = record_of(facts, user);
    if (own.next == own.first)
        return NULL;
    double metres = wm_metres_apart(facts->log, own.next[-1].item, facts->question->events.at->item,
                                    WM_NEAR_METRES);
    return wm_say_within(facts->log->timed ? "before the trip, last checked in "
                                           : "last checked in ",
                         metres, "its first venue");
}

static char *say_dates(wm_facts *facts, int32_t user) {
    if (!facts->log->timed)
        return NULL;
    record own = record_of(facts, user);
    double began = facts->question->events.at->time, ended = wm_latest_event(facts->question)->time;
    double before = own.next > own.first ? began - own.next[-1].time : INFINITY;
    double after = own.next < own.end ? own.next->time - ended : INFINITY;
    if (after <= 0 || MIN(before, after) > RECENT_DAYS * 86400.0)
        return NULL;
    return g_strdup_printf("checked in %s %s the trip", wm_duration_words(MIN(before, after)).text,
                           before <= after ? "before" : "after");
}

/* In the trip's categories, or else in its hours. */
static char *say_style(wm_facts *facts, int32_t user) {
    enum { RAREST = 10 }; /* one check-in in so many */
    const wm_catalogue *items = &facts->log->items;
    uint32_t hours = 0;
    wm_tally_reset(&facts->spare);
    for (int32_t i = 0; i < facts->items.count; i++) {
        hours |= *(const uint32_t *)wm_tally_row(&facts->items, i);
        if (wm_category_of(items, facts->items.id[i]) >= 0)
            wm_tally_touch(&facts->spare, items->category[facts->items.id[i]]);
    }
    record own = record_of(facts, user);
    wm_count alike = own.none, then = own.none;
    for (const wm_event *e = own.first; e < own.end; e++) {
        int32_t category = wm_category_of(items, e->item);
        alike.number += category >= 0 && wm_tally_find(&facts->spare, category) >= 0;
        then.number += facts->log->timed && hours >> e->minute / 60 & 1;
    }
    int32_t read = (int32_t)(own.end - own.first);
    bool by_category = alike.number && alike.number * RAREST >= read;
    if (!by_category && !wm_is_habit(then.number, read, __builtin_popcount(hours)))
        return NULL;
    return g_strdup_printf("made %s of their %s in the trip's %s",
                           wm_number_words(by_category ? alike : then).text,
                           wm_exact_words(facts->view->lengths[user], "check-in").text,
                           by_category ? "categories" : "hours of the day");
}

const wm_reason WM_LINK_REASONS[] = {{"size", say_size},
                                     {"venues", say_venues},
                                     {"hours_there", say_hours_there},
                                     {"lately_there", say_lately_there},
                                     {"route", say_route},
                                     {"places", say_places},
                                     {"lately_near", say_lately_near},
                                     {"dates", say_dates},
                                     {"style", say_style},
                                     {0}};
