/* Opening a dataset, its queries, and the views derived from it. */
#include "data/align.h"
#include "data/query.h"
#include "support/datasets.h"
#include "support/testing.h"

/* Events 0 to 6 are ann's, and 7 and 8 bob's. */
static const char TRIPS[] = "user,venue,time,trip,split,lat,lon,category\n"
                            "ann,a,1,1,train,1,1,x\nann,b,2,1,train,2,2,y\n"
                            "ann,a,3,2,test,1,1,x\nann,c,4,3,test,,,\nann,b,5,2,test,2,2,y\n"
                            "ann,d,6,2,test,4,4,z\nann,a,7,4,train,1,1,x\n"
                            "bob,d,1,1,test,4,4,z\nbob,a,2,1,test,1,1,x\n";

static void expect_events(const wm_dataset *data, wm_task task, wm_split split, wm_query_kind kind,
                          const char *expected) {
    wm_queries queries = wm_queries_of(data, task, split, kind, false);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < queries.count; i++) {
        g_string_append_printf(text, "%s%d", i ? " " : "", queries.at[i].event);
        assert_true(isnan(queries.at[i].time));
    }
    free(queries.at);
    assert_string_equal(text->str, expected);
}

TEST(queries_over_interleaved_trips) {
    g_auto(wm_test_dataset) data = wm_test_segment(TRIPS, NULL);
    expect_events(&data, WM_NEXT, WM_TEST, WM_EACH, "4 5 8");
    expect_events(&data, WM_NEXT, WM_TEST, WM_LAST, "5 8");
    expect_events(&data, WM_NEXT, WM_TEST, WM_FIRST, "2 3");
    expect_events(&data, WM_NEXT, WM_TRAIN, WM_FIRST, "6");
    expect_events(&data, WM_NEXT, WM_VALID, WM_FUTURE, "7 9");
    expect_events(&data, WM_LINK, WM_TEST, WM_EACH, "2 3 7");
    expect_events(&data, WM_SET, WM_TRAIN, WM_EACH, "7");
    expect_events(&data, WM_SET, WM_VALID, WM_EACH, "");
    assert_true(wm_query_for(&data, 4, true).time == 5);
}

TEST(queries_where_events_are_split_singly) {
    g_auto(wm_test_dataset) data = wm_test_segment("user,venue\nu,a\nu,b\nu,c\nu,d\nu,e\nu,f\n",
                                                   SEGMENT_WITH(.split = "34,33,33"));
    wm_test_expect(&data, "u: a b c? d? e! f!");
    expect_events(&data, WM_NEXT, WM_TEST, WM_EACH, "4 5");
    expect_events(&data, WM_NEXT, WM_VALID, WM_LAST, "3");
    expect_events(&data, WM_NEXT, WM_VALID, WM_FIRST, "2");
    expect_events(&data, WM_SET, WM_TEST, WM_EACH, "6");
    expect_events(&data, WM_LINK, WM_TEST, WM_EACH, "");
}

TEST(visits_count_training_events_alone) {
    g_auto(wm_test_dataset) data = wm_test_segment(TRIPS, NULL);
    g_auto(wm_sparse) visits = wm_dataset_visits(&data);
    assert_memory_equal(visits.start, ((int32_t[]){0, 2, 2}), 3 * sizeof(int32_t));
    assert_memory_equal(visits.index, ((int32_t[]){0, 1}), 2 * sizeof(int32_t));
    assert_true(visits.weight[0] == 2 && visits.weight[1] == 1);
    wm_dataset whole = wm_dataset_unsplit(&data);
    wm_test_expect(&whole, "ann: a b | a b d | c | a; bob: d a");
}

static void expect_latest_tenth_held_out(const char *header, int actors, int events_each) {
    g_autoptr(GString) table = g_string_new(header);
    for (int a = 0; a < actors; a++)
        for (int e = 0; e < events_each; e++)
            g_string_append_printf(table, "\n%03d,%d,%d", a, e, 86400 * (a + e));
    g_auto(wm_test_dataset) data = wm_test_segment(table->str, SEGMENT_WITH(.split = "none"));
    wm_dataset held;
    assert_true(wm_dataset_hold_out(&data, &held));
    int count = 0;
    for (int32_t e = 0; e < held.event_count; e++) {
        count += held.split[e] == WM_VALID;
        bool same_group = e && (data.domain == WM_CASCADES || held.actor[e] == held.actor[e - 1]);
        assert_true(same_group ? held.split[e] >= held.split[e - 1] : held.split[e] == WM_TRAIN);
    }
    assert_int_equal(count, actors * events_each / 10);
}

TEST(a_large_log_holds_out_the_tenths_of_enough_users_from_all_over) {
    enum { USERS = 12000 };
    g_autoptr(GString) table = g_string_new("user,venue,time");
    for (int e = 0; e < USERS * 10; e++)
        g_string_append_printf(table, "\n%05d,%d,%d", e / 10, e % 7, 86400 * (e % 10));
    g_auto(wm_test_dataset) data = wm_test_segment(table->str, SEGMENT_WITH(.split = "none"));
    wm_dataset held;
    assert_true(wm_dataset_hold_out(&data, &held));
    int count[2] = {0};
    for (int32_t e = 0; e < held.event_count; e++)
        count[held.actor[e] < USERS / 2] += held.split[e] == WM_VALID;
    assert_in_range(count[0], 2800, 3200);
    assert_in_range(count[1], 2800, 3200);
}

