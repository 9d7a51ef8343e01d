#include "rank/rank.h"
#include "base/progress.h"
#include "common/tool.h"

#define OPTION(name, kind, field, ...) \
    { name, kind, offsetof(wm_rank_options, field), __VA_ARGS__ }

static const wm_option OPTIONS[] = {
    OPTION("format", WM_CHOICE, format, NULL,
           "a ranking for evalk; an answer table; trec_eval's two files; blend's lists with their "
           "features, or what those mean; or the queries alone "
           "(default: the ending of -o, or else mp; tsv with --explain, --unknown, --near or "
           "--category)",
           .values = WM_RANK_FORMAT_NAMES, .unrecorded = true),
    OPTION("split", WM_CHOICE, split, NULL, "the events to ask about (default test)",
           .values = "valid|test"),
    OPTION("queries", WM_CHOICE, kind, NULL,
           "for the task next: which events (default each; on unsplit data or with --at, future)",
           .values = WM_QUERY_KIND_NAMES),
    OPTION("top", WM_INT, top, "100", "answers for each query", 1),
    OPTION("exclude-seen", WM_FLAG, exclude_seen, NULL,
           "offer nothing that the actor has seen (the default for set and for cascades)"),
    OPTION("include-seen", WM_FLAG, include_seen, NULL,
           "offer that too (the default for the next venue)"),
    OPTION("shard", WM_TEXT, shard, NULL, "ask only part I of N; evalk joins them",
           .values = "I/N"),
    OPTION("name", WM_TEXT, name, NULL, "what evalk calls this system (default: the model's name)",
           .values = "NAME"),
    OPTION("user", WM_TEXTS, actors, NULL,
           "ask only about this user, cascade or unsigned trip; may be repeated", .values = "ID"),
    OPTION("at", WM_TEXT, at, NULL,
           "the moment of future queries; with no zone, the user's local time", .values = "TIME"),
    OPTION("near", WM_TEXT, near, NULL, "tables: offer only venues around this point",
           .values = "LAT,LON"),
    OPTION("within", WM_DISTANCE, within, NULL, "tables: how far from that point"),
    OPTION("category", WM_TEXTS, categories, NULL,
           "tables: offer only this category; may be repeated", .values = "NAME"),
    OPTION("exclude-category", WM_TEXTS, excluded_categories, NULL,
           "tables: never offer this category; may be repeated", .values = "NAME",
           .unrecorded = true),
    OPTION("min-visitors", WM_INT, min_visitors, "3",
           "tables: offer a venue with fewer visitors only to them, and rest no reason on fewer "
           "other people",
           .unrecorded = true),
    OPTION("offer-homes", WM_FLAG, offer_homes, NULL,
           "tables: offer anyone the venues that seem to be homes, by category or by visits",
           .unrecorded = true),
    OPTION("unknown", WM_REAL, unknown, NULL,
           "tables: answer \"nobody known\" where the likeliest user is under this probability", 0,
           1, "P"),
    OPTION("explain", WM_FLAG, explain, NULL, "tables: add the reasons for each answer"),
    OPTION("import", WM_TEXT, import, NULL, "take the answers from this table, not from a model",
           .values = "FILE", .unrecorded = true),
    OPTION("task", WM_CHOICE, task, NULL, "without a model: the task (default next)",
           .values = WM_TASK_NAMES),
    OPTION("protocol", WM_CHOICE, protocol, NULL,
           "without a model: as in seqtrain (default replay; without times, frozen)",
           .values = WM_PROTOCOL_NAMES),
    OPTION("known-time", WM_FLAG, known_time, NULL, "without a model: queries see their own time"),
    OPTION("history", WM_INT, history, NULL, "--format queries: list only the latest N events", 1),
    {0},
};

/* The first that was given of the NULL-terminated options, or NULL. */
static const char *first_given(const wm_call *call, const char *const *names) {
    while (*names && !wm_settings_find(&call->given, *names))
        names++;
    return *names;
}

static const char *const ONLY_FOR_TABLES[] = {"near",    "within",  "category",
                                              "unknown", "explain", NULL};
