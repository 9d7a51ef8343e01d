#include "model/baselines/bayes.h"

#include "answer/top_rows.h"
#include "base/wide.h"
#include "graph/cells.h"
#include "kernel/element.h"
#include "model/baselines/lister.h"
#include "model/model.h"

enum { GRIDS = 5, USERS_A_ROW = 256, MOST_STOPS = 32, LIST_LENGTH = 256 };
static const double GRID_DEGREES[GRIDS] = {0.003, 0.012, 0.05, 0.25, 1.5};

/* Cells repeat what the venue and each other say, so each counts for less. */
static const float GRID_WEIGHT = 0.15F;
/* Each user is taken to have made this many more visits, spread as everyone's are. */
static const float SMOOTHING = 30;

typedef struct {
    float log_prior, log_unvisited; /* the latter for each stop of a trip */
} user_terms;

struct wm_bayes {
    int32_t known, users;
    /* A row for each venue or cell: how much likelier each user is to go there than the smoothing
     * alone would have it, as a logarithm. */
    wm_sparse by_venue, by_cell[GRIDS];
    wm_cells cells[GRIDS];
    user_terms *terms; /* [users] */
};

static void turn_into_log_ratios(wm_sparse table, const double *row_total, double total) {
    float *weight = (float *)table.weight;
#pragma omp parallel for schedule(dynamic, 1024)
    for (int32_t row = 0; row < table.rows; row++) {
        float expected = (float)(SMOOTHING * (row_total[row] + 0.5) / total);
        for (int32_t i = table.start[row]; i < table.start[row + 1]; i++)
            weight[i] = log1pf(weight[i] / expected);
    }
}

wm_bayes *wm_bayes_new(wm_sparse visits, const int32_t *trips, const wm_catalogue *items,
                       int32_t known) {
    wm_bayes *bayes = wm_new(wm_bayes, 1);
    *bayes = (wm_bayes){known, visits.rows, .terms = wm_new(user_terms, visits.rows)};
    g_autofree double *at_venue = wm_new(double, known);
    double total = 1;
    for (int32_t user = 0; user < visits.rows; user++) {
        double own = 0;
        for (int32_t i = visits.start[user]; i < visits.start[user + 1]; i++) {
            own += visits.weight[i];
            at_venue[visits.index[i]] += visits.weight[i];
        }
        total += own;
        bayes->terms[user] =
            (user_terms){(float)log(trips[user] + 0.5), (float)log(SMOOTHING / (own + SMOOTHING))};
    }
    g_auto(wm_sparse) visitors = wm_sparse_transpose(visits, known);
    bayes->by_venue = wm_table_of(visitors, visits.rows, USERS_A_ROW);
    turn_into_log_ratios(bayes->by_venue, at_venue, total);
    for (int g = 0; g < GRIDS; g++) {
        wm_cells cells = bayes->cells[g] = wm_cells_new(items, known, GRID_DEGREES[g]);
        g_autofree double *in_cell = wm_new(double, cells.members.rows);
        for (int32_t venue = 0; venue < known; venue++)
            if (cells.of[venue] >= 0)
                in_cell[cells.of[venue]] += at_venue[venue];
        bayes->by_cell[g] = wm_table_merge(cells.members, visitors, visits.rows, USERS_A_ROW);
        turn_into_log_ratios(bayes->by_cell[g], in_cell, total);
    }
    return bayes;
}

void wm_bayes_free(wm_bayes *bayes) {
    if (!bayes)
        return;
    wm_sparse_clear(&bayes->by_venue);
    for (int g = 0; g < GRIDS; g++) {
        wm_sparse_clear(&bayes->by_cell[g]);
        wm_cells_clear(&bayes->cells[g]);
    }
    free(bayes->terms);
    free(bayes);
}

