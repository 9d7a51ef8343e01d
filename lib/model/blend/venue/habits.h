/* What a user's own latest events say of the next venue. All of it comes from the table that is
 * asked about. A visit counts for less as it ages: by days, or without times by events. */
#pragma once

#include "base/tally.h"
#include "model/blend/past.h"

/* Where a query stands. */
typedef struct {
    int32_t first, last;     /* the events that are read */
    int32_t venue, previous; /* of the last event and the one before it, or -1 */
    int32_t category;        /* of `venue`, or -1 */
    bool continues, opens;   /* the trip of the last event, or a new one; neither if unknown */
    bool timed;              /* the query's own time is known */
    double now;              /* that time, or else the last event's */
    wm_clock left, clock;    /* at the last event, and `now` */
    float wait;              /* hours from the last event to `now` */
} wm_moment;

/* `clocks` is [data's events]. The query's actor must have an earlier event. */
wm_moment wm_moment_of(const wm_past *past, const wm_clock *clocks, const wm_query *query);

/* Sums over the visits to one venue, each of which is also worth knowing as a share of all. */
typedef struct {
    struct {
        float all, month, week, day, latest; /* by ever shorter memories */
    } visits;
    struct {
        float from_here, at_this_hour, same_way_in, within_three, to_here, same_wait;
    } moves;
    struct {
        float from_nearby, from_category, same_role, after_same_wait;
    } like_moves;
    struct {
        float next_up, from_this_hour, from_this_weekday, at_this_hour, at_this_minute;
        float on_such_a_day, on_this_weekday;
    } hours;
} wm_habit_sums;

typedef struct {
    wm_habit_sums sums;
    /* Days, from the last visit, the one before it and the first. */
    float since_last, since_second, since_first;
    float events_since, in_this_trip, today, repeats; /* `repeats`: soon after another visit */
    float moves_from_here;                            /* a plain count */
} wm_habit;

typedef struct {
    float visits, next, at_this_hour, today;
} wm_taste; /* for a category */

typedef struct {
    wm_habit_sums sums;
    wm_taste taste;
    float moves_from_here, lately_new, new_from_here, trip_length;
} wm_habit_totals;

/* Adds to untouched tallies: of wm_habit over the items, and of wm_taste over the categories. */
wm_habit_totals wm_count_habits(const wm_past *past, const wm_clock *clocks, const wm_moment *m,
                                wm_tally *venues, wm_tally *categories);

/* Each sum as a share of its total. */
wm_habit_sums wm_habit_shares(const wm_habit_sums *own, const wm_habit_sums *totals);
