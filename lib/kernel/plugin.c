#include "kernel/plugin.h"

#include <dlfcn.h>
#include <string.h>

#include "kernel/entry.h"

/* Never closed: the back end lasts as long as the process. */
static const wm_plugin *load(const char *file, GError **error) {
    if (!g_file_test(file, G_FILE_TEST_EXISTS)) {
        wm_fail(error,
                "this copy of Waymark has no CUDA plug-in (%s is missing); build it where the CUDA "
                "Toolkit's nvcc is on the PATH",
                file);
        return NULL;
    }
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    const wm_plugin *plugin = library ? dlsym(library, WM_PLUGIN_SYMBOL) : NULL;
    if (!plugin) {
        wm_fail(error, "the CUDA plug-in cannot be loaded (%s); build or install Waymark again",
                dlerror());
        return NULL;
    }
    if (strcmp(plugin->build, WM_PLUGIN_BUILD) != 0) {
        wm_fail(error,
                "the CUDA plug-in %s is of another build (%s) than the tools (%s); build or "
                "install Waymark again",
                file, plugin->build, WM_PLUGIN_BUILD);
        return NULL;
    }
    return plugin;
}

const wm_backend *wm_plugin_backend(const char *path, GError **error) {
    g_autofree char *program = g_file_read_link("/proc/self/exe", error);
    if (!program)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(program);
    g_autofree char *file = g_canonicalize_filename(path, folder);
    const wm_plugin *plugin = load(file, error);
    if (!plugin)
        return NULL;
    const char *reason = NULL;
    const wm_backend *backend = plugin->open(&reason);
    if (!backend)
        wm_fail(error, "%s", reason);
    return backend;
}

const wm_backend *wm_cuda_backend(GError **error) {
    const wm_backend *backend = wm_plugin_backend("../lib/waymark/cuda.so", error);
    if (!backend)
        g_prefix_error(error, "cannot use a GPU: ");
    return backend;
}
