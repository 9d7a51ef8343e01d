/* Users belong to groups of friends, who share a city and favourite venues. Each goes on short
 * trips at hours of their own, and picks each venue in one of a few ways. */
#include "base/sort.h"
#include "data/sample/world.h"

#include <time.h>

enum {
    GROUP_KEY = 8,
    GROUP_FAVOURITE_KEY,
    USER_FAVOURITE_KEY,
    TRANSITION_KEY,
    USER_KEY,
    FRIENDS_KEY
};
enum {
    GROUP_SIZE = 10,
    GROUP_FAVOURITES = 12,
    USER_FAVOURITES = 5,
    LONGEST_TRIP = 6,
    HEAVY_EVENTS = 200000
};
enum { HOUR = 3600, DAY = 24 * HOUR };

typedef struct {
    wm_world world;
    int32_t groups;
    uint64_t *when; /* [events] the time, above the user's number */
    int32_t *venue;
    int32_t count;
} sampling;

static int32_t group_of(const sampling *sample, int32_t user) {
    return user % sample->groups;
}

static wm_city *city_of(sampling *sample, int32_t user) {
    wm_random random =
        wm_keyed_random(sample->world.options->seed, GROUP_KEY, group_of(sample, user), 0);
    return wm_world_city(&sample->world, wm_random_uniform(&random));
}

/* The same venue for the same generator. Squaring evens out the popularity. */
static int32_t fixed_venue(const wm_city *city, int part, wm_random random) {
    double share = wm_random_uniform(&random);
    return wm_city_venue(city, part, wm_zipf_rank(1 - share * share, city->venues_a_part));
}

static int32_t pick_venue(sampling *sample, wm_random *random, int32_t user, wm_city *city,
                          int part, int32_t previous) {
    int32_t seed = sample->world.options->seed;
    if (sample->world.options->independent)
        return wm_zipf(random, sample->world.venue_count);
    if (previous >= 0 && wm_random_uniform(random) < 0.3)
        return fixed_venue(city, part, wm_keyed_random(seed, TRANSITION_KEY, previous, part));
    double way = wm_random_uniform(random);
    if (way < 0.55)
        return fixed_venue(city, part,
                           wm_keyed_random(seed, USER_FAVOURITE_KEY, user,
                                           part + WM_DAY_PARTS * wm_zipf(random, USER_FAVOURITES)));
    if (way < 0.78)
        return fixed_venue(
            city, part,
            wm_keyed_random(seed, GROUP_FAVOURITE_KEY, group_of(sample, user),
                            part + WM_DAY_PARTS * wm_zipf(random, GROUP_FAVOURITES)));
    if (way < 0.90)
        return wm_city_venue(city, part, wm_zipf(random, city->venues_a_part));
    /* The long tail: a venue that few have found. */
    return wm_city_venue(city, part,
                         city->venues_a_part - 1 - city->discovered[part]++ % city->venues_a_part);
}

static void add_user(sampling *sample, int32_t user, int32_t events) {
    const wm_sample_options *options = sample->world.options;
    wm_random random = wm_keyed_random(options->seed, USER_KEY, user, 0);
    wm_city *city = city_of(sample, user);
    double usual_hour = 8 + 11 * wm_random_uniform(&random), local = 0;
    double longest_step = fmin(1.5 * HOUR, (double)WM_SAMPLE_DAYS * DAY / events);
    for (int32_t done = 0; done < events;) {
        int32_t length = 1 + wm_random_below(&random, LONGEST_TRIP), venue = -1;
        length = MIN(length, events - done);
        double day = floor((done + length * wm_random_uniform(&random)) / events * WM_SAMPLE_DAYS);
        local = fmax(local, DAY * (day + 1) + HOUR * (usual_hour + 2 * wm_random_normal(&random)));
        for (int32_t i = 0; i < length; i++, done++) {
            local += 1 + longest_step * (0.2 + 0.8 * wm_random_uniform(&random));
            int part = wm_day_part((int)fmod(local / HOUR, 24));
            bool at_hub = options->shape == WM_HUB && (!done || wm_random_uniform(&random) < 0.1);
            venue = at_hub ? 0 : pick_venue(sample, &random, user, city, part, venue);
            uint64_t time = (uint64_t)(WM_SAMPLE_START + local - HOUR * city->offset_hours);
            sample->when[sample->count] = time << 32 | (uint32_t)user;
            sample->venue[sample->count++] = venue;
        }
    }
}

