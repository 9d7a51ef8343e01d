#include "graph/spatial.h"

#include "base/random.h"

enum { LEAF_POINTS = 6 };

typedef struct {
    wm_point point;
    int32_t item, arrival;
} entry;

typedef struct {
    wm_point low, high;
} box;

struct wm_spatial {
    int32_t items, count, nodes;
    entry *entries;    /* [count], so ordered that each node holds a run of them */
    box *boxes;        /* [nodes] */
    int32_t *earliest; /* [nodes] arrival */
};

/* A node halves its entries between its children, so the tree's shape needs no storage. */
typedef struct {
    int32_t id, first, end;
} node;

static node root_of(const wm_spatial *index) {
    return (node){1, 0, index->count};
}

static bool is_leaf(node at) {
    return at.end - at.first <= LEAF_POINTS;
}

static node child(node parent, bool upper) {
    int32_t middle = parent.first + (parent.end - parent.first) / 2;
    return upper ? (node){2 * parent.id + 1, middle, parent.end}
                 : (node){2 * parent.id, parent.first, middle};
}

/* Quickselect. Scans stop at equal values, which keeps it linear when many points coincide. */
static void split_at(entry *entries, node at, int32_t middle, int axis) {
    wm_random random = wm_random_new(0, at.id);
    for (int32_t low = at.first, high = at.end - 1; low < high;) {
        double pivot = entries[low + wm_random_below(&random, high - low + 1)].point.at[axis];
        int32_t i = low, j = high;
        while (i <= j) {
            while (entries[i].point.at[axis] < pivot)
                i++;
            while (entries[j].point.at[axis] > pivot)
                j--;
            if (i <= j) {
                entry held = entries[i];
                entries[i++] = entries[j];
                entries[j--] = held;
            }
        }
        low = j < middle ? i : low;
        high = middle < i ? j : high;
    }
}

static void build(wm_spatial *index, node at) {
    box bounds = {{{INFINITY, INFINITY, INFINITY}}, {{-INFINITY, -INFINITY, -INFINITY}}};
    for (int32_t i = at.first; i < at.end; i++)
        for (int axis = 0; axis < 3; axis++) {
            bounds.low.at[axis] = MIN(bounds.low.at[axis], index->entries[i].point.at[axis]);
            bounds.high.at[axis] = MAX(bounds.high.at[axis], index->entries[i].point.at[axis]);
        }
    index->boxes[at.id] = bounds;
    if (is_leaf(at))
        return;
    int widest = 0;
    for (int axis = 1; axis < 3; axis++)
        if (bounds.high.at[axis] - bounds.low.at[axis] >
            bounds.high.at[widest] - bounds.low.at[widest])
            widest = axis;
    split_at(index->entries, at, child(at, true).first, widest);
    if (at.end - at.first > WM_MANY) {
#pragma omp task
        build(index, child(at, false));
    } else {
        build(index, child(at, false));
    }
    build(index, child(at, true));
}

wm_spatial *wm_spatial_new(const wm_point *points, int32_t count) {
    wm_spatial *index = wm_new(wm_spatial, 1);
    *index = (wm_spatial){count, 0, 2, wm_new(entry, count)};
    for (int32_t item = 0; item < count; item++)
        if (wm_point_known(points[item]))
            index->entries[index->count++] = (entry){points[item], item};
    for (node at = root_of(index); !is_leaf(at); at = child(at, true))
        index->nodes *= 2;
    index->boxes = wm_new(box, index->nodes);
    index->earliest = wm_new(int32_t, index->nodes);
#pragma omp parallel if (count > WM_MANY)
#pragma omp single
    build(index, root_of(index));
    return index;
}

static int32_t set_arrivals(wm_spatial *index, node at, const int32_t *arrival) {
    int32_t earliest = INT32_MAX;
    for (int32_t i = at.first; is_leaf(at) && i < at.end; i++) {
        index->entries[i].arrival = arrival[index->entries[i].item];
        earliest = MIN(earliest, index->entries[i].arrival);
    }
    for (int upper = 0; !is_leaf(at) && upper < 2; upper++) {
        int32_t below = set_arrivals(index, child(at, upper), arrival);
        earliest = MIN(earliest, below);
    }
    return index->earliest[at.id] = earliest;
}

void wm_spatial_set_arrivals(wm_spatial *index, const int32_t *arrival) {
    set_arrivals(index, root_of(index), arrival);
}

