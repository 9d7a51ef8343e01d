/* The log and its views, against plain computations on seeded random events. */
#include "support/testing.h"

#include "base/random.h"
#include "log/view.h"

enum { ACTORS = 30, EVENTS = 2500, VENUES = 400, KNOWN = 350, CATEGORIES = 5, ROUNDS = 4 };

/* Its events are in the log's order: by time, and then by falling actor, as their hashes rise. */
typedef struct {
    double lat[VENUES], lon[VENUES];
    int32_t category[VENUES], actor[EVENTS];
    wm_event events[EVENTS];
} world;

/* Counts the visits and finds the trips' starts by looking at every earlier event. */
static void number_plainly(world *w) {
    for (int32_t e = 0; e < EVENTS; e++) {
        wm_event *event = &w->events[e];
        event->visit = 1;
        event->opens_trip = true;
        for (int32_t k = 0; k < e; k++) {
            event->visit += w->actor[k] == w->actor[e] && w->events[k].item == event->item;
            event->opens_trip &= w->actor[k] != w->actor[e] || w->events[k].trip != event->trip;
        }
    }
}

/* With tied times, trips that interleave, crowded and empty cells, venues with no place or
 * category, and an actor with no event. The caller frees it. */
static world *world_new(uint64_t seed) {
    wm_random random = wm_random_new(seed, 0);
    world *w = wm_new(world, 1);
    for (int32_t v = 0; v < VENUES; v++) {
        double spread = v % 2 ? 0.004 : 0.4;
        w->lat[v] = v % 23 ? 40.7 + spread * wm_random_uniform(&random) : NAN;
        w->lon[v] = v % 23 ? -74 + spread * wm_random_uniform(&random) : NAN;
        w->category[v] = wm_random_below(&random, CATEGORIES + 1) - 1;
    }
    int32_t trips[ACTORS] = {0};
    double time = -400000;
    for (int32_t e = 0; e < EVENTS; e++) {
        int32_t actor = w->actor[e] = 1 + wm_random_below(&random, ACTORS - 1);
        if (e && (actor > w->actor[e - 1] || !wm_random_below(&random, 4)))
            time += 1 + wm_random_below(&random, 2000);
        int32_t step = trips[actor] ? wm_random_below(&random, 5) : 0;
        trips[actor] += !step;
        int32_t trip = trips[actor] - (step == 1 && trips[actor] > 1);
        int32_t venue = (int32_t)(VENUES * pow(wm_random_uniform(&random), 2));
        w->events[e] =
            wm_event_new(venue, actor * EVENTS + trip, time, (int16_t)(actor * 45 - 700));
    }
    number_plainly(w);
    return w;
}

/* Of the world's first `count` events. */
static wm_log *log_of(const world *w, int32_t count) {
    wm_event *events = wm_new(wm_event, count);
    int32_t start[ACTORS + 1] = {0}, zeros[VENUES] = {0};
    uint64_t hashes[ACTORS];
    for (int32_t a = 0, end = 0; a < ACTORS; start[++a] = end) {
        for (const wm_event *event = w->events; event < w->events + count; event++)
            if (w->actor[event - w->events] == a)
                events[end++] = wm_event_new(event->item, event->trip, event->time, event->offset);
        wm_number_visits(events + start[a], end - start[a], zeros);
        hashes[a] = ACTORS - a;
    }
    wm_catalogue items = {.names = {VENUES},
                          .lat = w->lat,
                          .lon = w->lon,
                          .categories = {CATEGORIES},
                          .category = w->category};
    return wm_log_new((wm_log){WM_CHECKINS, true, items, ACTORS}, events, start, hashes);
}

static void check_log(const wm_log *log, const world *w) {
    int32_t own[ACTORS] = {0}, at_item[VENUES] = {0};
    assert_int_equal(wm_log_size(log), EVENTS);
    for (int32_t e = 0; e < EVENTS; e++) {
        wm_event_id id = {w->actor[e], own[w->actor[e]]++};
        const wm_event *want = &w->events[e], *got = wm_log_event(log, id);
        assert_memory_equal(&log->by_time.at[e], &id, sizeof id);
        assert_true(got->time == want->time && got->item == want->item && got->trip == want->trip);
        assert_int_equal(got->visit, want->visit);
        assert_int_equal(got->opens_trip, want->opens_trip);
        wm_occurrence listed = log->by_item[want->item].at[at_item[want->item]++];
        assert_true(listed.time == want->time);
        assert_memory_equal(&listed.id, &id, sizeof id);
    }
    for (int32_t a = 0; a < ACTORS; a++)
        assert_int_equal(wm_log_history(log, a).count, own[a]);
    for (int32_t v = 0; v < VENUES; v++)
        assert_int_equal(log->by_item[v].count, at_item[v]);
}

