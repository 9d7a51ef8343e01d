/* The spatial index against brute force, with distances by the haversine formula. */
#include "support/testing.h"

#include "base/random.h"
#include "graph/spatial.h"

enum { COUNT = 300, MOST = 9 };

typedef struct {
    double lat[COUNT], lon[COUNT];
    wm_point points[COUNT];
} places;

static double haversine(const places *p, int a, int b) {
    double radian = G_PI / 180;
    double north = sin((p->lat[a] - p->lat[b]) * radian / 2);
    double east = sin((p->lon[a] - p->lon[b]) * radian / 2);
    return 2 * WM_EARTH_RADIUS *
           asin(sqrt(north * north +
                     cos(p->lat[a] * radian) * cos(p->lat[b] * radian) * east * east));
}

/* Towns at each pole, on the date line and in New York; a few places unknown, and a few repeated.
 */
static places scatter(void) {
    wm_random random = wm_random_new(1, 0);
    places p;
    for (int i = 0; i < COUNT; i++) {
        double u = wm_random_uniform(&random), v = wm_random_uniform(&random) - 0.5;
        const double towns[][2] = {{90 - 0.01 * u, 360 * v},
                                   {0.01 * u - 90, 360 * v},
                                   {0.02 * u - 17, copysign(180, v) - 0.02 * v},
                                   {0.02 * u + 40.7, 0.02 * v - 74}};
        p.lat[i] = i % 31 == 5 ? NAN : i % 17 == 3 ? p.lat[i - 1] : towns[i % 4][0];
        p.lon[i] = i % 17 == 3 ? p.lon[i - 1] : towns[i % 4][1];
        p.points[i] = wm_point_at(p.lat[i], p.lon[i]);
    }
    return p;
}

static const double RADII[] = {1, 300, 1500, 1.2e7, INFINITY};

static void check_nearest(const places *p, int centre, int barred, double radius,
                          const wm_neighbour *found, int32_t count) {
    bool listed[COUNT] = {0};
    double last = 0;
    for (int32_t i = 0; i < count; i++) {
        double metres = haversine(p, centre, found[i].item);
        assert_true(fabs(metres - wm_metres_of(found[i].chord_squared)) < 1e-3);
        assert_true(metres > last - 1e-6 && metres < radius);
        assert_true(found[i].item != barred && !listed[found[i].item]);
        listed[found[i].item] = true;
        last = metres;
    }
    for (int other = 0; other < COUNT; other++)
        if (!listed[other] && other != barred)
            assert_false(haversine(p, centre, other) < (count == MOST ? last - 1e-6 : radius));
}

TEST(nearest_neighbours_match_brute_force) {
    places p = scatter();
    g_autoptr(wm_spatial) index = wm_spatial_new(p.points, COUNT);
    wm_neighbour found[MOST];
    int32_t rows[COUNT][MOST];
    for (size_t r = 0; r < G_N_ELEMENTS(RADII); r++) {
        wm_spatial_all_neighbours(index, RADII[r], MOST, &rows[0][0]);
        for (int i = 0; i < COUNT; i++) {
            check_nearest(&p, i, -1, RADII[r], found,
                          wm_spatial_nearest(index, p.points[i], RADII[r], MOST, found));
            int32_t count = 0;
            for (const int32_t *item = rows[i]; count < MOST && *item >= 0; item++)
                found[count++] =
                    (wm_neighbour){*item, 0, wm_chord_squared(p.points[i], p.points[*item])};
            check_nearest(&p, i, i, RADII[r], found, count);
        }
    }
}

