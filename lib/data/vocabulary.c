/* An open-addressed hash table. A name of up to eight bytes is its own key, so most look-ups touch
 * one cache line, and that is fetched ahead. */
#include "data/vocabulary.h"

#include "base/random.h"
#include "base/sort.h"
#include "base/threads.h"

#include <xxhash.h>

enum { KEY_BYTES = sizeof(uint64_t), FIRST_SLOTS = 256, LOOK_AHEAD = 16 };

const char *wm_name_key(wm_cell cell, wm_keyed_name *name) {
    *name = (wm_keyed_name){cell.at, 0, (uint32_t)cell.length};
    bool has_nul = false;
    if (cell.length <= KEY_BYTES) {
        uint64_t key = 0;
        for (size_t i = 0; i < cell.length; i++) {
            key = key << 8 | (unsigned char)cell.at[i];
            has_nul |= !cell.at[i];
        }
        name->key = key;
    } else if (cell.length <= WM_NAME_LIMIT) {
        /* No short name ends in a zero byte, and 0 marks an empty slot. */
        name->key = (XXH3_64bits(cell.at, cell.length) | 1) << 8;
        has_nul = memchr(cell.at, '\0', cell.length) != NULL;
    } else {
        return "is longer than the limit of 4096 bytes for an id or a category";
    }
    return has_nul ? "holds a NUL byte" : NULL;
}

static wm_name_slot *home_slot(const wm_vocabulary *vocabulary, uint64_t key) {
    return &vocabulary->slots[wm_mix(key) & (vocabulary->slot_count - 1)];
}

static wm_name_slot *next_slot(const wm_vocabulary *vocabulary, const wm_name_slot *slot) {
    return &vocabulary->slots[(slot + 1 - vocabulary->slots) & (vocabulary->slot_count - 1)];
}

static void grow(wm_vocabulary *vocabulary) {
    g_autofree wm_name_slot *old = vocabulary->slots;
    size_t old_count = vocabulary->slot_count;
    vocabulary->slot_count = MAX(FIRST_SLOTS, 2 * old_count);
    vocabulary->slots = wm_new(wm_name_slot, vocabulary->slot_count);
    for (size_t i = 0; i < old_count; i++) {
        if (!old[i].key)
            continue;
        wm_name_slot *slot = home_slot(vocabulary, old[i].key);
        while (slot->key)
            slot = next_slot(vocabulary, slot);
        *slot = old[i];
    }
}

static bool holds(const wm_vocabulary *vocabulary, const wm_name_slot *slot, wm_keyed_name name) {
    const char *text = vocabulary->text.at + slot->offset;
    return slot->key == name.key && (name.length <= KEY_BYTES ||
                                     (!strncmp(text, name.at, name.length) && !text[name.length]));
}

static int32_t number_of(wm_vocabulary *vocabulary, wm_keyed_name name) {
    wm_name_slot *slot = home_slot(vocabulary, name.key);
    for (; slot->key; slot = next_slot(vocabulary, slot))
        if (holds(vocabulary, slot, name))
            return slot->number;
    size_t offset = vocabulary->text.count;
    if (offset + name.length >= WM_VOCABULARY_LIMIT) {
        vocabulary->overflowed = true;
        return 0;
    }
    wm_reserve(&vocabulary->text, offset + name.length + 1);
    *(char *)mempcpy(vocabulary->text.at + offset, name.at, name.length) = '\0';
    vocabulary->text.count += name.length + 1;
    *slot = (wm_name_slot){name.key, (uint32_t)offset, vocabulary->names.count};
    return vocabulary->names.count++;
}

