/* Which venues will a user like? Those of users with like tastes, those of friends, and those near
 * the user's own. */
#include "model/blend/task.h"
#include "model/counts/table.h"

enum {
    OWN_VENUES = 192, /* the latest, of which a taste is made */
    VISITORS_A_VENUE = 256,
    VENUES_A_USER = 256,
    PEERS = 128, /* the users most alike, whose venues are candidates */
    RIDGE_STEPS = 5,
    RIDGE_PENALTY = 200,
    FRIENDS = 128,
    VISITORS_READ = 64, /* of a candidate */
    ANCHORS = 48,       /* own venues whose neighbours are candidates */
    NEIGHBOURS = 8,
};

typedef struct {
    float venues, events, usual_crowd, peers_likeness, best_likeness, friends, spread;
} situation;

/* What the peers and friends say of a venue. */
typedef struct {
    float ridge, alike, most_alike, walk, lately, friends, close_friends, near;
} votes;

typedef struct {
    situation situation;
    struct {
        float ridge, alike, most_alike, walk, lately;
        float ridge_of_best, alike_of_best, walk_of_best;
        float visitors_alike, visitors_overlap;
    } peers;
    struct {
        float best, sum, squares, nearby, chance, linked;
    } pairs;
    struct {
        float count, close;
    } friends;
    struct {
        wm_nearness all, lately;
        float neighbour;
    } places;
    float category;
    struct {
        float visitors, loyalty;
    } popularity;
    struct {
        float visits, lateness;
    } own;
} evidence;

typedef struct {
    wm_sparse visitors, venues;         /* tables: of each venue, and of each user */
    float *visitor_count, *event_count; /* [items] */
} shared;

typedef struct {
    float visits, lateness;
    float in_training; /* the model's own count for this user */
} own_venue;

/* Another user's overlap with this one. */
typedef struct {
    float likeness, overlap, rarities, lately;
    uint32_t has[OWN_VENUES / 32]; /* a bit for each of the taste's venues */
} peer;

enum { OWN, PEER_SUMS, VOTES, TASTES };

typedef struct {
    wm_worker base;
    int32_t self, taste_count, taste[OWN_VENUES];
    float taste_crowd[OWN_VENUES];
    wm_cloud cloud, late_cloud;
    votes best;
    situation situation;
} worker;

static void *make_index(const wm_past *past) {
    const wm_catalogue *items = &past->data->items;
    int32_t count = items->names.count, known = past->data->known_items;
    wm_sparse visits = past->visits;
    shared *s = wm_past_new(past, shared, 1);
    s->visitor_count = wm_past_new(past, float, count);
    s->event_count = wm_past_new(past, float, count);
    /* A visitor with few venues says the most of each. */
    g_autofree float *focus = wm_new(float, visits.start[visits.rows]);
    for (int32_t user = 0; user < visits.rows; user++)
        for (int32_t i = visits.start[user]; i < visits.start[user + 1]; i++) {
            focus[i] = 1 / sqrtf((float)wm_sparse_length(visits, user));
            s->visitor_count[visits.index[i]]++;
            s->event_count[visits.index[i]] += visits.weight[i];
        }
    s->venues = wm_past_keep(past, wm_table_of(visits, known, VENUES_A_USER));
    visits.weight = focus;
    g_auto(wm_sparse) visitors = wm_sparse_transpose(visits, count);
    s->visitors = wm_past_keep(past, wm_table_of(visitors, visits.rows, VISITORS_A_VENUE));
    return s;
}

static void start(void *self) {
    wm_worker *w = self;
    const wm_catalogue *items = &w->past->data->items;
    w->tallies[OWN] = wm_tally_new(items->names.count, WM_FLOATS(own_venue));
    w->tallies[PEER_SUMS] = wm_tally_new(w->past->events.actors.count, WM_FLOATS(peer));
    w->tallies[VOTES] = wm_tally_new(items->names.count, WM_FLOATS(votes));
    w->tallies[TASTES] = wm_tally_new(items->categories.count, 1);
}

static const own_venue *own_at(const worker *w, int32_t venue) {
    return wm_tally_peek(&w->base.tallies[OWN], venue);
}

static float other_visitors(const worker *w, int32_t venue) {
    return ((const shared *)w->base.shared)->visitor_count[venue] -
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
    w->taste_count = MIN(own->count, OWN_VENUES);
    for (int32_t i = 0; i < w->taste_count; i++)
        w->taste[i] = own->id[i];
    w->self = past->self[actor];
    for (int32_t i = 0; w->self >= 0 && i < wm_sparse_length(past->visits, w->self); i++)
        ((own_venue *)wm_tally_touch(own, wm_sparse_row(past->visits, w->self)[i]))->in_training =
            past->visits.weight[past->visits.start[w->self] + i];
}

