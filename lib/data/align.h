/* Puts a dataset in a model's terms. Ids match by name. */
#pragma once

#include "data/dataset.h"

/* Items and categories take the model's numbers, and those new to it follow, so their names are no
 * longer in order. The model's coordinates and categories win where it has them. Actors keep their
 * numbers, and `known_actor` maps them to the model's; anonymous actors are never known.
 * The result borrows from both sides, and data->section keeps the new arrays. */
wm_dataset wm_dataset_align(const wm_dataset *data, wm_names actors, const wm_catalogue *items);
