/* The events on their way from tables to a dataset, as columns that each stage changes in place. */
#pragma once

#include "data/dataset.h"
#include "data/vocabulary.h"

enum { WM_EVENT_LIMIT = 2000000000 };

/* Latitude and longitude in steps of 1e-7 degrees, about a centimetre: one number to compare, and
 * the same however many further digits a program wrote. */
typedef uint64_t wm_position;
#define WM_NOWHERE UINT64_MAX

static inline wm_position wm_position_of(double lat, double lon) {
    return (uint64_t)(llrint(lat * 1e7) + 900000000) << 32 |
           (uint64_t)(llrint(lon * 1e7) + 1800000000);
}

static inline double wm_position_lat(wm_position position) {
    return position == WM_NOWHERE ? NAN : (double)((int64_t)(position >> 32) - 900000000) / 1e7;
}

static inline double wm_position_lon(wm_position position) {
    return position == WM_NOWHERE ? NAN : (double)((int64_t)(uint32_t)position - 1800000000) / 1e7;
}

/* Empty when zeroed. It owns every array; a column that the tables lack is NULL. */
typedef struct {
    wm_domain domain;
    bool anonymous, has_trips, unordered;
    wm_vocabulary actors, items, trips, categories;

    int32_t count;
    int32_t *actor, *item, *trip, *parent;
    double *time;
    int16_t *offset;
    uint8_t *split;
    int32_t *row; /* the place in the files, where there are no times to give the order */

    /* One for each event as read, and one for each item once the catalogue is made. */
    wm_position *position;
    int32_t *category;

    bool *eventless; /* [items] kept though they never had an event; NULL if there are none */

    int32_t *sequence, sequence_count; /* set by cutting */
} wm_events;

/* Makes event order[i] event i. */
void wm_events_reorder(wm_events *events, const int32_t *order);

/* Returns how many were dropped. */
int32_t wm_events_drop(wm_events *events, const bool *dropped);

/* Numbers every vocabulary in name order. */
bool wm_events_sort_names(wm_events *events, GError **error);

/* Orders the events by actor and time, and otherwise leaves them as they were. */
void wm_events_sort(wm_events *events);

/* Makes items of these sorted names, and marks as eventless those that no event has. It is for
 * cascades, whose items have nothing but names. */
bool wm_events_add_items(wm_events *events, wm_names added, GError **error);

/* Forgets the actors, items and categories that no event has, but for the eventless items. */
void wm_events_drop_unused_names(wm_events *events);

/* Each event's user, and their names: the actors of check-ins, and the items of cascades. */
static inline const int32_t *wm_events_user(const wm_events *events) {
    return events->domain == WM_CASCADES ? events->item : events->actor;
}

static inline wm_names wm_events_users(const wm_events *events) {
    return events->domain == WM_CASCADES ? events->items.names : events->actors.names;
}

/* Once events are sorted. */
static inline bool wm_events_starts_actor(const wm_events *events, int32_t event) {
    return !event || events->actor[event] != events->actor[event - 1];
}

/* [actors + 1]: where each actor's events start, once they are sorted. The caller frees it. */
int32_t *wm_events_actor_starts(const wm_events *events);

void wm_events_clear(wm_events *events);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(wm_events, wm_events_clear)
