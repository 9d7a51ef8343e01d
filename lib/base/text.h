/* Users' text and numbers, written so that each format reads them back as they were. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* A JSON string. A byte that is not part of UTF-8 becomes the Latin-1 character. */
void wm_append_json(GString *out, const char *text);

/* As it is, unless a tab, a line break or a leading quote calls for CSV's quoting. */
void wm_append_tsv(GString *out, const char *text);

/* Text that a spreadsheet would run as a formula gets an apostrophe before it. */
void wm_append_csv(GString *out, const char *text);

void wm_append_int(GString *out, int64_t value);

/* Rounded to `digits` (at most 15) significant digits, without trailing zeros. */
void wm_append_real(GString *out, double value, int digits);

/* A finite number, so that it reads back as it is: in 15 digits if they do, and otherwise 17. */
void wm_append_exactly(GString *out, double value);

/* A copy in UTF-8, by the rule of wm_append_json. The caller frees it with g_free. */
char *wm_text_to_utf8(const char *text);

/* The cells of a table. A NULL text and a number that is not finite are empty, or null in JSON. */
typedef enum { WM_IN_TSV, WM_IN_CSV, WM_IN_JSON } wm_notation;

/* What goes before a value: a separator unless it is the first, and in JSON its column's name. */
void wm_append_cell_start(GString *out, wm_notation notation, const char *column, bool first);
void wm_append_text_cell(GString *out, wm_notation notation, const char *text);
void wm_append_real_cell(GString *out, wm_notation notation, double value, int digits);
