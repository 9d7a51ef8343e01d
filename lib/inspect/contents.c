#include "inspect/contents.h"

#include "base/text.h"
#include "model/model.h"

#include <errno.h>

/* Control characters must not reach a terminal. */
static void append_visible(GString *text, const char *bytes) {
    g_autofree char *utf8 = wm_text_to_utf8(bytes);
    for (const char *c = utf8; *c; c = g_utf8_next_char(c))
        if (g_unichar_iscntrl(g_utf8_get_char(c)))
            g_string_append_printf(text, "\\x%02x", g_utf8_get_char(c));
        else
            g_string_append_unichar(text, g_utf8_get_char(c));
}

static void describe_settings(GString *text, const char *label, const wm_settings *settings) {
    if (!settings->count)
        return;
    g_string_append_printf(text, "  %-8s", label);
    for (int i = 0; i < settings->count; i++)
        for (guint j = 0; j < settings->at[i].values->len; j++) {
            g_string_append_printf(text, " %s=", settings->at[i].name);
            append_visible(text, settings->at[i].values->pdata[j]);
        }
    g_string_append_c(text, '\n');
}

static void list_fields(GString *text, const wm_section *section) {
    for (size_t i = 0; i < section->fields.count; i++) {
        const wm_field *field = &section->fields.at[i];
        if (field->type != WM_PAGE_BREAK)
            g_string_append_printf(text, "  field    %-32s %-7s %zu%s\n", field->name,
                                   WM_TYPES[field->type].name, field->count,
                                   field->type == WM_STRINGS ? " bytes" : "");
    }
}

static bool describe_dataset(wm_section *section, GString *text, GError **error) {
    wm_dataset data;
    if (!wm_dataset_open(section, &data, error))
        return false;
    int32_t in_split[WM_TEST + 1] = {0};
    for (int32_t e = 0; e < data.event_count; e++)
        in_split[data.split[e]]++;
    g_string_append_printf(text, "%d events, %d %ss, %d %ss", data.event_count, data.actors.count,
                           wm_actor_word(&data), data.items.names.count, wm_item_word(&data));
    if (data.has_trips && !data.anonymous)
        g_string_append_printf(text, ", %d trips", data.sequences.rows);
    if (data.items.category)
        g_string_append_printf(text, ", %d categories", data.items.categories.count);
    if (data.links.start)
        g_string_append_printf(text, ", %d links", data.links.start[data.links.rows]);
    if (data.is_split)
        g_string_append_printf(text, "; %d train, %d valid, %d test", in_split[WM_TRAIN],
                               in_split[WM_VALID], in_split[WM_TEST]);
    return true;
}

static bool describe_graph(wm_section *section, GString *text, GError **error) {
    wm_graph graph;
    if (!wm_graph_open(section, NULL, &graph, error))
        return false;
    bool directed = graph.kinds & (WM_SOCIAL_EDGES | WM_DIFFUSION_EDGES);
    g_string_append_printf(text, "%d nodes, %d %s edges:", graph.edges.rows,
                           graph.edges.start[graph.edges.rows] / (directed ? 1 : 2),
                           directed ? "directed" : "undirected");
    g_auto(GStrv) names = g_strsplit(WM_EDGE_NAMES, "|", -1);
    for (int i = 0; names[i]; i++)
        if (graph.kinds & 1U << i)
            g_string_append_printf(text, " %s", names[i]);
    return true;
}

static bool describe_embedding(wm_section *section, GString *text, GError **error) {
    wm_embedding embedding;
    if (!wm_embedding_open(section, NULL, &embedding, error))
        return false;
    g_string_append_printf(text, "%d item and %d actor vectors of %d", embedding.item_count,
                           embedding.actor_count, embedding.dim);
    return true;
}

static bool describe_model(wm_section *section, GString *text, GError **error) {
    wm_model model;
    if (!wm_model_open(section, &model, error))
        return false;
    bool venues = model.task != WM_LINK && model.domain == WM_CHECKINS;
    g_string_append_printf(text, "%s for %s, over %d %s", model.type->name,
                           wm_task_name(model.task), wm_model_classes(&model),
                           venues ? "venues" : "users");
    return true;
}

static bool describe_checkpoint(wm_section *section G_GNUC_UNUSED, GString *text,
                                GError **error G_GNUC_UNUSED) {
    g_string_append(text, "unfinished training");
    return true;
}

static bool (*const DESCRIBERS[WM_KIND_COUNT])(wm_section *, GString *, GError **) = {
    [WM_DATASET] = describe_dataset,       [WM_GRAPH] = describe_graph,
    [WM_EMBEDDING] = describe_embedding,   [WM_MODEL] = describe_model,
    [WM_CHECKPOINT] = describe_checkpoint,
};

/* A ranking on its way through. */
typedef struct {
    wm_contents *contents;
    wm_reader *reader;
    wm_section *section;
    GString *fields;
    int64_t pages;
    wm_field joined;
    size_t capacity; /* of `joined`, in elements */
} ranking_reader;

