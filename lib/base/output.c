#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *volatile unfinished[8];

static void replace_unfinished(const char *old, const char *path) {
    for (size_t i = 0; i < G_N_ELEMENTS(unfinished); i++)
        if (unfinished[i] == old) {
            unfinished[i] = path;
            return;
        }
}

void wm_output_abandon_all(void) {
    for (size_t i = 0; i < G_N_ELEMENTS(unfinished); i++) {
        const char *path = unfinished[i];
        if (path)
            unlink(path);
    }
}

static bool fail_writing(const wm_output *output, GError **error) {
    return wm_fail(error, "cannot write %s: %s", output->name, g_strerror(errno));
}

/* Beside the target, since a rename cannot cross file systems. A link to a file that is replaced
 * stays a link. */
static FILE *open_temporary(wm_output *output, const struct stat *existing, mode_t kept) {
    output->target = existing ? realpath(output->name, NULL) : g_strdup(output->name);
    if (!output->target || (existing && access(output->target, W_OK)))
        return NULL;
    g_autofree char *folder = g_path_get_dirname(output->target);
    g_autofree char *path = g_build_filename(folder, ".waymark-XXXXXX.part", NULL);
    int descriptor = g_mkstemp_full(path, O_WRONLY | O_CLOEXEC, existing ? 0600 : 0660);
    if (descriptor < 0)
        return NULL;
    output->temporary = g_steal_pointer(&path);
    replace_unfinished(NULL, output->temporary);
    if (existing)
        fchmod(descriptor, existing->st_mode & kept);
    return fdopen(descriptor, "wb");
}

/* It may fail on somebody else's file, which is theirs to guard. */
static FILE *open_standard(mode_t kept) {
    struct stat file;
    if (!fstat(STDOUT_FILENO, &file) && S_ISREG(file.st_mode) && file.st_mode & 0777 & ~kept)
        fchmod(STDOUT_FILENO, file.st_mode & kept);
    return stdout;
}

/* A file that exists keeps at most the permissions `kept`. */
static wm_output *open_output(const char *path, mode_t kept, GError **error) {
    g_autoptr(wm_output) output = g_new0(wm_output, 1);
    bool standard = !path || g_str_equal(path, "-");
    output->name = g_strdup(standard ? "to standard output" : path);
    struct stat existing;
    if (standard)
        output->file = open_standard(kept);
    else if (stat(path, &existing))
        output->file = open_temporary(output, NULL, kept);
    else if (S_ISREG(existing.st_mode))
        output->file = open_temporary(output, &existing, kept);
    else
        output->file = fopen(path, "wbe");
    if (!output->file) {
        fail_writing(output, error);
        return NULL;
    }
    return g_steal_pointer(&output);
}

wm_output *wm_output_open(const char *path, GError **error) {
    return open_output(path, 0777, error);
}

wm_output *wm_output_open_private(const char *path, GError **error) {
    return open_output(path, 0770, error);
}

bool wm_output_check(wm_output *output, GError **error) {
    return !ferror(output->file) || fail_writing(output, error);
}

bool wm_output_commit(wm_output *output, GError **error) {
    if (fflush(output->file) || ferror(output->file))
        return fail_writing(output, error);
    if (!output->temporary)
        return true;
    if (fsync(fileno(output->file)) || fclose(g_steal_pointer(&output->file)) ||
        rename(output->temporary, output->target))
        return fail_writing(output, error);
    replace_unfinished(output->temporary, NULL);
    g_free(g_steal_pointer(&output->temporary));
    return true;
}

void wm_output_free(wm_output *output) {
    if (output->file && output->file != stdout)
        fclose(output->file);
    if (output->temporary) {
        unlink(output->temporary);
        replace_unfinished(output->temporary, NULL);
    }
    g_free(output->name);
    g_free(output->target);
    g_free(output->temporary);
    g_free(output);
}
