/* Reasons for a venue that the tasks `next` and `set` share. Each `wm_say` is a wm_reason's. */
#pragma once

#include "model/blend/facts.h"

char *wm_say_visitors(wm_facts *facts, int32_t venue);
char *wm_say_friends(wm_facts *facts, int32_t venue);
char *wm_say_similar_users(wm_facts *facts, int32_t venue);
char *wm_say_category(wm_facts *facts, int32_t venue);
char *wm_say_near_own_venue(wm_facts *facts, int32_t venue);

/* Its visitors in the shortest of some spans up to `end` that has enough. `of` names that time. */
char *wm_say_recent_visitors(wm_facts *facts, int32_t venue, double end, const char *of);

/* The user's last visit, whose `visit` counts them all; NULL if it is not among the latest. */
const wm_event *wm_last_visit(const wm_facts *facts, int32_t venue);

/* Takes over a phrase about the user's latest events, and names them unless they are all. */
char *wm_name_window(const wm_facts *facts, char *phrase);
