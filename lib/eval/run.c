#include "eval/run.h"

wm_sums wm_sums_new(int32_t rows, const wm_ints *cutoffs) {
    int32_t width = 1 + wm_metric_count(cutoffs);
    return (wm_sums){rows, width, wm_new(double, (size_t)rows *width)};
}

wm_run *wm_run_new(wm_section *opening, const wm_setup *setup, const wm_ranking_names *names,
                   const wm_eval_options *options) {
    wm_run *run = g_new(wm_run, 1);
    *run =
        (wm_run){opening,
                 *setup,
                 .has_shard = wm_new(bool, setup->shards),
                 .actor_count = names->actors.count,
                 .class_count = names->classes.count,
                 .clusters = wm_sums_new(MIN(names->actors.count, WM_CLUSTERS), &options->cutoffs),
                 .best_place = wm_new(int32_t, names->classes.count)};
    if (setup->task == WM_LINK)
        run->confusion = wm_new(wm_confusion, run->class_count);
    for (int by = 0; by < WM_BREAKDOWNS; by++)
        if (options->by & 1U << by)
            run->groups[by] = wm_sums_new(by == WM_BY_ACTOR ? run->actor_count
                                                            : WM_BREAKDOWN_INFO[by].groups.count,
                                          &options->cutoffs);
    if (options->by & 1U << WM_BY_ACTOR) {
        run->names = wm_section_new(WM_RANKING, "");
        wm_put_names(run->names, "actors", names->actors);
        run->actors = wm_get_strings(run->names, "actors");
    }
    return run;
}

void wm_run_free(wm_run *run) {
    wm_section_free(run->opening);
    wm_section_free(run->names);
    free(run->has_shard);
    free(run->clusters.at);
    for (int by = 0; by < WM_BREAKDOWNS; by++)
        free(run->groups[by].at);
    free(run->best_place);
    free(run->confusion);
    g_free(run);
}

static void add_values(wm_sums sums, int32_t row, const double *values) {
    double *sum = wm_sums_row(sums, row);
    for (int32_t i = 0; i < sums.width; i++)
        sum[i] += values[i];
}

static void add_answers(wm_run *run, const wm_ranking_page *page, int32_t q, int32_t depth) {
    const int32_t *answers = wm_sparse_row(page->answers, q);
    int32_t length = wm_sparse_length(page->answers, q), truth = page->truths.start[q];
    bool right = page->rank[truth] == 1;
    for (int32_t i = 0; i < MIN(length, depth); i++)
        if (!run->best_place[answers[i]] || run->best_place[answers[i]] > i + 1)
            run->best_place[answers[i]] = i + 1;
    if (length)
        wm_calibration_add(&run->calibration, page->answers.weight[page->answers.start[q]], right);
    if (run->confusion) {
        run->confusion[page->truths.index[truth]].owned++;
        run->confusion[page->truths.index[truth]].right += right;
        if (length)
            run->confusion[answers[0]].given++;
    }
}

void wm_run_add(wm_run *run, const wm_ranking_page *page, const wm_eval_options *options) {
    int32_t depth = 0;
    for (int32_t c = 0; c < options->cutoffs.count; c++)
        depth = MAX(depth, options->cutoffs.at[c]);
    double values[1 + WM_MOST_METRICS] = {1};
    run->checksum += page->checksum;
    for (int32_t q = 0; q < page->count; q++) {
        int32_t relevant = wm_sparse_length(page->truths, q);
        if (!relevant)
            continue;
        const int32_t *rank = page->rank + page->truths.start[q];
        wm_measure(&options->cutoffs, rank, relevant, values + 1);
        add_values(run->clusters, page->actor[q] % WM_CLUSTERS, values);
        for (int by = 0; by < WM_BREAKDOWNS; by++) {
            int32_t group = run->groups[by].at ? wm_group_of(by, &run->setup, page, q) : -1;
            if (group >= 0)
                add_values(run->groups[by], group, values);
        }
        run->queries++;
        run->by_popularity += (page->flags[q] & WM_BY_POPULARITY) != 0;
        for (int32_t i = 0; i < relevant; i++)
            run->unranked += !rank[i];
        if (rank[0] && rank[0] <= WM_CURVE_LENGTH)
            run->first_hits[rank[0] - 1]++;
        add_answers(run, page, q, depth);
    }
}