TEST(the_nearest_before_a_moment_match_brute_force) {
    places p = scatter();
    wm_random random = wm_random_new(2, 0);
    int32_t arrival[COUNT];
    wm_permutation(&random, arrival, COUNT);
    g_autoptr(wm_spatial) index = wm_spatial_new(p.points, COUNT);
    wm_spatial_set_arrivals(index, arrival);
    for (int centre = 0; centre < COUNT; centre++) {
        int32_t end = wm_random_below(&random, centre % 2 ? COUNT + 2 : 2 * MOST);
        wm_neighbour found[MOST];
        int32_t count = wm_spatial_nearest_before(index, p.points[centre], end, MOST, found);
        bool taken[COUNT] = {0};
        for (int32_t place = 0; place < MOST; place++) {
            int best = -1;
            double least = INFINITY;
            for (int i = 0; i < COUNT; i++) {
                double chord = wm_chord_squared(p.points[centre], p.points[i]);
                if (!taken[i] && arrival[i] < end &&
                    (chord < least || (chord == least && arrival[i] < arrival[best]))) {
                    best = i;
                    least = chord;
                }
            }
            assert_int_equal(place < count ? found[place].item : -1, best);
            if (best < 0)
                break;
            assert_int_equal(found[place].arrival, arrival[best]);
            assert_within(wm_metres_of(found[place].chord_squared), haversine(&p, centre, best),
                          1e-3);
            taken[best] = true;
        }
    }
}

TEST(a_cover_holds_each_close_pair_once) {
    places p = scatter();
    g_autoptr(wm_spatial) index = wm_spatial_new(p.points, COUNT);
    for (size_t r = 0; r < G_N_ELEMENTS(RADII); r++) {
        g_auto(wm_sparse) parts = {0};
        g_auto(wm_sparse) members = {0};
        assert_true(wm_spatial_cover(index, RADII[r], &parts, &members, NULL));
        for (int a = 0; a < COUNT; a++) {
            int times[COUNT] = {0};
            for (int32_t i = parts.start[a]; i < parts.start[a + 1]; i++)
                for (int32_t j = 0; j < wm_sparse_length(members, parts.index[i]); j++)
                    times[wm_sparse_row(members, parts.index[i])[j]]++;
            for (int b = 0; b < COUNT; b++)
                assert_int_equal(times[b], haversine(&p, a, b) < RADII[r]);
        }
    }
}

TEST(a_crowd_at_one_point_has_no_hub_and_one_group) {
    enum { CROWD = 50000 };
    g_autofree wm_point *points = wm_new(wm_point, CROWD);
    g_autofree int *chosen = wm_new(int, CROWD);
    for (int i = 0; i < CROWD; i++)
        points[i] = wm_point_at(48.85, 2.35);
    g_autoptr(wm_spatial) index = wm_spatial_new(points, CROWD);
    g_autofree int32_t *nearest = wm_new(int32_t, (size_t)CROWD * MOST);
    wm_spatial_all_neighbours(index, 1, MOST, nearest);
    for (int i = 0; i < CROWD * MOST; i++)
        assert_true(nearest[i] >= 0 && ++chosen[nearest[i]] <= 4 * MOST);
    g_auto(wm_sparse) parts = {0};
    g_auto(wm_sparse) members = {0};
    assert_true(wm_spatial_cover(index, 1, &parts, &members, NULL));
    assert_true(parts.start[CROWD] == CROWD && members.rows == 1);
}

TEST(an_empty_index_finds_nothing) {
    wm_point unknown = wm_point_at(NAN, NAN);
    g_autoptr(wm_spatial) index = wm_spatial_new(&unknown, 1);
    wm_neighbour found[1];
    assert_int_equal(wm_spatial_nearest(index, wm_point_at(1, 1), INFINITY, 1, found), 0);
    int32_t neighbour;
    wm_spatial_all_neighbours(index, INFINITY, 1, &neighbour);
    assert_int_equal(neighbour, -1);
    assert_true(isnan(wm_metres_between(unknown, wm_point_at(1, 1))));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nearest_neighbours_match_brute_force),
        cmocka_unit_test(the_nearest_before_a_moment_match_brute_force),
        cmocka_unit_test(a_cover_holds_each_close_pair_once),
        cmocka_unit_test(a_crowd_at_one_point_has_no_hub_and_one_group),
        cmocka_unit_test(an_empty_index_finds_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
