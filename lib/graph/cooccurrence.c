#include "graph/cooccurrence.h"

#include "base/progress.h"
#include "base/sort.h"
#include "graph/eigen.h"
#include "graph/spatial.h"

enum { CELLS_TO_A_RADIUS = 20 };

/* Shorter rows are rounding error, or what is left of eigenvectors that were not kept. */
static const double LEAST_LENGTH = 1e-4;

typedef struct {
    const wm_backend *backend;
    const wm_dataset *data;
    const wm_cooccurrence_options *options;
    wm_random random;
    wm_matrix out; /* this matrix's columns of the item vectors, on the host */
} task;

static void set_unit_row(wm_matrix out, int32_t item, const float *row) {
    double square = 0;
    for (int32_t d = 0; d < out.cols; d++)
        square += (double)row[d] * row[d];
    float scale = sqrt(square) > LEAST_LENGTH ? (float)(1 / sqrt(square)) : 0;
    for (int32_t d = 0; scale > 0 && d < out.cols; d++)
        wm_row(out, item)[d] = row[d] * scale;
}

/* Item i takes the factor's row row_of[i], if that is not negative; with NULL, row i. */
static bool factorise(task *t, wm_symmetric *matrix, const int32_t *row_of, GError **error) {
    g_autofree float *factor =
        wm_factorise(t->backend, matrix, t->out.cols, t->options->iterations, t->random, error);
    if (!factor)
        return false;
    WM_SHARED_FOR (item, t->out.rows)
        if (!row_of || row_of[item] >= 0)
            set_unit_row(t->out, item,
                         factor + (size_t)(row_of ? row_of[item] : item) * t->out.cols);
    return true;
}

/* B'B, where B has a 1 for each actor and item that met in training. */
static bool embed_covisits(task *t, GError **error) {
    wm_sparse visits = wm_dataset_visits(t->data);
    free((void *)visits.weight);
    visits.weight = NULL;
    return factorise(t, &(wm_symmetric){wm_sparse_transpose(visits, t->out.rows), visits}, NULL,
                     error);
}

static uint64_t cube_along(int axis, wm_point point, double side) {
    return (uint64_t)((point.at[axis] + 1) / side);
}

/* Row c lists the items of the c-th occupied cube of a grid. */
static wm_sparse group_in_cells(const wm_point *points, int32_t items, double side) {
    int32_t *order = wm_new(int32_t, items), count = 0, cells = 0;
    for (int32_t item = 0; item < items; item++)
        if (wm_point_known(points[item]))
            order[count++] = item;
    g_autofree uint64_t *keys = wm_new(uint64_t, count);
    for (int axis = 0; axis < 3; axis++) {
        WM_SHARED_FOR (i, count)
            keys[i] = cube_along(axis, points[order[i]], side);
        wm_sort_keys(keys, order, count);
    }
    g_autofree bool *opens_cell = wm_new(bool, count);
    WM_SHARED_FOR (i, count)
        for (int axis = 0; axis < 3; axis++)
            opens_cell[i] |= !i || cube_along(axis, points[order[i]], side) !=
                                       cube_along(axis, points[order[i - 1]], side);
    int32_t *start = wm_new(int32_t, (size_t)count + 1);
    for (int32_t i = 0; i < count; i++) {
        cells += opens_cell[i];
        start[cells] = i + 1;
    }
    return (wm_sparse){cells, start, order, NULL};
}

static wm_point *centres_of(wm_sparse cells, const wm_point *points) {
    wm_point *centres = wm_new(wm_point, cells.rows);
    WM_SHARED_FOR (c, cells.rows)
        for (int32_t i = cells.start[c]; i < cells.start[c + 1]; i++)
            for (int axis = 0; axis < 3; axis++)
                centres[c].at[axis] += points[cells.index[i]].at[axis] / wm_sparse_length(cells, c);
    return centres;
}

/* Scaling the cells' matrix on both sides by the roots of their sizes gives it the eigenvalues of
 * the items' matrix, and rows that point the same way. */
static void weigh_by_size(wm_symmetric *matrix, wm_sparse cells) {
    int32_t members = matrix->inner.start[matrix->inner.rows];
    float *inner = wm_new(float, members), *outer = wm_new(float, matrix->outer.start[cells.rows]);
    for (int32_t i = 0; i < members; i++)
        inner[i] = sqrtf((float)wm_sparse_length(cells, matrix->inner.index[i]));
    for (int32_t c = 0; c < cells.rows; c++)
        for (int32_t i = matrix->outer.start[c]; i < matrix->outer.start[c + 1]; i++)
            outer[i] = sqrtf((float)wm_sparse_length(cells, c));
    matrix->inner.weight = inner;
    matrix->outer.weight = outer;
}

static bool proximity_matrix(const wm_point *points, int32_t count, double radius,
                             wm_symmetric *matrix, GError **error) {
    g_autoptr(wm_spatial) index = wm_spatial_new(points, count);
    *matrix = (wm_symmetric){.indefinite = true};
    return wm_spatial_cover(index, radius, &matrix->outer, &matrix->inner, error);
}

