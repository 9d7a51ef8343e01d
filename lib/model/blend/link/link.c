/* Whose trip is this? Naive Bayes proposes users, and each one's events are then held against the
 * trip: by venue, place, hour and date. */
#include "base/sort.h"
#include "base/top_rows.h"
#include "model/blend/link/features.h"
#include "model/blend/link/profiles.h"

typedef wm_link_features features;

enum {
    STOPS_READ = 24,  /* for all but their venues */
    VISITS_READ = 48, /* of one user at one venue, around the trip's time */
    EVENTS_READ = 64, /* of one user, around the trip's time */
};

typedef struct {
    int32_t venue, previous; /* -1 for none */
    int32_t category, part_of_week;
    double time;
    wm_week_time in_week;
    int32_t slot; /* its venue's place among the trip's */
} stop;

typedef struct {
    int32_t venue;
    float stops, share, rarity; /* the last is squared */
} trip_venue;

typedef struct {
    wm_context base;
    int32_t stop_count, place_count, venue_count, offset;
    stop stops[STOPS_READ];
    wm_xyz places[STOPS_READ];
    trip_venue venues[WM_MOST_STOPS];
    float venue_stops, rare_visits; /* sums over `venues`; the latter as in wm_profile */
    double began, ended;
} context;

typedef struct {
    int32_t user;
    wm_history events;
    int32_t now, then; /* those from one to before the other fall within the trip's time */
    int32_t first;     /* their place in the profiles' arrays */
} candidate;

static void *make_index(const wm_log *log, wm_section *model G_GNUC_UNUSED, wm_keeper *kept) {
    return wm_profiles_new(log, kept);
}

static void release(void *all) {
    wm_bayes_free(((wm_profiles *)all)->bayes);
}

static void start(void *self) {
    wm_context *c = self;
    c->tallies[0] = wm_tally_new(c->log->actors, 1);
}

static float log_hours(double seconds) {
    return wm_fast_log2p1((float)MAX(seconds, 0) / 3600);
}

static void read_venues(context *c, wm_history trip, features *x) {
    const wm_profiles *all = c->base.index;
    int32_t venues[WM_MOST_STOPS], stops = wm_sorted_stops(trip, venues);
    c->venue_count = 0;
    c->venue_stops = (float)stops;
    c->rare_visits = 0;
    x->least_visitors = INFINITY;
    for (int32_t first = 0, end = 0; first < stops; first = end) {
        while (end < stops && venues[end] == venues[first])
            end++;
        float count = (float)(end - first), share = count / (float)stops;
        float rarity = wm_rarity(all, venues[first]),
              visitors = all->visits.visitors[venues[first]];
        c->venues[c->venue_count++] = (trip_venue){venues[first], count, share, rarity * rarity};
        c->rare_visits += count * rarity * rarity;
        x->unknown_share += visitors == 0 ? share : 0;
        x->mean_visitors += wm_fast_log2p1(visitors) * share;
        x->least_visitors = MIN(x->least_visitors, visitors);
    }
    x->distinct_venues = (float)c->venue_count;
}

/* They are among those whose venues were read. */
static void read_stops(context *c, wm_history trip, features *x) {
    int32_t all = MIN(trip.count, WM_MOST_STOPS);
    c->stop_count = MIN(all, STOPS_READ);
    for (int32_t i = 0; i < c->stop_count; i++) {
        const wm_event *e = trip.at + (int64_t)(i * all / c->stop_count) * trip.count / all;
        c->stops[i] = (stop){e->item,
                             e > trip.at ? e[-1].item : -1,
                             wm_category_of(&c->base.log->items, e->item),
                             wm_part_of_week(e),
                             e->time,
                             wm_week_time_of(e)};
        while (c->venues[c->stops[i].slot].venue != e->item)
            c->stops[i].slot++;
        x->distinct_stops += c->stops[i].previous != e->item;
    }
}

static void read_places(context *c, features *x) {
    const wm_profiles *all = c->base.index;
    const wm_catalogue *items = &c->base.log->items;
    bool any = false;
    for (int32_t i = 0; i < c->stop_count; i++)
        any |= wm_has_position(items, c->stops[i].venue);
    c->place_count = 0;
    for (int32_t i = 0; i < c->stop_count; i++)
        if (!any || wm_has_position(items, c->stops[i].venue))
            c->places[c->place_count++] = all->places[c->stops[i].venue];
    for (int32_t i = 1; i < c->place_count; i++)
        x->extent = MAX(x->extent, wm_log_distance(wm_km(c->places[0], c->places[i])));
}

static double just_after(double time) {
    return nextafter(time, INFINITY);
}

