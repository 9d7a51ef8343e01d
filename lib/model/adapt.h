/* Fits a model that reads the log to a table that lacks some of its columns. blend's scorer would
 * lean on features that are no longer there, so it is trained again without them. */
#pragma once

#include "model/model.h"

/* Where there is anything to change, `*model` becomes a view of the new section `*adapted`, which
 * the caller frees. `table` is as opened, and for link loses its local hours if the model has none.
 */
bool wm_model_adapt(wm_model *model, wm_dataset *table, wm_section **adapted, GError **error);
