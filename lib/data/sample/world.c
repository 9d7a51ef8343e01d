#include "data/sample/world.h"

enum { CITY_KEY, DISTRICT_KEY, VENUE_KEY };
enum { VENUES_A_DISTRICT = 40, KINDS_A_PART = 3, VENUES_AT_ONE_POINT = 50000 };

static const char *const CATEGORIES[WM_DAY_PARTS][KINDS_A_PART] = {{"Cafe", "Station", "Office"},
                                                                   {"Diner", "Market", "Library"},
                                                                   {"Park", "Gym", "Shop"},
                                                                   {"Bar", "Cinema", "Home"}};

wm_world wm_world_new(const wm_sample_options *options) {
    int32_t per_part = options->venues / WM_DAY_PARTS;
    wm_world world = {options,
                      (int)CLAMP(sqrt(MIN(per_part, options->users)) / 8, 1, WM_MOST_CITIES)};
    for (int c = 0; c < world.city_count; c++) {
        wm_random random = wm_keyed_random(options->seed, CITY_KEY, c, 0);
        wm_city *city = &world.cities[c];
        city->lat = 100 * wm_random_uniform(&random) - 40;
        city->lon = 330 * wm_random_uniform(&random) - 165;
        city->offset_hours = (int)lround(city->lon / 15);
        city->first_venue = world.venue_count;
        int32_t so_far = (int32_t)lround(per_part * log(c + 2) / log(world.city_count + 1));
        city->venues_a_part = so_far - world.venue_count / WM_DAY_PARTS;
        world.venue_count = WM_DAY_PARTS * so_far;
    }
    return world;
}

wm_city *wm_world_city(wm_world *world, double share) {
    wm_city *city = &world->cities[world->city_count - 1];
    while (city->first_venue > share * world->venue_count)
        city--;
    return city;
}

/* Venues cluster in districts some 300 m wide, and districts around the centre. */
static void describe_venue(const wm_world *world, const wm_city *city, int32_t venue, char *text) {
    int32_t seed = world->options->seed;
    wm_random own = wm_keyed_random(seed, VENUE_KEY, venue, 0);
    int32_t districts = 1 + WM_DAY_PARTS * city->venues_a_part / VENUES_A_DISTRICT;
    wm_random district = wm_keyed_random(seed, DISTRICT_KEY,
                                         city->first_venue + wm_random_below(&own, districts), 0);
    double position[] = {city->lat, city->lon};
    for (int axis = 0; axis < 2; axis++) {
        position[axis] += 0.04 * wm_random_normal(&district);
        position[axis] += 0.0015 * wm_random_normal(&own);
    }
    bool stacked = world->options->shape == WM_ONE_POINT && venue < VENUES_AT_ONE_POINT;
    snprintf(text, WM_VENUE_TEXT, ",%.6f,%.6f,%s\n", stacked ? world->cities[0].lat : position[0],
             stacked ? world->cities[0].lon : position[1],
             CATEGORIES[venue % WM_DAY_PARTS][wm_random_below(&own, KINDS_A_PART)]);
}

char *wm_world_describe(const wm_world *world) {
    char *texts = wm_alloc(world->venue_count, WM_VENUE_TEXT);
    for (const wm_city *city = world->cities; city < world->cities + world->city_count; city++)
        for (int32_t i = 0; i < WM_DAY_PARTS * city->venues_a_part; i++) {
            int32_t venue = city->first_venue + i;
            describe_venue(world, city, venue, texts + (size_t)venue * WM_VENUE_TEXT);
        }
    return texts;
}
