/* Who passes a message on next? Those who came near its members elsewhere, those of similar
 * cascades, followers, and those who are active or popular. */
#include "base/sort.h"
#include "model/blend/cascade/history.h"

typedef wm_cascade_features features;

enum {
    LATEST_EVENTS = 256, /* of the log, whose users are candidates */
    POPULAR = 256,
    OWN_USERS = 512,   /* the cascade's latest, who are never candidates; a filter bars the rest */
    MOST_LINKS = 1024, /* of one member, that are walked; beyond this it is a hub */
    LINKS_IN_ALL = 8192, /* beyond this, every earlier member is taken as one */
    HUB_SAMPLE = 128,
};

typedef struct {
    wm_time_scales scales;
    wm_sparse followers; /* the links, reversed */
} cascade_index;

enum { OWN, JOINED, COOCCURRENCES, MENTIONS, CASCADES };

typedef struct {
    int32_t user;
    float lately;
    bool of_followers;
} hub;

typedef struct {
    int32_t count;
    hub at[WM_MEMBERS + 1];
} hub_list;

typedef struct {
    wm_context base;
    wm_cascade_query query;
    int32_t whole_actor; /* whose every user is in the tally OWN, or -1 */
    int32_t popular[POPULAR];
    int32_t links_walked;
    hub_list hubs[2]; /* by `of_followers` */
} context;

/* The median of those that are not 0, among up to 100,000 evenly spread events. */
static double usual_gap(const wm_log *log) {
    int32_t step = wm_log_size(log) / 100000 + 1, count = 0;
    g_autofree uint64_t *keys = wm_new(uint64_t, wm_log_size(log) / step + 1);
    g_autofree int32_t *places = wm_new(int32_t, wm_log_size(log) / step + 1);
    for (int32_t i = 0; i < wm_log_size(log); i += step) {
        const wm_event *e = wm_log_event(log, log->by_time.at[i]);
        if (log->by_time.at[i].index && e->time > e[-1].time) {
            keys[count] = wm_key_of_real(e->time - e[-1].time);
            places[count++] = i;
        }
    }
    if (!count)
        return 1;
    wm_sort_keys(keys, places, count);
    const wm_event *median = wm_log_event(log, log->by_time.at[places[count / 2]]);
    return median->time - median[-1].time;
}

static void calibrate(const wm_log *log, wm_section *model) {
    int32_t first = wm_log_size(log) / 20, last = wm_log_size(log) - 1 - first;
    double gap = usual_gap(log), span = gap;
    if (last > first)
        span += wm_log_time_at(log, last) - wm_log_time_at(log, first);
    wm_put_real(model, "features/gap", gap);
    wm_put_real(model, "features/span", span);
}

static void *make_index(const wm_log *log, wm_section *model, wm_keeper *kept) {
    cascade_index *index = wm_keep_new(kept, cascade_index, 1);
    index->scales =
        (wm_time_scales){wm_get_real(model, "features/gap"), wm_get_real(model, "features/span")};
    if (!(index->scales.gap > 0 && index->scales.span > 0))
        wm_section_reject(model, "features/gap", "or the span is not positive");
    index->followers = wm_keep_sparse(kept, wm_sparse_transpose(log->links, log->links.rows));
    return index;
}

static void start(void *self) {
    context *c = self;
    wm_tally *tallies = c->base.tallies;
    wm_tallies_new(
        tallies, CASCADES, c->base.log->items.names.count,
        (int32_t[]){1, WM_FLOATS(wm_member), WM_FLOATS(wm_cooccurrences), WM_FLOATS(wm_mentions)});
    tallies[CASCADES] = wm_tally_new(c->base.log->actors, WM_FLOATS(wm_similar_cascade));
    c->whole_actor = -1;
    c->query = (wm_cascade_query){.scales = ((const cascade_index *)c->base.index)->scales,
                                  &tallies[OWN],
                                  &tallies[JOINED],
                                  &tallies[CASCADES],
                                  &tallies[COOCCURRENCES],
                                  &tallies[MENTIONS],
                                  &c->base.spare};
}

/* Candidates */