static const char *const FOR_PRIVACY[] = {"exclude-category", "min-visitors", "offer-homes", NULL};

static wm_rank_format choose_format(const wm_call *call) {
    int ending = wm_call_output_ending(call, WM_RANK_FORMAT_NAMES);
    if (ending >= 0)
        return ending;
    bool wants_table = wm_call_writes_to(call, "-") && first_given(call, ONLY_FOR_TABLES);
    return wants_table ? WM_RANK_TSV : WM_RANK_MP;
}

/* One set of privacy options may serve both the table and the ranking of a job. */
static bool check_filters(const wm_call *call, wm_rank_format format, GError **error) {
    if (wm_rank_is_table(format))
        return true;
    const char *privacy = first_given(call, FOR_PRIVACY);
    const char *refused = first_given(call, ONLY_FOR_TABLES);
    if (!refused && format != WM_RANK_MP)
        refused = privacy;
    if (refused)
        return wm_fail_usage(error,
                             "--%s is for answer tables (--format tsv, csv, jsonl or geojson); "
                             "what is scored is never filtered",
                             refused);
    if (privacy)
        wm_note("--%s is for answer tables; this ranking is for scoring, and is not filtered",
                privacy);
    return true;
}

static bool check_options(const wm_call *call, const wm_rank_options *options, GError **error) {
    if (!options->near != !wm_settings_find(&call->given, "within"))
        return wm_fail_usage(error, "--near and --within go together");
    if (options->exclude_seen && options->include_seen)
        return wm_fail_usage(error, "--exclude-seen and --include-seen contradict each other");
    if (options->history && options->format != WM_RANK_QUERIES)
        return wm_fail_usage(error, "--history goes with --format queries");
    if (options->name && !*options->name)
        return wm_fail_usage(error, "--name is empty");
    if (options->import && (options->format != WM_RANK_MP || options->shard || !options->name))
        return wm_fail_usage(error, "--import makes one whole ranking: give it a --name, and no "
                                    "--format or --shard");
    return true;
}

static bool run(wm_call *call, const void *given, GError **error) {
    wm_rank_options settled = *(const wm_rank_options *)given, *options = &settled;
    if (!wm_settings_find(&call->given, "format"))
        settled.format = choose_format(call);
    if (!check_filters(call, options->format, error) || !check_options(call, options, error) ||
        !wm_call_check_output(call, options->format == WM_RANK_MP, error))
        return false;
    const wm_backend *backend = wm_backend_open(call->device, error);
    if (!backend || !wm_call_read(call, error))
        return false;

    wm_section *dataset = wm_stream_need(&call->input, WM_DATASET, error), *trained = NULL;
    wm_dataset data;
    wm_model model;
    if (!dataset || !wm_dataset_open(dataset, &data, error) ||
        (wm_rank_needs_model(options) && !wm_stream_need(&call->input, WM_MODEL, error)) ||
        !wm_stream_find(&call->input, WM_MODEL, &trained, error) ||
        (trained && !wm_model_open(trained, &model, error)))
        return false;

    g_autoptr(wm_section) ranking = wm_call_section(call, WM_RANKING);
    g_autoptr(wm_output) output = options->format == WM_RANK_MP
                                      ? wm_output_open_private(call->output, error)
                                      : wm_output_open(call->output, error);
    return output &&
           wm_rank(options, &data, trained ? &model : NULL, backend, ranking, output, error) &&
           wm_output_commit(output, error);
}

int main(int argc G_GNUC_UNUSED, char **argv) {
    static const wm_tool TOOL = {
        .name = "rank",
        .operands = "[STREAM...]",
        .about = "Asks a model the queries of a dataset, and lists the best answers to each.\n"
                 "In: a dataset and a model. Out: a ranking for evalk, or a table of answers.",
        .takes = WM_TAKES_THREADS | WM_TAKES_DEVICE,
        .options = OPTIONS,
        .options_size = sizeof(wm_rank_options),
        .version_details = wm_backend_details,
        .run = run,
    };
    return wm_tool_main(&TOOL, argv);
}
