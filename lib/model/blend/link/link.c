/* Whose trip is this? Naive Bayes proposes users, and each one's training events are then held
 * against the trip: by venue, place, hour and date. */
#include "answer/top_rows.h"
#include "base/sort.h"
#include "model/blend/link/evidence.h"
#include "model/blend/link/profiles.h"

typedef wm_link_situation situation;
typedef wm_link_evidence evidence;

enum {
    MOST_STOPS = 12,
    VISITS_READ = 48, /* of one user at one venue, around the trip's time */
    EVENTS_READ = 64, /* of one user, around the trip's time */
};

typedef struct {
    int32_t venue, previous; /* -1 for none */
    int32_t category;
    wm_clock clock;
    wm_spot spot;
} stop;

typedef struct {
    wm_worker base;
    int32_t stop_count, offset;
    stop stops[MOST_STOPS];
    double began, ended;
    situation situation;
} worker;

static void *make_index(const wm_past *past) {
    return wm_profiles_new(past);
}

static void release(void *s) {
    wm_bayes_free(((wm_profiles *)s)->bayes);
}

static void start(void *self) {
    wm_worker *w = self;
    w->tallies[0] = wm_tally_new(w->past->events.actors.count, 1);
}

static float lapse(double seconds) {
    return wm_soften((float)MAX(seconds, 0) / 3600);
}

static void read_trip(worker *w, int32_t trip) {
    const wm_past *past = w->base.past;
    const wm_dataset *data = past->data;
    const wm_profiles *s = w->base.shared;
    const int32_t *events = wm_sparse_row(data->sequences, trip);
    int32_t length = wm_sparse_length(data->sequences, trip);
    w->stop_count = MIN(length, MOST_STOPS);
    situation *x = &w->situation;
    *x = (situation){(float)length, .least_crowd = INFINITY};
    for (int32_t i = 0; i < w->stop_count; i++) {
        int32_t at = (int32_t)((int64_t)i * length / w->stop_count), venue = data->item[events[at]];
        w->stops[i] = (stop){venue, at ? data->item[events[at - 1]] : -1,
                             wm_category_of(&data->items, venue), .spot = past->spots[venue]};
        if (wm_past_timed(past))
            w->stops[i].clock = wm_clock_at(wm_local_time(data, events[at]));
        x->venues += w->stops[i].previous != venue;
        x->extent = MAX(x->extent, wm_remoteness(wm_km(w->stops[0].spot, w->stops[i].spot)));
        x->unknown_share += (s->visitors[venue] == 0) / (float)w->stop_count;
        x->crowd += wm_soften(s->visitors[venue]) / (float)w->stop_count;
        x->least_crowd = MIN(x->least_crowd, s->visitors[venue]);
    }
    if (!wm_past_timed(past))
        return;
    w->began = data->time[events[0]];
    w->ended = data->time[events[length - 1]];
    w->offset = data->offset[events[0]];
    x->hours = lapse(w->ended - w->began);
}

static void propose(void *self, const wm_query *query, wm_shortlist *list) {
    worker *w = self;
    const wm_profiles *s = w->base.shared;
    read_trip(w, query->sequence);
    wm_tally_reset(w->base.tallies);
    wm_bayes_weigh(s->bayes, w->base.past->data, query->sequence, w->base.tallies, list);
}

/* The place in a row of sorted entries that holds the index, or -1. */
static int32_t entry_of(wm_sparse matrix, int32_t row, int32_t index) {
    int32_t place = wm_list_find(wm_sparse_row(matrix, row), wm_sparse_length(matrix, row), index);
    return place < 0 ? -1 : matrix.start[row] + place;
}