static void mark_members(context *c) {
    wm_history events = c->base.question->events;
    const wm_event *first = events.at + MAX(events.count - OWN_USERS, 0);
    float lately = 1;
    memset(c->query.joined_bits, 0, sizeof c->query.joined_bits);
    for (const wm_event *e = events.at + events.count; e-- > first;) {
        wm_join_cascade(&c->query, e->item)->lately = lately;
        lately *= lately > 1e-9F ? WM_FAST_DECAY : 0;
    }
    wm_join_cascade(&c->query, events.at->item);
    for (const wm_event *e = first; e < events.at + events.count; e++)
        if (wm_has_joined(&c->query, e->parent))
            wm_join_cascade(&c->query, e->parent)->reposts++;
}

/* A frozen view holds a training example's own answer, which must come out of every count. */
static void mark_own_users(context *c) {
    const wm_question *question = c->base.question;
    if (!question->replays && question->actor == c->whole_actor)
        return;
    c->whole_actor = question->replays ? -1 : question->actor;
    wm_tally_reset(c->query.own);
    wm_history own = wm_view_history(c->base.view, question->actor);
    for (int32_t i = question->replays ? MAX(own.count - OWN_USERS, 0) : 0; i < own.count; i++)
        wm_tally_add(c->query.own, own.at[i].item, 1);
}

static float add_active_users(context *c) {
    const wm_log *log = c->base.log;
    const wm_question *question = c->base.question;
    int32_t end =
        question->replays ? c->base.view->observed : wm_log_count_before(log, question->now);
    float total = 0;
    for (int32_t i = MAX(end - LATEST_EVENTS, 0); i < end; i++) {
        if (log->by_time.at[i].actor == question->actor)
            continue;
        const wm_event *e = wm_log_event(log, log->by_time.at[i]);
        float weight = 1 / (1 + (float)((question->now - e->time) / c->query.scales.gap));
        ((wm_mentions *)wm_tally_touch(c->query.mentions, e->item))->active_now += weight;
        total += weight;
    }
    return total;
}

static wm_sparse links_of(const context *c, bool followers) {
    return followers ? ((const cascade_index *)c->base.index)->followers : c->base.log->links;
}

static void add_link(wm_mentions *m, hub member) {
    *(member.of_followers ? &m->follows : &m->followed) += 1;
    *(member.of_followers ? &m->follows_lately : &m->followed_lately) += member.lately;
}

/* A hub's links are looked up for each candidate, and so count in full. To be proposed for them
 * alone, a user must be in an even sample. */
static void add_links(context *c, hub member) {
    wm_sparse links = links_of(c, member.of_followers);
    const int32_t *users = wm_sparse_row(links, member.user);
    int32_t count = wm_sparse_length(links, member.user);
    bool has_time = c->links_walked < LINKS_IN_ALL;
    if (count <= MOST_LINKS && has_time) {
        int32_t rows[MOST_LINKS];
        wm_tally_touch_all(c->query.mentions, users, count, rows);
        for (int32_t i = 0; i < count; i++)
            add_link(wm_tally_row(c->query.mentions, rows[i]), member);
        c->links_walked += count;
        return;
    }
    hub_list *hubs = &c->hubs[member.of_followers];
    hubs->at[hubs->count++] = member;
    for (int64_t i = 0; has_time && i < HUB_SAMPLE; i++, c->links_walked++)
        ((wm_mentions *)wm_tally_touch(c->query.mentions,
                                       users[(2 * i + 1) * count / HUB_SAMPLE / 2]))
            ->follows_hub++;
}

/* Of the first user, and then of the members from the latest back. */
static void add_linked_users(context *c) {
    wm_history events = c->base.question->events;
    for (int32_t back = 0; back < MIN(events.count, WM_MEMBERS + 1); back++) {
        int32_t user = events.at[back ? events.count - back : 0].item;
        float lately = ((const wm_member *)wm_tally_peek(c->query.joined, user))->lately;
        add_links(c, (hub){user, lately, true});
        add_links(c, (hub){user, lately, false});
    }
}

