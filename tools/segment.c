/* segment: from tables of check-ins or cascades to a dataset. */
#include "data/segment.h"
#include "common/tool.h"

#define OPTION(field, name, kind, ...) \
    { name, kind, offsetof(wm_segment_options, field), NULL, __VA_ARGS__ }

/* A dataset does not depend on how its table was saved, so these leave no record. */
#define READING(...) OPTION(__VA_ARGS__, .unrecorded = true)

/* wm_segment records whichever of these are in force. */
#define DIVIDING(...) OPTION(__VA_ARGS__, .unrecorded = true)

#define YEARS (366 * 86400.0)

static const wm_option OPTIONS[] = {
    READING(columns, "columns", WM_TEXTS,
            "assign columns by heading or number, as in user=UserId,venue=3,trip=none",
            .values = "ROLE=COLUMN,..."),
    READING(no_header, "no-header", WM_FLAG, "the table has no header; give --columns by number"),
    READING(layout, "layout", WM_CHOICE, "a well-known layout with no header",
            .values = WM_LAYOUT_NAMES),
    READING(separator, "separator", WM_CHOICE, "between fields; by default, found from the table",
            .values = WM_SEPARATOR_NAMES),
    READING(encoding, "encoding", WM_TEXT, "convert the tables from this, such as UTF-16, to UTF-8",
            .values = "NAME"),
    READING(time_format, "time-format", WM_TEXT,
            "dmy, mdy, seconds, milliseconds, spreadsheet, or a strptime pattern",
            .values = "FORMAT"),
    OPTION(timezone, "timezone", WM_TEXT,
           "the zone of local hours, such as Europe/Paris, where no offset column gives them",
           .values = "ZONE"),
    READING(zoneless, "zoneless", WM_CHOICE,
            "what a time with no zone is; by default utc beside an offset column or under a "
            "heading that says so, and otherwise local",
            .values = WM_ZONELESS_NAMES),
    READING(skip_bad, "skip-bad", WM_FLAG, "drop and count bad rows instead of failing"),

    READING(venues, "venues", WM_TEXT, "take coordinates and categories from this table",
            .values = "FILE"),
    READING(venue_columns, "venue-columns", WM_TEXTS, "as --columns, for the table of venues",
            .values = "ROLE=COLUMN,..."),
    READING(friends, "friends", WM_TEXT, "a table of mutual links: user, friend", .values = "FILE"),
    READING(follows, "follows", WM_TEXT, "a table of one-way links: follower, followed",
            .values = "FILE"),

    OPTION(grid, "grid", WM_DISTANCE, "use map cells of this size as venues", 1, 2e7),
    OPTION(round_time, "round-time", WM_DURATION, "round local times down to a multiple of this", 1,
           10 * YEARS),
    OPTION(dedupe, "dedupe", WM_FLAG, "drop repeats of the same user, venue and time"),
    OPTION(min_user, "min-user", WM_INT, "drop users with fewer events"),
    OPTION(min_item, "min-item", WM_INT, "drop venues (in cascades, users) with fewer events"),
    OPTION(min_length, "min-length", WM_INT, "drop trips or cascades with fewer events"),
    OPTION(min_distinct, "min-distinct", WM_INT, "drop users with fewer distinct venues"),
    OPTION(sample_users, "sample-users", WM_INT, "keep this many users, drawn at random", 1),

    DIVIDING(window, "window", WM_DURATION,
             "start a trip at the first event this long or more after the last trip's first "
             "(default 6h, or the trip column)",
             0.001),
    DIVIDING(gap, "gap", WM_DURATION, "start a trip after a pause this long or more", 0.001),
    DIVIDING(split, "split", WM_TEXT,
             "shares for train, valid and test, or none (default 70,10,20, or the split column)",
             .values = "SHARES"),
    DIVIDING(split_by, "split-by", WM_CHOICE,
             "each user's trips in time order, all sequences by their start, drawn at random, or "
             "all events cut at two moments (default cutoff; with no times, user)",
             .values = WM_SPLIT_ORDER_NAMES),
    DIVIDING(default_split_by, "default-split-by", WM_CHOICE,
             "as --split-by, but yields to a split column and to any other way to split",
             .values = WM_SPLIT_ORDER_NAMES),
    OPTION(split_at, "split-at", WM_TEXT, "cut every sequence where valid starts and test starts",
           .values = "DATE,DATE"),
    READING(files[WM_TRAIN], "train", WM_TEXTS, "a table of training events", .values = "FILE"),
    READING(files[WM_VALID], "valid", WM_TEXTS, "a table of validation events", .values = "FILE"),
    READING(files[WM_TEST], "test", WM_TEXTS, "a table of test events", .values = "FILE"),
    {0},
};

/* As with any option the last would win, and the other's rows be lost without a word. */
static bool check_single_tables(const wm_call *call, GError **error) {
    for (const char *const *name = (const char *[]){"venues", "friends", "follows", NULL}; *name;
         name++) {
        const wm_setting *setting = wm_settings_find(&call->given, *name);
        if (setting && setting->values->len > 1)
            return wm_fail_usage(error, "--%s takes one table; join them first", *name);
    }
    return true;
}

static bool run(wm_call *call, const void *given, GError **error) {
    wm_segment_options options = *(const wm_segment_options *)given;
    options.seed = call->seed;
    bool by_split = options.files[WM_TRAIN].count || options.files[WM_VALID].count ||
                    options.files[WM_TEST].count;
    if (by_split && g_str_equal(call->files[0], "-") && !call->files[1])
        call->files++;
    g_autoptr(wm_section) dataset = wm_call_section(call, WM_DATASET);
    return check_single_tables(call, error) && wm_call_check_input(call, error) &&
           wm_call_check_output(call, true, error) &&
           wm_segment(call->files, &options, dataset, error) && wm_call_write(call, dataset, error);
}

int main(int argc G_GNUC_UNUSED, char **argv) {
    static const wm_tool TOOL = {
        .name = "segment",
        .operands = "[TABLE...]",
        .about =
            "Reads tables of check-ins (user venue time lat lon category offset trip split) or\n"
            "of cascades (cascade user time parent split), plain or gzip. Only the two ids are\n"
            "needed. Filters, cuts and splits the events, and writes a dataset.",
        .takes = WM_TAKES_SEED | WM_TAKES_THREADS,
        .options = OPTIONS,
        .options_size = sizeof(wm_segment_options),
        .run = run,
    };
    return wm_tool_main(&TOOL, argv);
}