TEST(a_log_is_the_same_built_at_once_or_appended_to) {
    const int32_t at_once[] = {EVENTS, 0, 1, EVENTS / 2};
    for (size_t round = 0; round < G_N_ELEMENTS(at_once); round++) {
        g_autofree world *w = world_new(round);
        g_autoptr(wm_log) log = log_of(w, at_once[round]);
        for (int32_t e = at_once[round]; e < EVENTS; e++) {
            wm_event event = w->events[e];
            wm_log_append(log, w->actor[e],
                          wm_event_new(event.item, event.trip, event.time, event.offset));
        }
        check_log(log, w);
    }
}

TEST(an_event_knows_its_local_minute_and_weekday) {
    wm_random random = wm_random_new(1, 0);
    for (int i = 0; i < 2000; i++) {
        double time = 8e9 * (wm_random_uniform(&random) - 0.5);
        int16_t offset = (int16_t)(wm_random_below(&random, 1561) - 720);
        time_t seconds = (time_t)floor(time) + (time_t)60 * offset;
        struct tm local;
        gmtime_r(&seconds, &local);
        wm_event event = wm_event_new(0, 0, time, offset);
        assert_int_equal(event.minute, 60 * local.tm_hour + local.tm_min);
        assert_int_equal(event.weekday, (local.tm_wday + 6) % 7);
    }
}

static void check_histogram(const wm_visit_histogram *got, const world *w, int32_t seen,
                            int32_t venue, int32_t category) {
    double events = 0, visitors = 0, weight = 0, weekend = 0, by_part[WM_DAY_PARTS] = {0};
    for (const wm_event *event = w->events; event < w->events + seen; event++) {
        if (venue >= 0 ? event->item != venue : w->category[event->item] != category)
            continue;
        events++;
        visitors += event->visit == 1;
        weight += 1 / sqrt(event->visit);
        weekend += (event->weekday > 4) / sqrt(event->visit);
        by_part[event->minute / 120] += 1 / sqrt(event->visit);
    }
    assert_true(got->events == events && got->visitors == visitors);
    assert_within(got->weight, weight, 1e-4 * weight);
    assert_within(got->weekend, weekend, 1e-4 * weight);
    for (int part = 0; part < WM_DAY_PARTS; part++)
        assert_within(got->by_part[part], by_part[part], 1e-4 * weight);
}

static void check_moves(const wm_totals *totals, const world *w, int32_t seen) {
    double moves[CATEGORIES][CATEGORIES + 1] = {0};
    const wm_event *latest[ACTORS] = {0};
    for (int32_t e = 0; e < seen; e++) {
        const wm_event *from = latest[w->actor[e]], *to = latest[w->actor[e]] = &w->events[e];
        if (!from || from->trip != to->trip || w->category[from->item] < 0)
            continue;
        double *row = moves[w->category[from->item]], weight = 1 / sqrt(from->visit * to->visit);
        row[CATEGORIES] += weight;
        if (w->category[to->item] >= 0)
            row[w->category[to->item]] += weight;
    }
    for (int32_t a = 0; a < CATEGORIES; a++)
        for (int32_t b = 0; b <= CATEGORIES; b++)
            assert_within(wm_category_moves_from(totals, a)[b], moves[a][b], 1e-4 * moves[a][b]);
}

/* A venue's place in its cell is the number of those with more visitors, or as many earlier. */
static void check_top_venues(wm_top_venues top, const world *w, int32_t seen) {
    int32_t visitors[VENUES] = {0}, since[VENUES] = {0}, placed = 0, filled = 0;
    for (int32_t e = 0; e < seen; e++)
        if (w->events[e].visit == 1) {
            visitors[w->events[e].item]++;
            since[w->events[e].item] = e;
        }
    for (int32_t v = 0; v < VENUES; v++) {
        wm_range row = wm_top_venues_around(top, v);
        assert_int_equal(row.first == row.end, top.cell && isnan(w->lat[v]));
        if (!visitors[v] || row.first == row.end)
            continue;
        int32_t place = 0;
        for (int32_t other = 0; other < VENUES; other++)
            place += (!top.cell || top.cell[other] == top.cell[v]) &&
                     (visitors[other] > visitors[v] ||
                      (visitors[other] == visitors[v] && since[other] < since[v]));
        if (place >= top.most)
            continue;
        placed++;
        assert_true(row.first + place < row.end);
        assert_int_equal(top.venues[row.first + place].id, v);
        assert_true(top.venues[row.first + place].score == (float)visitors[v]);
    }
    for (int32_t i = 0; i < top.start[top.cells]; i++)
        filled += top.venues[i].score > 0;
    assert_int_equal(filled, placed);
}

