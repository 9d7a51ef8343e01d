/* Telling which events a model was trained on, in any table that holds them. */
#pragma once

#include "data/dataset.h"

/* A number for each event of a split, sorted. The caller frees the [*count] result. */
uint64_t *wm_fingerprints(const wm_dataset *data, wm_split split, int32_t *count);
