/* Seeded properties of lib/stream: what is written comes back, and nothing else is accepted. */
#include "support/testing.h"

#include "base/random.h"
#include "stream/framing.h"
#include "stream/reader.h"
#include "stream/stream.h"
#include "stream/writer.h"

#include <math.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    char *at;
    size_t count;
} bytes;

static bytes bytes_of(wm_section *section) {
    bytes written;
    FILE *file = open_memstream(&written.at, &written.count);
    wm_section_write(section, file);
    fclose(file);
    return written;
}

static wm_reader *reader_of(bytes input) {
    return wm_reader_new(fmemopen(input.at, input.count, "rb"), "the input");
}

static bool read_all(bytes input, wm_stream *stream, GError **error) {
    g_autoptr(wm_reader) reader = reader_of(input);
    for (;;) {
        wm_section *section;
        if (!wm_reader_next(reader, &section, error))
            return false;
        if (!section)
            return true;
        wm_push(stream, section);
        if (!wm_reader_rest(reader, section, error))
            return false;
    }
}

static void assert_refused(bytes input, const char *words) {
    g_auto(wm_stream) stream = {0};
    g_autoptr(GError) error = NULL;
    assert_false(read_all(input, &stream, &error));
    assert_non_null(strstr(error->message, words));
}

static void put_noise(wm_section *section, wm_type type, size_t count, wm_random *random) {
    g_autofree char *name = g_strdup_printf("field%zu", section->fields.count);
    uint8_t *data = wm_put_new(section, name, type, count);
    for (size_t i = 0; i < count * WM_TYPES[type].size; i++)
        data[i] = (uint8_t)wm_random_bits(random);
}

static wm_section *small_section(uint64_t seed) {
    wm_random random = wm_random_new(seed, 0);
    wm_section *section = wm_section_new(WM_GRAPH, "maker");
    wm_settings_add(&section->options, "name", "caf\xe9");
    wm_settings_add(&section->options, "name", "");
    wm_settings_add(&section->parents, "dataset", "0123456789abcdef0123456789abcdef");
    for (int type = 0; type < WM_PAGE_BREAK; type++)
        put_noise(section, type, wm_random_below(&random, 4), &random);
    return section;
}

static void assert_round_trip(wm_section *section) {
    bytes written = bytes_of(section);
    g_auto(wm_stream) stream = {0};
    assert_true(read_all(written, &stream, NULL));
    assert_int_equal(stream.count, 1);
    assert_string_equal(stream.at[0]->digest, section->digest);
    assert_int_equal(stream.at[0]->fields.count, section->fields.count);
    for (size_t i = 0; i < section->fields.count; i++) {
        const wm_field *field = &section->fields.at[i];
        const void *data = wm_get(stream.at[0], field->name, field->type, field->count);
        assert_non_null(data);
        assert_false(memcmp(data, field->data, field->count * WM_TYPES[field->type].size));
    }
    /* Passing a section on keeps its bytes, the header's too. */
    bytes again = bytes_of(stream.at[0]);
    assert_true(again.count == written.count && !memcmp(again.at, written.at, written.count));
    free(written.at);
    free(again.at);
}

TEST(every_type_comes_back) {
    for (int seed = 0; seed < 20; seed++) {
        g_autoptr(wm_section) section = small_section(seed);
        assert_round_trip(section);
    }
}

TEST(fields_come_back_across_chunk_boundaries) {
    wm_random random = wm_random_new(1, 0);
    g_autoptr(wm_section) section = wm_section_new(WM_MODEL, "maker");
    const size_t sizes[] = {255,
                            256,
                            65535,
                            65536,
                            WM_CHUNK_BYTES - 1,
                            WM_CHUNK_BYTES,
                            WM_CHUNK_BYTES + 1,
                            0,
                            2 * (size_t)WM_CHUNK_BYTES};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
        put_noise(section, WM_U8, sizes[i], &random);
    put_noise(section, WM_F64, WM_CHUNK_BYTES / 8 + 1, &random);
    assert_round_trip(section);
}

