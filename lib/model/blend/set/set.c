/* Which venues will a user like? Those of users with like tastes, those of friends, and those near
 * the user's own. */
#include "answer/top_rows.h"
#include "model/blend/set/peers.h"

typedef wm_set_situation situation;
typedef wm_set_evidence evidence;

enum {
    FRIENDS = 128,
    ANCHORS = 48, /* own venues whose neighbours are candidates */
    NEIGHBOURS = 8,
};

typedef struct {
    float visits, lateness;
    float in_training; /* the model's own count for this user */
} own_venue;

enum { OWN, VOTES, PEERS, CATEGORIES };

typedef struct {
    wm_worker base;
    wm_taste_list taste;
    wm_cloud late_cloud;
    wm_votes best;
    situation situation;
} worker;

static void *make_index(const wm_past *past) {
    return wm_tastes_new(past);
}

static void start(void *self) {
    worker *w = self;
    const wm_past *past = w->base.past;
    const wm_catalogue *items = &past->data->items;
    wm_tallies_new(&w->base.tallies[OWN], 2, items->names.count,
                   (int32_t[]){WM_FLOATS(own_venue), WM_FLOATS(wm_votes)});
    w->base.tallies[PEERS] = wm_tally_new(past->events.actors.count, WM_FLOATS(wm_peer));
    w->base.tallies[CATEGORIES] = wm_tally_new(items->categories.count, 1);
    w->taste.cloud = wm_past_cloud(past, WM_TASTE_VENUES);
    w->late_cloud = wm_past_cloud(past, ANCHORS);
}

static const own_venue *own_at(const worker *w, int32_t venue) {
    return wm_tally_peek(&w->base.tallies[OWN], venue);
}

static float other_visitors(const worker *w, int32_t venue) {
    return ((const wm_tastes *)w->base.shared)->visitor_count[venue] -
           (own_at(w, venue)->in_training > 0);
}

static void read_history(worker *w, int32_t actor) {
    const wm_past *past = w->base.past;
    const wm_dataset *data = past->data;
    wm_tally *own = &w->base.tallies[OWN];
    for (int32_t e = data->actor_start[actor + 1] - 1; e >= data->actor_start[actor]; e--) {
        if (data->split[e] != WM_TRAIN)
            continue;
        own_venue *venue = wm_tally_touch(own, data->item[e]);
        venue->visits++;
        venue->lateness += data->time ? 1 / (1 + w->situation.events / 10) : 0;
        w->situation.events++;
    }
    w->situation.venues = (float)own->count;
    w->taste.count = MIN(own->count, WM_TASTE_VENUES);
    for (int32_t i = 0; i < w->taste.count; i++)
        w->taste.venue[i] = own->id[i];
    w->taste.self = past->self[actor];
    for (int32_t i = 0; w->taste.self >= 0 && i < wm_sparse_length(past->visits, w->taste.self);
         i++)
        ((own_venue *)wm_tally_touch(own, wm_sparse_row(past->visits, w->taste.self)[i]))
            ->in_training = past->visits.weight[past->visits.start[w->taste.self] + i];
}

static void read_taste(worker *w) {
    const wm_past *past = w->base.past;
    const int32_t *category = past->data->items.category;
    float share = 1 / (float)w->taste.count;
    wm_cloud_empty(&w->taste.cloud);
    wm_cloud_empty(&w->late_cloud);
    for (int32_t i = 0; i < w->taste.count; i++) {
        int32_t venue = w->taste.venue[i];
        w->taste.crowd[i] = other_visitors(w, venue);
        w->taste.lateness[i] = own_at(w, venue)->lateness;
        w->situation.usual_crowd += wm_soften(w->taste.crowd[i]) * share;
        wm_cloud_add(&w->taste.cloud, past->spots[venue], 1);
        if (past->data->time && i < ANCHORS)
            wm_cloud_add(&w->late_cloud, past->spots[venue], w->taste.lateness[i]);
        if (category && category[venue] >= 0)
            wm_tally_add(&w->base.tallies[CATEGORIES], category[venue], share);
    }
    for (int32_t i = 0; i < w->taste.count; i += w->taste.count / 8 + 1)
        w->situation.spread +=
            wm_cloud_near(&w->taste.cloud, past->spots[w->taste.venue[i]]).district;
}