/* Adds the row of each stop's venue or cell, or none for -1. Stops often share one. */
static void add_rows(wm_sparse table, const int32_t *row, int32_t stops, float weight,
                     wm_tally *tally) {
    for (int32_t first = 0, end = 0; first < stops; first = end) {
        while (end < stops && row[end] == row[first])
            end++;
        if (row[first] >= 0)
            wm_table_add_row(table, row[first], weight * (float)(end - first), tally);
    }
}

WM_WIDE static void exponentiate(wm_scored *entries, size_t count, float shift, float factor) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        entries[i].score = wm_expf(factor * (entries[i].score - shift));
}

double wm_bayes_weigh(const wm_bayes *bayes, const wm_dataset *data, int32_t trip, wm_tally *tally,
                      wm_shortlist *list) {
    const int32_t *events = wm_sparse_row(data->sequences, trip);
    int32_t length = wm_sparse_length(data->sequences, trip), stops = MIN(length, MOST_STOPS);
    int32_t known[MOST_STOPS], cell[GRIDS][MOST_STOPS];
    float observations = (float)stops;
    for (int32_t i = 0; i < stops; i++) {
        int32_t venue = data->item[events[(int64_t)i * length / stops]];
        known[i] = venue < bayes->known ? venue : -1;
        for (int g = 0; g < GRIDS; g++) {
            if ((cell[g][i] = bayes->cells[g].of[venue]) < 0)
                continue;
            wm_table_expect(bayes->by_cell[g], cell[g][i]);
            observations += GRID_WEIGHT;
        }
    }
    add_rows(bayes->by_venue, known, stops, 1, tally);
    for (int g = 0; g < GRIDS; g++)
        add_rows(bayes->by_cell[g], cell[g], stops, GRID_WEIGHT, tally);
    wm_shortlist_fill(list, tally);
    float best = -INFINITY;
    for (size_t i = 0; i < list->count; i++) {
        wm_scored *user = &list->at[i];
        user->score +=
            bayes->terms[user->id].log_prior + observations * bayes->terms[user->id].log_unvisited;
        best = MAX(best, user->score);
    }
    /* The stops of a trip are far from independent, which this tempers. */
    float sharpness = 1 / observations;
    exponentiate(list->at, list->count, best, sharpness);
    return (bayes->users - (double)list->count) * exp(-sharpness * fmax(best, 0));
}

/* The model */

typedef struct {
    wm_bayes *bayes;
    const wm_dataset *data;
} scorer;

static bool train(const wm_training *training, const void *options G_GNUC_UNUSED, wm_section *model,
                  GError **error G_GNUC_UNUSED) {
    wm_put_sparse_owned(model, "bayes/visits", wm_dataset_visits(training->data));
    return true;
}

static void list_users(const void *self, const wm_query *query, wm_tally *tally,
                       wm_shortlist *list) {
    const scorer *s = self;
    wm_shortlist_normalise(list, wm_bayes_weigh(s->bayes, s->data, query->sequence, tally, list));
    wm_shortlist_cut(list, LIST_LENGTH);
}

static void free_scorer(void *self) {
    wm_bayes_free(((scorer *)self)->bayes);
    free(self);
}

static void *open_scorer(const wm_model *model, const wm_dataset *data,
                         const wm_backend *backend G_GNUC_UNUSED, GError **error) {
    int32_t users = model->actors.count;
    wm_sparse visits = wm_get_table(model->section, "bayes/visits", users, data->known_items);
    if (!wm_section_check(model->section, error))
        return NULL;
    scorer s = {wm_bayes_new(visits, model->popularity, &data->items, data->known_items), data};
    return wm_lister_new(list_users, wm_copy(&s, 1, sizeof s), free_scorer,
                         wm_popularity_new(model->popularity, users), users, 1);
}

const wm_model_type WM_BAYES = {
    .name = "bayes",
    .summary = "baseline: naive Bayes over a trip's venues and map cells",
    .default_task = WM_LINK,
    .tasks = {[WM_CHECKINS] = 1 << WM_LINK},
    .options = (const wm_option[]){{0}},
    .train = train,
    .open = open_scorer,
    .answer = wm_lister_answer,
    .close = wm_lister_free,
};
