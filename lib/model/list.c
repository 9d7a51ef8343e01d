#include "model/model.h"

extern const wm_model_type WM_BLEND, WM_GTUL, WM_CLSR, WM_CF_ADNN, WM_STT, WM_BAYES, WM_MARKOV,
    WM_POPULAR;

const wm_model_type *const WM_MODEL_TYPES[] = {
    &WM_BLEND, &WM_GTUL, &WM_CLSR, &WM_CF_ADNN, &WM_STT, &WM_BAYES, &WM_MARKOV, &WM_POPULAR, NULL};

const wm_model_type *wm_model_type_named(const char *name) {
    for (const wm_model_type *const *type = WM_MODEL_TYPES; *type; type++)
        if (!g_strcmp0((*type)->name, name))
            return *type;
    return NULL;
}
