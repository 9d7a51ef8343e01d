/* Posing queries, answering by popularity, and placing truths, against plain references. */
#include "answer/tail.h"
#include "base/random.h"
#include "rank/job.h"
#include "support/testing.h"
#include "train/validation.h"

enum { ACTORS = 3, LENGTH = 100, EVENTS = ACTORS * LENGTH, ITEMS = 60, KNOWN = 50, TOP = 7 };

typedef struct {
    wm_dataset data;
    int32_t actor_start[ACTORS + 1], actor[EVENTS], item[EVENTS], events[EVENTS], counts[KNOWN];
    uint8_t split[EVENTS], allowed[ITEMS], allowed_if_seen[ITEMS];
} world;

static void make_world(world *w, wm_random *random) {
    for (int32_t e = 0; e < EVENTS; e++) {
        w->actor[e] = e / LENGTH;
        w->actor_start[w->actor[e] + 1] = e + 1;
        w->events[e] = e;
        w->item[e] = wm_random_below(random, ITEMS);
        w->split[e] = e % LENGTH < 70 ? WM_TRAIN : wm_random_below(random, WM_TEST + 1);
    }
    for (int32_t i = 0; i < ITEMS; i++) {
        w->counts[i % KNOWN] = wm_random_below(random, 6);
        w->allowed_if_seen[i] = wm_random_below(random, 5) > 0;
        w->allowed[i] = w->allowed_if_seen[i] && wm_random_below(random, 2);
    }
    w->data = (wm_dataset){.actors = {ACTORS},
                           .items = {{ITEMS}},
                           .event_count = EVENTS,
                           .actor_start = w->actor_start,
                           .actor = w->actor,
                           .item = w->item,
                           .sequence = w->actor,
                           .split = w->split,
                           .sequences = {ACTORS, w->actor_start, w->events}};
}

static bool is_eligible(const wm_rules *rules, wm_query query, int32_t item) {
    const wm_dataset *data = rules->data;
    bool seen = false;
    for (int32_t e = data->actor_start[query.actor]; e < query.event; e++)
        seen |=
            data->item[e] == item && (rules->task == WM_NEXT || data->split[e] <= rules->last_seen);
    if (seen && rules->exclude_seen)
        return false;
    return !rules->allowed || (seen ? rules->allowed_if_seen : rules->allowed)[item];
}

static void check_popular_answer(const world *w, const wm_request *request, int32_t q) {
    int32_t rivals[KNOWN], count = 0;
    /* Among equals, those that only this query may be offered come last. */
    for (int32_t level = 5; level >= 0; level--)
        for (int shared = 1; shared >= 0; shared--)
            for (int32_t i = 0; i < KNOWN; i++)
                if (w->counts[i] == level && (!request->allowed || request->allowed[i]) == shared &&
                    wm_request_allows(request, q, i) && !wm_request_is_truth(request, q, i))
                    rivals[count++] = i;
    for (int32_t place = 0; place < TOP; place++)
        assert_int_equal(request->best[q * TOP + place], place < count ? rivals[place] : -1);
    for (int32_t t = request->truths.start[q]; t < request->truths.start[q + 1]; t++) {
        int32_t truth = request->truths.index[t], ahead = 0;
        bool ranked = truth < KNOWN && wm_request_allows(request, q, truth);
        assert_int_equal(isfinite(request->truth_score[t]), ranked);
        for (int32_t i = 0; ranked && i < count; i++)
            ahead += w->counts[rivals[i]] >= w->counts[truth];
        assert_int_equal(request->ahead[t], ahead);
    }
}

static void check_batch(const world *w, const wm_rules *rules, wm_batch *batch) {
    wm_request request = wm_batch_request(batch);
    g_auto(wm_popularity) whole = wm_popularity_new(w->counts, KNOWN, ITEMS);
    g_auto(wm_popularity) popularity = {0};
    wm_popularity_narrow(&popularity, &whole, request.allowed);
    assert_true(request.count > 0);
    for (int32_t q = 0; q < request.count; q++) {
        for (int32_t i = 0; i < ITEMS; i++)
            assert_int_equal(wm_request_allows(&request, q, i),
                             is_eligible(rules, request.queries[q], i));
        wm_popular_tail(&popularity, &request, q, NULL, 0, 1);
        check_popular_answer(w, &request, q);
    }
    wm_batch_empty(batch);
}