TEST(pages_come_back_one_at_a_time) {
    const int32_t sizes[] = {3, 0, WM_CHUNK_BYTES / 4, 1};
    g_autoptr(wm_section) section = wm_section_new(WM_RANKING, "maker");
    bytes written;
    FILE *file = open_memstream(&written.at, &written.count);
    g_autoptr(wm_writer) writer = wm_writer_start(section, file);
    for (size_t page = 0; page < G_N_ELEMENTS(sizes); page++) {
        wm_put_new(section, "values", WM_I32, sizes[page]);
        wm_put_int(section, "number", (int64_t)page);
        wm_writer_page(writer);
    }
    wm_writer_finish(writer);
    fclose(file);

    g_autoptr(wm_reader) reader = reader_of(written);
    g_autoptr(wm_section) read = NULL;
    assert_true(wm_reader_next(reader, &read, NULL));
    for (size_t page = 0; page < G_N_ELEMENTS(sizes); page++) {
        assert_true(wm_reader_page(reader, read, NULL) && !wm_section_ended(read));
        assert_int_equal(wm_get_count(read, "values"), sizes[page]);
        assert_int_equal(wm_get_int(read, "number", 0, 9), page);
    }
    assert_true(wm_reader_page(reader, read, NULL) && !read->fields.count);
    assert_string_equal(read->digest, section->digest);
    free(written.at);
}

TEST(every_cut_is_an_error) {
    g_autoptr(wm_section) section = small_section(1);
    bytes whole = bytes_of(section);
    for (size_t count = 0; count < whole.count; count++)
        assert_refused((bytes){whole.at, count}, count ? "cut short" : "empty");
    free(whole.at);
}

TEST(every_altered_bit_is_an_error) {
    g_autoptr(wm_section) section = small_section(2);
    bytes whole = bytes_of(section);
    for (size_t bit = 0; bit < 8 * whole.count; bit++) {
        whole.at[bit / 8] ^= 1 << bit % 8;
        assert_refused(whole, "the input");
        whole.at[bit / 8] ^= 1 << bit % 8;
    }
    free(whole.at);
}

#define LITERAL(text) ((bytes){(char[]){text}, sizeof(text) - 1})
#define OPENING "\x93\xa7waymark\xa5graph\x01"

/* Reserved memory need not show as used, so the address space is what is measured. */
static long peak_address_megabytes(void) {
    g_autofree char *status = NULL;
    assert_true(g_file_get_contents("/proc/self/status", &status, NULL, NULL));
    return strtol(strstr(status, "VmPeak:") + strlen("VmPeak:"), NULL, 10) / 1024;
}

TEST(declared_lengths_allocate_nothing) {
    const bytes inputs[] = {LITERAL("\xdd\x7f\xff\xff\xff"),
                            LITERAL("\x93\xdd\x0f\xff\xff\xff"),
                            LITERAL(OPENING "\x93\xa1x\xa2u1\xdd\x0f\xff\xff\xff"),
                            LITERAL(OPENING "\x93\xa1x\xa2u1\xdf\x0f\xff\xff\xff"),
                            LITERAL(OPENING "\x93\xa1x\xa2u1\xc6\xff\xff\xff\xff"),
                            LITERAL(OPENING "\x93\xa1x\xa2u1\xc9\xff\xff\xff\xff\x01"),
                            LITERAL(OPENING "\x93\xdb\xff\xff\xff\xff")};
    /* A child has none of the libraries' threads, which reserve memory of their own. */
    pid_t child = fork();
    if (!child) {
        long before = peak_address_megabytes();
        for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++)
            read_all(inputs[i], &(wm_stream){0}, NULL);
        _exit(peak_address_megabytes() > before + 64);
    }
    int status;
    assert_true(child > 0 && waitpid(child, &status, 0) == child && status == 0);
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++)
        assert_refused(inputs[i], "the input");
}

