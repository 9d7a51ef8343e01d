/* Reads streams for inspection: every section is verified, decoded and described. Rankings pass
 * page by page, and are not held. */
#pragma once

#include "inspect/tables.h"
#include "stream/stream.h"

/* Zero it, set the options, add sections, and check. */
typedef struct {
    /* Options */
    GString *summary;         /* if set, it is taken over and gets a paragraph for each section */
    bool list_fields;         /* in the summary */
    const char *field;        /* a ranking keeps this field, joined over its pages */
    bool spool_answers;       /* the first ranking's rows go to `answers` */
    wm_listing_format format; /* of those rows */

    wm_stream stream;
    FILE *answers; /* a temporary file, so that no row is shown before the digest is checked */
} wm_contents;

/* Its context is a wm_contents. */
wm_section_visitor wm_contents_add;

/* Fails if a graph or an embedding stands with others of its parents' kinds, but not its own. */
bool wm_contents_check(const wm_contents *contents, GError **error);

void wm_contents_clear(wm_contents *contents);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(wm_contents, wm_contents_clear)
