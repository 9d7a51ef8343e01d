#include "inspect/listing.h"

#include "base/lines.h"

#include <math.h>

enum { FLOAT_DIGITS = 9 };

static bool is_json(const wm_listing *listing) {
    return listing->notation == WM_IN_JSON;
}

wm_listing wm_listing_start(FILE *file, wm_listing_format format, const char *const *columns,
                            int count, size_t width) {
    wm_listing listing = {file, format == WM_LISTING_JSONL ? WM_IN_JSON : WM_IN_TSV,
                          .width = width};
    for (int i = 0; i < count; i++)
        if (columns[i])
            listing.columns[listing.count++] = columns[i];
    for (int i = 0; !is_json(&listing) && i < listing.count; i++) {
        bool last = i == listing.count - 1;
        if (!last || !width)
            fprintf(file, "%s%c", listing.columns[i], last ? '\n' : '\t');
        for (size_t j = 1; last && j <= width; j++)
            fprintf(file, "%s%zu%c", listing.columns[i], j, j == width ? '\n' : '\t');
    }
    return listing;
}

typedef struct {
    const wm_listing *listing;
    wm_row_lister *list;
    const void *context;
} job;

static void compose(const void *self, size_t thing, GString *out) {
    const job *j = self;
    wm_listing own = *j->listing;
    own.line = out;
    j->list(&own, j->context, thing);
}

void wm_listing_write(const wm_listing *listing, size_t things, size_t rows_each,
                      wm_row_lister *list, const void *context) {
    wm_write_lines(listing->file, things, rows_each * (listing->count + listing->width), compose,
                   &(job){listing, list, context});
}

static GString *begin_cell(wm_listing *listing) {
    if (is_json(listing) && !listing->next)
        g_string_append_c(listing->line, '{');
    wm_append_cell_start(listing->line, listing->notation, listing->columns[listing->next],
                         !listing->next);
    return listing->line;
}

static void end_cell(wm_listing *listing) {
    if (++listing->next < listing->count)
        return;
    g_string_append(listing->line, is_json(listing) ? "}\n" : "\n");
    listing->next = 0;
}

static void append_double(wm_listing *listing, double value) {
    if (isfinite(value))
        wm_append_exactly(listing->line, value);
    else
        wm_append_text_cell(listing->line, listing->notation, NULL);
}

static void append_element(wm_listing *listing, const wm_field *field, size_t at) {
    switch (field->type) {
    case WM_F32:
        wm_append_real_cell(listing->line, listing->notation, ((const float *)field->data)[at],
                            FLOAT_DIGITS);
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

void wm_listing_text(wm_listing *listing, const char *text) {
    wm_append_text_cell(begin_cell(listing), listing->notation, text);
    end_cell(listing);
}

void wm_listing_int(wm_listing *listing, int64_t value) {
    wm_append_int(begin_cell(listing), value);
    end_cell(listing);
}

void wm_listing_real(wm_listing *listing, double value) {
    wm_listing_element(listing, &(wm_field){.type = WM_F64, .data = &value}, 0);
}

void wm_listing_element(wm_listing *listing, const wm_field *field, size_t at) {
    begin_cell(listing);
    append_element(listing, field, at);
    end_cell(listing);
}

void wm_listing_list(wm_listing *listing, const wm_field *field, size_t first, size_t count) {
    g_string_append(begin_cell(listing), is_json(listing) ? "[" : "");
    for (size_t i = 0; i < count; i++) {
        if (i)
            g_string_append_c(listing->line, is_json(listing) ? ',' : '\t');
        append_element(listing, field, first + i);
    }
    g_string_append(listing->line, is_json(listing) ? "]" : "");
    end_cell(listing);
}
