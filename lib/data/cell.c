#include "data/cell.h"

#include <math.h>
#include <stdint.h>

enum { EXACT_DIGITS = 15, LONGEST_NUMBER = 63, LONGEST_SHOWN = 60 };

bool wm_cell_is_missing(wm_cell cell) {
    static const char *const WORDS[] = {"", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(WORDS); i++)
        if (wm_cell_is(cell, WORDS[i]))
            return true;
    return false;
}

static const char *add_digits(const char *at, const char *end, uint64_t *number) {
    uint64_t sum = *number;
    for (; at < end && (unsigned char)(*at - '0') <= 9; at++)
        sum = 10 * sum + (uint64_t)(*at - '0');
    *number = sum;
    return at;
}

/* Few digits and no exponent: one division of exact numbers rounds just as strtod does. */
static bool short_number(wm_cell cell, double *value) {
    static const double TENS[EXACT_DIGITS + 1] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                  1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    bool negative = *cell.at == '-';
    const char *start = cell.at + negative, *end = cell.at + cell.length;
    uint64_t digits = 0;
    const char *point = add_digits(start, end, &digits);
    const char *fraction = point + (point < end && (*point == '.' || *point == ','));
    if (point == start || add_digits(fraction, end, &digits) != end ||
        (point - start) + (end - fraction) > EXACT_DIGITS)
        return false;
    *value = (negative ? -1 : 1) * (double)(int64_t)digits / TENS[end - fraction];
    return true;
}

G_GNUC_NO_INLINE static bool any_number(wm_cell cell, double *value) {
    static const char MINUS_SIGN[] = "\xe2\x88\x92"; /* as Nordic spreadsheets write it */
    char text[LONGEST_NUMBER + 1], *end = text;
    size_t start = 0;
    if (cell.length > strlen(MINUS_SIGN) && !memcmp(cell.at, MINUS_SIGN, strlen(MINUS_SIGN))) {
        *end++ = '-';
        start = strlen(MINUS_SIGN);
    }
    for (size_t i = start; i < cell.length; i++) {
        char c = *end++ = cell.at[i] == ',' ? '.' : cell.at[i];
        if (!g_ascii_isdigit(c) && c != '.' && c != '-' && c != '+' && c != 'e' && c != 'E')
            return false;
    }
    *end = '\0';
    *value = g_ascii_strtod(text, &end);
    return !*end && isfinite(*value);
}

bool wm_cell_number(wm_cell cell, double *value) {
    return cell.length && cell.length <= LONGEST_NUMBER &&
           (short_number(cell, value) || any_number(cell, value));
}

char *wm_cell_show(wm_cell cell) {
    GString *shown = g_string_new("'");
    const char *at = cell.at, *end = at + cell.length;
    while (at < end && at - cell.at < LONGEST_SHOWN) {
        gunichar c = g_utf8_get_char_validated(at, end - at);
        if (g_unichar_validate(c) && g_unichar_isprint(c)) {
            g_string_append_unichar(shown, c);
            at = g_utf8_next_char(at);
        } else {
            g_string_append_printf(shown, "\\x%02x", (unsigned char)*at++);
        }
    }
    g_string_append(shown, at < end ? "...'" : "'");
    return g_string_free(shown, FALSE);
}
