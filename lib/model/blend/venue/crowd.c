#include "model/blend/venue/crowd.h"

#include "answer/top_rows.h"
#include "graph/cells.h"

enum {
    EVENTS_HERE = 192, /* at the latest venue, around the query's time, that are read */
    EVENTS_BEFORE = 48,
    TRIP_REACH = 3,
    NEAREST = 24,
    GRIDS = 2,
    VENUES_A_CELL = 48,
    VENUES_IN_ALL = 128,
    FRIENDS = 32,
    VENUES_A_FRIEND = 128,
    FRIENDS_VENUES = 256,
    CATEGORIES_A_ROW = 256,
};

static const double GRID_DEGREES[GRIDS] = {0.015, 0.15};

struct wm_crowd {
    const wm_past *past;
    float *weight;            /* [events] 1 / sqrt(its user's visits to its venue) */
    wm_custom *venues;        /* [items] */
    float *visitors;          /* [items] */
    wm_custom *categories;    /* [categories] */
    wm_sparse category_moves; /* a table of shares */
    const int32_t *cell[GRIDS];
    wm_sparse popular[GRIDS]; /* tables: each cell's venues by their visitors */
};

static void add_event(wm_custom *custom, float weight, wm_clock clock) {
    custom->events += 1;
    custom->weight += weight;
    custom->weekend += clock.day >= 5 ? weight : 0;
    custom->by_part[(int)(clock.hour * WM_DAY_PARTS / 24)] += weight;
}

static void weigh_events(wm_crowd *crowd) {
    const wm_dataset *events = &crowd->past->events;
    wm_sparse visits = crowd->past->visits;
    crowd->weight = wm_keep_new(crowd->past->kept, float, events->event_count);
    WM_SHARED_FOR (e, events->event_count) {
        int32_t user = events->actor[e];
        int32_t place = wm_list_below(wm_sparse_row(visits, user), wm_sparse_length(visits, user),
                                      events->item[e]);
        crowd->weight[e] = 1 / sqrtf(visits.weight[visits.start[user] + place]);
    }
}

static void count_customs(wm_crowd *crowd) {
    const wm_past *past = crowd->past;
    const wm_catalogue *items = &past->events.items;
    wm_sparse at = past->events_at;
    int32_t count = past->events.event_count;
    g_autofree float *weight = wm_pick(crowd->weight, sizeof *weight, at.index, count);
    g_autofree wm_clock *clocks = wm_pick(past->clocks, sizeof *clocks, at.index, count);
    crowd->venues = wm_keep_new(past->kept, wm_custom, items->names.count);
    crowd->visitors = wm_keep_new(past->kept, float, items->names.count);
    wm_count_visits(past, crowd->visitors, NULL);
    WM_SHARED_FOR (venue, items->names.count)
        for (int32_t i = at.start[venue]; i < at.start[venue + 1]; i++)
            add_event(&crowd->venues[venue], weight[i], clocks[i]);
    crowd->categories = wm_keep_new(past->kept, wm_custom, items->categories.count);
    for (int32_t venue = 0; venue < items->names.count; venue++)
        for (int32_t i = 0; wm_category_of(items, venue) >= 0 && i < WM_FLOATS(wm_custom); i++)
            ((float *)&crowd->categories[items->category[venue]])[i] +=
                ((const float *)&crowd->venues[venue])[i];
}

typedef struct {
    const wm_crowd *crowd;
    wm_sparse members;
} grouping;

static void count_visitors(const void *self, int32_t cell, wm_tally *counts) {
    const grouping *g = self;
    for (int32_t i = g->members.start[cell]; i < g->members.start[cell + 1]; i++)
        wm_tally_add(counts, g->members.index[i], g->crowd->visitors[g->members.index[i]] + 0.5F);
}

static void count_category_moves(const void *self, int32_t category, wm_tally *counts) {
    const grouping *g = self;
    const wm_dataset *events = &g->crowd->past->events;
    float total = 5;
    for (int32_t i = g->members.start[category]; i < g->members.start[category + 1]; i++) {
        int32_t e = g->members.index[i], next = events->items.category[events->item[e + 1]];
        float weight = g->crowd->weight[e] * g->crowd->weight[e + 1];
        total += weight;
        if (next >= 0)
            wm_tally_add(counts, next, weight);
    }
    /* This table is shared by all, so one user's worth comes off in place of the asker's own. */
    for (int32_t i = 0; i < counts->count; i++) {
        float *count = wm_tally_row(counts, i);
        *count = MAX(*count - 1, 0) / total;
    }
}

