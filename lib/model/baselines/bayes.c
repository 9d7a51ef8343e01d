#include "model/baselines/bayes.h"

#include "base/sort.h"
#include "base/top_rows.h"
#include "base/wide.h"
#include "graph/cells.h"
#include "kernel/element.h"
#include "model/predictor.h"

enum { GRIDS = 5, LIST_LENGTH = 256 };

/* A query reads the most frequent visitors of each venue and cell. A few stops at a busy one can
 * point only to those. Many stops can single out anyone, and so they pay for reading further. */
enum { FEWEST_USERS_READ = 256, USERS_READ_A_STOP = 32, USERS_A_ROW = 4096 };

static const double GRID_DEGREES[GRIDS] = {0.003, 0.012, 0.05, 0.25, 1.5};

/* Cells repeat what the venue and each other say, so each counts for less. */
static const float GRID_WEIGHT = 0.15F;
/* Each user is taken to have made this many more visits, spread as everyone's are. */
static const float SMOOTHING = 30;

typedef struct {
    float log_prior, log_unvisited; /* the latter for each stop of a trip */
} user_terms;

struct wm_bayes {
    /* A row for each venue or cell: how much likelier each user is to go there than the smoothing
     * alone would have it, as a logarithm. */
    wm_sparse by_venue, by_cell[GRIDS];
    wm_cells cells[GRIDS];
    user_terms *terms; /* [users] */
};

static void turn_into_log_ratios(wm_sparse counts, const float *row_total, double total) {
    float *weight = (float *)counts.weight;
#pragma omp parallel for schedule(dynamic, 1024)
    for (int32_t row = 0; row < counts.rows; row++) {
        float expected = (float)(SMOOTHING * (row_total[row] + 0.5) / total);
        for (int32_t i = counts.start[row]; i < counts.start[row + 1]; i++)
            weight[i] = log1pf(weight[i] / expected);
    }
}

static user_terms terms_of(wm_history own) {
    int32_t trips = 0;
    for (int32_t i = 0; i < own.count; i++)
        trips += own.at[i].opens_trip;
    return (user_terms){(float)log(trips + 0.5),
                        (float)log(SMOOTHING / ((double)own.count + SMOOTHING))};
}

wm_bayes *wm_bayes_new(const wm_log *log, const wm_visits *visits) {
    int32_t users = log->actors, venues = log->items.names.count;
    double total = wm_log_size(log) + 1.0;
    wm_bayes *bayes = wm_new(wm_bayes, 1);
    bayes->terms = wm_new(user_terms, users);
    WM_SHARED_FOR (user, users)
        bayes->terms[user] = terms_of(wm_log_history(log, user));
    g_auto(wm_sparse) visitors = wm_sparse_transpose(visits->of_user, venues);
    bayes->by_venue = wm_top_rows_of(visitors, users, USERS_A_ROW);
    turn_into_log_ratios(bayes->by_venue, visits->events, total);
    for (int g = 0; g < GRIDS; g++) {
        wm_cells cells = bayes->cells[g] = wm_cells_new(&log->items, GRID_DEGREES[g]);
        g_autofree float *in_cell = wm_new(float, cells.members.rows);
        for (int32_t venue = 0; venue < venues; venue++)
            if (cells.of[venue] >= 0)
                in_cell[cells.of[venue]] += visits->events[venue];
        bayes->by_cell[g] = wm_top_rows_merge(cells.members, visitors, users, USERS_A_ROW);
        turn_into_log_ratios(bayes->by_cell[g], in_cell, total);
    }
    return bayes;
}

void wm_bayes_free(void *self) {
    wm_bayes *bayes = self;
    wm_sparse_clear(&bayes->by_venue);
    for (int g = 0; g < GRIDS; g++) {
        wm_sparse_clear(&bayes->by_cell[g]);
        wm_cells_clear(&bayes->cells[g]);
    }
    free(bayes->terms);
    free(bayes);
}

int32_t wm_sorted_stops(wm_history trip, int32_t venues[WM_MOST_STOPS]) {
    int32_t stops = MIN(trip.count, WM_MOST_STOPS);
    for (int32_t i = 0; i < stops; i++)
        venues[i] = trip.at[(int64_t)i * trip.count / stops].item;
    wm_sort_numbers(venues, stops);
    return stops;
}

/* Adds the first `depth` users of some rows, which are sorted, as stops often share one. */
static void add_rows(wm_sparse counts, const int32_t *row, int32_t count, int32_t depth,
                     float weight, wm_tally *tally) {
    for (int32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && row[end] == row[first])
            end++;
        int32_t start = counts.start[row[first]];
        int32_t bounds[] = {start, start + MIN(wm_sparse_length(counts, row[first]), depth)};
        wm_tally_add_row((wm_sparse){1, bounds, counts.index, counts.weight}, 0,
                         weight * (float)(end - first), tally);
    }
}

WM_WIDE static void exponentiate(wm_scored *entries, size_t count, float shift, float factor) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        entries[i].score = wm_expf(factor * (entries[i].score - shift));
}

double wm_bayes_weigh(const wm_bayes *bayes, const wm_view *view, wm_history trip, wm_tally *tally,
                      wm_shortlist *list) {
    int32_t venues[WM_MOST_STOPS], cells[GRIDS][WM_MOST_STOPS], placed = 0;
    int32_t stops = wm_sorted_stops(trip, venues);
    for (int32_t i = 0; i < stops; i++) {
        if (bayes->cells[0].of[venues[i]] < 0)
            continue;
        for (int g = 0; g < GRIDS; g++) {
            cells[g][placed] = bayes->cells[g].of[venues[i]];
            wm_prefetch_row(bayes->by_cell[g], cells[g][placed]);
        }
        placed++;
    }
    int32_t depth = MAX(FEWEST_USERS_READ, USERS_READ_A_STOP * stops);
    add_rows(bayes->by_venue, venues, stops, depth, 1, tally);
    for (int g = 0; g < GRIDS; g++) {
        wm_sort_numbers(cells[g], placed);
        add_rows(bayes->by_cell[g], cells[g], placed, depth, GRID_WEIGHT, tally);
    }
    float observations = (float)stops + GRID_WEIGHT * GRIDS * (float)placed;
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
    return (view->popularity.classes - (double)list->count) * exp(-sharpness * fmax(best, 0));
}

/* The model */

static void *open_bayes(const wm_model *model G_GNUC_UNUSED, const wm_log *log) {
    wm_keeper kept = {0};
    wm_visits visits = wm_visits_of(log, &kept);
    wm_bayes *bayes = wm_bayes_new(log, &visits);
    wm_keeper_clear(&kept);
    return bayes;
}

static void *new_context(const void *self G_GNUC_UNUSED, const wm_log *log) {
    return wm_tally_context_new(log->actors, 1);
}

static void predict(const void *self, const wm_view *view, void *tally, const wm_question *question,
                    wm_filter filter G_GNUC_UNUSED, wm_shortlist *list) {
    wm_tally_reset(tally);
    wm_shortlist_normalise(list, wm_bayes_weigh(self, view, question->events, tally, list));
    wm_shortlist_cut(list, LIST_LENGTH);
}

const wm_model_type WM_BAYES = {
    .name = "bayes",
    .summary = "baseline: naive Bayes over a trip's venues and map cells",
    .default_task = WM_LINK,
    .tasks = {[WM_CHECKINS] = 1 << WM_LINK},
    .options = (const wm_option[]){{0}},
    WM_PREDICTOR(.open = open_bayes, .close = wm_bayes_free, .new_context = new_context,
                 .free_context = wm_tally_context_free, .predict = predict),
};