TEST(requests_and_popular_answers_follow_the_rules) {
    for (uint64_t round = 0; round < 64; round++) {
        wm_split split = round & 16 ? WM_TEST : WM_VALID;
        wm_random random = wm_random_new(round, 0);
        world w = {0};
        make_world(&w, &random);
        const wm_rules rules = {&w.data,
                                round & 1 ? WM_SET : WM_NEXT,
                                split,
                                .last_seen = round & 32 ? split - 1 : WM_TRAIN,
                                .exclude_seen = round & 2,
                                .top = TOP,
                                .allowed = round & 4 ? w.allowed : NULL,
                                .allowed_if_seen = round & 4 ? w.allowed_if_seen : NULL,
                                .fold_from = round % 2 == 0 && round & 8 ? 3 : 0};
        wm_queries queries = wm_queries_of(&w.data, rules.task, split, WM_EACH, false);
        g_autoptr(wm_batch) batch = wm_batch_new(&rules);
        for (size_t i = 0; i < queries.count; i++) {
            if (!wm_batch_takes(batch, queries.at[i]))
                check_batch(&w, &rules, batch);
            wm_batch_add(batch, queries.at[i]);
        }
        check_batch(&w, &rules, batch);
        free(queries.at);
    }
}

TEST(truths_stand_behind_their_ties) {
    const wm_request request = {.count = 1,
                                .top = 4,
                                .truths = {1, (int32_t[]){0, 4}, (int32_t[]){1, 2, 3, 4}},
                                .best = (int32_t[]){7, 8, 9, -1},
                                .best_score = (float[]){0.3F, 0.3F, 0.01F, -INFINITY},
                                .truth_score = (float[]){-INFINITY, 0.1F, 0.01F, 0.3F},
                                .ahead = (int32_t[]){0, 2, 3, 2}};
    g_auto(wm_placing) placed = wm_place_truths(&request);
    assert_memory_equal(placed.answers.index, ((int32_t[]){7, 8, 4, 2}), 4 * sizeof(int32_t));
    assert_memory_equal(placed.truths.index, ((int32_t[]){4, 2, 3, 1}), 4 * sizeof(int32_t));
    assert_memory_equal(placed.rank, ((int32_t[]){3, 4, 6, 0}), 4 * sizeof(int32_t));
}

static void answer_by_popularity(void *popularity, const wm_request *request) {
    for (int32_t q = 0; q < request->count; q++)
        wm_popular_tail(popularity, request, q, NULL, 0, 1);
}

TEST(validation_counts_ties_against_the_truth_and_an_unranked_one_as_0) {
    wm_random random = wm_random_new(1, 0);
    world w = {0};
    make_world(&w, &random);
    g_autofree int32_t *counts = wm_popularity_counts(&w.data, WM_NEXT);
    double sum = 0, queries = 0;
    for (int32_t e = 0; e < EVENTS; e++) {
        int32_t rank = 0;
        for (int32_t i = 0; i < KNOWN; i++)
            rank += counts[i] >= counts[w.item[e]];
        sum += w.split[e] == WM_VALID && w.item[e] < KNOWN ? 1.0 / rank : 0;
        queries += w.split[e] == WM_VALID;
    }
    g_autoptr(wm_validation) validation = wm_validation_new(&w.data, WM_NEXT, false, EVENTS);
    g_auto(wm_popularity) popularity = wm_popularity_new(counts, KNOWN, ITEMS);
    assert_within(wm_validation_mrr(validation, answer_by_popularity, &popularity), sum / queries,
                  1e-12);
}

TEST(validation_of_one_long_cascade_is_bounded) {
    enum { LONG = 100000, MOST = 5000 };
    g_autofree int32_t *numbers = wm_new(int32_t, LONG);
    g_autofree int32_t *zeros = wm_new(int32_t, LONG);
    g_autofree uint8_t *split = wm_new(uint8_t, LONG);
    for (int32_t e = 0; e < LONG; e++) {
        numbers[e] = e;
        split[e] = WM_VALID;
    }
    const int32_t start[] = {0, LONG};
    const wm_dataset data = {.domain = WM_CASCADES,
                             .actors = {1},
                             .items = {{LONG}},
                             .event_count = LONG,
                             .actor_start = start,
                             .actor = zeros,
                             .item = numbers,
                             .sequence = zeros,
                             .split = split,
                             .sequences = {1, start, numbers}};
    g_autoptr(wm_validation) validation = wm_validation_new(&data, WM_NEXT, false, MOST);
    const wm_request *request = wm_validation_request(validation);
    assert_in_range(request->count, 100, MOST);
    assert_in_range(request->flipped.start[request->count], 1, 20000000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(requests_and_popular_answers_follow_the_rules),
        cmocka_unit_test(truths_stand_behind_their_ties),
        cmocka_unit_test(validation_counts_ties_against_the_truth_and_an_unranked_one_as_0),
        cmocka_unit_test(validation_of_one_long_cascade_is_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
