#include "log/replay.h"

typedef struct {
    wm_view view;
    WM_VECTOR(wm_event) trip;
    char padding[64]; /* so that threads share no cache line */
} thread_state;

struct wm_replay {
    wm_merged_log merged;
    wm_view_options options;
    wm_view base; /* at or before every moment of the latest request; the others start as copies */
    int thread_count;
    thread_state threads[];
};

wm_replay *wm_replay_new(const wm_stored_events *stored, const wm_dataset *table, wm_scope scope,
                         const int32_t *counts, bool totals) {
    int threads = omp_get_max_threads();
    wm_replay *replay = wm_alloc(1, sizeof *replay + threads * sizeof(thread_state));
    replay->merged = wm_merge_log(stored, table, scope);
    replay->thread_count = threads;
    replay->options =
        (wm_view_options){scope.task, table->known_items, table->items.names.count, counts, totals};
    if (scope.task == WM_LINK)
        replay->options.known = replay->options.classes = replay->merged.known_actors;
    return replay;
}

static void drop_views(wm_replay *replay) {
    for (int t = 0; t < replay->thread_count; t++)
        wm_view_clear(&replay->threads[t].view);
    wm_view_clear(&replay->base);
}

void wm_replay_free(wm_replay *replay) {
    if (!replay)
        return;
    drop_views(replay);
    for (int t = 0; t < replay->thread_count; t++)
        free(replay->threads[t].trip.at);
    wm_merged_log_clear(&replay->merged);
    free(replay);
}

const wm_log *wm_replay_log(const wm_replay *replay) {
    return replay->merged.log;
}

/* Infinity for a query that sees the whole log. */
static double horizon_of(const wm_merged_log *merged, const wm_query *query) {
    return wm_scope_has_moments(merged->scope) ? wm_moment_of(merged->scope, merged->table, query)
                                               : INFINITY;
}

static wm_question trip_question(const wm_merged_log *merged, const wm_query *query,
                                 thread_state *own) {
    wm_sparse trips = merged->table->sequences;
    own->trip.count = 0;
    for (int32_t i = trips.start[query->sequence]; i < trips.start[query->sequence + 1]; i++)
        wm_push(&own->trip, wm_merged_event(merged, trips.index[i]));
    return (wm_question){{own->trip.at, (int32_t)own->trip.count}, -1};
}

static wm_question question_of(const wm_merged_log *merged, const wm_query *query,
                               thread_state *own) {
    const wm_log *log = merged->log;
    if (merged->scope.task == WM_LINK)
        return trip_question(merged, query, own);
    wm_question question = {merged->histories[query->actor], merged->actor_of[query->actor]};
    if (merged->scope.task == WM_SET)
        return question;

    const wm_dataset *table = merged->table;
    question.events.count = query->event - table->actor_start[query->actor];
    if (query->sequence >= 0)
        question.trip = query->sequence == table->sequence[query->event - 1] ? WM_TRIP_CONTINUES
                                                                             : WM_TRIP_OPENS;
    if (!log->timed)
        return question;
    question.replays = wm_scope_has_moments(merged->scope);
    question.known_time = !isnan(query->time);
    question.offset =
        (int16_t)(question.known_time ? query->offset : table->offset[query->event - 1]);
    question.now = wm_moment_of(merged->scope, table, query);
    if (isinf(question.now))
        question.now = wm_log_time_at(log, wm_log_size(log) - 1);
    return question;
}

/* The caller frees the [count] result. */
static int32_t *order_by_horizon(const wm_merged_log *merged, const wm_request *request) {
    g_autofree uint64_t *keys = wm_new(uint64_t, request->count);
    int32_t *order = wm_new(int32_t, request->count);
    WM_SHARED_FOR (q, request->count) {
        keys[q] = wm_key_of_real(horizon_of(merged, &request->queries[q]));
        order[q] = q;
    }
    wm_sort_keys(keys, order, request->count);
    return order;
}

static void place_base(wm_replay *replay, double moment) {
    if (replay->base.log && wm_view_precedes(&replay->base, moment))
        return;
    drop_views(replay);
    replay->base = wm_view_new(replay->merged.log, replay->options);
    wm_view_advance(&replay->base, moment);
}

/* Readies a thread's view for queries from the moment on. */
static void rewind_view(wm_view *view, const wm_view *base, double moment, const uint8_t *allowed) {
    if (!view->log || !wm_view_precedes(view, moment) ||
        !wm_popularity_is_narrowed_to(&view->popularity, allowed))
        wm_view_copy(view, base, allowed);
}

/* For queries that all have this moment. */
static const wm_view *shared_view(wm_replay *replay, double moment, const uint8_t *allowed) {
    wm_view *view = &replay->base;
    wm_view_advance(view, moment);
    if (allowed) {
        view = &replay->threads[0].view;
        rewind_view(view, &replay->base, moment, allowed);
        wm_view_advance(view, moment);
    }
    return view;
}

void wm_replay_run(wm_replay *replay, const wm_request *request, wm_question_handler *handle,
                   void *self) {
    if (!request->count)
        return;
    const wm_merged_log *merged = &replay->merged;
    g_autofree int32_t *order = order_by_horizon(merged, request);
    double first = horizon_of(merged, &request->queries[order[0]]);
    double last = horizon_of(merged, &request->queries[order[request->count - 1]]);
    place_base(replay, first);
    const wm_view *shared = first == last ? shared_view(replay, first, request->allowed) : NULL;

#pragma omp parallel num_threads(replay->thread_count)
    {
        thread_state *own = &replay->threads[omp_get_thread_num()];
        if (!shared)
            rewind_view(&own->view, &replay->base, first, request->allowed);
#pragma omp for schedule(monotonic : dynamic, 16)
        for (int32_t i = 0; i < request->count; i++) {
            const wm_query *query = &request->queries[order[i]];
            if (!shared)
                wm_view_advance(&own->view, horizon_of(merged, query));
            wm_question question = question_of(merged, query, own);
            handle(self, omp_get_thread_num(), shared ?: &own->view, &question, order[i]);
        }
    }
}