static bool embed_proximity(task *t, GError **error) {
    int32_t items = t->out.rows;
    double radius = t->options->radius;
    g_autofree wm_point *points = wm_points_of(&t->data->items);
    wm_symmetric matrix;
    if (items <= t->options->snap_over)
        return proximity_matrix(points, items, radius, &matrix, error) &&
               factorise(t, &matrix, NULL, error);

    g_auto(wm_sparse) cells =
        group_in_cells(points, items, radius / CELLS_TO_A_RADIUS / WM_EARTH_RADIUS);
    g_autofree wm_point *centres = centres_of(cells, points);
    if (!cells.rows)
        return true;
    if (!proximity_matrix(centres, cells.rows, radius, &matrix, error))
        return false;
    weigh_by_size(&matrix, cells);
    g_autofree int32_t *cell_of = wm_new(int32_t, items);
    memset(cell_of, -1, sizeof *cell_of * items);
    WM_SHARED_FOR (c, cells.rows)
        for (int32_t i = cells.start[c]; i < cells.start[c + 1]; i++)
            cell_of[cells.index[i]] = c;
    return factorise(t, &matrix, cell_of, error);
}

/* CC' needs no iteration: its eigenvectors mark the categories, and its eigenvalues are their
 * sizes. So each of the largest categories gets a column. */
static bool embed_categories(task *t, GError **error G_GNUC_UNUSED) {
    int32_t count = t->data->items.categories.count;
    g_auto(wm_sparse) members =
        wm_sparse_group(count, t->out.rows, t->data->items.category, NULL, NULL);
    g_autofree uint64_t *keys = wm_new(uint64_t, count);
    g_autofree int32_t *largest = wm_new(int32_t, count);
    for (int32_t c = 0; c < count; c++) {
        keys[c] = INT32_MAX - wm_sparse_length(members, c);
        largest[c] = c;
    }
    wm_sort_keys(keys, largest, count);
    for (int32_t column = 0; column < MIN(count, t->out.cols); column++)
        for (int32_t i = 0; i < wm_sparse_length(members, largest[column]); i++)
            wm_row(t->out, wm_sparse_row(members, largest[column])[i])[column] = 1;
    return true;
}

static const struct {
    const char *name, *needs;
    bool (*embed)(task *, GError **);
} MATRICES[] = {
    [WM_COVISIT] = {"covisit", "training events", embed_covisits},
    [WM_PROXIMITY] = {"distance", "coordinates", embed_proximity},
    [WM_SAME_CATEGORY] = {"category", "categories", embed_categories},
};

static bool choose_matrices(const wm_dataset *data, unsigned asked, unsigned *chosen,
                            GError **error) {
    const bool possible[] = {
        [WM_COVISIT] = memchr(data->split, WM_TRAIN, data->event_count) != NULL,
        [WM_PROXIMITY] = data->items.lat != NULL,
        [WM_SAME_CATEGORY] = data->items.category != NULL,
    };
    *chosen = asked;
    for (int m = 0; m < WM_COOCCURRENCE_COUNT; m++) {
        if (!possible[m] && asked & 1U << m)
            return wm_fail(error, "the %s matrix needs %s, and the dataset has none",
                           MATRICES[m].name, MATRICES[m].needs);
        if (!asked && possible[m])
            *chosen |= 1U << m;
        else if (!asked)
            wm_note("the dataset has no %s, so the %s matrix is left out", MATRICES[m].needs,
                    MATRICES[m].name);
    }
    return *chosen || wm_fail(error, "the dataset has nothing to factorise");
}

bool wm_cooccurrence_embed(const wm_backend *backend, const wm_dataset *data,
                           const wm_cooccurrence_options *options, uint64_t seed,
                           wm_section *embedding, GError **error) {
    unsigned chosen;
    if (!choose_matrices(data, options->matrices, &chosen, error))
        return false;
    int32_t items = data->items.names.count, parts = __builtin_popcount(chosen);
    if (options->dim < parts)
        return wm_fail_usage(error, "--dim must be at least %d, one for each matrix", parts);
    int32_t clamped = wm_clamp_dim(data, options->dim);
    int32_t dim = MAX(clamped, parts), share = dim / parts;
    wm_matrix vectors = {wm_put_embedding(embedding, data, dim), items, dim, dim};

    /* The first matrix takes the columns that do not divide evenly. */
    int32_t *widths = wm_put_new(embedding, "widths", WM_I32, WM_COOCCURRENCE_COUNT);
    for (int m = 0, first = 0; m < WM_COOCCURRENCE_COUNT; first += widths[m++]) {
        if (!(chosen & 1U << m))
            continue;
        widths[m] = share + (first ? 0 : dim % parts);
        task t = {backend, data, options, wm_random_new(seed, m),
                  wm_column_range(vectors, first, widths[m])};
        if (!MATRICES[m].embed(&t, error))
            return false;
    }
    wm_put_owned(embedding, "actors", WM_F32, wm_actor_vectors(data, vectors.at, dim),
                 (size_t)data->actors.count * dim);
    return true;
}
