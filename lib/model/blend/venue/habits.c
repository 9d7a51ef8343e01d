#include "model/blend/venue/habits.h"

enum { HISTORY = 512, SUMS = WM_FLOATS(wm_habit_sums) };

static const float EVENTS_A_DAY = 2; /* stands in for the clock where there is none */

typedef union {
    wm_habit_sums named;
    float at[SUMS];
} sums;

wm_moment wm_moment_of(const wm_past *past, const wm_clock *clocks, const wm_query *query) {
    const wm_dataset *data = past->data;
    int32_t last = query->event - 1, first = MAX(data->actor_start[query->actor], last - HISTORY);
    wm_moment m = {first,
                   last,
                   data->item[last],
                   last > first ? data->item[last - 1] : -1,
                   wm_category_of(&data->items, data->item[last]),
                   .continues = query->sequence == data->sequence[last],
                   .left = clocks[last],
                   .clock = clocks[last]};
    m.opens = !m.continues && query->sequence >= 0;
    if (!wm_past_timed(past))
        return m;
    m.timed = !isnan(query->time);
    m.now = m.timed ? query->time : data->time[last];
    m.wait = (float)fmax((m.now - data->time[last]) / 3600, 0);
    if (m.timed)
        m.clock = wm_clock_at(query->time + 60.0 * query->offset);
    return m;
}

/* One past visit, and the move that led to it. */
typedef struct {
    int32_t event;
    float days;   /* its age */
    float weight; /* by age alone */
    float role;   /* less than 1 if it opened a trip and the query does not, or the reverse */
    float gap;    /* hours since the event before */
} visit;

static void weigh_hours(const wm_clock *clocks, const wm_moment *m, visit v, wm_habit_sums *s) {
    wm_clock clock = clocks[v.event];
    float apart = wm_hours_apart(clock, m->clock), alike = wm_days_alike(clock, m->clock);
    if (m->timed) {
        s->hours.at_this_hour = v.weight * wm_bell(apart, 1.2F);
        s->hours.at_this_minute = v.weight * wm_bell(apart, 0.35F);
        s->hours.on_such_a_day = s->visits.month * wm_bell(apart, 1.5F) * alike;
        s->hours.on_this_weekday = v.weight * wm_bell(apart, 3) * (clock.day == m->clock.day);
        return;
    }
    /* The same, for the hours just ahead. */
    float ahead = clock.hour - m->clock.hour;
    int32_t day = ahead > 0 ? m->clock.day : (m->clock.day + 1) % 7;
    ahead += ahead > 0 ? 0 : 24;
    s->hours.at_this_hour = v.weight * wm_fade(ahead / 2);
    s->hours.at_this_minute = v.weight * wm_fade(ahead * 2);
    s->hours.on_such_a_day =
        s->visits.month * wm_fade(ahead / 6) * wm_days_alike(clock, (wm_clock){0, day});
    s->hours.on_this_weekday = v.weight * wm_fade(ahead / 12) * (clock.day == day);
}

static void weigh_departure(const wm_clock *clocks, const wm_moment *m, visit v, wm_habit_sums *s) {
    wm_clock left = clocks[v.event - 1];
    float apart = wm_hours_apart(left, m->left), alike = wm_days_alike(left, m->left);
    float hour = wm_bell(apart, 1.7F), ahead = clocks[v.event].hour - m->left.hour;
    s->moves.at_this_hour = s->moves.from_here * hour;
    s->hours.from_this_hour = s->visits.month * v.role * hour * alike;
    s->hours.from_this_weekday =
        v.weight * v.role * wm_bell(apart, 3.5F) * (left.day == m->left.day);
    /* It was the first visit after this time of day. */
    s->hours.next_up = ahead + (ahead > 0 ? 0 : 24) <= v.gap ? v.weight * v.role : 0;
    if (!m->timed)
        return;
    float same_wait = wm_bell(wm_soften(v.gap * 6) - wm_soften(m->wait * 6), 1.2F);
    s->moves.same_wait = s->moves.from_here * same_wait;
    s->like_moves.after_same_wait = v.weight * same_wait;
}

