#include "inspect/listing.h"

#include "base/text.h"

#include <math.h>

enum { FLOAT_DIGITS = 9, PLAIN_DIGITS = 15, DOUBLE_DIGITS = 17 };

wm_listing wm_listing_start(FILE *file, wm_listing_format format, const char *const *columns,
                            int count, size_t width) {
    wm_listing listing = {file, format == WM_LISTING_JSONL, .line = g_string_new(NULL)};
    for (int i = 0; i < count; i++)
        if (columns[i])
            listing.columns[listing.count++] = columns[i];
    for (int i = 0; !listing.json && i < listing.count; i++) {
        bool last = i == listing.count - 1;
        if (!last || !width)
            fprintf(file, "%s%c", listing.columns[i], last ? '\n' : '\t');
        for (size_t j = 1; last && j <= width; j++)
            fprintf(file, "%s%zu%c", listing.columns[i], j, j == width ? '\n' : '\t');
    }
    return listing;
}

void wm_listing_clear(wm_listing *listing) {
    if (listing->line)
        g_string_free(listing->line, TRUE);
}

static GString *begin_cell(wm_listing *listing) {
    if (listing->json) {
        g_string_append_c(listing->line, listing->next ? ',' : '{');
        wm_append_json(listing->line, listing->columns[listing->next]);
        g_string_append_c(listing->line, ':');
    } else if (listing->next) {
        g_string_append_c(listing->line, '\t');
    }
    return listing->line;
}

static void end_cell(wm_listing *listing) {
    if (++listing->next < listing->count)
        return;
    g_string_append(listing->line, listing->json ? "}\n" : "\n");
    fwrite(listing->line->str, 1, listing->line->len, listing->file);
    g_string_truncate(listing->line, 0);
    listing->next = 0;
}

static void append_real(wm_listing *listing, double value, int digits) {
    if (!isfinite(value))
        g_string_append(listing->line, listing->json ? "null" : "");
    else
        wm_append_real(listing->line, value, digits);
}

static void append_double(wm_listing *listing, double value) {
    size_t start = listing->line->len;
    append_real(listing, value, PLAIN_DIGITS);
    if (isfinite(value) && g_ascii_strtod(listing->line->str + start, NULL) != value)
        g_string_append_printf(g_string_truncate(listing->line, start), "%.*g", DOUBLE_DIGITS,
                               value);
}

static void append_element(wm_listing *listing, const wm_field *field, size_t at) {
    switch (field->type) {
    case WM_F32:
        append_real(listing, ((const float *)field->data)[at], FLOAT_DIGITS);
        break;
    case WM_F64:
        append_double(listing, ((const double *)field->data)[at]);
        break;
    case WM_U64:
        g_string_append_printf(listing->line, "%" G_GUINT64_FORMAT,
                               ((const guint64 *)field->data)[at]);
        break;
    case WM_I64:
        wm_append_int(listing->line, ((const int64_t *)field->data)[at]);
        break;
    case WM_I32:
        wm_append_int(listing->line, ((const int32_t *)field->data)[at]);
        break;
    case WM_I16:
        wm_append_int(listing->line, ((const int16_t *)field->data)[at]);
        break;
    default:
        wm_append_int(listing->line, ((const uint8_t *)field->data)[at]);
    }
}

void wm_cell_text(wm_listing *listing, const char *text) {
    GString *line = begin_cell(listing);
    if (text)
        (listing->json ? wm_append_json : wm_append_tsv)(line, text);
    else if (listing->json)
        g_string_append(line, "null");
    end_cell(listing);
}

void wm_cell_int(wm_listing *listing, int64_t value) {
    wm_append_int(begin_cell(listing), value);
    end_cell(listing);
}

void wm_cell_real(wm_listing *listing, double value) {
    wm_cell_element(listing, &(wm_field){.type = WM_F64, .data = &value}, 0);
}

void wm_cell_element(wm_listing *listing, const wm_field *field, size_t at) {
    begin_cell(listing);
    append_element(listing, field, at);
    end_cell(listing);
}

void wm_cell_list(wm_listing *listing, const wm_field *field, size_t first, size_t count) {
    g_string_append(begin_cell(listing), listing->json ? "[" : "");
    for (size_t i = 0; i < count; i++) {
        if (i)
            g_string_append_c(listing->line, listing->json ? ',' : '\t');
        append_element(listing, field, first + i);
    }
    g_string_append(listing->line, listing->json ? "]" : "");
    end_cell(listing);
}

/* Version 1.0: a magic word, a length, and a Python dictionary, padded to 128 bytes in all. */
static void write_npy_header(FILE *file, const char *type, size_t rows, size_t width) {
    static const char OPENING[] = "\x93NUMPY\x01\x00\x76\x00";
    g_autofree char *second = width ? g_strdup_printf(" %zu", width) : g_strdup("");
    g_autofree char *dictionary = g_strdup_printf(
        "{'descr': '<%s', 'fortran_order': False, 'shape': (%zu,%s), }", type, rows, second);
    fwrite(OPENING, 1, sizeof OPENING - 1, file);
    fprintf(file, "%-117s\n", dictionary);
}

void wm_write_npy(FILE *file, const wm_field *field, size_t width) {
    write_npy_header(file, WM_TYPES[field->type].name, field->count / MAX(width, 1), width);
    fwrite(field->data, WM_TYPES[field->type].size, field->count, file);
}

void wm_write_npy_texts(FILE *file, wm_names texts) {
    size_t longest = 1;
    for (int32_t i = 0; i < texts.count; i++)
        longest = MAX(longest, strlen(texts.at[i]));
    g_autofree char *type = g_strdup_printf("S%zu", longest);
    g_autofree char *padded = wm_new(char, longest + 1);
    write_npy_header(file, type, texts.count, 0);
    for (int32_t i = 0; i < texts.count && !ferror(file); i++)
        fwrite(strncpy(padded, texts.at[i], longest), 1, longest, file);
}
