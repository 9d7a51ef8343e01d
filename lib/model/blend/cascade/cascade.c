/* Who passes a message on next? Those whom its users' echoes name, those of similar cascades, and
 * those who are active or popular. */
#include "model/blend/cascade/evidence.h"

typedef wm_cascade_situation situation;
typedef wm_cascade_evidence evidence;

enum {
    LOOKALIKES = 16, /* similar cascades whose users all count */
    LOOKALIKE_REACH = 128,
    LATEST_EVENTS = 256, /* of all training cascades, whose users are candidates */
    OWN_EVENTS = 12,     /* of a candidate, that show its habits */
};

/* Found anew for each query. */
typedef struct {
    float lookalikes, lookalikes_ahead, stir;
} extra;

/* When a user joined a training cascade. Its age and the place in it are softened. */
typedef struct {
    float age, place, hour;
} entrance;

typedef struct {
    wm_acoustics acoustics;
    double steps_a_second; /* shorter times are hardly told apart */
    const double *times;   /* [events] beside by_time */
    entrance *entrances;   /* beside events_at.index */
} shared;

typedef struct {
    wm_worker base;
    wm_listener listener;
    double now;
    float age, hour, place;
    situation situation;
} worker;

/* A time as evidence. */
static float lapse(const shared *s, double time) {
    return wm_soften((float)(MAX(time, 0) * s->steps_a_second));
}

static void *make_index(const wm_past *past) {
    const wm_dataset *events = &past->events;
    shared *s = wm_keep_new(past->kept, shared, 1);
    s->acoustics = wm_acoustics_of(past);
    s->steps_a_second = 16 / s->acoustics.pace;
    if (!past->time_at)
        return s;
    int32_t count = events->event_count;
    s->times = wm_keep(past->kept, wm_pick(events->time, sizeof(double), past->by_time, count));
    g_autofree entrance *in_order = wm_new(entrance, count);
    WM_SHARED_FOR (e, count) {
        int32_t first = events->actor_start[events->actor[e]];
        in_order[e] =
            (entrance){lapse(s, events->time[e] - events->time[first]),
                       wm_soften((float)(e - first)), (float)wm_hour_of_day(events->time[e])};
    }
    s->entrances = wm_keep_new(past->kept, entrance, count);
    WM_SHARED_FOR (i, count)
        s->entrances[i] = in_order[past->events_at.index[i]];
    return s;
}

static void start(void *self) {
    worker *w = self;
    w->listener = wm_listener_new(&((const shared *)w->base.shared)->acoustics, w->base.tallies,
                                  WM_FLOATS(extra));
}

/* Candidates */

static void add_lookalikes(worker *w) {
    const wm_dataset *events = &w->base.past->events;
    wm_shortlist *best = &w->base.spare;
    wm_shortlist_fill(best, &w->base.tallies[WM_LOOKALIKES]);
    wm_shortlist_cut(best, LOOKALIKES);
    for (size_t i = 0; i < best->count; i++) {
        const wm_lookalike *other = wm_tally_peek(&w->base.tallies[WM_LOOKALIKES], best->at[i].id);
        const int32_t *bounds = events->actor_start + best->at[i].id;
        int32_t met = MIN(bounds[0] + (int32_t)other->place, bounds[1] - 1);
        float likeness = other->likeness * w->listener.slow, weight = likeness * likeness;
        w->situation.likeness += weight;
        wm_range near = wm_events_around(events, met, LOOKALIKE_REACH);
        int32_t rows[2 * LOOKALIKE_REACH + 1];
        wm_tally_touch_all(&w->base.tallies[WM_EXTRAS], events->item + near.first,
                           near.end - near.first, rows);
        for (int32_t e = near.first; e < near.end; e++) {
            extra *x = wm_tally_row(&w->base.tallies[WM_EXTRAS], rows[e - near.first]);
            x->lookalikes += weight;
            x->lookalikes_ahead += e > met ? weight * 8 / (float)(e - met + 7) : 0;
        }
    }
}

static void add_lately_active(worker *w) {
    const shared *s = w->base.shared;
    const wm_past *past = w->base.past;
    int32_t end = wm_place_in_time(s->times, past->events.event_count, w->now);
    int32_t first = MAX(0, end - LATEST_EVENTS);
    float stir = 0, bustle = 0;
    for (int32_t i = end - 1; i >= first; i--) {
        int32_t event = past->by_time[i];
        if (past->events.actor[event] == w->listener.self)
            continue;
        stir = 1 / (1 + (float)((w->now - s->times[i]) / s->acoustics.pace));
        bustle += stir;
        ((extra *)wm_tally_touch(&w->base.tallies[WM_EXTRAS], past->events.item[event]))->stir +=
            stir;
    }
    w->situation.bustle = bustle;
}