TEST(the_latest_tenth_is_held_out) {
    expect_latest_tenth_held_out("user,venue,time", 100, 3);
    expect_latest_tenth_held_out("user,venue,note", 10, 30);
    expect_latest_tenth_held_out("cascade,user,time", 100, 3);
    g_auto(wm_test_dataset) small = wm_test_segment(TRIPS, NULL);
    wm_dataset held;
    assert_false(wm_dataset_hold_out(&small, &held));
    assert_ptr_equal(held.split, small.split);
}

TEST(alignment_keeps_names_and_lets_the_table_win) {
    g_auto(wm_test_dataset) data = wm_test_segment(TRIPS, NULL);
    g_auto(wm_test_dataset) model =
        wm_test_segment("user,venue,lat,lon,category\nbob,b,9,9,z\ncy,d,,,\ncy,e,5,5,w\n", NULL);
    wm_dataset aligned = wm_dataset_align(&data, model.actors, &model.items);
    wm_test_expect(&aligned, "ann: a b | a! b! d! | c! | a; bob: d! a!");
    assert_memory_equal(aligned.known_actor, ((int32_t[]){-1, 0}), 2 * sizeof(int32_t));
    assert_int_equal(aligned.known_items, 3);      /* b d e, and then a c */
    assert_int_equal(aligned.known_categories, 2); /* w z, and then x y */
    assert_memory_equal(aligned.items.lat, ((double[]){2, 4, 5, 1}), 4 * sizeof(double));
    assert_false(wm_has_position(&aligned.items, 4));
    assert_memory_equal(aligned.items.category, ((int32_t[]){3, 1, 0, 2, -1}), 5 * sizeof(int32_t));
}

TEST(alignment_renumbers_parents_and_links) {
    const char *follows = "a,b\na,c\nc,a\n";
    g_autoptr(wm_test_file) path = wm_test_write(follows, strlen(follows));
    g_auto(wm_test_dataset) data =
        wm_test_segment("cascade,user,parent\nm,a,\nm,b,a\nm,c,b\n", SEGMENT_WITH(.follows = path));
    wm_catalogue known = {{1, (const char *[]){"c"}}};
    wm_dataset aligned = wm_dataset_align(&data, (wm_names){0}, &known); /* c a b */
    assert_memory_equal(aligned.parent, ((int32_t[]){-1, 1, 2}), 3 * sizeof(int32_t));
    assert_memory_equal(aligned.links.start, ((int32_t[]){0, 1, 3, 3}), 4 * sizeof(int32_t));
    assert_memory_equal(aligned.links.index, ((int32_t[]){1, 0, 2}), 3 * sizeof(int32_t));
}

static void alter(const wm_field *field, size_t i, double value) {
    if (field->type == WM_F64)
        ((double *)field->data)[i] = value;
    else if (field->type == WM_I64)
        ((int64_t *)field->data)[i] = (int64_t)value;
    else if (field->type == WM_I32)
        ((int32_t *)field->data)[i] = (int32_t)value;
    else if (field->type == WM_I16)
        ((int16_t *)field->data)[i] = (int16_t)value;
    else
        ((uint8_t *)field->data)[i] = (uint8_t)value;
}

TEST(a_dataset_that_breaks_a_promise_does_not_open) {
    const struct {
        const char *field;
        size_t place;
        double value;
    } faults[] = {{"item", 0, 4},        {"item", 0, -1},          {"time", 0, NAN},
                  {"time", 8, 1e13},     {"time", 0, 2.5},         {"offset", 0, 1441},
                  {"split", 0, 3},       {"split", 1, WM_VALID},   {"is_split", 0, 0},
                  {"sequence", 0, 1},    {"sequence", 7, 3},       {"sequence", 8, 6},
                  {"has_trips", 0, 0},   {"anonymous", 0, 1},      {"cascades", 0, 1},
                  {"actor_start", 1, 0}, {"actor_start", 2, 8},    {"items.lat", 0, 91},
                  {"items.lon", 0, NAN}, {"items.category", 0, 3}, {"actors", 0, 'z'}};
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        g_auto(wm_test_dataset) data = wm_test_segment(TRIPS, NULL);
        alter(wm_section_find(data.section, faults[i].field), faults[i].place, faults[i].value);
        if (wm_dataset_open(data.section, &data, NULL))
            fail_msg("%s[%zu] = %g", faults[i].field, faults[i].place, faults[i].value);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(queries_over_interleaved_trips),
        cmocka_unit_test(queries_where_events_are_split_singly),
        cmocka_unit_test(visits_count_training_events_alone),
        cmocka_unit_test(the_latest_tenth_is_held_out),
        cmocka_unit_test(a_large_log_holds_out_the_tenths_of_enough_users_from_all_over),
        cmocka_unit_test(alignment_keeps_names_and_lets_the_table_win),
        cmocka_unit_test(alignment_renumbers_parents_and_links),
        cmocka_unit_test(a_dataset_that_breaks_a_promise_does_not_open),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
