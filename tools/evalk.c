#include "common/tool.h"
#include "eval/summary.h"

typedef enum { TEXT = WM_AS_TEXT, MARKDOWN, LATEX, TSV, JSON } output_format;

typedef struct {
    wm_eval_options eval;
    int format; /* output_format, or -1 */
    bool json;
    const char *metrics;
} evalk_options;

static const wm_option OPTIONS[] = {
    WM_EVAL_OPTIONS(evalk_options),
    {"by", WM_SUBSET, offsetof(evalk_options, eval.by), NULL, "add the figures of each group",
     .values = WM_BREAKDOWN_NAMES},
    {"format", WM_CHOICE, offsetof(evalk_options, format), NULL,
     "how to print (default: the ending of -o, or else text)",
     .values = "text|markdown|latex|tsv|json"},
    {"json", WM_FLAG, offsetof(evalk_options, json), NULL, "the same as --format json"},
    {0},
};

static output_format choose_format(const wm_call *call, const evalk_options *options) {
    if (options->json || options->format >= 0)
        return options->json ? JSON : options->format;
    int ending = wm_call_output_ending(call, "txt|md|tex|tsv|json");
    return ending < 0 ? TEXT : ending;
}

static bool run(wm_call *call, const void *given, GError **error) {
    const evalk_options *options = given;
    if (options->json && options->format >= 0 && options->format != JSON)
        return wm_fail_usage(error, "--json and --format contradict each other");
    g_auto(wm_runs) runs = {0};
    if (!wm_call_check_output(call, false, error) || !wm_call_check_input(call, error) ||
        !wm_runs_read(&runs, call->files, &options->eval, NULL, error))
        return false;

    g_autoptr(wm_comparison) comparison = wm_compare(&runs, &options->eval, call->seed, error);
    wm_ints columns;
    if (!comparison || !wm_choose_columns(comparison, options->metrics, &columns, error))
        return false;

    g_autoptr(wm_output) output = wm_output_open(call->output, error);
    if (!output)
        return false;
    output_format format = choose_format(call, options);
    if (format == JSON)
        wm_write_json(comparison, output->file);
    else if (format == TSV)
        wm_write_tsv(comparison, output->file);
    else
        wm_write_summary(comparison, &columns, format == TEXT && !options->metrics,
                         (wm_markup)format, output->file);
    return wm_output_commit(output, error);
}

int main(int argc G_GNUC_UNUSED, char **argv) {
    static const wm_tool TOOL = {
        .name = "evalk",
        .operands = "[RANKING...]",
        .about = "Scores rankings: joins shards, averages seeds, and compares systems with the "
                 "first.\nIn: rankings. Out: the setup and the figures, as a table or as JSON.",
        .takes = WM_TAKES_SEED,
        .options = OPTIONS,
        .options_size = sizeof(evalk_options),
        .run = run,
    };
    return wm_tool_main(&TOOL, argv);
}
