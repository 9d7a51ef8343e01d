#include "graph/embedding.h"

#include "base/progress.h"

/* How many vectors a field holds: `expected`, unless that is negative. */
static int32_t count_vectors(const wm_section *section, const char *name, int32_t dim,
                             int32_t expected) {
    const wm_field *field = wm_section_find(section, name);
    if (!field || !dim)
        return 0;
    return expected >= 0 ? expected : (int32_t)MIN(field->count / dim, INT32_MAX);
}

bool wm_embedding_open(wm_section *section, const wm_dataset *data, wm_embedding *embedding,
                       GError **error) {
    if (data && !wm_section_check_parent(section, data->section, error))
        return false;
    int32_t dim = (int32_t)wm_get_int(section, "dim", 1, WM_MAX_EMBEDDING_DIM);
    int32_t items = count_vectors(section, "items", dim, data ? data->items.names.count : -1);
    int32_t actors = count_vectors(section, "actors", dim, data ? data->actors.count : -1);
    *embedding = (wm_embedding){section, dim, items, actors,
                                wm_get_floats(section, "items", (size_t)items * dim)};
    if (wm_section_find(section, "actors"))
        embedding->actors = wm_get_floats(section, "actors", (size_t)actors * dim);
    return wm_section_check(section, error);
}

int32_t wm_clamp_dim(const wm_dataset *data, int32_t wanted) {
    int32_t items = data->items.names.count;
    if (items < wanted)
        wm_note("--dim is cut to the number of %ss, %d", wm_item_word(data), items);
    return CLAMP(items, 1, wanted);
}

float *wm_put_embedding(wm_section *section, const wm_dataset *data, int32_t dim) {
    wm_section_add_parent(section, data->section);
    wm_put_int(section, "dim", dim);
    return wm_put_new(section, "items", WM_F32, (size_t)data->items.names.count * dim);
}

static void add_vector(float *restrict sum, const float *restrict vector, int32_t dim) {
    for (int32_t d = 0; d < dim; d++)
        sum[d] += vector[d];
}

float *wm_actor_vectors(const wm_dataset *data, const float *items, int32_t dim) {
    int32_t actors = data->actors.count;
    g_auto(wm_sparse) visits = wm_dataset_visits(data);
    /* Each actor is summed once, so a much followed one costs its followers one vector each. */
    g_autofree float *sums = wm_new(float, (size_t)actors *dim);
    g_autofree int32_t *counts = wm_new(int32_t, actors);
#pragma omp parallel for schedule(dynamic, 64) if (actors > 256)
    for (int32_t a = 0; a < actors; a++)
        for (int32_t i = visits.start[a]; i < visits.start[a + 1]; i++)
            if (visits.index[i] < data->known_items) {
                add_vector(sums + (size_t)a * dim, items + (size_t)visits.index[i] * dim, dim);
                counts[a]++;
            }

    bool linked = data->domain == WM_CHECKINS && data->links.start;
    float *means =
        linked ? wm_copy(sums, (size_t)actors * dim, sizeof *sums) : g_steal_pointer(&sums);
#pragma omp parallel for schedule(dynamic, 64) if (actors > 256)
    for (int32_t a = 0; a < actors; a++) {
        float *mean = means + (size_t)a * dim;
        int64_t count = counts[a];
        for (int32_t i = 0; linked && i < wm_sparse_length(data->links, a); i++) {
            int32_t followed = wm_sparse_row(data->links, a)[i];
            add_vector(mean, sums + (size_t)followed * dim, dim);
            count += counts[followed];
        }
        for (int32_t d = 0; count && d < dim; d++)
            mean[d] /= (float)count;
    }
    return means;
}
