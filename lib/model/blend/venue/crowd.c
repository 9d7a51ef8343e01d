#include "model/blend/venue/crowd.h"

enum {
    OWN_EVENTS = 512,  /* that are taken out of the totals, under replay */
    EVENTS_HERE = 192, /* at the latest venue, around the query's time, that are read */
    EVENTS_BEFORE = 48,
    TRIP_REACH = 3,
    NEAREST = 24,
    FRIENDS = 32, /* the most lately active */
    EVENTS_A_FRIEND = 48,
    EVENTS_FOR_TREND = 8,
};

/* A frozen view holds a training example's own answer, so all of the user's events come out. */
static void count_own(wm_crowd *crowd) {
    const wm_question *question = crowd->query->question;
    if (!question->replays && question->actor == crowd->whole_actor)
        return;
    crowd->whole_actor = question->replays ? -1 : question->actor;
    wm_tally_reset(crowd->own);
    wm_tally_reset(crowd->own_categories);
    wm_history own = wm_view_history(crowd->view, question->actor);
    for (int32_t i = question->replays ? MAX(own.count - OWN_EVENTS, 0) : 0; i < own.count; i++) {
        int32_t category = wm_category_of(&crowd->view->log->items, own.at[i].item);
        wm_histogram_add(wm_tally_touch(crowd->own, own.at[i].item), &own.at[i]);
        if (category >= 0)
            wm_histogram_add(wm_tally_touch(crowd->own_categories, category), &own.at[i]);
    }
}

static void add_moves(wm_crowd_sums *to, const wm_crowd_sums *from) {
    to->next += from->next;
    to->next_hour += from->next_hour;
    to->before += from->before;
    to->same_trip += from->same_trip;
    to->with_previous += from->with_previous;
}

/* Reads the trips of others around their visits to the latest venue, or to the one before. */
static void follow_trips(wm_crowd *crowd, bool latest) {
    const wm_venue_query *q = crowd->query;
    wm_occurrences visits =
        wm_view_occurrences_around(crowd->view, latest ? q->venue : q->previous, q->question->now,
                                   latest ? EVENTS_HERE : EVENTS_BEFORE);
    wm_view_prefetch_events(crowd->view, visits, TRIP_REACH, TRIP_REACH + 1);
    for (int32_t i = 0; i < visits.count; i++) {
        wm_event_id id = visits.at[i].id;
        if (id.actor == q->question->actor)
            continue;
        wm_history other = wm_view_history(crowd->view, id.actor);
        const wm_event *here = other.at + id.index;
        const wm_event *end = other.at + MIN(id.index + TRIP_REACH + 1, other.count);
        float weight = wm_visit_weight(here);
        for (const wm_event *e = here - MIN(id.index, TRIP_REACH); e < end; e++) {
            if (e == here || e->trip != here->trip)
                continue;
            wm_crowd_sums move = {.with_previous = weight};
            if (latest)
                move = (wm_crowd_sums){e == here + 1 ? weight : 0, 0, e == here - 1 ? weight : 0,
                                       weight};
            if (move.next > 0) {
                wm_week_time then = wm_week_time_of(q->question->known_time ? e : here);
                move.next_hour = weight * wm_fast_gaussian(wm_hours_apart(then, q->now), 3);
            }
            add_moves(wm_tally_touch(crowd->sums, e->item), &move);
            add_moves(&crowd->totals, &move);
        }
    }
}

/* Those around the query's time. */
static wm_history friends_events(const wm_crowd *crowd, int32_t friend, int32_t most) {
    wm_history all = wm_view_history(crowd->view, friend);
    int32_t place = crowd->view->log->timed
                        ? wm_count_before(all.at, all.count, crowd->query->question->now)
                        : all.count;
    wm_range some = wm_range_around(all.count, place, most);
    return (wm_history){all.at + some.first, some.end - some.first};
}

static float days_from_now(const wm_crowd *crowd, double time) {
    return fabsf((float)(crowd->query->question->now - time)) * (1.0F / 86400);
}

/* The most lately active or, without times, those with the most events. */
static void choose_friends(const wm_crowd *crowd, wm_shortlist *friends) {
    const wm_log *log = crowd->view->log;
    int32_t actor = crowd->query->question->actor;
    friends->count = 0;
    for (int32_t i = log->links.start[actor]; i < log->links.start[actor + 1]; i++) {
        int32_t friend = log->links.index[i];
        wm_history one = friends_events(crowd, friend, 1);
        if (one.count)
            wm_push(friends,
                    (wm_scored){friend, log->timed ? 1 / (1 + days_from_now(crowd, one.at->time))
                                                   : (float)crowd->view->lengths[friend]});
    }
    wm_shortlist_cut(friends, FRIENDS);
}

static void count_friends(wm_crowd *crowd) {
    choose_friends(crowd, crowd->spare);
    for (size_t i = 0; i < crowd->spare->count; i++) {
        wm_history some = friends_events(crowd, crowd->spare->at[i].id, EVENTS_A_FRIEND);
        wm_prefetch(some.at, some.count * sizeof *some.at);
    }
    for (size_t i = 0; i < crowd->spare->count; i++) {
        wm_history some = friends_events(crowd, crowd->spare->at[i].id, EVENTS_A_FRIEND);
        int32_t rows[EVENTS_A_FRIEND];
        wm_touch_items(crowd->sums, some, rows);
        for (int32_t k = 0; k < some.count; k++) {
            wm_crowd_sums *sums = wm_tally_row(crowd->sums, rows[k]);
            float days = days_from_now(crowd, some.at[k].time);
            sums->friends += sums->last_friend != (float)(i + 1);
            sums->last_friend = (float)(i + 1);
            sums->friends_today += wm_fast_decay(days * 4);
            sums->friends_week += wm_fast_decay(days / 7);
        }
    }
}

