/* popular: it lists nothing, and so leaves every answer to the view's popularity. */
#include "model/predictor.h"

const wm_model_type WM_POPULAR = {
    .name = "popular",
    .summary = "baseline: the commonest answers so far, whatever the query",
    .default_task = WM_NEXT,
    .tasks =
        {[WM_CHECKINS] = 1 << WM_LINK | 1 << WM_NEXT | 1 << WM_SET, [WM_CASCADES] = 1 << WM_NEXT},
    .options = (const wm_option[]){{0}},
    WM_PREDICTOR(.predict = NULL),
};
