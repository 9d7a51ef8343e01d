#include "model/blend/holdout.h"

#include "base/sort.h"

enum { FOLDS = 8 }; /* of set's rounds at random */

/* For link: */
static const double SHARE_AMONG = 0.14;  /* of the trips between the earliest and the latest */
static const double TRACES_A_TRIP = 0.4; /* at most, in the examples */
enum {
    STRANGER_ONE_IN = 50, /* users are forgotten, to teach that a trip may be nobody's */
    CUT_ONE_IN = 4,       /* users have single events held aside, and so their trips cut */
    COPY_ONE_IN = 24,     /* of the trips drawn among the others stay in the log */
    TRACE_COST = 10,      /* in trips */
};

static int how_held_out(const wm_dataset *data) {
    if (!data->time) /* file order need not be the order of events */
        return WM_AT_RANDOM;
    int64_t held = 0, after_own = 0, after_all = 0;
    double end = wm_dataset_training_end(data);
    for (int32_t a = 0; a < data->actors.count; a++) {
        bool later = true;
        for (int32_t e = data->actor_start[a + 1] - 1; e >= data->actor_start[a]; e--) {
            later &= data->split[e] != WM_TRAIN;
            if (data->split[e] != WM_VALID)
                continue;
            held++;
            after_own += later;
            after_all += data->time[e] > end - 86400;
        }
    }
    if (after_all > 0.8 * (double)held)
        return WM_LATEST_OF_ALL;
    return after_own >= 0.8 * (double)held ? WM_EACH_USERS_LATEST : WM_AT_RANDOM;
}

/* Returns its first event. */
static int32_t unit_of(const wm_dataset *data, bool by_trip, int32_t event) {
    return by_trip ? *wm_sparse_row(data->sequences, data->sequence[event]) : event;
}

static bool opens_unit(const wm_dataset *data, bool by_trip, int32_t event) {
    return data->split[event] == WM_TRAIN && unit_of(data, by_trip, event) == event;
}

static int32_t count_units(const wm_dataset *data, bool by_trip, int32_t first, int32_t end) {
    int32_t units = 0;
    for (int32_t e = first; e < end; e++)
        units += opens_unit(data, by_trip, e);
    return units;
}

/* Each user's start at a random phase, so that even a few can fall anywhere. */
static float *positions_in_own(const wm_dataset *data, bool by_trip, uint64_t seed) {
    float *position = wm_new(float, data->event_count);
    WM_SHARED_FOR (a, data->actors.count) {
        wm_random own = wm_random_new(seed, a);
        int32_t first = data->actor_start[a], end = data->actor_start[a + 1];
        double place = wm_random_uniform(&own), count = count_units(data, by_trip, first, end);
        for (int32_t e = first; e < end; e++)
            if (opens_unit(data, by_trip, e))
                position[e] = (float)(place++ / count);
    }
    return position;
}

/* Events at one time share a position, or the order of their users' ids would part them. */
static float *positions_in_time(const wm_dataset *data) {
    g_autofree int32_t *events = wm_new(int32_t, data->event_count);
    g_autofree uint64_t *times = wm_new(uint64_t, data->event_count);
    int32_t count = 0;
    for (int32_t e = 0; e < data->event_count; e++) {
        times[count] = wm_key_of_real(data->time[e]);
        events[count] = e;
        count += data->split[e] == WM_TRAIN;
    }
    wm_sort_keys(times, events, count);
    float *position = wm_new(float, data->event_count);
    for (int32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && times[end] == times[first])
            end++;
        for (int32_t i = first; i < end; i++)
            position[events[i]] = (float)((0.5 * first + 0.5 * end) / count);
    }
    return position;
}

/* Holding a user's only trip aside would leave nothing to know the user by. */
static bool has_trips_to_spare(const wm_dataset *data) {
    int32_t users = 0;
    for (int32_t a = 0; a < data->actors.count; a++)
        users += count_units(data, false, data->actor_start[a], data->actor_start[a + 1]) > 0;
    return data->has_trips && count_units(data, true, 0, data->event_count) > 1.1 * users;
}

wm_holdout wm_holdout_new(const wm_dataset *data, wm_random *random) {
    bool by_trip = has_trips_to_spare(data);
    uint64_t seed = wm_random_bits(random);
    return (wm_holdout){
        data,
        by_trip,
        count_units(data, by_trip, 0, data->event_count),
        {positions_in_own(data, false, seed), by_trip ? positions_in_own(data, true, seed) : NULL},
        data->time ? positions_in_time(data) : NULL,
        memchr(data->split, WM_VALID, data->event_count),
        how_held_out(data)};
}

void wm_holdout_clear(wm_holdout *holdout) {
    g_clear_pointer(&holdout->in_own[false], free);
    g_clear_pointer(&holdout->in_own[true], free);
    g_clear_pointer(&holdout->in_all, free);
}

/* The position from which a round asks about the latest events. */
static float start_of_latest(int32_t round, int32_t rounds) {
    return 0.9F - 0.55F * (float)round / (float)rounds;
}

/* set */

void wm_hold_out_visits(const wm_holdout *holdout, int32_t round, int32_t rounds, wm_random *random,
                        uint8_t *split) {
    const wm_dataset *data = holdout->data;
    int how = holdout->like_validation;
    if (data->time && round % 4 == MIN(rounds - 1, 3)) /* the other placement */
        how = how == WM_AT_RANDOM ? WM_LATEST_OF_ALL : WM_AT_RANDOM;
    const float *position =
        how == WM_LATEST_OF_ALL ? holdout->in_all : holdout->in_own[holdout->by_trip];
    float from = start_of_latest(round, rounds), to = from * 1.45F;
    uint64_t seed = wm_random_bits(random);
    WM_SHARED_FOR (e, data->event_count) {
        int32_t unit = unit_of(data, holdout->by_trip, e);
        wm_random own = wm_random_new(seed, unit);
        if (data->split[e] != WM_TRAIN)
            split[e] = WM_TEST;
        else if (how == WM_AT_RANDOM)
            split[e] = wm_random_below(&own, FOLDS) ? WM_TRAIN : WM_VALID;
        else
            split[e] = position[unit] < from ? WM_TRAIN : position[unit] < to ? WM_VALID : WM_TEST;
    }
}

