/* A table of friendships, or of who follows whom. It is read before the filters, which may drop
 * some of its users, and connected after them. */
#pragma once

#include "data/segment/events.h"
#include "data/segment/plan.h"

/* Empty when zeroed. */
typedef struct {
    char *source; /* the table's name; NULL if the options name none */
    bool mutual;
    wm_vocabulary users;        /* sorted */
    WM_VECTOR(int32_t) ends[2]; /* each link's follower, and whom they follow */
    bool may_have_header;       /* no row was recognised as one, so the first link may be */
} wm_links;

/* Does nothing without --friends and --follows. `known` are the events' users. */
bool wm_links_read(const wm_plan *plan, wm_names known, wm_links *links, GError **error);

/* For cascades: makes items of the linked users who have no event. Otherwise a follower with no
 * training event would be an item only if they post later, which would leak the label. */
bool wm_links_add_users(const wm_links *links, wm_events *events, GError **error);

/* Row u lists those whom u follows. It renumbers the ends, so call it once. The caller clears the
 * result. */
wm_sparse wm_links_connect(wm_links *links, wm_names users);

void wm_links_clear(wm_links *links);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(wm_links, wm_links_clear)
