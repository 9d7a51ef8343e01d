/* One self-contained HTML page on a dataset, its models and their rankings. */
#pragma once

#include "eval/summary.h"

/* All is borrowed. */
typedef struct {
    const char *title;
    const wm_stream *sections;       /* all but the rankings */
    const wm_comparison *comparison; /* NULL without rankings */
    wm_ints columns;                 /* see wm_choose_columns */
    const char *commands;            /* text to show beside those rebuilt from headers, or NULL */
    int32_t trips;                   /* how many to draw on the map */
    uint64_t seed;
} wm_report;

bool wm_report_write(const wm_report *report, FILE *file, GError **error);