/* One that is among them only through this very cascade stays out, as that would leak the label. */
static void add_popular_users(context *c) {
    const wm_popularity *popularity = &c->base.view->popularity;
    int32_t *users = c->popular, count = 0, user = -1;
    for (int32_t i = 0; i < POPULAR; i++) /* much as last time, and each step waits for the last */
        wm_popularity_prefetch(popularity, users[i]);
    while (count < POPULAR && (user = wm_popularity_next(popularity, user)) >= 0)
        users[count++] = user;
    float least = count == POPULAR ? (float)wm_popularity_count(popularity, user) : 0;
    for (int32_t i = 0; i < count; i++)
        if (wm_other_cascades(&c->query, users[i]) > least)
            wm_tally_touch(c->query.mentions, users[i]);
}

static void describe_query(const context *c, features *x) {
    const wm_question *question = c->base.question;
    const wm_event *first = question->events.at, *last = wm_latest_event(question);
    x->length = (float)question->events.count;
    x->age = wm_log_time(&c->query, question->now - first->time);
    x->wait = wm_log_time(&c->query, question->now - last->time);
    x->last_gap = wm_log_time(&c->query, last->time - last[-MIN(last - first, 1)].time);
    x->recent_gap = wm_log_time(&c->query, last->time - last[-MIN(last - first, 5)].time);
    x->known_time = question->known_time;
    x->latest_cascades = wm_other_cascades(&c->query, last->item);
}

static float prior_from_windows(const wm_cooccurrence *near) {
    return 0.3F * near->next + 0.12F * (near->soon + 0.3F * near->before + 2 * near->timely) +
           0.02F * near->together;
}

static float prior_from_mentions(const wm_mentions *m, float by_similarity) {
    return 0.01F * m->active_now + m->in_similar * by_similarity +
           0.005F * (m->follows_lately + m->followed_lately) + 0.001F * (m->follows + m->followed) +
           0.0005F * m->follows_hub + 0.01F * m->reposts;
}

static void offer_all(const context *c, wm_shortlist *list, const features *x) {
    const wm_tally *near = c->query.cooccurrences, *mentioned = c->query.mentions;
    wm_reserve(list, (size_t)near->count + mentioned->count + 1);
    wm_scored *at = list->at;
    int32_t count = near->count;
    for (int32_t i = 0; i < count; i++) {
        wm_popularity_prefetch(&c->base.view->popularity, near->id[i]);
        at[i] = (wm_scored){
            near->id[i],
            prior_from_windows(&((const wm_cooccurrences *)wm_tally_row(near, i))->recent)};
    }
    float by_similarity = 0.03F / (x->similarity_total + 0.01F);
    for (int32_t i = 0; i < mentioned->count; i++) {
        int32_t row = wm_tally_find(near, mentioned->id[i]);
        wm_popularity_prefetch(&c->base.view->popularity, mentioned->id[i]);
        at[count] = (wm_scored){mentioned->id[i]};
        at[row < 0 ? count : row].score +=
            prior_from_mentions(wm_tally_row(mentioned, i), by_similarity);
        count += row < 0;
    }
    float by_cascade = 1 / (float)(c->base.view->observed + 1);
    size_t kept = 0;
    for (int32_t i = 0; i < count; i++) {
        int32_t user = at[i].id;
        at[kept] = (wm_scored){user, at[i].score + wm_other_cascades(&c->query, user) * by_cascade +
                                         1e-9F};
        kept += wm_tally_find(c->query.joined, user) < 0;
    }
    list->count = kept;
}

static void propose(void *self, wm_shortlist *list, void *out) {
    context *c = self;
    features *x = out;
    c->query.view = c->base.view;
    c->query.question = c->base.question;
    c->links_walked = c->hubs[0].count = c->hubs[1].count = 0;
    for (int i = JOINED; i <= CASCADES; i++)
        wm_tally_reset(&c->base.tallies[i]);
    mark_members(c);
    mark_own_users(c);
    describe_query(c, x);
    wm_find_similar_cascades(&c->query);
    wm_count_cooccurrences(&c->query);
    x->similarity_total = wm_read_similar_cascades(&c->query);
    if (c->base.log->has_links)
        add_linked_users(c);
    if (c->base.log->timed)
        x->crowd_activity = add_active_users(c);
    add_popular_users(c);
    offer_all(c, list, x);
}

