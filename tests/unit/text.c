#include "base/text.h"
#include "base/lines.h"
#include "base/random.h"
#include "eval/sheet.h"
#include "support/testing.h"

#include <errno.h>
#include <math.h>

static void check(void (*append)(GString *, const char *), const char *text, const char *wanted) {
    g_autoptr(GString) out = g_string_new(NULL);
    append(out, text);
    assert_string_equal(out->str, wanted);
}

TEST(json_is_always_utf8) {
    check(wm_append_json, "a\"b\\\n", "\"a\\\"b\\\\\\u000a\"");
    check(wm_append_json, "Caf\xe9", "\"Café\"");
    check(wm_append_json, "Café", "\"Café\"");
}

TEST(tables_quote_only_what_needs_it) {
    check(wm_append_tsv, "5\" disk, a\\b", "5\" disk, a\\b");
    check(wm_append_tsv, "a\tb", "\"a\tb\"");
    check(wm_append_tsv, "\"a", "\"\"\"a\"");
    check(wm_append_csv, "a,b", "\"a,b\"");
    check(wm_append_csv, "", "");
}

TEST(formulas_stay_text_in_csv) {
    check(wm_append_csv, "=1+1", "\"'=1+1\"");
    check(wm_append_csv, " @SUM(A1)", "\"' @SUM(A1)\"");
    check(wm_append_csv, "-1+2", "\"'-1+2\"");
    check(wm_append_csv, "-17", "-17");
}

TEST(markup_stays_text) {
    const char *wanted[] = {[WM_AS_TEXT] = "<a_b>|\\ ",
                            [WM_AS_MARKDOWN] = "\\<a\\_b\\>\\|\\\\ ",
                            [WM_AS_LATEX] =
                                "\\textless{}a\\_b\\textgreater{}\\textbar{}\\textbackslash{} ",
                            [WM_AS_HTML] = "&lt;a_b&gt;|\\\n"};
    for (wm_markup markup = WM_AS_TEXT; markup <= WM_AS_HTML; markup++) {
        g_autofree char *escaped = wm_markup_escape("<a_b>|\\\n", markup);
        assert_string_equal(escaped, wanted[markup]);
    }
}

TEST(numbers_read_back_as_printf_rounds_them) {
    g_autoptr(GString) out = g_string_new(NULL);
    wm_append_int(out, INT64_MIN);
    wm_append_real(g_string_append_c(out, ' '), 0, 6);
    wm_append_real(g_string_append_c(out, ' '), -0.0250, 6);
    wm_append_real(g_string_append_c(out, ' '), 1200, 6);
    assert_string_equal(out->str, "-9223372036854775808 0 -0.025 1200");
    wm_random random = wm_random_new(1, 0);
    for (int i = 0; i < 5000; i++) {
        double value = wm_random_normal(&random) * pow(10, wm_random_below(&random, 50) - 35);
        g_autofree char *printed = g_strdup_printf("%.6g", value);
        wm_append_real(g_string_truncate(out, 0), value, 6);
        assert_true(strtod(out->str, NULL) == strtod(printed, NULL));
    }
}

TEST(exact_numbers_are_short_where_they_can_be) {
    g_autoptr(GString) out = g_string_new(NULL);
    wm_append_exactly(out, 40.7128);
    wm_append_exactly(g_string_append_c(out, ' '), 1333476458);
    wm_append_exactly(g_string_append_c(out, ' '), 0.1 + 0.2);
    assert_string_equal(out->str, "40.7128 1333476458 0.30000000000000004");
    wm_random random = wm_random_new(2, 0);
    for (int i = 0; i < 5000; i++) {
        double value = wm_random_normal(&random) * pow(10, wm_random_below(&random, 80) - 40);
        wm_append_exactly(g_string_truncate(out, 0), value);
        assert_true(strtod(out->str, NULL) == value);
    }
}

enum { MANY_LINES = 100000, CELLS = 30 };

static void compose_number(const void *context G_GNUC_UNUSED, size_t thing, GString *out) {
    wm_append_int(out, (int64_t)thing);
    g_string_append_c(out, '\n');
}

TEST(lines_from_many_threads_come_in_order) {
    g_autoptr(GString) wanted = g_string_new(NULL);
    for (size_t i = 0; i < MANY_LINES; i++)
        compose_number(NULL, i, wanted);
    g_autofree char *text = NULL;
    size_t length;
    FILE *file = open_memstream(&text, &length);
    wm_write_lines(file, MANY_LINES, CELLS, compose_number, NULL);
    assert_int_equal(fclose(file), 0);
    assert_true(g_str_equal(text, wanted->str));
}

TEST(a_write_error_on_any_thread_reaches_the_caller) {
    FILE *file = fopen("/dev/full", "w");
    errno = 0;
    wm_write_lines(file, MANY_LINES, CELLS, compose_number, NULL);
    assert_int_equal(errno, ENOSPC);
    assert_true(ferror(file));
    (void)fclose(file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_is_always_utf8),
        cmocka_unit_test(tables_quote_only_what_needs_it),
        cmocka_unit_test(formulas_stay_text_in_csv),
        cmocka_unit_test(markup_stays_text),
        cmocka_unit_test(numbers_read_back_as_printf_rounds_them),
        cmocka_unit_test(exact_numbers_are_short_where_they_can_be),
        cmocka_unit_test(lines_from_many_threads_come_in_order),
        cmocka_unit_test(a_write_error_on_any_thread_reaches_the_caller),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
