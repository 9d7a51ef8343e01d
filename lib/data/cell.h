/* One field of a table: borrowed bytes, with no NUL after them. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <string.h>

typedef struct {
    const char *at;
    size_t length;
} wm_cell;

static inline wm_cell wm_cell_of(const char *text) {
    return (wm_cell){text, strlen(text)};
}

/* In any case. */
static inline bool wm_cell_is(wm_cell cell, const char *word) {
    return cell.length == strlen(word) && !g_ascii_strncasecmp(cell.at, word, cell.length);
}

/* Empty, or a word that exports write for no number: NA, NaN, NULL and the like. */
bool wm_cell_is_missing(wm_cell cell);

/* A finite decimal number, with a point or a comma and perhaps an exponent. */
bool wm_cell_number(wm_cell cell, double *value);

/* For a message: in quotes, shortened, and with control bytes escaped. The caller frees it. */
char *wm_cell_show(wm_cell cell);
