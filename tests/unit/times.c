#include "data/times.h"
#include "base/random.h"
#include "support/testing.h"

#include <math.h>
#include <time.h>

enum { APRIL_3_1800 = 1333476000 }; /* 2012, in UTC */

static double instant(const char *text, const char *format_text) {
    wm_time_format format;
    wm_written_time written;
    bool is_date;
    assert_true(wm_time_format_parse(format_text, &format, NULL));
    if (wm_time_scan(wm_cell_of(text), &format, &written))
        return NAN;
    wm_time_reading reading = {.compact_dates = true};
    return wm_time_resolve(written.value, written.form, reading, &is_date) -
           (written.offset == WM_NO_OFFSET ? 0 : 60 * written.offset);
}

TEST(every_spelling_gives_the_same_instant) {
    const char *spellings[][2] = {
        {"2012-04-03T18:00:00Z"},
        {"2012-04-03 18:00"},
        {"2012-04-03 18:00:00.000000000 UTC"},
        {"2012-04-03T14:00:00-04:00"},
        {"2012-04-03 23:30:00 +0530"},
        {"2012-04-04 03:00:00+09"},
        {"2012/4/3 6:00 pm"},
        {"20120403T180000Z"},
        {"20120403180000"},
        {"201204031800"},
        {"1333476000"},
        {"1333476000000"},
        {"1333476000000000"},
        {"1333476000000000000"},
        {"1.333476e+9"},
        {"1333476000,0"},
        {"Tue Apr 03 18:00:00 +0000 2012"},
        {"Tue Apr  3 18:00:00 2012"},
        {"Tue, 03 Apr 2012 18:00:00 GMT"},
        {"April 3, 2012, 6:00\xe2\x80\xafPM"},
        {"03-Apr-12 18:00"},
        {"3.4.2012 18:00", "dmy"},
        {"4/3/12 6:00:00 PM", "mdy"},
        {"41002.75", "spreadsheet"},
        {"1333476000000", "milliseconds"},
        {"03|04|12 14.00.00.0 -0400", "%d|%m|%y %H.%M.%S.%f %z"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        if (instant(spellings[i][0], spellings[i][1]) != APRIL_3_1800)
            fail_msg("%s", spellings[i][0]);
    assert_true(instant("2012-04-03T18:00:00.25Z", NULL) == APRIL_3_1800 + 0.25);
    assert_true(instant("2012-04-03 12:00 AM", NULL) == APRIL_3_1800 - 18 * 3600);
    assert_true(instant("2012-04-03 12:00 PM", NULL) == APRIL_3_1800 - 6 * 3600);
    assert_true(instant("2012-04-03T24:00", NULL) == APRIL_3_1800 + 6 * 3600);
}

TEST(impossible_and_unclear_times_are_refused) {
    const char *texts[] = {"",
                           "2012-02-30",
                           "1900-02-29",
                           "2012-13-01",
                           "2012-04-03 25:00",
                           "2012-04-03 18:60",
                           "2012-04-03 13:00 PM",
                           "2012-04-03 18:00 EST",
                           "2012-04-03 18:00+25:00",
                           "2012-04-0318:00",
                           "20120230180000",
                           "13/13/2012",
                           "13-04-12",
                           "18:00",
                           "0x10",
                           "nan",
                           "1e30"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        if (!isnan(instant(texts[i], NULL)))
            fail_msg("%s", texts[i]);
    assert_true(isnan(instant("30/02/2012", "%d/%m/%Y")));
    assert_true(isnan(instant("03/04/2012 18:00", "%d/%m/%Y")));
    wm_time_format format;
    assert_false(wm_time_format_parse("%0s", &format, NULL));
    assert_false(wm_time_format_parse("DD/MM/YYYY", &format, NULL));
}

TEST(the_calendar_agrees_with_the_c_library) {
    wm_random random = wm_random_new(1, 0);
    for (int i = 0; i < 20000; i++) {
        double time = floor((wm_random_uniform(&random) - 0.3) * 4e10);
        char text[WM_TIME_TEXT];
        assert_true(instant(wm_time_print(time, text), NULL) == time);
    }
}

TEST(offsets_are_told_apart_by_size) {
    const struct {
        const char *text;
        int minutes;
    } cases[] = {{"-240", -240}, {"-4", -240},    {"5.5", 330},     {"-14400", -240},
                 {"+3600", 60},  {"+05:30", 330}, {"-0400", -240},  {"+1000", 600},
                 {"UTC+2", 120}, {"Z", 0},        {"-240.0", -240}, {"0", 0}};
    int16_t minutes;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_true(wm_offset_scan(wm_cell_of(cases[i].text), &minutes));
        assert_int_equal(minutes, cases[i].minutes);
    }
    assert_false(wm_offset_scan(wm_cell_of("-400"), &minutes));
    assert_false(wm_offset_scan(wm_cell_of("1e9"), &minutes));
}

static void expect_in_paris(const char *text, const char *utc, int minutes) {
    g_autoptr(GTimeZone) paris = wm_zone_open("Europe/Paris", NULL);
    double time;
    int16_t offset;
    char printed[WM_TIME_TEXT];
    assert_true(wm_time_parse(text, paris, &time, &offset, NULL, NULL));
    assert_string_equal(wm_time_print(time, printed), utc);
    assert_int_equal(offset, minutes);
}

TEST(zones_follow_daylight_saving) {
    expect_in_paris("2012-01-10 12:00", "2012-01-10T11:00:00Z", 60);
    expect_in_paris("2012-07-10 12:00", "2012-07-10T10:00:00Z", 120);
    expect_in_paris("2012-03-25 02:30", "2012-03-25T01:30:00Z", 60);  /* skipped by the clocks */
    expect_in_paris("2012-10-28 02:30", "2012-10-28T00:30:00Z", 120); /* comes twice */
    expect_in_paris("1333476000", "2012-04-03T18:00:00Z", 120);
    g_autoptr(GTimeZone) east = wm_zone_open("UTC+2", NULL);
    assert_int_equal(wm_zone_offset(east, 0, false), 120);
    const char *unknown[] = {"Europe/Nowhere", "Paris", "localtime", "/etc/localtime", ""};
    for (size_t i = 0; i < G_N_ELEMENTS(unknown); i++)
        assert_null(wm_zone_open(unknown[i], NULL));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_gives_the_same_instant),
        cmocka_unit_test(impossible_and_unclear_times_are_refused),
        cmocka_unit_test(the_calendar_agrees_with_the_c_library),
        cmocka_unit_test(offsets_are_told_apart_by_size),
        cmocka_unit_test(zones_follow_daylight_saving),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
