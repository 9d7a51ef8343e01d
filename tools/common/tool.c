#include "common/tool.h"

#include "base/progress.h"
#include "base/threads.h"

#include <signal.h>
#include <unistd.h>

#define SHARED(field, name, kind, preset, ...) \
    { name, kind, offsetof(wm_call, field), preset, __VA_ARGS__ }

static const struct {
    unsigned needs;
    wm_option option;
} SHARED_OPTIONS[] = {
    {0, SHARED(output, "output", WM_TEXT, NULL, "write here, whole or not at all", .values = "FILE",
               .letter = 'o')},
    {WM_TAKES_SEED, SHARED(seed, "seed", WM_INT, "1", "seed of every random choice")},
    {WM_TAKES_DEVICE, SHARED(device, "device", WM_TEXT, "cpu", "where the arithmetic runs",
                             .values = "cpu|cuda|auto")},
    {WM_TAKES_THREADS,
     SHARED(threads, "threads", WM_INT, NULL,
            "threads; by default, the CPUs that this process may use", .least = 1, .most = 1024)},
    {0, SHARED(quiet, "quiet", WM_FLAG, NULL, "print no notes or progress", .letter = 'q')},
    {0, SHARED(help, "help", WM_FLAG, NULL, "print this help", .letter = 'h')},
    {0, SHARED(version, "version", WM_FLAG, NULL, "print the version")},
};

static void exit_out_of_memory(const char *message) {
    wm_output_abandon_all();
    wm_progress_clear();
    fprintf(stderr, "%s: %s\n", g_get_prgname(), message);
    _exit(WM_ERROR_FAILED);
}

static void die_of_signal(int number) {
    wm_output_abandon_all(); // NOLINT(bugprone-signal-handler): it calls only unlink
    signal(number, SIG_DFL);
    raise(number);
}

static void prepare_process(const wm_tool *tool) {
    g_set_prgname(tool->name);
    wm_on_out_of_memory(exit_out_of_memory);
    const int fatal[] = {SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGXCPU, SIGABRT};
    for (size_t i = 0; i < G_N_ELEMENTS(fatal); i++)
        if (signal(fatal[i], die_of_signal) == SIG_IGN)
            signal(fatal[i], SIG_IGN); /* as under nohup */
    signal(SIGPIPE, die_of_signal);    /* `| head` is silent even if the parent ignores it */
    signal(SIGXFSZ, SIG_IGN);          /* a file size limit is then an ordinary write error */
}

/* GOption takes each name once, though several models may share it. */
static void add_entries(GArray *entries, const wm_option *table) {
    for (const wm_option *option = table; option->name; option++) {
        bool known = false;
        for (guint i = 0; i < entries->len; i++)
            known |= g_str_equal(g_array_index(entries, GOptionEntry, i).long_name, option->name);
        if (known)
            continue;
        /* As file names, values pass as bytes, whatever the locale. */
        GOptionEntry entry = {option->name, option->letter, 0,
                              option->kind == WM_FLAG ? G_OPTION_ARG_NONE
                                                      : G_OPTION_ARG_FILENAME_ARRAY,
                              g_new0(char **, 1)};
        g_array_append_val(entries, entry);
    }
}

static void collect_entry(const GOptionEntry *entry, wm_settings *given) {
    if (entry->arg == G_OPTION_ARG_NONE) {
        if (*(gboolean *)entry->arg_data)
            wm_settings_set(given, entry->long_name, "yes");
    } else {
        g_auto(GStrv) values = *(char ***)entry->arg_data;
        for (char **value = values; value && *value; value++)
            wm_settings_add(given, entry->long_name, *value);
    }
    g_free(entry->arg_data);
}

