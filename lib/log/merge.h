/* Makes one log of a table and a model's stored events. The table wins for each actor of whom it
 * has a visible event, and for the links if it has any. */
#pragma once

#include "log/log.h"
#include "log/stored.h"
#include "log/visibility.h"

/* Owns all but the table. */
typedef struct {
    const wm_dataset *table; /* aligned to the model */
    wm_scope scope;          /* frozen, if it has moments and the log has no times */
    bool timed;              /* both sides have times */
    wm_log *log;
    /* [table's actors] each one's number in the log, which is its `known_actor` if it has one */
    int32_t *actor_of;
    /* [table's actors] for `next`, its events in the table, as far as any query needs them; for
     * `set`, the visible ones */
    wm_history *histories;
    int32_t known_actors; /* those from this number on have no `known_actor`, and are not stored */
    wm_event *private_events; /* of the histories that the log does not hold */
} wm_merged_log;

wm_merged_log wm_merge_log(const wm_stored_events *stored, const wm_dataset *table, wm_scope scope);
void wm_merged_log_clear(wm_merged_log *merged);

/* A table's event as the log would hold it, but for what wm_number_visits sets. */
static inline wm_event wm_merged_event(const wm_merged_log *merged, int32_t event) {
    const wm_dataset *table = merged->table;
    bool timed = merged->timed;
    wm_event made =
        wm_event_new(table->item[event], table->sequence[event], timed ? table->time[event] : 0,
                     (int16_t)(timed ? table->offset[event] : 0));
    made.parent = table->parent ? table->parent[event] : -1;
    return made;
}
