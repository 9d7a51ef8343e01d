/* What a user's own latest events say of the next venue. A visit counts for less as it ages: by
 * days, or without times by events. */
#pragma once

#include "base/tally.h"
#include "log/question.h"
#include "model/blend/places.h"

/* Where a query stands. */
typedef struct {
    const wm_question *question;
    const wm_log *log;
    const wm_xyz *places;         /* [items] */
    const wm_event *first, *last; /* that are read */
    int32_t venue, previous;      /* of the last event and the one before it, or -1 */
    int32_t category;             /* of `venue`, or -1 */
    wm_week_time left, now;       /* at the last event, and at the query's moment */
    float wait;                   /* hours between them */
} wm_venue_query;

wm_venue_query wm_venue_query_of(const wm_question *question, const wm_log *log,
                                 const wm_xyz *places);

/* Sums over the visits to one venue. features.h describes each as a share. */
typedef struct {
    float visit, month, week, day, latest;
    float move, move_hour, move_path, move_wait, soon_after, before_here;
    float from_nearby, from_category, same_role, same_wait;
    float next_up, from_hour, from_weekday, hour, minute, day_type, weekday;
} wm_habit_sums;

typedef struct {
    wm_habit_sums sums;
    /* Days, from the last visit, the one before it and the first. */
    float since_last, since_second, since_first;
    float events_since, in_this_trip, today, repeats; /* `repeats`: soon after another visit */
    float moves;                                      /* from here, as a plain count */
} wm_habit;

typedef struct {
    float visits, moves, hour, today;
} wm_category_habit;

typedef struct {
    wm_habit_sums sums;
    wm_category_habit categories;
    float moves, lately_new, new_from_here, trip_length;
} wm_habit_totals;

/* Adds to untouched tallies: of wm_habit over the items, and of wm_category_habit over the
 * categories. */
wm_habit_totals wm_count_habits(const wm_venue_query *q, wm_tally *venues, wm_tally *categories);

/* Each sum as a share of its total. */
wm_habit_sums wm_habit_shares(const wm_habit_sums *own, const wm_habit_sums *totals);
