/* markov: what has followed these items so far, and for check-ins the user's own habits. */
#include "base/top_rows.h"
#include "model/predictor.h"

enum {
    LIST_LENGTH = 512,
    HISTORY = 512,
    EVENTS_AT_VENUE = 256, /* that are read for what came next */
    EVENTS_OF_USER = 128,  /* likewise, for a cascade's latest user; fewer for earlier ones */
    FEWEST_EVENTS = 8,
    CASCADE_REACH = 24,
};

typedef struct {
    wm_sparse followers; /* as version 1 counted them; otherwise `start` is NULL */
} markov;

typedef struct {
    float followers, visits, moves, at_this_hour;
} sums;

/* In a trip only the very next event follows; in a cascade later ones do too, ever more faintly. */
static void add_followers(const markov *m, const wm_view *view, const wm_question *question,
                          int32_t back, wm_tally *tally) {
    int32_t item = question->events.at[question->events.count - back].item;
    if (m->followers.start) {
        if (item < m->followers.rows)
            wm_tally_add_row(m->followers, item, 1 / (float)back, tally);
        return;
    }
    bool cascades = view->log->domain == WM_CASCADES;
    int32_t reach = cascades ? CASCADE_REACH : 1;
    int32_t most = cascades ? MAX(EVENTS_OF_USER / back, FEWEST_EVENTS) : EVENTS_AT_VENUE;
    wm_occurrences some = wm_view_occurrences_around(view, item, question->now, most);
    wm_view_prefetch_events(view, some, 0, reach + 1);
    float share = 1 / (float)(back * (some.count + 2));
    for (int32_t i = 0; i < some.count; i++) {
        wm_event_id from = some.at[i].id;
        wm_history other = wm_view_history(view, from.actor);
        for (int32_t to = from.index + 1; to < other.count && to - from.index <= reach; to++)
            if (other.at[to].trip == other.at[from.index].trip)
                wm_tally_add(tally, other.at[to].item, share / (float)(to - from.index));
    }
}

static void list_users(const markov *m, const wm_view *view, const wm_question *question,
                       wm_tally *tally, wm_shortlist *list) {
    wm_history own = question->events;
    for (int32_t back = 1; back <= MIN(own.count, CASCADE_REACH); back++)
        add_followers(m, view, question, back, tally);
    for (int32_t i = MAX(own.count - HISTORY, 0); i < own.count; i++)
        if (wm_tally_find(tally, own.at[i].item) >= 0)
            *(float *)wm_tally_touch(tally, own.at[i].item) = 0;
    for (int32_t i = 0; i < tally->count; i++)
        wm_popularity_prefetch(&view->popularity, tally->id[i]);
    for (int32_t i = 0; i < tally->count; i++) {
        float followers = *(float *)wm_tally_row(tally, i);
        if (followers > 0)
            wm_push(list,
                    (wm_scored){tally->id[i],
                                followers + wm_popularity_share(&view->popularity, tally->id[i])});
    }
    wm_shortlist_normalise(list, 1);
    wm_shortlist_cut(list, LIST_LENGTH);
}

/* Each past visit decays with its age: in days, or without times in events. Returns the totals. */
static sums add_habits(const wm_question *question, bool timed, wm_tally *tally) {
    const wm_event *last = wm_latest_event(question);
    const wm_event *first = last - MIN(question->events.count - 1, HISTORY);
    double hour = wm_hour_of_day(question->now + 60.0 * question->offset);
    sums total = {0};
    for (const wm_event *e = first; e <= last; e++) {
        float age = timed ? (float)((last->time - e->time) / 86400) : (float)(last - e);
        float weight = 1 / (1 + age / 10);
        sums *venue = wm_tally_touch(tally, e->item);
        venue->visits += weight;
        total.visits += weight;
        if (e > first && e[-1].item == last->item) {
            venue->moves += weight;
            total.moves += weight;
        }
        if (question->known_time) {
            float apart = (float)fabs(wm_hour_of_day(e->time + 60.0 * e->offset) - hour);
            apart = MIN(apart, 24 - apart);
            weight *= expf(-apart * apart / 2);
            venue->at_this_hour += weight;
            total.at_this_hour += weight;
        }
    }
    return total;
}

static void list_venues(const markov *m, const wm_view *view, const wm_question *question,
                        wm_tally *tally, wm_shortlist *list) {
    add_followers(m, view, question, 1, tally);
    sums total = add_habits(question, view->log->timed, tally);
    for (int32_t i = 0; i < tally->count; i++) {
        const sums *venue = wm_tally_row(tally, i);
        float score =
            venue->visits / (total.visits + 1) + venue->moves / (total.moves + 1) +
            2 * venue->at_this_hour / (total.at_this_hour + 1) +
            0.3F * (venue->followers + wm_popularity_share(&view->popularity, tally->id[i]));
        wm_push(list, (wm_scored){tally->id[i], score});
    }
    wm_shortlist_normalise(list, 0.3);
}

static void predict(const void *self, const wm_view *view, void *tally, const wm_question *question,
                    wm_filter filter G_GNUC_UNUSED, wm_shortlist *list) {
    wm_tally_reset(tally);
    (view->log->domain == WM_CASCADES ? list_users : list_venues)(self, view, question, tally,
                                                                  list);
}

static wm_sparse get_followers(wm_section *model, int32_t items) {
    wm_sparse followers = wm_get_sparse(model, "markov/followers", items, items);
    bool positive = followers.weight != NULL;
    for (int32_t i = 0; positive && i < followers.start[items]; i++)
        positive = followers.weight[i] > 0;
    if (!positive)
        wm_section_reject(model, "markov/followers", "lacks a positive weight for each entry");
    return followers;
}

static void *open_markov(const wm_model *model, const wm_log *log G_GNUC_UNUSED) {
    markov *m = wm_new(markov, 1);
    if (wm_model_holds_only_counts(model))
        m->followers = get_followers(model->section, model->items.names.count);
    return m;
}

static void *new_context(const void *self G_GNUC_UNUSED, const wm_log *log) {
    return wm_tally_context_new(log->items.names.count,
                                log->domain == WM_CASCADES ? 1 : WM_FLOATS(sums));
}

const wm_model_type WM_MARKOV = {
    .name = "markov",
    .summary = "baseline: recent habits, and what has followed the latest events before",
    .default_task = WM_NEXT,
    .tasks = {[WM_CHECKINS] = 1 << WM_NEXT, [WM_CASCADES] = 1 << WM_NEXT},
    .traits = WM_USES_TIME,
    .options = (const wm_option[]){{0}},
    WM_PREDICTOR(.open = open_markov, .close = free, .new_context = new_context,
                 .free_context = wm_tally_context_free, .predict = predict),
};