/* `now` is where the trip falls among the user's events. */
static void describe_visits(const worker *w, const stop *at, int32_t entry, int32_t now,
                            evidence *x) {
    const wm_profiles *s = w->base.shared;
    const wm_past *past = w->base.past;
    const wm_dataset *events = &past->events;
    wm_range all = {s->first_of[entry], s->first_of[entry + 1]};
    int32_t middle = all.first + wm_list_below(s->by_venue + all.first, all.end - all.first, now);
    wm_range read = wm_range_around(all, middle, VISITS_READ);
    float hour = 0, minute = 0, kind = 0, weekday = 0, near = 0, season = 0, days = 1e4F, moves = 0;
    for (int32_t i = read.first; i < read.end; i++) {
        int32_t e = s->by_venue[i];
        float away = fabsf((float)(e - now) + 0.5F);
        bool opens = e == 0 || events->sequence[e - 1] != events->sequence[e];
        near += wm_fade(away / 8);
        season += wm_fade(away / 40);
        moves += (opens ? -1 : events->item[e - 1]) == at->previous;
        if (!wm_past_timed(past))
            continue;
        float apart = wm_hours_apart(past->clocks[e], at->clock);
        hour += wm_bell(apart, 1.5F);
        minute += wm_bell(apart, 0.4F);
        kind += wm_bell(apart, 4) * wm_days_alike(past->clocks[e], at->clock);
        weekday += wm_bell(apart, 4) * (past->clocks[e].day == at->clock.day);
        days = MIN(days, (float)fabs(events->time[e] - w->began) / 86400);
    }
    float share = 1 / (float)w->stop_count;
    x->hours_there.same_hour += wm_soften(2 * hour) * share;
    x->hours_there.same_minute += wm_soften(2 * minute) * share;
    x->hours_there.same_kind_of_day += wm_soften(2 * kind) * share;
    x->hours_there.same_weekday += wm_soften(2 * weekday) * share;
    x->lately_there.near_in_events += wm_soften(4 * near) * share;
    x->lately_there.in_season += wm_soften(4 * season) * share;
    x->lately_there.nearest_days += share / (1 + days / 7);
    *(at->previous < 0 ? &x->route.same_opening : &x->route.same_moves) += wm_soften(moves);
}

static void describe_venues(const worker *w, int32_t user, int32_t now, evidence *x) {
    const wm_profiles *s = w->base.shared;
    const wm_past *past = w->base.past;
    float own = (float)(past->events.actor_start[user + 1] - past->events.actor_start[user]);
    float share = 1 / (float)w->stop_count, all = (float)past->events.event_count;
    x->venues.least_visits = INFINITY;
    for (const stop *at = w->stops; at < w->stops + w->stop_count; at++) {
        int32_t entry = entry_of(past->visits, user, at->venue);
        float visits = entry < 0 ? 0 : past->visits.weight[entry];
        float of_venue = visits / (s->at_venue[at->venue] + 1);
        x->venues.least_visits = MIN(x->venues.least_visits, visits);
        if (entry < 0) {
            x->venues.missed_crowd += share / (1 + s->visitors[at->venue]);
            continue;
        }
        x->venues.mean.known += share;
        x->venues.mean.visits += wm_soften(visits) * share;
        x->venues.mean.of_venue += of_venue * share;
        x->venues.mean.of_user += visits / (own + 10) * share;
        x->venues.mean.likelihood += wm_soften(of_venue * all / 30);
        x->venues.best_of_venue = MAX(x->venues.best_of_venue, of_venue);
        describe_visits(w, at, entry, now, x);
    }
}

static wm_cloud haunts_of(const worker *w, int32_t user) {
    const wm_profiles *s = w->base.shared;
    wm_range own = s->of[user].haunts;
    wm_cloud haunts = wm_cloud_part(&s->haunts, own.first, own.end - own.first);
    haunts.total = s->of[user].haunts_weight;
    return haunts;
}

