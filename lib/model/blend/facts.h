/* What reasons are made from. Features are windowed and approximate, so a reason reads none: it
 * counts for itself, in the view and the question.
 *
 * A reason may tell of whoever is asked about, and of the person whom the answer names. Anyone else
 * appears only in a count of at least `least` people. */
#pragma once

#include "base/sort.h"
#include "base/tally.h"
#include "log/question.h"
#include "log/view.h"

/* These bound a reason's cost. One that meets a bound says "or more", or names its window. */
enum {
    WM_FACT_EVENTS = 2048, /* of one actor or item */
    WM_FACT_ITEMS = 512,   /* distinct ones of the question */
    WM_FACT_OVERLAP_EVENTS = 1 << 17,
};

#define WM_NEAR_METRES 2000.0
#define WM_NEXT_DOOR_METRES 500.0

typedef struct {
    int32_t number;
    bool or_more; /* not everything was read */
} wm_count;

/* A bit for each place in wm_facts.items. */
typedef struct {
    uint32_t words[WM_FACT_ITEMS / 32];
} wm_item_set;

/* One caller's. */
typedef struct wm_facts {
    const wm_log *log;
    const wm_view *view;
    const wm_question *question;
    int32_t least;

    /* The question's distinct items, latest first, each with a uint32_t: a bit for each hour of the
     * day at which it came. */
    wm_tally items;
    bool more_items;

    wm_tally others;   /* over the actors; see wm_find_others */
    wm_tally overlaps; /* over the actors; see wm_overlap_with */
    bool has_overlaps, more_overlaps;
    wm_tally spare; /* over the items or the categories, for one reason's use */
} wm_facts;

wm_facts *wm_facts_new(const wm_log *log);
void wm_facts_free(wm_facts *facts);

/* Turns to another query. Its view and question must outlast their use. */
void wm_facts_start(wm_facts *facts, const wm_view *view, const wm_question *question,
                    int32_t least);

/* A count of other people, or 0 if they are too few to speak of. */
static inline wm_count wm_if_enough(const wm_facts *facts, wm_count people) {
    return people.number >= facts->least ? people : (wm_count){0};
}

/* Unsigned trips may all be one person's, so they count as nobody. */
static inline bool wm_is_other(const wm_facts *facts, int32_t actor) {
    return actor != facts->question->actor &&
           actor < facts->log->actors - facts->log->unsigned_trips;
}

static inline bool wm_follows(const wm_log *log, int32_t user, int32_t other) {
    return wm_list_has(wm_sparse_row(log->links, user), wm_sparse_length(log->links, user), other);
}

static inline wm_history wm_latest_events(wm_history all) {
    int32_t count = MIN(all.count, WM_FACT_EVENTS);
    return (wm_history){all.at + all.count - count, count};
}

static inline wm_occurrences wm_latest_occurrences(wm_occurrences all) {
    int32_t count = MIN(all.count, WM_FACT_EVENTS);
    return (wm_occurrences){all.at + all.count - count, count};
}

/* An item's events from one time to another, both included. */
wm_occurrences wm_occurrences_between(const wm_facts *facts, int32_t item, double from, double to);

/* Fills facts->others with the other actors of some events, and counts them. */
wm_count wm_find_others(wm_facts *facts, wm_occurrences events);

/* The question's items that another actor has too, leaving out the item `except`. It sets
 * facts->more_overlaps. */
wm_item_set wm_overlap_with(wm_facts *facts, int32_t actor, int32_t except);

/* The other actors of an item who have at least `shared` more of the question's items. */
wm_count wm_count_similar(wm_facts *facts, int32_t item, int32_t shared);

/* Between two venues; infinity if it is over `most`, or if either's place is unknown. */
double wm_metres_apart(const wm_log *log, int32_t from, int32_t to, double most);

/* The same, to the nearest of a tally's venues. */
double wm_metres_to_nearest(const wm_log *log, int32_t from, const wm_tally *venues, double most);

/* Some whole hours of the local day, which may run past midnight. */
typedef struct {
    int first, count;
} wm_hours;

/* Those around the event's time if that is known, and otherwise from the query's moment on. */
wm_hours wm_hours_of_question(const wm_question *question);

static inline bool wm_is_in_hours(const wm_event *event, wm_hours hours) {
    return (event->minute / 60 - hours.first + 24) % 24 < hours.count;
}

/* Whether `some` of `all` events are a habit: several, and more than chance gives so many hours. */
static inline bool wm_is_habit(int32_t some, int32_t all, int hours) {
    return some >= 2 && some * 24 > all * hours;
}
