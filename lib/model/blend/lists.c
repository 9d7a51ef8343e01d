#include "model/blend/lists.h"

#include "base/random.h"

enum { LONGEST_RUN = 256 }; /* queries of one actor that a thread takes at a time */

/* The rest's share of the rough guesses. */
static const float REST_GUESS = 0.1F;

typedef struct {
    wm_worker *worker;
    wm_shortlist list;
    float *evidence; /* [width] */
    char padding[64];
} thread;

struct wm_gatherer {
    const wm_blend_task *task;
    void *shared;
    int32_t length;
    int thread_count;
    thread threads[];
};

void wm_lists_clear(wm_lists *lists) {
    free(lists->lengths.at);
    free(lists->heads.at);
    free(lists->evidence.at);
    *lists = (wm_lists){0};
}

wm_gatherer *wm_gatherer_new(const wm_blend_task *task, const wm_past *past, int32_t length) {
    int count = omp_get_max_threads();
    wm_gatherer *gatherer = wm_alloc(1, sizeof *gatherer + count * sizeof(thread));
    *gatherer = (wm_gatherer){task, task->index(past), length, count};
    for (int t = 0; t < count; t++) {
        wm_worker *worker = wm_alloc(1, task->worker_size);
        *worker = (wm_worker){past, gatherer->shared};
        task->start(worker);
        gatherer->threads[t] = (thread){worker, .evidence = wm_new(float, wm_evidence_width(task))};
    }
    return gatherer;
}

void wm_gatherer_free(wm_gatherer *gatherer) {
    if (!gatherer)
        return;
    for (thread *t = gatherer->threads; t < gatherer->threads + gatherer->thread_count; t++) {
        for (int i = 0; i < WM_MOST_TALLIES; i++)
            wm_tally_clear(&t->worker->tallies[i]);
        wm_shortlist_clear(&t->worker->spare);
        wm_shortlist_clear(&t->list);
        free(t->worker);
        free(t->evidence);
    }
    if (gatherer->task->release)
        gatherer->task->release(gatherer->shared);
    free(gatherer);
}