/* A gap in a user's events means less where most users' have ended, or have yet to start. */
static void place_in_log(const context *c, features *x) {
    const wm_profiles *all = c->base.index;
    int32_t users = all->users;
    int32_t started = wm_count_times_before(all->first_times, 1, users, just_after(c->ended));
    x->after_log = log_hours(c->began - all->last_times[users - 1]);
    x->before_log = log_hours(all->first_times[0] - c->ended);
    x->users_ended =
        (float)wm_count_times_before(all->last_times, 1, users, c->began) / (float)users;
    x->users_to_come = (float)(users - started) / (float)users;
}

static void read_trip(context *c, wm_history trip, features *x) {
    c->began = trip.at[0].time;
    c->ended = trip.at[trip.count - 1].time;
    c->offset = trip.at[0].offset;
    x->stops = (float)trip.count;
    x->duration = log_hours(c->ended - c->began);
    read_venues(c, trip, x);
    read_stops(c, trip, x);
    read_places(c, x);
    if (c->base.log->timed && wm_log_size(c->base.log))
        place_in_log(c, x);
}

static void propose(void *self, wm_shortlist *list, void *x) {
    context *c = self;
    const wm_profiles *all = c->base.index;
    read_trip(c, c->base.question->events, x);
    wm_tally_reset(c->base.tallies);
    wm_bayes_weigh(all->bayes, c->base.view, c->base.question->events, c->base.tallies, list);
}

/* The place in a row of sorted entries that holds the index, or -1. */
static int32_t entry_of(wm_sparse matrix, int32_t row, int32_t index) {
    int32_t place = wm_list_find(wm_sparse_row(matrix, row), wm_sparse_length(matrix, row), index);
    return place < 0 ? -1 : matrix.start[row] + place;
}

static void describe_visits(const context *c, const stop *at, int32_t entry, candidate who,
                            features *x) {
    const wm_profiles *all = c->base.index;
    const int32_t *visits = all->by_venue + all->first_of[entry];
    int32_t count = all->first_of[entry + 1] - all->first_of[entry];
    int32_t now = who.now + wm_count_before(who.events.at + who.now, who.then - who.now, at->time);
    wm_range read = wm_range_around(count, wm_list_below(visits, count, now), VISITS_READ);
    float hour = 0, minute = 0, kind = 0, weekday = 0, near = 0, season = 0, days = 1e4F, moves = 0;
    for (int32_t i = read.first; i < read.end; i++) {
        const wm_event *e = who.events.at + visits[i];
        float away = fabsf((float)(visits[i] - now) + 0.5F);
        int32_t previous = visits[i] && e[-1].trip == e->trip ? e[-1].item : -1;
        near += wm_fast_decay(away / 8);
        season += wm_fast_decay(away / 40);
        moves += at->previous < 0 ? e->opens_trip : previous == at->previous;
        if (!c->base.log->timed)
            continue;
        wm_week_time then = wm_week_time_of(e);
        float apart = wm_hours_apart(then, at->in_week);
        hour += wm_fast_gaussian(apart, 1.5F);
        minute += wm_fast_gaussian(apart, 0.4F);
        kind += wm_fast_gaussian(apart, 4) * wm_days_alike(then, at->in_week);
        weekday += wm_fast_gaussian(apart, 4) * (then.day == at->in_week.day);
        days = MIN(days, (float)fabs(e->time - at->time) / 86400);
    }
    float share = 1 / (float)c->stop_count;
    x->same_hour += wm_fast_log2p1(2 * hour) * share;
    x->same_minute += wm_fast_log2p1(2 * minute) * share;
    x->same_day_type += wm_fast_log2p1(2 * kind) * share;
    x->same_weekday += wm_fast_log2p1(2 * weekday) * share;
    x->near_visits += wm_fast_log2p1(4 * near) * share;
    x->season_visits += wm_fast_log2p1(4 * season) * share;
    x->nearest_visit += share / (1 + days / 7);
    x->same_events += days == 0 ? share : 0;
    *(at->previous < 0 ? &x->same_opening : &x->same_moves) += wm_fast_log2p1(moves);
}

