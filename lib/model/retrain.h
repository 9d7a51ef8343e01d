/* Training a model again, in memory, on the events that it stores. */
#pragma once

#include "model/model.h"

/* A section of today's version with the model's header, digest, vocabularies and stored events, but
 * nothing that it learned. The caller frees it. */
wm_section *wm_model_untrained_copy(const wm_section *model);

/* Adds the fields whose names begin with `prefix`, under another. */
void wm_copy_fields(wm_section *to, const wm_section *from, const char *prefix,
                    const char *new_prefix);

/* Completes such a section under the options in its header, and makes `*model` a view of it. Its
 * catalogue keeps any coordinates, whether or not it learns from them. */
bool wm_model_retrain(wm_section *section, bool with_places, wm_model *model, GError **error);
