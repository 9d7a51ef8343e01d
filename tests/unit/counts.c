/* Tallies, top rows, running popularity and short lists, against brute force. */
#include "support/testing.h"

#include "answer/from_list.h"
#include "base/random.h"
#include "base/top_rows.h"

enum { CLASSES = 300, KNOWN = 280, TOP = 40 };

static int by_falling_score(const void *a, const void *b) {
    const wm_scored *x = a, *y = b;
    return x->score != y->score ? (x->score < y->score) - (x->score > y->score) : x->id - y->id;
}

/* Scores with many ties, or over many magnitudes. */
static float random_score(wm_random *random, bool ties) {
    return ties ? (float)wm_random_below(random, 4) : (float)exp(-40 * wm_random_uniform(random));
}

TEST(a_tally_sums_and_resets) {
    wm_random random = wm_random_new(1, 0);
    g_auto(wm_tally) tally = wm_tally_new(CLASSES, 3);
    for (int round = 0; round < 6; round++) {
        float sums[CLASSES] = {0};
        for (int step = 1; step <= 500; step++) {
            int32_t id = wm_random_below(&random, CLASSES);
            ((float *)wm_tally_touch(&tally, id))[2] += (float)step;
            sums[id] += (float)step;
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
        wm_shortlist_sort(&list);
        assert_int_equal(list.count, MIN(keep, count));
        for (size_t i = 0, place = 0; i < list.count; i++, place++) {
            assert_true(list.at[i].score == sorted[i].score);
            while (place < (size_t)count && sorted[place].id != list.at[i].id)
                place++; /* past those that lost a tie */
            assert_true(place < (size_t)count && sorted[place].score == list.at[i].score);
        }
    }
}

TEST(a_cut_among_ties_favours_no_range_of_ids) {
    enum { IDS = 4000, KEEP = 400, PARTS = 4 };
    for (int32_t ids = IDS; ids < IDS + 20; ids++) {
        g_auto(wm_shortlist) list = {0};
        for (int32_t id = 0; id < ids; id++)
            wm_push(&list, (wm_scored){id, 1});
        wm_shortlist_cut(&list, KEEP);
        int32_t kept[PARTS] = {0};
        for (int32_t i = 0; i < KEEP; i++)
            kept[list.at[i].id * PARTS / ids]++;
        for (int part = 0; part < PARTS; part++)
            assert_in_range(kept[part], KEEP / PARTS - 20, KEEP / PARTS + 20);
    }
}

TEST(top_rows_keep_the_heaviest_sums_of_each_row) {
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
    g_auto(wm_sparse) table = wm_top_rows_merge(groups, matrix, TOP, KEEP);
    for (int32_t g = 0; g < GROUPS; g++) {
        wm_scored sums[TOP];
        for (int32_t c = 0; c < TOP; c++)
            sums[c] = (wm_scored){c};
        for (int32_t i = 0; i < ENTRIES; i++)
            sums[column[i]].score += group[row[i]] == g;
        g_autofree wm_scored *by_column = wm_copy(sums, TOP, sizeof *sums);
        qsort(sums, TOP, sizeof *sums, by_falling_score);
        int32_t kept = 0;
        for (; kept < KEEP && sums[kept].score > 0; kept++) {
            wm_scored *entry = &by_column[wm_sparse_row(table, g)[kept]];
            assert_true(entry->score == sums[kept].score);
            entry->score = 0; /* so that it cannot come twice */
            assert_true(table.weight[table.start[g] + kept] == sums[kept].score);
        }
        assert_int_equal(wm_sparse_length(table, g), kept);
    }
}

/* What a popularity should hold. */
typedef struct {
    int32_t count[CLASSES];
    int32_t since[CLASSES]; /* when each reached its count */
    int32_t clock;
} plain_counts;

static void check_popularity(const wm_popularity *popularity, const plain_counts *plain,
                             const uint8_t *allowed) {
    const int32_t *count = plain->count;
    int32_t ordered = 0, highest = 0;
    double total = 0;
    for (int32_t c = 0; c < CLASSES; c++) {
        bool ranked = c < KNOWN || count[c];
        assert_int_equal(wm_popularity_ranks(popularity, c), ranked);
        assert_int_equal(wm_popularity_count(popularity, c), count[c]);
        ordered += ranked && (!allowed || allowed[c]);
        total += ranked ? count[c] + 0.5 : 0;
        highest = MAX(highest, count[c]);
    }
    assert_false(wm_popularity_ranks(popularity, CLASSES));
    assert_int_equal(popularity->highest, highest);
    for (int32_t c = 0; c < CLASSES; c++)
        assert_within(wm_popularity_share(popularity, c),
                      c < KNOWN || count[c] ? (count[c] + 0.5) / total : 0, 1e-7);

    int32_t steps = 0, class = wm_popularity_next(popularity, -1);
    for (int32_t level = highest; level >= 0; level--) {
        const wm_popularity_level *held = &popularity->levels.at[level];
        assert_int_equal(held->first, class >= 0 && count[class] == level ? class : -1);
        for (int32_t since = -1; class >= 0 && count[class] == level; steps++) {
            assert_true(wm_popularity_ranks(popularity, class) && (!allowed || allowed[class]));
            assert_true(plain->since[class] > since);
            since = plain->since[class];
            class = wm_popularity_next(popularity, class);
        }
        assert_int_equal(held->at_least, steps);
    }
    assert_int_equal(class, -1);
    assert_int_equal(steps, ordered);
}

TEST(a_running_popularity_keeps_its_order_whole_and_narrowed) {
    for (int round = 0; round < 24; round++) {
        wm_random random = wm_random_new(5, round);
        plain_counts plain = {.clock = CLASSES};
        uint8_t allowed[CLASSES];
        for (int32_t c = 0; c < CLASSES; c++) {
            plain.count[c] = c < KNOWN ? wm_random_below(&random, 1 + round % 4 * 3) : 0;
            plain.since[c] = c;
            allowed[c] = round && !wm_random_below(&random, 1 + round % 6 * 8);
        }
        g_auto(wm_popularity) whole =
            wm_popularity_new(round % 4 ? plain.count : NULL, KNOWN, CLASSES);
        g_auto(wm_popularity) narrowed = {0};
        assert_false(wm_popularity_is_narrowed_to(&narrowed, NULL));
        for (int step = 0; step < 600; step++) {
            if (step % 250 == 0)
                wm_popularity_narrow(&narrowed, &whole, allowed);
            check_popularity(&whole, &plain, NULL);
            check_popularity(&narrowed, &plain, allowed);
            /* Most often one of the last, which have yet to join. */
            int32_t class = CLASSES - 1 - (int32_t)(CLASSES * pow(wm_random_uniform(&random), 3));
            plain.count[class]++;
            plain.since[class] = plain.clock++;
            wm_popularity_add(&whole, class);
            wm_popularity_add(&narrowed, class);
        }
        assert_true(wm_popularity_is_narrowed_to(&whole, NULL));
        assert_true(wm_popularity_is_narrowed_to(&narrowed, allowed));
        assert_false(wm_popularity_is_narrowed_to(&narrowed, NULL));
        allowed[round] ^= 1;
        assert_false(wm_popularity_is_narrowed_to(&narrowed, allowed));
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
    uint8_t given[CLASSES] = {0};
    for (int32_t i = 0; i < TOP; i++) {
        int32_t id = request->best[i];
        assert_int_equal(id >= 0, i < count);
        assert_true(id < 0 || (order[id] == rivals[i].score && !given[id]++));
        assert_true(id < 0 ||
                    (wm_request_allows(request, 0, id) && !wm_request_is_truth(request, 0, id)));
        /* A filter's exceptions follow their equals. */
        assert_true(id < 0 || request->allowed || id == rivals[i].id);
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

/* A batch may say who is eligible by a mask, or by a list of all who are not. */
static void check_same_scores_without_a_mask(wm_shortlist *list, const wm_popularity *whole,
                                             const wm_request *masked) {
    int32_t barred[CLASSES], count = 0, best[TOP], ahead[CLASSES];
    float best_score[TOP], truth_score[CLASSES];
    for (int32_t c = 0; c < CLASSES; c++)
        if (!wm_request_allows(masked, 0, c))
            barred[count++] = c;
    wm_request request = {.count = 1,
                          .top = TOP,
                          .flipped = {1, (int32_t[]){0, count}, barred},
                          .truths = masked->truths,
                          .best = best,
                          .best_score = best_score,
                          .truth_score = truth_score,
                          .ahead = ahead};
    wm_answer_from_list(list, whole, &request, 0);
    assert_memory_equal(best_score, masked->best_score, sizeof best_score);
    assert_memory_equal(truth_score, masked->truth_score, request.truths.start[1] * sizeof(float));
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
                order[c] =
                    (float)(counts[c] = (int32_t)(99 * pow(wm_random_uniform(&random), 8))) + 1;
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
        g_auto(wm_popularity) whole = wm_popularity_new(counts, KNOWN, CLASSES);
        g_auto(wm_popularity) popularity = {0};
        wm_popularity_narrow(&popularity, &whole, request.allowed);
        wm_answer_from_list(&list, &popularity, &request, 0);
        check_answer(&request, order);
        check_same_scores_without_a_mask(&list, &whole, &request);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tally_sums_and_resets),
        cmocka_unit_test(a_cut_list_is_the_head_of_the_sorted_one),
        cmocka_unit_test(a_cut_among_ties_favours_no_range_of_ids),
        cmocka_unit_test(top_rows_keep_the_heaviest_sums_of_each_row),
        cmocka_unit_test(a_running_popularity_keeps_its_order_whole_and_narrowed),
        cmocka_unit_test(an_answer_is_the_list_and_then_the_rest_by_popularity),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
