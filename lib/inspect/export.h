/* Picks a part of what was read, and writes it. */
#pragma once

#include "inspect/contents.h"

/* First the sections, in the order of wm_kind; then further tables of theirs. */
typedef enum {
    WM_PART_ANY = -1,
    WM_PART_DATASET,
    WM_PART_GRAPH,
    WM_PART_EMBEDDING,
    WM_PART_MODEL,
    WM_PART_RANKING,
    WM_PART_ITEMS,
    WM_PART_LINKS,
    WM_PART_ACTOR_VECTORS
} wm_part;
#define WM_PART_NAMES "dataset|graph|embedding|model|ranking|items|links|actor-vectors"

/* Writes the part as a table or, if contents->field is set, that field of the part's section.
 * WM_PART_ANY is the section that has the field, or else the latest stage's. A ranking's table
 * needs contents->spool_answers. */
bool wm_export(const wm_contents *contents, wm_part part, FILE *file, GError **error);
