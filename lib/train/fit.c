#include "train/fit.h"

#include "base/progress.h"

#include <math.h>

typedef WM_VECTOR(double) series;

typedef struct {
    wm_fits *fits;
    const wm_learner *learner;
    int number;
    int32_t epochs, steps_per_epoch;
    /* Progress, which a checkpoint keeps: */
    series loss, mrr;
    int32_t best_epoch, step; /* `step` is within the epoch under way */
    char field[64];
} run;

/* The name of one of a fit's fields in the checkpoint; it lasts until the next call. */
static const char *field_of(run *r, int number, const char *name) {
    g_snprintf(r->field, sizeof r->field, "%d/%s", number, name);
    return r->field;
}

static const char *field(run *r, const char *name) {
    return field_of(r, r->number, name);
}

static double best_of_first(const run *r, int32_t epochs) {
    double best = -INFINITY;
    for (int32_t i = 0; i < epochs; i++)
        best = fmax(best, r->mrr.at[i]);
    return best;
}

/* Averaged weights can creep up for ever, so patience asks for a gain that is worth the wait. */
static bool is_finished(const run *r) {
    static const double WORTHWHILE = 1.01;
    int32_t done = (int32_t)r->mrr.count, before = done - r->learner->options.patience;
    return done >= r->epochs || (r->learner->validate && before > 0 &&
                                 best_of_first(r, done) <= WORTHWHILE * best_of_first(r, before));
}

static void record_progress(run *r) {
    wm_section *state = r->fits->state;
    wm_section_remove(state, field(r, "progress/"));
    wm_put(state, field(r, "progress/loss"), WM_F64, r->loss.at, r->loss.count);
    wm_put(state, field(r, "progress/mrr"), WM_F64, r->mrr.at, r->mrr.count);
    wm_put_int(state, field(r, "progress/best"), r->best_epoch);
    wm_put_int(state, field(r, "progress/step"), r->step);
}

static series read_series(wm_section *state, const char *name, int32_t count) {
    const double *values = wm_get(state, name, WM_F64, count);
    return values ? (series){wm_copy(values, count, sizeof *values), count, count} : (series){0};
}

static bool resume(run *r, GError **error) {
    wm_section *state = r->fits->state;
    if (!wm_section_find(state, field(r, "progress/step")))
        return true;
    int32_t done = wm_get_count(state, field(r, "progress/loss"));
    r->loss = read_series(state, field(r, "progress/loss"), done);
    r->mrr = read_series(state, field(r, "progress/mrr"), done);
    r->best_epoch = (int32_t)wm_get_int(state, field(r, "progress/best"), done > 0, done);
    r->step = (int32_t)wm_get_int(state, field(r, "progress/step"), 0, r->steps_per_epoch);
    if (!is_finished(r))
        wm_net_restore(r->learner->net, state, field(r, "now/"), true);
    wm_section_remove(state, field(r, "now/"));
    return wm_section_check(state, error);
}

static bool save(run *r, GError **error) {
    record_progress(r);
    if (!is_finished(r))
        wm_net_save(r->learner->net, r->fits->state, field(r, "now/"), true);
    bool saved =
        wm_backend_check(wm_net_backend(r->learner->net), error) && wm_fits_save(r->fits, error);
    wm_section_remove(r->fits->state, field(r, "now/"));
    return saved;
}

/* One cycle: up from a 25th of the rate over the first 30% of the steps, then down to nothing. */
static double rate_now(const run *r) {
    const wm_fit_options *options = &r->learner->options;
    if (!r->learner->one_cycle)
        return options->rate;
    double done = ((double)r->loss.count + (r->step + 0.5) / r->steps_per_epoch) / options->epochs;
    double height = done < 0.3 ? 0.04 + 0.96 * pow(sin(G_PI_2 * done / 0.3), 2)
                               : pow(cos(G_PI_2 * (done - 0.3) / 0.7), 2);
    return options->rate * height;
}

/* At even points of each epoch, its last step among them. The average leans on about the last
 * fifth of the training so far. */
static void update_average(const run *r) {
    enum { MOST_POINTS = 8, RECENCY = 5 };
    int64_t points = MIN(MOST_POINTS, r->steps_per_epoch);
    int64_t point = (r->step + 1) * points / r->steps_per_epoch;
    double taken = (double)r->loss.count * (double)points + (double)point;
    if (point > r->step * points / r->steps_per_epoch)
        wm_net_average(r->learner->net, fmin(1, RECENCY / taken));
}

static bool run_steps(run *r, int32_t *order, GError **error) {
    const wm_learner *learner = r->learner;
    wm_random random = wm_random_new(wm_net_seed(learner->net), ~(uint64_t)r->loss.count);
    wm_permutation(&random, order, learner->examples);
    g_autofree char *activity = g_strdup_printf("%s epoch %zu", learner->name, r->loss.count + 1);
    while (r->step < r->steps_per_epoch) {
        if (wm_fits_due(r->fits, false) && !save(r, error))
            return false;
        int32_t first = r->step * learner->options.batch;
        wm_net_begin(learner->net, true);
        learner->loss(learner->self, order + first,
                      MIN(learner->options.batch, learner->examples - first));
        wm_net_step(learner->net, rate_now(r), learner->options.weight_decay);
        update_average(r);
        wm_progress(activity, ++r->step, r->steps_per_epoch);
    }
    r->step = 0;
    return true;
}

