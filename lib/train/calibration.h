/* Fits the calibrator of answer/calibration.h to a trained model's answers on validation. */
#pragma once

#include "answer/calibration.h"
#include "train/validation.h"

/* By the likelihood that each query's first answer is right, with a prior on no change. With
 * very few queries every term is zero. */
wm_calibrator wm_fit_calibrator(wm_validation *validation, wm_answerer *answer, void *scorer);
