/* What every tool shares: the command line, help, exit statuses, and its input and output. */
#pragma once

#include "base/options.h"
#include "base/output.h"
#include "stream/stream.h"

/* Which of the shared options a tool takes. All take --output, --quiet, --help and --version. */
enum { WM_TAKES_SEED = 1, WM_TAKES_THREADS = 2, WM_TAKES_DEVICE = 4 };

typedef struct wm_tool wm_tool;

/* One run of a tool. */
typedef struct {
    const wm_tool *tool;
    const char *const *files; /* NULL-terminated; just "-" if none were named */
    wm_settings given;        /* the options as typed */
    const char *output;
    const char *device;
    int32_t seed, threads;
    bool quiet, help, version;
    wm_stream input; /* filled by wm_call_read */
} wm_call;

struct wm_tool {
    const char *name;
    const char *operands; /* for the usage line */
    const char *about;    /* what it does, what comes in and what goes out */
    unsigned takes;
    const wm_option *options; /* these fill the struct that `run` gets */
    size_t options_size;
    /* Further tables, which `run` applies: the i-th with its heading, or NULL past the last. */
    const wm_option *(*more_options)(int i, const char **heading);
    const char *(*version_details)(void);
    bool (*run)(wm_call *call, const void *options, GError **error);
};

/* Returns the exit status. */
int wm_tool_main(const wm_tool *tool, char **argv);

/* Fails at once where output cannot go, so that no work is lost: into a missing folder, over an
 * input, or (if binary) to a terminal. */
bool wm_call_check_output(const wm_call *call, bool binary, GError **error);

/* The position of the ending of -o's name among `endings` such as "tsv|csv", or -1. */
int wm_call_output_ending(const wm_call *call, const char *endings);

/* Whether the output goes to this path, which need not exist yet; "-" is standard output. */
bool wm_call_writes_to(const wm_call *call, const char *path);

/* Fails if the input would be a terminal. */
bool wm_call_check_input(const wm_call *call, GError **error);

/* Checks so, and reads the files into call->input. */
bool wm_call_read(wm_call *call, GError **error);

/* A new section whose header records the tool, its options and the seed. */
wm_section *wm_call_section(const wm_call *call, wm_kind kind);

/* Writes what the tool made: alone under -o, and otherwise followed by call->input. */
bool wm_call_write(const wm_call *call, wm_section *made, GError **error);
