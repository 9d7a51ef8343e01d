/* Reads the sections of one file, whole or page by page. Memory grows only with the bytes that
 * have arrived. Nothing may be reported from a section until its digest has been checked. */
#pragma once

#include "stream/section.h"

#include <stdio.h>

typedef struct wm_reader wm_reader;

/* "-" is standard input. */
wm_reader *wm_reader_open(const char *path, GError **error);

/* Takes over `file`; `name` is for messages. */
wm_reader *wm_reader_new(FILE *file, const char *name);

void wm_reader_free(wm_reader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(wm_reader, wm_reader_free)

/* Reads the next header into a new section, which the caller owns; it is NULL at the end of the
 * file. An empty file is an error. The previous section must have been read to its end. */
bool wm_reader_next(wm_reader *reader, wm_section **section, GError **error);

/* Replaces the section's fields with its next page. After the last page, which may be empty, the
 * digest has been checked and is set. */
bool wm_reader_page(wm_reader *reader, wm_section *section, GError **error);

/* Adds all the remaining fields, and checks the digest. */
bool wm_reader_rest(wm_reader *reader, wm_section *section, GError **error);

/* Checks the rest of the section, and keeps none of it. */
bool wm_reader_skip(wm_reader *reader, wm_section *section, GError **error);

/* Gets a header, and reads that section to its end. It may take the section, leaving NULL. */
typedef bool wm_section_visitor(void *context, wm_reader *reader, wm_section **section,
                                GError **error);

/* Visits each remaining section, in order. */
bool wm_reader_each(wm_reader *reader, wm_section_visitor *visit, void *context, GError **error);

/* The same for each of the NULL-terminated paths. */
bool wm_read_sections(const char *const *paths, wm_section_visitor *visit, void *context,
                      GError **error);

static inline bool wm_section_ended(const wm_section *section) {
    return section->digest[0] != '\0';
}
