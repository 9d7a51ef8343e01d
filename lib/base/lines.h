/* Long text, which all threads compose and which is written in order. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <stdio.h>

/* Appends the text of one thing. Called from many threads at once. */
typedef void wm_composer(const void *context, size_t thing, GString *out);

/* `cells` is about how many values a thing has. A write error stays in the file and in errno. */
void wm_write_lines(FILE *file, size_t things, size_t cells, wm_composer *compose,
                    const void *context);
