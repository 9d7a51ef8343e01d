/* A section in memory: a header and named arrays. formats/README.md specifies its bytes.
 *
 * A section owns all its arrays. Datasets, graphs, embeddings and models are views that borrow
 * from one, so a producer fills a section, and everyone reads it through the same checks. */
#pragma once

#include "base/error.h"
#include "base/keeper.h"
#include "base/names.h"
#include "base/settings.h"
#include "base/sparse.h"
#include "base/threads.h"

typedef enum { WM_DATASET, WM_GRAPH, WM_EMBEDDING, WM_MODEL, WM_RANKING, WM_CHECKPOINT } wm_kind;
enum { WM_KIND_COUNT = WM_CHECKPOINT + 1 };

typedef struct {
    const char *name;
    int version;        /* the format version that this release writes */
    const char *makers; /* the tools that make one */
} wm_kind_info;
extern const wm_kind_info WM_KINDS[WM_KIND_COUNT];

typedef enum {
    WM_U8,
    WM_I16,
    WM_I32,
    WM_I64,
    WM_U64,
    WM_F32,
    WM_F64,
    WM_STRINGS,   /* texts, each ended by a NUL; counted in bytes */
    WM_PAGE_BREAK /* no content: the end of a page, in a section that is read piece by piece */
} wm_type;
enum { WM_TYPE_COUNT = WM_PAGE_BREAK + 1 };

typedef struct {
    const char *name;
    size_t size;
} wm_type_info;
extern const wm_type_info WM_TYPES[WM_TYPE_COUNT];

typedef struct {
    char *name;
    wm_type type;
    size_t count;
    void *data;
} wm_field;

enum { WM_DIGEST_LENGTH = 32 };

typedef struct {
    wm_kind kind;
    int version;
    char *tool;
    wm_settings options;               /* all that affect the result */
    wm_settings parents;               /* kind name -> digest of each section it was made from */
    char digest[WM_DIGEST_LENGTH + 1]; /* hexadecimal; empty until read to its end or written */
    WM_VECTOR(wm_field) fields;
    wm_keeper kept; /* such as indexes derived from the fields; freed with them */
    char *fault;    /* the first thing that a getter found wrong */
} wm_section;

wm_section *wm_section_new(wm_kind kind, const char *tool);
void wm_section_free(wm_section *section);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(wm_section, wm_section_free)

/* Frees the arrays and keeps the header, ready for the next page. */
void wm_section_drop_fields(wm_section *section);

/* Frees the fields whose names begin so. */
void wm_section_remove(wm_section *section, const char *prefix);

void wm_section_add_parent(wm_section *section, const wm_section *parent);

/* Fails if `section` names a parent of that kind other than `parent`. */
bool wm_section_check_parent(const wm_section *section, const wm_section *parent, GError **error);

/* Filling. Names are copied. */

/* Adds `count` zeroed elements for the caller to fill. */
void *wm_put_new(wm_section *section, const char *name, wm_type type, size_t count);
/* Takes over malloc'ed `data`. */
void wm_put_owned(wm_section *section, const char *name, wm_type type, void *data, size_t count);
void wm_put(wm_section *section, const char *name, wm_type type, const void *data, size_t count);
void wm_put_int(wm_section *section, const char *name, int64_t value);
void wm_put_real(wm_section *section, const char *name, double value);
void wm_put_text(wm_section *section, const char *name, const char *text);
void wm_put_names(wm_section *section, const char *name, wm_names names);
/* As the fields NAME.start, NAME.index and, with weights, NAME.weight. */
void wm_put_sparse(wm_section *section, const char *name, wm_sparse matrix);
/* The same, taking over its malloc'ed arrays. */
void wm_put_sparse_owned(wm_section *section, const char *name, wm_sparse matrix);

/* Reading. A getter that finds a field missing, or of the wrong type, size or range, records the
 * fault and returns zeros. Fetch what is needed, then call wm_section_check before using any. */

/* The field, or NULL; no fault either way. */
const wm_field *wm_section_find(const wm_section *section, const char *name);

/* The number of elements, at most INT32_MAX. */
int32_t wm_get_count(wm_section *section, const char *name);
const void *wm_get(wm_section *section, const char *name, wm_type type, size_t count);
/* Each is at least `least` and less than `bound`. */
const int32_t *wm_get_indices(wm_section *section, const char *name, size_t count, int32_t least,
                              int32_t bound);
/* Each is finite. */
const float *wm_get_floats(wm_section *section, const char *name, size_t count);
/* [rows + 1] numbers that start at 0, never fall, and end at `total`. */
const int32_t *wm_get_starts(wm_section *section, const char *name, int32_t rows, int32_t total);
int64_t wm_get_int(wm_section *section, const char *name, int64_t least, int64_t most);
double wm_get_real(wm_section *section, const char *name);
const char *wm_get_text(wm_section *section, const char *name);
/* In any order, repeats allowed. */
wm_names wm_get_strings(wm_section *section, const char *name);
/* A vocabulary: distinct and in byte order. */
wm_names wm_get_names(wm_section *section, const char *name);
wm_sparse wm_get_sparse(wm_section *section, const char *name, int32_t rows, int32_t columns);

/* Records a fault that the caller found in a field. */
void wm_section_reject(wm_section *section, const char *name, const char *problem);
bool wm_section_check(const wm_section *section, GError **error);
