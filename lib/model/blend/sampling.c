#include "model/blend/sampling.h"

#include "base/random.h"

void wm_examples_clear(wm_examples *examples) {
    for (size_t i = 0; i < examples->list.count; i++)
        free(examples->list.at[i].labels);
    free(examples->list.at);
    wm_keeper_clear(&examples->kept);
    *examples = (wm_examples){0};
}

/* The chance that a sample holds each place of the list falls as a root, and fills 3/4 of `room`
 * on average. The caller frees the [length] result. */
static float *chances_of_places(int32_t length, int32_t room) {
    float *chance = wm_new(float, length), total = 0;
    for (float head = 0.25F; total < 0.75F * (float)MIN(room, length); head *= 1.02F) {
        total = 0;
        for (int32_t i = 0; i < length; i++)
            total += chance[i] = fminf(1, powf(head / (float)(i + 1), 0.8F));
    }
    return chance;
}

typedef struct {
    const wm_examples *examples;
    const wm_retriever *retriever;
    const wm_request *request;
    const float *chance;
    uint64_t seed;
    wm_candidates **of_thread;
    wm_example *made; /* [queries] */
} sampler;

/* Fills each row's place on the list and its label, and returns their number. */
static int32_t pick_rows(const sampler *s, const wm_candidates *candidates, int32_t query,
                         int32_t *places, wm_label *labels) {
    const wm_shortlist *list = &candidates->list;
    int32_t room = s->examples->most_rows, rows = 1;
    int32_t unplaced = wm_sparse_length(s->request->truths, query);
    wm_random random = wm_random_new(s->seed, query);
    bool samples = list->count >= (size_t)room;
    for (int32_t i = 0; i < (int32_t)list->count; i++) {
        bool truth = wm_request_is_truth(s->request, query, list->at[i].id);
        unplaced -= truth;
        if (rows == room || (samples && !truth &&
                             (wm_random_uniform(&random) >= s->chance[i] ||
                              rows + MIN(unplaced, room / 8) >= room)))
            continue;
        places[rows] = i;
        labels[rows++] = (wm_label){wm_candidates_log_prior(candidates, i),
                                    samples ? -logf(s->chance[i]) : 0, truth};
    }
    places[0] = WM_REST;
    labels[0] = (wm_label){wm_candidates_log_prior(candidates, WM_REST), 0, (float)unplaced};
    return rows;
}

static wm_example example_new(const wm_examples *examples, const wm_label *labels, int32_t rows) {
    size_t values = examples->query.count + (size_t)rows * examples->candidate.count;
    wm_label *memory = wm_resize(NULL, 1, rows * sizeof *labels + values * sizeof(wm_bfloat16));
    wm_bfloat16 *query = (wm_bfloat16 *)(memory + rows);
    return (wm_example){rows, memcpy(memory, labels, rows * sizeof *labels), query,
                        query + examples->query.count};
}

static void make_example(void *self, int thread, const wm_view *view, const wm_question *question,
                         int32_t query) {
    const sampler *s = self;
    const wm_examples *all = s->examples;
    if (!s->of_thread[thread])
        s->of_thread[thread] = wm_candidates_new(s->retriever);
    wm_candidates *candidates = s->of_thread[thread];
    wm_candidates_find(candidates, view, question, wm_request_filter(s->request, query));
    if (!candidates->list.count)
        return;

    int32_t places[all->most_rows];
    wm_label labels[all->most_rows];
    float features[s->retriever->task->width];
    int32_t rows = pick_rows(s, candidates, query, places, labels);
    wm_example example = s->made[query] = example_new(all, labels, rows);
    for (int32_t row = 1; row < rows; row++)
        wm_candidates_prefetch(candidates, places[row]);
    for (int32_t row = 0; row < rows; row++) {
        wm_candidates_describe(candidates, places[row], features);
        wm_inputs_pack(&all->candidate, features,
                       example.candidates + (size_t)row * all->candidate.count);
    }
    wm_inputs_pack(&all->query, features, example.query);
}

void wm_examples_add(wm_examples *examples, wm_replay *replay, const wm_retriever *retriever,
                     const wm_request *request, uint64_t seed) {
    int threads = omp_get_max_threads();
    g_autofree float *chance = chances_of_places(retriever->list_length, examples->most_rows);
    g_autofree wm_candidates **of_thread = wm_new(wm_candidates *, threads);
    g_autofree wm_example *made = wm_new(wm_example, request->count);
    wm_replay_run(replay, request, make_example,
                  &(sampler){examples, retriever, request, chance, seed, of_thread, made});
    for (int32_t q = 0; q < request->count; q++)
        if (made[q].rows)
            wm_push(&examples->list, made[q]);
    for (int t = 0; t < threads; t++)
        wm_candidates_free(of_thread[t]);
}
