/* Answer tables for people: a row for each answer, as TSV, CSV, JSON Lines or GeoJSON. */
#include "model/rank/job.h"

#include "base/progress.h"
#include "base/text.h"

#include <errno.h>

enum { SCORE_DIGITS = 6, DEGREE_DIGITS = 10, ROWS_AT_ONCE = 8192 };

typedef struct {
    wm_sink sink;
    const wm_job *job;
    FILE *file;
    wm_rank_format format;
    wm_notation notation;
    GString *text, *query_cells;
    bool heading; /* cells give their column's name, so that header and rows cannot disagree */
    bool started;
    int write_error; /* errno, which each thread has its own of */
    int64_t without_offer, nobody;
} table;

typedef struct {
    int32_t rank, class; /* the class is -1 for "nobody known" */
    float score;
    const char *reason;
} answer;

static bool is_json(const table *t) {
    return t->notation == WM_IN_JSON;
}

/* True if the value should follow. */
static bool start_cell(const table *t, GString *out, const char *name) {
    wm_append_cell_start(out, t->notation, name, out == t->query_cells && !out->len);
    if (t->heading)
        g_string_append(out, name);
    return !t->heading;
}

static void text_cell(const table *t, GString *out, const char *name, const char *text) {
    if (start_cell(t, out, name))
        wm_append_text_cell(out, t->notation, text);
}

static void int_cell(const table *t, GString *out, const char *name, int32_t value) {
    if (start_cell(t, out, name))
        wm_append_int(out, value);
}

static void real_cell(const table *t, GString *out, const char *name, double value, int digits) {
    if (start_cell(t, out, name))
        wm_append_real_cell(out, t->notation, value, digits);
}

static void trip_cell(const table *t, const wm_query *query) {
    const wm_dataset *data = &t->job->data;
    char number[16];
    g_snprintf(number, sizeof number, "%d",
               query->sequence - data->sequence[data->actor_start[query->actor]] + 1);
    text_cell(t, t->query_cells, "trip",
              data->trip_names.count ? data->trip_names.at[query->sequence] : number);
}

/* The cells that all of a query's rows begin with. */
static void describe_query(const table *t, const wm_query *query) {
    const wm_dataset *data = &t->job->data;
    const wm_protocol *protocol = &t->job->protocol;
    GString *out = g_string_truncate(t->query_cells, 0);
    bool link = protocol->task == WM_LINK;
    bool has_event = protocol->task == WM_NEXT && protocol->kind != WM_FUTURE;
    if (protocol->split != WM_TRAIN || has_event) {
        g_autoptr(GString) id = g_string_new(NULL);
        wm_append_query_id(id, wm_query_id(t->job, query));
        text_cell(t, out, "query", id->str);
    }
    const char *actor = link ? "owner" : wm_protocol_actor(protocol);
    text_cell(t, out, data->anonymous ? "trip" : actor, data->actors.at[query->actor]);
    if (link && !data->anonymous)
        trip_cell(t, query);
    if (has_event)
        int_cell(t, out, "event", query->event - data->actor_start[query->actor] + 1);
}

static void describe_venue(const table *t, int32_t venue) {
    const wm_catalogue *items = &t->job->data.items;
    if (items->category)
        text_cell(t, t->text, "category",
                  items->category[venue] < 0 ? NULL : items->categories.at[items->category[venue]]);
    if (items->lat && t->format != WM_RANK_GEOJSON) {
        real_cell(t, t->text, "lat", items->lat[venue], DEGREE_DIGITS);
        real_cell(t, t->text, "lon", items->lon[venue], DEGREE_DIGITS);
    }
}

static void start_feature(const table *t, int32_t venue) {
    const wm_catalogue *items = &t->job->data.items;
    g_string_append(t->text, ",\n{\"type\":\"Feature\",\"geometry\":");
    if (wm_has_position(items, venue)) {
        g_string_append(t->text, "{\"type\":\"Point\",\"coordinates\":[");
        wm_append_real(t->text, items->lon[venue], DEGREE_DIGITS);
        g_string_append_c(t->text, ',');
        wm_append_real(t->text, items->lat[venue], DEGREE_DIGITS);
        g_string_append(t->text, "]}");
    } else {
        g_string_append(t->text, "null");
    }
    g_string_append(t->text, ",\"properties\":");
}

