/* What segment makes of events: worked examples, then properties of seeded random logs. */
#include "base/random.h"
#include "stream/writer.h"
#include "support/datasets.h"
#include "support/testing.h"

#define UNSPLIT(...) SEGMENT_WITH(.split = "none", __VA_ARGS__)

static void expect(const char *table, const wm_segment_options *options, const char *expected) {
    g_auto(wm_test_dataset) data = wm_test_segment(table, options);
    wm_test_expect(&data, expected);
}

TEST(windows_count_from_the_start_and_gaps_from_the_last) {
    const char *log = "user,venue,time,trip\nu,a,0,1\nu,b,6,2\nu,c,10,1\nu,d,20,1\n";
    expect(log, UNSPLIT(.window = 10), "u: a b | c | d");
    expect(log, UNSPLIT(.gap = 10), "u: a b c | d");
    expect(log, UNSPLIT(), "u: a c d | b");
    expect("user,venue,time\nu,z,5\nu,c,21600\nu,a,5\nu,b,0\n", UNSPLIT(), "u: b z a | c");
}

TEST(trips_are_keyed_by_user_and_cut_where_the_split_changes) {
    expect("user,venue,trip,split\nu,a,1,train\nv,b,1,train\nu,c,1,test\nv,d,1,train\n", NULL,
           "u: a | c!; v: b d");
    const char *log = "user,venue,time,split\nu,a,1,train\nu,b,2,valid\nu,c,3,valid\n";
    expect(log, NULL, "u: a | b? c?");
    expect(log, UNSPLIT(), "u: a b c");
    expect(log, SEGMENT_WITH(.split_at = "2,3"), "u: a | b? | c!");
    expect("cascade,user,time\nm,a,1\nm,b,2\nm,c,3\n", SEGMENT_WITH(.split_at = "2,3"),
           "m: a b? c!");
}

TEST(train_is_filled_first_then_test_then_valid) {
    const char *expected[] = {"u: 0",        "u: 0 1!",       "u: 0 1 2!",
                              "u: 0 1 2 3!", "u: 0 1 2 3 4!", "u: 0 1 2 3 4? 5!"};
    g_autoptr(GString) log = g_string_new("user,venue\n");
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        g_string_append_printf(log, "u,%zu\n", i);
        expect(log->str, NULL, expected[i]);
    }
    expect(log->str, SEGMENT_WITH(.split = "50,0,50"), "u: 0 1 2 3! 4! 5!");
    expect(log->str, SEGMENT_WITH(.split = "0.5,0.5,0"), "u: 0 1 2 3? 4? 5?");
}

TEST(cascades_keep_first_reposts_and_split_by_their_start) {
    expect("cascade,user,time\nlate,a,5\nearly,a,9\nearly,b,1\nearly,a,3\nearly,c,999999\n",
           SPLIT_BY(WM_SPLIT_BY_TIME), "early: b a c; late: a!");
    expect("cascade,user\nz,a\ny,b\nz,c\n", NULL, "y: b!; z: a c");
    const char *parents = "cascade,user,parent\nm,1,\nm,2,1.0\nm,3,9\nm,4,4\n";
    g_auto(wm_test_dataset) data = wm_test_segment(parents, NULL);
    wm_test_expect(&data, "m: 1 2 3 4");
    assert_memory_equal(data.parent, ((int32_t[]){-1, 0, -1, -1}), 4 * sizeof(int32_t));
    g_auto(wm_test_dataset) none = wm_test_segment("cascade,user,parent\nm,1,\nm,2,post7\n", NULL);
    assert_null(none.parent);
}

TEST(cutoffs_divide_events_and_cut_every_sequence) {
    const char *rows =
        ",time\nu,a,1\nv,b,2\nu,c,3\nu,d,4\nv,e,5\nv,f,6\nu,g,7\nu,h,8\nu,i,9\nv,j,10\n";
    g_autofree char *checkins = g_strconcat("user,venue", rows, NULL);
    g_autofree char *cascades = g_strconcat("cascade,user", rows, NULL);
    expect(checkins, NULL, "u: a c d g | h? | i!; v: b e f | j!");
    expect(cascades, NULL, "u: a c d g h? i!; v: b e f j!");
    expect(cascades, SEGMENT_WITH(.split = "50,0,50"), "u: a c d g! h! i!; v: b e f! j!");
    expect(cascades, SEGMENT_WITH(.split = "50,50,0"), "u: a c d g? h? i?; v: b e f? j?");
    expect(cascades, SEGMENT_WITH(.split = "0,0,100"), "u: a! c! d! g! h! i!; v: b! e! f! j!");
    expect(cascades, SEGMENT_WITH(.split = "100,0,0"), "u: a c d g h i; v: b e f j");
    /* The shares are of what passes the filters, and pieces of trips must pass too. */
    expect(cascades, SEGMENT_WITH(.split = "50,0,50", .min_length = 5), "u: a c d g! h! i!");
    expect(checkins, SEGMENT_WITH(.split = "50,0,50", .min_user = 5), "u: a c d | g! h! i!");
    expect(checkins, SEGMENT_WITH(.min_length = 2), "u: a c d g; v: b e f");
}