static void read_taste(worker *w) {
    const wm_past *past = w->base.past;
    const int32_t *category = past->data->items.category;
    float share = 1 / (float)w->taste_count;
    wm_cloud_empty(&w->cloud);
    wm_cloud_empty(&w->late_cloud);
    for (int32_t i = 0; i < w->taste_count; i++) {
        int32_t venue = w->taste[i];
        w->taste_crowd[i] = other_visitors(w, venue);
        w->situation.usual_crowd += wm_soften(w->taste_crowd[i]) * share;
        wm_cloud_add(&w->cloud, past->spots[venue], 1);
        if (past->data->time && i < ANCHORS)
            wm_cloud_add(&w->late_cloud, past->spots[venue], own_at(w, venue)->lateness);
        if (category && category[venue] >= 0)
            wm_tally_add(&w->base.tallies[TASTES], category[venue], share);
    }
    for (int32_t i = 0; i < w->taste_count; i += w->taste_count / 8 + 1)
        w->situation.spread += wm_cloud_near(&w->cloud, past->spots[w->taste[i]]).district;
}

/* Leaves the peers in the spare list, by likeness. */
static void find_peers(worker *w) {
    const shared *s = w->base.shared;
    wm_tally *peers = &w->base.tallies[PEER_SUMS];
    for (int32_t i = 0; i < w->taste_count; i++) {
        int32_t venue = w->taste[i];
        float rarity = 1 / (w->taste_crowd[i] + 1), weight = powf(rarity, 0.25F);
        for (int32_t j = s->visitors.start[venue]; j < s->visitors.start[venue + 1]; j++) {
            if (s->visitors.index[j] == w->self)
                continue;
            peer *p = wm_tally_touch(peers, s->visitors.index[j]);
            p->likeness += weight * s->visitors.weight[j] / sqrtf((float)w->taste_count);
            p->overlap++;
            p->rarities += rarity;
            p->lately += own_at(w, venue)->lateness * weight * s->visitors.weight[j];
            p->has[i / 32] |= 1U << i % 32;
        }
    }
    wm_shortlist_fill(&w->base.spare, peers);
    wm_shortlist_cut(&w->base.spare, PEERS);
}

static void count_votes(worker *w) {
    const shared *s = w->base.shared;
    const wm_shortlist *peers = &w->base.spare;
    for (size_t k = 0; k < peers->count; k++) {
        int32_t user = peers->at[k].id;
        const peer *p = wm_tally_peek(&w->base.tallies[PEER_SUMS], user);
        float relative = p->likeness / peers->at[0].score;
        float walk = p->rarities / (float)wm_sparse_length(w->base.past->visits, user);
        w->situation.peers_likeness += p->likeness;
        w->situation.best_likeness = peers->at[0].score;
        for (int32_t i = s->venues.start[user]; i < s->venues.start[user + 1]; i++) {
            votes *v = wm_tally_touch(&w->base.tallies[VOTES], s->venues.index[i]);
            v->alike += p->likeness;
            v->most_alike += p->likeness * relative * relative;
            v->walk += walk;
            v->lately += p->lately;
        }
    }
}

/* Sets each venue's `ridge` to the sum of its peers' weights. */
static void spread_weights(worker *w, const float *weight) {
    const shared *s = w->base.shared;
    wm_tally *all = &w->base.tallies[VOTES];
    for (int32_t i = 0; i < all->count; i++)
        ((votes *)wm_tally_row(all, i))->ridge = 0;
    for (size_t k = 0; k < w->base.spare.count; k++) {
        int32_t user = w->base.spare.at[k].id;
        for (int32_t i = s->venues.start[user]; i < s->venues.start[user + 1]; i++)
            ((votes *)wm_tally_row(all, all->place[s->venues.index[i]] - 1))->ridge += weight[k];
    }
}

/* Ridge regression of the user's venues on the peers', by conjugate gradients. Unlike a plain
 * vote, it does not count twice what two peers say for the same reason. */
