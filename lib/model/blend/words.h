/* Phrases for reasons. All are from g_malloc, or NULL where there is nothing to say. */
#pragma once

#include <glib.h>
#include <stdbool.h>

char *wm_say_count(float count, const char *thing); /* "1 friend", "3 friends" */
char *wm_say_duration(double seconds);              /* "2 days" */
char *wm_say_if(bool holds, const char *text);
char *wm_say_some(const char *before, float count, const char *thing, const char *after);
char *wm_say_within(float log_distance, const char *place); /* "within 350 m of ...", if near */
