/* Settles the options against the dataset and the model. */
#include "rank/job.h"

#include "base/progress.h"
#include "data/align.h"
#include "model/predictor.h"

enum { LONG_HISTORY = 2048 };

static bool parse_shard(const char *text, wm_setup *setup, GError **error) {
    g_auto(GStrv) parts = g_strsplit(text ? text : "1/1", "/", -1);
    guint64 shard, shards;
    if (g_strv_length(parts) != 2 ||
        !g_ascii_string_to_unsigned(parts[1], 10, 1, WM_MOST_SHARDS, &shards, NULL) ||
        !g_ascii_string_to_unsigned(parts[0], 10, 1, shards, &shard, NULL))
        return wm_fail_usage(error, "--shard takes I/N with I from 1 to N, such as 2/8, not '%s'",
                             text);
    setup->shard = (int32_t)shard;
    setup->shards = (int32_t)shards;
    return true;
}

static bool check_model(const wm_job *job, GError **error) {
    const wm_rank_options *options = job->options;
    const wm_model *model = job->model;
    if (model->domain != job->data.domain)
        return wm_fail(error, "the model was trained on %s, but the dataset holds %s",
                       wm_domain_name(model->domain), wm_domain_name(job->data.domain));
    if (options->task >= 0 && options->task != (int)model->task)
        return wm_fail_usage(error, "the model was trained for another task; see seqtrain --task");
    if (options->protocol >= 0 && options->protocol != (int)model->protocol)
        return wm_fail_usage(error,
                             "the model was trained for another protocol; see seqtrain --protocol");
    bool has_moments = model->type->predictor && model->protocol == WM_REPLAY;
    if ((options->known_time || (options->at && !has_moments)) && !model->known_time)
        return wm_fail_usage(error, "--%s needs a model trained with seqtrain --known-time",
                             options->known_time ? "known-time" : "at");
    if (wm_rank_lists_features(options->format) &&
        !(model->type->predictor && model->type->predictor->features))
        return wm_fail_usage(error, "%s has no features to list; blend has", model->type->name);
    if (options->explain && !(model->type->traits & WM_EXPLAINS))
        return wm_fail_usage(error, "%s cannot explain its answers; blend can", model->type->name);
    return true;
}

static bool has_truths(const wm_job *job) {
    if (job->setup.task == WM_LINK)
        return !job->data.anonymous;
    return job->setup.task == WM_NEXT ? job->setup.kind != WM_FUTURE : job->data.is_split;
}

static bool check_question(const wm_job *job, GError **error) {
    const wm_rank_options *options = job->options;
    const wm_setup *setup = &job->setup;
    if (setup->task != WM_NEXT && setup->domain == WM_CASCADES)
        return wm_fail_usage(error, "the only task on cascades is next");
    if (setup->task != WM_NEXT && options->kind >= 0)
        return wm_fail_usage(error, "--queries is for the task next, not %s",
                             wm_task_name(setup->task));
    if (setup->task == WM_LINK && (options->exclude_seen || options->include_seen))
        return wm_fail_usage(error, "the task link ranks users, so no venue can be excluded");
    if (setup->task != WM_LINK && options->unknown > 0)
        return wm_fail_usage(error, "--unknown is for the task link");
    if (options->at && setup->kind != WM_FUTURE)
        return wm_fail_usage(error, "--at goes with --queries future");
    if (options->split >= 0 && !job->data.is_split)
        return wm_fail(error, "--split was given, but the dataset is not split");
    if (options->format == WM_RANK_QRELS && !has_truths(job))
        return wm_fail(error, "these queries have no truths for --format qrels; split the data");
    if (!wm_check_order(&job->data, setup->task, error))
        return false;
    if (setup->task == WM_LINK && !job->data.has_trips)
        return wm_fail(error, "the task link needs trips, so a time or a trip column");
    if (options->protocol == WM_REPLAY && setup->protocol != WM_REPLAY)
        return wm_fail(error, "--protocol replay needs a table with times, for the task 'next'");
    return true;
}