static void size_up(worker *w, const wm_query *query) {
    const shared *s = w->base.shared;
    const wm_dataset *data = w->base.past->data;
    int32_t first = data->actor_start[query->actor], last = query->event - 1;
    memset(&w->situation, 0, sizeof w->situation);
    w->situation.length = (float)(query->event - first);
    w->situation.last_cascades = wm_other_cascades(&w->listener, data->item[last]);
    w->place = wm_soften(w->situation.length);
    if (!w->base.past->time_at)
        return;
    const double *time = data->time;
    w->now = isnan(query->time) ? time[last] : query->time;
    w->hour = (float)wm_hour_of_day(w->now);
    w->situation.timed = !isnan(query->time);
    w->situation.wait = lapse(s, w->now - time[last]);
    w->situation.age = w->age = lapse(s, w->now - time[first]);
    w->situation.last_gap = lapse(s, time[last] - time[MAX(first, last - 1)]);
    w->situation.recent_gap = lapse(s, time[last] - time[MAX(first, last - 5)]);
}

/* -infinity for a user who is already in the cascade. */
static float first_guess(const worker *w, float place, float other_cascades) {
    float popularity = other_cascades / (float)(w->base.past->events.event_count + 1);
    return place > 0 && place <= w->situation.length ? -INFINITY : popularity + 1e-9F;
}

static void offer_all(const worker *w, wm_shortlist *list) {
    const wm_tally *heard = &w->base.tallies[WM_HEARD], *extras = &w->base.tallies[WM_EXTRAS];
    wm_reserve(list, (size_t)heard->count + extras->count);
    wm_scored *at = list->at;
    int32_t count = heard->count;
    for (int32_t i = 0; i < heard->count; i++) {
        const wm_heard *h = wm_tally_row(heard, i);
        at[i] = (wm_scored){heard->id[i], wm_guess_of(&w->listener, h) +
                                              first_guess(w, h->place, h->other_cascades)};
    }
    float by_lookalike = 0.01F / (w->situation.likeness + 0.01F);
    for (int32_t i = 0; i < extras->count; i++) {
        const extra *x = wm_tally_row(extras, i);
        int32_t user = extras->id[i], row = wm_tally_find(heard, user);
        const wm_member *m = wm_tally_peek(&w->base.tallies[WM_MEMBERS], user);
        at[count] =
            (wm_scored){user, first_guess(w, m->place, wm_other_cascades(&w->listener, user))};
        at[row < 0 ? count : row].score += 0.01F * x->stir + x->lookalikes * by_lookalike;
        count += row < 0;
    }
    size_t kept = 0;
    for (int32_t i = 0; i < count; i++) {
        at[kept] = at[i];
        kept += at[i].score > 0;
    }
    list->count = kept;
}

static void propose(void *self, const wm_query *query, wm_shortlist *list) {
    worker *w = self;
    const wm_past *past = w->base.past;
    const wm_tally *all = &w->base.tallies[WM_HEARD];
    wm_tally *extras = &w->base.tallies[WM_EXTRAS];
    if (query->event == w->base.past->data->actor_start[query->actor])
        return;
    wm_listen_until(&w->listener, query);
    if (!all->count)
        return;
    size_up(w, query);
    wm_tally_reset(extras);
    add_lookalikes(w);
    if (w->base.past->time_at)
        add_lately_active(w);
    for (size_t i = 0; i < past->popular.count; i++)
        if (wm_past_is_popular(past, wm_other_cascades(&w->listener, past->popular.at[i].id)))
            wm_tally_touch(extras, past->popular.at[i].id);
    offer_all(w, list);
}

/* Evidence */

/* A query most often comes after all of the user's training events. */
static void expect(const void *self, int32_t user) {
    const worker *w = self;
    const shared *s = w->base.shared;
    const wm_past *past = w->base.past;
    wm_range all = {past->events_at.start[user], past->events_at.start[user + 1]};
    wm_range read = wm_range_around(all, all.end, OWN_EVENTS);
    wm_prefetch(wm_tally_peek(&w->base.tallies[WM_HEARD], user), sizeof(wm_heard));
    __builtin_prefetch(past->links.start + user);
    __builtin_prefetch(s->acoustics.followers.start + user);
    if (!past->time_at)
        return;
    wm_prefetch(past->time_at + read.first, (read.end - read.first) * sizeof(double));
    wm_prefetch(s->entrances + read.first, (read.end - read.first) * sizeof(entrance));
}

