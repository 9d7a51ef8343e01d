#include "inspect/tables.h"

#include "eval/curves.h"
#include "inspect/npy.h"

#include <time.h>

#define START(to, width, ...)                                               \
    wm_listing_start((to).file, (to).format, (const char *[]){__VA_ARGS__}, \
                     G_N_ELEMENTS(((const char *[]){__VA_ARGS__})), width)

#define CATALOGUE_COLUMNS(items) \
    (items)->lat ? "lat" : NULL, (items)->lat ? "lon" : NULL, (items)->category ? "category" : NULL

static const char *name_or_null(wm_names names, int32_t number) {
    return number < 0 ? NULL : names.at[number];
}

static void catalogue_cells(wm_listing *listing, const wm_catalogue *items, int32_t item) {
    wm_listing_text(listing, items->names.at[item]);
    if (items->lat) {
        wm_listing_real(listing, items->lat[item]);
        wm_listing_real(listing, items->lon[item]);
    }
    if (items->category)
        wm_listing_text(listing, name_or_null(items->categories, items->category[item]));
}

/* ISO 8601, in local time with its offset. */
static void time_cell(wm_listing *listing, const wm_dataset *data, int32_t event) {
    double whole = floor(data->time[event]);
    int micros = (int)fmin(round((data->time[event] - whole) * 1e6), 999999);
    int offset = data->offset[event];
    time_t local = (time_t)whole + 60 * (time_t)offset;
    struct tm t;
    gmtime_r(&local, &t);
    char fraction[16] = "", text[96];
    if (micros)
        g_snprintf(fraction, sizeof fraction, ".%06d", micros);
    g_snprintf(text, sizeof text, "%04d-%02d-%02dT%02d:%02d:%02d%s%c%02d:%02d", t.tm_year + 1900,
               t.tm_mon + 1, t.tm_mday, t.tm_hour, t.tm_min, t.tm_sec, fraction,
               offset < 0 ? '-' : '+', abs(offset) / 60, abs(offset) % 60);
    wm_listing_text(listing, text);
}

void wm_export_events(wm_listing_target to, const wm_dataset *data) {
    bool trips = data->has_trips && !data->anonymous;
    g_auto(wm_listing) listing =
        START(to, 0, wm_actor_word(data), wm_item_word(data), CATALOGUE_COLUMNS(&data->items),
              data->time ? "time" : NULL, data->parent ? "parent" : NULL, trips ? "trip" : NULL,
              data->is_split ? "split" : NULL);
    for (int32_t e = 0; e < data->event_count; e++) {
        int32_t first_trip = data->sequence[data->actor_start[data->actor[e]]];
        wm_listing_text(&listing, data->actors.at[data->actor[e]]);
        catalogue_cells(&listing, &data->items, data->item[e]);
        if (data->time)
            time_cell(&listing, data, e);
        if (data->parent)
            wm_listing_text(&listing, name_or_null(data->items.names, data->parent[e]));
        if (trips && data->trip_names.count)
            wm_listing_text(&listing, data->trip_names.at[data->sequence[e]]);
        else if (trips)
            wm_listing_int(&listing, data->sequence[e] - first_trip + 1);
        if (data->is_split)
            wm_listing_text(&listing, wm_split_name(data->split[e]));
    }
}

void wm_export_items(wm_listing_target to, const wm_dataset *data) {
    g_auto(wm_listing) listing = START(to, 0, wm_item_word(data), CATALOGUE_COLUMNS(&data->items));
    for (int32_t item = 0; item < data->items.names.count; item++)
        catalogue_cells(&listing, &data->items, item);
}

void wm_export_links(wm_listing_target to, const wm_dataset *data) {
    wm_names users = data->domain == WM_CASCADES ? data->items.names : data->actors;
    g_auto(wm_listing) listing = START(to, 0, "follower", "followed");
    for (int32_t user = 0; user < data->links.rows; user++)
        for (int32_t i = data->links.start[user]; i < data->links.start[user + 1]; i++) {
            wm_listing_text(&listing, users.at[user]);
            wm_listing_text(&listing, users.at[data->links.index[i]]);
        }
}

void wm_export_edges(wm_listing_target to, const wm_dataset *data, const wm_graph *graph) {
    g_auto(wm_listing) listing = START(to, 0, "source", "target", "weight");
    wm_sparse edges = graph->edges;
    for (int32_t v = 0; v < edges.rows; v++)
        for (int32_t i = edges.start[v]; i < edges.start[v + 1]; i++) {
            wm_listing_text(&listing, data->items.names.at[edges.index[i]]);
            wm_listing_text(&listing, data->items.names.at[v]);
            wm_listing_real(&listing, edges.weight[i]);
        }
}

void wm_export_vectors(wm_listing_target to, const char *heading, wm_names ids,
                       const wm_field *vectors, int32_t dim) {
    g_auto(wm_listing) listing =
        START(to, dim, heading, to.format == WM_LISTING_TSV ? "x" : "vector");
    for (int32_t i = 0; i < ids.count; i++) {
        wm_listing_text(&listing, ids.at[i]);
        wm_listing_list(&listing, vectors, (size_t)i * dim, dim);
    }
}

bool wm_export_curves(wm_listing_target to, wm_section *model, GError **error) {
    g_auto(wm_listing) listing = START(to, 0, "net", "epoch", "loss", "valid_mrr", "kept");
    wm_curve curve;
    for (size_t cursor = 0; wm_next_curve(model, &cursor, &curve);)
        for (int32_t epoch = 1; epoch <= curve.epochs; epoch++) {
            wm_listing_text(&listing, curve.net);
            wm_listing_int(&listing, epoch);
            wm_listing_real(&listing, curve.loss[epoch - 1]);
            wm_listing_real(&listing, curve.mrr[epoch - 1]);
            wm_listing_int(&listing, epoch == curve.best);
        }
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
    g_auto(wm_listing) listing = START(to, width, field->name);
    for (int32_t i = 0; i < texts.count; i++)
        wm_listing_text(&listing, texts.at[i]);
    for (size_t i = 0; !textual && i < field->count; i += MAX(width, 1))
        width ? wm_listing_list(&listing, field, i, width) : wm_listing_element(&listing, field, i);
    return true;
}

wm_listing wm_export_answers_start(wm_listing_target to, const wm_protocol *protocol) {
    return START(to, 0, "query", protocol->task == WM_LINK ? "owner" : wm_protocol_actor(protocol),
                 "rank", wm_protocol_class(protocol), "score", "truth");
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

void wm_export_answers(wm_listing *listing, const wm_ranking_names *names,
                       const wm_ranking_page *page) {
    g_autoptr(GString) id = g_string_new(NULL);
    for (int32_t q = 0; q < page->count; q++) {
        wm_append_query_id(g_string_truncate(id, 0), page->id[q]);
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
}
