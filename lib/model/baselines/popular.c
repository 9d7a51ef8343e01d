/* popular: the same answer to every query, from the counts that every model section holds. */
#include "answer/popularity.h"
#include "model/model.h"

static bool train(const wm_training *training G_GNUC_UNUSED, const void *options G_GNUC_UNUSED,
                  wm_section *model G_GNUC_UNUSED, GError **error G_GNUC_UNUSED) {
    return true;
}

static void *open_scorer(const wm_model *model, const wm_dataset *data G_GNUC_UNUSED,
                         const wm_backend *backend G_GNUC_UNUSED, GError **error G_GNUC_UNUSED) {
    wm_popularity popularity = wm_popularity_new(model->popularity, wm_model_classes(model));
    return wm_copy(&popularity, 1, sizeof popularity);
}

static void close_scorer(void *popularity) {
    wm_popularity_clear(popularity);
    free(popularity);
}

const wm_model_type WM_POPULAR = {
    .name = "popular",
    .summary = "baseline: the commonest answers in training, whatever the query",
    .default_task = WM_NEXT,
    .tasks =
        {[WM_CHECKINS] = 1 << WM_LINK | 1 << WM_NEXT | 1 << WM_SET, [WM_CASCADES] = 1 << WM_NEXT},
    .options = (const wm_option[]){{0}},
    .train = train,
    .open = open_scorer,
    .answer = wm_popularity_answer,
    .close = close_scorer,
};
