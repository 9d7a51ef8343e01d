/* Counts, times and distances in words. */
#pragma once

#include "model/blend/facts.h"

/* Returned by value, so that `.text` can be handed straight to printf. */
typedef struct {
    char text[64];
} wm_words;

wm_words wm_number_words(wm_count count);                   /* "3", "3 or more" */
wm_words wm_count_words(wm_count count, const char *thing); /* "1 friend", "3 or more friends" */
wm_words wm_exact_words(int32_t count, const char *thing);
wm_words wm_duration_words(double seconds); /* "2 days", rounded down */
wm_words wm_distance_words(double metres);  /* "350 m", "1.2 km", rounded up */
wm_words wm_hours_words(wm_hours hours);    /* "between 08:00 and 10:00" */

/* Whether a `next` query's moment may be called the present. Under the frozen protocol it is only
 * the actor's latest event, which may be long before the end of the log. */
static inline bool wm_is_present(const wm_question *question) {
    return question->replays || question->known_time;
}

/* From a time to a `next` query's moment: "3 days ago". */
wm_words wm_ago_words(const wm_question *question, double time);

/* These phrases are from g_malloc, or NULL for a count of 0 or an infinite distance. */
char *wm_say_count(const char *before, wm_count count, const char *thing, const char *after);
char *wm_say_within(const char *before, double metres, const char *place);
