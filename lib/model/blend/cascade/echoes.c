#include "model/blend/cascade/echoes.h"

#include "base/sort.h"

enum {
    ECHO_WORK = 2560,  /* most events that one echo reads */
    BLOCK = 128,       /* sums start afresh one to two blocks back, wherever asking began */
    MOST_HEARD = 3072, /* users with sums; beyond this the fainter half is forgotten */
    MOST_LINKS = 512,
};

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

wm_acoustics wm_acoustics_of(const wm_past *past) {
    const wm_dataset *events = &past->events;
    wm_acoustics s = {
        past, wm_keep_sparse(past->kept, wm_sparse_transpose(past->links, past->links.rows)), 1, 1};
    if (past->time_at && events->event_count) {
        int32_t first = events->event_count / 20, last = events->event_count - 1 - first;
        s.pace = usual_gap(events);
        s.span = s.pace + events->time[past->by_time[last]] - events->time[past->by_time[first]];
    }
    for (int k = 1; k <= WM_ECHO_REACH; k++) {
        float next = powf(0.5F, (float)k - 1), soon = powf(0.92F, (float)k - 1), back = soon / 3;
        s.by_offset[WM_ECHO_REACH + k].named = (wm_echo){next, soon, 0, 1, 0, soon, soon, soon};
        s.by_offset[WM_ECHO_REACH - k].named = (wm_echo){0, 0, next + back, 1, 0, back, back, back};
    }
    return s;
}

wm_listener wm_listener_new(const wm_acoustics *acoustics, wm_tally *tallies,
                            int32_t extras_width) {
    const wm_past *past = acoustics->past;
    wm_tallies_new(
        tallies, WM_EXTRAS + 1, past->data->items.names.count,
        (int32_t[]){WM_FLOATS(wm_heard), WM_ECHO_WIDTH, WM_FLOATS(wm_member), extras_width});
    tallies[WM_LOOKALIKES] = wm_tally_new(past->events.actors.count, WM_FLOATS(wm_lookalike));
    return (wm_listener){acoustics, tallies, .actor = -1};
}

/* Adds what one training event of the latest user has to say. Returns the work done. */
WM_WIDE static int32_t listen_to(wm_listener *l, int32_t event, double now, float rarity) {
    const wm_acoustics *s = l->acoustics;
    const wm_dataset *events = &l->acoustics->past->events;
    const double *time = l->acoustics->past->time_at ? events->time : NULL;
    int32_t cascade = events->actor[event], first = events->actor_start[cascade];
    float size = 1 / sqrtf((float)(events->actor_start[cascade + 1] - first));
    wm_lookalike *other = wm_tally_touch(&l->tallies[WM_LOOKALIKES], cascade);
    float timely = time ? 1 / (1 + (float)(fabs(time[event] - now) / s->span) * 64) : 0;
    const wm_echo_sums factor = {
        {1, 1, 1, size, 0, other->likeness * l->slow, timely, time && time[first] < now}};
    other->likeness += rarity * size / l->slow;
    other->place = (float)(event - first);

    wm_range near = wm_events_around(events, event, WM_ECHO_REACH);
    float per_pace = (float)(1 / s->pace);
    wm_tally *echo = &l->tallies[WM_LATEST_ECHO];
    int32_t rows[2 * WM_ECHO_REACH + 1];
    wm_tally_touch_all(echo, events->item + near.first, near.end - near.first, rows);
    for (int32_t e = near.first; e < near.end; e++) {
        wm_echo_sums *sums = wm_tally_row(echo, rows[e - near.first]);
        const wm_echo_sums *weight = &s->by_offset[WM_ECHO_REACH + e - event];
#pragma omp simd
        for (int i = 0; i < WM_ECHO_WIDTH; i++)
            sums->at[i] += weight->at[i] * factor.at[i];
        if (time)
            sums->named.prompt += 1 / (1 + fabsf((float)(time[e] - time[event])) * per_pace);
    }
    return near.end - near.first;
}

