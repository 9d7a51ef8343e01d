#include "data/segment/batch.h"

#include "data/segment/fields.h"

#include <inttypes.h>
#include <stdio.h>

enum { ACTOR, ITEM, TRIP, PARENT, CATEGORY, NAME_KINDS };
enum { CACHE_LINE = 64 };

typedef struct {
    wm_written_time time;
    wm_position position;
    int16_t offset;
    uint8_t split;
} event_values;

typedef struct {
    wm_loading *loading;
    int name_column[NAME_KINDS];
    WM_VECTOR(wm_keyed_name) names[NAME_KINDS];
    WM_VECTOR(event_values) values;
    WM_VECTOR(int32_t) cascade_lengths; /* in the cascade-lines layout */
    struct {
        int64_t line; /* 0 if none */
        wm_cell cell;
    } example[WM_TIME_FORMS];
    char apart_from_other_threads[CACHE_LINE];
} batch;

static void clear_batch(void *context) {
    batch *block = context;
    for (int kind = 0; kind < NAME_KINDS; kind++)
        block->names[kind].count = 0;
    block->values.count = block->cascade_lengths.count = 0;
    memset(block->example, 0, sizeof block->example);
}

static void keep_example(batch *block, wm_time_form form, int64_t line, wm_cell cell) {
    if (block->example[form].line)
        return;
    block->example[form].line = line;
    block->example[form].cell = cell;
}

static const char *take_row(void *context, const wm_table_row *row, int *column) {
    batch *block = context;
    wm_loading *loading = block->loading;
    const wm_columns *columns = &loading->columns;
    const int *at = columns->at;
    wm_keyed_name names[NAME_KINDS];
    event_values values = {.offset = WM_EMPTY_OFFSET, .split = (uint8_t)loading->split};
    const char *problem = NULL;
    if (columns->blank_user >= 0 && row->cells[columns->blank_user].length) {
        *column = columns->blank_user;
        return "is a user, but the first rows have none; --columns user=none ignores the column";
    }
    for (int kind = 0; !problem && kind < NAME_KINDS; kind++)
        problem = wm_field_name(row, block->name_column[kind], kind <= TRIP, &names[kind], column);
    if (!problem && at[WM_ROLE_TIME] >= 0)
        problem = wm_field_time(row, columns, &loading->plan->time_format, &values.time, column);
    if (problem || (problem = wm_field_position(row, columns, &values.position, column)) ||
        (problem =
             wm_field_offset(row, at[WM_ROLE_OFFSET], &loading->times, &values.offset, column)) ||
        (problem = wm_field_split(row, at[WM_ROLE_SPLIT], &values.split, column)))
        return problem;

    for (int kind = 0; kind < NAME_KINDS; kind++)
        if (block->name_column[kind] >= 0)
            wm_push(&block->names[kind], names[kind]);
    wm_push(&block->values, values);
    if (at[WM_ROLE_TIME] >= 0)
        keep_example(block, values.time.form, row->line,
                     row->cells[at[at[WM_ROLE_DATE] < 0 ? WM_ROLE_TIME : WM_ROLE_DATE]]);
    return NULL;
}

static const char *take_repost(batch *block, wm_cell pair) {
    const char *comma = memrchr(pair.at, ',', pair.length);
    if (!comma || comma == pair.at)
        return "is not a pair of the form user,time";
    wm_keyed_name user;
    event_values values = {.offset = WM_EMPTY_OFFSET, .split = (uint8_t)block->loading->split};
    wm_cell time = {comma + 1, pair.at + pair.length - comma - 1};
    const char *problem =
        wm_name_key((wm_cell){pair.at, comma - pair.at}, &user)
            ?: wm_time_scan(time, &block->loading->plan->time_format, &values.time);
    if (!problem) {
        wm_push(&block->names[ITEM], user);
        wm_push(&block->values, values);
    }
    return problem;
}

static const char *take_cascade_line(void *context, const wm_table_row *row, int *column) {
    batch *block = context;
    size_t first = block->values.count;
    for (*column = 0; *column < row->count; ++*column) {
        const char *problem = take_repost(block, row->cells[*column]);
        if (problem) {
            block->values.count = block->names[ITEM].count = first;
            return problem;
        }
    }
    for (int i = 0; i < row->count; i++)
        keep_example(block, block->values.at[first + i].time.form, row->line, row->cells[i]);
    wm_push(&block->cascade_lengths, row->count);
    return NULL;
}

/* Makes room for the batch in a column that it or an earlier table has, and returns that room.
 * Events of tables without the column get all bits set, which means unknown. */
static void *extend(void *column_pointer, size_t size, bool present, const batch *block) {
    void *column;
    memcpy(&column, column_pointer, sizeof column);
    if (!column && !present)
        return NULL;
    size_t old = block->loading->events->count, added = block->values.count;
    bool is_new = !column;
    /* In doubling steps, for allocators that copy. Untouched pages cost nothing. */
    size_t capacity = (size_t)1 << g_bit_storage(old + added);
    if (is_new || capacity > (size_t)1 << g_bit_storage(old))
        column = wm_resize(column, capacity, size);
    memset((char *)column + (is_new ? 0 : old * size), 0xff,
           (is_new ? old : !present * added) * size);
    memcpy(column_pointer, &column, sizeof column);
    return present ? (char *)column + old * size : NULL;
}

