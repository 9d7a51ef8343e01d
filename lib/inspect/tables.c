#include "inspect/tables.h"

#include "eval/curves.h"
#include "inspect/npy.h"

#include <time.h>

enum { USUAL_DEGREE = 16, USUAL_ANSWERS = 100 };

#define START(to, width, ...)                                               \
    wm_listing_start((to).file, (to).format, (const char *[]){__VA_ARGS__}, \
                     G_N_ELEMENTS(((const char *[]){__VA_ARGS__})), width)

#define CATALOGUE_COLUMNS(items) \
    (items)->lat ? "lat" : NULL, (items)->lat ? "lon" : NULL, (items)->category ? "category" : NULL

static const char *name_or_null(wm_names names, int32_t number) {
    return number < 0 ? NULL : names.at[number];
}

static void list_item(wm_listing *listing, const void *catalogue, size_t item) {
    const wm_catalogue *items = catalogue;
    wm_listing_text(listing, items->names.at[item]);
    if (items->lat) {
        wm_listing_real(listing, items->lat[item]);
        wm_listing_real(listing, items->lon[item]);
    }
    if (items->category)
        wm_listing_text(listing, name_or_null(items->categories, items->category[item]));
}

/* Returns the end of the mark and of the number's last `digits`. */
static char *put_digits(char *text, char mark, int number, int digits) {
    *text = mark;
    for (int i = digits; i > 0; i--, number /= 10)
        text[i] = (char)('0' + number % 10);
    return text + 1 + digits;
}

/* ISO 8601, in local time with its offset. printf would be most of the cost of the table. */
static void time_cell(wm_listing *listing, const wm_dataset *data, int32_t event) {
    double whole = floor(data->time[event]);
    int micros = (int)fmin(round((data->time[event] - whole) * 1e6), 999999);
    int offset = data->offset[event];
    time_t local = (time_t)whole + 60 * (time_t)offset;
    struct tm t;
    gmtime_r(&local, &t);
    int year = t.tm_year + 1900;
    char text[48], *end = put_digits(text, '-', abs(year), abs(year) > 9999 ? 5 : 4);
    end = put_digits(put_digits(end, '-', t.tm_mon + 1, 2), '-', t.tm_mday, 2);
    end = put_digits(put_digits(end, 'T', t.tm_hour, 2), ':', t.tm_min, 2);
    end = put_digits(end, ':', t.tm_sec, 2);
    end = micros ? put_digits(end, '.', micros, 6) : end;
    end = put_digits(end, offset < 0 ? '-' : '+', abs(offset) / 60, 2);
    *put_digits(end, ':', abs(offset) % 60, 2) = '\0';
    wm_listing_text(listing, text + (year >= 0));
}

static bool lists_trips(const wm_dataset *data) {
    return data->has_trips && !data->anonymous;
}

static void list_event(wm_listing *listing, const void *dataset, size_t e) {
    const wm_dataset *data = dataset;
    int32_t first_trip = data->sequence[data->actor_start[data->actor[e]]];
    wm_listing_text(listing, data->actors.at[data->actor[e]]);
    list_item(listing, &data->items, data->item[e]);
    if (data->time)
        time_cell(listing, data, (int32_t)e);
    if (data->parent)
        wm_listing_text(listing, name_or_null(data->items.names, data->parent[e]));
    if (lists_trips(data) && data->trip_names.count)
        wm_listing_text(listing, data->trip_names.at[data->sequence[e]]);
    else if (lists_trips(data))
        wm_listing_int(listing, data->sequence[e] - first_trip + 1);
    if (data->is_split)
        wm_listing_text(listing, wm_split_name(data->split[e]));
}

void wm_export_events(wm_listing_target to, const wm_dataset *data) {
    wm_listing listing =
        START(to, 0, wm_actor_word(data), wm_item_word(data), CATALOGUE_COLUMNS(&data->items),
              data->time ? "time" : NULL, data->parent ? "parent" : NULL,
              lists_trips(data) ? "trip" : NULL, data->is_split ? "split" : NULL);
    wm_listing_write(&listing, data->event_count, 1, list_event, data);
}

void wm_export_items(wm_listing_target to, const wm_dataset *data) {
    wm_listing listing = START(to, 0, wm_item_word(data), CATALOGUE_COLUMNS(&data->items));
    wm_listing_write(&listing, data->items.names.count, 1, list_item, &data->items);
}

/* A matrix whose rows and columns have the same names. */
typedef struct {
    wm_sparse matrix;
    wm_names names;
} network;

static void list_links(wm_listing *listing, const void *self, size_t user) {
    const network *n = self;
    for (int32_t i = n->matrix.start[user]; i < n->matrix.start[user + 1]; i++) {
        wm_listing_text(listing, n->names.at[user]);
        wm_listing_text(listing, n->names.at[n->matrix.index[i]]);
    }
}

void wm_export_links(wm_listing_target to, const wm_dataset *data) {
    network n = {data->links, data->domain == WM_CASCADES ? data->items.names : data->actors};
    wm_listing listing = START(to, 0, "follower", "followed");
    wm_listing_write(&listing, data->links.rows, USUAL_DEGREE, list_links, &n);
}