/* link */

/* The first three are asked about, and hidden from the log. */
typedef enum { BEFORE, AMONG, AFTER, COPIED, SEEN, UNUSED } role;

typedef struct {
    bool one_clock;  /* positions are among everyone's events, and not each user's own */
    bool cuts_trips; /* and leaves some in the log */
    float earliest;  /* positions below this are asked about */
    double among;    /* the share that is asked about, from there to the latest */
    float latest;    /* all positions from this on are, as real trips may come long after the log */
} link_round;

/* Validation is the best guess at what will be asked, so two rounds in three are just like it. The
 * others, or all where there is none, have every placement. */
static link_round plan_round(const wm_holdout *holdout, int32_t round, int32_t rounds) {
    float latest = start_of_latest(round, rounds);
    if (!holdout->has_validation || round % 3 == 1)
        return (link_round){holdout->in_all && round % 2, true,
                            latest * (round % 4 < 2 ? 0.08F : 0.2F), SHARE_AMONG, latest};
    if (holdout->like_validation == WM_AT_RANDOM)
        return (link_round){.among = SHARE_AMONG, .latest = INFINITY};
    return (link_round){holdout->like_validation == WM_LATEST_OF_ALL, .latest = latest};
}

static role role_of(const link_round *plan, int32_t unit, float position, uint64_t seed) {
    if (position >= plan->latest)
        return AFTER;
    if (position < plan->earliest)
        return BEFORE;
    wm_random own = wm_random_new(seed, unit);
    if (wm_random_uniform(&own) >= plan->among)
        return SEEN;
    return plan->cuts_trips && !wm_random_below(&own, COPY_ONE_IN) ? COPIED : AMONG;
}

typedef struct {
    const uint8_t *roles; /* [events] */
    WM_VECTOR(int32_t) start, events;
} trip_list;

/* Adds a row of those events that have the role, if they are at least `fewest`. Without `events`,
 * they are the numbers from `first` themselves. */
static void add_trip(trip_list *list, const int32_t *events, int32_t first, int32_t end, role which,
                     size_t fewest) {
    size_t before = list->events.count;
    for (int32_t i = first; i < end; i++)
        if (list->roles[events ? events[i] : i] == which)
            wm_push(&list->events, events ? events[i] : i);
    if (list->events.count - before >= fewest)
        wm_push(&list->start, (int32_t)list->events.count);
    else
        list->events.count = before;
}

static wm_sparse draw_trips(const wm_dataset *data, const uint8_t *roles, double trip_chance,
                            double trace_chance, wm_random *random) {
    trip_list list = {roles};
    wm_push(&list.start, 0);
    wm_reserve(&list.events, 1);
    wm_sparse trips = data->sequences;
    for (int32_t t = 0; t < trips.rows; t++)
        if (wm_random_uniform(random) < trip_chance)
            for (role which = BEFORE; which <= COPIED; which++)
                add_trip(&list, trips.index, trips.start[t], trips.start[t + 1], which, 1);
    for (int32_t a = 0; a < data->actors.count; a++)
        for (role which = BEFORE; which <= AFTER; which++)
            if (wm_random_uniform(random) < trace_chance)
                add_trip(&list, NULL, data->actor_start[a], data->actor_start[a + 1], which, 2);
    return (wm_sparse){(int32_t)list.start.count - 1, list.start.at, list.events.at};
}

wm_sparse wm_hold_out_trips(const wm_holdout *holdout, int32_t round, int32_t rounds, int32_t most,
                            wm_random *random, uint8_t *split) {
    const wm_dataset *data = holdout->data;
    link_round plan = plan_round(holdout, round, rounds);
    g_autofree uint8_t *roles = wm_new(uint8_t, data->event_count);
    uint64_t user_seed = wm_random_bits(random), seed = wm_random_bits(random);
    int32_t asked = 0;
    WM_SHARED_FOR (a, data->actors.count, reduction(+ : asked)) {
        wm_random own = wm_random_new(user_seed, a);
        bool stranger = !wm_random_below(&own, STRANGER_ONE_IN);
        bool by_trip = holdout->by_trip && (!plan.cuts_trips || wm_random_below(&own, CUT_ONE_IN));
        const float *position = plan.one_clock ? holdout->in_all : holdout->in_own[by_trip];
        for (int32_t e = data->actor_start[a]; e < data->actor_start[a + 1]; e++) {
            int32_t unit = unit_of(data, by_trip, e);
            roles[e] =
                data->split[e] == WM_TRAIN ? role_of(&plan, unit, position[unit], seed) : UNUSED;
            split[e] = !stranger && (roles[e] == SEEN || roles[e] == COPIED) ? WM_TRAIN : WM_TEST;
            asked += unit == e && roles[e] <= COPIED;
        }
    }
    /* Of single events, each trip gives one query in each placement. */
    double trips = holdout->by_trip ? asked : MIN(asked, 3.0 * data->actors.count);
    double wanted = MIN(trips, most),
           traces = MIN(trips * TRACES_A_TRIP, most / (double)TRACE_COST);
    return draw_trips(data, roles, wanted / (trips + 1e-9), traces / (3.0 * data->actors.count),
                      random);
}