static void regress_on_peers(worker *w) {
    const shared *s = w->base.shared;
    int32_t count = (int32_t)w->base.spare.count;
    float weight[PEERS] = {0}, residual[PEERS], direction[PEERS] = {0}, product[PEERS], size = 0;
    for (int32_t k = 0; k < count; k++) {
        const peer *p = wm_tally_peek(&w->base.tallies[PEER_SUMS], w->base.spare.at[k].id);
        direction[k] = residual[k] = p->overlap;
        size += residual[k] * residual[k];
    }
    for (int step = 0; step < RIDGE_STEPS && size > 1e-6F; step++) {
        spread_weights(w, direction);
        float curvature = 0, last_size = size;
        for (int32_t k = 0; k < count; k++) {
            int32_t user = w->base.spare.at[k].id;
            product[k] = RIDGE_PENALTY * direction[k];
            for (int32_t i = s->venues.start[user]; i < s->venues.start[user + 1]; i++)
                product[k] += wm_tally_get(&w->base.tallies[VOTES], s->venues.index[i]);
            curvature += product[k] * direction[k];
        }
        size = 0;
        for (int32_t k = 0; k < count; k++) {
            weight[k] += last_size / curvature * direction[k];
            residual[k] -= last_size / curvature * product[k];
            size += residual[k] * residual[k];
        }
        for (int32_t k = 0; k < count; k++)
            direction[k] = residual[k] + size / last_size * direction[k];
    }
    spread_weights(w, weight);
}

static void count_friends(worker *w, int32_t actor) {
    const shared *s = w->base.shared;
    wm_sparse links = w->base.past->links;
    w->situation.friends = (float)wm_sparse_length(links, actor);
    for (int32_t k = 0; k < MIN(wm_sparse_length(links, actor), FRIENDS); k++) {
        int32_t friend = wm_sparse_row(links, actor)[k];
        const peer *p = wm_tally_peek(&w->base.tallies[PEER_SUMS], friend);
        for (int32_t i = s->venues.start[friend]; i < s->venues.start[friend + 1]; i++) {
            votes *v = wm_tally_touch(&w->base.tallies[VOTES], s->venues.index[i]);
            v->friends++;
            v->close_friends += p->likeness;
        }
    }
}

static void add_neighbours(worker *w) {
    for (int32_t i = 0; i < MIN(w->taste_count, ANCHORS); i++) {
        wm_neighbour near[NEIGHBOURS];
        int32_t found = wm_past_nearest(w->base.past, w->taste[i], NEIGHBOURS, near);
        for (int32_t n = 0; n < found; n++)
            ((votes *)wm_tally_touch(&w->base.tallies[VOTES], near[n].item))->near +=
                2.0F / (float)(n + 2);
    }
}

static void offer_all(worker *w, wm_shortlist *list) {
    const wm_tally *all = &w->base.tallies[VOTES];
    const wm_sparse *visits = &w->base.past->visits;
    w->best = (votes){1e-6F, 1e-6F, 1e-6F, 1e-6F};
    for (int32_t i = 0; i < all->count; i++) {
        const votes *v = wm_tally_row(all, i);
        if (own_at(w, all->id[i])->visits > 0)
            continue;
        w->best.ridge = MAX(w->best.ridge, v->ridge);
        w->best.alike = MAX(w->best.alike, v->alike);
        w->best.walk = MAX(w->best.walk, v->walk);
    }
    for (int32_t i = 0; i < all->count; i++) {
        const votes *v = wm_tally_row(all, i);
        float visitors = other_visitors(w, all->id[i]), own = own_at(w, all->id[i])->visits;
        if (visitors == 0 && own == 0) /* it is known only through visits yet to come */
            continue;
        float guess = MAX(v->ridge, 0) / w->best.ridge + 0.3F * v->alike / w->best.alike +
                      0.5F * v->walk / w->best.walk + 0.2F * v->close_friends + 0.02F * v->friends +
                      0.1F * v->near +
                      10 * (visitors + 0.5F) / (float)(visits->start[visits->rows] + 1);
        wm_push(list, (wm_scored){all->id[i], own > 0 ? sqrtf(own) : guess});
    }
}

static bool knows_a_venue(const worker *w) {
    for (int32_t i = 0; i < w->taste_count; i++)
        if (w->taste[i] < w->base.past->data->known_items)
            return true;
    return false;
}

static void propose(void *self, const wm_query *query, wm_shortlist *list) {
    worker *w = self;
    const wm_shortlist *popular = &w->base.past->popular;
    for (int i = 0; i <= TASTES; i++)
        wm_tally_reset(&w->base.tallies[i]);
    w->situation = (situation){0};
    read_history(w, query->actor);
    if (!w->taste_count)
        return;
    read_taste(w);
    find_peers(w);
    count_votes(w);
    regress_on_peers(w);
    count_friends(w, query->actor);
    add_neighbours(w);
    if (!w->base.tallies[VOTES].count && !knows_a_venue(w))
        return;
    for (size_t i = 0; i < popular->count; i++)
        if (wm_past_is_popular(w->base.past, other_visitors(w, popular->at[i].id)))
            wm_tally_touch(&w->base.tallies[VOTES], popular->at[i].id);
    for (int32_t i = 0; i < w->taste_count; i++)
        wm_tally_touch(&w->base.tallies[VOTES], w->taste[i]);
    offer_all(w, list);
}

