/* Which venues will a user like? Those of similar users, those of friends, and those near the
 * user's own. */
#include "model/blend/set/low_rank.h"

typedef wm_set_features features;

enum {
    POPULAR = 256,
    FRIENDS = 128,
    RECENT_VENUES = 48, /* of the user's, whose nearest are candidates */
    NEAREST = 8,
};

typedef struct {
    float week_visitors, month_visitors, age;
} trend;

typedef struct {
    wm_neighbourhoods all;
    wm_shortlist popular; /* by visitors */
    wm_spatial *nearest;
    trend *trends; /* [items] */
    wm_low_rank low_rank;
} set_index;

typedef struct {
    float visits, recency;
} own_venue;

enum { OWN, VOTES, OVERLAPS, CATEGORIES };

typedef struct {
    wm_context base;
    const set_index *index;
    wm_venue_profile profile;
    wm_point_set recent_places;
    wm_votes best;
    wm_user_vectors vectors;
} context;

static trend *find_trends(const wm_log *log, wm_keeper *kept) {
    trend *trends = wm_keep_new(kept, trend, log->items.names.count);
    if (!log->timed || !wm_log_size(log))
        return trends;
    double end = wm_log_time_at(log, wm_log_size(log) - 1);
    for (int32_t user = 0; user < log->actors; user++) {
        wm_history own = wm_log_history(log, user);
        for (const wm_event *e = own.at; e < own.at + own.count; e++) {
            if (e->visit > 1)
                continue;
            float days = (float)(end - e->time) / 86400;
            trend *t = &trends[e->item];
            t->week_visitors += wm_fast_decay(days / 7);
            t->month_visitors += wm_fast_decay(days / 30);
            t->age = MAX(t->age, days);
        }
    }
    return trends;
}

static void *make_index(const wm_log *log, wm_section *model, wm_keeper *kept) {
    set_index *index = wm_keep_new(kept, set_index, 1);
    *index = (set_index){wm_neighbourhoods_of(log, kept), .nearest = wm_venue_index_new(log),
                         find_trends(log, kept)};
    index->low_rank =
        wm_low_rank_open(model, index->all.visits.visitors, log->items.names.count, kept);
    for (int32_t venue = 0; venue < log->items.names.count; venue++)
        if (index->all.visits.visitors[venue] > 0)
            wm_push(&index->popular, (wm_scored){venue, index->all.visits.visitors[venue]});
    wm_shortlist_cut(&index->popular, POPULAR);
    return index;
}

static void release(void *self) {
    set_index *index = self;
    wm_shortlist_clear(&index->popular);
    wm_spatial_free(index->nearest);
}

static void start(void *self) {
    context *c = self;
    const wm_log *log = c->base.log;
    c->index = c->base.index;
    wm_tallies_new(&c->base.tallies[OWN], 2, log->items.names.count,
                   (int32_t[]){WM_FLOATS(own_venue), WM_FLOATS(wm_votes)});
    c->base.tallies[OVERLAPS] = wm_tally_new(log->actors, WM_FLOATS(wm_overlap));
    c->base.tallies[CATEGORIES] = wm_tally_new(log->items.categories.count, 1);
    c->profile.places = wm_point_set_new(WM_PROFILE_VENUES, &c->base.kept);
    c->recent_places = wm_point_set_new(RECENT_VENUES, &c->base.kept);
}

static void read_history(context *c, features *x) {
    wm_history events = c->base.question->events;
    wm_tally *own = &c->base.tallies[OWN];
    for (int32_t back = 0; back < events.count; back++) {
        own_venue *venue = wm_tally_touch(own, events.at[events.count - 1 - back].item);
        venue->visits++;
        venue->recency += c->base.log->timed ? 1 / (1 + (float)back / 10) : 0;
    }
    x->own_events = (float)events.count;
    x->own_venues = (float)own->count;
}

static void make_profile(context *c, features *x) {
    const wm_tally *own = &c->base.tallies[OWN];
    const wm_xyz *places = c->index->all.places;
    wm_venue_profile *p = &c->profile;
    p->user = c->base.question->actor;
    p->count = MIN(own->count, WM_PROFILE_VENUES);
    float share = 1 / (float)p->count;
    wm_point_set_empty(&p->places);
    wm_point_set_empty(&c->recent_places);
    for (int32_t i = 0; i < p->count; i++) {
        int32_t venue = p->venue[i] = own->id[i],
                category = wm_category_of(&c->base.log->items, venue);
        p->visitors[i] = c->index->all.visits.visitors[venue] - 1;
        p->recency[i] = ((const own_venue *)wm_tally_row(own, i))->recency;
        x->usual_visitors += wm_fast_log2p1(p->visitors[i]) * share;
        wm_point_set_add(&p->places, places[venue], 1);
        if (c->base.log->timed && i < RECENT_VENUES)
            wm_point_set_add(&c->recent_places, places[venue], p->recency[i]);
        if (category >= 0)
            wm_tally_add(&c->base.tallies[CATEGORIES], category, share);
    }
    for (int32_t i = 0; i < p->count; i += p->count / 8 + 1)
        x->spread += wm_proximity_to(&p->places, places[p->venue[i]]).district;
}

