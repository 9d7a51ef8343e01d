#include "rank/job.h"

#include "base/progress.h"
#include "model/adapt.h"
#include "model/migrate.h"

enum { PAGE_QUERIES = 4096, PAGE_ENTRIES = 1 << 22 }; /* that a sink takes at a time */

/* Whoever answers: a model, an imported table, or for formats without answers nobody. */
typedef struct {
    void *scorer;
    wm_answerer *answer;
    void (*close)(void *scorer);
    const wm_backend *backend;
    wm_calibrator calibrator;
} source;

static bool open_source(source *from, const wm_job *job, GError **error) {
    const wm_model *model = job->model;
    if (model) {
        from->scorer = model->type->open(model, &job->data, job->scope, from->backend, error);
        from->answer = model->type->answer;
        from->close = model->type->close;
        from->calibrator = model->calibrator;
    } else if (job->options->import) {
        from->scorer = wm_import_open(job, error);
        from->answer = wm_import_answer;
        from->close = wm_import_close;
    }
    return from->scorer || !from->answer;
}

static void close_source(source *from) {
    if (from->scorer)
        from->close(from->scorer);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(source, close_source)

static bool ask(source *from, const wm_request *request, GError **error) {
    if (!from->answer)
        return true;
    wm_answer_calibrated(from->calibrator, from->answer, from->scorer, request);
    if (!wm_backend_check(from->backend, error))
        return false;
    int broken = 0;
    for (size_t i = 0; i < (size_t)request->count * request->top; i++)
        broken |= (request->best[i] >= 0) & !isfinite(request->best_score[i]);
    for (int32_t i = 0; i < request->truths.start[request->count]; i++)
        broken |= isnan(request->truth_score[i]);
    return !broken || wm_fail(error, "the model gives scores that are not numbers");
}

static wm_sink *open_sink(const wm_job *job, wm_section *ranking, FILE *file) {
    if (job->options->format == WM_RANK_MP)
        return wm_ranking_sink(job, ranking, file);
    if (job->options->format == WM_RANK_FEATURES)
        return wm_feature_sink(job, file);
    return wm_rank_is_table(job->options->format) ? wm_table_sink(job, file)
                                                  : wm_exchange_sink(job, file);
}

/* Answers come out in order of actor, so each request with moments of its own is a walk through the
 * log. Its size weighs the number of walks against the memory for its answers. */
static size_t pages_a_request(const wm_job *job) {
    enum { WALKS = 8, FEWEST = 16, MOST = 64 };
    if (!job->model || !job->model->type->predictor || !wm_scope_has_moments(job->scope) ||
        job->scope.asks == WM_ASKS_FUTURE || job->rules.features)
        return 1;
    return CLAMP(job->queries.count / PAGE_QUERIES / WALKS + 1, FEWEST, MOST);
}

static bool write_pages(wm_sink *sink, const wm_request *request, wm_output *output,
                        GError **error) {
    int32_t most = CLAMP(PAGE_ENTRIES / request->top, 1, PAGE_QUERIES);
    for (int32_t first = 0; first < request->count; first += most) {
        wm_request page = wm_request_part(request, first, MIN(most, request->count - first));
        sink->write(sink, &page);
        if (!wm_output_check(output, error))
            return false;
    }
    return true;
}

static bool answer_all(const wm_job *job, source *from, wm_sink *sink, wm_output *output,
                       GError **error) {
    g_autoptr(wm_batch) batch = wm_batch_new(&job->rules);
    size_t total = job->queries.count, skipped = 0, unanswered = 0, pages = pages_a_request(job);
    for (size_t done = 0; done < total; wm_batch_empty(batch)) {
        while (done < total && (size_t)wm_batch_count(batch) < pages * PAGE_QUERIES &&
               wm_batch_size(batch) < (pages + 3) / 4 * PAGE_ENTRIES &&
               wm_batch_takes(batch, job->queries.at[done]))
            skipped += !wm_batch_add(batch, job->queries.at[done++]);
        wm_request request = wm_batch_request(batch);
        if (!request.count)
            break;
        if (!ask(from, &request, error) || !write_pages(sink, &request, output, error))
            return false;
        for (int32_t q = 0; q < request.count; q++)
            unanswered += request.unanswered[q];
        wm_progress("ranking", (int64_t)done, (int64_t)total);
    }
    if (skipped == total && job->setup.shards == 1)
        return wm_fail(error, "there are no %s queries: no user has a new venue to find",
                       wm_setup_split(&job->setup));
    if (skipped)
        wm_note("skipped %zu of %zu users, who have no new venue to find", skipped, total);
    if (unanswered)
        wm_note("answered %zu of %zu queries by popularity, knowing nothing in them", unanswered,
                total - skipped);
    return true;
}

bool wm_rank(const wm_rank_options *options, const wm_dataset *data, const wm_model *model,
             const wm_backend *backend, wm_section *ranking, wm_output *output, GError **error) {
    g_autoptr(wm_section) migrated = NULL;
    g_autoptr(wm_section) adapted = NULL;
    wm_model current = model ? *model : (wm_model){0};
    wm_dataset table = *data;
    g_auto(wm_job) job = {0};
    g_auto(source) from = {.backend = backend};
    if (model && wm_rank_needs_model(options) &&
        !(wm_model_migrate(&current, &migrated, error) &&
          wm_model_adapt(&current, &table, &adapted, error)))
        return false;
    if (!wm_job_plan(&job, options, &table, model ? &current : NULL, error))
        return false;
    if (options->format == WM_RANK_FEATURE_NAMES) {
        wm_write_feature_names(&job, output->file);
        return true;
    }
    if (!open_source(&from, &job, error))
        return false;
    wm_sink *sink = open_sink(&job, ranking, output->file);
    bool whole = answer_all(&job, &from, sink, output, error);
    sink->close(sink, whole);
    return whole;
}