static bool fail_diverged(const run *r, GError **error) {
    return wm_fail(error, "training %s diverged: its loss is no longer finite; lower --rate",
                   r->learner->name);
}

/* Under one cycle the last epoch is nearly always the best, so noise must not put it behind. */
static bool is_the_one_to_keep(const run *r, double mrr) {
    static const double WITHIN_NOISE = 0.97;
    return mrr >
           best_of_first(r, (int32_t)r->mrr.count - 1) * (r->learner->one_cycle ? WITHIN_NOISE : 1);
}

static bool run_epoch(run *r, int32_t *order, GError **error) {
    const wm_learner *learner = r->learner;
    double start = wm_seconds();
    if (!run_steps(r, order, error))
        return false;
    double loss = wm_net_take_loss(learner->net) / MAX(r->steps_per_epoch, 1);
    double seconds = wm_seconds() - start;
    wm_net_swap_average(learner->net);
    double mrr = learner->validate && isfinite(loss) ? learner->validate(learner->self) : NAN;
    if (!wm_backend_check(wm_net_backend(learner->net), error))
        return false;
    if (!isfinite(loss))
        return fail_diverged(r, error);
    wm_push(&r->loss, loss);
    wm_push(&r->mrr, mrr);
    g_autofree char *score = g_strdup_printf(", validation mrr %.4f", mrr);
    wm_note("%s epoch %zu: %.2f s, loss %.4f%s", learner->name, r->loss.count, seconds, loss,
            learner->validate ? score : "");
    if (!learner->validate || !r->best_epoch || is_the_one_to_keep(r, mrr)) {
        r->best_epoch = (int32_t)r->loss.count;
        wm_section_remove(r->fits->state, field(r, "best/"));
        wm_net_save(learner->net, r->fits->state, field(r, "best/"), false);
    }
    wm_net_swap_average(learner->net);
    return !(wm_fits_due(r->fits, true) || (r->fits->path && is_finished(r))) || save(r, error);
}

static void put_curve(const run *r, wm_section *model) {
    g_autofree char *loss = g_strdup_printf("curve/%s/loss", r->learner->name);
    g_autofree char *mrr = g_strdup_printf("curve/%s/mrr", r->learner->name);
    g_autofree char *best = g_strdup_printf("curve/%s/best", r->learner->name);
    wm_put(model, loss, WM_F64, r->loss.at, r->loss.count);
    wm_put(model, mrr, WM_F64, r->mrr.at, r->mrr.count);
    wm_put_int(model, best, r->best_epoch);
}

static bool keep_best(run *r, wm_section *model, GError **error) {
    wm_section *state = r->fits->state;
    wm_net_restore(r->learner->net, state, field(r, "best/"), false);
    if (state->fault) /* the last step can spoil the weights after the last loss */
        return fail_diverged(r, error);
    if (!r->fits->path)
        wm_section_remove(state, field(r, "best/"));
    record_progress(r);
    g_autofree char *prefix = g_strconcat(r->learner->name, "/", NULL);
    wm_net_finish(r->learner->net, model, prefix);
    put_curve(r, model);
    if (r->learner->validate)
        wm_note("%s: keeping epoch %d", r->learner->name, r->best_epoch);
    return wm_backend_check(wm_net_backend(r->learner->net), error);
}

/* In a refit, those that the same net's trial found best. */
static int32_t epochs_to_run(run *r) {
    int trials = r->fits->trials, most = r->learner->options.epochs;
    if (!trials || r->number >= 2 * trials)
        return most;
    return (int32_t)wm_get_int(r->fits->state, field_of(r, r->number - trials, "progress/best"), 1,
                               most);
}

bool wm_fit(wm_fits *fits, const wm_learner *learner, wm_section *model, GError **error) {
    run r = {fits, learner, fits->begun++};
    r.epochs = epochs_to_run(&r);
    r.steps_per_epoch = (int32_t)(((int64_t)learner->examples + learner->options.batch - 1) /
                                  learner->options.batch);
    if (!learner->validate && !fits->trials)
        wm_note("%s: too little data to validate on, so all %d epochs run", learner->name,
                r.epochs);
    if (learner->averages)
        wm_net_keep_average(learner->net);
    g_autofree int32_t *order = wm_new(int32_t, learner->examples);
    bool well = resume(&r, error);
    while (well && !is_finished(&r))
        well = run_epoch(&r, order, error);
    well = well && keep_best(&r, model, error);
    free(r.loss.at);
    free(r.mrr.at);
    return well;
}
