/* Somebody else's answers as a scorer, so that the same rules hold for them as for any model. */
#include "rank/job.h"

#include "base/progress.h"
#include "base/sort.h"
#include "data/table.h"

enum { QUERY, ANSWER, SCORE, RANK, ROLES };

#define ANY_ANSWER "item itemid answer prediction candidate doc docid docno"

typedef struct {
    int32_t query, class;
    double score, rank; /* a missing score is minus the rank, and a missing rank is NaN */
} entry;

typedef struct {
    const wm_job *job;
    uint64_t *ids; /* of the job's queries, sorted; a query's number is its place here */
    int column[ROLES];
    GString *cell;
    WM_VECTOR(entry) entries;
    wm_sparse lists; /* each query's entries, best first */
    int64_t excluded, missing;
} import;

static int compare_ids(const void *a, const void *b) {
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

static int32_t find_query(const import *self, uint64_t id) {
    const uint64_t *found =
        bsearch(&id, self->ids, self->job->queries.count, sizeof id, compare_ids);
    return found ? (int32_t)(found - self->ids) : -1;
}

static const char *text_of(const import *self, wm_cell cell) {
    return g_string_append_len(g_string_truncate(self->cell, 0), cell.at, (gssize)cell.length)->str;
}

/* The score that programs give to what they rule out. */
static bool is_masked(wm_cell score) {
    return wm_cell_is(score, "-inf") || wm_cell_is(score, "-infinity");
}

static const char *take_row(void *context, const wm_table_row *row, int *column) {
    import *self = context;
    entry e = {.rank = NAN};
    uint64_t id;
    if (!wm_parse_query_id(text_of(self, row->cells[ *column = self->column[QUERY]]), &id) ||
        (e.query = find_query(self, id)) < 0)
        return "is none of these queries; export and import with the same dataset, --task, "
               "--split and --queries";
    e.class = wm_names_find(self->job->classes,
                            text_of(self, row->cells[ *column = self->column[ANSWER]]));
    if (e.class < 0)
        return "is not an id in the dataset";
    if ((*column = self->column[RANK]) >= 0 && !wm_cell_number(row->cells[*column], &e.rank))
        return "is not a number";
    e.score = -e.rank;
    if ((*column = self->column[SCORE]) >= 0 && !wm_cell_number(row->cells[*column], &e.score))
        return is_masked(row->cells[*column]) ? NULL : "is not a number";
    if (self->entries.count == INT32_MAX - 1)
        return "is past the limit of 2 billion answers";
    wm_push(&self->entries, e);
    return NULL;
}

static bool find_columns(import *self, const wm_table *table, GError **error) {
    const wm_role *roles = table->format.roles;
    for (int role = 0; role < ROLES; role++) {
        wm_column_fit fit = wm_table_find(table, &roles[role]);
        if (fit.rival >= 0)
            return wm_table_ask(table, error, "two columns could be '%s'; rename one",
                                roles[role].name);
        self->column[role] = fit.column;
    }
    if (self->column[QUERY] < 0 || self->column[ANSWER] < 0 ||
        (self->column[SCORE] < 0 && self->column[RANK] < 0))
        return wm_table_ask(table, error, "the header must name query, %s, and score or rank",
                            roles[ANSWER].name);
    return true;
}

static bool read_entries(import *self, GError **error) {
    const char *class = wm_setup_class(&self->job->setup);
    const wm_role roles[ROLES + 1] = {{"query", "query queryid qid"},
                                      {class, g_str_equal(class, "user")
                                                  ? "user userid|" ANY_ANSWER
                                                  : "venue venueid poi poiid|" ANY_ANSWER},
                                      {"score", "score|probability prob"},
                                      {"rank", "rank|position"}};
    g_autoptr(wm_table) table =
        wm_table_open(self->job->options->import, &(wm_table_format){roles}, error);
    if (!table || !find_columns(self, table, error) || !wm_table_each(table, take_row, self, error))
        return false;
    wm_table_report(table);
    return self->entries.count || wm_fail(error, "%s holds no answers", table->name);
}

static void sort_entries(import *self) {
    int32_t count = (int32_t)self->entries.count;
    g_autofree uint64_t *keys = wm_new(uint64_t, count);
    g_autofree int32_t *order = wm_new(int32_t, count);
    g_autofree int32_t *query = wm_new(int32_t, count);
    for (int32_t i = 0; i < count; i++)
        query[i] = self->entries.at[i].query;
    self->lists = wm_sparse_group((int32_t)self->job->queries.count, count, query, NULL, NULL);
    for (int32_t i = 0; i < count; i++) {
        order[i] = self->lists.index[i];
        keys[i] = wm_key_of_real(-self->entries.at[order[i]].score);
    }
    for (int32_t q = 0; q < self->lists.rows; q++)
        wm_sort_keys(keys + self->lists.start[q], order + self->lists.start[q],
                     wm_sparse_length(self->lists, q));
    free((void *)self->lists.index);
    self->lists.index = g_steal_pointer(&order);
}

static bool check_lists(const import *self, GError **error) {
    const wm_job *job = self->job;
    g_autofree int32_t *latest = wm_new(int32_t, job->classes.count);
    const entry *before = NULL;
    for (size_t i = 0; i < self->entries.count; i++) {
        const entry *e = &self->entries.at[self->lists.index[i]];
        bool twice = latest[e->class] == e->query + 1;
        if (twice || (before && before->query == e->query && before->score > e->score &&
                      before->rank > e->rank)) {
            g_autoptr(GString) id = g_string_new(NULL);
            wm_append_query_id(id, self->ids[e->query]);
            return wm_fail(error, "%s: in the query %s, '%s' %s", job->options->import, id->str,
                           job->classes.at[e->class],
                           twice ? "stands twice" : "has a better rank but a lower score");
        }
        latest[e->class] = e->query + 1;
        before = e;
    }
    return true;
}

void *wm_import_open(const wm_job *job, GError **error) {
    import *self = g_new(import, 1);
    *self = (import){job, wm_new(uint64_t, job->queries.count), .cell = g_string_new(NULL)};
    for (size_t i = 0; i < job->queries.count; i++)
        self->ids[i] = wm_query_id(job, &job->queries.at[i]);
    wm_sort_keys(self->ids, NULL, job->queries.count);
    if (read_entries(self, error)) {
        sort_entries(self);
        if (check_lists(self, error))
            return self;
    }
    wm_import_close(self);
    return NULL;
}

/* Places a run of entries that tie. Their own scores could merge as floats, so each gets minus the
 * number of entries before the run. Returns the number of rivals so far. */
static int32_t place_ties(import *self, const wm_request *request, int32_t q, const int32_t *ties,
                          int32_t count, float score, int32_t rivals) {
    for (int32_t i = 0; i < count; i++) {
        int32_t class = self->entries.at[ties[i]].class;
        if (!wm_request_allows(request, q, class)) {
            self->excluded++;
        } else if (!wm_request_is_truth(request, q, class) && rivals++ < request->top) {
            request->best[(size_t)q * request->top + rivals - 1] = class;
            request->best_score[(size_t)q * request->top + rivals - 1] = score;
        }
    }
    for (int32_t i = 0; i < count; i++) {
        int32_t class = self->entries.at[ties[i]].class;
        int32_t truth = wm_list_find(wm_sparse_row(request->truths, q),
                                     wm_sparse_length(request->truths, q), class);
        if (truth >= 0 && wm_request_allows(request, q, class)) {
            request->truth_score[request->truths.start[q] + truth] = score;
            request->ahead[request->truths.start[q] + truth] = rivals;
        }
    }
    return rivals;
}

void wm_import_answer(void *scorer, const wm_request *request) {
    import *self = scorer;
    for (size_t i = 0; i < (size_t)request->count * request->top; i++)
        request->best[i] = -1;
    for (int32_t i = request->truths.start[0]; i < request->truths.start[request->count]; i++)
        request->truth_score[i] = -INFINITY;
    for (int32_t q = 0; q < request->count; q++) {
        int32_t row = find_query(self, wm_query_id(self->job, &request->queries[q]));
        const int32_t *list = wm_sparse_row(self->lists, row);
        int32_t length = wm_sparse_length(self->lists, row);
        self->missing += !length;
        for (int32_t first = 0, end = 0, rivals = 0; first < length; first = end) {
            while (end < length &&
                   self->entries.at[list[end]].score == self->entries.at[list[first]].score)
                end++;
            rivals = place_ties(self, request, q, list + first, end - first, (float)-first, rivals);
        }
    }
}

void wm_import_close(void *scorer) {
    import *self = scorer;
    if (self->missing)
        wm_note("%" G_GINT64_FORMAT " queries have no answer, and count as misses", self->missing);
    if (self->excluded)
        wm_note("dropped %" G_GINT64_FORMAT " answers that their queries exclude", self->excluded);
    free(self->ids);
    free(self->entries.at);
    g_string_free(self->cell, TRUE);
    wm_sparse_clear(&self->lists);
    g_free(self);
}
