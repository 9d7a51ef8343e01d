/* For each group of features, a fact about a next venue. */
#include "model/blend/venue/features.h"

#include "model/blend/visit_reasons.h"
#include "model/blend/words.h"

#define REACH 3 /* events; a macro, so that phrases can quote it */

static int32_t latest_venue(const wm_facts *facts) {
    return wm_latest_event(facts->question)->item;
}

static char *say_visits(wm_facts *facts, int32_t venue) {
    const wm_event *last = wm_last_visit(facts, venue);
    if (!last)
        return NULL;
    wm_words times = wm_exact_words(last->visit, "time");
    if (last == wm_latest_event(facts->question) && last->time == facts->question->now)
        return g_strdup_printf("visited %s, including the latest check-in", times.text);
    if (!facts->log->timed)
        return g_strdup_printf("visited %s", times.text);
    return g_strdup_printf("visited %s, last %s", times.text,
                           wm_ago_words(facts->question, last->time).text);
}

static char *say_moves(wm_facts *facts, int32_t venue) {
    wm_history own = wm_latest_events(facts->question->events);
    int32_t here = latest_venue(facts), visits = 0, next = 0, soon = 0;
    for (int32_t i = 0; i + 1 < own.count; i++) {
        if (own.at[i].item != here)
            continue;
        bool comes = false;
        for (int32_t k = i + 1; k <= MIN(i + REACH, own.count - 1); k++)
            comes |= own.at[k].item == venue;
        visits++;
        next += own.at[i + 1].item == venue;
        soon += comes;
    }
    if (!soon)
        return NULL;
    return wm_name_window(
        facts, g_strdup_printf("came %s after %d of the user's %s to the latest venue",
                               next ? "next" : "within " G_STRINGIFY(REACH) " check-ins",
                               next ?: soon, wm_exact_words(visits, "earlier visit").text));
}

static char *say_like_moves(wm_facts *facts, int32_t venue) {
    const wm_log *log = facts->log;
    wm_history own = wm_latest_events(facts->question->events);
    int32_t here = latest_venue(facts), category = wm_category_of(&log->items, here);
    wm_count alike = {0, own.count < facts->question->events.count}, near = alike;
    for (int32_t i = 1; i < own.count; i++) {
        int32_t from = own.at[i - 1].item;
        if (own.at[i].item != venue || from == here)
            continue;
        alike.number += category >= 0 && wm_category_of(&log->items, from) == category;
        near.number += isfinite(wm_metres_apart(log, from, here, WM_NEXT_DOOR_METRES));
    }
    if (alike.number >= near.number)
        return wm_say_count("came next ", alike, "time",
                            " after other venues of the latest one's category");
    return g_strdup_printf("came next %s after other venues within %.0f m of the latest one",
                           wm_count_words(near, "time").text, WM_NEXT_DOOR_METRES);
}

static char *say_hours(wm_facts *facts, int32_t venue) {
    wm_history own = wm_latest_events(facts->question->events);
    wm_hours hours = wm_hours_of_question(facts->question);
    int32_t visits = 0, then = 0;
    for (int32_t i = 0; facts->log->timed && i < own.count; i++) {
        visits += own.at[i].item == venue;
        then += own.at[i].item == venue && wm_is_in_hours(&own.at[i], hours);
    }
    if (!wm_is_habit(then, visits, hours.count))
        return NULL;
    return wm_name_window(facts, g_strdup_printf("%d of the user's %d visits were %s", then, visits,
                                                 wm_hours_words(hours).text));
}

/* Other users who were at the venue, within so many events of the latest one and on its trip. */
static wm_count count_going(wm_facts *facts, int32_t venue, int32_t back, int32_t ahead) {
    wm_occurrences all = wm_view_occurrences(facts->view, latest_venue(facts));
    wm_occurrences read = wm_latest_occurrences(all);
    wm_tally_reset(&facts->others);
    for (int32_t i = 0; i < read.count; i++) {
        wm_event_id id = read.at[i].id;
        if (!wm_is_other(facts, id.actor))
            continue;
        wm_history other = wm_view_history(facts->view, id.actor);
        for (int32_t k = MAX(id.index - back, 0); k <= MIN(id.index + ahead, other.count - 1); k++)
            if (other.at[k].item == venue && other.at[k].trip == other.at[id.index].trip &&
                k != id.index)
                wm_tally_touch(&facts->others, id.actor);
    }
    return wm_if_enough(facts, (wm_count){facts->others.count, read.count < all.count});
}

static char *say_crowd(wm_facts *facts, int32_t venue) {
    if (wm_view_occurrences(facts->view, venue).count < facts->least)
        return NULL;
    return wm_say_count("", count_going(facts, venue, 0, 1), "other user",
                        " went there next from the latest venue, on one trip")
               ?: wm_say_count("", count_going(facts, venue, REACH, REACH), "other user",
                               " went there within " G_STRINGIFY(
                                   REACH) " check-ins of the latest venue, on one trip");
}

static char *say_distance(wm_facts *facts, int32_t venue) {
    int32_t here = latest_venue(facts);
    if (venue == here)
        return NULL;
    return wm_say_within("", wm_metres_apart(facts->log, here, venue, WM_NEAR_METRES),
                         "the latest venue");
}

static char *say_trend(wm_facts *facts, int32_t venue) {
    return wm_say_recent_visitors(facts, venue, facts->question->now,
                                  wm_is_present(facts->question) ? "" : " before the latest event");
}

const wm_reason WM_VENUE_REASONS[] = {{"popularity", wm_say_visitors},
                                      {"visits", say_visits},
                                      {"moves", say_moves},
                                      {"like_moves", say_like_moves},
                                      {"hours", say_hours},
                                      {"category", wm_say_category},
                                      {"crowd", say_crowd},
                                      {"distance", say_distance},
                                      {"usual_places", wm_say_near_own_venue},
                                      {"trend", say_trend},
                                      {"friends", wm_say_friends},
                                      {"low_rank", wm_say_similar_users},
                                      {0}};
