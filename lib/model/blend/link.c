/* Whose trip is this? Naive Bayes proposes users, and each one's training events are then held
 * against the trip: by venue, place, hour and date. */
#include "base/sort.h"
#include "model/blend/task.h"
#include "model/counts/bayes.h"
#include "model/counts/table.h"

enum {
    MOST_STOPS = 12,
    VISITS_READ = 48, /* of one user at one venue, around the trip's time */
    EVENTS_READ = 64, /* of one user, around the trip's time */
    HAUNTS = 128,     /* a user's chief venues, from which nearness is measured */
    DAY_PARTS = 12,
};

typedef struct {
    float stops, venues, hours, extent, unknown_share, crowd, least_crowd;
} situation;

/* Sums over the trip's stops. */
typedef struct {
    float known, visits, of_venue, of_user, likelihood;
} venue_match;

typedef struct {
    situation situation;
    struct {
        venue_match mean;
        float best_of_venue, least_visits, missed_crowd;
    } venues;
    struct {
        float same_hour, same_minute, same_kind_of_day, same_weekday;
    } hours_there;
    struct {
        float near_in_events, in_season, nearest_days;
    } lately_there;
    struct {
        float same_moves, same_opening;
    } route;
    struct {
        wm_nearness mean;
        float worst_nearest, best_nearest, worst_district, best_block;
    } places;
    struct {
        float block, walk, district, last_step, next_step;
    } lately_near;
    struct {
        float since_last, until_next, overdue, past_end, bustle, same_zone;
    } dates;
    struct {
        float hour, category, category_at_hour, length;
    } style;
    struct {
        float trips, events_a_trip, variety, lately_new, span;
    } size;
} evidence;

typedef struct {
    float trips, singles, lately_new, by_part[2 * DAY_PARTS];
} profile;

typedef struct {
    wm_bayes *bayes;
    int32_t *by_venue;  /* [events] each user's, in order of venue and then time */
    int32_t *first_of;  /* [visits' entries + 1] where each one's events start in by_venue */
    float *at_venue;    /* [items] events */
    float *visitors;    /* [items] */
    float *in_category; /* [categories] shares of all events */
    float by_part[2 * DAY_PARTS];
    wm_sparse haunts;  /* a table */
    wm_sparse tastes;  /* each user's events by category, sorted */
    profile *profiles; /* [users] */
} shared;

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
    wm_cloud cloud;
} worker;

static int part_of(wm_clock clock) {
    return (int)(clock.hour * DAY_PARTS / 24) + (clock.day >= 5 ? DAY_PARTS : 0);
}

static void order_by_venue(const wm_past *past, shared *s) {
    const wm_dataset *events = &past->events;
    wm_sparse visits = past->visits;
    int32_t entries = visits.start[visits.rows];
    s->first_of = wm_past_new(past, int32_t, (size_t)entries + 1);
    s->at_venue = wm_past_new(past, float, events->items.names.count);
    s->visitors = wm_past_new(past, float, events->items.names.count);
    s->by_venue = wm_past_new(past, int32_t, events->event_count);
    g_autofree int32_t *next = wm_new(int32_t, events->items.names.count);
    for (int32_t user = 0; user < visits.rows; user++) {
        int32_t first = events->actor_start[user], end = events->actor_start[user + 1];
        for (int32_t e = first; e < end; e++)
            next[events->item[e]]++;
        for (int32_t i = visits.start[user]; i < visits.start[user + 1]; i++) {
            int32_t venue = visits.index[i];
            s->first_of[i + 1] = s->first_of[i] + next[venue];
            next[venue] = s->first_of[i];
            s->at_venue[venue] += visits.weight[i];
            s->visitors[venue]++;
        }
        for (int32_t e = first; e < end; e++)
            s->by_venue[next[events->item[e]]++] = e;
        for (int32_t e = first; e < end; e++)
            next[events->item[e]] = 0;
    }
}

static void draw_profiles(const wm_past *past, shared *s) {
    const wm_dataset *events = &past->events;
    s->profiles = wm_past_new(past, profile, events->actors.count);
    for (int32_t e = 0; e < events->event_count; e++) {
        profile *p = &s->profiles[events->actor[e]];
        p->trips += e == 0 || events->sequence[e] != events->sequence[e - 1];
        p->by_part[part_of(past->clocks[e])]++;
        s->by_part[part_of(past->clocks[e])] += 1 / (float)events->event_count;
    }
    for (int32_t user = 0; user < events->actors.count; user++)
        for (int32_t i = past->visits.start[user]; i < past->visits.start[user + 1]; i++) {
            int32_t since = events->actor_start[user + 1] - s->by_venue[s->first_of[i]];
            s->profiles[user].singles += past->visits.weight[i] == 1;
            s->profiles[user].lately_new += wm_fade((float)since / 16);
        }
}