TEST(coarse_times_fill_train_first_then_test_then_valid) {
    const struct {
        const char *times, *expected;
    } cases[] = {{"1111", "m: 0 1 2 3"},
                 {"1112", "m: 0 1 2 3!"},
                 {"1222", "m: 0 1! 2! 3!"},
                 {"1111111123", "m: 0 1 2 3 4 5 6 7 8? 9!"},
                 {"1222222223", "m: 0 1? 2? 3? 4? 5? 6? 7? 8? 9!"},
                 {"1233333333", "m: 0 1? 2! 3! 4! 5! 6! 7! 8! 9!"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) log = g_string_new("cascade,user,time\n");
        for (int e = 0; cases[i].times[e]; e++)
            g_string_append_printf(log, "m,%d,%c\n", e, cases[i].times[e]);
        expect(log->str, NULL, cases[i].expected);
    }
}

TEST(filters_drop_what_they_name) {
    const char *log = "user,venue,time\nu,a,1\nu,b,1\nu,a,1\nu,a,2\nv,a,1\nv,a,99999\nw,c,1\n";
    expect(log, UNSPLIT(.dedupe = true), "u: a b a; v: a | a; w: c");
    expect(log, UNSPLIT(.min_user = 2), "u: a b a a; v: a | a");
    expect(log, UNSPLIT(.min_item = 2), "u: a a a; v: a | a");
    expect(log, UNSPLIT(.min_length = 2), "u: a b a a");
    expect(log, UNSPLIT(.min_distinct = 2), "u: a b a a");
    expect("user,venue\nu,a\nu,b\nu,a\n", UNSPLIT(.dedupe = true), "u: a b");
    expect("cascade,user\nm,a\nm,b\nn,a\n", UNSPLIT(.min_user = 2), "m: a; n: a");
}

TEST(a_venue_gets_its_commonest_values_unless_listed) {
    const char *log = "user,venue,lat,lon,category\nu,a,1,1,x\nu,a,2,2,z\nu,a,2,2,y\nu,a,,,\n"
                      "u,a,0,0,\nu,a,0,0,\nu,a,0,0,\nu,b,3,NA,\nu,c,0,5,x\n";
    g_auto(wm_test_dataset) data = wm_test_segment(log, NULL);
    assert_true(data.items.lat[0] == 2 && isnan(data.items.lat[1]) && data.items.lon[2] == 5);
    assert_memory_equal(data.items.category, ((int32_t[]){0, -1, 0}), 3 * sizeof(int32_t));
    assert_int_equal(data.items.categories.count, 1);

    const char *venues = "id;category;lat;lng\na;;7,5;8\nb;new;;\nunvisited;other;1;1\n";
    g_autoptr(wm_test_file) path = wm_test_write(venues, strlen(venues));
    g_auto(wm_test_dataset) joined = wm_test_segment(log, SEGMENT_WITH(.venues = path));
    assert_int_equal(joined.items.names.count, 3);
    assert_true(joined.items.lat[0] == 7.5 && joined.items.lon[2] == 5);
    assert_memory_equal(joined.items.category, ((int32_t[]){1, 0, 1}), 3 * sizeof(int32_t));
}

TEST(grid_cells_are_near_their_points_everywhere) {
    wm_random random = wm_random_new(1, 0);
    for (int i = 0; i < 200; i++) {
        double lat = i < 4 ? 90 - 180 * (i % 2) : 170 * wm_random_uniform(&random) - 85;
        double lon = i < 8 ? 180 - 360 * (i / 2 % 2) : 360 * wm_random_uniform(&random) - 180;
        g_autofree char *log = g_strdup_printf("user,lat,lon\nu,%f,%f\nu,,\n", lat, lon);
        g_auto(wm_test_dataset) data = wm_test_segment(log, SEGMENT_WITH(.grid = 500));
        double metres = WM_EARTH_RADIUS * G_PI / 180;
        assert_int_equal(data.event_count, 1);
        assert_true(fabs(data.items.lat[0] - lat) * metres < 251);
        assert_true(fabs(remainder(data.items.lon[0] - lon, 360)) * cos(lat * G_PI / 180) * metres <
                    251);
    }
}

