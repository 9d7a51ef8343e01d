/* Answer tables for people: a row for each answer, as TSV, CSV, JSON Lines or GeoJSON. */
#include "rank/job.h"

#include "base/lines.h"
#include "base/progress.h"
#include "base/text.h"

enum { SCORE_DIGITS = 6, DEGREE_DIGITS = 10, CELLS_A_ROW = 8 };

typedef struct {
    const wm_job *job;
    wm_rank_format format;
    wm_notation notation;
    const wm_request *request;
    int32_t opening_query; /* whose first row is the file's first, or -1 */
    GString *text, *query_cells;
    bool heading; /* cells give their column's name, so that header and rows cannot disagree */
} table;

typedef struct {
    wm_sink sink;
    table table;
    FILE *file;
    bool started;
    int64_t without_offer, nobody;
} table_sink;

typedef struct {
    int32_t rank, class; /* the class is -1 for "nobody known" */
    float score;
    const char *reason;
    bool opens_file;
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
    const wm_setup *setup = &t->job->setup;
    GString *out = g_string_truncate(t->query_cells, 0);
    bool link = setup->task == WM_LINK;
    bool has_event = setup->task == WM_NEXT && setup->kind != WM_FUTURE;
    if (setup->split != WM_TRAIN || has_event) {
        g_autoptr(GString) id = g_string_new(NULL);
        wm_append_query_id(id, wm_query_id(t->job, query));
        text_cell(t, out, "query", id->str);
    }
    const char *actor = link ? "owner" : wm_setup_actor(setup);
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

static void start_feature(const table *t, int32_t venue, bool opens_file) {
    const wm_catalogue *items = &t->job->data.items;
    g_string_append(t->text, opens_file ? "\n" : ",\n");
    g_string_append(t->text, "{\"type\":\"Feature\",\"geometry\":");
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
        start_feature(t, a.class, a.opens_file);
    if (is_json(t))
        g_string_append_c(t->text, '{');
    g_string_append_len(t->text, t->query_cells->str, (gssize)t->query_cells->len);
    int_cell(t, t->text, "rank", a.rank);
    const char *nobody = is_json(t) ? NULL : "nobody known";
    text_cell(t, t->text, wm_setup_class(&job->setup),
              a.class < 0 ? nobody : job->classes.at[a.class]);
    real_cell(t, t->text, "score", a.score, SCORE_DIGITS);
    if (job->allowed)
        describe_venue(t, a.class);
    if (job->options->explain)
        text_cell(t, t->text, "why", a.reason);
    g_string_append(t->text, t->format == WM_RANK_GEOJSON ? "}}" : is_json(t) ? "}\n" : "\n");
}

/* Popularity is no evidence of whose trip it is, however large a share one user has. */
static bool is_nobodys(const table *t, size_t q) {
    double least = t->job->options->unknown;
    return least > 0 &&
           (t->request->unanswered[q] || !(t->request->best_score[q * t->request->top] >= least));
}

static void compose_answers(const void *self, size_t q, GString *out) {
    table t = *(const table *)self;
    const wm_request *request = t.request;
    g_autoptr(GString) query_cells = g_string_new(NULL);
    t.query_cells = query_cells;
    t.text = out;
    describe_query(&t, &request->queries[q]);
    size_t first = q * request->top;
    const int32_t *best = request->best + first;
    const float *score = request->best_score + first;
    if (is_nobodys(&t, q)) {
        add_row(&t, (answer){1, -1, score[0]});
        return;
    }
    for (int32_t i = 0; i < request->top && best[i] >= 0; i++) {
        const char *reason = request->explain ? request->reasons[first + i] : NULL;
        if (request->unanswered[q])
            reason = "by popularity; nothing is known of this query";
        add_row(&t,
                (answer){i + 1, best[i], score[i], reason, !i && (int32_t)q == t.opening_query});
    }
}

static void write_rows(wm_sink *sink, const wm_request *request) {
    table_sink *self = (table_sink *)sink;
    table *t = &self->table;
    t->request = request;
    t->opening_query = -1;
    for (int32_t q = 0; q < request->count; q++) {
        bool offers = request->best[(size_t)q * request->top] >= 0;
        self->nobody += is_nobodys(t, q);
        self->without_offer += !offers && !is_nobodys(t, q);
        t->opening_query = offers && !self->started ? q : t->opening_query;
        self->started |= offers;
    }
    wm_write_lines(self->file, request->count, (size_t)request->top * CELLS_A_ROW, compose_answers,
                   t);
}

static void close_table(wm_sink *sink, bool whole) {
    table_sink *self = (table_sink *)sink;
    if (whole && self->table.format == WM_RANK_GEOJSON)
        fputs("\n]}\n", self->file);
    if (whole && self->without_offer)
        wm_note("%" G_GINT64_FORMAT " queries have nothing left to offer", self->without_offer);
    if (whole && self->nobody)
        wm_note("%" G_GINT64_FORMAT " trips are of nobody known", self->nobody);
    g_free(self);
}

static void write_header(table t, FILE *file) {
    g_autoptr(GString) text = t.text = g_string_new(NULL);
    g_autoptr(GString) query_cells = g_string_new(NULL);
    t.query_cells = query_cells;
    t.heading = true;
    describe_query(&t, &(wm_query){0});
    add_row(&t, (answer){0});
    fputs(text->str, file);
}

wm_sink *wm_table_sink(const wm_job *job, FILE *file) {
    wm_rank_format format = job->options->format;
    table t = {job, format,
               format == WM_RANK_TSV   ? WM_IN_TSV
               : format == WM_RANK_CSV ? WM_IN_CSV
                                       : WM_IN_JSON};
    if (format == WM_RANK_GEOJSON)
        fputs("{\"type\":\"FeatureCollection\",\"features\":[", file);
    if (!is_json(&t))
        write_header(t, file);
    table_sink *self = g_new(table_sink, 1);
    *self = (table_sink){{write_rows, close_table}, t, file};
    return &self->sink;
}