static void describe_venues(const context *c, candidate who, features *x) {
    const wm_profiles *profiles = c->base.index;
    const wm_visits *all = &profiles->visits;
    float events = (float)wm_log_size(c->base.log), own = (float)who.events.count;
    int32_t entries[WM_MOST_STOPS];
    x->least_visits = INFINITY;
    for (const trip_venue *at = c->venues; at < c->venues + c->venue_count; at++) {
        int32_t entry = entries[at - c->venues] = entry_of(all->of_user, who.user, at->venue);
        float visits = entry < 0 ? 0 : all->of_user.weight[entry];
        float of_venue = visits / (all->events[at->venue] + 1), share = at->share;
        x->least_visits = MIN(x->least_visits, visits);
        if (entry < 0) {
            x->missed_rarity += share / (1 + all->visitors[at->venue]);
            continue;
        }
        float common = sqrtf(visits * at->stops);
        x->known_share += share;
        x->mean_visits += wm_fast_log2p1(visits) * share;
        x->share_of_venue += of_venue * share;
        x->share_of_user += visits / (own + 10) * share;
        x->likelihood += wm_fast_log2p1(of_venue * events / 30) * at->stops;
        x->best_share_of_venue = MAX(x->best_share_of_venue, of_venue);
        x->known_venues += 1 / (float)c->venue_count;
        x->covered_share += visits / own;
        x->overlap += common;
        x->rare_overlap += common * at->rarity;
    }
    x->overlap /= sqrtf(own * c->venue_stops);
    x->rare_overlap /= sqrtf(profiles->of[who.user].rare_visits * c->rare_visits);
    for (const stop *at = c->stops; at < c->stops + c->stop_count; at++)
        if (entries[at->slot] >= 0)
            describe_visits(c, at, entries[at->slot], who, x);
}

static void describe_places(const context *c, const wm_profile *profile, features *x) {
    float share = 1 / (float)c->place_count;
    x->best_distance = x->worst_district = INFINITY;
    for (int32_t i = 0; i < c->place_count; i++) {
        wm_proximity near = wm_proximity_to(&profile->top_venues, c->places[i]);
        x->mean_distance += near.nearest * share;
        x->mean_block += wm_fast_log2p1(near.block * 1e4F) * share;
        x->mean_walk += wm_fast_log2p1(near.walk * 1e3F) * share;
        x->mean_district += wm_fast_log2p1(near.district * 1e3F) * share;
        x->mean_metro += near.metro * share;
        x->worst_distance = MAX(x->worst_distance, near.nearest);
        x->best_distance = MIN(x->best_distance, near.nearest);
        x->worst_district = MIN(x->worst_district, near.district);
        x->best_block = MAX(x->best_block, near.block);
    }
}

/* Fills the weights of some events by how near the trip they are, and returns their total. */
WM_WIDE static float weigh_by_date(const context *c, candidate who, wm_range read, float *weight) {
    float total = 0;
    if (c->base.log->timed)
        for (int32_t e = read.first; e < read.end; e++)
            weight[e - read.first] =
                fabsf((float)(who.events.at[e].time - c->began)) * (1.0F / 86400);
    else
        for (int32_t e = read.first; e < read.end; e++)
            weight[e - read.first] = (float)abs(e - who.now);
#pragma omp simd reduction(+ : total)
    for (int32_t i = 0; i < read.end - read.first; i++) {
        weight[i] = 1 / (1 + weight[i]);
        total += weight[i];
    }
    return total;
}

/* Some events of the stop's category, by how near its hour they are. */
WM_WIDE static float count_like(const wm_profiles *all, int32_t first, int32_t count, stop at) {
    const int32_t *category = all->category + first;
    const float *hour = all->hour + first;
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int32_t i = 0; i < count; i++)
        sum += (float)(category[i] == at.category) *
               wm_fast_gaussian(wm_hours_apart((wm_week_time){hour[i]}, at.in_week), 2);
    return sum;
}

/* Where the user was just before and after the trip. */
static void describe_lately(const context *c, candidate who, features *x) {
    const wm_profiles *all = c->base.index;
    wm_range read = wm_range_around(who.events.count, who.now, EVENTS_READ);
    float weight[EVENTS_READ] = {0}, share = 1 / (float)c->place_count;
    wm_point_set lately =
        wm_point_set_part(&all->track, who.first + read.first, read.end - read.first);
    lately.weight = weight;
    x->activity = lately.total = weigh_by_date(c, who, read, weight);
    for (int32_t i = 0; i < c->place_count; i++) {
        wm_proximity near = wm_proximity_to(&lately, c->places[i]);
        x->lately_block += near.block * share;
        x->lately_walk += near.walk * share;
        x->lately_district += near.district * share;
    }
    for (const stop *at = c->stops; at < c->stops + c->stop_count; at++)
        if (at->category >= 0)
            x->category_at_hour += count_like(all, who.first + read.first, lately.count, *at);
    x->category_at_hour /= (float)(c->stop_count * (lately.count + 5));
    wm_xyz before = wm_point_set_get(&all->track, who.first + MAX(who.now - 1, 0));
    wm_xyz after = wm_point_set_get(&all->track, who.first + MIN(who.now, who.events.count - 1));
    x->last_step = wm_log_distance(wm_km(before, c->places[0]));
    x->next_step = wm_log_distance(wm_km(after, c->places[c->place_count - 1]));
}