static void index_categories(wm_crowd *crowd) {
    const wm_dataset *events = &crowd->past->events;
    int32_t categories = events->items.categories.count;
    g_autofree int32_t *from = wm_new(int32_t, events->event_count);
    WM_SHARED_FOR (e, events->event_count) {
        bool moves = e + 1 < events->event_count && events->sequence[e] == events->sequence[e + 1];
        from[e] = moves ? wm_category_of(&events->items, events->item[e]) : -1;
    }
    g_auto(wm_sparse) moves = wm_sparse_group(categories, events->event_count, from, NULL, NULL);
    crowd->category_moves = wm_keep_sparse(
        crowd->past->kept, wm_table_count(categories, categories, CATEGORIES_A_ROW,
                                          count_category_moves, &(grouping){crowd, moves}));
}

static void index_places(wm_crowd *crowd) {
    const wm_past *past = crowd->past;
    const wm_catalogue *items = &past->data->items;
    int32_t known = past->data->known_items;
    for (int g = 0; g < GRIDS; g++) {
        wm_cells cells = wm_cells_new(items, known, GRID_DEGREES[g]);
        crowd->popular[g] = wm_keep_sparse(
            past->kept, wm_table_count(cells.members.rows, known, VENUES_A_CELL, count_visitors,
                                       &(grouping){crowd, cells.members}));
        crowd->cell[g] = wm_keep(past->kept, g_steal_pointer(&cells.of));
        wm_cells_clear(&cells);
    }
}

wm_crowd *wm_crowd_new(const wm_past *past) {
    wm_crowd *crowd = wm_keep_new(past->kept, wm_crowd, 1);
    crowd->past = past;
    weigh_events(crowd);
    count_customs(crowd);
    index_categories(crowd);
    index_places(crowd);
    return crowd;
}

void wm_count_circle(const wm_crowd *crowd, int32_t actor, wm_tally *circle) {
    const wm_past *past = crowd->past;
    const wm_dataset *events = &past->events;
    for (int32_t i = 0; i < MIN(wm_sparse_length(past->links, actor), FRIENDS); i++) {
        int32_t friend = wm_sparse_row(past->links, actor)[i];
        for (int32_t j = 0; j < MIN(wm_sparse_length(past->visits, friend), VENUES_A_FRIEND); j++)
            ((wm_circle *)wm_tally_touch(circle, wm_sparse_row(past->visits, friend)[j]))
                ->friends++;
    }
    int32_t self = past->self[actor];
    if (self < 0)
        return;
    for (int32_t e = events->actor_start[self]; e < events->actor_start[self + 1]; e++)
        add_event(&((wm_circle *)wm_tally_touch(circle, events->item[e]))->own, crowd->weight[e],
                  past->clocks[e]);
}

void wm_crowd_expect(const wm_crowd *crowd, int32_t venue) {
    wm_prefetch(&crowd->venues[venue], sizeof(wm_custom));
}

float wm_other_visitors(const wm_crowd *crowd, const wm_tally *circle, int32_t venue) {
    return crowd->visitors[venue] -
           (((const wm_circle *)wm_tally_peek(circle, venue))->own.events > 0);
}

static void add_flow(wm_flow *to, const wm_flow *flow) {
    to->next += flow->next;
    to->next_at_this_hour += flow->next_at_this_hour;
    to->before += flow->before;
    to->same_trip += flow->same_trip;
    to->with_previous += flow->with_previous;
}

static void expect_event(const wm_crowd *crowd, int32_t event) {
    const wm_dataset *events = &crowd->past->events;
    __builtin_prefetch(events->actor + event);
    __builtin_prefetch(events->sequence + event);
    __builtin_prefetch(events->item + event);
    __builtin_prefetch(crowd->weight + event);
    __builtin_prefetch(crowd->past->clocks + event);
}

