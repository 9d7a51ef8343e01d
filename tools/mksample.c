/* mksample: a synthetic log of check-ins or cascades. */
#include "common/tool.h"
#include "data/sample.h"

typedef struct {
    wm_sample_options sample;
    const char *links;
} options;

#define OPTION(field, name, kind, ...) \
    { name, kind, offsetof(options, field), __VA_ARGS__ }

static const wm_option OPTIONS[] = {
    OPTION(sample.events, "events", WM_INT, "20000", "rows to write", 4, 1e9),
    OPTION(sample.users, "users", WM_INT, NULL,
           "users; by default one for every 50 check-ins or 10 reposts", 4, 3e8),
    OPTION(sample.venues, "venues", WM_INT, NULL, "venues; by default one for every 10 check-ins",
           4, 1e9),
    OPTION(sample.shape, "shape", WM_CHOICE, "typical",
           "an extreme shape, for finding slow corners", .values = WM_SAMPLE_SHAPE_NAMES),
    OPTION(sample.independent, "independent", WM_FLAG, NULL,
           "draw every item by popularity alone, so that there is nothing else to learn"),
    OPTION(links, "links", WM_TEXT, NULL,
           "also write friends (checkins) or follows (cascades) to this file", .values = "OUTPUT"),
    {0},
};

static bool run(wm_call *call, const void *given, GError **error) {
    options own = *(const options *)given;
    bool cascades = g_str_equal(call->files[0], "cascades");
    if (call->files[1] || (!cascades && !g_str_equal(call->files[0], "checkins")))
        return wm_fail_usage(error, "name one kind of log: checkins or cascades");
    if (own.links && wm_call_writes_to(call, own.links))
        return wm_fail_usage(error, "--links needs a file of its own");
    own.sample.domain = cascades ? WM_CASCADES : WM_CHECKINS;
    own.sample.seed = call->seed;

    g_autoptr(wm_output) log = wm_output_open(call->output, error);
    g_autoptr(wm_output) links = log && own.links ? wm_output_open(own.links, error) : NULL;
    /* The links come first, so that they are in place when a reader of the log sees its end. */
    return log && (links || !own.links) &&
           wm_sample(&own.sample, log->file, links ? links->file : NULL, error) &&
           wm_output_check(log, error) && (!links || wm_output_commit(links, error)) &&
           wm_output_commit(log, error);
}

int main(int argc G_GNUC_UNUSED, char **argv) {
    static const wm_tool TOOL = {
        .name = "mksample",
        .operands = "checkins|cascades",
        .about =
            "Writes a synthetic log as CSV, ready for segment. It is as skewed as a real one,\n"
            "and has structure that a model can learn.",
        .takes = WM_TAKES_SEED,
        .options = OPTIONS,
        .options_size = sizeof(options),
        .run = run,
    };
    return wm_tool_main(&TOOL, argv);
}
