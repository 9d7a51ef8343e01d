/* Writes arrays as NumPy's .npy. Write errors stay in the FILE. */
#pragma once

#include "stream/section.h"

#include <stdio.h>

/* A vector or, with a `width`, a matrix. */
void wm_write_npy(FILE *file, const wm_field *field, size_t width);
/* As fixed-width bytes. */
void wm_write_npy_texts(FILE *file, wm_names texts);