static void ask_neighbours(context *c, features *x) {
    wm_shortlist *best = &c->base.spare;
    wm_find_neighbours(&c->index->all, &c->profile, &c->base.tallies[OVERLAPS], best);
    wm_count_votes(&c->index->all, &c->base.tallies[OVERLAPS], best, &c->base.tallies[VOTES]);
    for (size_t k = 0; k < best->count; k++)
        x->similarity_total += best->at[k].score;
    x->best_similarity = best->count ? best->at[0].score : 0;
}

/* The most similar ones, if there are many. */
static void ask_friends(context *c, features *x) {
    wm_sparse links = c->base.log->links, venues = c->index->all.venues;
    wm_shortlist *friends = &c->base.spare;
    friends->count = 0;
    for (int32_t i = links.start[c->profile.user]; i < links.start[c->profile.user + 1]; i++) {
        const wm_overlap *overlap = wm_tally_peek(&c->base.tallies[OVERLAPS], links.index[i]);
        if (wm_sparse_length(venues, links.index[i]))
            wm_push(friends, (wm_scored){links.index[i], overlap->similarity});
    }
    x->friend_count = (float)friends->count;
    wm_shortlist_cut(friends, FRIENDS);
    for (const wm_scored *f = friends->at; f < friends->at + friends->count; f++)
        for (int32_t i = venues.start[f->id]; i < venues.start[f->id + 1]; i++) {
            wm_votes *v = wm_tally_touch(&c->base.tallies[VOTES], venues.index[i]);
            v->friends++;
            v->close_friends += f->score;
        }
}

static void add_nearest(context *c) {
    for (int32_t i = 0; i < MIN(c->profile.count, RECENT_VENUES); i++) {
        wm_neighbour near[NEAREST];
        int32_t found = wm_nearest_venues(c->index->nearest, c->base.log, c->base.view->observed,
                                          c->profile.venue[i], NEAREST, near);
        for (int32_t n = 0; n < found; n++)
            ((wm_votes *)wm_tally_touch(&c->base.tallies[VOTES], near[n].item))->next_door +=
                2.0F / (float)(n + 2);
    }
}

/* Completes the votes, and finds the best among the venues that are new to the user. */
static void close_votes(context *c) {
    enum { AHEAD = 32 };
    const wm_tally *all = &c->base.tallies[VOTES], *own = &c->base.tallies[OWN];
    const float *visitors = c->index->all.visits.visitors;
    for (int32_t i = 0; i < own->count; i++) {
        int32_t row = wm_tally_find(all, own->id[i]);
        if (row >= 0)
            ((wm_votes *)wm_tally_row(all, row))->own_visits = wm_tally_get(own, own->id[i]);
    }
    wm_votes best = {.votes = 1e-6F, .walk = 1e-6F, .ridge = 1e-6F};
    for (int32_t i = 0; i < all->count; i++) {
        __builtin_prefetch(visitors + all->id[MIN(i + AHEAD, all->count - 1)]);
        wm_votes *v = wm_tally_row(all, i);
        v->other_visitors = visitors[all->id[i]] - (v->own_visits > 0);
        if (v->own_visits > 0)
            continue;
        best.ridge = MAX(best.ridge, v->ridge);
        best.votes = MAX(best.votes, v->votes);
        best.walk = MAX(best.walk, v->walk);
    }
    c->best = best;
}

static void offer_all(const context *c, wm_shortlist *list) {
    const wm_tally *all = &c->base.tallies[VOTES];
    const wm_sparse *visits = &c->index->all.visits.of_user;
    float by_ridge = 1 / c->best.ridge, by_votes = 0.3F / c->best.votes;
    float by_walk = 0.5F / c->best.walk, by_visitor = 10 / (float)(visits->start[visits->rows] + 1);
    wm_reserve(list, all->count);
    list->count = all->count;
    for (int32_t i = 0; i < all->count; i++) {
        const wm_votes *v = wm_tally_row(all, i);
        float prior = (v->ridge + fabsf(v->ridge)) / 2 * by_ridge + v->votes * by_votes +
                      v->walk * by_walk + 0.2F * v->close_friends + 0.02F * v->friends +
                      0.1F * v->next_door + (v->other_visitors + 0.5F) * by_visitor;
        list->at[i] = (wm_scored){all->id[i], v->own_visits > 0 ? sqrtf(v->own_visits) : prior};
    }
}

