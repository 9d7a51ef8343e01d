/* What a candidate's own latest events in other cascades say of it. */
#pragma once

#include "model/blend/cascade/cooccurrence.h"
#include "model/blend/cascade/features.h"

void wm_prefetch_history(const wm_cascade_query *q, int32_t user);

/* The features of activity and habits, and those called own_ and reposts. The query's own are set.
 */
void wm_describe_history(const wm_cascade_query *q, int32_t user, wm_cascade_features *x);
