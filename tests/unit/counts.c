/* Tallies, tables and short lists, against brute force. */
#include "support/testing.h"

#include "answer/shortlist.h"
#include "answer/top_rows.h"
#include "base/random.h"

enum { CLASSES = 300, KNOWN = 280, TOP = 40 };

static int by_falling_score(const void *a, const void *b) {
    const wm_scored *x = a, *y = b;
    return x->score != y->score ? (x->score < y->score) - (x->score > y->score) : x->id - y->id;
}

/* Scores with many ties, or over many magnitudes. */
static float random_score(wm_random *random, bool ties) {
    return ties ? (float)wm_random_below(random, 4) : (float)exp(-40 * wm_random_uniform(random));
}

TEST(a_tally_sums_forgets_and_resets) {
    wm_random random = wm_random_new(1, 0);
    g_auto(wm_tally) tally = wm_tally_new(CLASSES, 3);
    for (int round = 0; round < 6; round++) {
        float sums[CLASSES] = {0};
        bool keep[CLASSES];
        for (int step = 1; step <= 500; step++) {
            int32_t id = wm_random_below(&random, CLASSES);
            ((float *)wm_tally_touch(&tally, id))[2] += (float)step;
            sums[id] += (float)step;
            if (step % 200)
                continue;
            for (int32_t i = 0; i < tally.count; i++)
                sums[tally.id[i]] *= (float)(keep[i] = wm_random_below(&random, 2));
            wm_tally_filter(&tally, keep);
        }
        for (int32_t id = 0; id < CLASSES; id++)
            assert_true(((const float *)wm_tally_peek(&tally, id))[2] == sums[id]);
        wm_tally_reset(&tally);
    }
}

TEST(a_cut_list_is_the_head_of_the_sorted_one) {
    wm_random random = wm_random_new(2, 0);
    for (int32_t count = 0; count < CLASSES; count++) {
        g_auto(wm_shortlist) list = {0};
        wm_scored sorted[CLASSES];
        int32_t ids[CLASSES], keep = wm_random_below(&random, count + 10);
        wm_permutation(&random, ids, CLASSES);
        for (int32_t i = 0; i < count; i++)
            wm_push(&list, sorted[i] = (wm_scored){ids[i], random_score(&random, count % 2)});
        qsort(sorted, count, sizeof *sorted, by_falling_score);
        wm_shortlist_cut(&list, keep);
        assert_int_equal(list.count, MIN(keep, count));
        for (size_t i = 0; i < list.count; i++)
            assert_true(list.at[i].id == sorted[i].id && list.at[i].score == sorted[i].score);
    }
}

TEST(a_table_keeps_the_heaviest_sums_of_each_row) {
    enum { ROWS = 900, GROUPS = 300, ENTRIES = 6000, KEEP = 12 };
    wm_random random = wm_random_new(3, 0);
    int32_t row[ENTRIES], column[ENTRIES], group[ROWS];
    for (int32_t r = 0; r < ROWS; r++)
        group[r] = wm_random_below(&random, GROUPS);
    for (int32_t i = 0; i < ENTRIES; i++) {
        row[i] = wm_random_below(&random, ROWS);
        column[i] = wm_random_below(&random, TOP);
    }
    g_auto(wm_sparse) matrix = wm_sparse_group(ROWS, ENTRIES, row, column, NULL);
    g_auto(wm_sparse) groups = wm_sparse_group(GROUPS, ROWS, group, NULL, NULL);
    g_auto(wm_sparse) table = wm_table_merge(groups, matrix, TOP, KEEP);
    for (int32_t g = 0; g < GROUPS; g++) {
        wm_scored sums[TOP];
        for (int32_t c = 0; c < TOP; c++)
            sums[c] = (wm_scored){c};
        for (int32_t i = 0; i < ENTRIES; i++)
            sums[column[i]].score += group[row[i]] == g;
        qsort(sums, TOP, sizeof *sums, by_falling_score);
        int32_t kept = 0;
        for (; kept < KEEP && sums[kept].score > 0; kept++) {
            assert_int_equal(wm_sparse_row(table, g)[kept], sums[kept].id);
            assert_true(table.weight[table.start[g] + kept] == sums[kept].score);
        }
        assert_int_equal(wm_sparse_length(table, g), kept);
    }
}

