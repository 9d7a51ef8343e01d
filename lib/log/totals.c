#include "log/totals.h"

#include "graph/cells.h"

enum { VENUES_A_CELL = 48, VENUES_IN_ALL = 128 };
static const double GRID_DEGREES[WM_GRIDS - 1] = {0.015, 0.15};

static size_t moves_size(const wm_log *log) {
    size_t categories = log->items.categories.count;
    return categories * (categories + 1);
}

static wm_top_venues top_in_cells(const wm_catalogue *items, double degrees, wm_keeper *kept) {
    wm_cells cells = wm_cells_new(items, degrees);
    int32_t rows = cells.members.rows, *start = wm_keep_new(kept, int32_t, (size_t)rows + 1);
    for (int32_t cell = 0; cell < rows; cell++)
        start[cell + 1] = start[cell] + MIN(wm_sparse_length(cells.members, cell), VENUES_A_CELL);
    wm_top_venues top = {wm_keep(kept, g_steal_pointer(&cells.of)), start, rows, VENUES_A_CELL,
                         wm_keep_new(kept, wm_scored, start[rows])};
    wm_cells_clear(&cells);
    return top;
}

wm_totals *wm_totals_new(const wm_log *log) {
    static const int32_t WHOLE_WORLD[] = {0, VENUES_IN_ALL};
    wm_totals *totals = wm_new(wm_totals, 1);
    wm_keeper *kept = &totals->kept;
    totals->log = log;
    totals->venues = wm_keep_new(kept, wm_visit_histogram, log->items.names.count);
    totals->categories = wm_keep_new(kept, wm_visit_histogram, log->items.categories.count);
    if (log->items.categories.count <= WM_MOST_CATEGORIES_FOR_MOVES)
        totals->category_moves = wm_keep_new(kept, float, moves_size(log));
    for (int g = 0; g < WM_GRIDS - 1; g++)
        totals->top[g] = top_in_cells(&log->items, GRID_DEGREES[g], kept);
    totals->top[WM_GRIDS - 1] = (wm_top_venues){NULL, WHOLE_WORLD, 1, VENUES_IN_ALL,
                                                wm_keep_new(kept, wm_scored, VENUES_IN_ALL)};
    return totals;
}

#define DUPLICATE(totals, member, count) \
    ((totals)->member =                  \
         wm_keep(&(totals)->kept, wm_copy((totals)->member, count, sizeof *(totals)->member)))

wm_totals *wm_totals_copy(const wm_totals *totals) {
    const wm_log *log = totals->log;
    wm_totals *copy = wm_copy(totals, 1, sizeof *totals);
    copy->kept = (wm_keeper){0};
    DUPLICATE(copy, venues, log->items.names.count);
    DUPLICATE(copy, categories, log->items.categories.count);
    if (copy->category_moves)
        DUPLICATE(copy, category_moves, moves_size(log));
    for (int g = 0; g < WM_GRIDS; g++)
        DUPLICATE(copy, top[g].venues, copy->top[g].start[copy->top[g].cells]);
    return copy;
}

void wm_totals_free(wm_totals *totals) {
    wm_keeper_clear(&totals->kept);
    free(totals);
}

/* The venue has one visitor more. Among equals, the first to get there leads. */
static void promote(wm_top_venues top, wm_scored venue) {
    wm_range row = wm_top_venues_around(top, venue.id);
    if (row.first == row.end || venue.score <= top.venues[row.end - 1].score)
        return;
    int32_t place = row.first;
    while (place < row.end - 1 && top.venues[place].score > 0 && top.venues[place].id != venue.id)
        place++;
    for (; place > row.first && top.venues[place - 1].score < venue.score; place--)
        top.venues[place] = top.venues[place - 1];
    top.venues[place] = venue;
}

static void observe_move(wm_totals *totals, const wm_event *from, const wm_event *to) {
    const wm_catalogue *items = &totals->log->items;
    int32_t category = wm_category_of(items, from->item), next = wm_category_of(items, to->item);
    if (category < 0 || from->trip != to->trip)
        return;
    float *row = wm_category_moves_from(totals, category);
    float weight = wm_visit_weight(from) * wm_visit_weight(to);
    row[items->categories.count] += weight;
    if (next >= 0)
        row[next] += weight;
}

void wm_totals_observe(wm_totals *totals, const wm_event *event) {
    int32_t venue = event->item, category = wm_category_of(&totals->log->items, venue);
    wm_histogram_add(&totals->venues[venue], event);
    if (category >= 0)
        wm_histogram_add(&totals->categories[category], event);
    if (totals->category_moves && !event->opens_trip)
        observe_move(totals, event - 1, event);
    if (event->visit > 1)
        return;
    totals->first_visits++;
    for (int g = 0; g < WM_GRIDS; g++)
        promote(totals->top[g], (wm_scored){venue, totals->venues[venue].visitors});
}

void wm_totals_prefetch(const wm_totals *totals, int32_t venue) {
    wm_prefetch(&totals->venues[venue], sizeof(wm_visit_histogram));
    if (totals->log->items.category)
        __builtin_prefetch(totals->log->items.category + venue);
}