/* Reads the trips of others around their visits to the latest venue, or to the one before. */
static void follow_trips(const wm_crowd *crowd, int32_t self, const wm_moment *m, bool latest,
                         wm_tally *flows, wm_flow *totals) {
    const wm_past *past = crowd->past;
    const wm_dataset *events = &past->events;
    wm_range at = wm_past_around(past, latest ? m->venue : m->previous, m->now,
                                 latest ? EVENTS_HERE : EVENTS_BEFORE);
    for (int32_t i = at.first; i < at.end; i++)
        expect_event(crowd, past->events_at.index[i]);
    for (int32_t i = at.first; i < at.end; i++) {
        int32_t here = past->events_at.index[i];
        if (events->actor[here] == self)
            continue;
        int32_t end = MIN(here + TRIP_REACH + 1, events->event_count);
        for (int32_t e = MAX(here - TRIP_REACH, 0); e < end; e++) {
            if (e == here || events->sequence[e] != events->sequence[here])
                continue;
            float weight = crowd->weight[here];
            wm_flow flow = {.with_previous = weight};
            if (latest)
                flow = (wm_flow){e == here + 1 ? weight : 0, 0, e == here - 1 ? weight : 0, weight};
            if (flow.next > 0)
                flow.next_at_this_hour =
                    weight *
                    wm_bell(wm_hours_apart(past->clocks[m->timed ? e : here], m->clock), 3);
            add_flow(wm_tally_touch(flows, events->item[e]), &flow);
            add_flow(totals, &flow);
        }
    }
}

/* A full row's last venues may be there only through the asker's own visits, which would tell. */
static void touch_popular(const wm_crowd *crowd, int grid, int32_t cell, const wm_tally *circle,
                          wm_tally *flows) {
    wm_sparse table = crowd->popular[grid];
    int32_t first = table.start[cell], end = table.start[cell + 1];
    bool full = end - first == VENUES_A_CELL;
    for (int32_t i = first; i < end; i++)
        if (!full || wm_other_visitors(crowd, circle, table.index[i]) > table.weight[end - 1])
            wm_tally_touch(flows, table.index[i]);
}

wm_flow wm_count_flows(const wm_crowd *crowd, int32_t actor, const wm_moment *m,
                       const wm_tally *circle, wm_tally *flows) {
    const wm_past *past = crowd->past;
    wm_flow totals = {0};
    follow_trips(crowd, past->self[actor], m, true, flows, &totals);
    if (m->previous >= 0)
        follow_trips(crowd, past->self[actor], m, false, flows, &totals);
    for (int g = 0; g < GRIDS; g++)
        if (crowd->cell[g][m->venue] >= 0)
            touch_popular(crowd, g, crowd->cell[g][m->venue], circle, flows);
    for (int32_t i = 0; i < MIN(circle->count, FRIENDS_VENUES); i++)
        if (((const wm_circle *)wm_tally_row(circle, i))->friends > 0)
            wm_tally_touch(flows, circle->id[i]);
    for (size_t i = 0; i < MIN(past->popular.count, VENUES_IN_ALL); i++)
        if (wm_past_is_popular(past, wm_other_visitors(crowd, circle, past->popular.at[i].id)))
            wm_tally_touch(flows, past->popular.at[i].id);
    wm_neighbour near[NEAREST];
    for (int32_t n = wm_past_nearest(past, m->venue, NEAREST, near); n--;)
        wm_tally_touch(flows, near[n].item);
    return totals;
}

void wm_count_category_moves(const wm_crowd *crowd, int32_t category, wm_tally *next) {
    if (category >= 0)
        wm_table_add_row(crowd->category_moves, category, 1, next);
}

/* The share of the visits that fall around the query's hour or, if that is unknown, just after. */
static float share_at_hour(const wm_custom *all, const wm_custom *own, const wm_moment *m) {
    float place = m->clock.hour * WM_DAY_PARTS / 24 + (m->timed ? WM_DAY_PARTS - 0.5F : 0);
    int part = (int)place % WM_DAY_PARTS, next = (part + 1) % WM_DAY_PARTS;
    float later = place - (float)(int)place;
    float count = (all->by_part[part] - own->by_part[part]) * (1 - later) +
                  (all->by_part[next] - own->by_part[next]) * later;
    return (count + 2.0F / WM_DAY_PARTS) / (all->weight - own->weight + 2);
}

wm_standing wm_standing_of(const wm_crowd *crowd, const wm_tally *circle, const wm_moment *m,
                           int32_t venue) {
    const wm_custom *all = &crowd->venues[venue];
    const wm_custom *own = &((const wm_circle *)wm_tally_peek(circle, venue))->own;
    wm_standing standing = {wm_other_visitors(crowd, circle, venue), all->events - own->events};
    if (!wm_past_timed(crowd->past))
        return standing;
    float weekend = (all->weekend - own->weekend + 0.6F) / (all->weight - own->weight + 2);
    standing.at_this_hour = share_at_hour(all, own, m);
    standing.on_such_a_day = m->clock.day >= 5 ? weekend / 2 : (1 - weekend) / 5;
    const int32_t *category = crowd->past->data->items.category;
    if (category && category[venue] >= 0)
        standing.category_at_this_hour = share_at_hour(&crowd->categories[category[venue]], own, m);
    return standing;
}
