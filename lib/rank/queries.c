/* Which queries a run asks, and what they are called. */
#include "rank/job.h"

#include "base/random.h"
#include "data/times.h"

#include <xxhash.h>

static bool keep_named_actors(wm_job *job, GError **error) {
    wm_texts names = job->options->actors;
    g_autofree bool *wanted = wm_new(bool, job->data.actors.count);
    for (int32_t i = 0; i < names.count; i++) {
        int32_t actor = wm_names_find(job->data.actors, names.at[i]);
        if (actor < 0)
            return wm_fail(error, "the dataset has no %s '%s'%s", wm_actor_word(&job->data),
                           names.at[i], strchr(names.at[i], ',') ? "; repeat --user for each" : "");
        wanted[actor] = true;
    }
    size_t kept = 0;
    for (size_t i = 0; i < job->queries.count; i++)
        if (wanted[job->queries.at[i].actor])
            job->queries.at[kept++] = job->queries.at[i];
    job->queries.count = kept;
    return true;
}

/* Each user keeps the offset from UTC of their last event. */
static bool set_times(wm_job *job, GError **error) {
    const wm_dataset *data = &job->data;
    double time;
    int16_t offset;
    bool zoned;
    g_autoptr(GError) problem = NULL;
    if (!wm_time_parse(job->options->at, NULL, &time, &offset, &zoned, &problem))
        return wm_fail_usage(error, "--at: %s", problem->message);
    if (!data->time)
        return wm_fail(error, "--at needs a dataset with times");
    for (size_t i = 0; i < job->queries.count; i++) {
        wm_query *query = &job->queries.at[i];
        query->moment = zoned ? time : time - 60.0 * query->offset;
        query->time = job->model && !job->model->known_time ? NAN : query->moment;
        char last[WM_TIME_TEXT];
        if (query->moment < data->time[query->event - 1])
            return wm_fail(error, "--at is before the last event of %s '%s', at %s",
                           wm_setup_actor(&job->setup), data->actors.at[query->actor],
                           wm_time_print(data->time[query->event - 1], last));
    }
    return true;
}

static void keep_shard(wm_queries *queries, const wm_setup *setup) {
    size_t first = queries->count * (setup->shard - 1) / setup->shards;
    queries->count = queries->count * setup->shard / setup->shards - first;
    memmove(queries->at, queries->at + first, queries->count * sizeof *queries->at);
}

static bool has_events_to_ask_about(const wm_job *job) {
    return memchr(job->data.split, (int)job->setup.split, job->data.event_count) != NULL;
}

static const char *advise_on_no_queries(const wm_job *job) {
    const wm_setup *setup = &job->setup;
    const wm_dataset *data = &job->data;
    if (setup->task != WM_NEXT)
        return "; to ask about all of a table, give segment --split none";
    if (!data->has_trips && setup->kind == WM_FIRST)
        return "; --queries first is for trips, which this dataset lacks";
    if (data->has_trips && setup->kind != WM_FIRST && !setup->some_actors &&
        has_events_to_ask_about(job))
        return ", since each of those trips is a single event; --queries first asks about a "
               "trip's first event, and --queries future about what comes after the data";
    return "; --queries future asks what comes after the data";
}

bool wm_job_choose_queries(wm_job *job, GError **error) {
    const wm_setup *setup = &job->setup;
    /* A user with no event in the split still gets a table's answers, and is counted as skipped
     * where truths are needed. A set query has the form of a future one. */
    bool everyone = setup->task == WM_SET && has_events_to_ask_about(job);
    job->queries = everyone ? wm_queries_of(&job->data, WM_NEXT, setup->split, WM_FUTURE, false)
                            : wm_queries_of(&job->data, setup->task, setup->split, setup->kind,
                                            setup->known_time);
    if (setup->some_actors && !keep_named_actors(job, error))
        return false;
    if (!job->queries.count)
        return wm_fail(error, "there are no %s queries %s%s",
                       setup->split == WM_TRAIN ? "such" : wm_setup_split(setup),
                       setup->some_actors ? "for those given by --user" : "in the dataset",
                       advise_on_no_queries(job));
    if (job->options->at && !set_times(job, error))
        return false;
    keep_shard(&job->queries, setup);
    return true;
}

uint64_t wm_query_id(const wm_job *job, const wm_query *query) {
    const char *name = job->data.actors.at[query->actor];
    uint64_t place = query->event - job->data.actor_start[query->actor];
    return XXH3_64bits_withSeed(name, strlen(name),
                                wm_mix(place << 4 | job->setup.task << 2 | job->setup.split));
}

int32_t wm_query_history(const wm_job *job, const wm_query *query) {
    const wm_dataset *data = &job->data;
    if (job->setup.task == WM_LINK)
        return wm_sparse_length(data->sequences, query->sequence);
    int32_t first = data->actor_start[query->actor], count = query->event - first;
    for (int32_t e = first; job->setup.task == WM_SET && e < query->event; e++)
        count -= !wm_query_sees(job, e);
    return count;
}
