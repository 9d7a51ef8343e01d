/* The gradient of each whole network, against finite differences. */
#include "graph/edges.h"
#include "model/papers/network.h"
#include "support/datasets.h"
#include "support/gradients.h"
#include "support/testing.h"

enum { ACTORS = 4, EVENTS = 14, ITEMS = 17, WIDTH = 5 };

static wm_test_dataset small_table(wm_domain domain) {
    bool checkins = domain == WM_CHECKINS;
    g_autoptr(GString) table =
        g_string_new(checkins ? "user,venue,time,lat,lon,category\n" : "cascade,user,time\n");
    for (int actor = 0; actor < ACTORS; actor++)
        for (int i = 0; i < EVENTS - actor; i++) {
            int item = (5 * actor + (checkins ? i * i : 3 * i)) % ITEMS;
            g_string_append_printf(table, "%d,%d,%d", actor, item, 1300000000 + 9000 * i + actor);
            g_string_append_printf(table, checkins ? ",40.%02d,-74,c%d\n" : "\n", item, item % 2);
        }
    return wm_test_segment(table->str, SEGMENT_WITH(.split = "none"));
}

/* From "model name=value ...", over settings that keep it small. */
static void *options_of(const wm_model_type *type, char **words) {
    g_auto(wm_settings) given = {0};
    const char *const small[][2] = {{"dim", "4"},    {"heads", "2"}, {"towers", "9,8"},
                                    {"window", "8"}, {"skip", "2"},  {"negatives", "0"}};
    for (size_t i = 0; i < G_N_ELEMENTS(small); i++)
        wm_settings_set(&given, small[i][0], small[i][1]);
    for (; *words; words++) {
        g_auto(GStrv) pair = g_strsplit(*words, "=", 2);
        wm_settings_set(&given, pair[0], pair[1]);
    }
    void *options = wm_alloc(1, type->options_size);
    assert_true(wm_options_apply(type->options, &given, options, NULL));
    return options;
}

static void pass(void *self) {
    wm_network *network = self;
    int32_t count = MIN(network->examples, 8), *examples = wm_scratch(network->net, int32_t, count);
    for (int32_t i = 0; i < count; i++)
        examples[i] = i;
    network->architecture->loss(network, examples, count);
}

static void check(void **state) {
    g_auto(GStrv) words = g_strsplit(*state, " ", -1);
    const wm_model_type *type = wm_model_type_named(words[0]);
    g_autofree void *options = options_of(type, words + 1);
    g_auto(wm_test_dataset) data =
        small_table(type->tasks[WM_CHECKINS] ? WM_CHECKINS : WM_CASCADES);

    float vectors[ITEMS * WIDTH];
    wm_random random = wm_random_new(1, 0);
    for (int i = 0; i < ITEMS * WIDTH; i++)
        vectors[i] = 0.3F * (float)wm_random_normal(&random);
    wm_graph graph;
    g_autoptr(wm_section) edges = wm_section_new(WM_GRAPH, "test");
    assert_true(wm_graph_build(&data, &(wm_graph_options){0, 500, 4}, edges, NULL));
    assert_true(wm_graph_open(edges, &data, &graph, NULL));

    wm_training training = {type,
                            wm_cpu_backend(),
                            1,
                            type->default_task,
                            .data = &data,
                            .graph = &graph,
                            .embedding = &(wm_embedding){.dim = WIDTH, .items = vectors}};
    g_autoptr(wm_section) model = wm_section_new(WM_MODEL, "test");
    wm_network *network = wm_network_new(&training, options, model, NULL);
    assert_non_null(network);
    assert_gradients(network->net, pass, network);
    wm_network_close(network);
}

#define CASE(words) \
    { words, check, NULL, NULL, words }

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE("gtul"),
        CASE("gtul freeze=yes negatives=1"),
        CASE("clsr"),
        CASE("clsr negatives=3 attention=first"),
        CASE("clsr parts=static loss=bce"),
        CASE("cf-adnn"),
        CASE("cf-adnn slots=separate negatives=3"),
        CASE("stt"),
        CASE("stt negatives=3 query=time fusion=sum no-graph=yes"),
        CASE("stt encoder=gru"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