static void count_tastes(const wm_past *past, shared *s) {
    const wm_dataset *events = &past->events;
    int32_t categories = events->items.categories.count;
    s->in_category = wm_past_new(past, float, categories);
    g_autofree int32_t *category = wm_new(int32_t, events->event_count);
    for (int32_t e = 0; e < events->event_count; e++) {
        category[e] = events->items.category ? events->items.category[events->item[e]] : -1;
        if (category[e] >= 0)
            s->in_category[category[e]]++;
    }
    s->tastes = wm_past_keep(past, wm_sparse_count(events->actors.count, categories,
                                                   events->event_count, events->actor, category));
}

static void *make_index(const wm_past *past) {
    const wm_dataset *events = &past->events;
    shared *s = wm_past_new(past, shared, 1);
    order_by_venue(past, s);
    draw_profiles(past, s);
    count_tastes(past, s);
    s->haunts = wm_past_keep(past, wm_table_of(past->visits, events->known_items, HAUNTS));
    g_autofree int32_t *trips = wm_new(int32_t, events->actors.count);
    for (int32_t user = 0; user < events->actors.count; user++)
        trips[user] = (int32_t)s->profiles[user].trips;
    s->bayes = wm_bayes_new(past->visits, trips, &events->items, events->known_items);
    return s;
}

