/* Writes sections. Write errors stay in the FILE, where wm_output_commit finds them. */
#pragma once

#include "stream/section.h"

#include <stdio.h>

/* Writes a whole section and sets its digest. With a NULL file it only sets the digest. */
void wm_section_write(wm_section *section, FILE *file);

/* For a section too long to hold: start with its header, then fill and write page after page. */
typedef struct wm_writer wm_writer;

/* Borrows both. Fields already in the section belong to the first page. */
wm_writer *wm_writer_start(wm_section *section, FILE *file);

/* Writes the section's fields as one page, and drops them. */
void wm_writer_page(wm_writer *writer);

/* Writes any remaining fields as the last page, and closes the section with its digest. */
void wm_writer_finish(wm_writer *writer);

void wm_writer_free(wm_writer *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(wm_writer, wm_writer_free)
