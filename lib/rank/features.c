/* blend's lists with their features, as TSV, for anyone who would try another scorer. */
#include "rank/job.h"

#include "base/lines.h"
#include "base/text.h"
#include "model/blend/task.h"

enum { DIGITS = 7 };

typedef struct {
    wm_sink sink;
    const wm_job *job;
    FILE *file;
    const wm_blend_task *task;
    int32_t count, *columns; /* the model's features, as places in the task's table */
    const wm_request *request;
} feature_sink;

static bool names_it(wm_names names, const char *name) {
    for (int32_t i = 0; i < names.count; i++)
        if (g_str_equal(names.at[i], name))
            return true;
    return false;
}

/* `is_rest` is left out with the row that it marks. */
static feature_sink choose_columns(const wm_job *job) {
    const wm_blend_task *task = wm_blend_task_for(job->setup.task, job->setup.domain);
    wm_names query = wm_get_strings(job->model->section, "features/query/names");
    wm_names candidate = wm_get_strings(job->model->section, "features/candidate/names");
    feature_sink self = {.job = job, .task = task, .columns = wm_new(int32_t, task->width)};
    for (int32_t c = 0; c < task->width; c++) {
        const char *name = task->features[c].name;
        if ((names_it(query, name) || names_it(candidate, name)) && !g_str_equal(name, "is_rest"))
            self.columns[self.count++] = c;
    }
    return self;
}

static void compose_list(const void *context, size_t q, GString *out) {
    const feature_sink *self = context;
    const wm_job *job = self->job;
    const wm_query *query = &self->request->queries[q];
    wm_feature_list list = self->request->features[q];
    for (int32_t i = 0; i < list.count; i++) {
        wm_append_query_id(out, wm_query_id(job, query));
        wm_append_tsv(g_string_append_c(out, '\t'), job->data.actors.at[query->actor]);
        wm_append_tsv(g_string_append_c(out, '\t'), job->classes.at[list.candidates[i].id]);
        wm_append_int(g_string_append_c(out, '\t'),
                      wm_request_is_truth(self->request, (int32_t)q, list.candidates[i].id));
        wm_append_real(g_string_append_c(out, '\t'), list.candidates[i].score, DIGITS);
        for (int32_t c = 0; c < self->count; c++)
            wm_append_real(g_string_append_c(out, '\t'),
                           list.values[(size_t)i * self->task->width + self->columns[c]], DIGITS);
        g_string_append_c(out, '\n');
    }
}

static void write_lists(wm_sink *sink, const wm_request *request) {
    feature_sink *self = (feature_sink *)sink;
    self->request = request;
    wm_write_lines(self->file, request->count, (size_t)self->task->list_length * self->count,
                   compose_list, self);
}

static void close_lists(wm_sink *sink, bool whole G_GNUC_UNUSED) {
    free(((feature_sink *)sink)->columns);
    free(sink);
}

wm_sink *wm_feature_sink(const wm_job *job, FILE *file) {
    feature_sink self = choose_columns(job);
    self.sink = (wm_sink){write_lists, close_lists};
    self.file = file;
    const char *actor = job->data.anonymous          ? "trip"
                        : job->setup.task == WM_LINK ? "owner"
                                                     : wm_setup_actor(&job->setup);
    fprintf(file, "query\t%s\t%s\ttruth\tscore", actor, wm_setup_class(&job->setup));
    for (int32_t c = 0; c < self.count; c++)
        fprintf(file, "\t%s", self.task->features[self.columns[c]].name);
    fputc('\n', file);
    return wm_copy(&self, 1, sizeof self);
}

void wm_write_feature_names(const wm_job *job, FILE *file) {
    static const char *const COLUMNS[] = {WM_COLUMN_NAMES};
    feature_sink self = choose_columns(job);
    fputs("feature\tgroup\tneeds\tmeaning\n", file);
    for (int32_t c = 0; c < self.count; c++) {
        const wm_feature *feature = &self.task->features[self.columns[c]];
        fprintf(file, "%s\t%s\t", feature->name, feature->group);
        for (unsigned bit = 0; bit < G_N_ELEMENTS(COLUMNS); bit++)
            if (feature->needs >> bit & 1)
                fprintf(file, "%s%s", feature->needs & ((1U << bit) - 1) ? "," : "", COLUMNS[bit]);
        fprintf(file, "\t%s\n", feature->meaning);
    }
    free(self.columns);
}
