/* What is weighed about a venue, as a user's next. */
#pragma once

#include "model/blend/task.h"
#include "model/blend/venue/crowd.h"

enum { WM_STEPS_A_DAY = 96 }; /* shorter times are hardly told apart */

typedef struct {
    float events, variety, lately_new, new_from_here, trip_length, today;
    float continues, opens, has_clock, timed, wait, last_gap, last_step;
    float visits_here, repeats_here, visitors_here, moves_from_here, crowd_moves;
    float morning, noon, weekend;
} wm_venue_situation;

#define WM_HABIT(part) __typeof__(((wm_habit_sums *)0)->part)

typedef struct {
    wm_venue_situation situation;
    struct {
        WM_HABIT(visits) share;
        float count, month, since_last, since_second, since_first, overdue, closeness;
        float is_here, in_this_trip, today, repeats;
    } visits;
    struct {
        WM_HABIT(moves) share;
        float count;
    } moves;
    WM_HABIT(like_moves) like_moves;
    struct {
        WM_HABIT(hours) share;
        float of_its_visits, of_its_days;
    } hours;
    wm_taste taste;
    wm_flow flows;
    struct {
        float from_here, from_previous;
    } distance;
    wm_nearness haunts;
    struct {
        wm_standing standing;
        float category_follows;
    } popularity;
    float friends;
} wm_venue_evidence;

extern const wm_reason WM_VENUE_REASONS[];