static void ask_peers(worker *w) {
    wm_shortlist *best = &w->base.spare;
    wm_find_peers(w->base.shared, &w->taste, &w->base.tallies[PEERS], best);
    wm_count_votes(w->base.shared, &w->base.tallies[PEERS], best, &w->base.tallies[VOTES]);
    for (size_t k = 0; k < best->count; k++)
        w->situation.peers_likeness += best->at[k].score;
    w->situation.best_likeness = best->count ? best->at[0].score : 0;
}

static void count_friends(worker *w, int32_t actor) {
    const wm_tastes *s = w->base.shared;
    wm_sparse links = w->base.past->links;
    w->situation.friends = (float)wm_sparse_length(links, actor);
    for (int32_t k = 0; k < MIN(wm_sparse_length(links, actor), FRIENDS); k++) {
        int32_t friend = wm_sparse_row(links, actor)[k];
        const wm_peer *p = wm_tally_peek(&w->base.tallies[PEERS], friend);
        for (int32_t i = s->venues.start[friend]; i < s->venues.start[friend + 1]; i++) {
            wm_votes *v = wm_tally_touch(&w->base.tallies[VOTES], s->venues.index[i]);
            v->friends++;
            v->close_friends += p->likeness;
        }
    }
}

static void add_neighbours(worker *w) {
    for (int32_t i = 0; i < MIN(w->taste.count, ANCHORS); i++) {
        wm_neighbour near[NEIGHBOURS];
        int32_t found = wm_past_nearest(w->base.past, w->taste.venue[i], NEIGHBOURS, near);
        for (int32_t n = 0; n < found; n++)
            ((wm_votes *)wm_tally_touch(&w->base.tallies[VOTES], near[n].item))->near +=
                2.0F / (float)(n + 2);
    }
}

/* Completes the votes, and finds the best among the venues that are new to the user. */
static void close_votes(worker *w) {
    const float *visitor_count = ((const wm_tastes *)w->base.shared)->visitor_count;
    const wm_tally *all = &w->base.tallies[VOTES], *own = &w->base.tallies[OWN];
    for (int32_t i = 0; i < own->count; i++) {
        const own_venue *venue = wm_tally_row(own, i);
        int32_t row = wm_tally_find(all, own->id[i]);
        if (row < 0)
            continue;
        wm_votes *v = wm_tally_row(all, row);
        v->own_visits = venue->visits;
        v->other_visitors = venue->in_training > 0 ? -1 : 0;
    }
    wm_votes best = {.alike = 1e-6F, .walk = 1e-6F, .ridge = 1e-6F};
    for (int32_t i = 0; i < all->count; i++) {
        wm_votes *v = wm_tally_row(all, i);
        v->other_visitors += visitor_count[all->id[i]];
        if (v->own_visits > 0)
            continue;
        best.ridge = MAX(best.ridge, v->ridge);
        best.alike = MAX(best.alike, v->alike);
        best.walk = MAX(best.walk, v->walk);
    }
    w->best = best;
}

static void offer_all(const worker *w, wm_shortlist *list) {
    const wm_tally *all = &w->base.tallies[VOTES];
    const wm_sparse *visits = &w->base.past->visits;
    float by_ridge = 1 / w->best.ridge, by_alike = 0.3F / w->best.alike;
    float by_walk = 0.5F / w->best.walk, by_visitor = 10 / (float)(visits->start[visits->rows] + 1);
    wm_reserve(list, all->count);
    size_t count = 0;
    for (int32_t i = 0; i < all->count; i++) {
        const wm_votes *v = wm_tally_row(all, i);
        float guess = (v->ridge + fabsf(v->ridge)) / 2 * by_ridge + v->alike * by_alike +
                      v->walk * by_walk + 0.2F * v->close_friends + 0.02F * v->friends +
                      0.1F * v->near + (v->other_visitors + 0.5F) * by_visitor;
        list->at[count] = (wm_scored){all->id[i], v->own_visits > 0 ? sqrtf(v->own_visits) : guess};
        /* Otherwise it is known only through visits yet to come. */
        count += v->other_visitors + v->own_visits > 0;
    }
    list->count = count;
}