/* A full row's last venues may be there only through the user's own visits, which would leak the
 * label. */
static void touch_popular(wm_crowd *crowd, wm_top_venues top) {
    wm_range row = wm_top_venues_around(top, crowd->query->venue);
    float least = row.end - row.first == top.most ? top.venues[row.end - 1].score : 0;
    for (int32_t i = row.first; i < row.end && top.venues[i].score > least; i++) {
        const wm_visit_histogram *own = wm_tally_peek(crowd->own, top.venues[i].id);
        if (top.venues[i].score - (own->events > 0) > least)
            wm_tally_touch(crowd->sums, top.venues[i].id);
    }
}

void wm_crowd_count(wm_crowd *crowd) {
    const wm_view *view = crowd->view;
    count_own(crowd);
    wm_tally_reset(crowd->sums);
    crowd->totals = (wm_crowd_sums){0};
    follow_trips(crowd, true);
    if (crowd->query->previous >= 0)
        follow_trips(crowd, false);
    count_friends(crowd);
    for (int g = 0; g < WM_GRIDS; g++)
        touch_popular(crowd, view->totals->top[g]);
    wm_neighbour near[NEAREST];
    for (int32_t n = wm_nearest_venues(crowd->nearest, view->log, view->observed,
                                       crowd->query->venue, NEAREST, near);
         n--;)
        wm_tally_touch(crowd->sums, near[n].item);
}

void wm_crowd_prefetch(const wm_crowd *crowd, int32_t venue) {
    wm_totals_prefetch(crowd->view->totals, venue);
    wm_occurrences all = wm_view_occurrences(crowd->view, venue);
    int32_t read = MIN(all.count, EVENTS_FOR_TREND);
    wm_prefetch(all.at + all.count - read, read * sizeof *all.at);
    __builtin_prefetch(all.at);
}

/* The share of the visits that fall around the query's hour or, if that is unknown, just after. */
static float share_at_hour(const wm_visit_histogram *all, const wm_visit_histogram *own,
                           const wm_venue_query *q) {
    float place =
        q->now.hour * WM_DAY_PARTS / 24 + (q->question->known_time ? WM_DAY_PARTS - 0.5F : 0);
    int part = (int)place % WM_DAY_PARTS, next = (part + 1) % WM_DAY_PARTS;
    float later = place - (float)(int)place;
    float count = (all->by_part[part] - own->by_part[part]) * (1 - later) +
                  (all->by_part[next] - own->by_part[next]) * later;
    return (count + 2.0F / WM_DAY_PARTS) / (all->weight - own->weight + 2);
}

static void describe_popularity(const wm_crowd *crowd, int32_t venue, wm_venue_features *x) {
    const wm_venue_query *q = crowd->query;
    const wm_totals *totals = crowd->view->totals;
    const wm_visit_histogram *all = &totals->venues[venue], *own = wm_tally_peek(crowd->own, venue);
    int32_t category = wm_category_of(&q->log->items, venue);
    x->visitors = wm_other_visitors(crowd, venue);
    x->crowd_visits = all->events - own->events;
    if (category >= 0 && q->category >= 0 && totals->category_moves) {
        /* These totals are everyone's, so one user's worth comes off in place of the asker's. */
        const float *moves = wm_category_moves_from(totals, q->category);
        x->crowd_category_next =
            MAX(moves[category] - 1, 0) / (moves[q->log->items.categories.count] + 5);
    }
    if (!q->log->timed)
        return;
    float weekend = (all->weekend - own->weekend + 0.6F) / (all->weight - own->weight + 2);
    x->crowd_hour = share_at_hour(all, own, q);
    x->crowd_day_type = q->now.day >= 5 ? weekend / 2 : (1 - weekend) / 5;
    if (category >= 0)
        x->crowd_category_hour = share_at_hour(&totals->categories[category],
                                               wm_tally_peek(crowd->own_categories, category), q);
}

static void describe_trend(const wm_crowd *crowd, int32_t venue, wm_venue_features *x) {
    const wm_question *question = crowd->query->question;
    wm_occurrences all = wm_view_occurrences(crowd->view, venue);
    int32_t end = question->replays ? all.count : wm_count_before(all.at, all.count, question->now);
    for (int32_t i = MAX(end - EVENTS_FOR_TREND, 0); i < end; i++) {
        float days = days_from_now(crowd, all.at[i].time),
              other = all.at[i].id.actor != question->actor;
        x->active_now += other * wm_fast_decay(days * 24);
        x->active_today += other * wm_fast_decay(days * 2);
        x->active_week += other * wm_fast_decay(days / 7);
    }
    if (end)
        x->venue_age = wm_fast_log2p1(days_from_now(crowd, all.at->time) * WM_STEPS_A_DAY);
}

void wm_crowd_describe(const wm_crowd *crowd, int32_t venue, wm_venue_features *x) {
    const wm_crowd_sums *sums = wm_tally_peek(crowd->sums, venue), *all = &crowd->totals;
    x->crowd_next = sums->next / (all->next + 2);
    x->crowd_next_hour = sums->next_hour / (all->next_hour + 1);
    x->crowd_before = sums->before / (all->before + 2);
    x->crowd_same_trip = sums->same_trip / (all->same_trip + 8);
    x->crowd_with_previous = sums->with_previous / (all->with_previous + 8);
    x->friends = sums->friends;
    x->friends_today = sums->friends_today;
    x->friends_week = sums->friends_week;
    describe_popularity(crowd, venue, x);
    if (crowd->view->log->timed)
        describe_trend(crowd, venue, x);
}