static void describe_dates(const context *c, candidate who, features *x) {
    const wm_event *events = who.events.at;
    double first = events[0].time, last = events[who.events.count - 1].time;
    double span = last - first + 86400, never = 1e9;
    double since = who.now ? c->began - events[who.now - 1].time : never;
    double until = who.now < who.events.count ? events[who.now].time - c->ended : never;
    x->since_last = log_hours(since);
    x->until_next = log_hours(until);
    x->nearest_event = 1 / (1 + (float)MAX(MIN(since, until), 0) / 3600);
    x->meanwhile = (float)(who.then - who.now);
    x->overdue = wm_fast_log2p1((float)(MAX(MIN(since, until), 0) / span) * x->trips);
    x->past_end =
        wm_fast_log2p1((float)(MAX(MAX(c->began - last, first - c->ended), 0) / span) * 16);
    x->same_zone = events[MAX(who.now - 1, 0)].offset == c->offset;
    x->span = log_hours(span);
}

static void describe_style(const context *c, candidate who, features *x) {
    const wm_profiles *all = c->base.index;
    float events = (float)wm_log_size(c->base.log), own = (float)who.events.count, hour = 0,
          category = 0;
    for (const stop *at = c->stops; at < c->stops + c->stop_count; at++) {
        int part = at->part_of_week;
        hour += log2f((all->of[who.user].by_part[part] / (all->by_part[part] + 1e-4F) + 20) /
                      (own + 20));
        int32_t entry = at->category < 0 ? -1 : entry_of(all->categories, who.user, at->category);
        float count =
            entry < 0 ? 0 : all->categories.weight[entry] * events / all->in_category[at->category];
        category += at->category < 0 ? 0 : log2f((count + 30) / (own + 30));
    }
    x->hour_lift = exp2f(hour / (float)c->stop_count);
    x->category_lift = exp2f(category / (float)c->stop_count);
}

/* A trip most often comes after all of the user's events. */
static void prefetch(const void *self, int32_t user) {
    const wm_context *c = self;
    const wm_profiles *all = c->index;
    wm_history own = wm_log_history(c->log, user);
    int32_t count = MIN(own.count, EVENTS_READ), first = all->visits.start[user + 1] - count;
    wm_point_set top = all->of[user].top_venues;
    wm_point_set_prefetch(top);
    wm_prefetch(top.weight, top.count * sizeof(float));
    wm_point_set_prefetch(wm_point_set_part(&all->track, first, count));
    wm_prefetch(all->category + first, count * sizeof *all->category);
    wm_prefetch(all->hour + first, count * sizeof *all->hour);
    wm_prefetch(own.at + own.count - count, count * sizeof *own.at);
    wm_prefetch_row(all->visits.of_user, user);
    wm_prefetch_row(all->categories, user);
}

static void describe(void *self, int32_t user, void *out) {
    const context *c = self;
    const wm_profiles *all = c->base.index;
    const wm_profile *profile = &all->of[user];
    wm_history own = wm_log_history(c->base.log, user);
    bool timed = c->base.log->timed;
    int32_t now = timed ? wm_count_before(own.at, own.count, c->began) : own.count;
    candidate who = {user, own, now, now, all->visits.start[user]};
    if (now < own.count && own.at[now].time <= c->ended)
        who.then += wm_count_before(own.at + now, own.count - now, just_after(c->ended));
    features *x = out;
    /* The priors are tempered, so that those of a long trace hardly differ. */
    x->prior_lag = c->venue_stops * logf(x->best_prior_share / x->prior_share);
    x->trips = profile->trips;
    x->events_a_trip = (float)own.count / (profile->trips + 0.5F);
    x->length_ratio = x->stops / x->events_a_trip;
    x->variety = (profile->singles + 0.5F) / (float)(own.count + 1);
    x->lately_new = profile->lately_new / (float)MIN(own.count + 1, 23);
    if (timed)
        describe_dates(c, who, x);
    describe_venues(c, who, x);
    describe_places(c, profile, x);
    describe_lately(c, who, x);
    describe_style(c, who, x);
}

const wm_blend_task WM_BLEND_LINK = {
    .features = WM_FEATURES(WM_LINK_FEATURES),
    .width = WM_FLOATS(features),
    .reasons = WM_LINK_REASONS,
    .list_length = 64,
    .index = make_index,
    .release = release,
    .context_size = sizeof(context),
    .start = start,
    .propose = propose,
    .prefetch = prefetch,
    .describe = describe,
};
