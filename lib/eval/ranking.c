#include "eval/ranking.h"

void wm_put_setup(wm_section *section, const wm_setup *setup) {
    wm_put_text(section, "name", setup->name);
    wm_put_text(section, "model", setup->model);
    wm_put_text(section, "recipe", setup->recipe);
    wm_put_int(section, "seed", setup->seed);
    wm_put_int(section, "task", setup->task);
    wm_put_int(section, "domain", setup->domain);
    wm_put_int(section, "split", setup->split);
    wm_put_int(section, "queries", setup->kind);
    wm_put_int(section, "exclude-seen", setup->exclude_seen);
    wm_put_int(section, "known-time", setup->known_time);
    wm_put_int(section, "some-actors", setup->some_actors);
    wm_put_int(section, "probabilities", setup->probabilities);
    wm_put_int(section, "top", setup->top);
    wm_put_int(section, "shard", setup->shard);
    wm_put_int(section, "shards", setup->shards);
    wm_put_int(section, "candidates", setup->candidates);
    wm_put_int(section, "trained", setup->trained);
    wm_put_int(section, "protocol", setup->protocol);
    wm_put(section, "overlap", WM_F64, &setup->overlap, 1);
}

/* Both are optional. */
static void get_protocol_and_overlap(wm_section *section, wm_setup *setup) {
    setup->protocol = wm_section_find(section, "protocol")
                          ? (wm_protocol)wm_get_int(section, "protocol", WM_FROZEN, WM_REPLAY)
                          : WM_FROZEN;
    const double *overlap =
        wm_section_find(section, "overlap") ? wm_get(section, "overlap", WM_F64, 1) : NULL;
    setup->overlap = overlap ? *overlap : NAN;
    if (setup->overlap < 0 || setup->overlap > 1)
        wm_section_reject(section, "overlap", "is not a share");
}

bool wm_get_setup(wm_section *section, wm_setup *setup, GError **error) {
    setup->name = wm_get_text(section, "name");
    setup->model = wm_get_text(section, "model");
    setup->recipe = wm_get_text(section, "recipe");
    setup->seed = (int32_t)wm_get_int(section, "seed", -1, INT32_MAX);
    setup->task = wm_get_int(section, "task", WM_LINK, WM_SET);
    setup->domain = wm_get_int(section, "domain", WM_CHECKINS, WM_CASCADES);
    setup->split = wm_get_int(section, "split", WM_TRAIN, WM_TEST);
    setup->kind = wm_get_int(section, "queries", WM_EACH, WM_FUTURE);
    setup->exclude_seen = wm_get_int(section, "exclude-seen", 0, 1);
    setup->known_time = wm_get_int(section, "known-time", 0, 1);
    setup->some_actors = wm_get_int(section, "some-actors", 0, 1);
    setup->probabilities = wm_get_int(section, "probabilities", 0, 1);
    setup->top = (int32_t)wm_get_int(section, "top", 1, INT32_MAX);
    setup->shards = (int32_t)wm_get_int(section, "shards", 1, WM_MOST_SHARDS);
    setup->shard = (int32_t)wm_get_int(section, "shard", 1, setup->shards);
    setup->candidates = (int32_t)wm_get_int(section, "candidates", 1, INT32_MAX);
    setup->trained = (int32_t)wm_get_int(section, "trained", 0, INT32_MAX);
    get_protocol_and_overlap(section, setup);
    return wm_section_check(section, error);
}

const char *wm_setup_split(const wm_setup *setup) {
    return setup->split == WM_TRAIN ? "all" : wm_split_name(setup->split);
}

const char *wm_setup_queries(const wm_setup *setup) {
    static const char *const NAMES[] = {"each", "last", "first", "future"};
    if (setup->task == WM_NEXT)
        return NAMES[setup->kind];
    return setup->task == WM_LINK ? "trips" : "users";
}

char *wm_setup_overlap(const wm_setup *setup) {
    if (isnan(setup->overlap))
        return g_strdup("unknown");
    /* Only a true forecast may read as 0. */
    if (setup->overlap > 0 && setup->overlap < 0.001)
        return g_strdup("<0.1%");
    return g_strdup_printf("%.1f%%", 100 * setup->overlap);
}

