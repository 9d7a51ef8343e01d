#include "eval/comparison.h"

static bool check_same_queries(const wm_run *first, const wm_run *run, GError **error) {
    const wm_setup *a = &first->setup, *b = &run->setup;
    const char *cause = NULL;
    if (a->task != b->task || a->domain != b->domain)
        cause = "their tasks differ";
    else if (a->split != b->split)
        cause = "they differ in --split";
    else if (a->kind != b->kind)
        cause = "they differ in --queries";
    else if (a->exclude_seen != b->exclude_seen)
        cause = "one excludes seen items, and the other does not";
    else if (first->checksum != run->checksum || first->queries != run->queries ||
             first->actor_count != run->actor_count)
        cause = "they come from different datasets, or differ in --user";
    return !cause ||
           wm_fail(error, "%s and %s do not answer the same queries: %s", a->name, b->name, cause);
}

static bool is_another_seed(const wm_system *system, const wm_run *run) {
    const wm_setup *a = system->setup, *b = &run->setup;
    bool same = g_str_equal(a->name, b->name) && g_str_equal(a->model, b->model) &&
                g_str_equal(a->recipe, b->recipe) && a->known_time == b->known_time &&
                a->protocol == b->protocol &&
                wm_same_parent(system->runs.at[0]->opening, run->opening, WM_DATASET);
    for (size_t i = 0; same && b->seed >= 0 && i < system->runs.count; i++)
        same = system->runs.at[i]->setup.seed != b->seed;
    return same;
}

static void join_system(wm_comparison *c, wm_run *run) {
    const char *name = run->setup.name;
    int same_name = 0;
    for (size_t i = 0; i < c->systems.count; i++) {
        wm_system *system = &c->systems.at[i];
        if (is_another_seed(system, run)) {
            wm_push(&system->runs, run);
            return;
        }
        same_name += g_str_equal(system->setup->name, name);
    }
    wm_system system = {same_name ? g_strdup_printf("%s (%d)", name, same_name + 1)
                                  : g_strdup(name),
                        .setup = &run->setup};
    wm_push(&system.runs, run);
    wm_push(&c->systems, system);
}

static double coverage(const wm_run *run, int32_t k) {
    const wm_setup *setup = &run->setup;
    if (k > setup->top && setup->top < setup->candidates)
        return NAN;
    int32_t covered = 0;
    for (int32_t class = 0; class < setup->candidates; class ++)
        covered += run->best_place[class] && run->best_place[class] <= k;
    return (double)covered / setup->candidates;
}

typedef struct {
    GPtrArray *keys; /* NULL once they are known */
    double values[2 * WM_MOST_METRICS];
    int count;
} figure_list;

static void add_figure(figure_list *list, const char *key, double value) {
    if (list->keys)
        g_ptr_array_add(list->keys, g_strdup(key));
    list->values[list->count++] = value;
}

static void list_figures(const wm_run *run, const wm_ints *cutoffs, figure_list *list) {
    for (int m = 0; m < wm_metric_count(cutoffs); m++) {
        double sum = 0;
        for (int32_t cluster = 0; cluster < run->clusters.rows; cluster++)
            sum += wm_sums_row(run->clusters, cluster)[1 + m];
        g_autofree char *key = wm_metric_name(cutoffs, m);
        add_figure(list, key, sum / run->queries);
    }
    if (run->setup.task == WM_LINK) {
        wm_macro macro = wm_macro_of(run->confusion, run->class_count);
        add_figure(list, "macro-p", macro.precision);
        add_figure(list, "macro-r", macro.recall);
        add_figure(list, "macro-f1", macro.f1);
        add_figure(list, "macro-f1-harmonic", macro.harmonic_f1);
        add_figure(list, "chance", 1.0 / run->setup.candidates);
    }
    for (int32_t i = 0; i < cutoffs->count; i++) {
        g_autofree char *key = g_strdup_printf("coverage@%d", cutoffs->at[i]);
        add_figure(list, key, coverage(run, cutoffs->at[i]));
    }
    /* A set has many truths, so the share of one venue is not its chance of being among them. */
    if (run->setup.task != WM_SET)
        add_figure(list, "calibration-error",
                   run->setup.probabilities ? wm_calibration_error(&run->calibration) : NAN);
}

