#include "data/segment/links.h"

#include "base/progress.h"
#include "data/segment/fields.h"

enum { FOLLOWER, FOLLOWED, USER };

static const wm_role ROLES[] = {
    [FOLLOWER] = {"follower", "follower followerid|source sourceid src from fromid fromuser user1 "
                              "userid1 user1id usera node1 u"},
    [FOLLOWED] = {"followed", "followed followedid followee followeeid follows followsid following "
                              "followingid friend friendid|target targetid dst to toid touser "
                              "user2 userid2 user2id userb node2 v"},
    [USER] = {"user", "user userid uid"},
    {0},
};

/* A header with one known word, such as "idol,follower", is read as a link between unknown ids. */
static bool first_row_says_reversed(const wm_table *table) {
    wm_table headed = *table;
    headed.headings = table->sample->len ? table->sample->pdata[0] : NULL;
    wm_column_fit follower = wm_table_find(&headed, &ROLES[FOLLOWER]);
    wm_column_fit followed = wm_table_find(&headed, &ROLES[FOLLOWED]);
    return (follower.column == 1 && !follower.tier) || (followed.column == 0 && !followed.tier);
}

/* By their headings, where "user" is whichever end the other is not; or else the first two. */
static bool find_columns(const wm_table *table, int *column, GError **error) {
    wm_column_fit user = wm_table_find(table, &ROLES[USER]);
    bool ambiguous = false;
    for (int end = FOLLOWER; end <= FOLLOWED; end++) {
        wm_column_fit fit = wm_table_find(table, &ROLES[end]);
        column[end] = !table->headings ? end : fit.column >= 0 ? fit.column : user.column;
        ambiguous |= fit.rival >= 0;
    }
    if (!table->headings && first_row_says_reversed(table)) {
        column[FOLLOWER] = 1;
        column[FOLLOWED] = 0;
    }
    if (column[FOLLOWER] == column[FOLLOWED])
        column[FOLLOWED] = user.rival;
    return (!ambiguous && table->width >= 2 && column[FOLLOWER] >= 0 && column[FOLLOWED] >= 0) ||
           wm_table_ask(table, error,
                        "links need two columns, headed user and friend, or follower and followed");
}

/* One thread's block of rows. */
typedef struct {
    wm_links *links;
    const int *column; /* by FOLLOWER and FOLLOWED, as are the names */
    WM_VECTOR(wm_keyed_name) names[2];
    char apart_from_other_threads[64];
} link_batch;

static void clear_batch(void *context) {
    link_batch *batch = context;
    batch->names[FOLLOWER].count = batch->names[FOLLOWED].count = 0;
}

static const char *take_link(void *context, const wm_table_row *row, int *column) {
    link_batch *batch = context;
    wm_keyed_name names[2];
    for (int end = FOLLOWER; end <= FOLLOWED; end++) {
        const char *problem = wm_field_name(row, batch->column[end], true, &names[end], column);
        if (problem)
            return problem;
    }
    for (int end = FOLLOWER; end <= FOLLOWED; end++)
        wm_push(&batch->names[end], names[end]);
    return NULL;
}

static bool collect_batch(void *context, const wm_table *table, GError **error) {
    const link_batch *batch = context;
    wm_links *links = batch->links;
    size_t before = links->ends[FOLLOWER].count, added = batch->names[FOLLOWER].count;
    if (before + added > WM_EVENT_LIMIT / 2)
        return wm_fail(error, "%s is past the limit of a billion links", table->name);
    for (int end = FOLLOWER; end <= FOLLOWED; end++) {
        wm_reserve(&links->ends[end], before + added);
        wm_vocabulary_add(&links->users, batch->names[end].at, added, links->ends[end].at + before);
        links->ends[end].count += added;
    }
    return !links->users.overflowed ||
           wm_fail(error, "%s: the distinct ids pass the limit of 2 GB", table->name);
}

static bool read_rows(wm_table *table, const int *column, wm_links *links, GError **error) {
    link_batch batches[WM_MOST_READERS];
    for (int i = 0; i < WM_MOST_READERS; i++)
        batches[i] = (link_batch){links, column};
    wm_batching batching = {batches, sizeof *batches, clear_batch, take_link, collect_batch};
    bool read = wm_table_read(table, &batching, error);
    for (int i = 0; i < WM_MOST_READERS; i++) {
        free(batches[i].names[FOLLOWER].at);
        free(batches[i].names[FOLLOWED].at);
    }
    return read;
}

