/* Where does a user go next? Candidates and features come from the user's habits and the crowd. */
#include "model/blend/venue/crowd.h"

typedef wm_venue_features features;

enum { TOP_VENUES = 24 }; /* of the user's, from which proximity is measured */

typedef struct {
    const wm_xyz *places;
    wm_spatial *nearest;
} venue_index;

enum { HABITS, OWN, CROWD, CATEGORIES, OWN_CATEGORIES };

typedef struct {
    wm_context base;
    wm_venue_query query;
    wm_habit_totals totals;
    wm_crowd crowd;
    wm_point_set top_venues;
} context;

static void *make_index(const wm_log *log, wm_section *model G_GNUC_UNUSED, wm_keeper *kept) {
    venue_index *index = wm_keep_new(kept, venue_index, 1);
    *index = (venue_index){wm_places_of(&log->items, kept), wm_venue_index_new(log)};
    return index;
}

static void release(void *index) {
    wm_spatial_free(((venue_index *)index)->nearest);
}

static void start(void *self) {
    context *c = self;
    const wm_catalogue *items = &c->base.log->items;
    wm_tally *tallies = c->base.tallies;
    wm_tallies_new(
        &tallies[HABITS], 3, items->names.count,
        (int32_t[]){WM_FLOATS(wm_habit), WM_FLOATS(wm_visit_histogram), WM_FLOATS(wm_crowd_sums)});
    tallies[CATEGORIES] = wm_tally_new(items->categories.count, WM_FLOATS(wm_category_habit));
    tallies[OWN_CATEGORIES] = wm_tally_new(items->categories.count, WM_FLOATS(wm_visit_histogram));
    c->top_venues = wm_point_set_new(TOP_VENUES, &c->base.kept);
    c->crowd = (wm_crowd){NULL,
                          &c->query,
                          ((const venue_index *)c->base.index)->nearest,
                          &tallies[OWN],
                          &tallies[OWN_CATEGORIES],
                          &tallies[CROWD],
                          &c->base.spare,
                          -1};
}

static float log_distance(const context *c, int32_t from, int32_t to) {
    return from < 0 ? 0 : wm_log_distance(wm_km(c->query.places[from], c->query.places[to]));
}

static float log_time(float days) {
    return wm_fast_log2p1(days * WM_STEPS_A_DAY);
}

static void describe_query(const context *c, features *x) {
    const wm_venue_query *q = &c->query;
    const wm_habit_totals *t = &c->totals;
    const wm_habit *here = wm_tally_peek(&c->base.tallies[HABITS], q->venue);
    x->history_length = t->sums.visit;
    x->variety = (float)c->base.tallies[HABITS].count / t->sums.visit;
    x->lately_new = t->lately_new / t->sums.latest;
    x->new_from_here = t->new_from_here / (t->sums.move + 0.5F);
    x->trip_length = t->trip_length;
    x->events_today = t->categories.today;
    x->continues_trip = q->question->trip == WM_TRIP_CONTINUES;
    x->opens_trip = q->question->trip == WM_TRIP_OPENS;
    x->has_times = q->log->timed;
    x->known_time = q->question->known_time;
    x->wait = log_time(q->wait / 24);
    x->last_gap =
        q->last > q->first ? log_time((float)(q->last->time - q->last[-1].time) / 86400) : 0;
    x->last_step = log_distance(c, q->previous, q->venue);
    x->month_share_here = here->sums.month / (t->sums.month + 0.5F);
    x->repeats_here = here->repeats;
    x->visitors_here = wm_other_visitors(&c->crowd, q->venue);
    x->own_moves_here = t->moves;
    x->crowd_moves_here = c->crowd.totals.next;
    x->hours_from_evening = wm_hours_apart(q->now, (wm_week_time){18}) + 24;
    x->hours_from_midnight = wm_hours_apart(q->now, (wm_week_time){0}) + 24;
    x->weekend = q->now.day >= 5;
}

