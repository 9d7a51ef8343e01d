/* Reads rankings page by page, and joins each shard to its run. */
#include "eval/run.h"

typedef struct {
    wm_runs *runs;
    const wm_eval_options *options;
    wm_stream *others;
} reading;

bool wm_same_parent(const wm_section *a, const wm_section *b, wm_kind kind) {
    return !g_strcmp0(wm_settings_get(&a->parents, WM_KINDS[kind].name),
                      wm_settings_get(&b->parents, WM_KINDS[kind].name));
}

static bool have_same_users(const wm_section *a, const wm_section *b) {
    const wm_setting *x = wm_settings_find(&a->options, "user");
    const wm_setting *y = wm_settings_find(&b->options, "user");
    bool same = x && y ? x->values->len == y->values->len : x == y;
    for (guint i = 0; same && x && i < x->values->len; i++)
        same = g_str_equal(x->values->pdata[i], y->values->pdata[i]);
    return same;
}

static bool is_shard_of(const wm_run *run, const wm_section *opening, const wm_setup *p) {
    const wm_setup *q = &run->setup;
    return p->shards > 1 && p->shards == q->shards && g_str_equal(p->name, q->name) &&
           p->task == q->task && p->split == q->split && p->kind == q->kind &&
           p->exclude_seen == q->exclude_seen && p->top == q->top && p->protocol == q->protocol &&
           wm_same_parent(run->opening, opening, WM_DATASET) &&
           wm_same_parent(run->opening, opening, WM_MODEL) &&
           have_same_users(run->opening, opening);
}

static bool next_page(wm_reader *reader, wm_section *section, GError **error) {
    if (wm_section_ended(section))
        return wm_fail(error, "the ranking is malformed: it ends before its queries");
    return wm_reader_page(reader, section, error);
}

/* Reads the setup into `*opening`, which a new run takes over, and the names into `page`. */
static wm_run *open_shard(const reading *r, wm_reader *reader, wm_section **opening,
                          wm_section *page, GError **error) {
    wm_setup setup;
    wm_ranking_names names;
    if (!next_page(reader, *opening, error) || !wm_get_setup(*opening, &setup, error))
        return NULL;
    g_strlcpy(page->digest, (*opening)->digest, sizeof page->digest);
    if (!next_page(reader, page, error) || !wm_get_ranking_names(page, &setup, &names, error))
        return NULL;
    wm_run *run = NULL;
    for (size_t i = 0; i < r->runs->count && !run; i++)
        if (is_shard_of(r->runs->at[i], *opening, &setup))
            run = r->runs->at[i];
    if (!run) {
        run = wm_run_new(g_steal_pointer(opening), &setup, &names, r->options);
        wm_push(r->runs, run);
    }
    if (run->has_shard[setup.shard - 1]) {
        wm_fail(error, "shard %d/%d of %s is in the input twice", setup.shard, setup.shards,
                setup.name);
        return NULL;
    }
    run->has_shard[setup.shard - 1] = true;
    return run;
}

/* The same whole ranking twice is one ranking. */
static void drop_if_repeated(wm_runs *runs, wm_run *run) {
    for (size_t i = 0; run->setup.shards == 1 && i + 1 < runs->count; i++)
        if (g_str_equal(runs->at[i]->digest, run->digest)) {
            wm_run_free(runs->at[--runs->count]);
            return;
        }
}

static bool read_ranking(const reading *r, wm_reader *reader, wm_section **opening,
                         GError **error) {
    g_autoptr(wm_section) section = wm_section_new(WM_RANKING, "");
    wm_run *run = open_shard(r, reader, opening, section, error);
    if (!run)
        return false;
    while (!wm_section_ended(section)) {
        wm_ranking_page page;
        if (!wm_reader_page(reader, section, error))
            return false;
        if (!section->fields.count)
            continue;
        if (!wm_get_ranking_page(section, run->actor_count, run->class_count, &page, error))
            return false;
        wm_run_add(run, &page, r->options);
    }
    g_strlcpy(run->digest, section->digest, sizeof run->digest);
    drop_if_repeated(r->runs, run);
    return true;
}

static bool read_section(void *context, wm_reader *reader, wm_section **section, GError **error) {
    const reading *r = context;
    if ((*section)->kind == WM_RANKING)
        return read_ranking(r, reader, section, error);
    return r->others ? wm_stream_collect(r->others, reader, section, error)
                     : wm_reader_skip(reader, *section, error);
}

static bool check_run(const wm_run *run, const wm_eval_options *options, GError **error) {
    const wm_setup *setup = &run->setup;
    const bool *missing = memchr(run->has_shard, false, setup->shards);
    if (missing)
        return wm_fail(error, "shard %d/%d of %s is missing", (int)(missing - run->has_shard) + 1,
                       setup->shards, setup->name);
    if (!run->queries)
        return wm_fail(error,
                       "no query of %s has a truth to score against; split the data, or read the "
                       "answers with rank --format tsv",
                       setup->name);
    if (setup->trained && !options->allow_training_data)
        return wm_fail(error,
                       "%s was trained on %d of the events that it is scored on, so its figures "
                       "would flatter it; --allow-training-data scores it anyway",
                       setup->name, setup->trained);
    return true;
}

bool wm_runs_read(wm_runs *runs, const char *const *paths, const wm_eval_options *options,
                  wm_stream *others, GError **error) {
    for (int32_t i = 0; i < options->cutoffs.count; i++)
        for (int32_t j = 0; j < i; j++)
            if (options->cutoffs.at[i] == options->cutoffs.at[j])
                return wm_fail_usage(error, "-k names %d twice", options->cutoffs.at[i]);
    if (!wm_read_sections(paths, read_section, &(reading){runs, options, others}, error))
        return false;
    for (size_t i = 0; i < runs->count; i++)
        if (!check_run(runs->at[i], options, error))
            return false;
    return true;
}

void wm_runs_clear(wm_runs *runs) {
    for (size_t i = 0; i < runs->count; i++)
        wm_run_free(runs->at[i]);
    free(runs->at);
    *runs = (wm_runs){0};
}
