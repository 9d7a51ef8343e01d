/* The checked way to a section's fields: nothing read from a stream is trusted. */
#include "stream/section.h"

#include <math.h>

void wm_section_reject(wm_section *section, const char *name, const char *problem) {
    if (!section->fault)
        section->fault = g_strdup_printf("'%s' %s", name, problem);
}

bool wm_section_check(const wm_section *section, GError **error) {
    return !section->fault || wm_fail(error, "the %s is malformed: its field %s",
                                      WM_KINDS[section->kind].name, section->fault);
}

static void *rejected(wm_section *section, const char *name, const char *problem) {
    wm_section_reject(section, name, problem);
    return NULL;
}

const wm_field *wm_section_find(const wm_section *section, const char *name) {
    for (size_t i = 0; i < section->fields.count; i++)
        if (g_str_equal(section->fields.at[i].name, name))
            return &section->fields.at[i];
    return NULL;
}

int32_t wm_get_count(wm_section *section, const char *name) {
    const wm_field *field = wm_section_find(section, name);
    if (field && field->count < INT32_MAX)
        return (int32_t)field->count;
    wm_section_reject(section, name, field ? "is too long" : "is missing");
    return 0;
}

const void *wm_get(wm_section *section, const char *name, wm_type type, size_t count) {
    const wm_field *field = wm_section_find(section, name);
    if (!field)
        return rejected(section, name, "is missing");
    if (field->type != type || field->count != count)
        return rejected(section, name, "has the wrong type or length");
    return field->data;
}

const int32_t *wm_get_indices(wm_section *section, const char *name, size_t count, int32_t least,
                              int32_t bound) {
    const int32_t *values = wm_get(section, name, WM_I32, count);
    if (!values)
        return NULL;
    int outside = 0;
#pragma omp parallel for reduction(| : outside) if (count > WM_MANY)
    for (size_t i = 0; i < count; i++)
        outside |= (values[i] < least) | (values[i] >= bound);
    return outside ? rejected(section, name, "holds a number out of range") : values;
}

const float *wm_get_floats(wm_section *section, const char *name, size_t count) {
    const float *values = wm_get(section, name, WM_F32, count);
    if (!values)
        return NULL;
    int infinite = 0;
#pragma omp parallel for reduction(| : infinite) if (count > WM_MANY)
    for (size_t i = 0; i < count; i++)
        infinite |= !isfinite(values[i]);
    return infinite ? rejected(section, name, "holds a number that is not finite") : values;
}

const int32_t *wm_get_starts(wm_section *section, const char *name, int32_t rows, int32_t total) {
    const int32_t *start = wm_get(section, name, WM_I32, (size_t)rows + 1);
    if (!start)
        return NULL;
    int wrong = start[0] != 0 || start[rows] != total;
    for (int32_t r = 0; r < rows; r++)
        wrong |= start[r] > start[r + 1];
    return wrong ? rejected(section, name, "does not divide its entries in order") : start;
}

int64_t wm_get_int(wm_section *section, const char *name, int64_t least, int64_t most) {
    const int64_t *value = wm_get(section, name, WM_I64, 1);
    if (value && *value >= least && *value <= most)
        return *value;
    wm_section_reject(section, name, "is out of range");
    return 0;
}

double wm_get_real(wm_section *section, const char *name) {
    const double *value = wm_get(section, name, WM_F64, 1);
    if (value && isfinite(*value))
        return *value;
    wm_section_reject(section, name, "is not finite");
    return 0;
}

wm_names wm_get_strings(wm_section *section, const char *name) {
    int32_t bytes = wm_get_count(section, name), count = 0;
    const char *text = wm_get(section, name, WM_STRINGS, bytes);
    if (!text || (bytes && text[bytes - 1])) {
        wm_section_reject(section, name, "holds an unfinished text");
        return (wm_names){0};
    }
    for (int32_t i = 0; i < bytes; i++)
        count += !text[i];
    const char **strings = wm_keep_new(&section->kept, const char *, count);
    for (int32_t i = 0; i < count; i++, text += strlen(text) + 1)
        strings[i] = text;
    return (wm_names){count, strings};
}

const char *wm_get_text(wm_section *section, const char *name) {
    wm_names strings = wm_get_strings(section, name);
    if (strings.count == 1)
        return strings.at[0];
    wm_section_reject(section, name, "is not one text");
    return "";
}

wm_names wm_get_names(wm_section *section, const char *name) {
    wm_names names = wm_get_strings(section, name);
    for (int32_t i = 1; i < names.count; i++)
        if (strcmp(names.at[i - 1], names.at[i]) >= 0) {
            wm_section_reject(section, name, "is not in name order");
            return (wm_names){0};
        }
    return names;
}

wm_sparse wm_get_sparse(wm_section *section, const char *name, int32_t rows, int32_t columns) {
    g_autofree char *start = g_strconcat(name, ".start", NULL);
    g_autofree char *index = g_strconcat(name, ".index", NULL);
    g_autofree char *weight = g_strconcat(name, ".weight", NULL);
    int32_t total = wm_get_count(section, index);
    wm_sparse matrix = {rows, wm_get_starts(section, start, rows, total),
                        wm_get_indices(section, index, total, 0, columns), NULL};
    if (wm_section_find(section, weight))
        matrix.weight = wm_get_floats(section, weight, total);
    return section->fault ? (wm_sparse){0} : matrix;
}