void wm_spatial_free(wm_spatial *index) {
    if (!index)
        return;
    free(index->entries);
    free(index->boxes);
    free(index->earliest);
    free(index);
}

/* These two round as wm_chord_squared does, so a box never disagrees with the points in it. */

static inline double to_nearest_side(const box *bounds, wm_point centre) {
    wm_point nearest;
    for (int axis = 0; axis < 3; axis++)
        nearest.at[axis] = MIN(MAX(centre.at[axis], bounds->low.at[axis]), bounds->high.at[axis]);
    return wm_chord_squared(nearest, centre);
}

static inline double to_farthest_corner(const box *bounds, wm_point centre) {
    wm_point span;
    for (int axis = 0; axis < 3; axis++)
        span.at[axis] =
            MAX(centre.at[axis] - bounds->low.at[axis], bounds->high.at[axis] - centre.at[axis]);
    return wm_chord_squared(span, (wm_point){{0}});
}

/* Nearest neighbours */

typedef struct {
    const wm_spatial *index;
    wm_point centre;
    int32_t home;       /* the centre's own entry, or -1 */
    int32_t end;        /* of the arrivals that count */
    wm_neighbour reach; /* shrinks to the last found, once there are enough */
    int32_t most, count;
    wm_neighbour *found;
} search;

static inline bool precedes(wm_neighbour a, wm_neighbour b) {
    return a.chord_squared < b.chord_squared ||
           (a.chord_squared == b.chord_squared && a.arrival < b.arrival);
}

static inline bool is_wanted(const search *s, wm_neighbour candidate) {
    return precedes(candidate, s->reach) && candidate.arrival < s->end;
}

static void offer(search *s, wm_neighbour candidate) {
    int32_t place = s->count < s->most ? s->count++ : s->most - 1;
    for (; place > 0 && precedes(candidate, s->found[place - 1]); place--)
        s->found[place] = s->found[place - 1];
    s->found[place] = candidate;
    if (s->count == s->most)
        s->reach = s->found[s->most - 1];
}

/* Nothing in the node precedes this. */
static inline wm_neighbour bound_of(const search *s, node at) {
    return (wm_neighbour){-1, s->index->earliest[at.id],
                          to_nearest_side(&s->index->boxes[at.id], s->centre)};
}

static void descend(search *s, node at) {
    if (is_leaf(at)) {
        for (int32_t i = at.first; i < at.end; i++) {
            const entry *other = &s->index->entries[i];
            wm_neighbour candidate = {other->item, other->arrival,
                                      wm_chord_squared(other->point, s->centre)};
            if (is_wanted(s, candidate) && i != s->home)
                offer(s, candidate);
        }
        return;
    }
    node halves[] = {child(at, false), child(at, true)};
    wm_neighbour bounds[] = {bound_of(s, halves[0]), bound_of(s, halves[1])};
    int nearer = precedes(bounds[1], bounds[0]) ||
                 (!precedes(bounds[0], bounds[1]) && s->home >= halves[1].first);
    if (is_wanted(s, bounds[nearer]))
        descend(s, halves[nearer]);
    if (is_wanted(s, bounds[!nearer]))
        descend(s, halves[!nearer]);
}

static int32_t find(const wm_spatial *index, wm_point centre, int32_t home, int32_t end,
                    double radius, int32_t most, wm_neighbour *found) {
    search s = {index, centre, home, end, {-1, 0, wm_chord_squared_of(radius)}, most, 0, found};
    if (most > 0 && wm_point_known(centre))
        descend(&s, root_of(index));
    return s.count;
}

int32_t wm_spatial_nearest(const wm_spatial *index, wm_point centre, double radius, int32_t most,
                           wm_neighbour *found) {
    return find(index, centre, -1, INT32_MAX, radius, most, found);
}

int32_t wm_spatial_nearest_before(const wm_spatial *index, wm_point centre, int32_t end,
                                  int32_t most, wm_neighbour *found) {
    return find(index, centre, -1, end, INFINITY, most, found);
}

