#include "model/blend/set/vectors.h"

#include "graph/eigen.h"

enum { FEWEST_VISITORS = 2 }; /* a venue with one tells nothing of any other user */

/* What the rank may multiply the users and venues to, which is memory, and the events, which is
 * time. */
enum { MOST_VALUES = 25000000, MOST_WORK = 300000000 };

/* Plain roots would spend the components on small groups of rare venues and their few visitors. */
static float venue_weight(int32_t visitors) {
    return 1 / sqrtf((float)visitors + 5);
}

static float user_weight(int32_t venues) {
    return powf((float)venues + 10, -0.35F);
}

/* The visits among the users and venues that take part, numbered afresh. */
typedef struct {
    wm_sparse matrix;
    int32_t venues;
    int32_t *column; /* [items], or -1 */
} visit_matrix;

static void visit_matrix_clear(visit_matrix *m) {
    wm_sparse_clear(&m->matrix);
    free(m->column);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(visit_matrix, visit_matrix_clear)

static visit_matrix visit_matrix_of(const wm_dataset *data) {
    g_auto(wm_sparse) visits = wm_dataset_visits(data);
    int32_t items = data->items.names.count, entries = visits.start[visits.rows];
    g_autofree int32_t *visitors = wm_new(int32_t, items);
    for (int32_t i = 0; i < entries; i++)
        visitors[visits.index[i]]++;
    visit_matrix m = {.column = wm_new(int32_t, items)};
    g_autofree float *scale = wm_new(float, items);
    for (int32_t venue = 0; venue < items; venue++) {
        m.column[venue] = visitors[venue] >= FEWEST_VISITORS ? m.venues++ : -1;
        scale[venue] = venue_weight(visitors[venue]);
    }

    int32_t *start = wm_new(int32_t, (size_t)visits.rows + 1), *index = wm_new(int32_t, entries);
    float *weight = wm_new(float, entries);
    int32_t users = 0, end = 0;
    for (int32_t user = 0; user < visits.rows; user++) {
        float user_scale = user_weight(wm_sparse_length(visits, user));
        for (int32_t i = visits.start[user]; i < visits.start[user + 1]; i++) {
            index[end] = m.column[visits.index[i]];
            weight[end] = user_scale * scale[visits.index[i]];
            end += index[end] >= 0;
        }
        if (end > start[users])
            start[++users] = end;
    }
    m.matrix = (wm_sparse){users, start, index, weight};
    return m;
}

/* A power of two, or 0. With few users or venues, more components would only repeat the log. */
static int32_t rank_for(const wm_dataset *data) {
    g_autofree bool *visited = wm_new(bool, data->items.names.count);
    int64_t users = 0, venues = 0, events = 0;
    for (int32_t e = 0, last_user = -1; e < data->event_count; e++) {
        if (data->split[e] != WM_TRAIN)
            continue;
        events++;
        users += data->actor[e] != last_user;
        venues += !visited[data->item[e]];
        last_user = data->actor[e];
        visited[data->item[e]] = true;
    }
    int64_t rank = WM_MOST_RANK, fewer = MIN(users, venues);
    while (rank > fewer / 4 || rank * rank > 16 * fewer || rank * (users + venues) > MOST_VALUES ||
           rank * events > MOST_WORK)
        rank /= 2;
    return (int32_t)rank;
}

/* Returns the scale. */
static float quantise(const float *vector, int32_t rank, int8_t *values) {
    float largest = 0;
    for (int32_t k = 0; k < rank; k++)
        largest = MAX(largest, fabsf(vector[k]));
    if (!(largest > 1e-12F && largest < 2))
        return 0;
    for (int32_t k = 0; k < rank; k++)
        values[k] = (int8_t)((int32_t)(vector[k] * (INT8_MAX / largest) + 128.5F) - 128);
    return largest / INT8_MAX;
}

void wm_put_venue_vectors(const wm_training *training, const wm_dataset *data, wm_section *model) {
    int32_t rank = rank_for(training->data), items = data->items.names.count;
    wm_section_remove(model, "vectors/");
    g_auto(visit_matrix) m = visit_matrix_of(data);
    g_autofree float *vectors = wm_singular_vectors(training->backend, &m.matrix, m.venues, rank,
                                                    wm_random_new(training->seed, 0x5bd));
    wm_put_int(model, "vectors/rank", rank);
    int8_t *values = wm_put_new(model, "vectors/values", WM_U8, (size_t)items * rank);
    float *scale = wm_put_new(model, "vectors/scale", WM_F32, items);
    WM_SHARED_FOR (venue, items)
        if (m.column[venue] >= 0)
            scale[venue] = quantise(vectors + (size_t)m.column[venue] * rank, rank,
                                    values + (size_t)venue * rank);
}

wm_venue_vectors wm_get_venue_vectors(wm_section *model, int32_t items) {
    wm_venue_vectors vectors = {wm_get_count(model, "vectors/scale"),
                                (int32_t)wm_get_int(model, "vectors/rank", 0, WM_MOST_RANK)};
    if (vectors.count > items)
        wm_section_reject(model, "vectors/scale", "is longer than the catalogue");
    vectors.scale = wm_get_floats(model, "vectors/scale", vectors.count);
    for (int32_t venue = 0; vectors.scale && venue < vectors.count; venue++)
        if (vectors.scale[venue] < 0 || vectors.scale[venue] > 1)
            wm_section_reject(model, "vectors/scale", "holds a number out of range");
    if (!model->fault)
        vectors.values =
            wm_get(model, "vectors/values", WM_U8, (size_t)vectors.count * vectors.rank);
    return model->fault ? (wm_venue_vectors){0} : vectors;
}