static bool parse_arguments(wm_call *call, const wm_option *shared, char **argv, char ***files,
                            GError **error) {
    const wm_tool *tool = call->tool;
    g_autoptr(GArray) entries = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
    add_entries(entries, tool->options);
    add_entries(entries, shared);
    const char *heading;
    for (int i = 0; tool->more_options && tool->more_options(i, &heading); i++)
        add_entries(entries, tool->more_options(i, &heading));
    const GOptionEntry operands[] = {{G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, files},
                                     {0}};

    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_add_main_entries(context, (GOptionEntry *)entries->data, NULL);
    g_option_context_add_main_entries(context, operands, NULL);
    g_auto(GStrv) arguments = g_strdupv(argv);
    g_autoptr(GError) problem = NULL;
    bool parsed = g_option_context_parse_strv(context, &arguments, &problem);
    for (guint i = 0; i < entries->len; i++)
        collect_entry(&g_array_index(entries, GOptionEntry, i), &call->given);
    return parsed ||
           wm_fail_usage(error, "%c%s", g_ascii_tolower(problem->message[0]), problem->message + 1);
}

static void describe_tool(const wm_tool *tool, const wm_option *shared, GString *text) {
    g_string_append_printf(text, "Usage: %s [OPTION...] %s\n\n%s\n\nOptions:\n", tool->name,
                           tool->operands, tool->about);
    wm_options_describe(tool->options, text);
    wm_options_describe(shared, text);
    const char *heading;
    for (int i = 0; tool->more_options && tool->more_options(i, &heading); i++) {
        g_string_append_printf(text, "\n%s\n", heading);
        wm_options_describe(tool->more_options(i, &heading), text);
    }
    g_string_append_printf(text, "\nSee %s(1) and waymark(7).\n", tool->name);
}

static bool print_about(const wm_call *call, const wm_option *shared, GError **error) {
    const wm_tool *tool = call->tool;
    g_autoptr(GString) text = g_string_new(NULL);
    if (call->help)
        describe_tool(tool, shared, text);
    else
        g_string_printf(text, "%s (Waymark) %s\n%s", tool->name, WM_VERSION,
                        tool->version_details ? tool->version_details() : "");
    g_autoptr(wm_output) output = wm_output_open(NULL, error);
    fputs(text->str, output->file);
    return wm_output_commit(output, error);
}

static bool run_tool(wm_call *call, char **argv, GError **error) {
    const wm_tool *tool = call->tool;
    wm_option shared[G_N_ELEMENTS(SHARED_OPTIONS) + 1] = {0};
    for (size_t i = 0, count = 0; i < G_N_ELEMENTS(SHARED_OPTIONS); i++)
        if (!(SHARED_OPTIONS[i].needs & ~tool->takes))
            shared[count++] = SHARED_OPTIONS[i].option;

    g_auto(GStrv) files = NULL;
    if (!parse_arguments(call, shared, argv, &files, error) ||
        !wm_options_apply(shared, &call->given, call, error))
        return false;
    if (call->help || call->version)
        return print_about(call, shared, error);

    static const char *const STANDARD_INPUT[] = {"-", NULL};
    call->files = files ? (const char *const *)files : STANDARD_INPUT;
    if (!call->quiet)
        wm_notes_enable(tool->name);
    wm_threads_set(call->threads);
    g_autofree void *options = wm_alloc(1, tool->options_size);
    return wm_options_apply(tool->options, &call->given, options, error) &&
           tool->run(call, options, error);
}

int wm_tool_main(const wm_tool *tool, char **argv) {
    prepare_process(tool);
    wm_call call = {.tool = tool};
    g_autoptr(GError) error = NULL;
    bool succeeded = run_tool(&call, argv, &error);
    wm_stream_clear(&call.input);
    wm_settings_clear(&call.given);
    wm_progress_clear();
    if (succeeded)
        return 0;
    fprintf(stderr, "%s: %s\n", tool->name, error->message);
    if (!g_error_matches(error, WM_ERROR, WM_ERROR_USAGE))
        return WM_ERROR_FAILED;
    fprintf(stderr, "%s: see '%s --help'\n", tool->name, tool->name);
    return WM_ERROR_USAGE;
}
