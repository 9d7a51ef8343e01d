#include "log/merge.h"

#include "base/random.h"
#include "base/sort.h"
#include "data/align.h"

#include <xxhash.h>

/* Gives each of the table's cascades the number of the stored one with its mark, or -1. */
static void match_cascades(const wm_stored_events *stored, const wm_dataset *table,
                           int32_t *actor_of) {
    int32_t known = stored->actors, all = known + table->actors.count;
    g_autofree uint64_t *keys = wm_new(uint64_t, all);
    g_autofree int32_t *who = wm_new(int32_t, all);
    WM_SHARED_FOR (i, all) {
        /* Marks of short names often collide where the first users differ, so those count again. */
        if (i >= known)
            keys[i] = wm_cascade_mark(table, i - known) ^
                      wm_mix(table->item[table->actor_start[i - known]]);
        else if (stored->start[i] < stored->start[i + 1])
            keys[i] = stored->marks[i] ^ wm_mix(stored->item[stored->start[i]]);
        who[i] = i;
    }
    wm_sort_keys(keys, who, all);
    for (int32_t i = 0; i < all; i++)
        if (who[i] >= known)
            actor_of[who[i] - known] =
                i > 0 && keys[i - 1] == keys[i] && who[i - 1] < known ? who[i - 1] : -1;
}

/* Returns the number of the log's actors. */
static int32_t number_actors(const wm_stored_events *stored, wm_merged_log *merged) {
    const wm_dataset *table = merged->table;
    int32_t *actor_of = wm_copy(table->known_actor, table->actors.count, sizeof *actor_of);
    if (stored->marks)
        match_cascades(stored, table, actor_of);
    int32_t count = stored->actors;
    for (int32_t a = 0; a < table->actors.count; a++)
        count = MAX(count, actor_of[a] + 1);
    merged->known_actors = count;
    for (int32_t a = 0; a < table->actors.count; a++)
        actor_of[a] = actor_of[a] < 0 ? count++ : actor_of[a];
    merged->actor_of = actor_of;
    return count;
}

static int32_t count_visible(const wm_merged_log *merged, int32_t actor) {
    const wm_dataset *table = merged->table;
    int32_t count = 0, splits = wm_visible_splits(merged->scope);
    for (int32_t e = table->actor_start[actor]; e < table->actor_start[actor + 1]; e++)
        count += table->split[e] < splits;
    return count;
}

static void copy_from_table(const wm_merged_log *merged, int32_t actor, int splits, wm_event *to) {
    const wm_dataset *table = merged->table;
    for (int32_t e = table->actor_start[actor]; e < table->actor_start[actor + 1]; e++)
        if (table->split[e] < splits)
            *to++ = wm_merged_event(merged, e);
}

static void copy_from_model(const wm_stored_events *stored, bool timed, int32_t actor,
                            wm_event *to) {
    for (int32_t e = stored->start[actor]; e < stored->start[actor + 1]; e++, to++) {
        *to = wm_event_new(stored->item[e], stored->sequence[e], timed ? stored->time[e] : 0,
                           (int16_t)(timed ? stored->offset[e] : 0));
        to->parent = stored->parent ? stored->parent[e] : -1;
    }
}

static void number_all_visits(const wm_dataset *table, wm_event *events, const int32_t *start,
                              int32_t actors) {
    if (table->domain == WM_CASCADES)
        return;
#pragma omp parallel if (start[actors] > WM_MANY)
    {
        g_autofree int32_t *zeros = wm_new(int32_t, table->items.names.count);
#pragma omp for schedule(dynamic, 256)
        for (int32_t a = 0; a < actors; a++)
            wm_number_visits(events + start[a], start[a + 1] - start[a], zeros);
    }
}

static uint64_t hash_of(const char *name) {
    return XXH3_64bits(name, strlen(name));
}

static wm_sparse merge_links(const wm_stored_events *stored, const wm_merged_log *merged,
                             int32_t users) {
    const wm_dataset *table = merged->table;
    if (table->links.start)
        return wm_links_renumbered(table->links,
                                   table->domain == WM_CHECKINS ? merged->actor_of : NULL, users);
    return stored->links.start ? wm_links_renumbered(stored->links, NULL, users)
                               : wm_sparse_group(users, 0, NULL, NULL, NULL);
}

