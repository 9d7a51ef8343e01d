/* Who passes a message on next? Each user of the cascade so far recalls the training cascades that
 * it was in, and who came near it there. These echoes add up, and fade as the cascade goes on. */
#include "base/sort.h"
#include "model/blend/task.h"

enum {
    REACH = 32,        /* events to either side of a user that its echo takes in */
    ECHO_WORK = 4096,  /* most events that one echo reads */
    BLOCK = 128,       /* sums start afresh one to two blocks back, wherever asking began */
    MOST_HEARD = 4096, /* users with sums; beyond this the fainter half is forgotten */
    LOOKALIKES = 16,   /* similar cascades whose users all count */
    LOOKALIKE_REACH = 128,
    LATEST_EVENTS = 256, /* of all training cascades, whose users are candidates */
    POPULAR_USERS = 256,
    MOST_LINKS = 512,
    OWN_EVENTS = 12, /* of a candidate, that show its habits */
};

/* How a candidate stood to one user in that user's training cascades. */
typedef struct {
    float next, soon, before, together; /* by their places */
    float prompt;                       /* it followed within a short time */
    float alike;                        /* in cascades like this one */
    float timely;                       /* in cascades of about this time */
    float earlier;                      /* in cascades that began before this moment */
} echo;

enum { ECHO_WIDTH = WM_FLOATS(echo) };

typedef union {
    echo named;
    float at[ECHO_WIDTH];
} echo_sums;

/* Over the cascade so far. Fading sums are stored divided by how far they have faded. */
typedef struct {
    float fast_guess, slow_guess;
    echo_sums fast, slow;
    float sources, with_first;
    float follows, follows_lately, followed, followed_lately;
} heard;

static const float FAST = 0.6F, SLOW = 0.95F;

/* Found anew for each query. */
typedef struct {
    float guess, lookalikes, lookalikes_ahead, stir;
} extra;

