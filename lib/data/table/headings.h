/* Matches headings with roles. */
#pragma once

#include "data/table.h"

/* The tier of the role's headings that holds this key (see wm_heading_key), or -1. */
int wm_role_tier(const wm_role *role, const char *key);