void wm_append_protocol(GString *out, const wm_setup *setup) {
    g_autofree char *overlap = wm_setup_overlap(setup);
    g_string_append_printf(out, "protocol %s, overlap %s", wm_protocol_name(setup->protocol),
                           overlap);
}

const char *wm_setup_actor(const wm_setup *setup) {
    return setup->domain == WM_CASCADES ? "cascade" : "user";
}

const char *wm_setup_class(const wm_setup *setup) {
    return setup->task == WM_LINK || setup->domain == WM_CASCADES ? "user" : "venue";
}

void wm_put_ranking_names(wm_section *section, const wm_ranking_names *names) {
    wm_put_names(section, "actors", names->actors);
    wm_put_names(section, "classes", names->classes);
}

bool wm_get_ranking_names(wm_section *section, const wm_setup *setup, wm_ranking_names *names,
                          GError **error) {
    names->actors = wm_get_strings(section, "actors");
    names->classes = wm_get_strings(section, "classes");
    if (names->classes.count < setup->candidates)
        wm_section_reject(section, "classes", "lacks some of the candidates");
    return wm_section_check(section, error);
}

void wm_put_ranking_page(wm_section *section, const wm_ranking_page *page) {
    wm_put(section, "checksum", WM_U64, &page->checksum, 1);
    wm_put(section, "query.id", WM_U64, page->id, page->count);
    wm_put(section, "query.actor", WM_I32, page->actor, page->count);
    wm_put(section, "query.history", WM_I32, page->history, page->count);
    wm_put(section, "query.popularity", WM_I32, page->popularity, page->count);
    wm_put(section, "query.hour", WM_U8, page->hour, page->count);
    wm_put(section, "query.flags", WM_U8, page->flags, page->count);
    wm_put_sparse(section, "answers", page->answers);
    wm_put_sparse(section, "truths", page->truths);
    wm_put(section, "truths.rank", WM_I32, page->rank, page->truths.start[page->count]);
}

static bool ranks_rise(const wm_ranking_page *page) {
    for (int32_t q = 0; q < page->count; q++)
        for (int32_t i = page->truths.start[q] + 1; i < page->truths.start[q + 1]; i++)
            if (page->rank[i] && (!page->rank[i - 1] || page->rank[i] <= page->rank[i - 1]))
                return false;
    return true;
}

bool wm_get_ranking_page(wm_section *section, int32_t actors, int32_t classes,
                         wm_ranking_page *page, GError **error) {
    int32_t count = page->count = wm_get_count(section, "query.id");
    const uint64_t *checksum = wm_get(section, "checksum", WM_U64, 1);
    page->checksum = checksum ? *checksum : 0;
    page->id = wm_get(section, "query.id", WM_U64, count);
    page->actor = wm_get_indices(section, "query.actor", count, 0, actors);
    page->history = wm_get_indices(section, "query.history", count, 0, INT32_MAX);
    page->popularity = wm_get_indices(section, "query.popularity", count, 0, INT32_MAX);
    page->hour = wm_get(section, "query.hour", WM_U8, count);
    page->flags = wm_get(section, "query.flags", WM_U8, count);
    page->answers = wm_get_sparse(section, "answers", count, classes);
    page->truths = wm_get_sparse(section, "truths", count, classes);
    page->rank =
        wm_get_indices(section, "truths.rank", wm_get_count(section, "truths.index"), 0, INT32_MAX);
    if (!page->answers.weight)
        wm_section_reject(section, "answers.weight", "is missing");
    if (!section->fault && !ranks_rise(page))
        wm_section_reject(section, "truths.rank", "is out of order");
    return wm_section_check(section, error);
}

/* The letter keeps a spreadsheet from reading a number. */
void wm_append_query_id(GString *out, uint64_t id) {
    char text[17] = {'q'};
    for (int digit = 16; digit > 0; digit--, id >>= 4)
        text[digit] = "0123456789abcdef"[id & 15];
    g_string_append_len(out, text, sizeof text);
}

bool wm_parse_query_id(const char *text, uint64_t *id) {
    if (text[0] != 'q' || strlen(text) != 17 || strspn(text + 1, "0123456789abcdef") != 16)
        return false;
    *id = strtoull(text + 1, NULL, 16);
    return true;
}
