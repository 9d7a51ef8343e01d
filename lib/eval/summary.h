/* A comparison written out, for people and for programs. */
#pragma once

#include "eval/comparison.h"
#include "eval/sheet.h"

/* Table rows for an options struct with a wm_eval_options `eval` and a text `metrics`. */
// clang-format off
#define WM_EVAL_OPTIONS(type)                                                                      \
    {"cutoffs", WM_INTS, offsetof(type, eval.cutoffs), "1,5,10", "each K of acc@K and the like",   \
     1, .letter = 'k'},                                                                            \
    {"metrics", WM_TEXT, offsetof(type, metrics), NULL,                                            \
     "the figures to set side by side (default: those usual for the task)", .values = "NAME,..."}, \
    {"allow-training-data", WM_FLAG, offsetof(type, eval.allow_training_data), NULL,               \
     "score a model even on events that it was trained on"}
// clang-format on

/* The figures that tables show side by side, from their names with commas between. With NULL, those
 * that the field reports for the task. */
bool wm_choose_columns(const wm_comparison *comparison, const char *names, wm_ints *columns,
                       GError **error);

/* The task, split, queries and exclusions. */
void wm_write_setup(const wm_comparison *comparison, wm_markup markup, FILE *file);

/* One line with the protocol and the overlap: each system's, unless all have the same. */
void wm_write_protocols(const wm_comparison *comparison, wm_markup markup, FILE *file);

/* Each system's model, protocol and runs, and what it could not answer. */
void wm_write_systems(const wm_comparison *comparison, wm_markup markup, FILE *file);

typedef enum { WM_VALUES, WM_INTERVALS, WM_DIFFERENCES } wm_aspect;

/* A caption, then a row for each system. */
void wm_write_aspect(const wm_comparison *comparison, const wm_ints *columns, wm_aspect aspect,
                     wm_markup markup, FILE *file);

/* Those of the columns that groups have, or else mrr; with several systems, only the first. */
wm_ints wm_breakdown_columns(const wm_comparison *comparison, const wm_ints *columns);

/* A row for each group. False if the queries have no such groups. */
bool wm_breakdown_sheet(const wm_comparison *comparison, wm_breakdown by, const wm_ints *columns,
                        wm_sheet *sheet);

/* The setup, the systems, every aspect and the breakdowns. With `every_figure`, a lone system gets
 * a row for each. */
void wm_write_summary(const wm_comparison *comparison, const wm_ints *columns, bool every_figure,
                      wm_markup markup, FILE *file);

/* Every figure, in full. */
void wm_write_json(const wm_comparison *comparison, FILE *file);
void wm_write_tsv(const wm_comparison *comparison, FILE *file);
