/* Sections as the tables that users expect, in their own ids. */
#pragma once

#include "eval/ranking.h"
#include "graph/graph.h"
#include "inspect/listing.h"

typedef struct {
    FILE *file;
    wm_listing_format format; /* TSV or JSON Lines, unless a function says otherwise */
} wm_listing_target;

/* In the columns that segment reads, so that they make the same dataset again. */
void wm_export_events(wm_listing_target to, const wm_dataset *data);
void wm_export_items(wm_listing_target to, const wm_dataset *data);
void wm_export_links(wm_listing_target to, const wm_dataset *data);

/* An undirected edge has a row for each direction. */
void wm_export_edges(wm_listing_target to, const wm_dataset *data, const wm_graph *graph);

/* Each id with its row of the [ids x dim] field. */
void wm_export_vectors(wm_listing_target to, const char *heading, wm_names ids,
                       const wm_field *vectors, int32_t dim);

/* The learning curve of each net in a model; no rows for one that only counts. */
bool wm_export_curves(wm_listing_target to, wm_section *model, GError **error);

/* A field as it is stored, in any format; with a `width`, as rows of that many numbers. */
bool wm_export_field(wm_listing_target to, wm_section *section, const wm_field *field, size_t width,
                     GError **error);

/* A row for each answer of each query, and for each truth that is not among them. */
wm_listing wm_export_answers_start(wm_listing_target to, const wm_setup *setup);
void wm_export_answers(wm_listing *listing, const wm_ranking_names *names,
                       const wm_ranking_page *page);
