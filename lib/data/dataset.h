/* The one data model. An event is (actor, item, time); a sequence is a run of one actor's events.
 * For check-ins the actor is a user, the item a venue and a sequence a trip. For cascades the actor
 * is a message, the item a user, and each actor has one sequence.
 *
 * A dataset is a view: its arrays are borrowed from a section, and it may be copied by value. */
#pragma once

#include "stream/section.h"

#include <math.h>

typedef enum { WM_CHECKINS, WM_CASCADES } wm_domain;
typedef enum { WM_TRAIN, WM_VALID, WM_TEST } wm_split;

static inline const char *wm_domain_name(wm_domain domain) {
    return domain == WM_CHECKINS ? "check-ins" : "cascades";
}

static inline const char *wm_split_name(wm_split split) {
    return (const char *[]){"train", "valid", "test"}[split];
}

/* No time is further from 1970, in seconds, and no local time further from UTC, in minutes. */
#define WM_TIME_LIMIT 1e12
enum { WM_OFFSET_LIMIT = 24 * 60 };

#define WM_EARTH_RADIUS 6371004.0 /* metres */

/* What is known of the items before any event. */
typedef struct {
    wm_names names;
    const double *lat, *lon; /* [items] degrees, NaN where unknown; NULL if none is known */
    const int32_t *category; /* [items] -1 where unknown; NULL if none is known */
    wm_names categories;
} wm_catalogue;

typedef struct {
    wm_section *section;
    wm_domain domain;
    bool is_split;  /* if not, every event is WM_TRAIN */
    bool has_trips; /* false where each actor is simply one sequence */
    bool anonymous; /* no users were given: each trip is its own actor, named after it */
    bool unordered; /* no times, and rows sorted by venue: the events are in a random order */
    wm_names actors;
    wm_catalogue items;

    /* Events are in order of actor, then time, then place in the file. So the events before e,
     * from actor_start[actor[e]] on, are all of its actor's past and nothing later. */
    int32_t event_count;
    const int32_t *actor_start; /* [actors + 1] */
    const int32_t *actor, *item, *sequence;
    const double *time;    /* seconds since 1970 in UTC; NULL if there are no times */
    const int16_t *offset; /* minutes from UTC to local time; NULL exactly if `time` is */
    const uint8_t *split;  /* wm_split. A trip lies in one split; other sequences may not */
    const int32_t *parent; /* the item that a repost came from, or -1; NULL without the column */

    /* Each sequence's events, in order; none is empty. Sequences are in order of their first
     * event. An actor's trips may interleave. */
    wm_sparse sequences;
    wm_names trip_names; /* [sequences] as the table gave them, in no order; count 0 if cut here */

    /* Over users (actors for check-ins, items for cascades): row u lists, sorted, those whom u
     * follows. Friends follow each other. `start` is NULL if no links were given. */
    wm_sparse links;

    /* How this relates to a model's vocabularies; see data/align.h. As opened, it is its own. */
    const int32_t *known_actor; /* [actors] the model's number for each actor, or -1 */
    int32_t known_items;        /* items from this number on are new to the model */
    int32_t known_categories;   /* likewise */
} wm_dataset;

/* Checks all that the comments above promise, and that every actor has an event. */
bool wm_dataset_open(wm_section *section, wm_dataset *data, GError **error);

/* The catalogue's fields, which models store too. Check the section after getting. */
void wm_put_catalogue(wm_section *section, const wm_catalogue *items);
wm_catalogue wm_get_catalogue(wm_section *section);

/* The same events with the latest tenth of training turned into validation: whole trips of each
 * user, whole cascades, or each user's last events where there are no trips. Of a large log of
 * check-ins, only some users give theirs. False, with
 * `*held_out` a plain copy, if there is too little for that. The section keeps the new array. */
bool wm_dataset_hold_out(const wm_dataset *data, wm_dataset *held_out);

/* The same events, all of them for training. The section keeps the new array. */
wm_dataset wm_dataset_unsplit(const wm_dataset *data);

/* The training events alone. An actor may then have none, and `sequences` is absent. The keeper
 * owns the new arrays. */
wm_dataset wm_dataset_training_only(const wm_dataset *data, wm_keeper *kept);

/* All but the test events. An actor may then have none, and trips have no names. The keeper owns
 * the new arrays. */
wm_dataset wm_dataset_without_test(const wm_dataset *data, wm_keeper *kept);

/* The time of the last training event, or -infinity. The dataset has times. */
double wm_dataset_training_end(const wm_dataset *data);

/* Row a lists actor a's events in the split. The caller clears it. */
wm_sparse wm_dataset_events_in(const wm_dataset *data, wm_split split);

/* Row a lists, sorted, the distinct items of actor a's training events, weighted by their number.
 * The caller clears it. */
wm_sparse wm_dataset_visits(const wm_dataset *data);

/* In users' words. */
static inline const char *wm_actor_word(const wm_dataset *data) {
    return data->domain == WM_CASCADES ? "cascade" : data->anonymous ? "trip" : "user";
}

static inline const char *wm_item_word(const wm_dataset *data) {
    return data->domain == WM_CASCADES ? "user" : "venue";
}

static inline bool wm_has_position(const wm_catalogue *items, int32_t item) {
    return items->lat && !isnan(items->lat[item]);
}

/* -1 if it is not known. */
static inline int32_t wm_category_of(const wm_catalogue *items, int32_t item) {
    return items->category ? items->category[item] : -1;
}

static inline double wm_local_time(const wm_dataset *data, int32_t event) {
    return data->time[event] + 60.0 * data->offset[event];
}

/* In [0, 24), with its fraction. */
static inline double wm_hour_of_day(double local_time) {
    return fmin(local_time / 3600 - 24 * floor(local_time / 86400), 24 - 1e-9);
}

/* Monday is 0. */
static inline int wm_weekday(double local_time) {
    double day = floor(local_time / 86400) + 3;
    return (int)(day - 7 * floor(day / 7));
}
