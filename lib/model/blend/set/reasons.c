/* For each group of features, a fact about a venue that a user may like. */
#include "model/blend/set/features.h"

#include "model/blend/visit_reasons.h"
#include "model/blend/words.h"

static char *say_pairs(wm_facts *facts, int32_t venue) {
    wm_count others = wm_find_others(facts, wm_view_occurrences(facts->view, venue));
    int32_t shared[WM_FACT_ITEMS] = {0}, venues = 0;
    for (int32_t i = 0; i < others.number; i++) {
        wm_item_set set = wm_overlap_with(facts, facts->others.id[i], venue);
        for (int32_t word = 0; word * 32 < facts->items.count; word++)
            for (uint32_t bits = set.words[word]; bits; bits &= bits - 1)
                venues += ++shared[word * 32 + __builtin_ctz(bits)] == facts->least;
    }
    if (!venues)
        return NULL;
    wm_count count = {venues, others.or_more || facts->more_overlaps};
    return g_strdup_printf("shares %d or more other visitors with %s of the user's venues",
                           facts->least, wm_number_words(count).text);
}

static char *say_trend(wm_facts *facts, int32_t venue) {
    const wm_log *log = facts->log;
    if (!facts->view->observed)
        return NULL;
    double end = wm_log_time_at(log, facts->view->observed - 1);
    return wm_say_recent_visitors(facts, venue, end, " of the log");
}

static char *say_own(wm_facts *facts, int32_t venue) {
    const wm_event *last = wm_last_visit(facts, venue);
    return last ? wm_say_count("visited ", (wm_count){last->visit}, "time", "") : NULL;
}

const wm_reason WM_SET_REASONS[] = {{"popularity", wm_say_visitors},
                                    {"neighbours", wm_say_similar_users},
                                    {"low_rank", wm_say_similar_users},
                                    {"pairs", say_pairs},
                                    {"friends", wm_say_friends},
                                    {"places", wm_say_near_own_venue},
                                    {"category", wm_say_category},
                                    {"trend", say_trend},
                                    {"own", say_own},
                                    {0}};
