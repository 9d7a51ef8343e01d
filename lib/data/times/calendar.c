#include "data/times/calendar.h"

#include <time.h>

enum { LONGEST_TIME = 127, LARGEST_OFFSET_HOURS = 18 };

typedef struct {
    const char *at, *end;
} cursor;

static inline char peek(const cursor *text) {
    return text->at < text->end ? *text->at : '\0';
}

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool accept(cursor *text, char c) {
    bool found = peek(text) == c;
    text->at += found;
    return found;
}

static bool accept_word(cursor *text, const char *word) {
    size_t length = strlen(word);
    bool found =
        (size_t)(text->end - text->at) >= length && !g_ascii_strncasecmp(text->at, word, length);
    text->at += found ? length : 0;
    return found;
}

/* With the no-break spaces that some systems put before AM and PM. */
static inline void skip_spaces(cursor *text) {
    while (accept(text, ' ') ||
           ((unsigned char)peek(text) >= 0x80 &&
            (accept_word(text, "\xc2\xa0") || accept_word(text, "\xe2\x80\xaf"))))
        continue;
}

/* Returns how many digits were read. */
static inline int read_digits(cursor *text, int most, int *value) {
    int count = 0, sum = 0;
    for (; count < most && is_digit(peek(text)); count++)
        sum = 10 * sum + (*text->at++ - '0');
    *value = sum;
    return count;
}

/* An English name, whole or as three letters. Returns its place from 1, or 0. */
static int read_name(cursor *text, const char *const *names, int count) {
    size_t length = 0;
    while (text->at + length < text->end && g_ascii_isalpha(text->at[length]))
        length++;
    for (int i = 0; length >= 3 && i < count; i++)
        if ((*text->at | ' ') == *names[i] && !g_ascii_strncasecmp(text->at, names[i], length)) {
            text->at += length;
            accept(text, '.');
            return i + 1;
        }
    return 0;
}

static int read_month(cursor *text) {
    static const char *const MONTHS[] = {"january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december"};
    return read_name(text, MONTHS, G_N_ELEMENTS(MONTHS));
}

static void skip_gap(cursor *text) {
    accept(text, ',');
    skip_spaces(text);
}

static void skip_weekday(cursor *text) {
    static const char *const DAYS[] = {"monday", "tuesday",  "wednesday", "thursday",
                                       "friday", "saturday", "sunday"};
    if (read_name(text, DAYS, G_N_ELEMENTS(DAYS)))
        skip_gap(text);
}

static double read_fraction(cursor *text) {
    int digits, count = read_digits(text, 6, &digits);
    double scale = 1;
    while (count--)
        scale *= 10;
    digits += is_digit(peek(text)) && peek(text) >= '5';
    while (is_digit(peek(text)))
        text->at++;
    return digits / scale;
}

/* True also if there is no zone. */
static bool read_zone(cursor *text, int16_t *minutes) {
    if (accept(text, 'Z') || accept(text, 'z')) {
        *minutes = 0;
        return true;
    }
    if (g_ascii_isalpha(peek(text)) && (accept_word(text, "UTC") || accept_word(text, "GMT")))
        *minutes = 0;
    int sign = accept(text, '+') ? 1 : accept(text, '-') ? -1 : 0, hours, rest = 0;
    if (!sign)
        return true;
    if (!read_digits(text, 2, &hours) ||
        ((accept(text, ':') || is_digit(peek(text))) && read_digits(text, 2, &rest) != 2))
        return false;
    *minutes = (int16_t)(sign * (60 * hours + rest));
    return hours <= LARGEST_OFFSET_HOURS && rest < 60;
}

static bool read_half_of_day(cursor *text, wm_date *date) {
    char letter = (char)(peek(text) | ' ');
    if (letter != 'a' && letter != 'p')
        return true;
    text->at++;
    if ((!accept_word(text, "m") && !accept_word(text, ".m.")) || date->hour > 12)
        return false;
    date->hour = date->hour % 12 + 12 * (letter == 'p');
    skip_spaces(text);
    return true;
}

static bool read_clock(cursor *text, wm_date *date) {
    date->has_clock = true;
    if (!read_digits(text, 2, &date->hour))
        return false;
    bool colons = accept(text, ':');
    if (read_digits(text, 2, &date->minute) != 2)
        return false;
    if (colons ? accept(text, ':') : is_digit(peek(text))) {
        if (read_digits(text, 2, &date->second) != 2)
            return false;
        if (accept(text, '.') || accept(text, ','))
            date->fraction = read_fraction(text);
    }
    skip_spaces(text);
    return read_half_of_day(text, date) && read_zone(text, &date->offset);
}

static bool read_year(cursor *text, wm_date *date, bool may_be_short) {
    int digits = read_digits(text, 4, &date->year);
    if (digits == 2)
        date->year += date->year < 69 ? 2000 : 1900;
    return digits == 4 || (digits == 2 && may_be_short);
}

