/* Puts a dataset in a model's terms. Ids match by name. */
#pragma once

#include "data/dataset.h"

/* Items and categories take the model's numbers, and those new to it follow, so their names are no
 * longer in order. The data's coordinates and categories win where it has them. Actors keep their
 * numbers, and `known_actor` maps them to the model's; anonymous actors are never known.
 * The result borrows from both sides, and data->section keeps the new arrays. */
wm_dataset wm_dataset_align(const wm_dataset *data, wm_names actors, const wm_catalogue *items);

/* The links among so many users, with sorted rows. `number` gives each old user's new number, or -1
 * to drop it; with NULL they keep theirs. The caller clears the result. */
wm_sparse wm_links_renumbered(wm_sparse links, const int32_t *number, int32_t users);
