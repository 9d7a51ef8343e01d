#include "model/blend/link/profiles.h"

#include "answer/top_rows.h"
#include "base/sort.h"

enum { HAUNTS = 128 };

static void order_by_venue(const wm_past *past, wm_profiles *all) {
    const wm_dataset *events = &past->events;
    wm_sparse visits = past->visits;
    all->by_venue = wm_keep_new(past->kept, int32_t, events->event_count);
    all->first_of = wm_keep_new(past->kept, int32_t, (size_t)visits.start[visits.rows] + 1);
    g_autofree uint64_t *venue = wm_new(uint64_t, events->event_count);
    WM_SHARED_FOR (user, visits.rows) {
        int32_t first = events->actor_start[user], end = events->actor_start[user + 1];
        for (int32_t e = first; e < end; e++) {
            venue[e] = events->item[e];
            all->by_venue[e] = e;
        }
        wm_sort_keys(venue + first, all->by_venue + first, end - first);
        for (int32_t i = first, entry = visits.start[user]; i < end; i++) {
            entry += i == first || venue[i] != venue[i - 1];
            all->first_of[entry] = i + 1;
        }
    }
}

static void draw_profile(const wm_past *past, const wm_profiles *all, int32_t user) {
    const wm_dataset *events = &past->events;
    wm_profile *p = &all->of[user];
    int32_t end = events->actor_start[user + 1];
    for (int32_t e = events->actor_start[user]; e < end; e++) {
        p->trips += e == 0 || events->sequence[e] != events->sequence[e - 1];
        p->by_part[wm_part_of_week(past->clocks[e])]++;
    }
    for (int32_t i = past->visits.start[user]; i < past->visits.start[user + 1]; i++) {
        p->singles += past->visits.weight[i] == 1;
        p->lately_new += wm_fade((float)(end - all->by_venue[all->first_of[i]]) / 16);
    }
}

static void find_haunts(const wm_past *past, wm_profiles *all) {
    g_auto(wm_sparse) chief = wm_table_of(past->visits, past->events.known_items, HAUNTS);
    all->haunts = wm_past_cloud(past, chief.start[chief.rows]);
    WM_SHARED_FOR (user, chief.rows) {
        wm_cloud own = wm_cloud_part(&all->haunts, chief.start[user], 0);
        for (int32_t i = chief.start[user]; i < chief.start[user + 1]; i++)
            wm_cloud_add(&own, past->spots[chief.index[i]], sqrtf(chief.weight[i]));
        all->of[user].haunts = (wm_range){chief.start[user], chief.start[user + 1]};
        all->of[user].haunts_weight = own.total;
    }
}

static void lay_trail(const wm_past *past, wm_profiles *all) {
    const wm_dataset *events = &past->events;
    all->trail = wm_past_cloud(past, events->event_count);
    all->category = wm_keep_new(past->kept, int32_t, events->event_count);
    WM_SHARED_FOR (e, events->event_count) {
        wm_cloud_set(&all->trail, e, past->spots[events->item[e]]);
        all->category[e] = wm_category_of(&events->items, events->item[e]);
    }
    all->tastes = wm_keep_sparse(
        past->kept, wm_sparse_count(events->actors.count, events->items.categories.count,
                                    events->event_count, events->actor, all->category));
}

static void count_totals(const wm_past *past, wm_profiles *all) {
    const wm_dataset *events = &past->events;
    all->at_venue = wm_keep_new(past->kept, float, events->items.names.count);
    all->visitors = wm_keep_new(past->kept, float, events->items.names.count);
    wm_count_visits(past, all->visitors, all->at_venue);
    all->in_category = wm_keep_new(past->kept, float, events->items.categories.count);
    for (int32_t i = 0; i < all->tastes.start[all->tastes.rows]; i++)
        all->in_category[all->tastes.index[i]] += all->tastes.weight[i];
    double by_part[WM_WEEK_PARTS] = {0};
    for (int32_t user = 0; user < events->actors.count; user++)
        for (int part = 0; part < WM_WEEK_PARTS; part++)
            by_part[part] += all->of[user].by_part[part];
    for (int part = 0; part < WM_WEEK_PARTS; part++)
        all->by_part[part] = (float)(by_part[part] / MAX(events->event_count, 1));
}

wm_profiles *wm_profiles_new(const wm_past *past) {
    const wm_dataset *events = &past->events;
    wm_profiles *all = wm_keep_new(past->kept, wm_profiles, 1);
    all->of = wm_keep_new(past->kept, wm_profile, events->actors.count);
    order_by_venue(past, all);
    g_autofree int32_t *trips = wm_new(int32_t, events->actors.count);
    WM_SHARED_FOR (user, events->actors.count) {
        draw_profile(past, all, user);
        trips[user] = (int32_t)all->of[user].trips;
    }
    find_haunts(past, all);
    lay_trail(past, all);
    count_totals(past, all);
    all->bayes = wm_bayes_new(past->visits, trips, &events->items, events->known_items);
    return all;
}
