/* Brings a model of an earlier format version up to this one, in memory. */
#pragma once

#include "model/model.h"

/* Where there is anything to change, `*model` becomes a view of the new section `*migrated`, which
 * the caller frees and which has the old one's digest. */
bool wm_model_migrate(wm_model *model, wm_section **migrated, GError **error);