TEST(rounding_is_on_the_local_clock_and_keeps_the_order) {
    const char *log = "user,venue,time\nu,b,1970-01-02T10:50+05:30\nu,a,1970-01-02T10:10+05:30\n";
    g_auto(wm_test_dataset) data = wm_test_segment(log, UNSPLIT(.round_time = 3600));
    wm_test_expect(&data, "u: a b");
    assert_true(wm_local_time(&data, 0) == 34 * 3600 && data.time[1] == data.time[0]);
}

enum { ROWS = 400, SEEDS = 25 };

/* Times are distinct, so the order of the rows, which `shuffle` sets, should not matter. */
static char *random_log(int seed, int shuffle, int venue_seed) {
    int32_t order[ROWS];
    wm_random shuffling = wm_random_new(shuffle, 0);
    wm_permutation(&shuffling, order, ROWS);
    GString *log = g_string_new("user,venue,time,lat,lon,category\n");
    for (int i = 0; i < ROWS; i++) {
        wm_random random = wm_random_new(seed, order[i]),
                  other = wm_random_new(venue_seed, order[i]);
        int user = wm_random_below(&random, 1 + wm_random_below(&random, 30));
        int venue = wm_random_below(&other, 1 + wm_random_below(&other, 80));
        int time = ROWS * wm_random_below(&random, 1500) + order[i];
        int variant = wm_random_below(&random, 3);
        g_string_append_printf(log, "%d,a long venue name %d,%d,%d,1,c%d\n", user, venue, time,
                               variant, variant);
    }
    return g_string_free(log, FALSE);
}

static wm_test_dataset segment_random(int seed, const wm_segment_options *options) {
    g_autofree char *log = random_log(seed, 0, seed + SEEDS);
    return wm_test_segment(log, options);
}

static double start_of(const wm_dataset *data, int32_t event) {
    return data->time[*wm_sparse_row(data->sequences, data->sequence[event])];
}

TEST(trips_start_exactly_where_the_rule_says) {
    for (int seed = 0; seed < SEEDS; seed++) {
        double span = 2000.0 * (seed + 1);
        g_auto(wm_test_dataset) windows =
            segment_random(seed, SPLIT_BY(WM_SPLIT_BY_USER, .window = span));
        g_auto(wm_test_dataset) gaps =
            segment_random(seed, SPLIT_BY(WM_SPLIT_BY_USER, .gap = span));
        assert_int_equal(windows.event_count, ROWS);
        for (int32_t e = 1; e < ROWS; e++) {
            bool new_user = gaps.actor[e] != gaps.actor[e - 1];
            assert_int_equal(windows.sequence[e] - windows.sequence[e - 1],
                             new_user || windows.time[e] - start_of(&windows, e - 1) >= span);
            assert_int_equal(gaps.sequence[e] - gaps.sequence[e - 1],
                             new_user || gaps.time[e] - gaps.time[e - 1] >= span);
        }
    }
}

/* Of the trips of one actor or, with -1, of all. */
static void check_shares(const wm_dataset *data, int32_t actor, bool in_time_order) {
    double count[3] = {0}, earliest[3] = {INFINITY, INFINITY, INFINITY}, latest[3] = {0};
    for (int32_t s = 0; s < data->sequences.rows; s++) {
        int32_t e = *wm_sparse_row(data->sequences, s), split = data->split[e];
        if (actor >= 0 && data->actor[e] != actor)
            continue;
        count[split]++;
        earliest[split] = fmin(earliest[split], data->time[e]);
        latest[split] = fmax(latest[split], data->time[e]);
    }
    double total = count[WM_TRAIN] + count[WM_VALID] + count[WM_TEST];
    assert_true(fabs(count[WM_TRAIN] - 0.7 * total) < 0.51);
    assert_true(fabs(count[WM_TEST] - 0.2 * total) < 1 && (count[WM_TEST] || total == 1));
    assert_true(!in_time_order || (latest[WM_TRAIN] < fmin(earliest[WM_VALID], earliest[WM_TEST]) &&
                                   latest[WM_VALID] < earliest[WM_TEST]));
}

TEST(splits_keep_their_shares_and_order_and_ignore_items) {
    for (int seed = 0; seed < SEEDS; seed++)
        for (wm_split_order order = WM_SPLIT_BY_USER; order <= WM_SPLIT_BY_RANDOM; order++) {
            wm_segment_options options = {WM_SEGMENT_DEFAULTS, .seed = seed};
            options.split_by = order;
            g_auto(wm_test_dataset) data = segment_random(seed, &options);
            if (order == WM_SPLIT_BY_TIME)
                check_shares(&data, -1, true);
            for (int32_t a = 0; order != WM_SPLIT_BY_TIME && a < data.actors.count; a++)
                check_shares(&data, a, order == WM_SPLIT_BY_USER);
            g_autofree char *other_items = random_log(seed, 0, -1);
            g_auto(wm_test_dataset) other = wm_test_segment(other_items, &options);
            assert_memory_equal(data.split, other.split, ROWS);
            assert_memory_equal(data.sequence, other.sequence, ROWS * sizeof(int32_t));
        }
}