static void find_top_venues(context *c) {
    const wm_tally *habits = &c->base.tallies[HABITS];
    wm_shortlist *top = &c->base.spare;
    top->count = 0;
    for (int32_t i = 0; i < habits->count; i++) {
        const wm_habit *habit = wm_tally_row(habits, i);
        wm_push(top, (wm_scored){habits->id[i], habit->sums.month + habit->sums.latest});
    }
    wm_shortlist_cut(top, TOP_VENUES);
    wm_point_set_empty(&c->top_venues);
    for (size_t i = 0; i < top->count; i++)
        wm_point_set_add(&c->top_venues, c->query.places[top->at[i].id], sqrtf(top->at[i].score));
}

static float prior_from_habit(const context *c, const wm_habit_sums *own) {
    const wm_habit_sums *all = &c->totals.sums;
    return 0.1F * own->visit / (all->visit + 1) + 0.3F * own->month / (all->month + 1) +
           0.4F * own->move / (all->move + 1) + 0.1F * own->from_nearby / (all->from_nearby + 1) +
           0.2F * own->hour / (all->hour + 1);
}

/* What turns the crowd's sums into a prior. */
typedef struct {
    float next, same_trip, with_previous, friends_today, visitors;
} weights;

static weights weights_of(const context *c) {
    const wm_crowd_sums *all = &c->crowd.totals;
    return (weights){0.15F / (all->next + 2), 0.15F / (all->same_trip + 8),
                     0.05F / (all->with_previous + 8), c->query.log->timed ? 0.005F : 0,
                     0.5F / (float)(c->base.view->totals->first_visits + 1)};
}

static void offer_all(const context *c, wm_shortlist *list) {
    enum { AHEAD = 16 };
    const wm_tally *habits = &c->base.tallies[HABITS], *crowd = c->crowd.sums;
    const wm_xyz *places = c->query.places;
    weights by = weights_of(c);
    wm_reserve(list, crowd->count);
    for (int32_t i = 0; i < crowd->count; i++) {
        int32_t venue = crowd->id[i], coming = crowd->id[MIN(i + AHEAD, crowd->count - 1)];
        __builtin_prefetch(places + coming);
        __builtin_prefetch(c->base.view->totals->venues + coming);
        const wm_crowd_sums *sums = wm_tally_row(crowd, i);
        int32_t row = wm_tally_find(habits, venue);
        float visitors = wm_other_visitors(&c->crowd, venue);
        float km = wm_km(places[c->query.venue], places[venue]);
        float prior = sums->next * by.next + sums->same_trip * by.same_trip +
                      sums->with_previous * by.with_previous + 0.0005F * sums->friends +
                      sums->friends_today * by.friends_today + visitors * by.visitors +
                      0.001F * sqrtf(visitors + 0.5F) * 0.3F / (0.3F + km);
        if (row >= 0)
            prior += prior_from_habit(c, wm_tally_row(habits, row));
        list->at[list->count] = (wm_scored){venue, prior};
        /* Otherwise only the user's own later visit brought it here, which would leak the label. */
        list->count += row >= 0 || visitors > 0;
    }
}

static void propose(void *self, wm_shortlist *list, void *out) {
    context *c = self;
    wm_tally *habits = &c->base.tallies[HABITS];
    c->query = wm_venue_query_of(c->base.question, c->base.log,
                                 ((const venue_index *)c->base.index)->places);
    wm_tally_reset(habits);
    wm_tally_reset(&c->base.tallies[CATEGORIES]);
    c->totals = wm_count_habits(&c->query, habits, &c->base.tallies[CATEGORIES]);
    c->crowd.view = c->base.view;
    wm_crowd_count(&c->crowd);
    describe_query(c, out);
    find_top_venues(c);
    for (int32_t i = 0; i < habits->count; i++)
        wm_tally_touch(c->crowd.sums, habits->id[i]);
    offer_all(c, list);
}

static void prefetch(const void *self, int32_t venue) {
    wm_crowd_prefetch(&((const context *)self)->crowd, venue);
}