static void average_figures(wm_comparison *c, wm_system *system) {
    size_t runs = system->runs.count;
    g_autofree figure_list *lists = wm_new(figure_list, runs);
    for (size_t r = 0; r < runs; r++) {
        lists[r].keys = c->keys->len ? NULL : c->keys;
        list_figures(system->runs.at[r], &c->options.cutoffs, &lists[r]);
    }
    system->figures = wm_new(wm_figure, c->keys->len);
    for (guint key = 0; key < c->keys->len; key++) {
        double mean = 0, squares = 0;
        for (size_t r = 0; r < runs; r++)
            mean += lists[r].values[key];
        mean /= runs;
        for (size_t r = 0; r < runs; r++)
            squares += pow(lists[r].values[key] - mean, 2);
        double difference =
            system == c->systems.at ? NAN : mean - c->systems.at[0].figures[key].value;
        system->figures[key] = (wm_figure){
            mean, runs > 1 ? sqrt(squares / (runs - 1)) : NAN, NAN, NAN, difference, NAN};
    }
}

static void add_share(wm_sums *mean, wm_sums sums, size_t runs, const wm_ints *cutoffs) {
    if (!sums.at)
        return;
    if (!mean->at)
        *mean = wm_sums_new(sums.rows, cutoffs);
    for (size_t i = 0; i < (size_t)sums.rows * sums.width; i++)
        mean->at[i] = i % sums.width ? mean->at[i] + sums.at[i] / runs : sums.at[i];
}

static void average_sums(wm_system *system, const wm_ints *cutoffs) {
    size_t runs = system->runs.count;
    for (size_t r = 0; r < runs; r++) {
        const wm_run *run = system->runs.at[r];
        system->unranked += (double)run->unranked / runs;
        system->by_popularity += (double)run->by_popularity / runs;
        add_share(&system->clusters, run->clusters, runs, cutoffs);
        for (int by = 0; by < WM_BREAKDOWNS; by++)
            add_share(&system->groups[by], run->groups[by], runs, cutoffs);
        double hits = 0;
        for (int k = 0; k < WM_CURVE_LENGTH; k++)
            system->accuracy[k] += (hits += run->first_hits[k]) / run->queries / runs;
    }
}

wm_comparison *wm_compare(const wm_runs *runs, const wm_eval_options *options, uint64_t seed,
                          GError **error) {
    if (!runs->count) {
        wm_fail(error, "the input holds no ranking; %s makes one", WM_KINDS[WM_RANKING].makers);
        return NULL;
    }
    for (size_t i = 1; i < runs->count; i++)
        if (!check_same_queries(runs->at[0], runs->at[i], error))
            return NULL;
    wm_comparison *c = g_new(wm_comparison, 1);
    *c = (wm_comparison){runs->at[0], *options, g_ptr_array_new_with_free_func(g_free),
                         wm_metric_count(&options->cutoffs)};
    for (size_t i = 0; i < runs->count; i++)
        join_system(c, runs->at[i]);
    for (size_t i = 0; i < c->systems.count; i++) {
        average_figures(c, &c->systems.at[i]);
        average_sums(&c->systems.at[i], &options->cutoffs);
    }
    wm_comparison_resample(c, seed);
    return c;
}

void wm_comparison_free(wm_comparison *c) {
    for (size_t i = 0; i < c->systems.count; i++) {
        wm_system *system = &c->systems.at[i];
        g_free(system->name);
        free(system->runs.at);
        free(system->figures);
        free(system->clusters.at);
        for (int by = 0; by < WM_BREAKDOWNS; by++)
            free(system->groups[by].at);
    }
    free(c->systems.at);
    g_ptr_array_unref(c->keys);
    g_free(c);
}

int wm_comparison_key(const wm_comparison *c, const char *name) {
    guint key;
    return g_ptr_array_find_with_equal_func(c->keys, name, g_str_equal, &key) ? (int)key : -1;
}

wm_names wm_comparison_groups(const wm_comparison *c, wm_breakdown by) {
    if (!c->first->groups[by].at)
        return (wm_names){0};
    return by == WM_BY_ACTOR ? c->first->actors : WM_BREAKDOWN_INFO[by].groups;
}
