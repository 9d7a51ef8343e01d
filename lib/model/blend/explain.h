/* Why blend gave each answer, in plain words. */
#pragma once

#include "model/blend/scorer.h"

/* Fills the reasons of a request that has been answered. `lists` is room to work in. */
void wm_explain(const wm_blend_task *task, wm_gatherer *gatherer, const wm_scorer *scorer,
                wm_lists *lists, const wm_request *request);