static void settle_question(wm_job *job, const wm_model *model) {
    const wm_rank_options *options = job->options;
    wm_setup *setup = &job->setup;
    setup->task = options->task >= 0 ? (wm_task)options->task : model ? model->task : WM_NEXT;
    setup->domain = job->data.domain;
    if (setup->task == WM_NEXT && options->kind >= 0)
        setup->kind = options->kind;
    else if (setup->task == WM_NEXT && (!job->data.is_split || (options->at && options->split < 0)))
        setup->kind = WM_FUTURE;
    if (job->data.is_split && setup->kind != WM_FUTURE)
        setup->split = options->split == 0 ? WM_VALID : WM_TEST;
    setup->exclude_seen =
        options->exclude_seen ||
        (!options->include_seen && wm_excludes_seen_by_default(&job->data, setup->task));
    setup->known_time = options->known_time || (model && model->known_time && !options->import);
    setup->some_actors = options->actors.count > 0;
}

static void settle_scope(wm_job *job, const wm_model *model) {
    wm_setup *setup = &job->setup;
    setup->protocol = job->options->protocol >= 0 ? (wm_protocol)job->options->protocol
                      : model                     ? model->protocol
                                                  : wm_default_protocol(&job->data);
    if (setup->task == WM_NEXT && !job->data.time)
        setup->protocol = WM_FROZEN;
    bool future = setup->task != WM_LINK && !has_truths(job);
    job->scope = (wm_scope){setup->protocol, setup->task, setup->split,
                            future ? WM_ASKS_FUTURE : WM_ASKS_HELD_OUT,
                            job->model && wm_model_holds_only_counts(job->model)};
}

/* Training is the model's or, where that is not known, the dataset's. */
static double find_overlap(const wm_job *job) {
    const wm_dataset *data = &job->data;
    if (!data->time)
        return NAN;
    if (job->scope.asks == WM_ASKS_FUTURE)
        return 0;
    double end = job->model ? job->model->trained_until : NAN;
    if (isnan(end) && !data->is_split)
        return NAN;
    end = isnan(end) ? wm_dataset_training_end(data) : end;
    int32_t asked = 0, early = 0;
    WM_SHARED_FOR (e, data->event_count, reduction(+ : asked, early)) {
        asked += data->split[e] == job->setup.split;
        early += data->split[e] == job->setup.split && data->time[e] < end;
    }
    return (double)early / MAX(asked, 1);
}

static char *recipe_of(const wm_settings *options) {
    GString *recipe = g_string_new(NULL);
    for (int i = 0; i < options->count; i++)
        if (!g_str_equal(options->at[i].name, "seed"))
            g_string_append_printf(recipe, "%s%s=%s", recipe->len ? " " : "", options->at[i].name,
                                   wm_settings_get(options, options->at[i].name));
    return g_string_free(recipe, FALSE);
}

static void describe_answerer(wm_job *job) {
    const wm_model *model = job->model;
    wm_setup *setup = &job->setup;
    const char *seed = model ? wm_settings_get(&model->section->options, "seed") : NULL;
    gint64 number = -1;
    if (seed)
        g_ascii_string_to_signed(seed, 10, 0, INT32_MAX, &number, NULL);
    setup->seed = (int32_t)number;
    setup->model = model ? model->type->name : "imported";
    setup->name = job->options->name ? job->options->name : setup->model;
    setup->recipe = job->recipe = model ? recipe_of(&model->section->options) : g_strdup("");
    setup->probabilities = model != NULL;
    if (model && setup->kind != WM_FUTURE)
        setup->trained = wm_model_trained_on(model, &job->data, setup->split);
}

/* For link, users whom the log gains from the table are candidates after the model's. Then come all
 * the dataset's users, so that an unknown truth has a name. */
static void name_users(wm_job *job) {
    wm_dataset *data = &job->data;
    wm_keeper *kept = &data->section->kept;
    wm_names known = job->model->actors;
    int32_t own = data->anonymous ? 0 : data->actors.count, count = known.count;
    const char **names = wm_keep_new(kept, const char *, (size_t)count + own + own);
    int32_t *number = wm_keep(kept, wm_copy(data->known_actor, data->actors.count, sizeof *number));
    memcpy(names, known.at, count * sizeof *names);
    int splits = job->model->type->predictor ? wm_visible_splits(job->scope) : 0;
    for (int32_t e = 0; own && e < data->event_count; e++)
        if (data->split[e] < splits && number[data->actor[e]] < 0)
            names[number[data->actor[e]] = count++] = data->actors.at[data->actor[e]];
    memcpy(names + count, data->actors.at, own * sizeof *names);
    data->known_actor = number;
    job->classes = (wm_names){count + own, names};
    job->setup.candidates = count;
}

