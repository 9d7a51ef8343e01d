#include "common/tool.h"
#include "eval/report/report.h"

typedef struct {
    wm_eval_options eval;
    const char *metrics, *title, *commands;
    int32_t trips;
} mkreport_options;

static const wm_option OPTIONS[] = {
    {"title", WM_TEXT, offsetof(mkreport_options, title), "Waymark report", "the page's heading"},
    WM_EVAL_OPTIONS(mkreport_options),
    {"by", WM_SUBSET, offsetof(mkreport_options, eval.by), "visit,history,popularity,time",
     "the breakdowns", .values = WM_BREAKDOWN_NAMES},
    {"trips", WM_INT, offsetof(mkreport_options, trips), "0",
     "draw this many trips on the map; they can identify people", 0, 10000},
    {"commands", WM_TEXT, offsetof(mkreport_options, commands), NULL,
     "show this text with the commands", .values = "FILE"},
    {0},
};

static bool run(wm_call *call, const void *given, GError **error) {
    const mkreport_options *options = given;
    g_autofree char *commands = NULL;
    g_auto(wm_runs) runs = {0};
    if (!wm_call_check_output(call, false, error) || !wm_call_check_input(call, error) ||
        (options->commands && !g_file_get_contents(options->commands, &commands, NULL, error)) ||
        !wm_runs_read(&runs, call->files, &options->eval, &call->input, error))
        return false;

    g_autoptr(wm_comparison) comparison =
        runs.count ? wm_compare(&runs, &options->eval, call->seed, error) : NULL;
    wm_report report = {options->title,       &call->input,   comparison,
                        .commands = commands, options->trips, call->seed};
    if (runs.count &&
        !(comparison && wm_choose_columns(comparison, options->metrics, &report.columns, error)))
        return false;

    g_autoptr(wm_output) output = wm_output_open(call->output, error);
    return output && wm_report_write(&report, output->file, error) &&
           wm_output_commit(output, error);
}

int main(int argc G_GNUC_UNUSED, char **argv) {
    static const wm_tool TOOL = {
        .name = "mkreport",
        .operands = "[STREAM...]",
        .about = "Describes an experiment on one self-contained page, with plots by gnuplot.\n"
                 "In: any of a dataset, models and rankings. Out: HTML.",
        .takes = WM_TAKES_SEED,
        .options = OPTIONS,
        .options_size = sizeof(mkreport_options),
        .run = run,
    };
    return wm_tool_main(&TOOL, argv);
}
