/* Numbers names as they arrive, and afterwards puts them in order. */
#pragma once

#include "base/memory.h"
#include "base/names.h"
#include "data/cell.h"

enum { WM_NAME_LIMIT = 4096, WM_VOCABULARY_LIMIT = 2000000000 }; /* in bytes: one, and all */

typedef struct {
    uint64_t key;
    uint32_t offset;
    int32_t number;
} wm_name_slot;

/* Empty when zeroed. */
typedef struct {
    wm_names names; /* `at` is set once they are sorted */
    WM_VECTOR(char) text;
    wm_name_slot *slots;
    size_t slot_count;
    bool overflowed; /* names past the limit were numbered 0 */
} wm_vocabulary;

/* A name with its hash, which any thread can work out. */
typedef struct {
    const char *at;
    uint64_t key;
    uint32_t length;
} wm_keyed_name;

/* Returns NULL, or why the cell cannot be a name. */
const char *wm_name_key(wm_cell cell, wm_keyed_name *name);

/* Sets each name's number, or -1 for an empty one. */
void wm_vocabulary_add(wm_vocabulary *vocabulary, const wm_keyed_name *names, size_t count,
                       int32_t *numbers);

/* For a name of our own making. Returns its number. */
int32_t wm_vocabulary_add_text(wm_vocabulary *vocabulary, const char *text);

/* Ends the adding. Returns each name's new number by its old; the caller frees that. */
int32_t *wm_vocabulary_sort(wm_vocabulary *vocabulary);

/* Drops the sorted names that are not `kept`. Returns as above, with -1 for those. */
int32_t *wm_vocabulary_keep(wm_vocabulary *vocabulary, const bool *kept);

/* The same, keeping the names that one of `numbers` is. */
int32_t *wm_vocabulary_keep_used(wm_vocabulary *vocabulary, const int32_t *numbers, size_t count);

/* Replaces each number that is not negative with its new one. `numbers` may be NULL. */
void wm_renumber(int32_t *numbers, size_t count, const int32_t *new_number);

void wm_vocabulary_clear(wm_vocabulary *vocabulary);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(wm_vocabulary, wm_vocabulary_clear)