static void describe_activity(const worker *w, int32_t user, evidence *x) {
    const shared *s = w->base.shared;
    const wm_past *past = w->base.past;
    int32_t first = past->events_at.start[user], count = wm_sparse_length(past->events_at, user);
    const double *time = past->time_at + first;
    int32_t so_far = wm_place_in_time(time, count, w->now), seen = MIN(so_far, OWN_EVENTS);
    double began = past->data->time[past->data->actor_start[w->listener.actor]];
    float never = lapse(s, 4 * s->acoustics.span);
    x->standing.so_far = (float)so_far;
    x->activity.since_last = so_far > 0 ? MIN(never, lapse(s, w->now - time[so_far - 1])) : never;
    x->activity.since_third = so_far > 2 ? MIN(never, lapse(s, w->now - time[so_far - 3])) : never;
    x->activity.since_eighth = so_far > 7 ? MIN(never, lapse(s, w->now - time[so_far - 8])) : never;
    x->activity.in_turn =
        so_far > 0 ? 1 / (1 + (float)((w->now - time[so_far - 1]) / s->acoustics.pace) / 30) : 0;
    float share = 1 / ((float)seen + 1), hour = 0, age = 0, ages = 0, places = 0, since = 0;
    const entrance *own = s->entrances + first;
    for (int32_t i = so_far - seen; i < so_far; i++) {
        float apart = fabsf(own[i].hour - w->hour), off = own[i].age - w->age;
        apart = MIN(apart, 24 - apart);
        hour += 1 / (1 + apart * apart / 4);
        age += 1 / (1 + off * off);
        ages += own[i].age;
        places += own[i].place;
        since += time[i] >= began;
    }
    x->activity.since_start = since;
    x->habits.at_this_hour = (hour + 0.25F) * share;
    x->habits.at_this_age = (age + 0.25F) * share;
    x->habits.usual_age = wm_expf(((ages + w->age) * share - w->age) * (float)(G_LN2 / 2));
    x->habits.usual_place = wm_expf(((places + w->place) * share - w->place) * (float)(G_LN2 / 2));
}

static wm_echo faded(const wm_echo_sums *sums, float factor) {
    wm_echo_sums result;
    for (int k = 0; k < WM_ECHO_WIDTH; k++)
        result.at[k] = sums->at[k] * factor;
    return result.named;
}

static void describe(void *self, int32_t user, void *out) {
    const worker *w = self;
    const wm_heard *h = wm_tally_peek(&w->base.tallies[WM_HEARD], user);
    const extra *found = wm_tally_peek(&w->base.tallies[WM_EXTRAS], user);
    evidence *x = out;
    float sources = (1 - w->listener.slow) / (1 - WM_SLOW_FADING),
          likeness = w->situation.likeness + 0.01F;
    x->situation = w->situation;
    x->after_latest.last = *(const wm_echo *)wm_tally_peek(&w->base.tallies[WM_LATEST_ECHO], user);
    x->after_latest.fast = faded(&h->fast, w->listener.fast);
    x->with_cascade.slow = faded(&h->slow, w->listener.slow / sqrtf(sources));
    x->with_cascade.sources = h->sources * w->listener.slow;
    x->with_cascade.source_share = h->sources * w->listener.slow / sources;
    x->with_cascade.with_first = h->with_first;
    x->lookalikes.all = found->lookalikes / likeness;
    x->lookalikes.ahead = found->lookalikes_ahead / likeness;
    x->links.follows = h->follows;
    x->links.follows_lately = h->follows_lately * w->listener.fast;
    x->links.followed = h->followed;
    x->links.followed_lately = h->followed_lately * w->listener.fast;
    x->activity.stir = found->stir;
    x->standing.cascades = wm_other_cascades(&w->listener, user);
    x->standing.follows = (float)wm_sparse_length(w->base.past->links, user);
    x->standing.followers = (float)wm_sparse_length(w->listener.acoustics->followers, user);
    if (w->base.past->time_at)
        describe_activity(w, user, x);
}

const wm_blend_task WM_BLEND_CASCADE = {
    .list_length = 384,
    .width = WM_FLOATS(evidence),
    .situation_width = WM_FLOATS(situation),
    .reasons = WM_CASCADE_REASONS,
    .index = make_index,
    .worker_size = sizeof(worker),
    .start = start,
    .propose = propose,
    .expect = expect,
    .describe = describe,
};