static void describe_visits(const wm_habit *h, const wm_habit_sums *share, features *x) {
    x->visits = h->sums.visit;
    x->month_visits = h->sums.month;
    x->visit_share = share->visit;
    x->month_share = share->month;
    x->week_share = share->week;
    x->day_share = share->day;
    x->latest_share = share->latest;
    x->since_last = log_time(h->since_last);
    x->since_second = log_time(h->since_second);
    x->since_first = log_time(h->since_first);
    x->overdue = wm_fast_log2p1(8 * h->since_last * x->visits / (h->since_first + 1));
    x->recency = 1 / h->events_since;
    x->is_here = h->events_since == 1;
    x->trip_visits = h->in_this_trip;
    x->today_visits = h->today;
    x->repeat_rate = h->repeats / (x->visits + 1);
}

static void describe_moves(const wm_habit *h, const wm_habit_sums *share, features *x) {
    x->moves = h->moves;
    x->move_share = share->move;
    x->move_hour_share = share->move_hour;
    x->move_path_share = share->move_path;
    x->move_wait_share = share->move_wait;
    x->soon_after_share = share->soon_after;
    x->before_here_share = share->before_here;
    x->from_nearby_share = share->from_nearby;
    x->from_category_share = share->from_category;
    x->same_role_share = share->same_role;
    x->same_wait_share = share->same_wait;
}

static void describe_hours(const wm_habit *h, const wm_habit_sums *share, features *x) {
    x->next_up_share = share->next_up;
    x->from_hour_share = share->from_hour;
    x->from_weekday_share = share->from_weekday;
    x->hour_share = share->hour;
    x->minute_share = share->minute;
    x->day_type_share = share->day_type;
    x->weekday_share = share->weekday;
    x->hour_rate = h->sums.hour / (h->sums.visit + 0.5F);
    x->weekday_rate = h->sums.weekday / (h->sums.visit + 0.5F);
}

static void describe_category(const context *c, int32_t category, features *x) {
    const wm_category_habit *own = wm_tally_peek(&c->base.tallies[CATEGORIES], category);
    const wm_category_habit *all = &c->totals.categories;
    x->category_share = own->visits / (all->visits + 1);
    x->category_move_share = own->moves / (all->moves + 1);
    x->category_hour_share = own->hour / (all->hour + 1);
    x->category_today = own->today;
}

static void describe_place(const context *c, int32_t venue, features *x) {
    wm_proximity usual = wm_proximity_to(&c->top_venues, c->query.places[venue]);
    x->distance = log_distance(c, c->query.venue, venue);
    x->previous_distance = log_distance(c, c->query.previous, venue);
    x->usual_distance = usual.nearest;
    x->usual_block = usual.block;
    x->usual_walk = usual.walk;
    x->usual_district = usual.district;
    x->usual_metro = usual.metro;
}

static void describe(void *self, int32_t venue, void *x) {
    const context *c = self;
    const wm_habit *habit = wm_tally_peek(&c->base.tallies[HABITS], venue);
    int32_t category = wm_category_of(&c->base.log->items, venue);
    if (habit->sums.visit > 0) {
        wm_habit_sums share = wm_habit_shares(&habit->sums, &c->totals.sums);
        describe_visits(habit, &share, x);
        describe_moves(habit, &share, x);
        describe_hours(habit, &share, x);
    }
    if (category >= 0)
        describe_category(c, category, x);
    describe_place(c, venue, x);
    wm_crowd_describe(&c->crowd, venue, x);
}

const wm_blend_task WM_BLEND_VENUE = {
    .features = WM_FEATURES(WM_VENUE_FEATURES),
    .width = WM_FLOATS(features),
    .reasons = WM_VENUE_REASONS,
    .list_length = 128,
    .needs_totals = true,
    .index = make_index,
    .release = release,
    .context_size = sizeof(context),
    .start = start,
    .propose = propose,
    .prefetch = prefetch,
    .describe = describe,
};