static void release(void *s) {
    wm_bayes_free(((shared *)s)->bayes);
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
    const shared *s = w->base.shared;
    const int32_t *events = wm_sparse_row(data->sequences, trip);
    int32_t length = wm_sparse_length(data->sequences, trip);
    w->stop_count = MIN(length, MOST_STOPS);
    situation *x = &w->situation;
    *x = (situation){(float)length, .least_crowd = INFINITY};
    for (int32_t i = 0; i < w->stop_count; i++) {
        int32_t at = (int32_t)((int64_t)i * length / w->stop_count), venue = data->item[events[at]];
        w->stops[i] = (stop){venue, at ? data->item[events[at - 1]] : -1,
                             data->items.category ? data->items.category[venue] : -1,
                             .spot = past->spots[venue]};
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
    const shared *s = w->base.shared;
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
    const shared *s = w->base.shared;
    const wm_past *past = w->base.past;
    const wm_dataset *events = &past->events;
    wm_range all = {s->first_of[entry], s->first_of[entry + 1]};
    int32_t middle = all.first;
    for (int32_t step = 1 << 30; step; step /= 2)
        middle += step <= all.end - middle && s->by_venue[middle + step - 1] < now ? step : 0;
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
    const shared *s = w->base.shared;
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

static void describe_places(worker *w, int32_t user, evidence *x) {
    wm_sparse haunts = ((const shared *)w->base.shared)->haunts;
    wm_cloud_empty(&w->cloud);
    for (int32_t i = haunts.start[user]; i < haunts.start[user + 1]; i++)
        wm_cloud_add(&w->cloud, w->base.past->spots[haunts.index[i]], sqrtf(haunts.weight[i]));
    float share = 1 / (float)w->stop_count;
    x->places.best_nearest = x->places.worst_district = INFINITY;
    for (int32_t i = 0; i < w->stop_count; i++) {
        wm_nearness near = wm_cloud_near(&w->cloud, w->stops[i].spot);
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

/* Where the user was just before and after the trip. */
static void describe_lately(worker *w, wm_range own, int32_t now, evidence *x) {
    const wm_past *past = w->base.past;
    const wm_dataset *events = &past->events;
    wm_range read = wm_range_around(own, now, EVENTS_READ);
    wm_cloud_empty(&w->cloud);
    for (int32_t e = read.first; e < read.end; e++) {
        float away = wm_past_timed(past) ? (float)fabs(events->time[e] - w->began) / 86400
                                         : (float)abs(e - now);
        wm_cloud_add(&w->cloud, past->spots[events->item[e]], 1 / (1 + away));
        for (const stop *at = w->stops; at < w->stops + w->stop_count; at++)
            if (at->category >= 0 && at->category == events->items.category[events->item[e]])
                x->style.category_at_hour += wm_bell(wm_hours_apart(past->clocks[e], at->clock), 2);
    }
    x->dates.bustle = w->cloud.total;
    x->style.category_at_hour /= (float)(w->stop_count * (read.end - read.first + 5));
    for (int32_t i = 0; i < w->stop_count; i++) {
        wm_nearness near = wm_cloud_near(&w->cloud, w->stops[i].spot);
        x->lately_near.block += near.block / (float)w->stop_count;
        x->lately_near.walk += near.walk / (float)w->stop_count;
        x->lately_near.district += near.district / (float)w->stop_count;
    }
    wm_spot before = past->spots[events->item[MAX(now - 1, own.first)]];
    wm_spot after = past->spots[events->item[MIN(now, own.end - 1)]];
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
    const shared *s = w->base.shared;
    float all = (float)w->base.past->events.event_count, hour = 0, category = 0;
    for (const stop *at = w->stops; at < w->stops + w->stop_count; at++) {
        int part = part_of(at->clock);
        hour +=
            log2f((s->profiles[user].by_part[part] / (s->by_part[part] + 1e-4F) + 20) / (own + 20));
        int32_t entry = at->category < 0 ? -1 : entry_of(s->tastes, user, at->category);
        float count = entry < 0 ? 0 : s->tastes.weight[entry] * all / s->in_category[at->category];
        category += at->category < 0 ? 0 : log2f((count + 30) / (own + 30));
    }
    x->style.hour = exp2f(hour / (float)w->stop_count);
    x->style.category = exp2f(category / (float)w->stop_count);
}

static void describe(void *self, int32_t user, void *out) {
    worker *w = self;
    const wm_past *past = w->base.past;
    const profile *p = &((const shared *)w->base.shared)->profiles[user];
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

/* Reasons */

static char *say_venues(const void *e) {
    const evidence *x = e;
    float known = x->venues.mean.known;
    return known == 0 ? NULL
                      : g_strdup_printf("has been to %.0f%% of the trip's stops, and made %.0f%% "
                                        "of all visits to them",
                                        100 * known, ceilf(100 * x->venues.mean.of_venue));
}

static char *say_hours_there(const void *e) {
    return wm_say_if(((const evidence *)e)->hours_there.same_hour > 0.3F,
                     "goes there at these hours");
}

static char *say_lately_there(const void *e) {
    return wm_say_if(((const evidence *)e)->lately_there.near_in_events > 0.3F, "was there lately");
}

static char *say_route(const void *e) {
    const evidence *x = e;
    return x->route.same_moves > 0
               ? g_strdup("has taken the same route")
               : wm_say_if(x->route.same_opening > 0, "has begun trips at the same venue");
}

static char *say_places(const void *e) {
    return wm_say_within(((const evidence *)e)->places.worst_nearest,
                         "the user's venues at every stop");
}

static char *say_lately_near(const void *e) {
    return wm_say_within(((const evidence *)e)->lately_near.last_step,
                         "where the user was last seen");
}

static char *say_dates(const void *e) {
    const evidence *x = e;
    float hours = wm_harden(MIN(x->dates.since_last, x->dates.until_next));
    g_autofree char *time = wm_say_duration(hours * 3600);
    return x->size.span > 0 ? g_strdup_printf("checked in within %s of the trip", time) : NULL;
}

static char *say_style(const void *e) {
    const evidence *x = e;
    return wm_say_if(x->style.hour * x->style.category > 1.2F,
                     "favours these hours or kinds of venue");
}

static char *say_size(const void *e) {
    return wm_say_some("has made ", ((const evidence *)e)->size.trips, "trip", "");
}

static const wm_reason REASONS[] = {WM_REASON(evidence, venues, say_venues),
                                    WM_REASON(evidence, hours_there, say_hours_there),
                                    WM_REASON(evidence, lately_there, say_lately_there),
                                    WM_REASON(evidence, route, say_route),
                                    WM_REASON(evidence, places, say_places),
                                    WM_REASON(evidence, lately_near, say_lately_near),
                                    WM_REASON(evidence, dates, say_dates),
                                    WM_REASON(evidence, style, say_style),
                                    WM_REASON(evidence, size, say_size),
                                    {0}};

const wm_blend_task WM_BLEND_LINK = {.list_length = 64,
                                     .width = WM_FLOATS(evidence),
                                     .situation_width = WM_FLOATS(situation),
                                     .reasons = REASONS,
                                     .index = make_index,
                                     .release = release,
                                     .worker_size = sizeof(worker),
                                     .start = start,
                                     .propose = propose,
                                     .describe = describe};