/* Users may well be called user1 and user2. */
static void take_false_header(wm_table *table, wm_names users, wm_links *links) {
    if (!table->headings || table->width < 2 || wm_names_find(users, table->headings[0]) < 0 ||
        wm_names_find(users, table->headings[1]) < 0)
        return;
    for (int end = FOLLOWER; end <= FOLLOWED; end++)
        wm_push(&links->ends[end], wm_vocabulary_add_text(&links->users, table->headings[end]));
    g_clear_pointer(&table->headings, g_strfreev);
    g_clear_pointer(&table->header_line, g_free);
}

static void renumber_ends(wm_links *links, const int32_t *new_number) {
    for (int end = FOLLOWER; end <= FOLLOWED; end++)
        wm_renumber(links->ends[end].at, links->ends[end].count, new_number);
}

bool wm_links_read(const wm_plan *plan, wm_names known, wm_links *links, GError **error) {
    const char *path = plan->options->friends ?: plan->options->follows;
    if (!path)
        return true;
    wm_table_format format = wm_plan_table_format(plan, ROLES, WM_MAYBE_HEADER);
    g_autoptr(wm_table) table = wm_table_open(path, &format, error);
    if (!table)
        return false;
    take_false_header(table, known, links);
    int column[2];
    if (!find_columns(table, column, error) || !read_rows(table, column, links, error))
        return false;
    wm_table_report(table);
    links->source = g_strdup(table->name);
    links->mutual = plan->options->friends != NULL;
    links->may_have_header = !table->headings;
    g_autofree int32_t *sorted = wm_vocabulary_sort(&links->users);
    renumber_ends(links, sorted);
    return true;
}

/* An unknown header, such as "fan,idol", is a first link whose ends are named nowhere else. */
static bool starts_with_header(const wm_links *links, wm_names known) {
    if (!links->may_have_header || !links->ends[FOLLOWER].count)
        return false;
    int32_t a = links->ends[FOLLOWER].at[0], b = links->ends[FOLLOWED].at[0];
    for (int end = FOLLOWER; end <= FOLLOWED; end++)
        for (size_t i = 1; i < links->ends[end].count; i++)
            if (links->ends[end].at[i] == a || links->ends[end].at[i] == b)
                return false;
    return wm_names_find(known, links->users.names.at[a]) < 0 &&
           wm_names_find(known, links->users.names.at[b]) < 0;
}

bool wm_links_add_users(const wm_links *links, wm_events *events, GError **error) {
    wm_names all = links->users.names;
    bool header = starts_with_header(links, events->items.names);
    g_autofree const char **names = wm_new(const char *, all.count);
    int32_t count = 0;
    for (int32_t u = 0; u < all.count; u++)
        if (!header || (u != links->ends[FOLLOWER].at[0] && u != links->ends[FOLLOWED].at[0]))
            names[count++] = all.at[u];
    return wm_events_add_items(events, (wm_names){count, names}, error);
}

wm_sparse wm_links_connect(wm_links *links, wm_names users) {
    g_autofree int32_t *user = wm_names_match(links->users.names, users);
    renumber_ends(links, user);
    int32_t rows = (int32_t)links->ends[FOLLOWER].count, ways = 1 + links->mutual;
    g_autofree int32_t *from = wm_new(int32_t, (size_t)ways * rows);
    g_autofree int32_t *to = wm_new(int32_t, (size_t)ways * rows);
    int32_t count = 0, unknown = 0, loops = 0;
    for (int32_t r = 0; r < rows; r++) {
        int32_t ends[] = {links->ends[FOLLOWER].at[r], links->ends[FOLLOWED].at[r]};
        bool known = ends[0] >= 0 && ends[1] >= 0;
        unknown += !known;
        loops += known && ends[0] == ends[1];
        for (int way = 0; known && ends[0] != ends[1] && way < ways; way++, count++) {
            from[count] = ends[way];
            to[count] = ends[!way];
        }
    }
    wm_sparse followed = wm_sparse_count(users.count, users.count, count, from, to);
    free((void *)g_steal_pointer(&followed.weight));
    int32_t kept = followed.start[users.count] / ways;
    wm_note("%s: links kept: %d; dropped: %d to unknown ids, %d to self, %d repeated",
            links->source, kept, unknown, loops, count / ways - kept);
    return followed;
}

void wm_links_clear(wm_links *links) {
    g_free(links->source);
    wm_vocabulary_clear(&links->users);
    free(links->ends[FOLLOWER].at);
    free(links->ends[FOLLOWED].at);
    *links = (wm_links){0};
}
