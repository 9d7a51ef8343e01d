#include "model/blend/words.h"

G_GNUC_PRINTF(1, 2) static wm_words words_of(const char *format, ...) {
    wm_words words;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(words.text, sizeof words.text, format, arguments);
    va_end(arguments);
    return words;
}

wm_words wm_number_words(wm_count count) {
    return words_of("%d%s", count.number, count.or_more ? " or more" : "");
}

wm_words wm_count_words(wm_count count, const char *thing) {
    return words_of("%s %s%s", wm_number_words(count).text, thing,
                    count.number == 1 && !count.or_more ? "" : "s");
}

wm_words wm_exact_words(int32_t count, const char *thing) {
    return wm_count_words((wm_count){count}, thing);
}

wm_words wm_duration_words(double seconds) {
    if (seconds < 2 * 60)
        return wm_exact_words((int32_t)seconds, "second");
    if (seconds < 2 * 3600)
        return wm_exact_words((int32_t)(seconds / 60), "minute");
    return seconds < 2 * 86400 ? wm_exact_words((int32_t)(seconds / 3600), "hour")
                               : wm_exact_words((int32_t)(seconds / 86400), "day");
}

wm_words wm_distance_words(double metres) {
    const double slack = 0.02; /* segment rounds coordinates to about a centimetre */
    int tens = (int)((metres + slack) / 10) + 1, hundreds = (tens + 9) / 10;
    return tens < 100 ? words_of("%d m", tens * 10)
                      : words_of("%d.%d km", hundreds / 10, hundreds % 10);
}

wm_words wm_hours_words(wm_hours hours) {
    return words_of("between %02d:00 and %02d:00", hours.first, (hours.first + hours.count) % 24);
}

wm_words wm_ago_words(const wm_question *question, double time) {
    return words_of("%s %s", wm_duration_words(question->now - time).text,
                    wm_is_present(question) ? "ago" : "before the latest event");
}

char *wm_say_count(const char *before, wm_count count, const char *thing, const char *after) {
    return count.number ? g_strconcat(before, wm_count_words(count, thing).text, after, NULL)
                        : NULL;
}

char *wm_say_within(const char *before, double metres, const char *place) {
    if (isinf(metres))
        return NULL;
    return g_strdup_printf("%swithin %s of %s", before, wm_distance_words(metres).text, place);
}