static void add_row(const table *t, answer a) {
    const wm_job *job = t->job;
    if (t->format == WM_RANK_GEOJSON)
        start_feature(t, a.class);
    if (is_json(t))
        g_string_append_c(t->text, '{');
    g_string_append_len(t->text, t->query_cells->str, (gssize)t->query_cells->len);
    int_cell(t, t->text, "rank", a.rank);
    const char *nobody = is_json(t) ? NULL : "nobody known";
    text_cell(t, t->text, wm_protocol_class(&job->protocol),
              a.class < 0 ? nobody : job->classes.at[a.class]);
    real_cell(t, t->text, "score", a.score, SCORE_DIGITS);
    if (job->allowed)
        describe_venue(t, a.class);
    if (job->options->explain)
        text_cell(t, t->text, "why", a.reason);
    g_string_append(t->text, t->format == WM_RANK_GEOJSON ? "}}" : is_json(t) ? "}\n" : "\n");
}

static void add_answers(table *t, const wm_request *request, int32_t q) {
    size_t first = (size_t)q * request->top;
    const int32_t *best = request->best + first;
    const float *score = request->best_score + first;
    double least = t->job->options->unknown;
    /* Popularity is no evidence of whose trip it is, however large a share one user has. */
    if (least > 0 && (request->unanswered[q] || !(score[0] >= least))) {
        add_row(t, (answer){1, -1, score[0], NULL});
        t->nobody++;
        return;
    }
    t->without_offer += best[0] < 0;
    for (int32_t i = 0; i < request->top && best[i] >= 0; i++) {
        const char *reason = request->explain ? request->reasons[first + i] : NULL;
        if (request->unanswered[q])
            reason = "popular; nothing is known of this query";
        add_row(t, (answer){i + 1, best[i], score[i], reason});
    }
}

/* Writes what a thread's copy of the table has gathered, and frees that. */
static void collect(table *t, table *part) {
    size_t comma = t->format == WM_RANK_GEOJSON && !t->started && part->text->len;
    size_t length = part->text->len - comma;
    if (fwrite(part->text->str + comma, 1, length, t->file) < length)
        t->write_error = errno;
    t->started |= part->text->len > 0;
    t->without_offer += part->without_offer;
    t->nobody += part->nobody;
    g_string_free(part->text, TRUE);
    g_string_free(part->query_cells, TRUE);
}

static table part_of(const table *t) {
    return (table){
        .job = t->job, .format = t->format, t->notation, g_string_new(NULL), g_string_new(NULL)};
}

static void write_rows(wm_sink *sink, const wm_request *request) {
    table *t = (table *)sink;
    int32_t step = ROWS_AT_ONCE / request->top + 1;
#pragma omp parallel for ordered schedule(dynamic)
    for (int32_t first = 0; first < request->count; first += step) {
        table part = part_of(t);
        for (int32_t q = first; q < MIN(first + step, request->count); q++) {
            describe_query(&part, &request->queries[q]);
            add_answers(&part, request, q);
        }
#pragma omp ordered
        collect(t, &part);
    }
    errno = t->write_error;
}

static void close_table(wm_sink *sink, bool whole) {
    table *t = (table *)sink;
    if (whole && t->format == WM_RANK_GEOJSON)
        fputs("\n]}\n", t->file);
    if (whole && t->without_offer)
        wm_note("%" G_GINT64_FORMAT " queries have nothing left to offer", t->without_offer);
    if (whole && t->nobody)
        wm_note("%" G_GINT64_FORMAT " trips are of nobody known", t->nobody);
    g_free(t);
}

wm_sink *wm_table_sink(const wm_job *job, FILE *file) {
    table *t = g_new(table, 1);
    *t = (table){{write_rows, close_table}, job, file, job->options->format};
    t->notation = t->format == WM_RANK_TSV   ? WM_IN_TSV
                  : t->format == WM_RANK_CSV ? WM_IN_CSV
                                             : WM_IN_JSON;
    if (t->format == WM_RANK_GEOJSON)
        fputs("{\"type\":\"FeatureCollection\",\"features\":[", file);
    if (!is_json(t)) {
        table header = part_of(t);
        header.heading = true;
        describe_query(&header, &(wm_query){0});
        add_row(&header, (answer){0});
        collect(t, &header);
    }
    return &t->sink;
}