TEST(other_files_and_newer_versions_are_named) {
    assert_refused(LITERAL("user,venue\n1,2\n"), "not a Waymark stream");
    assert_refused(LITERAL("\x93\xa7waymark\xa5graph\x63"), "newer Waymark");
    assert_refused(LITERAL(OPENING OPENING), "cut short");
}

TEST(one_section_twice_is_fine_and_two_of_a_kind_are_not) {
    g_auto(wm_stream) stream = {0};
    g_autoptr(GError) missing = NULL;
    g_autoptr(GError) doubled = NULL;
    const int seeds[] = {1, 1, 2};
    for (int i = 0; i < 3; i++) {
        wm_section *section = small_section(seeds[i]);
        wm_section_write(section, NULL);
        wm_stream_add(&stream, section);
        assert_true((wm_stream_need(&stream, WM_GRAPH, &doubled) != NULL) == (i < 2));
    }
    assert_non_null(strstr(doubled->message, "two different graphs"));
    assert_null(wm_stream_need(&stream, WM_DATASET, &missing));
    assert_non_null(strstr(missing->message, "segment makes one"));
}

static void take_fault(wm_section *section) {
    assert_false(wm_section_check(section, NULL));
    g_free(g_steal_pointer(&section->fault));
}

TEST(getters_check_type_length_range_and_order) {
    g_autoptr(wm_section) section = wm_section_new(WM_GRAPH, "maker");
    wm_put_sparse(section, "m", (wm_sparse){2, (int32_t[]){0, 1, 3}, (int32_t[]){4, 0, 2}});
    wm_put(section, "falling", WM_I32, (int32_t[]){0, 4, 3}, 3);
    wm_put(section, "floats", WM_F32, (float[]){1, NAN}, 2);
    wm_put(section, "unfinished", WM_STRINGS, "a\0b", 3);
    wm_put_names(section, "repeated", (wm_names){2, (const char *[]){"a", "a"}});
    wm_put_int(section, "seven", 7);

    assert_int_equal(wm_get_sparse(section, "m", 2, 5).rows, 2);
    assert_int_equal(wm_get_strings(section, "repeated").count, 2);
    assert_int_equal(wm_get_int(section, "seven", 7, 7), 7);
    assert_true(wm_section_check(section, NULL));

    assert_null(wm_get_sparse(section, "m", 2, 4).start);
    take_fault(section);
    assert_null(wm_get_sparse(section, "m", 3, 5).start);
    take_fault(section);
    assert_null(wm_get_starts(section, "falling", 2, 3));
    take_fault(section);
    assert_null(wm_get_floats(section, "floats", 2));
    take_fault(section);
    assert_null(wm_get(section, "floats", WM_I32, 2));
    take_fault(section);
    assert_null(wm_get(section, "absent", WM_I32, 0));
    take_fault(section);
    assert_int_equal(wm_get_strings(section, "unfinished").count, 0);
    take_fault(section);
    assert_int_equal(wm_get_names(section, "repeated").count, 0);
    take_fault(section);
    assert_int_equal(wm_get_int(section, "seven", 0, 6), 0);
    take_fault(section);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(declared_lengths_allocate_nothing),
        cmocka_unit_test(every_type_comes_back),
        cmocka_unit_test(fields_come_back_across_chunk_boundaries),
        cmocka_unit_test(pages_come_back_one_at_a_time),
        cmocka_unit_test(every_cut_is_an_error),
        cmocka_unit_test(every_altered_bit_is_an_error),
        cmocka_unit_test(other_files_and_newer_versions_are_named),
        cmocka_unit_test(one_section_twice_is_fine_and_two_of_a_kind_are_not),
        cmocka_unit_test(getters_check_type_length_range_and_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