static void describe_places(const worker *w, int32_t user, evidence *x) {
    wm_cloud haunts = haunts_of(w, user);
    float share = 1 / (float)w->stop_count;
    x->places.best_nearest = x->places.worst_district = INFINITY;
    for (int32_t i = 0; i < w->stop_count; i++) {
        wm_nearness near = wm_cloud_near(&haunts, w->stops[i].spot);
        x->places.mean.nearest += near.nearest * share;
        x->places.mean.block += wm_soften(near.block * 1e4F) * share;
        x->places.mean.walk += wm_soften(near.walk * 1e3F) * share;
        x->places.mean.district += wm_soften(near.district * 1e3F) * share;
        x->places.mean.metro += near.metro * share;
        x->places.worst_nearest = MAX(x->places.worst_nearest, near.nearest);
        x->places.best_nearest = MIN(x->places.best_nearest, near.nearest);
        x->places.worst_district = MIN(x->places.worst_district, near.district);
        x->places.best_block = MAX(x->places.best_block, near.block);
    }
}

/* Fills the weights of some events by how near the trip they are, and returns their total. */
WM_WIDE static float weigh_by_date(const worker *w, wm_range read, int32_t now, float *weight) {
    const double *time = wm_past_timed(w->base.past) ? w->base.past->events.time : NULL;
    float total = 0;
    if (time)
        for (int32_t e = read.first; e < read.end; e++)
            weight[e - read.first] = fabsf((float)(time[e] - w->began)) * (1.0F / 86400);
    else
        for (int32_t e = read.first; e < read.end; e++)
            weight[e - read.first] = (float)abs(e - now);
#pragma omp simd reduction(+ : total)
    for (int32_t i = 0; i < read.end - read.first; i++) {
        weight[i] = 1 / (1 + weight[i]);
        total += weight[i];
    }
    return total;
}

/* Some events of the stop's category, by how near its hour they are. */
WM_WIDE static float count_like(const worker *w, wm_range read, stop at) {
    const int32_t *category = ((const wm_profiles *)w->base.shared)->category;
    const wm_clock *clocks = w->base.past->clocks;
    float count = 0;
#pragma omp simd reduction(+ : count)
    for (int32_t e = read.first; e < read.end; e++)
        count +=
            (float)(category[e] == at.category) * wm_bell(wm_hours_apart(clocks[e], at.clock), 2);
    return count;
}

/* Where the user was just before and after the trip. */
static void describe_lately(const worker *w, wm_range own, int32_t now, evidence *x) {
    const wm_cloud *trail = &((const wm_profiles *)w->base.shared)->trail;
    wm_range read = wm_range_around(own, now, EVENTS_READ);
    float weight[EVENTS_READ] = {0};
    wm_cloud lately = wm_cloud_part(trail, read.first, read.end - read.first);
    lately.weight = weight;
    x->dates.bustle = lately.total = weigh_by_date(w, read, now, weight);
    for (const stop *at = w->stops; at < w->stops + w->stop_count; at++)
        x->style.category_at_hour += at->category < 0 ? 0 : count_like(w, read, *at);
    x->style.category_at_hour /= (float)(w->stop_count * (lately.count + 5));
    for (int32_t i = 0; i < w->stop_count; i++) {
        wm_nearness near = wm_cloud_near(&lately, w->stops[i].spot);
        x->lately_near.block += near.block / (float)w->stop_count;
        x->lately_near.walk += near.walk / (float)w->stop_count;
        x->lately_near.district += near.district / (float)w->stop_count;
    }
    wm_spot before = wm_cloud_spot(trail, MAX(now - 1, own.first));
    wm_spot after = wm_cloud_spot(trail, MIN(now, own.end - 1));
    x->lately_near.last_step = wm_remoteness(wm_km(before, w->stops[0].spot));
    x->lately_near.next_step = wm_remoteness(wm_km(after, w->stops[w->stop_count - 1].spot));
}

