#include "stream/section.h"

const wm_kind_info WM_KINDS[] = {
    [WM_DATASET] = {"dataset", 1, "segment"},
    [WM_GRAPH] = {"graph", 1, "mkgraph"},
    [WM_EMBEDDING] = {"embedding", 1, "dgi-embed or cooc-mf"},
    [WM_MODEL] = {"model", 2, "seqtrain"},
    [WM_RANKING] = {"ranking", 1, "rank"},
    [WM_CHECKPOINT] = {"checkpoint", 2, "seqtrain --checkpoint"},
};

const wm_type_info WM_TYPES[] = {
    [WM_U8] = {"u1", 1},  [WM_I16] = {"i2", 2},          [WM_I32] = {"i4", 4},
    [WM_I64] = {"i8", 8}, [WM_U64] = {"u8", 8},          [WM_F32] = {"f4", 4},
    [WM_F64] = {"f8", 8}, [WM_STRINGS] = {"strings", 1}, [WM_PAGE_BREAK] = {"page", 1},
};

wm_section *wm_section_new(wm_kind kind, const char *tool) {
    wm_section *section = g_new0(wm_section, 1);
    section->kind = kind;
    section->version = WM_KINDS[kind].version;
    section->tool = g_strdup(tool);
    return section;
}

void wm_section_remove(wm_section *section, const char *prefix) {
    size_t left = 0;
    for (size_t i = 0; i < section->fields.count; i++) {
        wm_field field = section->fields.at[i];
        if (g_str_has_prefix(field.name, prefix)) {
            free(field.name);
            free(field.data);
        } else {
            section->fields.at[left++] = field;
        }
    }
    section->fields.count = left;
}

void wm_section_drop_fields(wm_section *section) {
    wm_section_remove(section, "");
    wm_keeper_clear(&section->kept);
}

void wm_section_free(wm_section *section) {
    if (!section)
        return;
    wm_section_drop_fields(section);
    free(section->fields.at);
    wm_settings_clear(&section->options);
    wm_settings_clear(&section->parents);
    g_free(section->tool);
    g_free(section->fault);
    g_free(section);
}

void wm_section_add_parent(wm_section *section, const wm_section *parent) {
    wm_settings_add(&section->parents, WM_KINDS[parent->kind].name, parent->digest);
}

bool wm_section_check_parent(const wm_section *section, const wm_section *parent, GError **error) {
    const char *kind = WM_KINDS[parent->kind].name;
    const char *digest = wm_settings_get(&section->parents, kind);
    if (digest && !g_str_equal(digest, parent->digest))
        return wm_fail(error, "the %s was made from another %s; run %s again on this one",
                       WM_KINDS[section->kind].name, kind, section->tool);
    return true;
}

void wm_put_owned(wm_section *section, const char *name, wm_type type, void *data, size_t count) {
    wm_push(&section->fields, (wm_field){wm_copy(name, strlen(name) + 1, 1), type, count,
                                         data ? data : wm_alloc(0, 1)});
}

void *wm_put_new(wm_section *section, const char *name, wm_type type, size_t count) {
    void *data = wm_alloc(count, WM_TYPES[type].size);
    wm_put_owned(section, name, type, data, count);
    return data;
}

void wm_put(wm_section *section, const char *name, wm_type type, const void *data, size_t count) {
    wm_put_owned(section, name, type, wm_copy(data, count, WM_TYPES[type].size), count);
}

void wm_put_int(wm_section *section, const char *name, int64_t value) {
    wm_put(section, name, WM_I64, &value, 1);
}

void wm_put_real(wm_section *section, const char *name, double value) {
    wm_put(section, name, WM_F64, &value, 1);
}

void wm_put_text(wm_section *section, const char *name, const char *text) {
    wm_put_names(section, name, (wm_names){1, &text});
}

void wm_put_names(wm_section *section, const char *name, wm_names names) {
    size_t bytes = 0;
    for (int32_t i = 0; i < names.count; i++)
        bytes += strlen(names.at[i]) + 1;
    char *end = wm_put_new(section, name, WM_STRINGS, bytes);
    for (int32_t i = 0; i < names.count; i++)
        end = stpcpy(end, names.at[i]) + 1;
}

void wm_put_sparse_owned(wm_section *section, const char *name, wm_sparse matrix) {
    size_t entries = matrix.start[matrix.rows];
    g_autofree char *start = g_strconcat(name, ".start", NULL);
    g_autofree char *index = g_strconcat(name, ".index", NULL);
    g_autofree char *weight = g_strconcat(name, ".weight", NULL);
    wm_put_owned(section, start, WM_I32, (void *)matrix.start, (size_t)matrix.rows + 1);
    wm_put_owned(section, index, WM_I32, (void *)matrix.index, entries);
    if (matrix.weight)
        wm_put_owned(section, weight, WM_F32, (void *)matrix.weight, entries);
}

void wm_put_sparse(wm_section *section, const char *name, wm_sparse matrix) {
    size_t entries = matrix.start[matrix.rows];
    wm_sparse copy = {matrix.rows, wm_copy(matrix.start, (size_t)matrix.rows + 1, sizeof(int32_t)),
                      wm_copy(matrix.index, entries, sizeof(int32_t)),
                      matrix.weight ? wm_copy(matrix.weight, entries, sizeof(float)) : NULL};
    wm_put_sparse_owned(section, name, copy);
}