/* "Apr 3, 2012", or with the clock before the year, as in "Apr 03 18:00:09 +0000 2012". */
static bool read_named_month_first(cursor *text, wm_date *date) {
    date->month = read_month(text);
    skip_spaces(text);
    if (!date->month || !read_digits(text, 2, &date->day))
        return false;
    skip_gap(text);
    if (text->end - text->at > 2 && text->at[2] == ':') {
        if (!read_clock(text, date))
            return false;
        skip_spaces(text);
    }
    return read_year(text, date, false);
}

static bool read_year_first(cursor *text, wm_date *date) {
    char mark = peek(text);
    if (is_digit(mark))
        return read_digits(text, 2, &date->month) == 2 && read_digits(text, 2, &date->day) == 2;
    return (accept(text, '-') || accept(text, '/') || accept(text, '.')) &&
           read_digits(text, 2, &date->month) && accept(text, mark) &&
           read_digits(text, 2, &date->day);
}

/* "3 Apr 2012" or "03/04/2012". A short year after hyphens is refused: 13-04-12 may start with it.
 */
static bool read_year_last(cursor *text, wm_date *date) {
    char mark = peek(text);
    if (!accept(text, '/') && !accept(text, '.') && !accept(text, '-') && !accept(text, ' '))
        return false;
    date->order_unknown = mark != ' ' && read_digits(text, 2, &date->month);
    return (date->order_unknown || (date->month = read_month(text))) && accept(text, mark) &&
           read_year(text, date, mark != '-' || !date->order_unknown);
}

static bool read_date(cursor *text, wm_date *date) {
    if (!is_digit(peek(text)))
        skip_weekday(text);
    int number, digits = read_digits(text, 4, &number);
    if (!digits)
        return read_named_month_first(text, date);
    *(digits == 4 ? &date->year : &date->day) = number;
    return digits == 4 ? read_year_first(text, date) : digits < 3 && read_year_last(text, date);
}

/* Flattened, so that the cursor stays in registers. */
__attribute__((flatten)) bool wm_date_scan(wm_cell cell, wm_date *date) {
    cursor text = {cell.at, cell.at + cell.length};
    *date = (wm_date){.offset = WM_NO_OFFSET};
    if (!read_date(&text, date))
        return false;
    if (text.at == text.end)
        return true;
    /* Only a date of eight digits may run straight into its clock. */
    if (date->has_clock ||
        (is_digit(peek(&text)) && (text.at - cell.at != 8 || !is_digit(cell.at[4]))))
        return false;
    if (!accept(&text, 'T') && !accept(&text, 't'))
        skip_gap(&text);
    return read_clock(&text, date) && text.at == text.end;
}

bool wm_date_scan_zone(wm_cell cell, int16_t *minutes) {
    cursor text = {cell.at, cell.at + cell.length};
    return cell.length && read_zone(&text, minutes) && text.at == text.end;
}

/* strptime lacks %f, so the parts of the pattern on either side of it are read apart. */
bool wm_date_scan_pattern(wm_cell cell, const char *pattern, wm_date *date) {
    char whole[LONGEST_TIME + 1] = "", before[LONGEST_TIME + 1];
    if (cell.length > LONGEST_TIME)
        return false;
    memcpy(whole, cell.at, cell.length);
    g_strlcpy(before, pattern, sizeof before);
    char *fraction = strstr(before, "%f");
    if (fraction)
        *fraction = '\0';
    struct tm parts = {.tm_year = 70, .tm_mday = 1, .tm_gmtoff = 60L * WM_NO_OFFSET};
    cursor text = {strptime(whole, before, &parts), whole + cell.length};
    *date = (wm_date){.has_clock = true};
    if (text.at && fraction) {
        date->fraction = read_fraction(&text);
        text.at = strptime(text.at, fraction + 2, &parts);
    }
    date->year = parts.tm_year + 1900;
    date->month = parts.tm_mon + 1;
    date->day = parts.tm_mday;
    date->hour = parts.tm_hour;
    date->minute = parts.tm_min;
    date->second = parts.tm_sec;
    date->offset = (int16_t)(parts.tm_gmtoff / 60);
    return text.at == text.end &&
           (date->offset == WM_NO_OFFSET || abs(date->offset) <= 60 * LARGEST_OFFSET_HOURS);
}

bool wm_date_seconds(const wm_date *date, double *seconds) {
    static const int DAYS_BEFORE[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    enum { DAYS_TO_1970 = 719162 };
    int year = date->year, month = date->month;
    int clock = 3600 * date->hour + 60 * date->minute + date->second;
    bool leap = year % 4 == 0 && (year % 100 || year % 400 == 0);
    /* 24:00:00 and a leap second are both in ISO 8601. */
    if (year < 1 || month < 1 || month > 12 || date->day < 1 ||
        date->day > DAYS_BEFORE[month] - DAYS_BEFORE[month - 1] + (leap && month == 2) ||
        date->minute > 59 || date->second > 60 || clock > 86400)
        return false;
    int past = year - 1;
    int days = 365 * past + past / 4 - past / 100 + past / 400 + DAYS_BEFORE[month - 1] +
               (leap && month > 2) + date->day - 1 - DAYS_TO_1970;
    *seconds = 86400.0 * days + clock + date->fraction;
    return true;
}
