#include "base/progress.h"

#include <stdio.h>
#include <unistd.h>

enum { BAR_WIDTH = 30 };
static const double BAR_SECONDS = 0.25, LOG_SECONDS = 30;

static const char *tool_name;
static bool on_terminal, bar_showing, muted;
static double next_showing; /* 0 between activities */

void wm_notes_enable(const char *tool) {
    tool_name = tool;
    on_terminal = isatty(STDERR_FILENO);
}

void wm_notes_mute(bool mute) {
    muted = mute;
}

void wm_progress_clear(void) {
    if (bar_showing)
        fputs("\r\033[K", stderr);
    bar_showing = false;
}

void wm_note(const char *format, ...) {
    if (!tool_name || muted)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    wm_progress_clear();
    fprintf(stderr, "%s: %s\n", tool_name, message);
}

static void draw_bar(const char *activity, double share) {
    char bar[BAR_WIDTH + 1] = "";
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i < share * BAR_WIDTH ? '#' : '.';
    fprintf(stderr, "\r%s: %s [%s] %.0f%%\033[K", tool_name, activity, bar, 100 * share);
    bar_showing = true;
}

void wm_progress(const char *activity, int64_t done, int64_t total) {
    if (!tool_name)
        return;
    if (done >= total) {
        wm_progress_clear();
        next_showing = 0;
        return;
    }
    double now = wm_seconds(), share = (double)done / (double)total;
    if (now < next_showing)
        return;
    if (next_showing && on_terminal)
        draw_bar(activity, share);
    else if (next_showing)
        wm_note("%s: %.0f%%", activity, 100 * share);
    next_showing = now + (on_terminal ? BAR_SECONDS : LOG_SECONDS);
}
