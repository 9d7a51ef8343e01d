#include "data/table/headings.h"

enum { MOST_COLUMNS_SHOWN = 40 };

char *wm_heading_key(const char *heading) {
    GString *key = g_string_new(NULL);
    for (const char *c = heading; *c && !(key->len && strchr(":([", *c)); c++)
        if (g_ascii_isalnum(*c) || (unsigned char)*c >= 0x80)
            g_string_append_c(key, g_ascii_tolower(*c));
    return g_string_free(key, FALSE);
}

int wm_role_tier(const wm_role *role, const char *key) {
    size_t length = strlen(key);
    int tier = 0;
    for (const char *word = role->headings; length && *word;) {
        size_t word_length = strcspn(word, " |");
        if (word_length == length && !memcmp(word, key, length))
            return tier;
        word += word_length;
        if (*word)
            tier += *word++ == '|';
    }
    return -1;
}

wm_column_fit wm_table_find(const wm_table *table, const wm_role *role) {
    wm_column_fit best = {-1, -1, G_MAXINT};
    for (int column = 0; table->headings && column < table->width; column++) {
        g_autofree char *key = wm_heading_key(table->headings[column]);
        int tier = wm_role_tier(role, key);
        if (tier >= 0 && tier < best.tier)
            best = (wm_column_fit){column, -1, tier};
        else if (tier == best.tier)
            best.rival = column;
    }
    return best;
}

bool wm_table_ask(const wm_table *table, GError **error, const char *format, ...) {
    g_autoptr(GString) text = g_string_new(NULL);
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(text, format, arguments);
    va_end(arguments);
    char **first = table->sample->len ? table->sample->pdata[0] : NULL;
    g_string_append_printf(text, "\n  column  %-26s  %s", "heading", "first value");
    for (int column = 0; column < MIN(table->width, MOST_COLUMNS_SHOWN); column++) {
        g_autofree char *heading =
            wm_cell_show(wm_cell_of(table->headings ? table->headings[column] : ""));
        g_autofree char *value = wm_cell_show(wm_cell_of(first ? first[column] : ""));
        g_string_append_printf(text, "\n  %6d  %-26s  %s", column + 1, heading, value);
    }
    if (table->width > MOST_COLUMNS_SHOWN)
        g_string_append_printf(text, "\n  and %d more", table->width - MOST_COLUMNS_SHOWN);
    return wm_fail(error, "%s: %s", table->name, text->str);
}
