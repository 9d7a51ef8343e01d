#include "inspect/npy.h"

/* Version 1.0: a magic word, a length, and a Python dictionary, padded to 128 bytes in all. */
static void write_npy_header(FILE *file, const char *type, size_t rows, size_t width) {
    static const char OPENING[] = "\x93NUMPY\x01\x00\x76\x00";
    g_autofree char *second = width ? g_strdup_printf(" %zu", width) : g_strdup("");
    g_autofree char *dictionary = g_strdup_printf(
        "{'descr': '<%s', 'fortran_order': False, 'shape': (%zu,%s), }", type, rows, second);
    fwrite(OPENING, 1, sizeof OPENING - 1, file);
    fprintf(file, "%-117s\n", dictionary);
}

void wm_write_npy(FILE *file, const wm_field *field, size_t width) {
    write_npy_header(file, WM_TYPES[field->type].name, field->count / MAX(width, 1), width);
    fwrite(field->data, WM_TYPES[field->type].size, field->count, file);
}

void wm_write_npy_texts(FILE *file, wm_names texts) {
    size_t longest = 1;
    for (int32_t i = 0; i < texts.count; i++)
        longest = MAX(longest, strlen(texts.at[i]));
    g_autofree char *type = g_strdup_printf("S%zu", longest);
    g_autofree char *padded = wm_new(char, longest + 1);
    write_npy_header(file, type, texts.count, 0);
    for (int32_t i = 0; i < texts.count && !ferror(file); i++)
        fwrite(strncpy(padded, texts.at[i], longest), 1, longest, file);
}
