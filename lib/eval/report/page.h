/* A page of HTML with plots, which one run of gnuplot draws as SVG. Users' text never enters
 * gnuplot, which could run it: the script holds placeholders, and the text replaces them after. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct {
    FILE *file; /* write the HTML here */
    char *html;
    size_t size;
    GString *script;
    GPtrArray *labels;
    int plots;
} wm_page;

wm_page *wm_page_new(void);
void wm_page_free(wm_page *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(wm_page, wm_page_free)

/* Writes the page with its plots or, if gnuplot is not installed, a line in place of each.
 * If gnuplot fails, nothing is written. */
bool wm_page_write(wm_page *page, FILE *file, GError **error);

/* Starts a plot at this place in the page. The size is in pixels, and scales with the page. */
void wm_plot_start(wm_page *page, int width, int height);

/* Adds to its script. */
void wm_plot_add(wm_page *page, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Adds a quoted string that will show the text. */
void wm_plot_add_label(wm_page *page, const char *text);

/* As "#rrggbb". */
const char *wm_plot_colour(size_t series);

/* The series' names in their colours, as HTML. */
void wm_write_legend(const GPtrArray *names, FILE *file);