static void name_classes(wm_job *job) {
    job->classes = job->setup.task == WM_LINK ? job->data.actors : job->data.items.names;
    job->setup.candidates = job->classes.count;
    if (job->setup.task == WM_LINK && job->model)
        name_users(job);
}

static void note_unknown_ids(const wm_job *job, int32_t own_items) {
    const wm_dataset *data = &job->data;
    int32_t items = data->items.names.count - data->known_items, events = 0, users = 0;
    for (int32_t e = 0; items && e < data->event_count; e++)
        events += data->item[e] >= data->known_items;
    if (items)
        wm_note("%d of %d %ss are unknown to the model (%d of %d events)", items, own_items,
                wm_item_word(data), events, data->event_count);
    if (data->anonymous)
        return;
    int32_t trained = data->known_items, shared = own_items - items;
    if (data->domain == WM_CHECKINS) {
        for (int32_t a = 0; a < data->actors.count; a++)
            users += data->known_actor[a] < 0;
        trained = job->model->actors.count;
        shared = data->actors.count - users;
    }
    if (users)
        wm_note("%d of %d users are unknown to the model", users, data->actors.count);
    if (shared < trained)
        wm_note("the table lacks %d of the model's %d users, who still count; to erase them, train "
                "again without them",
                trained - shared, trained);
}

static void note_risks(const wm_job *job) {
    const wm_setup *setup = &job->setup;
    if (setup->known_time && !job->data.time)
        wm_note("the model expects each query's time, but the dataset has no times");
    else if (setup->known_time && !job->options->at && setup->kind == WM_FUTURE)
        wm_note("the model expects each query's time; --at gives it");
    if (job->model && job->model->protocol != setup->protocol)
        wm_note("the dataset has no times to replay, so the protocol is frozen");
    if (setup->trained && setup->split != WM_TRAIN)
        wm_note("the model was trained on %d of the %s events", setup->trained,
                wm_setup_split(setup));
}

bool wm_job_plan(wm_job *job, const wm_rank_options *options, const wm_dataset *data,
                 const wm_model *model, GError **error) {
    *job = (wm_job){options, wm_rank_needs_model(options) ? model : NULL, *data};
    wm_setup *setup = &job->setup;
    settle_question(job, model);
    settle_scope(job, model);
    if (!parse_shard(options->shard, setup, error) || (job->model && !check_model(job, error)) ||
        !check_question(job, error))
        return false;
    if (job->model) {
        job->data = wm_dataset_align(data, job->model->actors, &job->model->items);
        note_unknown_ids(job, data->items.names.count);
    }
    describe_answerer(job);
    setup->overlap = find_overlap(job);
    name_classes(job);
    setup->top = MIN(options->top, setup->candidates);
    bool table = wm_rank_is_table(options->format);
    if (!wm_job_choose_queries(job, error) || (table && !wm_job_choose_offers(job, error)))
        return false;
    note_risks(job);
    job->rules = (wm_rules){.data = &job->data,
                            .task = setup->task,
                            .split = setup->split,
                            .users = setup->candidates,
                            .exclude_seen = setup->exclude_seen,
                            .without_truths = table,
                            .last_seen = MAX(wm_visible_splits(job->scope) - 1, WM_TRAIN),
                            .top = setup->top,
                            .explain = options->explain,
                            .least_people = options->min_visitors,
                            .features = options->format == WM_RANK_FEATURES,
                            .allowed = job->allowed,
                            .allowed_if_seen = job->allowed_if_seen};
    /* Only `each` asks about one actor often enough, and an export must list what is excluded. */
    if (setup->task == WM_NEXT && setup->kind == WM_EACH && options->format != WM_RANK_QUERIES)
        job->rules.fold_from = LONG_HISTORY;
    return true;
}

void wm_job_clear(wm_job *job) {
    free(job->queries.at);
    g_free(job->recipe);
    free(job->allowed);
    free(job->allowed_if_seen);
}
