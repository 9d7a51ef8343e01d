#include "eval/ranking.h"

void wm_put_protocol(wm_section *section, const wm_protocol *protocol) {
    wm_put_text(section, "name", protocol->name);
    wm_put_text(section, "model", protocol->model);
    wm_put_text(section, "recipe", protocol->recipe);
    wm_put_int(section, "seed", protocol->seed);
    wm_put_int(section, "task", protocol->task);
    wm_put_int(section, "domain", protocol->domain);
    wm_put_int(section, "split", protocol->split);
    wm_put_int(section, "queries", protocol->kind);
    wm_put_int(section, "exclude-seen", protocol->exclude_seen);
    wm_put_int(section, "known-time", protocol->known_time);
    wm_put_int(section, "some-actors", protocol->some_actors);
    wm_put_int(section, "probabilities", protocol->probabilities);
    wm_put_int(section, "top", protocol->top);
    wm_put_int(section, "shard", protocol->shard);
    wm_put_int(section, "shards", protocol->shards);
    wm_put_int(section, "candidates", protocol->candidates);
    wm_put_int(section, "trained", protocol->trained);
}

bool wm_get_protocol(wm_section *section, wm_protocol *protocol, GError **error) {
    protocol->name = wm_get_text(section, "name");
    protocol->model = wm_get_text(section, "model");
    protocol->recipe = wm_get_text(section, "recipe");
    protocol->seed = (int32_t)wm_get_int(section, "seed", -1, INT32_MAX);
    protocol->task = wm_get_int(section, "task", WM_LINK, WM_SET);
    protocol->domain = wm_get_int(section, "domain", WM_CHECKINS, WM_CASCADES);
    protocol->split = wm_get_int(section, "split", WM_TRAIN, WM_TEST);
    protocol->kind = wm_get_int(section, "queries", WM_EACH, WM_FUTURE);
    protocol->exclude_seen = wm_get_int(section, "exclude-seen", 0, 1);
    protocol->known_time = wm_get_int(section, "known-time", 0, 1);
    protocol->some_actors = wm_get_int(section, "some-actors", 0, 1);
    protocol->probabilities = wm_get_int(section, "probabilities", 0, 1);
    protocol->top = (int32_t)wm_get_int(section, "top", 1, INT32_MAX);
    protocol->shards = (int32_t)wm_get_int(section, "shards", 1, WM_MOST_SHARDS);
    protocol->shard = (int32_t)wm_get_int(section, "shard", 1, protocol->shards);
    protocol->candidates = (int32_t)wm_get_int(section, "candidates", 1, INT32_MAX);
    protocol->trained = (int32_t)wm_get_int(section, "trained", 0, INT32_MAX);
    return wm_section_check(section, error);
}

const char *wm_protocol_split(const wm_protocol *protocol) {
    return protocol->split == WM_TRAIN ? "all" : wm_split_name(protocol->split);
}

const char *wm_protocol_queries(const wm_protocol *protocol) {
    static const char *const NAMES[] = {"each", "last", "first", "future"};
    if (protocol->task == WM_NEXT)
        return NAMES[protocol->kind];
    return protocol->task == WM_LINK ? "trips" : "users";
}

const char *wm_protocol_actor(const wm_protocol *protocol) {
    return protocol->domain == WM_CASCADES ? "cascade" : "user";
}

const char *wm_protocol_class(const wm_protocol *protocol) {
    return protocol->task == WM_LINK || protocol->domain == WM_CASCADES ? "user" : "venue";
}

void wm_put_ranking_names(wm_section *section, const wm_ranking_names *names) {
    wm_put_names(section, "actors", names->actors);
    wm_put_names(section, "classes", names->classes);
}

bool wm_get_ranking_names(wm_section *section, const wm_protocol *protocol, wm_ranking_names *names,
                          GError **error) {
    names->actors = wm_get_strings(section, "actors");
    names->classes = wm_get_strings(section, "classes");
    if (names->classes.count < protocol->candidates)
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
