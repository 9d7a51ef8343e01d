/* Roles on their way to columns: those that the user assigned, then those that headings suggest. */
#pragma once

#include "data/segment/columns.h"

typedef struct {
    const char *option;    /* "--columns" */
    bool by_layout;        /* --layout made the assignments */
    char *given[WM_ROLES]; /* a heading, a number or "none"; NULL if not assigned */
    wm_table *table;
    wm_column_fit fit[WM_ROLES]; /* the tier of an assigned column is -1 */
} wm_choice;

/* Adds assignments such as "user=UserId,venue=3". */
bool wm_choice_assign(wm_choice *choice, const char *list, GError **error);

/* Opens the table and fits every role. `format.roles` is a list like WM_ROLE_LIST. */
bool wm_choice_open(wm_choice *choice, const char *path, wm_table_format format, bool by_headings,
                    GError **error);

static inline bool wm_choice_has(const wm_choice *choice, wm_role_number role) {
    return choice->fit[role].column >= 0;
}

static inline void wm_choice_drop(wm_choice *choice, wm_role_number role) {
    choice->fit[role] = (wm_column_fit){-1, -1};
}

/* Fails, asking for the column, unless the role has one. */
bool wm_choice_need(const wm_choice *choice, wm_role_number role, GError **error);

/* Fails if two columns fit a role equally. Otherwise hands over the table. */
wm_table *wm_choice_finish(wm_choice *choice, wm_columns *columns, GError **error);

void wm_choice_clear(wm_choice *choice);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(wm_choice, wm_choice_clear)