static void propose(void *self, wm_shortlist *list, void *x) {
    context *c = self;
    wm_tally *votes = &c->base.tallies[VOTES];
    if (!c->base.question->events.count)
        return;
    for (int i = 0; i <= CATEGORIES; i++)
        wm_tally_reset(&c->base.tallies[i]);
    read_history(c, x);
    make_profile(c, x);
    wm_find_user_vectors(&c->index->low_rank, &c->profile, &c->vectors, x);
    ask_neighbours(c, x);
    ask_friends(c, x);
    add_nearest(c);
    if (!votes->count && c->profile.venue[0] >= c->base.view->popularity.known)
        return;
    for (size_t i = 0; i < c->index->popular.count; i++)
        wm_tally_touch(votes, c->index->popular.at[i].id);
    for (int32_t i = 0; i < c->profile.count; i++)
        wm_tally_touch(votes, c->profile.venue[i]);
    close_votes(c);
    offer_all(c, list);
}

static void prefetch(const void *self, int32_t venue) {
    const context *c = self;
    const set_index *index = c->index;
    wm_sparse visitors = index->all.visitors;
    wm_prefetch(wm_sparse_row(visitors, venue),
                wm_sparse_length(visitors, venue) * sizeof(int32_t));
    __builtin_prefetch(index->all.visits.events + venue);
    __builtin_prefetch(index->all.places + venue);
    __builtin_prefetch(index->trends + venue);
    if (c->base.log->items.category)
        __builtin_prefetch(c->base.log->items.category + venue);
    wm_prefetch_low_rank(&index->low_rank, venue);
}

static void describe_votes(const context *c, const wm_votes *v, features *x) {
    x->ridge = v->ridge;
    x->votes = v->votes;
    x->close_votes = v->close_votes;
    x->walk = v->walk;
    x->recent_votes = v->recent_votes;
    x->ridge_of_best = v->ridge / c->best.ridge;
    x->votes_of_best = v->votes / c->best.votes;
    x->walk_of_best = v->walk / c->best.walk;
    x->friends = v->friends;
    x->close_friends = v->close_friends;
    x->next_door = v->next_door;
    x->visitors = v->other_visitors;
}

static void describe_place(const context *c, wm_xyz place, features *x) {
    wm_proximity all = wm_proximity_to(&c->profile.places, place);
    wm_proximity recent = wm_proximity_to(&c->recent_places, place);
    x->distance = all.nearest;
    x->block = all.block;
    x->walking = all.walk;
    x->district = all.district;
    x->metro = all.metro;
    x->recent_distance = recent.nearest;
    x->recent_block = recent.block;
    x->recent_walking = recent.walk;
    x->recent_district = recent.district;
    x->recent_metro = recent.metro;
}

static void describe(void *self, int32_t venue, void *out) {
    const context *c = self;
    const wm_neighbourhoods *all = &c->index->all;
    const own_venue *own = wm_tally_peek(&c->base.tallies[OWN], venue);
    int32_t category = wm_category_of(&c->base.log->items, venue);
    features *x = out;
    describe_votes(c, wm_tally_peek(&c->base.tallies[VOTES], venue), x);
    wm_describe_pairs(all, &c->profile, &c->base.tallies[OVERLAPS], venue, x->visitors, x);
    wm_describe_low_rank(&c->index->low_rank, &c->vectors, venue, x);
    if (c->base.log->items.lat)
        describe_place(c, all->places[venue], x);
    if (category >= 0)
        x->category_share = wm_tally_get(&c->base.tallies[CATEGORIES], category);
    x->loyalty = (all->visits.events[venue] - own->visits + 1) / (x->visitors + 1);
    x->week_visitors = c->index->trends[venue].week_visitors;
    x->month_visitors = c->index->trends[venue].month_visitors;
    x->venue_age = c->index->trends[venue].age;
    x->visits = own->visits;
    x->recent_visits = own->recency;
}

const wm_blend_task WM_BLEND_SET = {
    .features = WM_FEATURES(WM_SET_FEATURES),
    .width = WM_FLOATS(features),
    .reasons = WM_SET_REASONS,
    .list_length = 256,
    .put_slow_index = wm_put_venue_vectors,
    .index = make_index,
    .release = release,
    .context_size = sizeof(context),
    .start = start,
    .propose = propose,
    .prefetch = prefetch,
    .describe = describe,
};
