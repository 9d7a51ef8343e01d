/* Plots, drawn by gnuplot as SVG. Users' text never enters gnuplot, which could run it: a script
 * holds placeholders, and the text replaces them in the drawing. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct {
    GString *script;
    GPtrArray *labels;
} wm_plot;

/* In pixels; the drawing scales with the page. */
wm_plot wm_plot_new(int width, int height);
void wm_plot_clear(wm_plot *plot);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(wm_plot, wm_plot_clear)

void wm_plot_add(wm_plot *plot, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Adds a quoted string that will show the text. */
void wm_plot_add_label(wm_plot *plot, const char *text);

/* As "#rrggbb". */
const char *wm_plot_colour(size_t series);

/* Writes the SVG or, failing that, a paragraph that says why there is none. */
void wm_plot_write(const wm_plot *plot, FILE *file);

/* The series' names in their colours, as HTML. */
void wm_write_legend(const GPtrArray *names, FILE *file);
