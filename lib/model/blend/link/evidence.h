/* What is weighed about a user, for a trip. */
#pragma once

#include "model/blend/task.h"

typedef struct {
    float stops, venues, hours, extent, unknown_share, crowd, least_crowd;
} wm_link_situation;

typedef struct {
    wm_link_situation situation;
    struct {
        struct {
            float known, visits, of_venue, of_user, likelihood;
        } mean; /* over the trip's stops */
        float best_of_venue, least_visits, missed_crowd;
    } venues;
    struct {
        float same_hour, same_minute, same_kind_of_day, same_weekday;
    } hours_there;
    struct {
        float near_in_events, in_season, nearest_days;
    } lately_there;
    struct {
        float same_moves, same_opening;
    } route;
    struct {
        wm_nearness mean;
        float worst_nearest, best_nearest, worst_district, best_block;
    } places;
    struct {
        float block, walk, district, last_step, next_step;
    } lately_near;
    struct {
        float since_last, until_next, overdue, past_end, bustle, same_zone;
    } dates;
    struct {
        float hour, category, category_at_hour, length;
    } style;
    struct {
        float trips, events_a_trip, variety, lately_new, span;
    } size;
} wm_link_evidence;

extern const wm_reason WM_LINK_REASONS[];
