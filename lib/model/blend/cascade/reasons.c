/* For each group of features, a fact about a cascade's next user. */
#include "model/blend/cascade/features.h"

#include "model/blend/words.h"

enum { REACH = 8, LATEST_USERS = 32, RECENT_DAYS = 7 };

static wm_count other_cascades(wm_facts *facts, int32_t user) {
    return wm_find_others(facts, wm_view_occurrences(facts->view, user));
}

static char *say_popularity(wm_facts *facts, int32_t user) {
    return wm_say_count("took part in ", other_cascades(facts, user), "other cascade", "");
}

static char *say_after_latest(wm_facts *facts, int32_t user) {
    wm_occurrences all = wm_view_occurrences(facts->view, user), read = wm_latest_occurrences(all);
    uint32_t found = 0;
    for (int32_t i = 0; i < read.count; i++) {
        wm_event_id id = read.at[i].id;
        const wm_event *e = wm_log_event(facts->log, id);
        for (int32_t back = wm_is_other(facts, id.actor) ? MIN(id.index, REACH) : 0; back; back--) {
            int32_t place = wm_tally_find(&facts->items, e[-back].item);
            if (place >= 0 && place < LATEST_USERS && e[-back].item != user)
                found |= 1U << place;
        }
    }
    int32_t latest = MIN(facts->items.count, LATEST_USERS);
    wm_count users =
        wm_if_enough(facts, (wm_count){__builtin_popcount(found), read.count < all.count});
    if (!users.number)
        return NULL;
    return g_strdup_printf("has elsewhere come within %d places after %s of the latest %s", REACH,
                           wm_number_words(users).text, wm_exact_words(latest, "user").text);
}

static char *say_similar(wm_facts *facts, int32_t user) {
    wm_count cascades = wm_count_similar(facts, user, facts->least);
    if (!cascades.number)
        return NULL;
    return g_strdup_printf("took part in %s with %d or more of this one's users",
                           wm_count_words(cascades, "other cascade").text, facts->least);
}

static char *say_links(wm_facts *facts, int32_t user) {
    wm_count followed = {0, facts->more_items}, followers = followed;
    for (int32_t i = 0; facts->log->has_links && i < facts->items.count; i++) {
        followed.number += wm_follows(facts->log, user, facts->items.id[i]);
        followers.number += wm_follows(facts->log, facts->items.id[i], user);
    }
    return wm_say_count("follows ", wm_if_enough(facts, followed), "user", " in this cascade")
               ?: wm_say_count("is followed by ", wm_if_enough(facts, followers), "user",
                               " in this cascade");
}

static char *say_reposts(wm_facts *facts, int32_t user) {
    wm_occurrences all = wm_view_occurrences(facts->view, user), read = wm_latest_occurrences(all);
    wm_tally_reset(&facts->spare);
    for (int32_t i = 0; facts->log->has_parents && i < read.count; i++) {
        int32_t parent = wm_log_event(facts->log, read.at[i].id)->parent;
        if (parent >= 0 && parent != user && wm_is_other(facts, read.at[i].id.actor) &&
            wm_tally_find(&facts->items, parent) >= 0)
            wm_tally_touch(&facts->spare, parent);
    }
    wm_count users = {facts->spare.count, read.count < all.count || facts->more_items};
    return wm_say_count("has elsewhere reposted from ", wm_if_enough(facts, users), "user",
                        " in this cascade");
}

static char *say_activity(wm_facts *facts, int32_t user) {
    const wm_question *question = facts->question;
    if (!facts->log->timed)
        return NULL;
    wm_occurrences recent = wm_latest_occurrences(
        wm_occurrences_between(facts, user, question->now - RECENT_DAYS * 86400.0, question->now));
    for (int32_t i = recent.count - 1; i >= 0; i--)
        if (wm_is_other(facts, recent.at[i].id.actor))
            return g_strdup_printf("last posted in another cascade %s",
                                   wm_ago_words(question, recent.at[i].time).text);
    wm_occurrences since =
        wm_occurrences_between(facts, user, question->events.at->time, question->now);
    return wm_say_count("posted in ", wm_find_others(facts, since), "other cascade",
                        " while this one ran");
}

/* At about this hour, or else at about this place in a cascade. */
static char *say_habits(wm_facts *facts, int32_t user) {
    wm_occurrences all = wm_view_occurrences(facts->view, user), read = wm_latest_occurrences(all);
    wm_hours hours = wm_hours_of_question(facts->question);
    int32_t length = facts->question->events.count, first = length / 2 + 1, last = 2 * length + 1;
    wm_count then = {0, read.count < all.count}, there = then;
    int32_t posts = 0;
    for (int32_t i = 0; i < read.count; i++) {
        wm_event_id id = read.at[i].id;
        if (!wm_is_other(facts, id.actor))
            continue;
        posts++;
        then.number += facts->log->timed && wm_is_in_hours(wm_log_event(facts->log, id), hours);
        there.number += id.index + 1 >= first && id.index + 1 <= last;
    }
    if (wm_is_habit(then.number, posts, hours.count))
        return g_strdup_printf("posted %s in other cascades %s", wm_count_words(then, "time").text,
                               wm_hours_words(hours).text);
    if (there.number < 2 || there.number * 3 < posts)
        return NULL;
    return g_strdup_printf("posted %s in other cascades at places %d to %d",
                           wm_count_words(there, "time").text, first, last);
}

const wm_reason WM_CASCADE_REASONS[] = {{"popularity", say_popularity},
                                        {"after_latest", say_after_latest},
                                        {"similar", say_similar},
                                        {"low_rank", say_similar},
                                        {"links", say_links},
                                        {"reposts", say_reposts},
                                        {"activity", say_activity},
                                        {"habits", say_habits},
                                        {0}};
