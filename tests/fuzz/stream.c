/* Reads a stream as mpcat does, exports every part of it, and ranks each dataset with each model.
 * Any error is a fine outcome; only a crash, a leak or a hang is not. */
#include "base/threads.h"
#include "inspect/export.h"
#include "rank/rank.h"

static const wm_rank_format FORMATS[] = {WM_RANK_MP, WM_RANK_JSONL, WM_RANK_FEATURES};
static wm_output *nowhere;

static void export_all(wm_contents *contents) {
    for (int part = WM_PART_DATASET; part <= WM_PART_ACTOR_VECTORS; part++)
        wm_export(contents, part, nowhere->file, NULL);
    for (size_t i = 0; i < contents->stream.count; i++) {
        const wm_section *section = contents->stream.at[i];
        contents->field = section->fields.count ? section->fields.at[0].name : NULL;
        wm_export(contents, WM_PART_ANY, nowhere->file, NULL);
    }
}

static void rank_with(wm_section *dataset, wm_section *trained, wm_rank_format format) {
    wm_dataset data;
    wm_model model;
    if (!wm_dataset_open(dataset, &data, NULL) || !wm_model_open(trained, &model, NULL))
        return;
    wm_rank_options options = {format,     .split = -1,    .kind = -1,
                               .task = -1, .protocol = -1, .top = 3};
    options.explain = wm_rank_is_table(format) && model.type->traits & WM_EXPLAINS;
    g_autoptr(wm_section) ranking = wm_section_new(WM_RANKING, "rank");
    wm_rank(&options, &data, &model, wm_cpu_backend(), ranking, nowhere, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    if (!nowhere) {
        wm_threads_set(1);
        nowhere = wm_output_open("/dev/null", NULL);
    }
    bool odd = count % 2;
    g_autoptr(wm_reader) reader = wm_reader_new(fmemopen((void *)bytes, count, "rb"), "input");
    g_auto(wm_contents) contents = {.summary = g_string_new(NULL),
                                    .list_fields = true,
                                    .spool_answers = true,
                                    .format = odd ? WM_LISTING_JSONL : WM_LISTING_TSV};
    /* What was read before a fault is still worth trying. */
    wm_reader_each(reader, wm_contents_add, &contents, NULL);
    wm_contents_check(&contents, NULL);
    export_all(&contents);

    wm_section *dataset = wm_stream_need(&contents.stream, WM_DATASET, NULL);
    for (size_t i = 0; dataset && i < contents.stream.count; i++)
        if (contents.stream.at[i]->kind == WM_MODEL)
            rank_with(dataset, contents.stream.at[i], FORMATS[count % G_N_ELEMENTS(FORMATS)]);
    return 0;
}