typedef struct {
    struct {
        float length, age, last_gap, recent_gap, wait, timed, last_cascades, likeness, bustle;
    } situation;
    struct {
        echo last, fast;
    } after_latest;
    struct {
        echo slow;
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
    wm_sparse followers;
    double pace, span; /* the usual time between a cascade's events, and that of the log */
    double *times;     /* [events] beside by_time */
    float *age_at, *place_at, *hour_at; /* beside events_at.index; ages and places softened */
    wm_scored *popular;
    int32_t popular_count;
    echo_sums by_offset[2 * REACH + 1];
} shared;

typedef struct {
    float place;       /* in this cascade, from 1 */
    float in_training; /* 1 if the model has this cascade, with this user in it */
} member;

typedef struct {
    float likeness; /* stored as slow sums are */
    float place;    /* of the user last shared */
} lookalike;

enum { HEARD, LATEST_ECHO, MEMBERS, CASCADES, EXTRAS };

typedef struct {
    wm_worker base;
    int32_t actor, self;
    int32_t from, until; /* the sums are of these events */
    float fast, slow;    /* how far they have faded */
    double now;
    float age, hour, place;
    __typeof__(((evidence *)0)->situation) situation;
} worker;

/* The index */

static double usual_gap(const wm_dataset *events) {
    g_autofree uint64_t *keys = wm_new(uint64_t, events->event_count);
    g_autofree int32_t *later = wm_new(int32_t, events->event_count);
    int32_t count = 0;
    for (int32_t e = 1; e < events->event_count; e += events->event_count / 100000 + 1)
        if (events->actor[e] == events->actor[e - 1] && events->time[e] > events->time[e - 1]) {
            keys[count] = wm_key_of_real(events->time[e] - events->time[e - 1]);
            later[count++] = e;
        }
    wm_sort_keys(keys, later, count);
    return count ? events->time[later[count / 2]] - events->time[later[count / 2] - 1] : 1;
}

/* A time as evidence. */
static float lapse(const shared *s, double time) {
    return wm_soften((float)(MAX(time, 0) / s->pace * 16));
}

static void index_times(const wm_past *past, shared *s) {
    const wm_dataset *events = &past->events;
    int32_t count = events->event_count;
    s->pace = past->time_at ? usual_gap(events) : 1;
    s->times = wm_past_new(past, double, count);
    s->age_at = wm_past_new(past, float, count);
    s->place_at = wm_past_new(past, float, count);
    s->hour_at = wm_past_new(past, float, count);
#pragma omp parallel for
    for (int32_t i = 0; i < count; i++) {
        int32_t e = past->events_at.index[i], first = events->actor_start[events->actor[e]];
        s->place_at[i] = wm_soften((float)(e - first));
        if (!past->time_at)
            continue;
        s->times[i] = events->time[past->by_time[i]];
        s->age_at[i] = lapse(s, events->time[e] - events->time[first]);
        s->hour_at[i] = (float)wm_hour_of_day(events->time[e]);
    }
    s->span = s->pace + (count ? s->times[count - 1 - count / 20] - s->times[count / 20] : 0);
}

static void *make_index(const wm_past *past) {
    shared *s = wm_past_new(past, shared, 1);
    s->followers = wm_past_keep(past, wm_sparse_transpose(past->links, past->links.rows));
    index_times(past, s);
    g_auto(wm_shortlist) list = {0};
    for (int32_t user = 0; user < past->data->known_items; user++)
        wm_push(&list, (wm_scored){user, (float)wm_sparse_length(past->events_at, user)});
    wm_shortlist_cut(&list, POPULAR_USERS);
    s->popular = wm_section_keep(past->keeper, g_steal_pointer(&list.at));
    s->popular_count = (int32_t)list.count;
    for (int k = 1; k <= REACH; k++) {
        float next = powf(0.5F, (float)k - 1), soon = powf(0.92F, (float)k - 1), back = soon / 3;
        s->by_offset[REACH + k].named = (echo){next, soon, 0, 1, 0, soon, soon, soon};
        s->by_offset[REACH - k].named = (echo){0, 0, next + back, 1, 0, back, back, back};
    }
    return s;
}

static void start(void *self) {
    worker *w = self;
    const wm_past *past = w->base.past;
    int32_t users = past->data->items.names.count;
    w->base.tallies[HEARD] = wm_tally_new(users, WM_FLOATS(heard));
    w->base.tallies[LATEST_ECHO] = wm_tally_new(users, ECHO_WIDTH);
    w->base.tallies[MEMBERS] = wm_tally_new(users, WM_FLOATS(member));
    w->base.tallies[CASCADES] = wm_tally_new(past->events.actors.count, WM_FLOATS(lookalike));
    w->base.tallies[EXTRAS] = wm_tally_new(users, WM_FLOATS(extra));
    w->actor = -1;
}

/* Following a cascade */

static float cascades_of(const worker *w, int32_t user) {
    const member *m = wm_tally_peek(&w->base.tallies[MEMBERS], user);
    return (float)wm_sparse_length(w->base.past->events_at, user) - m->in_training;
}

static wm_range events_around(const wm_dataset *events, int32_t event, int32_t reach) {
    const int32_t *bounds = events->actor_start + events->actor[event];
    return (wm_range){MAX(bounds[0], event - reach), MIN(bounds[1], event + reach + 1)};
}

/* Adds what one training event of the latest user has to say. Returns the work done. */
static int32_t listen_to(worker *w, int32_t event, double now, float rarity) {
    const shared *s = w->base.shared;
    const wm_dataset *events = &w->base.past->events;
    const double *time = w->base.past->time_at ? events->time : NULL;
    int32_t cascade = events->actor[event], first = events->actor_start[cascade];
    float size = 1 / sqrtf((float)(events->actor_start[cascade + 1] - first));
    lookalike *other = wm_tally_touch(&w->base.tallies[CASCADES], cascade);
    float timely = time ? 1 / (1 + (float)(fabs(time[event] - now) / s->span) * 64) : 0;
    const echo_sums factor = {
        {1, 1, 1, size, 0, other->likeness * w->slow, timely, time && time[first] < now}};
    other->likeness += rarity * size / w->slow;
    other->place = (float)(event - first);

    wm_range near = events_around(events, event, REACH);
    float per_pace = (float)(1 / s->pace);
    for (int32_t e = near.first; e < near.end; e++) {
        echo_sums *sums = wm_tally_touch(&w->base.tallies[LATEST_ECHO], events->item[e]);
        const echo_sums *weight = &s->by_offset[REACH + e - event];
#pragma omp simd
        for (int i = 0; i < ECHO_WIDTH; i++)
            sums->at[i] += weight->at[i] * factor.at[i];
        if (time)
            sums->named.prompt += 1 / (1 + fabsf((float)(time[e] - time[event])) * per_pace);
    }
    return near.end - near.first;
}

/* Reads the user's training events outward from the moment. Returns how many it read. */
static int32_t listen(worker *w, int32_t user, double now) {
    const wm_past *past = w->base.past;
    wm_range all = {past->events_at.start[user], past->events_at.start[user + 1]};
    int32_t later = all.end, read = 0;
    if (past->time_at)
        later = all.first + wm_place_in_time(past->time_at + all.first, all.end - all.first, now);
    float rarity = 1 / sqrtf(cascades_of(w, user) + 1);
    for (int32_t earlier = later - 1, work = 0;
         work < ECHO_WORK && (earlier >= all.first || later < all.end);) {
        bool back = later == all.end || (earlier >= all.first && now - past->time_at[earlier] <=
                                                                     past->time_at[later] - now);
        int32_t event = past->events_at.index[back ? earlier-- : later++];
        if (past->events.actor[event] == w->self)
            continue;
        work += listen_to(w, event, now, rarity) + 4;
        read++;
    }
    return read;
}

static void add_echo(worker *w, float share, bool is_first) {
    const wm_tally *latest = &w->base.tallies[LATEST_ECHO];
    float fast = 1 / w->fast, slow = 1 / w->slow;
    for (int32_t i = 0; i < latest->count; i++) {
        echo_sums *sums = wm_tally_row(latest, i);
        heard *h = wm_tally_touch(&w->base.tallies[HEARD], latest->id[i]);
#pragma omp simd
        for (int k = 0; k < ECHO_WIDTH; k++) {
            sums->at[k] *= share;
            h->fast.at[k] += sums->at[k] * fast;
            h->slow.at[k] += sums->at[k] * slow;
        }
        const echo *e = &sums->named;
        float near = e->soon + 0.3F * e->before + 2 * e->timely;
        h->fast_guess += (0.3F * e->next + 0.1F * near) * fast;
        h->slow_guess += (0.02F * near + 0.02F * e->together) * slow;
        h->sources += slow;
        h->with_first += is_first ? e->together : 0;
    }
}

static void add_links(worker *w, wm_sparse links, int32_t user, bool to_followers) {
    for (int32_t i = 0; i < MIN(wm_sparse_length(links, user), MOST_LINKS); i++) {
        heard *h = wm_tally_touch(&w->base.tallies[HEARD], wm_sparse_row(links, user)[i]);
        *(to_followers ? &h->follows : &h->followed) += 1;
        *(to_followers ? &h->follows_lately : &h->followed_lately) += 1 / w->fast;
        h->fast_guess += 0.005F / w->fast;
        h->slow_guess += 0.002F / w->slow;
    }
}

static float guess_of(const worker *w, const heard *h) {
    return h->fast_guess * w->fast + h->slow_guess * w->slow;
}

/* Multiplies the fading out of the fast sums, before they overflow. */
static void settle(worker *w) {
    const wm_tally *all = &w->base.tallies[HEARD];
    for (int32_t i = 0; i < all->count; i++) {
        heard *h = wm_tally_row(all, i);
        float fast = h->fast_guess * w->fast > 1e-12F ? w->fast : 0;
        h->fast_guess *= fast;
        h->follows_lately *= fast;
        h->followed_lately *= fast;
        for (int k = 0; k < ECHO_WIDTH; k++)
            h->fast.at[k] *= fast;
    }
    w->fast = 1;
}

static void forget_faint(worker *w) {
    wm_tally *all = &w->base.tallies[HEARD];
    wm_shortlist *list = &w->base.spare;
    list->count = 0;
    for (int32_t i = 0; i < all->count; i++)
        wm_push(list, (wm_scored){i, guess_of(w, wm_tally_row(all, i))});
    wm_shortlist_cut(list, MOST_HEARD / 2);
    g_autofree bool *keep = wm_new(bool, all->count);
    for (size_t i = 0; i < list->count; i++)
        keep[list->at[i].id] = true;
    wm_tally_filter(all, keep);
}

static void hear(worker *w, int32_t event) {
    const wm_past *past = w->base.past;
    const wm_dataset *data = past->data;
    int32_t user = data->item[event];
    if (w->base.tallies[HEARD].count > MOST_HEARD)
        forget_faint(w);
    if (w->fast < 1e-12F)
        settle(w);
    w->fast *= FAST;
    w->slow *= SLOW;
    wm_tally_reset(&w->base.tallies[LATEST_ECHO]);
    int32_t read = listen(w, user, past->time_at ? data->time[event] : 0);
    add_echo(w, 1 / (float)(read + 2), event == data->actor_start[w->actor]);
    add_links(w, ((const shared *)w->base.shared)->followers, user, true);
    add_links(w, past->links, user, false);
}

/* Later members are noted too, but only so as to tell them from earlier ones. */
static void note_members(worker *w, int32_t actor) {
    const wm_past *past = w->base.past;
    const wm_dataset *data = past->data, *events = &past->events;
    wm_tally *members = &w->base.tallies[MEMBERS];
    w->actor = actor;
    w->self = past->self[actor];
    w->from = -1;
    wm_tally_reset(members);
    for (int32_t first = data->actor_start[actor], e = data->actor_start[actor + 1]; e > first; e--)
        ((member *)wm_tally_touch(members, data->item[e - 1]))->place = (float)(e - first);
    if (w->self >= 0)
        for (int32_t e = events->actor_start[w->self]; e < events->actor_start[w->self + 1]; e++)
            ((member *)wm_tally_touch(members, events->item[e]))->in_training = 1;
}

static void catch_up(worker *w, const wm_query *query) {
    if (query->actor != w->actor)
        note_members(w, query->actor);
    int32_t first = w->base.past->data->actor_start[query->actor];
    int32_t from = first + MAX((query->event - first) / BLOCK - 1, 0) * BLOCK;
    if (from != w->from || query->event < w->until) {
        wm_tally_reset(&w->base.tallies[HEARD]);
        wm_tally_reset(&w->base.tallies[CASCADES]);
        w->from = w->until = from;
        w->fast = w->slow = 1;
    }
    while (w->until < query->event)
        hear(w, w->until++);
}

/* Candidates */

static void add_lookalikes(worker *w) {
    const wm_dataset *events = &w->base.past->events;
    wm_shortlist *best = &w->base.spare;
    wm_shortlist_fill(best, &w->base.tallies[CASCADES]);
    wm_shortlist_cut(best, LOOKALIKES);
    for (size_t i = 0; i < best->count; i++) {
        const lookalike *other = wm_tally_peek(&w->base.tallies[CASCADES], best->at[i].id);
        const int32_t *bounds = events->actor_start + best->at[i].id;
        int32_t met = MIN(bounds[0] + (int32_t)other->place, bounds[1] - 1);
        float likeness = other->likeness * w->slow, weight = likeness * likeness;
        w->situation.likeness += weight;
        wm_range near = events_around(events, met, LOOKALIKE_REACH);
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
        if (past->events.actor[event] == w->self)
            continue;
        stir = 1 / (1 + (float)((w->now - s->times[i]) / s->pace));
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
    w->situation.last_cascades = cascades_of(w, data->item[last]);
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
    const member *m = wm_tally_peek(&w->base.tallies[MEMBERS], user);
    if (m->place > 0 && m->place <= w->situation.length)
        return;
    const extra *x = wm_tally_peek(&w->base.tallies[EXTRAS], user);
    float popularity = cascades_of(w, user) / (float)(w->base.past->events.event_count + 1);
    guess += 0.01F * x->stir + 0.01F * x->lookalikes / (w->situation.likeness + 0.01F);
    list->at[list->count++] = (wm_scored){user, guess + 1 * popularity + 1e-9F};
}

static void propose(void *self, const wm_query *query, wm_shortlist *list) {
    worker *w = self;
    const shared *s = w->base.shared;
    const wm_tally *all = &w->base.tallies[HEARD];
    wm_tally *extras = &w->base.tallies[EXTRAS];
    if (query->event == w->base.past->data->actor_start[query->actor])
        return;
    catch_up(w, query);
    size_up(w, query);
    wm_tally_reset(extras);
    add_lookalikes(w);
    if (w->base.past->time_at)
        add_lately_active(w);
    for (int32_t i = 0; i < s->popular_count; i++)
        if (s->popular_count < POPULAR_USERS ||
            cascades_of(w, s->popular[i].id) >= s->popular[POPULAR_USERS - 1].score)
            wm_tally_touch(extras, s->popular[i].id);
    wm_reserve(list, (size_t)all->count + extras->count);
    for (int32_t i = 0; i < all->count; i++)
        offer(w, all->id[i], guess_of(w, wm_tally_row(all, i)), list);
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
    double began = past->data->time[past->data->actor_start[w->actor]];
    float never = lapse(s, 4 * s->span);
    x->standing.so_far = (float)so_far;
    x->activity.since_last = so_far > 0 ? MIN(never, lapse(s, w->now - time[so_far - 1])) : never;
    x->activity.since_third = so_far > 2 ? MIN(never, lapse(s, w->now - time[so_far - 3])) : never;
    x->activity.since_eighth = so_far > 7 ? MIN(never, lapse(s, w->now - time[so_far - 8])) : never;
    x->activity.in_turn =
        so_far > 0 ? 1 / (1 + (float)((w->now - time[so_far - 1]) / s->pace) / 30) : 0;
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

static echo faded(const echo_sums *sums, float factor) {
    echo_sums result;
    for (int k = 0; k < ECHO_WIDTH; k++)
        result.at[k] = sums->at[k] * factor;
    return result.named;
}

static void describe(void *self, int32_t user, void *out) {
    const worker *w = self;
    const heard *h = wm_tally_peek(&w->base.tallies[HEARD], user);
    const extra *found = wm_tally_peek(&w->base.tallies[EXTRAS], user);
    evidence *x = out;
    float sources = (1 - w->slow) / (1 - SLOW), likeness = w->situation.likeness + 0.01F;
    x->situation = w->situation;
    x->after_latest.last = *(const echo *)wm_tally_peek(&w->base.tallies[LATEST_ECHO], user);
    x->after_latest.fast = faded(&h->fast, w->fast);
    x->with_cascade.slow = faded(&h->slow, w->slow / sqrtf(sources));
    x->with_cascade.sources = h->sources * w->slow;
    x->with_cascade.source_share = h->sources * w->slow / sources;
    x->with_cascade.with_first = h->with_first;
    x->lookalikes.all = found->lookalikes / likeness;
    x->lookalikes.ahead = found->lookalikes_ahead / likeness;
    x->links.follows = h->follows;
    x->links.follows_lately = h->follows_lately * w->fast;
    x->links.followed = h->followed;
    x->links.followed_lately = h->followed_lately * w->fast;
    x->activity.stir = found->stir;
    x->standing.cascades = cascades_of(w, user);
    x->standing.follows = (float)wm_sparse_length(w->base.past->links, user);
    x->standing.followers =
        (float)wm_sparse_length(((const shared *)w->base.shared)->followers, user);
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
                                        .situation_width = WM_FLOATS(((evidence *)0)->situation),
                                        .reasons = REASONS,
                                        .index = make_index,
                                        .worker_size = sizeof(worker),
                                        .start = start,
                                        .propose = propose,
                                        .describe = describe};
