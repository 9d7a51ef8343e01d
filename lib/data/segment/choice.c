#include "data/segment/choice.h"

bool wm_choice_assign(wm_choice *choice, const char *list, GError **error) {
    g_auto(GStrv) assignments = g_strsplit(list, ",", -1);
    for (char **assignment = assignments; *assignment; assignment++) {
        g_auto(GStrv) sides = g_strsplit(*assignment, "=", 2);
        bool sound = g_strv_length(sides) == 2 && *g_strstrip(sides[1]);
        int role = 0;
        while (sound && role < WM_ROLES &&
               !g_str_equal(g_strstrip(sides[0]), WM_ROLE_LIST[role].name))
            role++;
        if (!sound || role == WM_ROLES)
            return wm_fail_usage(error,
                                 "%s takes ROLE=HEADING, ROLE=NUMBER or ROLE=none, not '%s'; the "
                                 "roles are user, venue, time, date, offset, lat, lon, category, "
                                 "trip, split, cascade and parent",
                                 choice->option, *assignment);
        g_free(choice->given[role]);
        choice->given[role] = g_strdup(sides[1]);
    }
    return true;
}

static bool is_column_number(const char *text, guint64 *number) {
    return g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT, number, NULL);
}

/* The assigned headings help to tell the header from a title. */
static bool open_table(wm_choice *choice, const char *path, wm_table_format format,
                       GError **error) {
    g_autoptr(GString) headings = g_string_new(NULL);
    for (int role = 0; role < WM_ROLES; role++) {
        guint64 number;
        if (!choice->given[role] || is_column_number(choice->given[role], &number))
            continue;
        g_autofree char *key = wm_heading_key(choice->given[role]);
        g_string_append_printf(headings, "%s ", key);
    }
    wm_role roles[WM_ROLES + 2] = {[WM_ROLES] = {"assigned", headings->str}};
    memcpy(roles, format.roles, WM_ROLES * sizeof *roles);
    format.roles = roles;
    choice->table = wm_table_open(path, &format, error);
    return choice->table != NULL;
}

static wm_column_fit find_heading(const wm_table *table, const char *heading) {
    wm_column_fit exact = {-1, -1};
    for (int column = 0; table->headings && column < table->width; column++)
        if (g_str_equal(table->headings[column], heading))
            *(exact.column < 0 ? &exact.column : &exact.rival) = column;
    g_autofree char *key = wm_heading_key(heading);
    return exact.column >= 0 ? exact : wm_table_find(table, &(wm_role){heading, key});
}

static bool fit_assigned(wm_choice *choice, wm_role_number role, GError **error) {
    const char *given = choice->given[role];
    wm_column_fit *fit = &choice->fit[role];
    guint64 number;
    if (g_str_equal(given, "none"))
        return true;
    if (!is_column_number(given, &number))
        *fit = find_heading(choice->table, given);
    else if (number <= (guint64)choice->table->width)
        fit->column = (int)number - 1;
    fit->tier = -1;
    return fit->column >= 0 ||
           wm_table_ask(choice->table, error, "there is no column '%s' to be the %s; mend %s",
                        given, WM_ROLE_LIST[role].name,
                        choice->by_layout ? "--layout" : choice->option);
}

/* Among the columns that the user left free. */
static void fit_by_headings(wm_choice *choice, const wm_role *roles) {
    wm_table free_columns = *choice->table;
    g_autofree char **headings = wm_copy(free_columns.headings, free_columns.width, sizeof(char *));
    free_columns.headings = headings;
    for (int role = 0; role < WM_ROLES; role++)
        if (wm_choice_has(choice, role))
            headings[choice->fit[role].column] = "";
    for (int role = 0; role < WM_ROLES; role++)
        if (!choice->given[role])
            choice->fit[role] = wm_table_find(&free_columns, &roles[role]);
}

bool wm_choice_open(wm_choice *choice, const char *path, wm_table_format format, bool by_headings,
                    GError **error) {
    if (!open_table(choice, path, format, error))
        return false;
    for (int role = 0; role < WM_ROLES; role++) {
        wm_choice_drop(choice, role);
        if (choice->given[role] && !fit_assigned(choice, role, error))
            return false;
    }
    if (by_headings && choice->table->headings)
        fit_by_headings(choice, format.roles);
    return true;
}

bool wm_choice_need(const wm_choice *choice, wm_role_number role, GError **error) {
    const char *name = WM_ROLE_LIST[role].name;
    return wm_choice_has(choice, role) ||
           wm_table_ask(choice->table, error, "no column is known to be the %s; give %s %s=NUMBER",
                        name, choice->option, name);
}

wm_table *wm_choice_finish(wm_choice *choice, wm_columns *columns, GError **error) {
    for (int role = 0; role < WM_ROLES; role++) {
        const char *name = WM_ROLE_LIST[role].name;
        wm_column_fit fit = choice->fit[role];
        columns->at[role] = fit.column;
        if (fit.rival >= 0) {
            wm_table_ask(choice->table, error,
                         "columns %d and %d could each be the %s; choose with %s %s=NUMBER",
                         fit.column + 1, fit.rival + 1, name, choice->option, name);
            return NULL;
        }
    }
    return g_steal_pointer(&choice->table);
}

void wm_choice_clear(wm_choice *choice) {
    for (int role = 0; role < WM_ROLES; role++)
        g_free(choice->given[role]);
    wm_table_free(choice->table);
}