static void expect_event(const wm_dataset *events, int32_t event) {
    int32_t first = MAX(event - WM_ECHO_REACH / 2, 0);
    size_t count = MIN(WM_ECHO_REACH, events->event_count - first);
    __builtin_prefetch(events->actor_start + events->actor[event]);
    wm_prefetch(events->item + first, count * sizeof *events->item);
    if (events->time)
        wm_prefetch(events->time + first, count * sizeof *events->time);
}

/* Reads the user's training events outward from the moment. Returns how many it read. */
static int32_t recall(wm_listener *l, int32_t user, double now) {
    const wm_past *past = l->acoustics->past;
    wm_range all = {past->events_at.start[user], past->events_at.start[user + 1]};
    int32_t later = all.end, read = 0;
    if (past->time_at)
        later = all.first + wm_place_in_time(past->time_at + all.first, all.end - all.first, now);
    wm_range soon = wm_range_around(all, later, ECHO_WORK / WM_ECHO_REACH);
    for (int32_t i = soon.first; i < soon.end; i++)
        expect_event(&past->events, past->events_at.index[i]);
    float rarity = 1 / sqrtf(wm_other_cascades(l, user) + 1);
    for (int32_t earlier = later - 1, work = 0;
         work < ECHO_WORK && (earlier >= all.first || later < all.end);) {
        bool back =
            !past->time_at || later == all.end ||
            (earlier >= all.first && now - past->time_at[earlier] <= past->time_at[later] - now);
        int32_t event = past->events_at.index[back ? earlier-- : later++];
        if (past->events.actor[event] == l->self)
            continue;
        work += listen_to(l, event, now, rarity) + 4;
        read++;
    }
    return read;
}

WM_WIDE static void add_echo(wm_listener *l, float share, bool is_first) {
    const wm_tally *latest = &l->tallies[WM_LATEST_ECHO];
    float fast = 1 / l->fast, slow = 1 / l->slow;
    int32_t rows[ECHO_WORK + 2 * WM_ECHO_REACH + 1];
    wm_tally_touch_all(&l->tallies[WM_HEARD], latest->id, latest->count, rows);
    for (int32_t i = 0; i < latest->count; i++) {
        wm_echo_sums *sums = wm_tally_row(latest, i);
        wm_heard *h = wm_tally_row(&l->tallies[WM_HEARD], rows[i]);
#pragma omp simd
        for (int k = 0; k < WM_ECHO_WIDTH; k++) {
            sums->at[k] *= share;
            h->fast.at[k] += sums->at[k] * fast;
            h->slow.at[k] += sums->at[k] * slow;
        }
        const wm_echo *e = &sums->named;
        float near = e->soon + 0.3F * e->before + 2 * e->timely;
        h->fast_guess += (0.3F * e->next + 0.1F * near) * fast;
        h->slow_guess += (0.02F * near + 0.02F * e->together) * slow;
        h->sources += slow;
        h->with_first += is_first ? e->together : 0;
    }
}

static void add_links(wm_listener *l, wm_sparse links, int32_t user, bool to_followers) {
    for (int32_t i = 0; i < MIN(wm_sparse_length(links, user), MOST_LINKS); i++) {
        wm_heard *h = wm_tally_touch(&l->tallies[WM_HEARD], wm_sparse_row(links, user)[i]);
        *(to_followers ? &h->follows : &h->followed) += 1;
        *(to_followers ? &h->follows_lately : &h->followed_lately) += 1 / l->fast;
        h->fast_guess += 0.005F / l->fast;
        h->slow_guess += 0.002F / l->slow;
    }
}

