/* The step after training: asks the model about validation, as rank would, to calibrate it. */
#pragma once

#include "model/model.h"

/* Fills `training->calibrator`, unless an earlier call has. `model` has learned from
 * `training->data`. A model calls this itself if it has a `scorer` open on that data for
 * validation, which saves opening another, or if it goes on to take in the held-out events. */
bool wm_calibrate(const wm_training *training, const void *options, wm_section *model, void *scorer,
                  GError **error);
