#include "model/blend/venue/habits.h"

enum { HISTORY = 512, SUMS = WM_FLOATS(wm_habit_sums) };

static const float EVENTS_A_DAY = 2; /* stands in for the clock where there is none */

typedef union {
    wm_habit_sums named;
    float at[SUMS];
} sums;

wm_venue_query wm_venue_query_of(const wm_question *question, const wm_log *log,
                                 const wm_xyz *places) {
    const wm_event *last = wm_latest_event(question);
    const wm_event *first = last - MIN(question->events.count - 1, HISTORY);
    wm_event now = wm_event_new(0, 0, question->now, question->offset);
    return (wm_venue_query){question,
                            log,
                            places,
                            first,
                            last,
                            last->item,
                            last > first ? last[-1].item : -1,
                            wm_category_of(&log->items, last->item),
                            wm_week_time_of(last),
                            wm_week_time_of(&now),
                            (float)fmax((question->now - last->time) / 3600, 0)};
}

/* One past visit, and the move that led to it. */
typedef struct {
    const wm_event *event;
    float days;   /* its age */
    float weight; /* by age alone */
    float role;   /* less than 1 if it opened a trip and the query does not, or the reverse */
    float gap;    /* hours since the event before */
} visit;

static void weigh_hours(const wm_venue_query *q, visit v, wm_habit_sums *s) {
    wm_week_time then = wm_week_time_of(v.event);
    if (q->question->known_time) {
        float apart = wm_hours_apart(then, q->now);
        s->hour = v.weight * wm_fast_gaussian(apart, 1.2F);
        s->minute = v.weight * wm_fast_gaussian(apart, 0.35F);
        s->day_type = s->month * wm_fast_gaussian(apart, 1.5F) * wm_days_alike(then, q->now);
        s->weekday = v.weight * wm_fast_gaussian(apart, 3) * (then.day == q->now.day);
        return;
    }
    /* The same, for the hours just ahead. */
    float ahead = then.hour - q->now.hour;
    int32_t day = ahead > 0 ? q->now.day : (q->now.day + 1) % 7;
    ahead += ahead > 0 ? 0 : 24;
    s->hour = v.weight * wm_fast_decay(ahead / 2);
    s->minute = v.weight * wm_fast_decay(ahead * 2);
    s->day_type = s->month * wm_fast_decay(ahead / 6) * wm_days_alike(then, (wm_week_time){0, day});
    s->weekday = v.weight * wm_fast_decay(ahead / 12) * (then.day == day);
}

static void weigh_departure(const wm_venue_query *q, visit v, wm_habit_sums *s) {
    wm_week_time left = wm_week_time_of(v.event - 1);
    float apart = wm_hours_apart(left, q->left), hour = wm_fast_gaussian(apart, 1.7F);
    s->move_hour = s->move * hour;
    s->from_hour = s->month * v.role * hour * wm_days_alike(left, q->left);
    s->from_weekday = v.weight * v.role * wm_fast_gaussian(apart, 3.5F) * (left.day == q->left.day);
    float ahead = wm_week_time_of(v.event).hour - (q->question->known_time ? q->left : q->now).hour;
    s->next_up = ahead + (ahead > 0 ? 0 : 24) <= v.gap + 0.01F ? v.weight * v.role : 0;
    if (!q->question->known_time)
        return;
    float same_wait =
        wm_fast_gaussian(wm_fast_log2p1(v.gap * 6) - wm_fast_log2p1(q->wait * 6), 1.2F);
    s->move_wait = s->move * same_wait;
    s->same_wait = v.weight * same_wait;
}

static void weigh_move(const wm_venue_query *q, visit v, wm_habit_sums *s) {
    const wm_event *e = v.event;
    ptrdiff_t earlier = e - q->first;
    float weight = v.weight * v.role;
    s->same_role = v.role == 1 ? s->month : 0;
    if (e[-1].item == q->venue) {
        s->move = weight;
        s->move_path = earlier > 1 && e[-2].item == q->previous ? weight : 0;
    } else {
        s->from_nearby =
            weight / (1 + wm_km_squared(q->places[e[-1].item], q->places[q->venue]) * 6);
    }
    if (q->category >= 0 && wm_category_of(&q->log->items, e[-1].item) == q->category)
        s->from_category = weight;
    for (int32_t back = 2; back <= MIN(earlier, 3); back++)
        if (e[-back].item == q->venue && e[-back].trip == e->trip)
            s->soon_after = v.weight;
}