static void list_edges(wm_listing *listing, const void *self, size_t node) {
    const network *n = self;
    for (int32_t i = n->matrix.start[node]; i < n->matrix.start[node + 1]; i++) {
        wm_listing_text(listing, n->names.at[n->matrix.index[i]]);
        wm_listing_text(listing, n->names.at[node]);
        wm_listing_real(listing, n->matrix.weight[i]);
    }
}

void wm_export_edges(wm_listing_target to, const wm_dataset *data, const wm_graph *graph) {
    wm_listing listing = START(to, 0, "source", "target", "weight");
    wm_listing_write(&listing, graph->edges.rows, USUAL_DEGREE, list_edges,
                     &(network){graph->edges, data->items.names});
}

/* A row has a text, numbers, or both. */
typedef struct {
    wm_names texts;
    const wm_field *numbers;
} array;

static void list_array_row(wm_listing *listing, const void *self, size_t row) {
    const array *a = self;
    if (a->texts.count)
        wm_listing_text(listing, a->texts.at[row]);
    if (a->numbers && listing->width)
        wm_listing_list(listing, a->numbers, row * listing->width, listing->width);
    else if (a->numbers)
        wm_listing_element(listing, a->numbers, row);
}

void wm_export_vectors(wm_listing_target to, const char *heading, wm_names ids,
                       const wm_field *vectors, int32_t dim) {
    wm_listing listing = START(to, dim, heading, to.format == WM_LISTING_TSV ? "x" : "vector");
    wm_listing_write(&listing, ids.count, 1, list_array_row, &(array){ids, vectors});
}

static void list_epoch(wm_listing *listing, const void *self, size_t index) {
    const wm_curve *curve = self;
    int32_t epoch = (int32_t)index + 1;
    wm_listing_text(listing, curve->net);
    wm_listing_int(listing, epoch);
    wm_listing_real(listing, curve->loss[index]);
    wm_listing_real(listing, curve->mrr[index]);
    wm_listing_int(listing, epoch == curve->best);
}

bool wm_export_curves(wm_listing_target to, wm_section *model, GError **error) {
    wm_listing listing = START(to, 0, "net", "epoch", "loss", "valid_mrr", "kept");
    wm_curve curve;
    for (size_t cursor = 0; wm_next_curve(model, &cursor, &curve);)
        wm_listing_write(&listing, curve.epochs, 1, list_epoch, &curve);
    return wm_section_check(model, error);
}

bool wm_export_field(wm_listing_target to, wm_section *section, const wm_field *field, size_t width,
                     GError **error) {
    bool textual = field->type == WM_STRINGS;
    wm_names texts = textual ? wm_get_strings(section, field->name) : (wm_names){0};
    if (width && (textual || width > field->count || field->count % width))
        width = 0;
    if (!wm_section_check(section, error))
        return false;
    if (to.format == WM_LISTING_NPY) {
        textual ? wm_write_npy_texts(to.file, texts) : wm_write_npy(to.file, field, width);
        return true;
    }
    wm_listing listing = START(to, width, field->name);
    wm_listing_write(&listing, textual ? (size_t)texts.count : field->count / MAX(width, 1), 1,
                     list_array_row, &(array){texts, textual ? NULL : field});
    return true;
}

wm_listing wm_export_answers_start(wm_listing_target to, const wm_setup *setup) {
    return START(to, 0, "query", setup->task == WM_LINK ? "owner" : wm_setup_actor(setup), "rank",
                 wm_setup_class(setup), "score", "truth");
}

static void answer_cells(wm_listing *listing, const char *query, const char *actor, int32_t rank,
                         const char *answer, float score, bool truth) {
    wm_listing_text(listing, query);
    wm_listing_text(listing, actor);
    wm_listing_real(listing, rank ? (double)rank : NAN);
    wm_listing_text(listing, answer);
    wm_listing_element(listing, &(wm_field){.type = WM_F32, .data = &score}, 0);
    wm_listing_int(listing, truth);
}

typedef struct {
    const wm_ranking_names *names;
    const wm_ranking_page *page;
} named_page;

static void list_answers(wm_listing *listing, const void *self, size_t q) {
    const wm_ranking_names *names = ((const named_page *)self)->names;
    const wm_ranking_page *page = ((const named_page *)self)->page;
    g_autoptr(GString) id = g_string_new(NULL);
    wm_append_query_id(id, page->id[q]);
    const char *actor = names->actors.at[page->actor[q]];
    int32_t truth = page->truths.start[q], end = page->truths.start[q + 1], rank = 1;
    for (int32_t i = page->answers.start[q]; i < page->answers.start[q + 1]; i++, rank++) {
        bool is_truth = truth < end && page->rank[truth] == rank;
        answer_cells(listing, id->str, actor, rank, names->classes.at[page->answers.index[i]],
                     page->answers.weight[i], is_truth);
        truth += is_truth;
    }
    for (; truth < end; truth++)
        answer_cells(listing, id->str, actor, page->rank[truth],
                     names->classes.at[page->truths.index[truth]], NAN, true);
}

void wm_export_answers(wm_listing *listing, const wm_ranking_names *names,
                       const wm_ranking_page *page) {
    wm_listing_write(listing, page->count, USUAL_ANSWERS, list_answers, &(named_page){names, page});
}
