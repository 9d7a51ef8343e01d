/* What is weighed about a user, as a cascade's next. */
#pragma once

#include "model/blend/cascade/echoes.h"
#include "model/blend/task.h"

typedef struct {
    float length, age, last_gap, recent_gap, wait, timed, last_cascades, likeness, bustle;
} wm_cascade_situation;

typedef struct {
    wm_cascade_situation situation;
    struct {
        wm_echo last, fast;
    } after_latest;
    struct {
        wm_echo slow;
        float sources, source_share, with_first;
    } with_cascade;
    struct {
        float all, ahead;
    } lookalikes;
    struct {
        float follows, follows_lately, followed, followed_lately;
    } links;
    struct {
        float since_last, since_third, since_eighth, since_start, stir, in_turn;
    } activity;
    struct {
        float at_this_hour, at_this_age, usual_age, usual_place;
    } habits;
    struct {
        float cascades, so_far, follows, followers;
    } standing;
} wm_cascade_evidence;

extern const wm_reason WM_CASCADE_REASONS[];
