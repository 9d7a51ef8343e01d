#include "model/fingerprints.h"

#include "base/random.h"
#include "base/sort.h"

#include <xxhash.h>

static uint64_t *hash_names(wm_names names) {
    uint64_t *hashes = wm_new(uint64_t, names.count);
    WM_SHARED_FOR (i, names.count)
        hashes[i] = XXH3_64bits(names.at[i], strlen(names.at[i]));
    return hashes;
}

static uint64_t time_of(const wm_dataset *data, int32_t event) {
    return data->time ? wm_key_of_real(data->time[event]) : 0;
}

/* Identical events are told apart by their turn, since a split may fall between them. `prints` are
 * those of one actor's events at one time. */
static void add_turns(uint64_t *prints, int32_t count) {
    g_autofree uint64_t *sorted = wm_copy(prints, count, sizeof *prints);
    g_autofree int32_t *place = wm_new(int32_t, count);
    for (int32_t i = 0; i < count; i++)
        place[i] = i;
    wm_sort_keys(sorted, place, count);
    for (int32_t i = 1; i < count; i++)
        if (sorted[i] == sorted[i - 1])
            prints[place[i]] = prints[place[i - 1]] + 1;
}

static uint64_t *print_all(const wm_dataset *data) {
    g_autofree uint64_t *actors = hash_names(data->actors);
    g_autofree uint64_t *items = hash_names(data->items.names);
    uint64_t *prints = wm_new(uint64_t, data->event_count);
    WM_SHARED_FOR (e, data->event_count)
        prints[e] = wm_mix(wm_mix(wm_mix(time_of(data, e)) + actors[data->actor[e]]) +
                           items[data->item[e]]);
    WM_SHARED_FOR (a, data->actors.count)
        for (int32_t first = data->actor_start[a], end; first < data->actor_start[a + 1];
             first = end) {
            end = first + 1;
            while (end < data->actor_start[a + 1] && time_of(data, end) == time_of(data, first))
                end++;
            if (end - first > 1)
                add_turns(prints + first, end - first);
        }
    return prints;
}

uint64_t *wm_fingerprints(const wm_dataset *data, wm_split split, int32_t *count) {
    g_auto(wm_sparse) events = wm_dataset_events_in(data, split);
    uint64_t *all = print_all(data);
    *count = events.start[events.rows];
    uint64_t *prints = wm_pick(all, sizeof *all, events.index, *count);
    free(all);
    wm_sort_keys(prints, NULL, *count);
    return prints;
}