static bool next_page(ranking_reader *p, GError **error) {
    if (!wm_reader_page(p->reader, p->section, error))
        return false;
    /* Pages of queries all look like the first of them. */
    if (p->pages++ < 3)
        list_fields(p->fields, p->section);
    const wm_field *part =
        p->contents->field ? wm_section_find(p->section, p->contents->field) : NULL;
    if (!part || (p->joined.data && part->type != p->joined.type))
        return true;
    size_t size = WM_TYPES[part->type].size, count = p->joined.count + part->count;
    if (!p->joined.data || count > p->capacity)
        p->joined.data = wm_grow(p->joined.data, &p->capacity, count, size);
    memcpy((char *)p->joined.data + p->joined.count * size, part->data, part->count * size);
    p->joined.type = part->type;
    p->joined.count = count;
    return true;
}

static bool fail_spooling(GError **error) {
    return wm_fail(error, "cannot write a temporary file: %s", g_strerror(errno));
}

static bool read_ranking(ranking_reader *p, GString *text, GError **error) {
    wm_setup setup;
    if (!next_page(p, error) || !wm_get_setup(p->section, &setup, error))
        return false;
    append_visible(text, setup.name);
    wm_contents *contents = p->contents;
    wm_listing listing = {0};
    if (contents->spool_answers && !contents->answers) {
        contents->answers = tmpfile();
        if (!contents->answers)
            return fail_spooling(error);
        listing = wm_export_answers_start((wm_listing_target){contents->answers, contents->format},
                                          &setup);
    }

    /* The names must outlast their page. */
    g_autoptr(wm_section) held = wm_section_new(WM_RANKING, "");
    if (!next_page(p, error))
        return false;
    held->fields = p->section->fields;
    memset(&p->section->fields, 0, sizeof p->section->fields);
    wm_ranking_names names;
    if (!wm_get_ranking_names(held, &setup, &names, error))
        return false;

    int64_t queries = 0;
    while (!wm_section_ended(p->section)) {
        wm_ranking_page page = {0};
        if (!next_page(p, error) ||
            (p->section->fields.count && !wm_get_ranking_page(p->section, names.actors.count,
                                                              names.classes.count, &page, error)))
            return false;
        queries += page.count;
        if (listing.file)
            wm_export_answers(&listing, &names, &page);
    }
    g_string_append_printf(
        text, " for %s on %s: %" G_GINT64_FORMAT " queries (%s), top %d, shard %d/%d, ",
        wm_task_name(setup.task), wm_setup_split(&setup), queries, wm_setup_queries(&setup),
        setup.top, setup.shard, setup.shards);
    wm_append_protocol(text, &setup);
    return !listing.file || !(fflush(listing.file) || ferror(listing.file)) || fail_spooling(error);
}

static bool read_section(wm_contents *contents, wm_reader *reader, wm_section *section,
                         GString *about, GString *fields, GError **error) {
    if (section->kind != WM_RANKING) {
        if (!wm_reader_rest(reader, section, error))
            return false;
        list_fields(fields, section);
        return DESCRIBERS[section->kind](section, about, error);
    }
    ranking_reader p = {contents, reader, section, fields};
    bool passed = read_ranking(&p, about, error);
    wm_section_drop_fields(section);
    if (p.joined.data)
        wm_put_owned(section, contents->field, p.joined.type, p.joined.data, p.joined.count);
    return passed;
}

static void summarise(GString *text, const wm_section *section, const char *about,
                      const char *fields) {
    g_string_append_printf(text, "%s%s %s, version %d, by %s\n  holds    %s\n",
                           text->len ? "\n" : "", WM_KINDS[section->kind].name, section->digest,
                           section->version, section->tool, about);
    describe_settings(text, "options", &section->options);
    describe_settings(text, "from", &section->parents);
    g_string_append(text, fields);
}

bool wm_contents_add(void *context, wm_reader *reader, wm_section **section, GError **error) {
    wm_contents *contents = context;
    g_autoptr(GString) about = g_string_new(NULL);
    g_autoptr(GString) fields = g_string_new(NULL);
    if (!read_section(contents, reader, *section, about, fields, error))
        return false;
    if (contents->summary)
        summarise(contents->summary, *section, about->str,
                  contents->list_fields ? fields->str : "");
    wm_stream_add(&contents->stream, g_steal_pointer(section));
    return true;
}

static bool check_parent(const wm_stream *stream, const wm_section *child, wm_kind kind,
                         GError **error) {
    const wm_section *mismatched = NULL;
    for (size_t i = 0; i < stream->count; i++) {
        if (stream->at[i]->kind != kind)
            continue;
        if (wm_section_check_parent(child, stream->at[i], NULL))
            return true;
        mismatched = stream->at[i];
    }
    return !mismatched || wm_section_check_parent(child, mismatched, error);
}

bool wm_contents_check(const wm_contents *contents, GError **error) {
    const wm_stream *stream = &contents->stream;
    for (size_t i = 0; i < stream->count; i++)
        if ((stream->at[i]->kind == WM_GRAPH || stream->at[i]->kind == WM_EMBEDDING) &&
            !(check_parent(stream, stream->at[i], WM_DATASET, error) &&
              check_parent(stream, stream->at[i], WM_GRAPH, error)))
            return false;
    return true;
}

void wm_contents_clear(wm_contents *contents) {
    wm_stream_clear(&contents->stream);
    if (contents->summary)
        g_string_free(contents->summary, TRUE);
    if (contents->answers)
        fclose(contents->answers);
    *contents = (wm_contents){0};
}
