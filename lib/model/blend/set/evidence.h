/* What is weighed about a venue, for a user's tastes. */
#pragma once

#include "model/blend/task.h"

enum { WM_TASTE_VENUES = 192 }; /* the latest, of which a taste is made */

typedef struct {
    float venues, events, usual_crowd, peers_likeness, best_likeness, friends, spread;
} wm_set_situation;

typedef struct {
    wm_set_situation situation;
    struct {
        float ridge, alike, most_alike, walk, lately;
        float ridge_of_best, alike_of_best, walk_of_best;
        float visitors_alike, visitors_overlap;
    } peers;
    struct {
        float best, sum, cubes, nearby, chance, linked;
    } pairs;
    struct {
        float count, close;
    } friends;
    struct {
        wm_nearness all, lately;
        float neighbour;
    } places;
    float category;
    struct {
        float visitors, loyalty;
    } popularity;
    struct {
        float visits, lateness;
    } own;
} wm_set_evidence;

extern const wm_reason WM_SET_REASONS[];
