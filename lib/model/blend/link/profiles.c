#include "model/blend/link/profiles.h"

#include "base/sort.h"
#include "base/top_rows.h"

enum { TOP_VENUES = 128 };

static void order_by_venue(const wm_log *log, wm_profiles *all, wm_keeper *kept) {
    wm_sparse visits = all->visits.of_user;
    all->by_venue = wm_keep_new(kept, int32_t, wm_log_size(log));
    all->first_of = wm_keep_new(kept, int32_t, (size_t)visits.start[visits.rows] + 1);
    g_autofree uint64_t *venue = wm_new(uint64_t, wm_log_size(log));
    WM_SHARED_FOR (user, log->actors) {
        wm_history own = wm_log_history(log, user);
        int32_t first = all->visits.start[user];
        for (int32_t i = 0; i < own.count; i++) {
            venue[first + i] = own.at[i].item;
            all->by_venue[first + i] = i;
        }
        wm_sort_keys(venue + first, all->by_venue + first, own.count);
        for (int32_t i = first, entry = visits.start[user]; i < first + own.count; i++) {
            entry += i == first || venue[i] != venue[i - 1];
            all->first_of[entry] = i + 1;
        }
    }
}

static void count_profile(const wm_log *log, const wm_profiles *all, int32_t user) {
    wm_history own = wm_log_history(log, user);
    wm_profile *p = &all->of[user];
    for (int32_t i = 0, e = all->visits.start[user]; i < own.count; i++, e++) {
        const wm_event *event = &own.at[i];
        p->trips += event->opens_trip;
        p->rare_visits += wm_rarity(all, event->item) * wm_rarity(all, event->item);
        p->by_part[wm_part_of_week(event)]++;
        p->singles += (event->visit == 1) - (event->visit == 2);
        p->lately_new += event->visit == 1 ? wm_fast_decay((float)(own.count - i) / 16) : 0;
        wm_point_set_put(&all->track, e, all->places[event->item]);
        all->category[e] = wm_category_of(&log->items, event->item);
        all->hour[e] = wm_week_time_of(event).hour;
    }
}

static void find_top_venues(const wm_log *log, wm_profiles *all, wm_keeper *kept) {
    g_auto(wm_sparse) top = wm_top_rows_of(all->visits.of_user, log->items.names.count, TOP_VENUES);
    wm_point_set points = wm_point_set_new(top.start[top.rows], kept);
    WM_SHARED_FOR (user, top.rows) {
        wm_point_set own = wm_point_set_part(&points, top.start[user], 0);
        for (int32_t i = top.start[user]; i < top.start[user + 1]; i++)
            wm_point_set_add(&own, all->places[top.index[i]], sqrtf(top.weight[i]));
        all->of[user].top_venues = own;
    }
}

static void count_totals(const wm_log *log, wm_profiles *all, wm_keeper *kept) {
    int32_t categories = log->items.categories.count;
    g_autofree int32_t *actor = wm_rows_of_entries(all->visits.start, log->actors);
    all->categories = wm_keep_sparse(
        kept, wm_sparse_count(log->actors, categories, wm_log_size(log), actor, all->category));
    all->in_category = wm_keep_new(kept, float, categories);
    for (int32_t i = 0; i < all->categories.start[log->actors]; i++)
        all->in_category[all->categories.index[i]] += all->categories.weight[i];
    double by_part[WM_WEEK_PARTS] = {0};
    for (int32_t user = 0; user < log->actors; user++)
        for (int part = 0; part < WM_WEEK_PARTS; part++)
            by_part[part] += all->of[user].by_part[part];
    for (int part = 0; part < WM_WEEK_PARTS; part++)
        all->by_part[part] = (float)(by_part[part] / MAX(wm_log_size(log), 1));
}

static void sort_spans(const wm_log *log, wm_profiles *all, wm_keeper *kept) {
    all->first_times = wm_keep_new(kept, double, log->actors);
    all->last_times = wm_keep_new(kept, double, log->actors);
    int32_t ended = 0;
    for (int32_t i = 0; i < wm_log_size(log); i++) {
        wm_event_id id = log->by_time.at[i];
        if (!id.index)
            all->first_times[all->users++] = wm_log_event(log, id)->time;
        if (id.index == log->by_actor[id.actor].count - 1)
            all->last_times[ended++] = wm_log_event(log, id)->time;
    }
}

wm_profiles *wm_profiles_new(const wm_log *log, wm_keeper *kept) {
    wm_profiles *all = wm_keep_new(kept, wm_profiles, 1);
    all->visits = wm_visits_of(log, kept);
    all->places = wm_places_of(&log->items, kept);
    all->of = wm_keep_new(kept, wm_profile, log->actors);
    all->track = wm_point_set_new(wm_log_size(log), kept);
    all->category = wm_keep_new(kept, int32_t, wm_log_size(log));
    all->hour = wm_keep_new(kept, float, wm_log_size(log));
    sort_spans(log, all, kept);
    order_by_venue(log, all, kept);
    WM_SHARED_FOR (user, log->actors)
        count_profile(log, all, user);
    find_top_venues(log, all, kept);
    count_totals(log, all, kept);
    all->bayes = wm_bayes_new(log, &all->visits);
    return all;
}