static bool knows_a_venue(const worker *w) {
    for (int32_t i = 0; i < w->taste.count; i++)
        if (w->taste.venue[i] < w->base.past->data->known_items)
            return true;
    return false;
}

static void propose(void *self, const wm_query *query, wm_shortlist *list) {
    worker *w = self;
    const wm_shortlist *popular = &w->base.past->popular;
    for (int i = 0; i <= CATEGORIES; i++)
        wm_tally_reset(&w->base.tallies[i]);
    w->situation = (situation){0};
    read_history(w, query->actor);
    if (!w->taste.count)
        return;
    read_taste(w);
    ask_peers(w);
    count_friends(w, query->actor);
    add_neighbours(w);
    if (!w->base.tallies[VOTES].count && !knows_a_venue(w))
        return;
    for (size_t i = 0; i < popular->count; i++)
        if (wm_past_is_popular(w->base.past, other_visitors(w, popular->at[i].id)))
            wm_tally_touch(&w->base.tallies[VOTES], popular->at[i].id);
    for (int32_t i = 0; i < w->taste.count; i++)
        wm_tally_touch(&w->base.tallies[VOTES], w->taste.venue[i]);
    close_votes(w);
    offer_all(w, list);
}

static void expect(const void *self, int32_t venue) {
    const wm_worker *w = self;
    const wm_tastes *s = w->shared;
    wm_prefetch(wm_sparse_row(s->visitors, venue),
                wm_sparse_length(s->visitors, venue) * sizeof(int32_t));
    __builtin_prefetch(s->event_count + venue);
    wm_past_expect(w->past, venue);
}

static void describe(void *self, int32_t venue, void *out) {
    const worker *w = self;
    const wm_past *past = w->base.past;
    const wm_votes *v = wm_tally_peek(&w->base.tallies[VOTES], venue);
    const own_venue *own = own_at(w, venue);
    const int32_t *category = past->data->items.category;
    evidence *x = out;
    x->situation = w->situation;
    x->peers = (__typeof__(x->peers)){v->ridge,
                                      v->alike,
                                      v->most_alike,
                                      v->walk,
                                      v->lately,
                                      v->ridge / w->best.ridge,
                                      v->alike / w->best.alike,
                                      v->walk / w->best.walk};
    wm_describe_pairs(w->base.shared, &w->taste, &w->base.tallies[PEERS], venue, v->other_visitors,
                      x);
    x->friends.count = v->friends;
    x->friends.close = v->close_friends;
    x->places.all = wm_cloud_near(&w->taste.cloud, past->spots[venue]);
    x->places.lately = wm_cloud_near(&w->late_cloud, past->spots[venue]);
    x->places.neighbour = v->near;
    if (category && category[venue] >= 0)
        x->category = wm_tally_get(&w->base.tallies[CATEGORIES], category[venue]);
    x->popularity.visitors = v->other_visitors;
    x->popularity.loyalty =
        (((const wm_tastes *)w->base.shared)->event_count[venue] - own->in_training + 1) /
        (x->popularity.visitors + 1);
    x->own.visits = own->visits;
    x->own.lateness = own->lateness;
}

const wm_blend_task WM_BLEND_SET = {
    .list_length = 256,
    .width = WM_FLOATS(evidence),
    .situation_width = WM_FLOATS(situation),
    .reasons = WM_SET_REASONS,
    .index = make_index,
    .worker_size = sizeof(worker),
    .start = start,
    .propose = propose,
    .expect = expect,
    .describe = describe,
};