static int32_t random_subset(wm_random *random, int32_t one_in, int32_t *classes) {
    int32_t count = 0;
    for (int32_t c = 0; c < CLASSES; c++)
        if (!wm_random_below(random, one_in))
            classes[count++] = c;
    return count;
}

/* `order` gives every class a number that falls down the ranking, or 0 if it cannot be ranked. */
static void check_answer(const wm_request *request, const float *order) {
    wm_scored rivals[CLASSES];
    int32_t count = 0;
    for (int32_t c = 0; c < CLASSES; c++)
        if (order[c] > 0 && wm_request_allows(request, 0, c) && !wm_request_is_truth(request, 0, c))
            rivals[count++] = (wm_scored){c, order[c]};
    qsort(rivals, count, sizeof *rivals, by_falling_score);
    double total = 0;
    for (int32_t i = 0; i < TOP; i++) {
        assert_int_equal(request->best[i], i < count ? rivals[i].id : -1);
        assert_true(i == 0 || request->best_score[i] <= request->best_score[i - 1]);
        total += i < count ? request->best_score[i] : 0;
    }
    for (int32_t t = 0; t < request->truths.start[1]; t++) {
        int32_t truth = request->truths.index[t], ahead = 0;
        bool ranked = order[truth] > 0 && wm_request_allows(request, 0, truth);
        assert_int_equal(request->truth_score[t] > 0, ranked);
        while (ahead < count && rivals[ahead].score >= order[truth])
            ahead++;
        assert_true(!ranked || request->ahead[t] == ahead);
        total += ranked ? request->truth_score[t] : 0;
    }
    assert_true(total <= 1 + 1e-6);
}

TEST(an_answer_is_the_list_and_then_the_rest_by_popularity) {
    wm_random random = wm_random_new(4, 0);
    for (int round = 0; round < 400; round++) {
        int32_t counts[KNOWN], listed[CLASSES], flipped[CLASSES], truths[CLASSES];
        uint8_t allowed[CLASSES];
        float order[CLASSES] = {0};
        for (int32_t c = 0; c < CLASSES; c++) {
            allowed[c] = wm_random_below(&random, 1 + round % 11) == 0;
            if (c < KNOWN)
                order[c] = (float)(counts[c] = wm_random_below(&random, 30)) + 1;
        }
        g_auto(wm_shortlist) list = {0};
        for (int32_t n = random_subset(&random, 1 + round % 40, listed); n--;) {
            wm_push(&list, (wm_scored){listed[n], 1 + (float)wm_random_below(&random, 20)});
            order[listed[n]] = 100 + list.at[list.count - 1].score;
        }
        wm_shortlist_normalise(&list, round % 3 * 100);
        int32_t best[TOP], ahead[CLASSES];
        float best_score[TOP], truth_score[CLASSES];
        wm_request request = {
            .count = 1,
            .top = TOP,
            .allowed = round % 2 ? allowed : NULL,
            .flipped = {1, (int32_t[]){0, random_subset(&random, 12, flipped)}, flipped},
            .truths = {1, (int32_t[]){0, random_subset(&random, 90, truths)}, truths},
            .best = best,
            .best_score = best_score,
            .truth_score = truth_score,
            .ahead = ahead};
        g_auto(wm_popularity) popularity = wm_popularity_new(counts, KNOWN);
        wm_popularity_prepare(&popularity, &request);
        wm_shortlist_answer(&list, &popularity, &request, 0);
        check_answer(&request, order);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tally_sums_forgets_and_resets),
        cmocka_unit_test(a_cut_list_is_the_head_of_the_sorted_one),
        cmocka_unit_test(a_table_keeps_the_heaviest_sums_of_each_row),
        cmocka_unit_test(an_answer_is_the_list_and_then_the_rest_by_popularity),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
