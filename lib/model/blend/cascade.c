/* Who passes a message on next? Those whom its users' echoes name, those of similar cascades, and
 * those who are active or popular. */
#include "model/blend/echoes.h"
#include "model/blend/task.h"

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

typedef struct {
    float length, age, last_gap, recent_gap, wait, timed, last_cascades, likeness, bustle;
} situation;

typedef struct {
    situation situation;
    struct {
        wm_echo last, fast;
    } after_latest;
    struct {
        wm_echo slow;
        float sources, source_share, with_first;
    } with_cascade;
    struct {
        float all, ahead;
    } lookalikes;
    struct {
        float follows, follows_lately, followed, followed_lately;
    } links;
    struct {
        float since_last, since_third, since_eighth, since_start, stir, in_turn;
    } activity;
    struct {
        float at_this_hour, at_this_age, usual_age, usual_place;
    } habits;
    struct {
        float cascades, so_far, follows, followers;
    } standing;
} evidence;

typedef struct {
    wm_acoustics acoustics;
    double *times;                      /* [events] beside by_time */
    float *age_at, *place_at, *hour_at; /* beside events_at.index; ages and places softened */
} shared;

enum { EXTRAS = WM_LISTENER_TALLIES };

typedef struct {
    wm_worker base;
    wm_listener listener;
    double now;
    float age, hour, place;
    situation situation;
} worker;

/* A time as evidence. */
static float lapse(const shared *s, double time) {
    return wm_soften((float)(MAX(time, 0) / s->acoustics.pace * 16));
}

static void *make_index(const wm_past *past) {
    const wm_dataset *events = &past->events;
    int32_t count = past->time_at ? events->event_count : 0;
    shared *s = wm_past_new(past, shared, 1);
    *s = (shared){wm_acoustics_of(past), wm_past_new(past, double, count),
                  wm_past_new(past, float, count), wm_past_new(past, float, count),
                  wm_past_new(past, float, count)};
#pragma omp parallel for
    for (int32_t i = 0; i < count; i++) {
        int32_t e = past->events_at.index[i], first = events->actor_start[events->actor[e]];
        s->times[i] = events->time[past->by_time[i]];
        s->age_at[i] = lapse(s, events->time[e] - events->time[first]);
        s->place_at[i] = wm_soften((float)(e - first));
        s->hour_at[i] = (float)wm_hour_of_day(events->time[e]);
    }
    return s;
}

static void start(void *self) {
    worker *w = self;
    w->listener = wm_listener_new(&((const shared *)w->base.shared)->acoustics, w->base.tallies);
    w->base.tallies[EXTRAS] = wm_tally_new(w->base.past->data->items.names.count, WM_FLOATS(extra));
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
        for (int32_t e = near.first; e < near.end; e++) {
            extra *x = wm_tally_touch(&w->base.tallies[EXTRAS], events->item[e]);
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
        ((extra *)wm_tally_touch(&w->base.tallies[EXTRAS], past->events.item[event]))->stir += stir;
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

static void offer(worker *w, int32_t user, float guess, wm_shortlist *list) {
    const wm_member *m = wm_tally_peek(&w->base.tallies[WM_MEMBERS], user);
    if (m->place > 0 && m->place <= w->situation.length)
        return;
    const extra *x = wm_tally_peek(&w->base.tallies[EXTRAS], user);
    float popularity =
        wm_other_cascades(&w->listener, user) / (float)(w->base.past->events.event_count + 1);
    guess += 0.01F * x->stir + 0.01F * x->lookalikes / (w->situation.likeness + 0.01F);
    list->at[list->count++] = (wm_scored){user, guess + popularity + 1e-9F};
}

static void propose(void *self, const wm_query *query, wm_shortlist *list) {
    worker *w = self;
    const wm_past *past = w->base.past;
    const wm_tally *all = &w->base.tallies[WM_HEARD];
    wm_tally *extras = &w->base.tallies[EXTRAS];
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
    wm_reserve(list, (size_t)all->count + extras->count);
    for (int32_t i = 0; i < all->count; i++)
        offer(w, all->id[i], wm_guess_of(&w->listener, wm_tally_row(all, i)), list);
    for (int32_t i = 0; i < extras->count; i++)
        if (!all->place[extras->id[i]])
            offer(w, extras->id[i], 0, list);
}

/* Evidence */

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
    const float *hours = s->hour_at + first, *age_at = s->age_at + first;
    for (int32_t i = so_far - seen; i < so_far; i++) {
        float apart = fabsf(hours[i] - w->hour), off = age_at[i] - w->age;
        apart = MIN(apart, 24 - apart);
        hour += 1 / (1 + apart * apart / 4);
        age += 1 / (1 + off * off);
        ages += age_at[i];
        places += s->place_at[first + i];
        since += time[i] >= began;
    }
    x->activity.since_start = since;
    x->habits.at_this_hour = (hour + 0.25F) * share;
    x->habits.at_this_age = (age + 0.25F) * share;
    x->habits.usual_age = exp2f(((ages + w->age) * share - w->age) / 2);
    x->habits.usual_place = exp2f(((places + w->place) * share - w->place) / 2);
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
    const extra *found = wm_tally_peek(&w->base.tallies[EXTRAS], user);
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

/* Reasons */

static char *say_after_latest(const void *e) {
    const evidence *x = e;
    if (x->after_latest.last.soon > 0)
        return g_strdup("has come soon after the latest user in other cascades");
    return wm_say_if(x->after_latest.fast.together > 1e-4F,
                     "has shared cascades with the latest few users");
}

static char *say_with_cascade(const void *e) {
    float share = ((const evidence *)e)->with_cascade.source_share;
    return share < 0.01F
               ? NULL
               : g_strdup_printf("has shared cascades with about %.0f%% of the recent users",
                                 100 * share);
}

static char *say_lookalikes(const void *e) {
    return wm_say_if(((const evidence *)e)->lookalikes.all > 0,
                     "took part in cascades much like this one");
}

static char *say_links(const void *e) {
    const evidence *x = e;
    return x->links.follows > 0
               ? wm_say_some("follows ", x->links.follows, "user", " in this cascade")
               : wm_say_some("is followed by ", x->links.followed, "user", " in this cascade");
}

static char *say_activity(const void *e) {
    const evidence *x = e;
    return wm_say_if(x->activity.since_start > 0 || x->activity.in_turn > 0.2F,
                     "has lately been active in other cascades");
}

static char *say_habits(const void *e) {
    const evidence *x = e;
    return wm_say_if(x->habits.at_this_hour > 0.35F || x->habits.at_this_age > 0.35F,
                     "tends to join at this hour or stage of a cascade");
}

static char *say_standing(const void *e) {
    return wm_say_some("took part in ", ((const evidence *)e)->standing.cascades, "other cascade",
                       "");
}

static const wm_reason REASONS[] = {WM_REASON(evidence, after_latest, say_after_latest),
                                    WM_REASON(evidence, with_cascade, say_with_cascade),
                                    WM_REASON(evidence, lookalikes, say_lookalikes),
                                    WM_REASON(evidence, links, say_links),
                                    WM_REASON(evidence, activity, say_activity),
                                    WM_REASON(evidence, habits, say_habits),
                                    WM_REASON(evidence, standing, say_standing),
                                    {0}};

const wm_blend_task WM_BLEND_CASCADE = {.list_length = 384,
                                        .width = WM_FLOATS(evidence),
                                        .situation_width = WM_FLOATS(situation),
                                        .reasons = REASONS,
                                        .index = make_index,
                                        .worker_size = sizeof(worker),
                                        .start = start,
                                        .propose = propose,
                                        .describe = describe};
