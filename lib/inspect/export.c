#include "inspect/export.h"

#include "graph/embedding.h"
#include "inspect/npy.h"

#include <errno.h>

static wm_kind kind_of(wm_part part) {
    if (part <= WM_PART_RANKING)
        return (wm_kind)part;
    return part == WM_PART_ACTOR_VECTORS ? WM_EMBEDDING : WM_DATASET;
}

/* The columns of a field that is a matrix, or 0. */
static size_t width_of(const wm_section *section, const char *name) {
    bool vectors = section->kind == WM_EMBEDDING &&
                   (g_str_equal(name, "items") || g_str_equal(name, "actors"));
    g_autofree char *holder = vectors ? g_strdup("dim") : g_strconcat(name, ".cols", NULL);
    const wm_field *width = wm_section_find(section, holder);
    return width && width->type == WM_I64 && width->count == 1 ? *(const size_t *)width->data : 0;
}

static bool export_field(wm_listing_target to, wm_section *section, const char *name,
                         GError **error) {
    const wm_field *field = wm_section_find(section, name);
    if (!field || field->type == WM_PAGE_BREAK)
        return wm_fail(error, "the %s has no field '%s'; --fields lists them",
                       WM_KINDS[section->kind].name, name);
    return wm_export_field(to, section, field, width_of(section, name), error);
}

static bool export_any_field(wm_listing_target to, const wm_stream *stream, const char *name,
                             GError **error) {
    wm_section *owner = NULL;
    for (size_t i = 0; i < stream->count; i++) {
        if (!wm_section_find(stream->at[i], name))
            continue;
        if (owner)
            return wm_fail(error,
                           "a %s and a %s both have the field '%s'; choose with --export, or "
                           "give only one",
                           WM_KINDS[owner->kind].name, WM_KINDS[stream->at[i]->kind].name, name);
        owner = stream->at[i];
    }
    return owner ? export_field(to, owner, name, error)
                 : wm_fail(error, "no section has a field '%s'; --fields lists them", name);
}

static bool copy_answers(FILE *answers, FILE *file, GError **error) {
    char buffer[1 << 16];
    rewind(answers);
    for (size_t count; !ferror(file) && (count = fread(buffer, 1, sizeof buffer, answers)) > 0;)
        fwrite(buffer, 1, count, file);
    return !ferror(answers) ||
           wm_fail(error, "cannot read a temporary file: %s", g_strerror(errno));
}

static bool export_vectors(wm_listing_target to, wm_section *section, const wm_dataset *data,
                           bool actors, GError **error) {
    wm_embedding embedding;
    if (!wm_embedding_open(section, data, &embedding, error))
        return false;
    if (actors && !embedding.actors)
        return wm_fail(error, "the embedding has no actors' vectors; cooc-mf makes them");
    const wm_field *vectors = wm_section_find(section, actors ? "actors" : "items");
    if (!data)
        wm_write_npy(to.file, vectors, embedding.dim);
    else
        wm_export_vectors(to, actors ? wm_actor_word(data) : wm_item_word(data),
                          actors ? data->actors : data->items.names, vectors, embedding.dim);
    return true;
}

/* The tables whose ids are a dataset's. */
static bool export_named(wm_listing_target to, const wm_stream *stream, wm_section *section,
                         wm_part part, GError **error) {
    wm_section *dataset;
    wm_dataset data;
    wm_graph graph;
    if (!wm_stream_find(stream, WM_DATASET, &dataset, error))
        return false;
    if (!dataset)
        return wm_fail(error, "the %s's ids are in its dataset, which segment makes; give that too",
                       WM_KINDS[section->kind].name);
    if (!wm_dataset_open(dataset, &data, error))
        return false;
    if (section->kind == WM_EMBEDDING)
        return export_vectors(to, section, &data, part == WM_PART_ACTOR_VECTORS, error);
    if (part == WM_PART_GRAPH && !wm_graph_open(section, &data, &graph, error))
        return false;
    if (part == WM_PART_GRAPH)
        wm_export_edges(to, &data, &graph);
    else if (part == WM_PART_ITEMS)
        wm_export_items(to, &data);
    else if (part == WM_PART_LINKS)
        wm_export_links(to, &data);
    else
        wm_export_events(to, &data);
    return true;
}

static wm_part latest_stage(const wm_stream *stream) {
    wm_kind latest = WM_DATASET;
    for (size_t i = 0; i < stream->count; i++)
        if (stream->at[i]->kind != WM_CHECKPOINT)
            latest = MAX(latest, stream->at[i]->kind);
    return (wm_part)latest;
}

bool wm_export(const wm_contents *contents, wm_part part, FILE *file, GError **error) {
    wm_listing_target to = {file, contents->format};
    const wm_stream *stream = &contents->stream;
    if (part == WM_PART_ANY && contents->field)
        return export_any_field(to, stream, contents->field, error);
    part = part == WM_PART_ANY ? latest_stage(stream) : part;
    wm_section *section = wm_stream_need(stream, kind_of(part), error);
    if (!section)
        return false;
    if (contents->field)
        return export_field(to, section, contents->field, error);
    if (to.format == WM_LISTING_NPY && section->kind == WM_EMBEDDING)
        return export_vectors(to, section, NULL, part == WM_PART_ACTOR_VECTORS, error);
    if (to.format == WM_LISTING_NPY)
        return wm_fail_usage(error,
                             "a .npy file holds one array, and a %s has several; choose one "
                             "with --field, which --fields lists",
                             WM_KINDS[section->kind].name);
    if (part == WM_PART_RANKING)
        return copy_answers(contents->answers, file, error);
    if (part == WM_PART_MODEL)
        return wm_export_curves(to, section, error);
    return export_named(to, stream, section, part, error);
}