/* Multiplies the fading out of the fast sums, before they overflow. */
static void settle(wm_listener *l) {
    const wm_tally *all = &l->tallies[WM_HEARD];
    for (int32_t i = 0; i < all->count; i++) {
        wm_heard *h = wm_tally_row(all, i);
        float fast = h->fast_guess * l->fast > 1e-12F ? l->fast : 0;
        h->fast_guess *= fast;
        h->follows_lately *= fast;
        h->followed_lately *= fast;
        for (int k = 0; k < WM_ECHO_WIDTH; k++)
            h->fast.at[k] *= fast;
    }
    l->fast = 1;
}

static void forget_faint(wm_listener *l) {
    wm_tally *all = &l->tallies[WM_HEARD];
    g_auto(wm_shortlist) guesses = {0};
    wm_shortlist *list = &guesses;
    for (int32_t i = 0; i < all->count; i++)
        wm_push(list, (wm_scored){i, wm_guess_of(l, wm_tally_row(all, i))});
    wm_shortlist_cut(list, MOST_HEARD / 2);
    g_autofree bool *keep = wm_new(bool, all->count);
    for (size_t i = 0; i < list->count; i++)
        keep[list->at[i].id] = true;
    wm_tally_filter(all, keep);
}

static void introduce(wm_listener *l, int32_t first_new) {
    const wm_tally *all = &l->tallies[WM_HEARD];
    for (int32_t i = first_new; i < all->count; i++) {
        wm_heard *h = wm_tally_row(all, i);
        h->place = ((const wm_member *)wm_tally_peek(&l->tallies[WM_MEMBERS], all->id[i]))->place;
        h->other_cascades = wm_other_cascades(l, all->id[i]);
    }
}

static void hear(wm_listener *l, int32_t event) {
    const wm_past *past = l->acoustics->past;
    const wm_dataset *data = past->data;
    int32_t user = data->item[event];
    if (l->tallies[WM_HEARD].count > MOST_HEARD)
        forget_faint(l);
    if (l->fast < 1e-12F)
        settle(l);
    l->fast *= WM_FAST_FADING;
    l->slow *= WM_SLOW_FADING;
    wm_tally_reset(&l->tallies[WM_LATEST_ECHO]);
    int32_t known = l->tallies[WM_HEARD].count;
    int32_t read = recall(l, user, past->time_at ? data->time[event] : 0);
    add_echo(l, 1 / (float)(read + 2), event == data->actor_start[l->actor]);
    add_links(l, l->acoustics->followers, user, true);
    add_links(l, past->links, user, false);
    introduce(l, known);
}

/* Later members are noted too, but only so as to tell them from earlier ones. */
static void note_members(wm_listener *l, int32_t actor) {
    const wm_past *past = l->acoustics->past;
    const wm_dataset *data = past->data, *events = &past->events;
    wm_tally *members = &l->tallies[WM_MEMBERS];
    l->actor = actor;
    l->self = past->self[actor];
    l->from = -1;
    wm_tally_reset(members);
    for (int32_t first = data->actor_start[actor], e = data->actor_start[actor + 1]; e > first; e--)
        ((wm_member *)wm_tally_touch(members, data->item[e - 1]))->place = (float)(e - first);
    if (l->self >= 0)
        for (int32_t e = events->actor_start[l->self]; e < events->actor_start[l->self + 1]; e++)
            ((wm_member *)wm_tally_touch(members, events->item[e]))->in_training = 1;
}

void wm_listen_until(wm_listener *l, const wm_query *query) {
    if (query->actor != l->actor)
        note_members(l, query->actor);
    int32_t first = l->acoustics->past->data->actor_start[query->actor];
    int32_t from = first + MAX((query->event - first) / BLOCK - 1, 0) * BLOCK;
    if (from != l->from || query->event < l->until) {
        wm_tally_reset(&l->tallies[WM_HEARD]);
        wm_tally_reset(&l->tallies[WM_LOOKALIKES]);
        l->from = l->until = from;
        l->fast = l->slow = 1;
    }
    while (l->until < query->event)
        hear(l, l->until++);
}