void wm_vocabulary_add(wm_vocabulary *vocabulary, const wm_keyed_name *names, size_t count,
                       int32_t *numbers) {
    for (size_t i = 0; i < count; i++) {
        if (2 * (size_t)vocabulary->names.count >= vocabulary->slot_count)
            grow(vocabulary);
        if (i + LOOK_AHEAD < count) {
            __builtin_prefetch(home_slot(vocabulary, names[i + LOOK_AHEAD].key));
            const wm_keyed_name *nearer = &names[i + LOOK_AHEAD / 2];
            if (nearer->length > KEY_BYTES && vocabulary->text.at)
                __builtin_prefetch(vocabulary->text.at +
                                   home_slot(vocabulary, nearer->key)->offset);
        }
        numbers[i] = names[i].length ? number_of(vocabulary, names[i]) : -1;
    }
}

int32_t wm_vocabulary_add_text(wm_vocabulary *vocabulary, const char *text) {
    wm_keyed_name name;
    int32_t number;
    wm_name_key(wm_cell_of(text), &name);
    wm_vocabulary_add(vocabulary, &name, 1, &number);
    return number;
}

/* Sorts names that agree in their first `depth` bytes, by eight more at a time. */
static void sort_names(const char *const *names, int32_t *order, uint64_t *keys, size_t count,
                       size_t depth) {
    for (size_t i = 0; i < count; i++) {
        const char *text = names[order[i]] + depth;
        keys[i] = 0;
        for (int byte = 0; byte < KEY_BYTES; byte++, text += *text != '\0')
            keys[i] = keys[i] << 8 | (unsigned char)*text;
    }
    wm_sort_keys(keys, order, count);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && keys[end] == keys[start])
            end++;
        if (end - start > 1)
            sort_names(names, order + start, keys + start, end - start, depth + KEY_BYTES);
    }
}

int32_t *wm_vocabulary_sort(wm_vocabulary *vocabulary) {
    g_clear_pointer(&vocabulary->slots, free);
    int32_t count = vocabulary->names.count;
    g_autofree const char **unsorted = wm_new(const char *, count);
    g_autofree int32_t *order = wm_new(int32_t, count);
    g_autofree uint64_t *keys = wm_new(uint64_t, count);
    const char *text = vocabulary->text.at;
    for (int32_t i = 0; i < count; i++, text += strlen(text) + 1) {
        unsorted[i] = text;
        order[i] = i;
    }
    sort_names(unsorted, order, keys, count, 0);
    const char **sorted = wm_new(const char *, count);
    int32_t *new_number = wm_new(int32_t, count);
    for (int32_t i = 0; i < count; i++) {
        sorted[i] = unsorted[order[i]];
        new_number[order[i]] = i;
    }
    vocabulary->names.at = sorted;
    return new_number;
}

int32_t *wm_vocabulary_keep(wm_vocabulary *vocabulary, const bool *kept) {
    const char **names = (const char **)vocabulary->names.at;
    int32_t *new_number = wm_new(int32_t, vocabulary->names.count), count = 0;
    for (int32_t i = 0; i < vocabulary->names.count; i++) {
        new_number[i] = kept[i] ? count : -1;
        if (kept[i])
            names[count++] = names[i];
    }
    vocabulary->names.count = count;
    return new_number;
}

int32_t *wm_vocabulary_keep_used(wm_vocabulary *vocabulary, const int32_t *numbers, size_t count) {
    g_autofree bool *used = wm_new(bool, vocabulary->names.count);
    for (size_t i = 0; i < count; i++)
        if (numbers[i] >= 0)
            used[numbers[i]] = true;
    return wm_vocabulary_keep(vocabulary, used);
}

void wm_renumber(int32_t *numbers, size_t count, const int32_t *new_number) {
    if (!numbers)
        return;
    WM_SHARED_FOR (i, count)
        numbers[i] = numbers[i] < 0 ? -1 : new_number[numbers[i]];
}

void wm_vocabulary_clear(wm_vocabulary *vocabulary) {
    free((void *)vocabulary->names.at);
    free(vocabulary->text.at);
    free(vocabulary->slots);
    *vocabulary = (wm_vocabulary){0};
}
