/* Where does a user go next? Candidates and evidence come from the user's habits and the crowd. */
#include "model/blend/venue/evidence.h"

typedef wm_venue_situation situation;
typedef wm_venue_evidence evidence;

enum { HAUNTS = 24 }; /* the user's chief venues, from which nearness is measured */

typedef struct {
    wm_crowd *crowd;
    const wm_clock *clocks; /* [data's events] */
} shared;

enum { HABITS, CIRCLE, FLOWS, TASTES, CATEGORY_MOVES };

typedef struct {
    wm_worker base;
    int32_t actor; /* whose circle is in its tally */
    wm_moment moment;
    wm_habit_totals totals;
    wm_flow flow_totals;
    wm_cloud haunts;
    situation situation;
} worker;

static void *make_index(const wm_past *past) {
    const wm_dataset *data = past->data;
    wm_clock *clocks = wm_keep_new(past->kept, wm_clock, data->event_count);
    if (wm_past_timed(past))
        WM_SHARED_FOR (e, data->event_count)
            clocks[e] = wm_clock_at(wm_local_time(data, e));
    shared *s = wm_keep_new(past->kept, shared, 1);
    *s = (shared){wm_crowd_new(past), clocks};
    return s;
}

static void start(void *self) {
    worker *w = self;
    const wm_catalogue *items = &w->base.past->data->items;
    wm_tallies_new(&w->base.tallies[HABITS], 3, items->names.count,
                   (int32_t[]){WM_FLOATS(wm_habit), WM_FLOATS(wm_circle), WM_FLOATS(wm_flow)});
    w->base.tallies[TASTES] = wm_tally_new(items->categories.count, WM_FLOATS(wm_taste));
    w->base.tallies[CATEGORY_MOVES] = wm_tally_new(items->categories.count, 1);
    w->haunts = wm_past_cloud(w->base.past, HAUNTS);
    w->actor = -1;
}

static void count(worker *w, const wm_query *query) {
    const shared *s = w->base.shared;
    wm_tally *tallies = w->base.tallies;
    if (query->actor != w->actor) {
        wm_tally_reset(&tallies[CIRCLE]);
        wm_count_circle(s->crowd, w->actor = query->actor, &tallies[CIRCLE]);
    }
    for (int i = 0; i <= CATEGORY_MOVES; i++)
        if (i != CIRCLE)
            wm_tally_reset(&tallies[i]);
    const wm_moment *m = &w->moment;
    w->moment = wm_moment_of(w->base.past, s->clocks, query);
    w->totals = wm_count_habits(w->base.past, s->clocks, m, &tallies[HABITS], &tallies[TASTES]);
    w->flow_totals = wm_count_flows(s->crowd, w->actor, m, &tallies[CIRCLE], &tallies[FLOWS]);
    wm_count_category_moves(s->crowd, m->category, &tallies[CATEGORY_MOVES]);
}

static float remoteness(const worker *w, int32_t from, int32_t to) {
    return from < 0 ? 0 : wm_remoteness(wm_km(w->base.past->spots[from], w->base.past->spots[to]));
}

static float lapse(float days) {
    return wm_soften(days * WM_STEPS_A_DAY);
}

