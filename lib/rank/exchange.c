/* Formats for other people's programs: trec_eval's run and relevance files, and the queries. */
#include "rank/job.h"

#include "base/lines.h"
#include "base/text.h"

typedef struct {
    wm_sink sink;
    const wm_job *job;
    FILE *file;
} exchange;

/* One request on its way out. */
typedef struct {
    const wm_job *job;
    const wm_request *request;
    wm_sparse answers; /* for a run */
} page;

/* TREC's fields are divided by white space and have no quoting. */
static void append_word(GString *out, const char *text) {
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        if (*c <= ' ' || *c == '%')
            g_string_append_printf(out, "%%%02X", *c);
        else
            g_string_append_c(out, (char)*c);
}

/* trec_eval sorts by score and breaks ties its own way, so scores count down to 1. */
static void compose_run(const void *self, size_t q, GString *out) {
    const page *p = self;
    uint64_t id = wm_query_id(p->job, &p->request->queries[q]);
    for (int32_t i = 0; i < wm_sparse_length(p->answers, q); i++) {
        wm_append_query_id(out, id);
        g_string_append(out, " Q0 ");
        append_word(out, p->job->classes.at[wm_sparse_row(p->answers, q)[i]]);
        wm_append_int(g_string_append_c(out, ' '), i + 1);
        wm_append_int(g_string_append_c(out, ' '), p->request->top - i);
        append_word(g_string_append_c(out, ' '), p->job->setup.name);
        g_string_append_c(out, '\n');
    }
}

static void compose_relevance(const void *self, size_t q, GString *out) {
    const page *p = self;
    wm_sparse truths = p->request->truths;
    for (int32_t i = truths.start[q]; i < truths.start[q + 1]; i++) {
        wm_append_query_id(out, wm_query_id(p->job, &p->request->queries[q]));
        g_string_append(out, " 0 ");
        append_word(out, p->job->classes.at[truths.index[i]]);
        g_string_append(out, " 1\n");
    }
}

/* The latest events that the query sees, at most --history of them. The caller frees them. */
static int32_t *visible_events(const wm_job *job, const wm_query *query, int32_t *count) {
    int32_t all = wm_query_history(job, query);
    *count = job->options->history ? MIN(all, job->options->history) : all;
    if (job->setup.task == WM_LINK)
        return wm_copy(wm_sparse_row(job->data.sequences, query->sequence) + all - *count, *count,
                       sizeof(int32_t));
    int32_t *events = wm_new(int32_t, *count);
    for (int32_t e = query->event - 1, left = *count; left > 0; e--)
        if (wm_query_sees(job, e))
            events[--left] = e;
    return events;
}

static void end_list(GString *out) {
    if (out->str[out->len - 1] == ',')
        g_string_truncate(out, out->len - 1);
    g_string_append_c(out, ']');
}

static void append_history(const wm_job *job, const wm_query *query, GString *out) {
    const wm_dataset *data = &job->data;
    int32_t count;
    g_autofree int32_t *events = visible_events(job, query, &count);
    g_string_append(out, ",\"history\":[");
    for (int32_t i = 0; i < count; i++, g_string_append_c(out, ','))
        wm_append_json(out, data->items.names.at[data->item[events[i]]]);
    end_list(out);
    if (!data->time)
        return;
    g_string_append(out, ",\"times\":[");
    for (int32_t i = 0; i < count; i++, g_string_append_c(out, ','))
        wm_append_real(out, data->time[events[i]], 13);
    end_list(out);
    g_string_append(out, ",\"offsets\":[");
    for (int32_t i = 0; i < count; i++, g_string_append_c(out, ','))
        wm_append_int(out, data->offset[events[i]]);
    end_list(out);
}

static void append_classes(const wm_job *job, const char *key, wm_sparse lists, int32_t q,
                           GString *out) {
    wm_append_cell_start(out, WM_IN_JSON, key, false);
    g_string_append_c(out, '[');
    for (int32_t i = lists.start[q]; i < lists.start[q + 1]; i++, g_string_append_c(out, ','))
        wm_append_json(out, job->classes.at[lists.index[i]]);
    end_list(out);
}

static void compose_query(const void *self, size_t q, GString *out) {
    const wm_job *job = ((const page *)self)->job;
    const wm_request *request = ((const page *)self)->request;
    const wm_query *query = &request->queries[q];
    wm_append_query_id(g_string_append(out, "{\"query\":\""), wm_query_id(job, query));
    g_string_append_c(out, '"');
    if (job->setup.task != WM_LINK) {
        wm_append_cell_start(out, WM_IN_JSON, wm_setup_actor(&job->setup), false);
        wm_append_json(out, job->data.actors.at[query->actor]);
    }
    if (!isnan(query->time))
        g_string_append_printf(out, ",\"time\":%.13g,\"offset\":%d", query->time, query->offset);
    append_history(job, query, out);
    append_classes(job, "excluded", request->flipped, q, out);
    append_classes(job, "truth", request->truths, q, out);
    g_string_append(out, "}\n");
}

static void write_page(wm_sink *sink, const wm_request *request) {
    enum { CELLS_A_LINE = 6, CELLS_A_QUERY = 1024 /* a history can be long */ };
    const exchange *self = (exchange *)sink;
    wm_rank_format format = self->job->options->format;
    page p = {self->job, request};
    if (format == WM_RANK_TREC) {
        g_auto(wm_placing) placed = wm_place_truths(request);
        p.answers = placed.answers;
        wm_write_lines(self->file, request->count, (size_t)request->top * CELLS_A_LINE, compose_run,
                       &p);
    } else if (format == WM_RANK_QRELS) {
        wm_write_lines(self->file, request->count, CELLS_A_LINE, compose_relevance, &p);
    } else {
        wm_write_lines(self->file, request->count, CELLS_A_QUERY, compose_query, &p);
    }
}

static void close_exchange(wm_sink *sink, bool whole G_GNUC_UNUSED) {
    g_free(sink);
}

wm_sink *wm_exchange_sink(const wm_job *job, FILE *file) {
    exchange *self = g_new(exchange, 1);
    *self = (exchange){{write_page, close_exchange}, job, file};
    return &self->sink;
}