/* Each user gets one event, and the rest are dealt out by Zipf's law. */
static void add_users(sampling *sample) {
    const wm_sample_options *options = sample->world.options;
    int32_t spare = options->events - options->users;
    int32_t heavy = options->shape == WM_HEAVY_USER ? MIN(HEAVY_EVENTS - 1, spare / 2) : 0;
    int32_t dealt = 0, sharing = options->users - (heavy > 0);
    for (int32_t user = 0; user < options->users; user++) {
        int32_t rank = user - (heavy > 0), due = dealt;
        if (options->shape == WM_PAIRS)
            due = MIN(user + 1, spare);
        else if (rank >= 0)
            due = (int32_t)lround((spare - heavy) * wm_zipf_share(rank + 1, sharing));
        add_user(sample, user, 1 + (rank < 0 ? heavy : due - dealt));
        dealt = due;
    }
}

static char *append_time(char *end, int64_t time, int offset_hours) {
    time_t local = time + (int64_t)HOUR * offset_hours;
    struct tm parts;
    gmtime_r(&local, &parts);
    const int pairs[] = {parts.tm_mon + 1,
                         parts.tm_mday,
                         parts.tm_hour,
                         parts.tm_min,
                         parts.tm_sec,
                         abs(offset_hours),
                         0};
    const char *marks = offset_hours < 0 ? "--T::-:" : "--T::+:";
    end = wm_append_id(end, 0, 1900 + parts.tm_year);
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        *end++ = marks[i];
        *end++ = (char)('0' + pairs[i] / 10);
        *end++ = (char)('0' + pairs[i] % 10);
    }
    return end;
}

static void write_log(sampling *sample, FILE *log) {
    g_autofree char *descriptions = wm_world_describe(&sample->world);
    fputs("user,venue,time,lat,lon,category\n", log);
    for (int32_t e = 0; e < sample->count && !ferror_unlocked(log); e++) {
        int32_t user = (int32_t)(uint32_t)sample->when[e], venue = sample->venue[e];
        __builtin_prefetch(descriptions +
                           (size_t)sample->venue[MIN(e + 8, sample->count - 1)] * WM_VENUE_TEXT);
        char line[128], *end = wm_append_id(line, 'u', user);
        *end++ = ',';
        end = wm_append_id(end, 'v', venue);
        *end++ = ',';
        end =
            append_time(end, (int64_t)(sample->when[e] >> 32), city_of(sample, user)->offset_hours);
        end = stpcpy(end, descriptions + (size_t)venue * WM_VENUE_TEXT);
        fwrite_unlocked(line, 1, end - line, log);
    }
}

/* Half of the pairs within a group, and now and then an outsider. */
static void write_friends(const sampling *sample, FILE *links) {
    const wm_sample_options *options = sample->world.options;
    fputs("user,friend\n", links);
    for (int32_t user = 0; user < options->users; user++) {
        wm_random random = wm_keyed_random(options->seed, FRIENDS_KEY, user, 0);
        for (int32_t other = user - sample->groups; other >= 0; other -= sample->groups)
            if (wm_random_uniform(&random) < 0.5)
                fprintf(links, "u%d,u%d\n", user, other);
        int32_t outsider = wm_zipf(&random, options->users);
        if (outsider < user && group_of(sample, outsider) != group_of(sample, user) &&
            wm_random_uniform(&random) < 0.5)
            fprintf(links, "u%d,u%d\n", user, outsider);
    }
}

void wm_sample_checkins(const wm_sample_options *options, FILE *log, FILE *links) {
    g_autofree uint64_t *when = wm_new(uint64_t, options->events);
    g_autofree int32_t *venue = wm_new(int32_t, options->events);
    sampling sample = {wm_world_new(options), MAX(options->users / GROUP_SIZE, 1), when, venue};
    add_users(&sample);
    wm_sort_keys(when, venue, sample.count);
    write_log(&sample, log);
    if (links)
        write_friends(&sample, links);
}