static situation size_up(const worker *w) {
    const wm_past *past = w->base.past;
    const wm_moment *m = &w->moment;
    const wm_habit_totals *t = &w->totals;
    const wm_habit *here = wm_tally_peek(&w->base.tallies[HABITS], m->venue);
    const double *time = wm_past_timed(past) ? past->data->time : NULL;
    return (situation){
        .events = t->sums.visits.all,
        .variety = (float)w->base.tallies[HABITS].count / t->sums.visits.all,
        .lately_new = t->lately_new / t->sums.visits.latest,
        .new_from_here = t->new_from_here / (t->sums.moves.from_here + 0.5F),
        .trip_length = t->trip_length,
        .today = t->taste.today,
        .continues = m->continues,
        .opens = m->opens,
        .has_clock = time != NULL,
        .timed = m->timed,
        .wait = lapse(m->wait / 6),
        .last_gap =
            time ? lapse((float)(time[m->last] - time[MAX(m->first, m->last - 1)]) / 86400) : 0,
        .last_step = remoteness(w, m->previous, m->venue),
        .visits_here = here->sums.visits.month / (t->sums.visits.month + 0.5F),
        .repeats_here = here->repeats,
        .visitors_here = wm_other_visitors(((const shared *)w->base.shared)->crowd,
                                           &w->base.tallies[CIRCLE], m->venue),
        .moves_from_here = t->moves_from_here,
        .crowd_moves = w->flow_totals.next,
        .morning = wm_hours_apart(m->clock, (wm_clock){18}) + 24,
        .noon = wm_hours_apart(m->clock, (wm_clock){0}) + 24,
        .weekend = m->clock.day >= 5};
}

static void find_haunts(worker *w) {
    const wm_tally *habits = &w->base.tallies[HABITS];
    wm_shortlist *chief = &w->base.spare;
    chief->count = 0;
    for (int32_t i = 0; i < habits->count; i++) {
        const wm_habit *habit = wm_tally_row(habits, i);
        wm_push(chief,
                (wm_scored){habits->id[i], habit->sums.visits.month + habit->sums.visits.latest});
    }
    wm_shortlist_cut(chief, HAUNTS);
    wm_cloud_empty(&w->haunts);
    for (size_t i = 0; i < chief->count; i++)
        wm_cloud_add(&w->haunts, w->base.past->spots[chief->at[i].id], sqrtf(chief->at[i].score));
}

static float guess_from_habit(const worker *w, const wm_habit_sums *own) {
    const wm_habit_sums *all = &w->totals.sums;
    return 0.1F * own->visits.all / (all->visits.all + 1) +
           0.3F * own->visits.month / (all->visits.month + 1) +
           0.4F * own->moves.from_here / (all->moves.from_here + 1) +
           0.1F * own->like_moves.from_nearby / (all->like_moves.from_nearby + 1) +
           0.2F * own->hours.at_this_hour / (all->hours.at_this_hour + 1);
}

static void offer(const worker *w, int32_t venue, float guess, wm_shortlist *list) {
    const wm_past *past = w->base.past;
    const wm_tally *circle = &w->base.tallies[CIRCLE];
    const wm_flow *flow = wm_tally_peek(&w->base.tallies[FLOWS], venue), *all = &w->flow_totals;
    float visitors = wm_other_visitors(((const shared *)w->base.shared)->crowd, circle, venue);
    float km = wm_km(past->spots[w->moment.venue], past->spots[venue]);
    /* Such a venue is in the catalogue only because somebody will visit it, which would tell. */
    if (visitors == 0 && guess == 0)
        return;
    guess += 0.15F * flow->next / (all->next + 2) + 0.15F * flow->same_trip / (all->same_trip + 8) +
             0.05F * flow->with_previous / (all->with_previous + 8) +
             0.001F * sqrtf(visitors + 0.5F) / (1 + km / 0.3F) +
             0.0005F * ((const wm_circle *)wm_tally_peek(circle, venue))->friends +
             0.5F * visitors / (float)(past->visits.start[past->visits.rows] + 1);
    wm_push(list, (wm_scored){venue, guess});
}

static void expect(const void *self, int32_t venue) {
    const wm_worker *w = self;
    wm_past_expect(w->past, venue);
    wm_crowd_expect(((const shared *)w->shared)->crowd, venue);
}

