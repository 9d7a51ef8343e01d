/* A tool's input and output. */
#include "common/tool.h"

#include "stream/writer.h"

#include <sys/stat.h>
#include <unistd.h>

static bool is_same_file(const char *path, const struct stat *file) {
    struct stat other;
    return !(g_str_equal(path, "-") ? fstat(STDIN_FILENO, &other) : stat(path, &other)) &&
           other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

/* Among the operands, and the values of options that take a FILE. */
static bool is_input(const wm_call *call, const struct stat *file) {
    bool found = false;
    for (const char *const *path = call->files; *path; path++)
        found |= is_same_file(*path, file);
    for (const wm_option *option = call->tool->options; option->name; option++) {
        const wm_setting *setting = wm_settings_find(&call->given, option->name);
        for (guint i = 0; setting && !g_strcmp0(option->values, "FILE") && i < setting->values->len;
             i++)
            found |= is_same_file(setting->values->pdata[i], file);
    }
    return found;
}

static bool writes_to_file(const wm_call *call) {
    return call->output && !g_str_equal(call->output, "-");
}

bool wm_call_check_output(const wm_call *call, bool binary, GError **error) {
    if (!writes_to_file(call))
        return !(binary && isatty(STDOUT_FILENO)) ||
               wm_fail_usage(error, "the output is binary; pipe it on, or name a file with -o");
    struct stat file;
    if (!stat(call->output, &file) && !S_ISDIR(file.st_mode)) {
        if (!S_ISREG(file.st_mode))
            return true;
        if (is_input(call, &file))
            return wm_fail_usage(error, "-o names %s, which is an input", call->output);
    }
    g_autoptr(wm_output) trial = wm_output_open(call->output, error);
    return trial != NULL;
}

int wm_call_output_ending(const wm_call *call, const char *endings) {
    const char *dot = call->output ? strrchr(call->output, '.') : NULL;
    return dot ? wm_option_word(endings, dot + 1) : -1;
}

bool wm_call_writes_to(const wm_call *call, const char *path) {
    g_autofree char *output = g_canonicalize_filename(call->output ?: "-", NULL);
    g_autofree char *other = g_canonicalize_filename(path, NULL);
    return g_str_equal(output, other);
}

bool wm_call_check_input(const wm_call *call, GError **error) {
    return !(g_strv_contains(call->files, "-") && isatty(STDIN_FILENO)) ||
           wm_fail_usage(error, "no input; name a file, or pipe one in");
}

bool wm_call_read(wm_call *call, GError **error) {
    return wm_call_check_input(call, error) && wm_stream_read(&call->input, call->files, error);
}

wm_section *wm_call_section(const wm_call *call, wm_kind kind) {
    wm_section *section = wm_section_new(kind, call->tool->name);
    wm_options_record(call->tool->options, &call->given, &section->options);
    if (call->tool->takes & WM_TAKES_SEED) {
        g_autofree char *seed = g_strdup_printf("%d", call->seed);
        wm_settings_set(&section->options, "seed", seed);
    }
    return section;
}

bool wm_call_write(const wm_call *call, wm_section *made, GError **error) {
    g_autoptr(wm_output) output = wm_output_open_private(call->output, error);
    if (!output)
        return false;
    wm_section_write(made, output->file);
    /* The dataset goes last, so a stream cut between sections lacks what every stage needs. */
    for (int datasets = 0; datasets <= 1 && !writes_to_file(call); datasets++)
        for (size_t i = 0; i < call->input.count; i++)
            if ((call->input.at[i]->kind == WM_DATASET) == datasets)
                wm_section_write(call->input.at[i], output->file);
    return wm_output_commit(output, error);
}