static void weigh_move(const wm_past *past, const wm_moment *m, visit v, wm_habit_sums *s) {
    const wm_dataset *data = past->data;
    const int32_t *item = data->item + v.event;
    int32_t earlier = v.event - m->first;
    float weight = v.weight * v.role;
    s->like_moves.same_role = v.role == 1 ? s->visits.month : 0;
    if (item[-1] == m->venue) {
        s->moves.from_here = weight;
        s->moves.same_way_in = earlier > 1 && item[-2] == m->previous ? weight : 0;
    } else {
        float km_squared = wm_km_squared(past->spots[item[-1]], past->spots[m->venue]);
        s->like_moves.from_nearby = weight / (1 + km_squared * 6);
    }
    if (m->category >= 0 && wm_category_of(&data->items, item[-1]) == m->category)
        s->like_moves.from_category = weight;
    for (int32_t back = 2; back <= MIN(earlier, 3); back++)
        if (item[-back] == m->venue && data->sequence[v.event - back] == data->sequence[v.event])
            s->moves.within_three = v.weight;
}

static visit visit_at(const wm_past *past, const wm_moment *m, int32_t event) {
    const wm_dataset *data = past->data;
    visit v = {event, (float)(m->last - event) / EVENTS_A_DAY, .role = 1};
    if (wm_past_timed(past))
        v.days = (float)MAX((m->now - data->time[event]) * (1.0 / 86400), 0);
    v.weight = 1 / (1 + v.days * (1.0F / 45));
    if (event == m->first)
        return v;
    v.role =
        (data->sequence[event] == data->sequence[event - 1] ? m->opens : m->continues) ? 0.3F : 1;
    if (wm_past_timed(past))
        v.gap = (float)(data->time[event] - data->time[event - 1]) * (1.0F / 3600);
    return v;
}

static sums weigh(const wm_past *past, const wm_clock *clocks, const wm_moment *m, visit v) {
    const wm_dataset *data = past->data;
    sums result = {{{1, wm_fade(v.days * (1.0F / 30)), wm_fade(v.days * (1.0F / 5)),
                     wm_fade(v.days * 2), wm_fade((float)(m->last - v.event) * (1.0F / 7))}}};
    wm_habit_sums *s = &result.named;
    if (v.event < m->last && data->item[v.event + 1] == m->venue)
        s->moves.to_here = v.weight;
    if (v.event > m->first)
        weigh_move(past, m, v, s);
    if (wm_past_timed(past))
        weigh_hours(clocks, m, v, s);
    if (wm_past_timed(past) && v.event > m->first)
        weigh_departure(clocks, m, v, s);
    return result;
}

static void add_sums(wm_habit_sums *to, const sums *from) {
    sums *all = (sums *)to;
#pragma omp simd
    for (int i = 0; i < SUMS; i++)
        all->at[i] += from->at[i];
}

static void add_taste(wm_taste *taste, const wm_habit_sums *s, bool today) {
    taste->visits += s->visits.month;
    taste->next += s->like_moves.from_category;
    taste->at_this_hour += s->hours.at_this_hour;
    taste->today += today;
}

wm_habit_totals wm_count_habits(const wm_past *past, const wm_clock *clocks, const wm_moment *m,
                                wm_tally *venues, wm_tally *categories) {
    const wm_dataset *data = past->data;
    wm_habit_totals totals = {0};
    for (int32_t e = m->first; e <= m->last; e++) {
        visit v = visit_at(past, m, e);
        sums s = weigh(past, clocks, m, v);
        wm_habit *habit = wm_tally_touch(venues, data->item[e]);
        bool is_new = habit->sums.visits.all == 0, from_here = s.named.moves.from_here > 0;
        bool today = v.days * 24 <= m->clock.hour;
        bool in_trip = data->sequence[e] == data->sequence[m->last];
        add_sums(&habit->sums, &s);
        add_sums(&totals.sums, &s);
        habit->repeats += !is_new && habit->since_last - v.days < 0.6F;
        habit->since_first = is_new ? v.days : habit->since_first;
        habit->since_second = is_new ? 0 : habit->since_last;
        habit->since_last = v.days;
        habit->events_since = (float)(m->last - e + 1);
        habit->in_this_trip += in_trip;
        habit->today += today;
        habit->moves_from_here += from_here;
        totals.moves_from_here += from_here;
        totals.lately_new += is_new ? s.named.visits.latest : 0;
        totals.new_from_here += is_new ? s.named.moves.from_here : 0;
        totals.trip_length += in_trip;
        add_taste(&totals.taste, &s.named, today);
        if (wm_category_of(&data->items, data->item[e]) >= 0)
            add_taste(wm_tally_touch(categories, wm_category_of(&data->items, data->item[e])),
                      &s.named, today);
    }
    return totals;
}

wm_habit_sums wm_habit_shares(const wm_habit_sums *own, const wm_habit_sums *totals) {
    sums part = {*own}, whole = {*totals};
    for (int i = 0; i < SUMS; i++)
        part.at[i] /= whole.at[i] + 0.5F;
    return part.named;
}