static void check_view(const wm_view *view, const world *w, double moment) {
    int32_t seen = 0, own[ACTORS] = {0}, trips[ACTORS] = {0}, at_item[VENUES] = {0};
    for (; seen < EVENTS && w->events[seen].time < moment; seen++) {
        own[w->actor[seen]]++;
        trips[w->actor[seen]] += w->events[seen].opens_trip;
        at_item[w->events[seen].item]++;
    }
    assert_int_equal(view->observed, seen);
    assert_int_equal(wm_log_count_before(view->log, moment), seen);
    assert_true(wm_view_precedes(view, moment));
    assert_true(!seen || !wm_view_precedes(view, w->events[seen - 1].time));
    for (int32_t a = 0; a < ACTORS; a++) {
        wm_history all = wm_log_history(view->log, a);
        assert_int_equal(wm_view_history(view, a).count, own[a]);
        assert_int_equal(wm_count_before(all.at, all.count, moment), own[a]);
        assert_true(view->task != WM_LINK || wm_popularity_count(&view->popularity, a) == trips[a]);
    }
    if (view->task == WM_LINK)
        return;
    double first_visits = 0;
    for (int32_t v = 0; v < VENUES; v++) {
        assert_int_equal(wm_view_occurrences(view, v).count, at_item[v]);
        assert_int_equal(wm_popularity_ranks(&view->popularity, v), v < KNOWN || at_item[v]);
        check_histogram(&view->totals->venues[v], w, seen, v, -1);
        first_visits += view->totals->venues[v].visitors;
    }
    assert_true(view->totals->first_visits == first_visits);
    for (int32_t c = 0; c < CATEGORIES; c++)
        check_histogram(&view->totals->categories[c], w, seen, -1, c);
    check_moves(view->totals, w, seen);
    for (int g = 0; g < WM_GRIDS; g++)
        check_top_venues(view->totals->top[g], w, seen);
}

TEST(a_view_and_its_copy_hold_the_totals_of_all_before_their_moments) {
    for (uint64_t round = 0; round < ROUNDS; round++) {
        g_autofree world *w = world_new(round);
        g_autoptr(wm_log) log = log_of(w, EVENTS);
        g_auto(wm_view) view =
            wm_view_new(log, round ? (wm_view_options){WM_NEXT, KNOWN, VENUES, .totals = true}
                                   : (wm_view_options){WM_LINK, ACTORS, ACTORS});
        g_auto(wm_view) ahead = {0};
        wm_random random = wm_random_new(round, 1);
        for (int32_t e = 0; e < EVENTS; e += 1 + wm_random_below(&random, 20 + e / 2)) {
            double moment = w->events[e].time + 0.5 * wm_random_below(&random, 2);
            double later = e % 3 ? moment + 50000 : INFINITY;
            wm_view_advance(&view, moment);
            wm_view_copy(&ahead, &view, NULL);
            wm_view_advance(&ahead, later);
            check_view(&ahead, w, later);
            check_view(&view, w, moment);
        }
    }
}

TEST(a_view_follows_a_log_that_grows) {
    g_autofree world *w = world_new(ROUNDS);
    g_autoptr(wm_log) log = log_of(w, 0);
    g_auto(wm_view) view = wm_view_new(log, (wm_view_options){WM_NEXT, KNOWN, VENUES, NULL, true});
    for (int32_t e = 0; e < EVENTS; e++) {
        wm_log_append(log, w->actor[e], w->events[e]);
        wm_view_advance(&view, w->events[e].time);
        if (e % 500 == 499)
            check_view(&view, w, w->events[e].time);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_log_is_the_same_built_at_once_or_appended_to),
        cmocka_unit_test(an_event_knows_its_local_minute_and_weekday),
        cmocka_unit_test(a_view_and_its_copy_hold_the_totals_of_all_before_their_moments),
        cmocka_unit_test(a_view_follows_a_log_that_grows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