/* Leaves the best eligible candidates. A few barred ones are cheaper to drop after the cut. */
static void choose(wm_shortlist *list, const wm_request *request, int32_t query, int32_t length) {
    int32_t flipped = wm_sparse_length(request->flipped, query);
    if (!request->allowed)
        wm_shortlist_cut(list, length + flipped);
    if (request->allowed || flipped) {
        size_t kept = 0;
        for (size_t i = 0; i < list->count && (request->allowed || kept < (size_t)length); i++)
            if (wm_request_allows(request, query, list->at[i].id))
                list->at[kept++] = list->at[i];
        list->count = kept;
    }
    if (request->allowed)
        wm_shortlist_cut(list, length);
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

/* Negative numbers and NaN become 0. The last block overlaps the one before. */
WM_WIDE static void store(const float *evidence, int32_t width, wm_half *row) {
    enum { BLOCK = 2 * WM_LANES };
    for (int32_t next = 0; next < width; next += BLOCK)
#pragma omp simd
        for (int32_t lane = 0; lane < BLOCK; lane++) {
            int32_t i = MIN(next, width - BLOCK) + lane;
            uint32_t bits = wm_bits_of(evidence[i]), most = wm_bits_of(1e30F);
            row[i] =
                (wm_half)(((MIN(bits, most) & -(bits <= wm_bits_of(INFINITY))) + 0x8000) >> 16);
        }
}

static float *describe(const wm_blend_task *task, thread *t, int32_t candidate) {
    float *own = memset(t->evidence + WM_FLOATS(wm_list_evidence), 0, task->width * sizeof(float));
    task->describe(t->worker, candidate, own);
    return own;
}

const void *wm_gatherer_describe(wm_gatherer *gatherer, int32_t candidate) {
    return describe(gatherer->task, gatherer->threads, candidate);
}

typedef struct {
    const wm_gatherer *gatherer;
    const wm_request *request;
    const float *chance; /* NULL unless sampling */
    uint64_t seed;
    wm_lists *lists;
} gathering;

/* Fills the heads of one list, and returns their number. */
static int32_t pick_rows(const gathering *g, const wm_shortlist *list, int32_t query,
                         wm_row_head *heads, float total) {
    int32_t room = g->lists->room, rows = 1;
    int32_t unplaced = wm_sparse_length(g->request->truths, query);
    wm_random random = wm_random_new(g->seed, query);
    bool samples = g->chance && list->count >= (size_t)room;
    for (size_t i = 0; i < list->count; i++) {
        wm_scored candidate = list->at[i];
        bool truth = wm_request_is_truth(g->request, query, candidate.id);
        unplaced -= truth;
        if (samples && !truth &&
            (wm_random_uniform(&random) >= g->chance[i] || rows + MIN(unplaced, room / 8) >= room))
            continue;
        if (rows < room)
            heads[rows++] = (wm_row_head){candidate.id, logf(candidate.score / total + 1e-9F),
                                          samples ? -logf(g->chance[i]) : 0, truth};
    }
    heads[0] = (wm_row_head){WM_REST, logf(REST_GUESS), 0, (float)unplaced};
    return rows;
}

static void gather_one(const gathering *g, thread *t, int32_t query) {
    const wm_blend_task *task = g->gatherer->task;
    wm_lists *lists = g->lists;
    wm_shortlist *list = &t->list;
    int32_t at = lists->count + query, width = lists->width;
    list->count = 0;
    task->propose(t->worker, &g->request->queries[query], list);
    choose(list, g->request, query, g->gatherer->length);
    lists->lengths.at[at] = 0;
    if (!list->count)
        return;

    float total = 1e-30F;
    for (size_t i = 0; i < list->count; i++)
        total += list->at[i].score;
    wm_row_head *heads = wm_heads_of(lists, at);
    wm_half *evidence = wm_evidence_of(lists, at);
    int32_t rows = lists->lengths.at[at] = pick_rows(g, list, query, heads, total);
    wm_list_evidence whole = {0, (float)list->count, total, list->at[0].score / total};
    memcpy(t->evidence, &whole, sizeof whole);
    for (int32_t row = 1; row < rows; row++)
        task->expect(t->worker, heads[row].id);
    for (int32_t row = 1; row < rows; row++) {
        describe(task, t, heads[row].id);
        store(t->evidence, width, evidence + (size_t)row * width);
    }
    float *own = describe(task, t, list->at[0].id);
    memset(own + task->situation_width, 0, (task->width - task->situation_width) * sizeof *own);
    whole.is_rest = 1;
    memcpy(t->evidence, &whole, sizeof whole);
    store(t->evidence, width, evidence);
}

void wm_gather_lists(wm_gatherer *gatherer, const wm_request *request, uint64_t seed,
                     wm_lists *lists) {
    size_t count = (size_t)lists->count + request->count;
    wm_reserve(&lists->lengths, count);
    wm_reserve(&lists->heads, count * lists->room);
    wm_reserve(&lists->evidence, count * lists->room * lists->width);
    g_autofree float *chance =
        lists->room <= gatherer->length ? chances_of_places(gatherer->length, lists->room) : NULL;
    const gathering g = {gatherer, request, chance, seed, lists};

    /* One actor's queries share much work, so they stay together. */
    g_autofree int32_t *run_start = wm_new(int32_t, (size_t)request->count + 1);
    int32_t runs = 0;
    for (int32_t q = 0; q < request->count; q++)
        if (!q || request->queries[q].actor != request->queries[q - 1].actor ||
            q - run_start[runs - 1] == LONGEST_RUN)
            run_start[runs++] = q;
    run_start[runs] = request->count;
#pragma omp parallel for schedule(dynamic) num_threads(gatherer->thread_count) if (runs > 1)
    for (int32_t run = 0; run < runs; run++)
        for (int32_t q = run_start[run]; q < run_start[run + 1]; q++)
            gather_one(&g, &gatherer->threads[omp_get_thread_num()], q);
    lists->count += request->count;
}
