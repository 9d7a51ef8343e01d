/* The measures against examples worked by hand, and the statistics against known answers. */
#include "eval/comparison.h"
#include "support/testing.h"

static const wm_ints CUTOFFS = {3, {1, 3, 5}};

static double measured(const char *wanted, const int32_t *rank, int32_t relevant) {
    double values[WM_MOST_METRICS];
    wm_measure(&CUTOFFS, rank, relevant, values);
    for (int m = 0; m < wm_metric_count(&CUTOFFS); m++) {
        g_autofree char *name = wm_metric_name(&CUTOFFS, m);
        if (g_str_equal(name, wanted))
            return values[m];
    }
    fail_msg("no metric %s", wanted);
    return NAN;
}

#define assert_near(a, b) assert_true(fabs((a) - (b)) < 1e-9)

TEST(one_truth_in_third_place) {
    const int32_t rank[] = {3};
    assert_near(measured("mrr", rank, 1), 1 / 3.0);
    assert_near(measured("acc@1", rank, 1), 0);
    assert_near(measured("acc@3", rank, 1), 1);
    assert_near(measured("p@5", rank, 1), 0.2);
    assert_near(measured("r@5", rank, 1), 1);
    assert_near(measured("map@5", rank, 1), 1 / 3.0);
    assert_near(measured("ndcg@3", rank, 1), 0.5);
}

TEST(several_truths_with_one_unranked) {
    const int32_t rank[] = {2, 3, 7, 0};
    assert_near(measured("mrr", rank, 4), 0.5);
    assert_near(measured("p@3", rank, 4), 2 / 3.0);
    assert_near(measured("r@5", rank, 4), 0.5);
    assert_near(measured("map@3", rank, 4), (1 / 2.0 + 2 / 3.0) / 4);
    assert_near(measured("ndcg@3", rank, 4), (1 / log2(3) + 0.5) / (1 + 1 / log2(3) + 0.5));
    assert_near(measured("ndcg@5", rank, 4),
                (1 / log2(3) + 0.5) / (1 + 1 / log2(3) + 0.5 + 1 / log2(5)));
}

TEST(an_unranked_truth_scores_nothing) {
    double values[WM_MOST_METRICS];
    wm_measure(&CUTOFFS, (int32_t[]){0}, 1, values);
    for (int m = 0; m < wm_metric_count(&CUTOFFS); m++)
        assert_near(values[m], 0);
}

TEST(macro_means_cover_users_who_own_or_were_given_a_trip) {
    const wm_confusion users[] = {{4, 2, 2}, {1, 2, 1}, {0, 1, 0}, {0, 0, 0}};
    wm_macro macro = wm_macro_of(users, 4);
    assert_near(macro.precision, (1 + 0.5) / 3);
    assert_near(macro.recall, (0.5 + 1) / 3);
    assert_near(macro.f1, (2 / 3.0 + 2 / 3.0) / 3);
    assert_near(macro.harmonic_f1, 0.5);
}

TEST(calibration_weighs_each_bin_by_its_size) {
    wm_calibration bins = {0};
    for (int i = 0; i < 4; i++)
        wm_calibration_add(&bins, 0.25, i == 0);
    assert_near(wm_calibration_error(&bins), 0);
    wm_calibration_add(&bins, 1, false);
    assert_near(wm_calibration_error(&bins), 0.2);
}

static const wm_eval_options OPTIONS = {{1, {1}}};

/* Each actor has `repeats` queries: right for the actors before `right`, and otherwise second. */
static wm_run *run_of(const char *name, int32_t actors, int32_t repeats, int32_t right) {
    const wm_setup setup = {name,     "m",        "",          .task = WM_NEXT,
                            .top = 1, .shard = 1, .shards = 1, .candidates = 1};
    wm_run *run = wm_run_new(wm_section_new(WM_RANKING, ""), &setup,
                             &(wm_ranking_names){{actors}, {1}}, &OPTIONS);
    const int32_t zeros[] = {0, 0}, one[] = {0, 1};
    for (int32_t q = 0; q < actors * repeats; q++) {
        int32_t actor = q / repeats, rank = actor < right ? 1 : 2;
        wm_run_add(run,
                   &(wm_ranking_page){1, .actor = &actor, .flags = (uint8_t[]){0},
                                      .answers = {1, zeros, zeros}, .truths = {1, one, zeros},
                                      .rank = &rank},
                   &OPTIONS);
    }
    return run;
}

/* The second system's acc@1. */
static wm_figure compared(int32_t actors, int32_t repeats, int32_t first_right, int32_t right) {
    g_auto(wm_runs) runs = {0};
    wm_push(&runs, run_of("a", actors, repeats, first_right));
    wm_push(&runs, run_of("b", actors, repeats, right));
    g_autoptr(wm_comparison) c = wm_compare(&runs, &OPTIONS, 1, NULL);
    return c->systems.at[1].figures[wm_comparison_key(c, "acc@1")];
}

TEST(an_interval_is_as_wide_as_the_binomial_one_over_actors) {
    for (int32_t repeats = 1; repeats <= 10; repeats += 9) {
        wm_figure f = compared(400, repeats, 200, 200);
        assert_near(f.value, 0.5);
        assert_true(fabs(f.low - (0.5 - 1.96 * 0.025)) < 0.008);
        assert_true(fabs(f.high - (0.5 + 1.96 * 0.025)) < 0.008);
    }
}

TEST(the_paired_test_matches_the_sign_test) {
    assert_near(compared(100, 3, 50, 50).p, 1);
    wm_figure three_better = compared(100, 3, 50, 53);
    assert_near(three_better.difference, 0.03);
    assert_true(fabs(three_better.p - 0.25) < 0.04);
    assert_true(compared(100, 3, 50, 70).p < 0.002);
}

TEST(one_actor_gives_no_interval) {
    wm_figure f = compared(1, 20, 0, 1);
    assert_true(isnan(f.low) && isnan(f.p));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_truth_in_third_place),
        cmocka_unit_test(several_truths_with_one_unranked),
        cmocka_unit_test(an_unranked_truth_scores_nothing),
        cmocka_unit_test(macro_means_cover_users_who_own_or_were_given_a_trip),
        cmocka_unit_test(calibration_weighs_each_bin_by_its_size),
        cmocka_unit_test(an_interval_is_as_wide_as_the_binomial_one_over_actors),
        cmocka_unit_test(the_paired_test_matches_the_sign_test),
        cmocka_unit_test(one_actor_gives_no_interval),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
