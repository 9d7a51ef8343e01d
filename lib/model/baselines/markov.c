/* markov: what followed these items in training, and for check-ins the user's own habits. */
#include "answer/top_rows.h"
#include "model/baselines/lister.h"
#include "model/model.h"

enum { FOLLOWERS_A_ROW = 128, LIST_LENGTH = 512, HISTORY = 512, CASCADE_REACH = 24 };

/* Training */

typedef struct {
    const wm_dataset *data;
    wm_sparse events_at; /* each item's training events */
} counting;

/* In a trip only the very next event follows; in a cascade later ones do too, ever more faintly. */
static void count_followers(const void *self, int32_t item, wm_tally *counts) {
    const counting *c = self;
    const wm_dataset *data = c->data;
    int32_t reach = data->domain == WM_CASCADES ? CASCADE_REACH : 1;
    float share = 1.0F / (float)(wm_sparse_length(c->events_at, item) + 2);
    for (int32_t i = c->events_at.start[item]; i < c->events_at.start[item + 1]; i++) {
        int32_t from = c->events_at.index[i], end = data->actor_start[data->actor[from] + 1];
        for (int32_t to = from + 1; to < end && to - from <= reach; to++)
            if (data->split[to] == WM_TRAIN && data->sequence[to] == data->sequence[from])
                wm_tally_add(counts, data->item[to], share / (float)(to - from));
    }
}

static bool train(const wm_training *training, const void *options G_GNUC_UNUSED, wm_section *model,
                  GError **error G_GNUC_UNUSED) {
    const wm_dataset *data = training->data;
    int32_t items = data->items.names.count;
    g_autofree int32_t *item = wm_new(int32_t, data->event_count);
    WM_SHARED_FOR (e, data->event_count)
        item[e] = data->split[e] == WM_TRAIN ? data->item[e] : -1;
    g_auto(wm_sparse) events_at = wm_sparse_group(items, data->event_count, item, NULL, NULL);
    wm_sparse followers = wm_table_count(items, items, FOLLOWERS_A_ROW, count_followers,
                                         &(counting){data, events_at});
    wm_put_sparse_owned(model, "markov/followers", followers);
    return true;
}

/* Scoring */

typedef struct {
    const wm_dataset *data;
    wm_sparse followers;
    const float *popularity; /* [known items] shares */
} scorer;

typedef struct {
    float followers, visits, moves, at_this_hour;
} sums;

static void add_followers(const scorer *s, int32_t event, float factor, wm_tally *tally) {
    if (s->data->item[event] < s->data->known_items)
        wm_table_add_row(s->followers, s->data->item[event], factor, tally);
}

static float share_of(const scorer *s, int32_t item) {
    return item < s->data->known_items ? s->popularity[item] : 0;
}

static void list_users(const void *self, const wm_query *query, wm_tally *tally,
                       wm_shortlist *list) {
    const scorer *s = self;
    int32_t length = query->event - s->data->actor_start[query->actor];
    for (int32_t back = 1; back <= MIN(length, CASCADE_REACH); back++)
        add_followers(s, query->event - back, 1 / (float)back, tally);
    for (int32_t back = 1; back <= MIN(length, HISTORY); back++)
        if (wm_tally_find(tally, s->data->item[query->event - back]) >= 0)
            *(float *)wm_tally_touch(tally, s->data->item[query->event - back]) = 0;
    for (int32_t i = 0; i < tally->count; i++) {
        float followers = *(float *)wm_tally_row(tally, i);
        if (followers > 0)
            wm_push(list, (wm_scored){tally->id[i], followers + share_of(s, tally->id[i])});
    }
    wm_shortlist_normalise(list, 1);
    wm_shortlist_cut(list, LIST_LENGTH);
}

/* Each past visit fades with its age: in days, or without times in events. Returns the totals. */
static sums add_habits(const wm_dataset *data, const wm_query *query, wm_tally *tally) {
    int32_t last = query->event - 1, first = MAX(data->actor_start[query->actor], last - HISTORY);
    bool timed = data->time && !isnan(query->time);
    double hour = timed ? wm_hour_of_day(query->time + 60.0 * query->offset) : 0;
    sums total = {0};
    for (int32_t e = first; e <= last; e++) {
        float age = (float)(data->time ? (data->time[last] - data->time[e]) / 86400 : last - e);
        float weight = 1 / (1 + age / 10);
        sums *venue = wm_tally_touch(tally, data->item[e]);
        venue->visits += weight;
        total.visits += weight;
        if (e > first && data->item[e - 1] == data->item[last]) {
            venue->moves += weight;
            total.moves += weight;
        }
        if (timed) {
            float apart = (float)fabs(wm_hour_of_day(wm_local_time(data, e)) - hour);
            apart = MIN(apart, 24 - apart);
            weight *= expf(-apart * apart / 2);
            venue->at_this_hour += weight;
            total.at_this_hour += weight;
        }
    }
    return total;
}

static void list_venues(const void *self, const wm_query *query, wm_tally *tally,
                        wm_shortlist *list) {
    const scorer *s = self;
    if (query->event == s->data->actor_start[query->actor])
        return;
    add_followers(s, query->event - 1, 1, tally);
    sums total = add_habits(s->data, query, tally);
    for (int32_t i = 0; i < tally->count; i++) {
        const sums *venue = wm_tally_row(tally, i);
        float score = venue->visits / (total.visits + 1) + venue->moves / (total.moves + 1) +
                      2 * venue->at_this_hour / (total.at_this_hour + 1) +
                      0.3F * (venue->followers + share_of(s, tally->id[i]));
        wm_push(list, (wm_scored){tally->id[i], score});
    }
    wm_shortlist_normalise(list, 0.3);
}

static void *open_scorer(const wm_model *model, const wm_dataset *data,
                         const wm_backend *backend G_GNUC_UNUSED, GError **error) {
    int32_t known = data->known_items;
    wm_sparse followers = wm_get_table(model->section, "markov/followers", known, known);
    if (!wm_section_check(model->section, error))
        return NULL;
    wm_popularity popularity = wm_popularity_new(model->popularity, known);
    scorer s = {data, followers, popularity.share};
    bool cascades = data->domain == WM_CASCADES;
    return wm_lister_new(cascades ? list_users : list_venues, wm_copy(&s, 1, sizeof s), free,
                         popularity, data->items.names.count, cascades ? 1 : WM_FLOATS(sums));
}

const wm_model_type WM_MARKOV = {
    .name = "markov",
    .summary = "baseline: recent habits, and what followed the latest events in training",
    .default_task = WM_NEXT,
    .tasks = {[WM_CHECKINS] = 1 << WM_NEXT, [WM_CASCADES] = 1 << WM_NEXT},
    .traits = WM_USES_TIME,
    .options = (const wm_option[]){{0}},
    .train = train,
    .open = open_scorer,
    .answer = wm_lister_answer,
    .close = wm_lister_free,
};
