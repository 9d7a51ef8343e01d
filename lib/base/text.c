#include "base/text.h"

#include <float.h>
#include <math.h>
#include <string.h>

char *wm_text_to_utf8(const char *text) {
    GString *out = g_string_new(NULL);
    for (const char *end; !g_utf8_validate(text, -1, &end); text = end + 1) {
        g_string_append_len(out, text, end - text);
        g_string_append_unichar(out, (unsigned char)*end);
    }
    return g_string_free(g_string_append(out, text), FALSE);
}

static void append_escaped(GString *out, const char *text) {
    g_autofree char *converted = g_utf8_validate(text, -1, NULL) ? NULL : wm_text_to_utf8(text);
    for (const char *c = converted ? converted : text; *c; c++) {
        if (*c == '"' || *c == '\\')
            g_string_append_c(out, '\\');
        if ((unsigned char)*c < ' ')
            g_string_append_printf(out, "\\u%04x", *c);
        else
            g_string_append_c(out, *c);
    }
}

void wm_append_json(GString *out, const char *text) {
    const char *rest = text;
    while (g_ascii_isprint(*rest) && *rest != '"' && *rest != '\\')
        rest++;
    g_string_append_c(out, '"');
    g_string_append_len(out, text, rest - text);
    if (*rest)
        append_escaped(out, rest);
    g_string_append_c(out, '"');
}

static void append_quoted(GString *out, const char *prefix, const char *text) {
    g_string_append_c(out, '"');
    g_string_append(out, prefix);
    for (; *text; text++) {
        if (*text == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, *text);
    }
    g_string_append_c(out, '"');
}

void wm_append_tsv(GString *out, const char *text) {
    size_t plain = strcspn(text, "\t\r\n");
    if (text[plain] || text[0] == '"')
        append_quoted(out, "", text);
    else
        g_string_append_len(out, text, (gssize)plain);
}

static bool is_formula(const char *text) {
    if (text[0] == '-' && g_ascii_isdigit(text[1]) && !text[1 + strspn(text + 1, "0123456789")])
        return false; /* an id such as -17 */
    char lead = text[strspn(text, " \n")];
    return lead && strchr("=+-@\t\r", lead);
}

void wm_append_csv(GString *out, const char *text) {
    if (is_formula(text))
        append_quoted(out, "'", text);
    else if (strpbrk(text, ",;\"\t\r\n"))
        append_quoted(out, "", text);
    else
        g_string_append(out, text);
}

/* Appends units / 10^decimals. printf would be most of the cost of a long table. */
static void append_decimal(GString *out, bool negative, uint64_t units, int decimals) {
    char buffer[32], *end = buffer + sizeof buffer, *c = end;
    for (; decimals > 0 && units % 10 == 0; decimals--)
        units /= 10;
    for (int place = 0; units || place <= decimals; place++, units /= 10) {
        if (place == decimals && place > 0)
            *--c = '.';
        *--c = (char)('0' + units % 10);
    }
    if (negative)
        *--c = '-';
    g_string_append_len(out, c, end - c);
}

void wm_append_int(GString *out, int64_t value) {
    append_decimal(out, value < 0, value < 0 ? -(uint64_t)value : (uint64_t)value, 0);
}

/* Returns whether the text is known to read back as the same number. */
static bool append_rounded(GString *out, double value, int digits) {
    enum { MOST_DECIMALS = 20 };
    double bound = 1, size = fabs(value), scale = 1;
    for (int i = 1; i < digits; i++)
        bound *= 10;
    int decimals = 0;
    for (; size > 0 && size * scale < bound && decimals < MOST_DECIMALS; decimals++)
        scale *= 10;
    if (!(size < 10 * bound && decimals < MOST_DECIMALS)) {
        g_string_append_printf(out, "%.*g", digits, value);
        return false;
    }
    double units = rint(size * scale);
    append_decimal(out, value < 0, (uint64_t)units, decimals);
    return units / scale == size; /* both are exact, so this rounds as a reader does */
}

void wm_append_real(GString *out, double value, int digits) {
    append_rounded(out, value, digits);
}

void wm_append_exactly(GString *out, double value) {
    size_t start = out->len;
    if (!append_rounded(out, value, DBL_DIG) && g_ascii_strtod(out->str + start, NULL) != value)
        g_string_append_printf(g_string_truncate(out, start), "%.*g", DBL_DECIMAL_DIG, value);
}

void wm_append_cell_start(GString *out, wm_notation notation, const char *column, bool first) {
    if (!first)
        g_string_append_c(out, notation == WM_IN_TSV ? '\t' : ',');
    if (notation == WM_IN_JSON) {
        wm_append_json(out, column);
        g_string_append_c(out, ':');
    }
}

void wm_append_text_cell(GString *out, wm_notation notation, const char *text) {
    static void (*const APPEND[])(GString *, const char *) = {
        [WM_IN_TSV] = wm_append_tsv, [WM_IN_CSV] = wm_append_csv, [WM_IN_JSON] = wm_append_json};
    if (text)
        APPEND[notation](out, text);
    else if (notation == WM_IN_JSON)
        g_string_append(out, "null");
}

void wm_append_real_cell(GString *out, wm_notation notation, double value, int digits) {
    if (isfinite(value))
        wm_append_real(out, value, digits);
    else
        wm_append_text_cell(out, notation, NULL);
}