/* `visible` is [table's actors]: how many events of each are. */
static wm_log *make_log(const wm_stored_events *stored, const wm_merged_log *merged,
                        const int32_t *visible, int32_t actors) {
    const wm_dataset *table = merged->table;
    g_autofree int32_t *start = wm_new(int32_t, (size_t)actors + 1);
    g_autofree uint64_t *hashed_ids = wm_new(uint64_t, actors);
    g_autofree bool *from_table = wm_new(bool, actors);
    WM_SHARED_FOR (a, stored->actors) {
        start[a + 1] = stored->start[a + 1] - stored->start[a];
        hashed_ids[a] = stored->marks ? stored->marks[a] : hash_of(stored->users.at[a]);
    }
    WM_SHARED_FOR (a, table->actors.count) {
        int32_t actor = merged->actor_of[a];
        if (!(from_table[actor] = visible[a]))
            continue;
        start[actor + 1] = visible[a];
        hashed_ids[actor] = hash_of(table->actors.at[a]);
    }

    wm_event *events = wm_resize(NULL, wm_lengths_to_starts(start, actors), sizeof *events);
    int splits = wm_visible_splits(merged->scope);
    WM_SHARED_FOR (a, table->actors.count)
        copy_from_table(merged, a, splits, events + start[merged->actor_of[a]]);
    WM_SHARED_FOR (a, stored->actors)
        if (!from_table[a])
            copy_from_model(stored, merged->timed, a, events + start[a]);
    number_all_visits(table, events, start, actors);

    wm_log header = {table->domain,
                     merged->timed,
                     table->items,
                     actors,
                     .has_links = table->links.start || stored->links.start,
                     table->parent || stored->parent};
    header.unsigned_trips = table->anonymous ? actors - merged->known_actors : 0;
    int32_t users = table->domain == WM_CASCADES ? table->items.names.count : actors;
    header.links = wm_keep_sparse(&header.kept, merge_links(stored, merged, users));
    return wm_log_new(header, events, start, hashed_ids);
}

/* Whether a `next` query of the actor's comes after an event that is not in the log. */
static bool has_private_history(const wm_merged_log *merged, int32_t actor) {
    const wm_dataset *table = merged->table;
    bool hidden = false, asked = false;
    for (int32_t e = table->actor_start[actor]; e < table->actor_start[actor + 1]; e++) {
        asked |= hidden && table->split[e] == merged->scope.split;
        hidden |= table->split[e] >= wm_visible_splits(merged->scope);
    }
    return asked || (hidden && merged->scope.asks == WM_ASKS_FUTURE);
}

static void find_histories(wm_merged_log *merged, const int32_t *visible) {
    const wm_dataset *table = merged->table;
    int32_t actors = table->actors.count;
    g_autofree int32_t *start = wm_new(int32_t, (size_t)actors + 1);
    if (merged->scope.task == WM_NEXT)
        WM_SHARED_FOR (a, actors)
            if (has_private_history(merged, a))
                start[a + 1] = table->actor_start[a + 1] - table->actor_start[a];
    wm_event *events = wm_resize(NULL, wm_lengths_to_starts(start, actors), sizeof *events);
    merged->private_events = events;
    merged->histories = wm_new(wm_history, actors);
    WM_SHARED_FOR (a, actors) {
        wm_history own = {events + start[a], start[a + 1] - start[a]};
        if (own.count)
            copy_from_table(merged, a, WM_TEST + 1, events + start[a]);
        else
            own = (wm_history){merged->log->by_actor[merged->actor_of[a]].at, visible[a]};
        merged->histories[a] = own;
    }
    number_all_visits(table, events, start, actors);
}

wm_merged_log wm_merge_log(const wm_stored_events *stored, const wm_dataset *table,
                           wm_scope scope) {
    wm_merged_log merged = {table, scope, table->time && (stored->time || !stored->count)};
    if (!merged.timed && wm_scope_has_moments(scope))
        merged.scope.protocol = WM_FROZEN;
    int32_t actors = number_actors(stored, &merged);
    g_autofree int32_t *visible = wm_new(int32_t, table->actors.count);
    WM_SHARED_FOR (a, table->actors.count)
        visible[a] = count_visible(&merged, a);
    merged.log = make_log(stored, &merged, visible, actors);
    find_histories(&merged, visible);
    return merged;
}

void wm_merged_log_clear(wm_merged_log *merged) {
    wm_log_free(merged->log);
    free(merged->actor_of);
    free(merged->histories);
    free(merged->private_events);
    *merged = (wm_merged_log){0};
}
