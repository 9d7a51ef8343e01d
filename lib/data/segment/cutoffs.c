/* Chooses the moments at which validation and the test start, so that each split gets its share of
 * the events. A moment is some event's time, and all events of that time fall on its later side. */
#include "base/progress.h"
#include "base/sort.h"
#include "data/segment/stages.h"

/* The events of one time. */
typedef struct {
    double time;
    int32_t earlier, count; /* how many events come before them, and how many they are */
} tie;

/* Those around the given place in time order. A radix selection, so the times need no copy. */
static tie tie_at(const wm_events *events, int32_t place) {
    enum { DIGIT_BITS = 16, DIGITS = 1 << DIGIT_BITS };
    tie found = {0};
    uint64_t prefix = 0, known_bits = 0;
    for (int shift = 64 - DIGIT_BITS; shift >= 0; shift -= DIGIT_BITS) {
        g_autofree int32_t *count = wm_new(int32_t, DIGITS);
        g_autofree double *example = wm_new(double, DIGITS);
        for (int32_t e = 0; e < events->count; e++) {
            uint64_t key = wm_key_of_real(events->time[e]);
            if ((key & known_bits) == prefix) {
                count[(key >> shift) % DIGITS]++;
                example[(key >> shift) % DIGITS] = events->time[e];
            }
        }
        uint64_t digit = 0;
        while (found.earlier + count[digit] <= place)
            found.earlier += count[digit++];
        found.time = example[digit];
        found.count = count[digit];
        prefix |= digit << shift;
        known_bits |= (uint64_t)(DIGITS - 1) << shift;
    }
    return found;
}

/* The first event's time after the moment, or infinity. */
static double time_after(const wm_events *events, double moment) {
    double first = INFINITY;
    WM_SHARED_FOR (e, events->count, reduction(min : first))
        first = events->time[e] > moment && events->time[e] < first ? events->time[e] : first;
    return first;
}

/* The last event's time before the moment, or minus infinity. */
static double time_before(const wm_events *events, double moment) {
    double last = -INFINITY;
    WM_SHARED_FOR (e, events->count, reduction(max : last))
        last = events->time[e] < moment && events->time[e] > last ? events->time[e] : last;
    return last;
}

/* The moment that comes nearest to having this share of the events before it. */
static double moment_for(const wm_events *events, double share) {
    double wanted = share * events->count + 1e-6;
    tie around = tie_at(events, (int32_t)fmin(wanted, events->count - 1));
    return wanted < around.earlier + around.count / 2.0 ? around.time
                                                        : time_after(events, around.time);
}

/* Each split with a share gets at least one time's events: train first, then test, then valid. */
void wm_choose_cutoffs(const wm_events *events, const double shares[3], double cutoffs[2]) {
    double first = time_after(events, -INFINITY);
    double soonest = shares[WM_TRAIN] > 0 ? time_after(events, first) : first;
    double test = INFINITY;
    if (shares[WM_TEST] > 0) {
        double last = time_before(events, INFINITY);
        double after_valid = shares[WM_VALID] > 0 ? time_after(events, soonest) : soonest;
        test = fmax(moment_for(events, 1 - shares[WM_TEST]), after_valid);
        test = fmax(fmin(test, last), soonest);
    }
    double valid = test;
    if (shares[WM_VALID] > 0)
        valid =
            fmax(fmin(moment_for(events, shares[WM_TRAIN]), time_before(events, test)), soonest);
    cutoffs[0] = valid;
    cutoffs[1] = test;
}

void wm_note_cutoffs(const wm_events *events, const double shares[3], const double cutoffs[2]) {
    int32_t count[3] = {0};
    for (int32_t e = 0; e < events->count; e++)
        count[events->split[e]]++;
    g_autoptr(GString) starts = g_string_new(NULL);
    char text[WM_TIME_TEXT];
    for (int split = WM_VALID; split <= WM_TEST; split++)
        if (count[split])
            g_string_append_printf(starts, "%s%s starts at %s", starts->len ? " and " : "",
                                   wm_split_name(split), wm_time_print(cutoffs[split - 1], text));
    if (starts->len)
        wm_note("cut in time: %s", starts->str);

    const double tolerance = fmax(0.02 * events->count, 2);
    bool missed = false;
    for (int split = WM_TRAIN; split <= WM_TEST; split++)
        missed |= fabs(count[split] - shares[split] * events->count) > tolerance ||
                  (shares[split] > 0 && !count[split]);
    if (missed)
        wm_note("there are too few distinct times for the shares, so they are %.0f,%.0f,%.0f; "
                "--split-by user or random can separate events of one time",
                100.0 * count[WM_TRAIN] / events->count, 100.0 * count[WM_VALID] / events->count,
                100.0 * count[WM_TEST] / events->count);
}
