#include "answer/popularity.h"

#include "base/sort.h"

static wm_popularity_node *node_of(const wm_popularity *popularity, int32_t class) {
    return &popularity->nodes[class + 1];
}

static void insert_before(wm_popularity *popularity, int32_t class, int32_t after) {
    wm_popularity_node *node = node_of(popularity, class);
    node->before = node_of(popularity, after)->before;
    node->after = after;
    node_of(popularity, node->before)->after = node_of(popularity, after)->before = class;
}

static void unlink_class(wm_popularity *popularity, int32_t class) {
    wm_popularity_node node = *node_of(popularity, class);
    node_of(popularity, node.before)->after = node.after;
    node_of(popularity, node.after)->before = node.before;
}

static void find_levels(wm_popularity *popularity) {
    popularity->levels.count = 0;
    for (int32_t count = 0; count <= popularity->highest; count++)
        wm_push(&popularity->levels, (wm_popularity_level){0, -1});
    wm_popularity_level *levels = popularity->levels.at;
    for (int32_t class = -1; (class = wm_popularity_next(popularity, class)) >= 0;) {
        wm_popularity_level *level = &levels[wm_popularity_count(popularity, class)];
        level->first = level->at_least++ ? level->first : class;
    }
    for (int32_t count = popularity->highest; count > 0; count--)
        levels[count - 1].at_least += levels[count].at_least;
}

wm_popularity wm_popularity_new(const int32_t *counts, int32_t known, int32_t classes) {
    wm_popularity popularity = {classes, known, .total = 0.5 * known,
                                .nodes = wm_new(wm_popularity_node, (size_t)classes + 1)};
    g_autofree uint64_t *keys = wm_new(uint64_t, known);
    g_autofree int32_t *order = wm_new(int32_t, known);
    for (int32_t class = 0; class < known; class ++) {
        int32_t count = node_of(&popularity, class)->count = counts ? counts[class] : 0;
        popularity.highest = MAX(popularity.highest, count);
        popularity.total += count;
        keys[class] = INT32_MAX - count;
        order[class] = class;
    }
    wm_sort_keys(keys, order, known);
    *node_of(&popularity, -1) = (wm_popularity_node){-1, -1, -1};
    for (int32_t i = 0; i < known; i++)
        insert_before(&popularity, order[i], -1);
    find_levels(&popularity);
    return popularity;
}

void wm_popularity_clear(wm_popularity *popularity) {
    free(popularity->nodes);
    free(popularity->levels.at);
    free(popularity->allowed);
    *popularity = (wm_popularity){0};
}

void wm_popularity_narrow(wm_popularity *to, const wm_popularity *from, const uint8_t *allowed) {
    wm_popularity_clear(to);
    *to = *from;
    to->nodes = wm_copy(from->nodes, (size_t)from->classes + 1, sizeof *from->nodes);
    to->levels.at = wm_copy(from->levels.at, from->levels.count, sizeof *from->levels.at);
    to->levels.capacity = to->levels.count;
    if (!allowed)
        return;
    to->allowed = wm_copy(allowed, from->classes, 1);
    for (int32_t class = 0; class < from->classes; class ++)
        if (!allowed[class] && wm_popularity_ranks(to, class))
            unlink_class(to, class);
    find_levels(to);
}

bool wm_popularity_is_narrowed_to(const wm_popularity *popularity, const uint8_t *allowed) {
    const uint8_t *held = popularity->allowed;
    return popularity->nodes &&
           (allowed && held ? !memcmp(allowed, held, popularity->classes) : allowed == held);
}

void wm_popularity_add(wm_popularity *popularity, int32_t class) {
    bool joins = !wm_popularity_ranks(popularity, class);
    wm_popularity_node *node = node_of(popularity, class);
    int32_t count = node->count++;
    popularity->total += joins ? 1.5 : 1;
    if (count == popularity->highest) {
        popularity->highest++;
        wm_push(&popularity->levels, (wm_popularity_level){0, -1});
    }
    if (popularity->allowed && !popularity->allowed[class])
        return;

    /* It goes last among its new equals, which is just before the first of its old ones. */
    wm_popularity_level *from = &popularity->levels.at[count], *to = from + 1;
    if (class == from->first) {
        from->first = wm_popularity_count(popularity, node->after) == count ? node->after : -1;
    } else {
        if (!joins)
            unlink_class(popularity, class);
        insert_before(popularity, class, from->first);
    }
    from->at_least += joins;
    to->at_least++;
    to->first = to->first < 0 ? class : to->first;
}