/* How far the events before the moment are from being that share of them all. */
static double miss_at(const wm_dataset *data, double moment, double share) {
    int32_t earlier = 0;
    for (int32_t e = 0; e < data->event_count; e++)
        earlier += data->time[e] < moment;
    return fabs(earlier - share * data->event_count);
}

TEST(cutoffs_are_the_nearest_moments_and_separate_no_ties) {
    for (int seed = 0; seed < SEEDS; seed++) {
        g_auto(wm_test_dataset) data =
            segment_random(seed, SEGMENT_WITH(.round_time = 1000.0 * seed, .min_user = seed % 9));
        double earliest[3] = {INFINITY, INFINITY, INFINITY}, latest[3] = {0};
        for (int32_t e = 0; e < data.event_count; e++) {
            earliest[data.split[e]] = fmin(earliest[data.split[e]], data.time[e]);
            latest[data.split[e]] = fmax(latest[data.split[e]], data.time[e]);
        }
        assert_true(latest[WM_TRAIN] < earliest[WM_VALID] && latest[WM_VALID] < earliest[WM_TEST]);
        for (int32_t e = 0; e < data.event_count; e++) {
            assert_true(miss_at(&data, earliest[WM_VALID], 0.7) <=
                        miss_at(&data, data.time[e], 0.7) + 1e-6);
            assert_true(miss_at(&data, earliest[WM_TEST], 0.8) <=
                        miss_at(&data, data.time[e], 0.8) + 1e-6);
        }
    }
}

TEST(all_minimums_hold_at_once) {
    for (int seed = 0; seed < SEEDS; seed++) {
        g_auto(wm_test_dataset) data =
            segment_random(seed, SEGMENT_WITH(.split = seed % 2 ? "none" : NULL, .min_user = 8,
                                              .min_item = 2, .min_length = 2, .min_distinct = 6,
                                              .sample_users = 12, .seed = seed));
        g_auto(wm_sparse) visits = wm_sparse_count(data.actors.count, data.items.names.count,
                                                   data.event_count, data.actor, data.item);
        g_auto(wm_sparse) events =
            wm_sparse_group(data.items.names.count, data.event_count, data.item, NULL, NULL);
        assert_in_range(data.actors.count, 1, 12);
        for (int32_t a = 0; a < data.actors.count; a++)
            assert_true(data.actor_start[a + 1] - data.actor_start[a] >= 8 &&
                        wm_sparse_length(visits, a) >= 6);
        for (int32_t i = 0; i < events.rows; i++)
            assert_true(wm_sparse_length(events, i) >= 2);
        for (int32_t s = 0; s < data.sequences.rows; s++)
            assert_true(wm_sparse_length(data.sequences, s) >= 2);
    }
}

TEST(the_order_of_the_rows_changes_no_byte) {
    for (int seed = 0; seed < SEEDS; seed++) {
        wm_segment_options options = {WM_SEGMENT_DEFAULTS, .sample_users = 20,
                                      .grid = 5e4 * (seed % 2)};
        options.split_by = seed % 4;
        g_autofree char *shuffled = random_log(seed, 1, seed + SEEDS);
        g_auto(wm_test_dataset) first = segment_random(seed, &options);
        g_auto(wm_test_dataset) second = wm_test_segment(shuffled, &options);
        wm_section_write(first.section, NULL);
        wm_section_write(second.section, NULL);
        assert_string_equal(first.section->digest, second.section->digest);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(windows_count_from_the_start_and_gaps_from_the_last),
        cmocka_unit_test(trips_are_keyed_by_user_and_cut_where_the_split_changes),
        cmocka_unit_test(train_is_filled_first_then_test_then_valid),
        cmocka_unit_test(cascades_keep_first_reposts_and_split_by_their_start),
        cmocka_unit_test(cutoffs_divide_events_and_cut_every_sequence),
        cmocka_unit_test(coarse_times_fill_train_first_then_test_then_valid),
        cmocka_unit_test(filters_drop_what_they_name),
        cmocka_unit_test(a_venue_gets_its_commonest_values_unless_listed),
        cmocka_unit_test(grid_cells_are_near_their_points_everywhere),
        cmocka_unit_test(rounding_is_on_the_local_clock_and_keeps_the_order),
        cmocka_unit_test(trips_start_exactly_where_the_rule_says),
        cmocka_unit_test(splits_keep_their_shares_and_order_and_ignore_items),
        cmocka_unit_test(cutoffs_are_the_nearest_moments_and_separate_no_ties),
        cmocka_unit_test(all_minimums_hold_at_once),
        cmocka_unit_test(the_order_of_the_rows_changes_no_byte),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
