/* A table for people to read, as text, Markdown, LaTeX or HTML. Its cells stay text in each. */
#pragma once

#include "base/memory.h"

#include <stdbool.h>
#include <stdio.h>

typedef enum { WM_AS_TEXT, WM_AS_MARKDOWN, WM_AS_LATEX, WM_AS_HTML } wm_markup;

typedef struct {
    char *text;
    bool strong;
} wm_sheet_cell;

/* Empty when zeroed. The first row holds the headings, and the first column is set to the left. */
typedef struct {
    size_t columns;
    WM_VECTOR(wm_sheet_cell) cells;
} wm_sheet;

void wm_sheet_add(wm_sheet *sheet, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Call after the last heading. */
static inline void wm_sheet_end_headings(wm_sheet *sheet) {
    sheet->columns = sheet->cells.count;
}

void wm_sheet_write(const wm_sheet *sheet, wm_markup markup, FILE *file);

void wm_sheet_clear(wm_sheet *sheet);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(wm_sheet, wm_sheet_clear)

/* One line that the markup shows as it is. The caller frees it. */
char *wm_markup_escape(const char *text, wm_markup markup);

/* A paragraph; in LaTeX, a comment. */
void wm_markup_say(FILE *file, wm_markup markup, const char *format, ...) G_GNUC_PRINTF(3, 4);