/* Features */

static void prefetch(const void *self, int32_t user) {
    const context *c = self;
    wm_prefetch_history(&c->query, user);
    __builtin_prefetch(wm_tally_peek(c->query.cooccurrences, user));
    __builtin_prefetch(wm_tally_peek(c->query.mentions, user));
    for (int followers = 0; c->base.log->has_links && followers < 2; followers++)
        __builtin_prefetch(wm_sparse_row(links_of(c, followers), user));
}

static void describe_cooccurrences(const wm_cooccurrences *near, features *x) {
    x->last_next = near->last.next;
    x->last_soon = near->last.soon;
    x->last_before = near->last.before;
    x->last_together = near->last.together;
    x->last_prompt = near->last.prompt;
    x->last_similar = near->last.similar;
    x->last_timely = near->last.timely;
    x->last_fresh = near->last.fresh;
    x->recent_next = near->recent.next;
    x->recent_soon = near->recent.soon;
    x->recent_before = near->recent.before;
    x->recent_together = near->recent.together;
    x->recent_prompt = near->recent.prompt;
    x->recent_similar = near->recent.similar;
    x->recent_timely = near->recent.timely;
    x->recent_fresh = near->recent.fresh;
}

/* Walks the shorter of the two lists: the candidate's own links, or the hubs. */
static void add_links_to_hubs(const context *c, int32_t user, bool of_followers, wm_mentions *m) {
    enum { STEPS_A_SEARCH = 8 };
    const hub_list *hubs = &c->hubs[of_followers];
    wm_sparse links = links_of(c, !of_followers);
    const int32_t *own = wm_sparse_row(links, user);
    int32_t count = wm_sparse_length(links, user);
    if (count > STEPS_A_SEARCH * hubs->count) {
        for (int32_t h = 0; h < hubs->count; h++)
            if (wm_list_has(own, count, hubs->at[h].user))
                add_link(m, hubs->at[h]);
        return;
    }
    for (int32_t i = 0; i < count; i++)
        for (int32_t h = wm_has_joined(&c->query, own[i]) ? 0 : hubs->count; h < hubs->count; h++)
            if (hubs->at[h].user == own[i])
                add_link(m, hubs->at[h]);
}

static void describe_links(const context *c, int32_t user, wm_mentions m, features *x) {
    add_links_to_hubs(c, user, true, &m);
    add_links_to_hubs(c, user, false, &m);
    wm_sparse followed = links_of(c, false);
    x->follows_first = wm_list_has(wm_sparse_row(followed, user), wm_sparse_length(followed, user),
                                   c->base.question->events.at->item);
    x->follows = m.follows;
    x->follows_lately = m.follows_lately;
    x->followed = m.followed;
    x->followed_lately = m.followed_lately;
    x->followee_count = (float)wm_sparse_length(followed, user);
    x->follower_count = (float)wm_sparse_length(links_of(c, true), user);
}

static void describe(void *self, int32_t user, void *out) {
    const context *c = self;
    const wm_mentions *m = wm_tally_peek(c->query.mentions, user);
    features *x = out;
    float share = 1 / (x->similarity_total + 0.01F);
    describe_cooccurrences(wm_tally_peek(c->query.cooccurrences, user), x);
    x->in_similar = m->in_similar * share;
    x->ahead_in_similar = m->ahead_in_similar * share;
    x->in_timely_similar = m->in_timely_similar * share;
    x->similar_count = m->similar_count;
    x->reposts_in_similar = m->reposts;
    x->active_now = m->active_now;
    x->cascades = wm_other_cascades(&c->query, user);
    wm_describe_history(&c->query, user, x);
    if (c->base.log->has_links)
        describe_links(c, user, *m, x);
}

const wm_blend_task WM_BLEND_CASCADE = {
    .features = WM_FEATURES(WM_CASCADE_FEATURES),
    .width = WM_FLOATS(features),
    .reasons = WM_CASCADE_REASONS,
    .list_length = 384,
    .calibrate = calibrate,
    .index = make_index,
    .context_size = sizeof(context),
    .start = start,
    .propose = propose,
    .prefetch = prefetch,
    .describe = describe,
};