static void describe_dates(const worker *w, wm_range own, int32_t now, float trips, evidence *x) {
    const wm_dataset *events = &w->base.past->events;
    double first = events->time[own.first], last = events->time[own.end - 1];
    double span = last - first + 86400, never = 1e9;
    double since = now > own.first ? w->began - events->time[now - 1] : never;
    double until = now < own.end ? events->time[now] - w->ended : never;
    x->dates.since_last = lapse(since);
    x->dates.until_next = lapse(until);
    x->dates.overdue = wm_soften((float)(MAX(MIN(since, until), 0) / span) * trips);
    x->dates.past_end =
        wm_soften((float)(MAX(MAX(w->began - last, first - w->ended), 0) / span) * 16);
    x->dates.same_zone = events->offset[MAX(now - 1, own.first)] == w->offset;
    x->size.span = lapse(span);
}

/* How much likelier the user makes the trip's hours and categories than users at large do. */
static void describe_style(const worker *w, int32_t user, float own, evidence *x) {
    const wm_profiles *s = w->base.shared;
    float all = (float)w->base.past->events.event_count, hour = 0, category = 0;
    for (const stop *at = w->stops; at < w->stops + w->stop_count; at++) {
        int part = wm_part_of_week(at->clock);
        hour += log2f((s->of[user].by_part[part] / (s->by_part[part] + 1e-4F) + 20) / (own + 20));
        int32_t entry = at->category < 0 ? -1 : entry_of(s->tastes, user, at->category);
        float count = entry < 0 ? 0 : s->tastes.weight[entry] * all / s->in_category[at->category];
        category += at->category < 0 ? 0 : log2f((count + 30) / (own + 30));
    }
    x->style.hour = exp2f(hour / (float)w->stop_count);
    x->style.category = exp2f(category / (float)w->stop_count);
}

/* A trip most often comes after all of the user's training events. */
static void expect(const void *self, int32_t user) {
    const worker *w = self;
    const wm_profiles *s = w->base.shared;
    const wm_past *past = w->base.past;
    wm_range own = {past->events.actor_start[user], past->events.actor_start[user + 1]};
    wm_range read = wm_range_around(own, own.end, EVENTS_READ);
    size_t count = read.end - read.first;
    wm_cloud haunts = haunts_of(w, user);
    wm_cloud_expect(haunts);
    wm_prefetch(haunts.weight, haunts.count * sizeof(float));
    wm_cloud_expect(wm_cloud_part(&s->trail, read.first, (int32_t)count));
    wm_prefetch(s->category + read.first, count * sizeof *s->category);
    wm_prefetch(past->clocks + read.first, count * sizeof *past->clocks);
    if (past->events.time)
        wm_prefetch(past->events.time + read.first, count * sizeof(double));
    wm_table_expect(past->visits, user);
    wm_table_expect(s->tastes, user);
}

static void describe(void *self, int32_t user, void *out) {
    const worker *w = self;
    const wm_past *past = w->base.past;
    const wm_profile *p = &((const wm_profiles *)w->base.shared)->of[user];
    wm_range own = {past->events.actor_start[user], past->events.actor_start[user + 1]};
    int32_t count = own.end - own.first, now = own.end;
    evidence *x = out;
    x->situation = w->situation;
    if (wm_past_timed(past)) {
        now = own.first + wm_place_in_time(past->events.time + own.first, count, w->began);
        describe_dates(w, own, now, p->trips, x);
    }
    describe_venues(w, user, now, x);
    describe_places(w, user, x);
    describe_lately(w, own, now, x);
    describe_style(w, user, (float)count, x);
    x->size.trips = p->trips;
    x->size.events_a_trip = (float)count / (p->trips + 0.5F);
    x->style.length = w->situation.stops / x->size.events_a_trip;
    x->size.variety = (p->singles + 0.5F) / (float)(count + 1);
    x->size.lately_new = p->lately_new / (float)MIN(count + 1, 23);
}

const wm_blend_task WM_BLEND_LINK = {
    .list_length = 64,
    .width = WM_FLOATS(evidence),
    .situation_width = WM_FLOATS(situation),
    .reasons = WM_LINK_REASONS,
    .index = make_index,
    .release = release,
    .worker_size = sizeof(worker),
    .start = start,
    .propose = propose,
    .expect = expect,
    .describe = describe,
};
