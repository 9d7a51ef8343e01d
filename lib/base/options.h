/* Options. One table, ended by {0}, describes the fields of a struct. From it come the parsing, the
 * defaults, the help text, and the record of the options in a section. */
#pragma once

#include "base/error.h"
#include "base/settings.h"

#include <stddef.h>
#include <stdint.h>

typedef struct {
    int32_t count, at[16];
} wm_ints;

typedef struct {
    int32_t count;
    const char *const *at;
} wm_texts;

/* With the type of the field that each fills. */
typedef enum {
    WM_FLAG,     /* bool */
    WM_INT,      /* int32_t */
    WM_INTS,     /* wm_ints, from "1,5,10" */
    WM_REAL,     /* double */
    WM_DURATION, /* double, seconds, from "90s", "30m", "6h", "2d" or "1w" */
    WM_DISTANCE, /* double, metres, from "500m", "2km" or "1mi" */
    WM_TEXT,     /* const char *, borrowed from the settings */
    WM_TEXTS,    /* wm_texts, borrowed likewise; the option may be repeated */
    WM_CHOICE,   /* int or an enum: the position of the word among `values` */
    WM_SUBSET,   /* unsigned: a bit for each word of `values` in a list with commas */
} wm_option_kind;

typedef struct {
    const char *name;
    wm_option_kind kind;
    size_t offset;
    const char *preset; /* the default as a user would type it; with none, 0 (a choice: -1) */
    const char *help;
    double least, most; /* the range of a number; `most` left 0 means no bound but the type's */
    const char *values; /* "a|b|c" for a choice or subset; otherwise the placeholder in the help */
    char letter;
    bool unrecorded; /* a path, or no effect on the result */
} wm_option;

/* Fills `target` from the settings and the presets. Other settings are ignored. */
bool wm_options_apply(const wm_option *table, const wm_settings *given, void *target,
                      GError **error);

/* Adds the value in force of each recorded option. */
void wm_options_record(const wm_option *table, const wm_settings *given, wm_settings *record);

const wm_option *wm_options_find(const wm_option *table, const char *name);

/* The word's position among `values` such as "a|b|c", or -1. */
int wm_option_word(const char *values, const char *word);

/* Appends each option's help, with its type, range and default. */
void wm_options_describe(const wm_option *table, GString *help);
