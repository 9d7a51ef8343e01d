#include "data/sample/makers.h"

char *wm_append_id(char *end, char letter, uint32_t number) {
    char digits[10];
    int count = 0;
    do
        digits[count++] = (char)('0' + number % 10);
    while (number /= 10);
    if (letter)
        *end++ = letter;
    while (count)
        *end++ = digits[--count];
    return end;
}

static bool check_options(const wm_sample_options *options, GError **error) {
    bool cascades = options->domain == WM_CASCADES;
    if (cascades &&
        (options->venues || options->shape == WM_HEAVY_USER || options->shape == WM_ONE_POINT))
        return wm_fail_usage(error, "--venues, and the shapes heavy-user and one-point, are for "
                                    "checkins");
    if (!cascades && options->shape == WM_LONG_CASCADE)
        return wm_fail_usage(error, "--shape long-cascade is for cascades");
    if (options->users && options->shape == WM_PAIRS && !cascades)
        return wm_fail_usage(error, "--shape pairs sets the number of users; leave out --users");
    if (options->users > options->events && !cascades)
        return wm_fail_usage(error, "--users cannot be more than --events");
    return true;
}

bool wm_sample(const wm_sample_options *options, FILE *log, FILE *links, GError **error) {
    if (!check_options(options, error))
        return false;
    wm_sample_options sized = *options;
    if (options->domain == WM_CASCADES) {
        int32_t for_longest = options->shape == WM_LONG_CASCADE ? MIN(options->events, 200000) : 0;
        sized.users = options->users ?: MAX(options->events / 10, MAX(for_longest, 20));
        wm_sample_cascades(&sized, log, links);
    } else {
        sized.users = options->shape == WM_PAIRS ? (options->events + 1) / 2
                                                 : options->users ?: MAX(options->events / 50, 4);
        sized.venues = options->venues ?: MAX(options->events / 10, 20);
        wm_sample_checkins(&sized, log, links);
    }
    return true;
}
