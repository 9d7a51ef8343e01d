#include "base/options.h"

#include <math.h>

enum { HELP_INDENT = 28, HELP_WIDTH = 100 };

typedef struct {
    const char *suffix;
    double factor;
} unit;

static const unit NO_UNIT[] = {{"", 1}, {0}};
static const unit TIME_UNITS[] = {{"s", 1},     {"m", 60},     {"min", 60}, {"h", 3600},
                                  {"d", 86400}, {"w", 604800}, {0}};
static const unit LENGTH_UNITS[] = {{"m", 1}, {"km", 1000}, {"mi", 1609.344}, {0}};

static const struct {
    const char *placeholder, *expected;
    const unit *units;
    const char *base_unit;
} KINDS[WM_SUBSET + 1] = {
    [WM_INT] = {"N", "a whole number", NO_UNIT, ""},
    [WM_INTS] = {"N,...", "up to 16 whole numbers with commas between", NO_UNIT, ""},
    [WM_REAL] = {"X", "a number", NO_UNIT, ""},
    [WM_DURATION] = {"DURATION", "a duration with its unit (s, m, h, d or w)", TIME_UNITS, "s"},
    [WM_DISTANCE] = {"DISTANCE", "a distance with its unit (m, km or mi)", LENGTH_UNITS, "m"},
    [WM_TEXT] = {"TEXT"},
    [WM_TEXTS] = {"TEXT"},
};

static char *describe_range(const wm_option *option) {
    const char *suffix = KINDS[option->kind].base_unit;
    if (option->most)
        return g_strdup_printf("%.10g%s to %.10g%s", option->least, suffix, option->most, suffix);
    return g_strdup_printf("at least %.10g%s", option->least, suffix);
}

static bool parse_number(const wm_option *option, const char *text, double *value) {
    bool whole = option->kind == WM_INT || option->kind == WM_INTS;
    char *suffix;
    double number = g_ascii_strtod(text, &suffix);
    double most = option->most ? option->most : whole ? INT32_MAX : G_MAXFLOAT;
    for (const unit *u = KINDS[option->kind].units; suffix != text && u->suffix; u++)
        if (g_str_equal(suffix, u->suffix)) {
            *value = number * u->factor;
            return *value >= option->least && *value <= most && (!whole || number == floor(number));
        }
    return false;
}

static bool parse_ints(const wm_option *option, const char *text, wm_ints *list) {
    g_auto(GStrv) parts = g_strsplit(text, ",", -1);
    *list = (wm_ints){0};
    for (char **part = parts; *part; part++) {
        double value;
        if (list->count == G_N_ELEMENTS(list->at) || !parse_number(option, *part, &value))
            return false;
        list->at[list->count++] = (int32_t)value;
    }
    return list->count > 0;
}

int wm_option_word(const char *values, const char *word) {
    g_auto(GStrv) words = g_strsplit(values, "|", -1);
    for (int i = 0; words[i]; i++)
        if (g_str_equal(words[i], word))
            return i;
    return -1;
}

static bool parse_subset(const char *values, const char *text, unsigned *bits) {
    g_auto(GStrv) parts = g_strsplit(text, ",", -1);
    *bits = 0;
    for (char **part = parts; *part; part++) {
        int position = wm_option_word(values, *part);
        if (position < 0)
            return false;
        *bits |= 1U << position;
    }
    return *bits != 0;
}

static bool parse_value(const wm_option *option, const char *text, void *field) {
    double number;
    switch (option->kind) {
    case WM_FLAG:
        *(bool *)field = g_str_equal(text, "yes");
        return true;
    case WM_INT:
        if (!parse_number(option, text, &number))
            return false;
        *(int32_t *)field = (int32_t)number;
        return true;
    case WM_INTS:
        return parse_ints(option, text, field);
    case WM_TEXT:
        *(const char **)field = text;
        return true;
    case WM_CHOICE:
        *(int *)field = wm_option_word(option->values, text);
        return *(int *)field >= 0;
    case WM_SUBSET:
        return parse_subset(option->values, text, field);
    default:
        return parse_number(option, text, field);
    }
}

static bool refuse_value(const wm_option *option, const char *text, GError **error) {
    if (option->kind == WM_CHOICE || option->kind == WM_SUBSET)
        return wm_fail_usage(error, "--%s takes %s of %s, not '%s'", option->name,
                             option->kind == WM_CHOICE ? "one" : "a list with commas",
                             option->values, text);
    g_autofree char *range = describe_range(option);
    return wm_fail_usage(error, "--%s takes %s, %s, not '%s'", option->name,
                         KINDS[option->kind].expected, range, text);
}

bool wm_options_apply(const wm_option *table, const wm_settings *given, void *target,
                      GError **error) {
    for (const wm_option *option = table; option->name; option++) {
        void *field = (char *)target + option->offset;
        const wm_setting *setting = wm_settings_find(given, option->name);
        const char *text = setting ? wm_settings_get(given, option->name) : option->preset;
        if (option->kind == WM_TEXTS) {
            if (setting)
                *(wm_texts *)field = (wm_texts){(int32_t)setting->values->len,
                                                (const char *const *)setting->values->pdata};
        } else if (text) {
            if (!parse_value(option, text, field))
                return refuse_value(option, text, error);
        } else if (option->kind == WM_CHOICE) {
            *(int *)field = -1;
        }
    }
    return true;
}

void wm_options_record(const wm_option *table, const wm_settings *given, wm_settings *record) {
    for (const wm_option *option = table; option->name; option++) {
        if (option->unrecorded)
            continue;
        const wm_setting *setting = wm_settings_find(given, option->name);
        if (setting && option->kind == WM_TEXTS)
            for (guint i = 0; i < setting->values->len; i++)
                wm_settings_add(record, option->name, setting->values->pdata[i]);
        else if (setting || option->preset)
            wm_settings_set(record, option->name,
                            setting ? wm_settings_get(given, option->name) : option->preset);
    }
}

const wm_option *wm_options_find(const wm_option *table, const char *name) {
    for (const wm_option *option = table; option->name; option++)
        if (g_str_equal(option->name, name))
            return option;
    return NULL;
}

static void append_wrapped(GString *help, size_t column, const char *text) {
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    for (char **word = words; *word; word++) {
        if ((word == words && column >= HELP_INDENT) || column + strlen(*word) >= HELP_WIDTH) {
            g_string_append_c(help, '\n');
            column = 0;
        }
        size_t gap = column < HELP_INDENT ? HELP_INDENT - column : 1;
        g_string_append_printf(help, "%*s%s", (int)gap, "", *word);
        column += gap + strlen(*word);
    }
    g_string_append_c(help, '\n');
}

void wm_options_describe(const wm_option *table, GString *help) {
    for (const wm_option *option = table; option->name; option++) {
        size_t line_start = help->len;
        g_string_append(help, "  ");
        if (option->letter)
            g_string_append_printf(help, "-%c, ", option->letter);
        g_string_append_printf(help, "--%s", option->name);
        if (option->kind != WM_FLAG)
            g_string_append_printf(
                help, " %s%s", option->values ? option->values : KINDS[option->kind].placeholder,
                option->kind == WM_SUBSET ? ",..." : "");
        g_autoptr(GString) text = g_string_new(option->help);
        if (KINDS[option->kind].units && (option->least || option->most)) {
            g_autofree char *range = describe_range(option);
            g_string_append_printf(text, " [%s]", range);
        }
        if (option->preset)
            g_string_append_printf(text, " (default %s)", option->preset);
        append_wrapped(help, help->len - line_start, text->str);
    }
}