#define EXTEND(column, present) extend(&(column), sizeof *(column), present, block)

static void collect_names(const batch *block) {
    wm_events *events = block->loading->events;
    int32_t **columns[] = {&events->actor, &events->item, &events->trip, &events->parent,
                           &events->category};
    wm_vocabulary *vocabularies[] = {&events->actors, &events->items, &events->trips,
                                     &events->items, &events->categories};
    for (int kind = 0; kind < NAME_KINDS; kind++) {
        size_t count = block->names[kind].count;
        wm_vocabulary_add(vocabularies[kind], block->names[kind].at, count,
                          EXTEND(*columns[kind], count > 0));
    }
}

/* Each line's cascade is named by its number. */
static void name_cascades(const batch *block) {
    wm_events *events = block->loading->events;
    int32_t *actor = events->actor ? events->actor + events->count : EXTEND(events->actor, true);
    for (size_t i = 0; i < block->cascade_lengths.count; i++) {
        char text[24];
        snprintf(text, sizeof text, "%" PRId64, ++block->loading->cascades);
        int32_t number = wm_vocabulary_add_text(&events->actors, text);
        for (int32_t e = 0; e < block->cascade_lengths.at[i]; e++)
            *actor++ = number;
    }
}

static void collect_times(const batch *block, const wm_table *table) {
    wm_events *events = block->loading->events;
    wm_time_column *times = &block->loading->times;
    double *time = EXTEND(events->time, true);
    int16_t *offset = EXTEND(events->offset, true), *own_offset = EXTEND(times->own_offset, true);
    uint8_t *form = EXTEND(times->form, true);
    int16_t assumed = times->zoneless_is_utc ? 0 : WM_NO_OFFSET;
    int64_t zoneless = 0;
    for (size_t i = 0; i < block->values.count; i++) {
        wm_written_time written = block->values.at[i].time;
        time[i] = written.value;
        form[i] = written.form;
        offset[i] = block->values.at[i].offset;
        own_offset[i] = (int16_t)(written.offset == WM_NO_OFFSET ? assumed : written.offset);
        zoneless += written.offset == WM_NO_OFFSET && written.form < WM_TIME_EPOCH;
    }
    times->zoneless += zoneless;
    for (int i = 0; i < WM_TIME_FORMS; i++)
        if (block->example[i].line && !times->example[i]) {
            g_autofree char *shown = wm_cell_show(block->example[i].cell);
            times->example[i] = g_strdup_printf("%s (%s, line %" PRId64 ")", shown, table->name,
                                                table->lines + block->example[i].line);
        }
}

static bool collect_batch(void *context, const wm_table *table, GError **error) {
    const batch *block = context;
    const int *at = block->loading->columns.at;
    wm_events *events = block->loading->events;
    size_t count = block->values.count;
    if (!count)
        return true;
    if (events->count + count > WM_EVENT_LIMIT)
        return wm_fail(error, "there are more events than the limit of %d", WM_EVENT_LIMIT);
    collect_names(block);
    if (block->cascade_lengths.count)
        name_cascades(block);
    if (at[WM_ROLE_TIME] >= 0)
        collect_times(block, table);
    wm_position *position = EXTEND(events->position, at[WM_ROLE_LAT] >= 0);
    for (size_t i = 0; position && i < count; i++)
        position[i] = block->values.at[i].position;
    uint8_t *split = EXTEND(events->split, at[WM_ROLE_SPLIT] >= 0 || block->loading->split >= 0);
    for (size_t i = 0; split && i < count; i++)
        split[i] = block->values.at[i].split;
    events->count += (int32_t)count;
    return true;
}

static batch empty_batch(wm_loading *loading) {
    const int *at = loading->columns.at;
    bool cascades = loading->events->domain == WM_CASCADES;
    wm_role_number actor = cascades                     ? WM_ROLE_CASCADE
                           : loading->events->anonymous ? WM_ROLE_TRIP
                                                        : WM_ROLE_USER;
    return (batch){loading,
                   {at[actor], at[cascades ? WM_ROLE_USER : WM_ROLE_VENUE], at[WM_ROLE_TRIP],
                    at[WM_ROLE_PARENT], at[WM_ROLE_CATEGORY]}};
}

bool wm_load_batches(wm_loading *loading, wm_table *table, GError **error) {
    batch batches[WM_MOST_READERS];
    for (int i = 0; i < WM_MOST_READERS; i++)
        batches[i] = empty_batch(loading);
    wm_batching batching = {batches, sizeof *batches, clear_batch,
                            table->format.shape == WM_RAGGED ? take_cascade_line : take_row,
                            collect_batch};
    bool read = wm_table_read(table, &batching, error);
    for (int i = 0; i < WM_MOST_READERS; i++) {
        for (int kind = 0; kind < NAME_KINDS; kind++)
            free(batches[i].names[kind].at);
        free(batches[i].values.at);
        free(batches[i].cascade_lengths.at);
    }
    return read;
}
