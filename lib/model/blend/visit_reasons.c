#include "model/blend/visit_reasons.h"

#include "model/blend/words.h"

char *wm_say_visitors(wm_facts *facts, int32_t venue) {
    wm_count others = wm_find_others(facts, wm_view_occurrences(facts->view, venue));
    return wm_say_count("visited by ", wm_if_enough(facts, others), "other user", "");
}

char *wm_say_friends(wm_facts *facts, int32_t venue) {
    wm_sparse links = facts->log->links;
    int32_t user = facts->question->actor;
    if (wm_sparse_length(links, user) < facts->least)
        return NULL;
    wm_count others = wm_find_others(facts, wm_view_occurrences(facts->view, venue));
    wm_count followed = {0, others.or_more};
    bool mutual = true;
    for (int32_t i = 0; i < others.number; i++) {
        int32_t other = facts->others.id[i];
        if (!wm_follows(facts->log, user, other))
            continue;
        followed.number++;
        mutual &= wm_follows(facts->log, other, user);
    }
    return wm_say_count("visited by ", wm_if_enough(facts, followed), mutual ? "friend" : "user",
                        mutual ? "" : " whom the user follows");
}

char *wm_say_similar_users(wm_facts *facts, int32_t venue) {
    static const int32_t SHARED[] = {10, 3, 1};
    for (size_t i = 0; i < G_N_ELEMENTS(SHARED); i++) {
        wm_count users = wm_if_enough(facts, wm_count_similar(facts, venue, SHARED[i]));
        if (users.number)
            return g_strdup_printf("visited by %s with %d or more other venues in common with the "
                                   "user",
                                   wm_count_words(users, "other user").text, SHARED[i]);
    }
    return NULL;
}

char *wm_say_category(wm_facts *facts, int32_t venue) {
    enum { RAREST = 50 }; /* one check-in in so many */
    wm_history own = wm_latest_events(facts->question->events);
    int32_t category = wm_category_of(&facts->log->items, venue), count = 0;
    for (int32_t i = 0; category >= 0 && i < own.count; i++)
        count += facts->log->items.category[own.at[i].item] == category;
    if (!count || count * RAREST < own.count)
        return NULL;
    return wm_name_window(facts, g_strdup_printf("its category has %d of the user's %s", count,
                                                 wm_exact_words(own.count, "check-in").text));
}

char *wm_say_near_own_venue(wm_facts *facts, int32_t venue) {
    if (wm_tally_find(&facts->items, venue) >= 0)
        return NULL;
    double metres = wm_metres_to_nearest(facts->log, venue, &facts->items, WM_NEAR_METRES);
    return wm_say_within("", metres, "a venue that the user has visited");
}

char *wm_say_recent_visitors(wm_facts *facts, int32_t venue, double end, const char *of) {
    static const struct {
        int hours;
        const char *name;
    } SPANS[] = {{1, "hour"}, {24, "24 hours"}, {7 * 24, "7 days"}, {30 * 24, "30 days"}};
    for (size_t i = 0; facts->log->timed && i < G_N_ELEMENTS(SPANS); i++) {
        wm_occurrences visits =
            wm_occurrences_between(facts, venue, end - 3600.0 * SPANS[i].hours, end);
        wm_count others = wm_if_enough(facts, wm_find_others(facts, visits));
        if (others.number)
            return g_strdup_printf("visited by %s in the last %s%s",
                                   wm_count_words(others, "other user").text, SPANS[i].name, of);
    }
    return NULL;
}

const wm_event *wm_last_visit(const wm_facts *facts, int32_t venue) {
    wm_history own = wm_latest_events(facts->question->events);
    for (int32_t i = own.count - 1; i >= 0; i--)
        if (own.at[i].item == venue)
            return &own.at[i];
    return NULL;
}

char *wm_name_window(const wm_facts *facts, char *phrase) {
    if (facts->question->events.count <= WM_FACT_EVENTS)
        return phrase;
    g_autofree char *fact = phrase;
    return g_strdup_printf("%s (counting the latest %d check-ins)", fact, WM_FACT_EVENTS);
}