void wm_spatial_all_neighbours(const wm_spatial *index, double radius, int32_t most,
                               int32_t *nearest) {
    WM_SHARED_FOR (item, index->items)
        memset(nearest + (size_t)item * most, -1, sizeof *nearest * most);
        /* In the tree's order, each search finds its nodes in the cache. */
#pragma omp parallel if (index->count > 2048)
    {
        g_autofree wm_neighbour *found = wm_new(wm_neighbour, most);
#pragma omp for schedule(dynamic, 256)
        for (int32_t i = 0; i < index->count; i++) {
            int32_t *row = nearest + (size_t)index->entries[i].item * most;
            int32_t n = find(index, index->entries[i].point, i, INT32_MAX, radius, most, found);
            while (n-- > 0)
                row[n] = found[n].item;
        }
    }
}

/* Covers. A group is at first a node's id, or the number of nodes plus a single entry's place. */

typedef struct {
    const wm_spatial *index;
    wm_point centre;
    double reach;
    int32_t count;
    int32_t *groups; /* NULL just counts */
} disc;

static void take(disc *d, int32_t group) {
    if (d->groups)
        d->groups[d->count] = group;
    d->count++;
}

static void cover(disc *d, node at) {
    const box *bounds = &d->index->boxes[at.id];
    if (to_nearest_side(bounds, d->centre) >= d->reach)
        return;
    if (to_farthest_corner(bounds, d->centre) < d->reach) {
        take(d, at.id);
    } else if (is_leaf(at)) {
        for (int32_t i = at.first; i < at.end; i++)
            if (wm_chord_squared(d->index->entries[i].point, d->centre) < d->reach)
                take(d, d->index->nodes + i);
    } else {
        cover(d, child(at, false));
        cover(d, child(at, true));
    }
}

/* Without `groups`, it leaves each item's number of groups in start[item + 1]. */
static void cover_all(const wm_spatial *index, double radius, int32_t *start, int32_t *groups) {
    double reach = wm_chord_squared_of(radius);
#pragma omp parallel for schedule(dynamic, 256) if (index->count > 1024)
    for (int32_t i = 0; i < index->count; i++) {
        int32_t item = index->entries[i].item;
        disc d = {index, index->entries[i].point, reach, 0, groups ? groups + start[item] : NULL};
        cover(&d, root_of(index));
        if (!groups)
            start[item + 1] = d.count;
    }
}

typedef struct {
    const wm_spatial *index;
    int32_t *number; /* for each group: first whether it is used, then its row */
    WM_VECTOR(int32_t) start, items;
} roster;

static void enrol(roster *r, int32_t group, int32_t first, int32_t end) {
    if (!r->number[group])
        return;
    r->number[group] = (int32_t)r->start.count - 1;
    for (int32_t i = first; i < end; i++)
        wm_push(&r->items, r->index->entries[i].item);
    wm_push(&r->start, (int32_t)r->items.count);
}

static void enrol_tree(roster *r, node at) {
    enrol(r, at.id, at.first, at.end);
    if (is_leaf(at)) {
        for (int32_t i = at.first; i < at.end; i++)
            enrol(r, r->index->nodes + i, i, i + 1);
    } else {
        enrol_tree(r, child(at, false));
        enrol_tree(r, child(at, true));
    }
}

/* Lists the members of the groups that are used, and renumbers those in place. */
static wm_sparse list_members(const wm_spatial *index, int32_t *groups, int32_t count) {
    g_autofree int32_t *number = wm_new(int32_t, (size_t)index->nodes + index->count);
    for (int32_t i = 0; i < count; i++)
        number[groups[i]] = true;
    roster r = {index, number};
    wm_push(&r.start, 0);
    wm_reserve(&r.items, index->count);
    enrol_tree(&r, root_of(index));
    for (int32_t i = 0; i < count; i++)
        groups[i] = number[groups[i]];
    return (wm_sparse){(int32_t)r.start.count - 1, r.start.at, r.items.at, NULL};
}

bool wm_spatial_cover(const wm_spatial *index, double radius, wm_sparse *parts, wm_sparse *members,
                      GError **error) {
    g_autofree int32_t *start = wm_new(int32_t, (size_t)index->items + 1);
    cover_all(index, radius, start, NULL);
    for (int32_t item = 0; item < index->items; item++)
        if (__builtin_add_overflow(start[item + 1], start[item], &start[item + 1]))
            return wm_fail(error, "too many places lie within reach of each other; lower --radius");
    int32_t *groups = wm_new(int32_t, start[index->items]);
    cover_all(index, radius, start, groups);
    *members = list_members(index, groups, start[index->items]);
    *parts = (wm_sparse){index->items, g_steal_pointer(&start), groups, NULL};
    return true;
}
