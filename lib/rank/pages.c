/* Writes answers as the pages of a ranking section. */
#include "rank/job.h"

#include "base/random.h"
#include "stream/writer.h"

#include <xxhash.h>

typedef struct {
    wm_sink sink;
    const wm_job *job;
    wm_section *section;
    wm_writer *writer;
    int32_t *popularity; /* in this dataset, so that all models' queries fall in the same groups */
    bool *revisit;       /* [events] */
} ranking_sink;

static bool *find_revisits(const wm_dataset *data) {
    bool *revisit = wm_new(bool, data->event_count);
    g_autofree int32_t *latest = wm_new(int32_t, data->items.names.count);
    for (int32_t e = 0; e < data->event_count; e++) {
        revisit[e] = latest[data->item[e]] == data->actor[e] + 1;
        latest[data->item[e]] = data->actor[e] + 1;
    }
    return revisit;
}

static int32_t truth_popularity(const ranking_sink *self, const wm_request *request, int32_t q) {
    if (self->job->setup.task == WM_LINK)
        return self->popularity[request->queries[q].actor];
    int64_t sum = 0, count = wm_sparse_length(request->truths, q);
    for (int32_t i = 0; i < count; i++)
        sum += self->popularity[wm_sparse_row(request->truths, q)[i]];
    return (int32_t)(count ? sum / count : 0);
}

/* By name, since class numbers differ from model to model. */
static uint64_t hash_truths(const wm_job *job, const wm_request *request, int32_t q) {
    uint64_t sum = 0;
    for (int32_t i = request->truths.start[q]; i < request->truths.start[q + 1]; i++) {
        const char *name = job->classes.at[request->truths.index[i]];
        sum += XXH3_64bits(name, strlen(name));
    }
    return sum;
}

static void write_page(wm_sink *sink, const wm_request *request) {
    const ranking_sink *self = (ranking_sink *)sink;
    const wm_job *job = self->job;
    int32_t count = request->count;
    g_autofree uint64_t *id = wm_new(uint64_t, count);
    g_autofree int32_t *actor = wm_new(int32_t, count);
    g_autofree int32_t *history = wm_new(int32_t, count);
    g_autofree int32_t *popularity = wm_new(int32_t, count);
    g_autofree uint8_t *hour = wm_new(uint8_t, count);
    g_autofree uint8_t *flags = wm_new(uint8_t, count);
    uint64_t checksum = 0;
#pragma omp parallel for reduction(+ : checksum) if (count > 1024)
    for (int32_t q = 0; q < count; q++) {
        const wm_query *query = &request->queries[q];
        bool has_event = query->sequence >= 0;
        id[q] = wm_query_id(job, query);
        actor[q] = query->actor;
        history[q] = wm_query_history(job, query);
        popularity[q] = truth_popularity(self, request, q);
        hour[q] = has_event && job->data.time
                      ? (uint8_t)wm_hour_of_day(wm_local_time(&job->data, query->event))
                      : WM_NO_HOUR;
        flags[q] = (has_event && self->revisit && self->revisit[query->event] ? WM_REVISIT : 0) |
                   (request->unanswered[q] ? WM_BY_POPULARITY : 0);
        checksum += wm_mix(wm_mix(id[q] + query->actor) + hash_truths(job, request, q));
    }
    g_auto(wm_placing) placed = wm_place_truths(request);
    wm_put_ranking_page(self->section,
                        &(wm_ranking_page){count, checksum, id, actor, history, popularity, hour,
                                           flags, placed.answers, placed.truths, placed.rank});
    wm_writer_page(self->writer);
}

static void close_ranking(wm_sink *sink, bool whole) {
    ranking_sink *self = (ranking_sink *)sink;
    if (whole)
        wm_writer_finish(self->writer);
    wm_writer_free(self->writer);
    free(self->popularity);
    free(self->revisit);
    g_free(self);
}

wm_sink *wm_ranking_sink(const wm_job *job, wm_section *ranking, FILE *file) {
    wm_section_add_parent(ranking, job->data.section);
    if (job->model)
        wm_section_add_parent(ranking, job->model->section);
    ranking_sink *self = g_new(ranking_sink, 1);
    *self = (ranking_sink){{write_page, close_ranking},
                           job,
                           ranking,
                           wm_writer_start(ranking, file),
                           wm_popularity_counts(&job->data, job->setup.task),
                           job->setup.task == WM_NEXT ? find_revisits(&job->data) : NULL};
    wm_put_setup(ranking, &job->setup);
    wm_writer_page(self->writer);
    wm_put_ranking_names(ranking, &(wm_ranking_names){job->data.actors, job->classes});
    wm_writer_page(self->writer);
    return &self->sink;
}
