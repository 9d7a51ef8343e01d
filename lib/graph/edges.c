#include "graph/edges.h"

#include "base/progress.h"
#include "graph/spatial.h"

/* Room for each edge in both directions, and for a loop at each node, under an int32_t. */
enum { MAX_EDGES = INT32_MAX / 4 };

/* Each possible edge has a place of its own, so that threads can fill them. A source of -1 marks
 * one that is not there. */
typedef struct {
    int32_t count;
    int32_t *source, *target;
} edge_list;

static edge_list take_places(edge_list *all, int32_t count) {
    edge_list some = {count, all->source + all->count, all->target + all->count};
    all->count += count;
    return some;
}

static void set_edge(edge_list edges, int32_t place, int32_t source, int32_t target) {
    edges.source[place] = source == target ? -1 : source;
    edges.target[place] = target;
}

static void add_spatial(edge_list *all, const wm_catalogue *items, double radius, int32_t most) {
    edge_list edges = take_places(all, items->names.count * most);
    g_autofree wm_point *points = wm_points_of(items);
    g_autoptr(wm_spatial) index = wm_spatial_new(points, items->names.count);
    wm_spatial_all_neighbours(index, radius, most, edges.source);
    WM_SHARED_FOR (i, edges.count)
        edges.target[i] = i / most;
}

/* To each training event from its parent or, without parents, from the one before it. */
static void add_steps(edge_list *all, const wm_dataset *data) {
    edge_list edges = take_places(all, data->event_count);
    wm_sparse sequences = data->sequences;
    WM_SHARED_FOR (s, sequences.rows)
        for (int32_t i = sequences.start[s], before = -1; i < sequences.start[s + 1]; i++) {
            int32_t event = sequences.index[i], item = data->item[event];
            bool trains = data->split[event] == WM_TRAIN;
            set_edge(edges, i, !trains ? -1 : data->parent ? data->parent[event] : before, item);
            before = trains ? item : before;
        }
}

static void add_links(edge_list *all, wm_sparse links) {
    edge_list edges = take_places(all, links.start[links.rows]);
    WM_SHARED_FOR (follower, links.rows)
        for (int32_t i = links.start[follower]; i < links.start[follower + 1]; i++)
            set_edge(edges, i, links.index[i], follower);
}

/* The union of a sorted row of each. Returns its length, and writes it unless `out` is NULL. */
static int32_t unite_rows(wm_sparse left, wm_sparse right, int32_t row, int32_t *out) {
    int32_t i = left.start[row], j = right.start[row], count = 0;
    for (; i < left.start[row + 1] || j < right.start[row + 1]; count++) {
        int32_t a = i < left.start[row + 1] ? left.index[i] : INT32_MAX;
        int32_t b = j < right.start[row + 1] ? right.index[j] : INT32_MAX;
        if (out)
            out[count] = MIN(a, b);
        i += a <= b;
        j += b <= a;
    }
    return count;
}

/* Each edge in both directions, once, with weight 1. */
static wm_sparse undirected(wm_sparse forward) {
    forward.weight = NULL;
    g_auto(wm_sparse) backward = wm_sparse_transpose(forward, forward.rows);
    int32_t *start = wm_new(int32_t, (size_t)forward.rows + 1);
    WM_SHARED_FOR (v, forward.rows)
        start[v + 1] = unite_rows(forward, backward, v, NULL);
    int32_t count = wm_lengths_to_starts(start, forward.rows), *index = wm_new(int32_t, count);
    WM_SHARED_FOR (v, forward.rows)
        unite_rows(forward, backward, v, index + start[v]);
    float *weight = wm_new(float, count);
    WM_SHARED_FOR (i, count)
        weight[i] = 1;
    return (wm_sparse){forward.rows, start, index, weight};
}

/* The dataset's domain has two kinds of edge: its steps, and one that needs more than events. */
static bool choose_kinds(const wm_dataset *data, unsigned *kinds, GError **error) {
    bool checkins = data->domain == WM_CHECKINS;
    unsigned steps = checkins ? WM_VISIT_EDGES : WM_DIFFUSION_EDGES;
    unsigned extra = checkins ? WM_SPATIAL_EDGES : WM_SOCIAL_EDGES;
    if (*kinds & ~(steps | extra))
        return wm_fail(error, "the dataset holds %s",
                       checkins ? "check-ins, whose --edges are spatial and visit"
                                : "cascades, whose --edges are social and diffusion");
    bool lacking = checkins ? !data->items.lat : !data->links.start;
    const char *lack = checkins ? "spatial edges need coordinates, and the dataset has none"
                                : "social edges need links, and the dataset has none";
    if (lacking && (*kinds & extra))
        return wm_fail(error, "%s; give segment %s", lack,
                       checkins ? "lat and lon columns, or --venues" : "--follows or --friends");
    if (lacking && !*kinds)
        wm_note("%s; using %s edges alone", lack, checkins ? "visit" : "diffusion");
    if (!*kinds)
        *kinds = lacking ? steps : steps | extra;
    return true;
}

static bool collect_edges(const wm_dataset *data, const wm_graph_options *options, unsigned kinds,
                          wm_sparse *summed, GError **error) {
    int32_t items = data->items.names.count;
    int32_t neighbours = kinds & WM_SPATIAL_EDGES ? MIN(options->neighbours, items) : 0;
    int64_t room = (int64_t)items * neighbours + data->event_count +
                   (kinds & WM_SOCIAL_EDGES ? data->links.start[items] : 0);
    if (room > MAX_EDGES)
        return wm_fail(error,
                       "the graph could pass the limit of %d edges; lower --neighbours, or "
                       "use less data",
                       MAX_EDGES);
    g_autofree int32_t *source = wm_new(int32_t, room);
    g_autofree int32_t *target = wm_new(int32_t, room);
    edge_list edges = {0, source, target};
    if (kinds & WM_SPATIAL_EDGES)
        add_spatial(&edges, &data->items, options->radius, neighbours);
    if (kinds & WM_SOCIAL_EDGES)
        add_links(&edges, data->links);
    if (kinds & (WM_VISIT_EDGES | WM_DIFFUSION_EDGES))
        add_steps(&edges, data);
    *summed = wm_sparse_count(items, items, edges.count, target, source);
    return true;
}

static void note_size(const wm_dataset *data, wm_sparse edges) {
    g_autofree bool *joined = wm_new(bool, edges.rows);
    int32_t count = edges.start[edges.rows], alone = 0;
    for (int32_t i = 0; i < count; i++)
        joined[edges.index[i]] = true;
    for (int32_t v = 0; v < edges.rows; v++)
        alone += !joined[v] && !wm_sparse_length(edges, v);
    bool checkins = data->domain == WM_CHECKINS;
    wm_note("%d %s edges among %d %ss, of which %d have none", checkins ? count / 2 : count,
            checkins ? "undirected" : "directed", edges.rows, wm_item_word(data), alone);
}

bool wm_graph_build(const wm_dataset *data, const wm_graph_options *options, wm_section *graph,
                    GError **error) {
    unsigned kinds = options->kinds;
    g_auto(wm_sparse) edges = {0};
    if (!choose_kinds(data, &kinds, error) || !collect_edges(data, options, kinds, &edges, error))
        return false;
    if (data->domain == WM_CHECKINS) {
        g_auto(wm_sparse) directed = edges;
        edges = undirected(directed);
    }
    note_size(data, edges);
    wm_section_add_parent(graph, data->section);
    wm_put_int(graph, "kinds", kinds);
    wm_put_sparse(graph, "edges", edges);
    return true;
}
