#include "train/checkpoint.h"

#include "base/output.h"
#include "base/progress.h"
#include "stream/stream.h"
#include "stream/writer.h"

#include <sys/stat.h>

static const double MOST_SECONDS_UNSAVED = 300, WORK_PER_SAVE = 10;

static const char *first_missing(const wm_settings *wanted, const wm_settings *found) {
    for (int i = 0; i < wanted->count; i++) {
        const char *name = wanted->at[i].name;
        if (g_strcmp0(wm_settings_get(wanted, name), wm_settings_get(found, name)))
            return name;
    }
    return NULL;
}

static const char *first_difference(const wm_settings *a, const wm_settings *b) {
    const char *name = first_missing(a, b);
    return name ? name : first_missing(b, a);
}

/* Version 1 knew no protocol, which changes nothing in a paper's network. blend's scorer had other
 * inputs, so it starts again. */
static void migrate(wm_section *state, const wm_section *model) {
    if (state->kind != WM_CHECKPOINT || state->version > 1)
        return;
    state->version = WM_KINDS[WM_CHECKPOINT].version;
    wm_settings_set(&state->options, "protocol", wm_settings_get(&model->options, "protocol"));
    if (!g_strcmp0(wm_settings_get(&state->options, "model"), "blend"))
        wm_section_remove(state, "");
}

static wm_section *read_state(const char *path, const wm_section *model, GError **error) {
    g_auto(wm_stream) stream = {0};
    if (!wm_stream_read(&stream, (const char *[]){path, NULL}, error))
        return NULL;
    wm_section *state = stream.at[0];
    migrate(state, model);
    const char *parent = first_difference(&state->parents, &model->parents);
    const char *option = first_difference(&state->options, &model->options);
    if (stream.count > 1 || state->kind != WM_CHECKPOINT)
        wm_fail(error, "%s is not a checkpoint; name another file", path);
    else if (parent)
        wm_fail(error, "the checkpoint %s is from another %s; remove it, or name another file",
                path, parent);
    else if (option)
        wm_fail(error,
                "the checkpoint %s is from a run with another --%s; remove it, or name "
                "another file",
                path, option);
    else
        return stream.at[--stream.count];
    return NULL;
}

static wm_section *fresh_state(const wm_section *model) {
    wm_section *state = wm_section_new(WM_CHECKPOINT, model->tool);
    wm_settings_copy(&state->options, &model->options);
    wm_settings_copy(&state->parents, &model->parents);
    return state;
}

wm_fits *wm_fits_open(const char *path, const volatile sig_atomic_t *stop, const wm_section *model,
                      GError **error) {
    struct stat file;
    bool resumes = path && !stat(path, &file) && file.st_size > 0;
    g_autoptr(wm_fits) fits = g_new(wm_fits, 1);
    *fits = (wm_fits){resumes ? read_state(path, model, error) : fresh_state(model), .path = path,
                      .stop = stop};
    if (!fits->state)
        return NULL;
    if (resumes)
        wm_note("resuming from %s", path);
    else if (path && !wm_fits_save(fits, error)) /* a bad path should not cost an epoch */
        return NULL;
    fits->saved_at = wm_seconds();
    fits->saving_took = 0;
    return g_steal_pointer(&fits);
}

void wm_fits_free(wm_fits *fits) {
    wm_section_free(fits->state);
    g_free(fits);
}

bool wm_fits_due(const wm_fits *fits, bool epoch_ended) {
    double wait = MAX(WORK_PER_SAVE * fits->saving_took, epoch_ended ? 0 : MOST_SECONDS_UNSAVED);
    return fits->path && (wm_fits_stopping(fits) || wm_seconds() - fits->saved_at >= wait);
}

bool wm_fits_save(wm_fits *fits, GError **error) {
    double start = wm_seconds();
    g_autoptr(wm_output) output = wm_output_open_private(fits->path, error);
    if (!output)
        return false;
    wm_section_write(fits->state, output->file);
    if (!wm_output_commit(output, error))
        return false;
    fits->saved_at = wm_seconds();
    fits->saving_took = fits->saved_at - start;
    return !wm_fits_stopping(fits) ||
           wm_fail(error, "stopped by a signal; the same command resumes from %s", fits->path);
}
