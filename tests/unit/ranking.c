/* Rankings that differ in their protocol and overlap: reading, joining and showing them. */
#include "eval/summary.h"
#include "stream/writer.h"
#include "support/datasets.h"
#include "support/testing.h"

static wm_setup setup_of(wm_protocol protocol, double overlap, int32_t seed) {
    return (wm_setup){"m",
                      "m",
                      "",
                      seed,
                      WM_NEXT,
                      .split = WM_TEST,
                      .protocol = protocol,
                      .overlap = overlap,
                      .top = 1,
                      .shard = 1,
                      .shards = 1,
                      .candidates = 1};
}

/* One query, answered rightly. */
static void write_ranking(const wm_setup *setup, FILE *file) {
    g_autoptr(wm_section) section = wm_section_new(WM_RANKING, "rank");
    wm_writer *writer = wm_writer_start(section, file);
    wm_put_setup(section, setup);
    wm_writer_page(writer);
    wm_names names = {1, (const char *[]){"a"}};
    wm_put_ranking_names(section, &(wm_ranking_names){names, names});
    wm_writer_page(writer);
    const int32_t zero = 0, one = 1, starts[] = {0, 1};
    const uint8_t byte = 0;
    wm_put_ranking_page(section, &(wm_ranking_page){1,
                                                    7,
                                                    &(uint64_t){1},
                                                    &zero,
                                                    &one,
                                                    &one,
                                                    &byte,
                                                    &byte,
                                                    {1, starts, &zero, &(float){1}},
                                                    {1, starts, &zero},
                                                    &one});
    wm_writer_page(writer);
    wm_writer_finish(writer);
    wm_writer_free(writer);
}

static const wm_eval_options OPTIONS = {.cutoffs = {.count = 1, .at = {1}},
                                        .by = 1U << WM_BY_HISTORY};

static bool read_pair(wm_setup first, wm_setup second, wm_runs *runs, GError **error) {
    g_autoptr(wm_test_file) path = wm_test_write("", 0);
    FILE *file = fopen(path, "w");
    write_ranking(&first, file);
    write_ranking(&second, file);
    fclose(file);
    return wm_runs_read(runs, (const char *[]){path, NULL}, &OPTIONS, NULL, error);
}

enum { AS_TSV = WM_AS_HTML + 1, AS_JSON, AS_ONE_LINE };

static void expect_shown(const wm_comparison *c, int format, const char *pattern) {
    g_autofree char *text = NULL;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    wm_ints columns;
    assert_true(wm_choose_columns(c, "mrr", &columns, NULL));
    if (format == AS_TSV)
        wm_write_tsv(c, file);
    else if (format == AS_JSON)
        wm_write_json(c, file);
    else if (format == AS_ONE_LINE)
        wm_write_protocols(c, WM_AS_TEXT, file);
    else
        wm_write_summary(c, &columns, false, (wm_markup)format, file);
    fclose(file);
    if (!g_regex_match_simple(pattern, text, G_REGEX_MULTILINE, 0))
        fail_msg("no %s in:\n%s", pattern, text);
}

TEST(protocols_are_compared_and_labelled_but_never_averaged) {
    g_auto(wm_runs) runs = {0};
    assert_true(read_pair(setup_of(WM_REPLAY, 0.25, 1), setup_of(WM_FROZEN, NAN, 2), &runs, NULL));
    g_autoptr(wm_comparison) c = wm_compare(&runs, &OPTIONS, 1, NULL);
    assert_int_equal(c->systems.count, 2);
    expect_shown(c, WM_AS_TEXT, "^m +1.0000 +replay +25.0%\nm \\(2\\) +1.0000 +frozen +unknown$");
    expect_shown(c, WM_AS_LATEX,
                 "^{}protocol & +- & +replay & +frozen .*\n{}overlap +& +- & +25.0.% & +unknown ");
    expect_shown(c, WM_AS_LATEX, "\\+0.0000 & +frozen & +unknown ");
    expect_shown(c, AS_TSV, "\thistory\t1-2\t.*\treplay\t0.25\n.*\thistory\t1-2\t.*\tfrozen\t$");
    expect_shown(c, AS_JSON,
                 "\"protocol\":\"replay\",\"overlap\":0.25,.*\"protocol\":\"frozen\",\"queries\"");
    expect_shown(
        c, AS_ONE_LINE,
        "^m: protocol replay, overlap 25.0%; m \\(2\\): protocol frozen, overlap unknown$");
}

TEST(seeds_of_one_protocol_are_averaged_and_a_slight_overlap_shows) {
    g_auto(wm_runs) runs = {0};
    assert_true(read_pair(setup_of(WM_REPLAY, 1e-5, 1), setup_of(WM_REPLAY, 1e-5, 2), &runs, NULL));
    g_autoptr(wm_comparison) c = wm_compare(&runs, &OPTIONS, 1, NULL);
    assert_int_equal(c->systems.count, 1);
    expect_shown(c, AS_ONE_LINE, "^protocol replay, overlap <0.1%$");
}

TEST(only_shards_of_one_protocol_are_joined) {
    for (wm_protocol protocol = WM_FROZEN; protocol <= WM_REPLAY; protocol++) {
        wm_setup first = setup_of(WM_REPLAY, 0, 1), second = setup_of(protocol, 0, 1);
        first.shards = second.shards = second.shard = 2;
        g_auto(wm_runs) runs = {0};
        assert_int_equal(read_pair(first, second, &runs, NULL), protocol == WM_REPLAY);
    }
}

TEST(values_out_of_range_are_refused) {
    const wm_setup wrong[] = {setup_of(WM_REPLAY, -0.1, 1), setup_of(WM_REPLAY, INFINITY, 1),
                              setup_of(WM_REPLAY + 1, 0, 1)};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++) {
        g_auto(wm_runs) runs = {0};
        g_autoptr(GError) error = NULL;
        assert_false(read_pair(setup_of(WM_REPLAY, 0, 1), wrong[i], &runs, &error));
        assert_non_null(strstr(error->message, i < 2 ? "overlap" : "protocol"));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(protocols_are_compared_and_labelled_but_never_averaged),
        cmocka_unit_test(seeds_of_one_protocol_are_averaged_and_a_slight_overlap_shows),
        cmocka_unit_test(only_shards_of_one_protocol_are_joined),
        cmocka_unit_test(values_out_of_range_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
