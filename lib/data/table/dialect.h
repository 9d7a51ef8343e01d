/* Finds a table's separator, header and width from its first lines. */
#pragma once

#include "data/table/source.h"

/* Fills those, the sample and the count of lines, and sets `*body` to where the data starts. */
bool wm_table_find_dialect(wm_table *table, const wm_bytes *lines, size_t *body, GError **error);
