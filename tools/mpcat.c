#include "common/tool.h"
#include "inspect/export.h"

typedef struct {
    bool fields;
    int part, format;
    const char *field;
} choices;

static const wm_option OPTIONS[] = {
    {"fields", WM_FLAG, offsetof(choices, fields), NULL,
     "list each section's fields in the summary"},
    {"export", WM_CHOICE, offsetof(choices, part), NULL,
     "write this as a table, in place of the summary; for a model, its learning curve",
     .values = WM_PART_NAMES},
    {"field", WM_TEXT, offsetof(choices, field), NULL,
     "write this field as it is stored, such as a model's parameter", .values = "NAME"},
    {"format", WM_CHOICE, offsetof(choices, format), NULL,
     "by default the ending of -o, or else tsv; alone, it exports the latest stage's section",
     .values = WM_LISTING_FORMAT_NAMES},
    {0},
};

static bool run(wm_call *call, const void *options, GError **error) {
    const choices *chosen = options;
    int format =
        chosen->format >= 0 ? chosen->format : wm_call_output_ending(call, WM_LISTING_FORMAT_NAMES);
    bool exporting = chosen->part != WM_PART_ANY || chosen->field || format >= 0;
    if (exporting && chosen->fields)
        return wm_fail_usage(error,
                             "--fields belongs to the summary, and cannot go with an export");
    if (!wm_call_check_output(call, format == WM_LISTING_NPY, error) ||
        !wm_call_check_input(call, error))
        return false;

    bool may_be_ranking = chosen->part == WM_PART_ANY || chosen->part == WM_PART_RANKING;
    bool spool = exporting && may_be_ranking && !chosen->field && format != WM_LISTING_NPY;
    g_auto(wm_contents) contents = {.list_fields = chosen->fields,
                                    .field = chosen->field,
                                    .spool_answers = spool,
                                    .format = MAX(format, WM_LISTING_TSV),
                                    .summary = exporting ? NULL : g_string_new(NULL)};
    if (!wm_read_sections(call->files, wm_contents_add, &contents, error))
        return false;
    g_autoptr(wm_output) output =
        wm_contents_check(&contents, error) ? wm_output_open(call->output, error) : NULL;
    if (!output || (exporting && !wm_export(&contents, chosen->part, output->file, error)))
        return false;
    if (contents.summary)
        fputs(contents.summary->str, output->file);
    return wm_output_commit(output, error);
}

int main(int argc G_GNUC_UNUSED, char **argv) {
    static const wm_tool TOOL = {
        .name = "mpcat",
        .operands = "[STREAM...]",
        .about = "Verifies streams and summarises their sections, or exports one.\n"
                 "In: any streams. Out: text, TSV, JSON Lines or .npy.",
        .takes = WM_TAKES_THREADS,
        .options = OPTIONS,
        .options_size = sizeof(choices),
        .run = run,
    };
    return wm_tool_main(&TOOL, argv);
}