/* How often the candidate's visitors have been to each of the user's venues. */
static void describe_pairs(const worker *w, int32_t venue, evidence *x) {
    const shared *s = w->base.shared;
    const wm_spot *spots = w->base.past->spots;
    float together[OWN_VENUES] = {0}, read = 0;
    int32_t count = wm_sparse_length(s->visitors, venue);
    for (int32_t j = 0; j < count; j += count / VISITORS_READ + 1) {
        int32_t user = wm_sparse_row(s->visitors, venue)[j];
        const peer *p = wm_tally_peek(&w->base.tallies[PEER_SUMS], user);
        read += user != w->self;
        x->peers.visitors_alike += p->likeness;
        x->peers.visitors_overlap += p->overlap > 0;
        for (int word = 0; word < OWN_VENUES / 32; word++)
            for (uint32_t bits = p->has[word]; bits; bits &= bits - 1)
                together[word * 32 + __builtin_ctz(bits)]++;
    }
    x->peers.visitors_alike /= read + 2;
    x->peers.visitors_overlap /= read + 2;
    float visitors = other_visitors(w, venue), scale = visitors / MAX(read, 1);
    for (int32_t i = 0; i < w->taste_count; i++) {
        if (together[i] == 0 || w->taste[i] == venue)
            continue;
        float both = together[i] * scale, crowd = w->taste_crowd[i];
        float cosine = both / sqrtf((crowd + 3) * (visitors + 3)), chance = both / (crowd + 5);
        x->pairs.best = MAX(x->pairs.best, cosine);
        x->pairs.sum += cosine;
        x->pairs.squares += cosine * cosine * cosine;
        x->pairs.nearby += chance / (1 + wm_km_squared(spots[venue], spots[w->taste[i]]));
        x->pairs.chance += chance * chance;
        x->pairs.linked += 1 / (float)w->taste_count;
    }
}

static void describe(void *self, int32_t venue, void *out) {
    const worker *w = self;
    const wm_past *past = w->base.past;
    const votes *v = wm_tally_peek(&w->base.tallies[VOTES], venue);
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
    describe_pairs(w, venue, x);
    x->friends.count = v->friends;
    x->friends.close = v->close_friends;
    x->places.all = wm_cloud_near(&w->cloud, past->spots[venue]);
    x->places.lately = wm_cloud_near(&w->late_cloud, past->spots[venue]);
    x->places.neighbour = v->near;
    if (category && category[venue] >= 0)
        x->category = wm_tally_get(&w->base.tallies[TASTES], category[venue]);
    x->popularity.visitors = other_visitors(w, venue);
    x->popularity.loyalty =
        (((const shared *)w->base.shared)->event_count[venue] - own->in_training + 1) /
        (x->popularity.visitors + 1);
    x->own.visits = own->visits;
    x->own.lateness = own->lateness;
}

/* Reasons */

static char *say_peers(const void *e) {
    return wm_say_if(((const evidence *)e)->peers.alike > 0, "visited by users with like tastes");
}

static char *say_pairs(const void *e) {
    const evidence *x = e;
    return wm_say_some("shares visitors with ",
                       x->pairs.linked * MIN(x->situation.venues, OWN_VENUES), "venue",
                       " of the user's");
}

static char *say_friends(const void *e) {
    return wm_say_some("visited by ", ((const evidence *)e)->friends.count, "friend", "");
}

static char *say_places(const void *e) {
    const evidence *x = e;
    return x->own.visits > 0 ? NULL : wm_say_within(x->places.all.nearest, "a venue of the user's");
}

static char *say_category(const void *e) {
    return wm_say_if(((const evidence *)e)->category > 0.02F, "of a category that the user likes");
}

static char *say_popularity(const void *e) {
    return wm_say_some("visited by ", ((const evidence *)e)->popularity.visitors, "other user", "");
}

static char *say_own(const void *e) {
    return wm_say_some("visited ", ((const evidence *)e)->own.visits, "time", "");
}

static const wm_reason REASONS[] = {
    WM_REASON(evidence, peers, say_peers),       WM_REASON(evidence, pairs, say_pairs),
    WM_REASON(evidence, friends, say_friends),   WM_REASON(evidence, places, say_places),
    WM_REASON(evidence, category, say_category), WM_REASON(evidence, popularity, say_popularity),
    WM_REASON(evidence, own, say_own),           {0}};

const wm_blend_task WM_BLEND_SET = {.list_length = 256,
                                    .width = WM_FLOATS(evidence),
                                    .situation_width = WM_FLOATS(situation),
                                    .reasons = REASONS,
                                    .index = make_index,
                                    .worker_size = sizeof(worker),
                                    .start = start,
                                    .propose = propose,
                                    .describe = describe};
