/* The map's promises on random scores, and the fit on a model whose fault is known. */
#include "train/calibration.h"
#include "base/random.h"
#include "support/datasets.h"
#include "support/testing.h"

enum { CLASSES = 40 };

/* Falling, with ties, from nearly flat to nearly all in the first. */
static wm_head draw_scores(wm_random *random, float total, float *score) {
    double sum = 0, value = 1, steepness = pow(10, -3 + 3.3 * wm_random_uniform(random));
    for (int c = 0; c < CLASSES; c++) {
        sum += score[c] = (float)value;
        value *= wm_random_uniform(random) < 0.3 ? 1 : exp(-steepness);
    }
    wm_head head = {.total = total};
    for (int c = CLASSES - 1; c >= 0; c--)
        wm_head_offer(&head, score[c] *= (float)(total / sum));
    return head;
}

TEST(the_map_keeps_orders_and_ties_and_sums_to_the_ceiling) {
    wm_random random = wm_random_new(1, 0);
    for (int round = 0; round < 2000; round++) {
        float score[CLASSES];
        wm_head head = draw_scores(&random, round % 2 ? 1 : 2, score);
        assert_memory_equal(head.score, score, sizeof head.score);
        double log_ceiling = -wm_random_uniform(&random), sum = 0, previous = INFINITY;
        wm_score_map map = wm_score_map_of(
            &head, WM_LOG_POWER_LIMIT * (2 * wm_random_uniform(&random) - 1), log_ceiling);
        for (int c = 0; c < CLASSES; c++) {
            double mapped = wm_map_score(&map, score[c]);
            assert_true(c && score[c] == score[c - 1] ? mapped == previous : mapped < previous);
            assert_true(mapped > 0);
            sum += previous = mapped;
        }
        assert_within(sum, exp(log_ceiling), 2e-4);
        assert_true(wm_map_score(&map, -INFINITY) == -INFINITY);
    }
}

TEST(a_term_out_of_range_is_refused) {
    const wm_calibrator wrong[] = {{true, {0.1}}, {true, {0, NAN}}, {true, {0, 0, 0, -9}}};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++) {
        g_autoptr(wm_section) model = wm_section_new(WM_MODEL, "test");
        assert_false(wm_get_calibrator(model).present || model->fault);
        wm_put_calibrator(model, wrong[i]);
        wm_get_calibrator(model);
        assert_non_null(model->fault);
    }
}

/* Two classes. It always gives the first `claim`, and the second the remainder. */
static void answer_with_claim(void *claim, const wm_request *request) {
    const float score[] = {*(float *)claim, 1 - *(float *)claim};
    for (int32_t q = 0; q < request->count; q++) {
        int32_t truth = *wm_sparse_row(request->truths, q);
        request->truth_score[q] = score[truth];
        request->ahead[q] = truth;
        request->best[q] = !truth;
        request->best_score[q] = score[!truth];
        request->heads[q] = (wm_head){2, .total = 1, .score = {score[0], score[1]}};
    }
}

/* The first class is right for three queries in four. Returns what its score becomes. */
static double calibrated(float claim, int queries) {
    g_autoptr(GString) table = g_string_new("user,venue,split\nu,a,train\n");
    for (int q = 0; q < queries; q++)
        g_string_append(table, q % 4 == 1 ? "u,b,valid\n" : "u,a,valid\n");
    g_auto(wm_test_dataset) data = wm_test_segment(table->str, SEGMENT_WITH(.dedupe = false));
    g_autoptr(wm_validation) validation = wm_validation_new(&data, WM_NEXT, false, queries);
    assert_int_equal(wm_validation_request(validation)->count, queries);
    wm_calibrator calibrator = wm_fit_calibrator(validation, answer_with_claim, &claim);
    wm_request request = *wm_validation_request(validation);
    wm_answer_calibrated(calibrator, answer_with_claim, &claim, &request);
    return MAX(request.best_score[0], request.truth_score[0]);
}

TEST(the_fit_mends_too_much_confidence_and_too_little) {
    assert_within(calibrated(0.95F, 2000), 0.75, 0.02);
    assert_within(calibrated(0.6F, 2000), 0.75, 0.02);
}

TEST(a_few_queries_change_little) {
    assert_within(calibrated(0.99F, 8), 0.99, 1e-6);
    assert_within(calibrated(0.6F, 24), 0.6, 1e-6);
    assert_within(calibrated(0.95F, 24), 0.87, 0.07);
}

TEST(a_dataset_without_its_test_events_has_whole_sequences) {
    g_auto(wm_test_dataset) data = wm_test_segment(
        "user,trip,venue,split\nu,1,a,train\nu,2,b,test\nu,3,c,valid\nu,3,a,valid\nv,4,b,train\n",
        SEGMENT_WITH(.min_length = 1));
    wm_keeper kept = {0};
    wm_dataset rest = wm_dataset_without_test(&data, &kept);
    wm_test_expect(&rest, "u: a | c? a?; v: b");
    assert_int_equal(rest.sequences.rows, 3);
    assert_memory_equal(rest.sequences.start, ((int32_t[]){0, 1, 3, 4}), 4 * sizeof(int32_t));
    wm_keeper_clear(&kept);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_map_keeps_orders_and_ties_and_sums_to_the_ceiling),
        cmocka_unit_test(a_term_out_of_range_is_refused),
        cmocka_unit_test(the_fit_mends_too_much_confidence_and_too_little),
        cmocka_unit_test(a_few_queries_change_little),
        cmocka_unit_test(a_dataset_without_its_test_events_has_whole_sequences),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