/* Ages run to the event's time if that is known, and otherwise to the latest event: a long silence
 * must not wipe out a user's habits. */
static visit visit_at(const wm_venue_query *q, const wm_event *event) {
    const wm_question *question = q->question;
    visit v = {event, (float)(q->last - event) / EVENTS_A_DAY, .role = 1};
    if (q->log->timed)
        v.days = (float)(((question->known_time ? question->now : q->last->time) - event->time) *
                         (1.0 / 86400));
    v.weight = 1 / (1 + v.days * (1.0F / 45));
    if (event == q->first)
        return v;
    bool continued = event->trip == event[-1].trip;
    v.role = question->trip == (continued ? WM_TRIP_OPENS : WM_TRIP_CONTINUES) ? 0.3F : 1;
    v.gap = (float)(event->time - event[-1].time) * (1.0F / 3600);
    return v;
}

static sums weigh(const wm_venue_query *q, visit v) {
    sums result = {{1, wm_fast_decay(v.days * (1.0F / 30)), wm_fast_decay(v.days * (1.0F / 5)),
                    wm_fast_decay(v.days * 2),
                    wm_fast_decay((float)(q->last - v.event) * (1.0F / 7))}};
    wm_habit_sums *s = &result.named;
    if (v.event < q->last && v.event[1].item == q->venue)
        s->before_here = v.weight;
    if (v.event > q->first)
        weigh_move(q, v, s);
    if (q->log->timed)
        weigh_hours(q, v, s);
    if (q->log->timed && v.event > q->first)
        weigh_departure(q, v, s);
    return result;
}

static void add_sums(wm_habit_sums *to, const sums *from) {
    sums *all = (sums *)to;
#pragma omp simd
    for (int i = 0; i < SUMS; i++)
        all->at[i] += from->at[i];
}

static void add_to_category(wm_category_habit *habit, const wm_habit_sums *s, bool today) {
    habit->visits += s->month;
    habit->moves += s->from_category;
    habit->hour += s->hour;
    habit->today += today;
}

wm_habit_totals wm_count_habits(const wm_venue_query *q, wm_tally *venues, wm_tally *categories) {
    wm_habit_totals totals = {0};
    double midnight = 86400 * floor((q->question->now + 60.0 * q->question->offset) / 86400) -
                      60.0 * q->question->offset;
    for (const wm_event *e = q->first; e <= q->last; e++) {
        visit v = visit_at(q, e);
        sums s = weigh(q, v);
        wm_habit *habit = wm_tally_touch(venues, e->item);
        bool is_new = habit->sums.visit == 0, from_here = s.named.move > 0;
        bool today = q->log->timed && e->time >= midnight, in_trip = e->trip == q->last->trip;
        add_sums(&habit->sums, &s);
        add_sums(&totals.sums, &s);
        habit->repeats += !is_new && habit->since_last - v.days < 0.6F;
        habit->since_first = is_new ? v.days : habit->since_first;
        habit->since_second = is_new ? 0 : habit->since_last;
        habit->since_last = v.days;
        habit->events_since = (float)(q->last - e + 1);
        habit->in_this_trip += in_trip;
        habit->today += today;
        habit->moves += from_here;
        totals.moves += from_here;
        totals.lately_new += is_new ? s.named.latest : 0;
        totals.new_from_here += is_new ? s.named.move : 0;
        totals.trip_length += in_trip;
        add_to_category(&totals.categories, &s.named, today);
        int32_t category = wm_category_of(&q->log->items, e->item);
        if (category >= 0)
            add_to_category(wm_tally_touch(categories, category), &s.named, today);
    }
    return totals;
}

wm_habit_sums wm_habit_shares(const wm_habit_sums *own, const wm_habit_sums *totals) {
    sums part = {*own}, whole = {*totals};
    for (int i = 0; i < SUMS; i++)
        part.at[i] /= whole.at[i] + 0.5F;
    return part.named;
}
