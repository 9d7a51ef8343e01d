/* Reading the venues' low-rank vectors. tests/cli/set.bats checks their values. */
#include "support/testing.h"

#include "model/blend/set/vectors.h"

/* Of two venues. */
static bool opens(int64_t rank, size_t values, float scale, int32_t items) {
    g_autoptr(wm_section) model = wm_section_new(WM_MODEL, "seqtrain");
    wm_put_int(model, "vectors/rank", rank);
    wm_put_new(model, "vectors/values", WM_U8, values);
    wm_put(model, "vectors/scale", WM_F32, (float[]){0, scale}, 2);
    wm_venue_vectors vectors = wm_get_venue_vectors(model, items);
    assert_int_equal(vectors.count, model->fault ? 0 : 2);
    return wm_section_check(model, NULL);
}

TEST(malformed_vectors_are_refused) {
    assert_true(opens(4, 8, 0.01F, 2));
    assert_true(opens(4, 8, 0.01F, 3));
    assert_true(opens(0, 0, 0, 2));
    assert_false(opens(4, 8, 0.01F, 1));
    assert_false(opens(4, 7, 0.01F, 2));
    assert_false(opens(-1, 0, 0.01F, 2));
    assert_false(opens(WM_MOST_RANK + 1, 2 * WM_MOST_RANK + 2, 0.01F, 2));
    assert_false(opens(4, 8, -0.01F, 2));
    assert_false(opens(4, 8, 1e30F, 2));
    assert_false(opens(4, 8, NAN, 2));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(malformed_vectors_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