static void propose(void *self, const wm_query *query, wm_shortlist *list) {
    worker *w = self;
    const wm_tally *habits = &w->base.tallies[HABITS], *flows = &w->base.tallies[FLOWS];
    if (query->event == w->base.past->data->actor_start[query->actor])
        return;
    count(w, query);
    for (int32_t i = 0; i < flows->count; i++)
        __builtin_prefetch(w->base.past->spots + flows->id[i]);
    w->situation = size_up(w);
    find_haunts(w);
    for (int32_t i = 0; i < habits->count; i++)
        offer(w, habits->id[i], guess_from_habit(w, wm_tally_row(habits, i)), list);
    for (int32_t i = 0; i < flows->count; i++)
        if (wm_tally_find(habits, flows->id[i]) < 0)
            offer(w, flows->id[i], 0, list);
}

static void describe_habit(const worker *w, const wm_habit *h, evidence *x) {
    wm_habit_sums share = wm_habit_shares(&h->sums, &w->totals.sums);
    float visits = h->sums.visits.all;
    x->visits.share = share.visits;
    x->visits.count = visits;
    x->visits.month = h->sums.visits.month;
    x->visits.since_last = lapse(h->since_last);
    x->visits.since_second = lapse(h->since_second);
    x->visits.since_first = lapse(h->since_first);
    x->visits.overdue = wm_soften(8 * h->since_last * visits / (h->since_first + 1));
    x->visits.closeness = 1 / h->events_since;
    x->visits.in_this_trip = h->in_this_trip;
    x->visits.today = h->today;
    x->visits.repeats = h->repeats / (visits + 1);
    x->moves.share = share.moves;
    x->moves.count = h->moves_from_here;
    x->like_moves = share.like_moves;
    x->hours.share = share.hours;
    x->hours.of_its_visits = h->sums.hours.at_this_hour / (visits + 0.5F);
    x->hours.of_its_days = h->sums.hours.on_this_weekday / (visits + 0.5F);
}

static void describe_category(const worker *w, int32_t category, evidence *x) {
    const wm_taste *own = wm_tally_peek(&w->base.tallies[TASTES], category),
                   *all = &w->totals.taste;
    x->taste = (wm_taste){own->visits / (all->visits + 1), own->next / (all->next + 1),
                          own->at_this_hour / (all->at_this_hour + 1), own->today};
    x->popularity.category_follows = wm_tally_get(&w->base.tallies[CATEGORY_MOVES], category);
}

static void describe(void *self, int32_t venue, void *out) {
    const worker *w = self;
    const wm_past *past = w->base.past;
    const wm_tally *circle = &w->base.tallies[CIRCLE];
    const wm_habit *habit = wm_tally_peek(&w->base.tallies[HABITS], venue);
    const wm_flow *flow = wm_tally_peek(&w->base.tallies[FLOWS], venue), *all = &w->flow_totals;
    const int32_t *category = past->data->items.category;
    evidence *x = out;
    x->situation = w->situation;
    if (habit->sums.visits.all > 0)
        describe_habit(w, habit, x);
    if (category && category[venue] >= 0)
        describe_category(w, category[venue], x);
    x->visits.is_here = venue == w->moment.venue;
    x->flows = (wm_flow){flow->next / (all->next + 2),
                         flow->next_at_this_hour / (all->next_at_this_hour + 1),
                         flow->before / (all->before + 2), flow->same_trip / (all->same_trip + 8),
                         flow->with_previous / (all->with_previous + 8)};
    x->distance.from_here = remoteness(w, w->moment.venue, venue);
    x->distance.from_previous = remoteness(w, w->moment.previous, venue);
    x->haunts = wm_cloud_near(&w->haunts, past->spots[venue]);
    x->popularity.standing =
        wm_standing_of(((const shared *)w->base.shared)->crowd, circle, &w->moment, venue);
    x->friends = ((const wm_circle *)wm_tally_peek(circle, venue))->friends;
}

const wm_blend_task WM_BLEND_VENUE = {
    .list_length = 128,
    .width = WM_FLOATS(evidence),
    .situation_width = WM_FLOATS(situation),
    .reasons = WM_VENUE_REASONS,
    .index = make_index,
    .worker_size = sizeof(worker),
    .start = start,
    .propose = propose,
    .expect = expect,
    .describe = describe,
};
