/* Reads a table of friendships, or of who follows whom. */
#include "base/progress.h"
#include "data/segment/fields.h"
#include "data/segment/stages.h"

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

typedef struct {
    int column[2]; /* by FOLLOWER and FOLLOWED, as are the ends */
    wm_vocabulary names;
    WM_VECTOR(int32_t) ends[2];
} link_list;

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
    bool rivals = false;
    for (int end = FOLLOWER; end <= FOLLOWED; end++) {
        wm_column_fit fit = wm_table_find(table, &ROLES[end]);
        column[end] = !table->headings ? end : fit.column >= 0 ? fit.column : user.column;
        rivals |= fit.rival >= 0;
    }
    if (!table->headings && first_row_says_reversed(table)) {
        column[FOLLOWER] = 1;
        column[FOLLOWED] = 0;
    }
    if (column[FOLLOWER] == column[FOLLOWED])
        column[FOLLOWED] = user.rival;
    return (!rivals && table->width >= 2 && column[FOLLOWER] >= 0 && column[FOLLOWED] >= 0) ||
           wm_table_ask(table, error,
                        "links need two columns, headed user and friend, or follower and followed");
}

/* One thread's block of rows. */
typedef struct {
    link_list *list;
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
        const char *problem =
            wm_field_name(row, batch->list->column[end], true, &names[end], column);
        if (problem)
            return problem;
    }
    for (int end = FOLLOWER; end <= FOLLOWED; end++)
        wm_push(&batch->names[end], names[end]);
    return NULL;
}

static bool collect_batch(void *context, const wm_table *table, GError **error) {
    const link_batch *batch = context;
    link_list *list = batch->list;
    size_t before = list->ends[FOLLOWER].count, added = batch->names[FOLLOWER].count;
    if (before + added > WM_EVENT_LIMIT / 2)
        return wm_fail(error, "%s is past the limit of a billion links", table->name);
    for (int end = FOLLOWER; end <= FOLLOWED; end++) {
        wm_reserve(&list->ends[end], before + added);
        wm_vocabulary_add(&list->names, batch->names[end].at, added, list->ends[end].at + before);
        list->ends[end].count += added;
    }
    return !list->names.overflowed ||
           wm_fail(error, "%s: the distinct ids pass the limit of 2 GB", table->name);
}

static bool read_rows(wm_table *table, link_list *list, GError **error) {
    link_batch batches[WM_MOST_READERS];
    for (int i = 0; i < WM_MOST_READERS; i++)
        batches[i] = (link_batch){list};
    wm_batching batching = {batches, sizeof *batches, clear_batch, take_link, collect_batch};
    bool read = wm_table_read(table, &batching, error);
    for (int i = 0; i < WM_MOST_READERS; i++) {
        free(batches[i].names[FOLLOWER].at);
        free(batches[i].names[FOLLOWED].at);
    }
    return read;
}

static void number_as_users(link_list *list, wm_names users) {
    g_autofree int32_t *sorted = wm_vocabulary_sort(&list->names);
    g_autofree int32_t *user = wm_names_match(list->names.names, users);
    wm_renumber(sorted, list->names.names.count, user);
    for (int end = FOLLOWER; end <= FOLLOWED; end++)
        wm_renumber(list->ends[end].at, list->ends[end].count, sorted);
}

static wm_sparse connect_users(const link_list *list, int32_t users, bool mutual,
                               const char *name) {
    int32_t rows = (int32_t)list->ends[FOLLOWER].count, ways = 1 + mutual;
    g_autofree int32_t *from = wm_new(int32_t, (size_t)ways * rows);
    g_autofree int32_t *to = wm_new(int32_t, (size_t)ways * rows);
    int32_t count = 0, unknown = 0, loops = 0;
    for (int32_t r = 0; r < rows; r++) {
        int32_t ends[] = {list->ends[FOLLOWER].at[r], list->ends[FOLLOWED].at[r]};
        bool known = ends[0] >= 0 && ends[1] >= 0;
        unknown += !known;
        loops += known && ends[0] == ends[1];
        for (int way = 0; known && ends[0] != ends[1] && way < ways; way++, count++) {
            from[count] = ends[way];
            to[count] = ends[!way];
        }
    }
    wm_sparse links = wm_sparse_count(users, users, count, from, to);
    free((void *)g_steal_pointer(&links.weight));
    int32_t kept = links.start[users] / ways;
    wm_note("%s: links kept: %d; dropped: %d to unknown ids, %d to self, %d repeated", name, kept,
            unknown, loops, count / ways - kept);
    return links;
}

/* Users may well be called user1 and user2. */
static void take_false_header(wm_table *table, wm_names users, link_list *list) {
    if (!table->headings || table->width < 2 || wm_names_find(users, table->headings[0]) < 0 ||
        wm_names_find(users, table->headings[1]) < 0)
        return;
    for (int end = FOLLOWER; end <= FOLLOWED; end++)
        wm_push(&list->ends[end], wm_vocabulary_add_text(&list->names, table->headings[end]));
    g_clear_pointer(&table->headings, g_strfreev);
    g_clear_pointer(&table->header_line, g_free);
}

bool wm_read_links(const wm_plan *plan, wm_names users, wm_sparse *links, GError **error) {
    const wm_segment_options *options = plan->options;
    wm_table_format format = wm_plan_table_format(plan, ROLES, WM_MAYBE_HEADER);
    g_autoptr(wm_table) table = wm_table_open(options->friends ?: options->follows, &format, error);
    link_list list = {0};
    if (!table)
        return false;
    take_false_header(table, users, &list);
    bool read = find_columns(table, list.column, error) && read_rows(table, &list, error);
    if (read) {
        wm_table_report(table);
        number_as_users(&list, users);
        *links = connect_users(&list, users.count, options->friends != NULL, table->name);
    }
    wm_vocabulary_clear(&list.names);
    free(list.ends[FOLLOWER].at);
    free(list.ends[FOLLOWED].at);
    return read;
}
