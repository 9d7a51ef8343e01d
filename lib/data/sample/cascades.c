/* Users follow a few others, mostly of their own community, and messages spread along those links
 * from the latest reposters. Some users hear of a message from outside. */
#include "data/sample/makers.h"

enum { FOLLOWS_KEY, CASCADE_KEY };
enum { COMMUNITY_SIZE = 50, FOLLOWS = 6, TRIES = 6, LONGEST_USUAL = 2000, LONGEST = 100000 };

typedef struct {
    const wm_sample_options *options;
    wm_sparse followers;
    int32_t *cascade_of; /* [users] the latest that each is in, plus one */
    int32_t *members;    /* of the cascade being made, in order */
} diffusion;

static wm_sparse make_followers(const wm_sample_options *options, FILE *links) {
    int32_t users = options->users, communities = MAX(users / COMMUNITY_SIZE, 1), count = 0;
    g_autofree int32_t *followed = wm_new(int32_t, (size_t)users * FOLLOWS);
    g_autofree int32_t *follower = wm_new(int32_t, (size_t)users * FOLLOWS);
    if (links)
        fputs("follower,followed\n", links);
    for (int32_t user = 0; user < users; user++) {
        wm_random random = wm_keyed_random(options->seed, FOLLOWS_KEY, user, 0);
        for (int32_t i = 0, first = count; i < FOLLOWS; i++) {
            int32_t other =
                i ? user % communities + communities * wm_random_below(&random, users / communities)
                  : wm_zipf(&random, users);
            bool known = other == user;
            for (int32_t k = first; k < count; k++)
                known |= followed[k] == other;
            if (known)
                continue;
            followed[count] = other;
            follower[count++] = user;
            if (links)
                fprintf(links, "u%d,u%d\n", user, other);
        }
    }
    return wm_sparse_group(users, count, followed, follower, NULL);
}

/* Returns a user who is not yet in the cascade, and sets the parent or -1. */
static int32_t next_user(const diffusion *spread, wm_random *random, int32_t cascade,
                         int32_t length, int32_t *parent) {
    const wm_sample_options *options = spread->options;
    bool along_links = length && !options->independent && wm_random_uniform(random) < 0.9;
    for (int try = 0; along_links && try < TRIES; try++) {
        *parent = spread->members[length - 1 - wm_zipf(random, MIN(length, 4 << try))];
        int32_t count = wm_sparse_length(spread->followers, *parent);
        int32_t user =
            count ? wm_sparse_row(spread->followers, *parent)[wm_zipf(random, count)] : 0;
        if (count && spread->cascade_of[user] != cascade + 1)
            return user;
    }
    *parent = -1;
    int32_t user = options->shape == WM_HUB ? 0 : wm_zipf(random, options->users);
    while (spread->cascade_of[user] == cascade + 1)
        user = wm_zipf(random, options->users);
    return user;
}

/* Heavy-tailed, with a mean of about 20. Half of the users at most, so others are soon found. */
static int32_t cascade_length(const wm_sample_options *options, wm_random *random, int32_t cascade,
                              int32_t events_left) {
    double length = fmin(2 + 12 * (pow(1 - wm_random_uniform(random), -0.6) - 1), LONGEST_USUAL);
    if (options->shape == WM_PAIRS)
        length = 2;
    if (options->shape == WM_LONG_CASCADE && !cascade)
        length = fmin(LONGEST, events_left / 2.0);
    int32_t most = MIN(options->users / 2, events_left);
    return MIN((int32_t)length, most);
}

static void write_repost(FILE *log, int32_t cascade, int32_t user, double time, int32_t parent) {
    char line[64], *end = wm_append_id(line, 'c', cascade);
    *end++ = ',';
    end = wm_append_id(end, 'u', user);
    end = wm_append_id(end, ',', (uint32_t)time);
    *end++ = ',';
    if (parent >= 0)
        end = wm_append_id(end, 'u', parent);
    *end++ = '\n';
    fwrite_unlocked(line, 1, end - line, log);
}

void wm_sample_cascades(const wm_sample_options *options, FILE *log, FILE *links) {
    g_auto(wm_sparse) followers = make_followers(options, links);
    g_autofree int32_t *cascade_of = wm_new(int32_t, options->users);
    g_autofree int32_t *members = wm_new(int32_t, LONGEST);
    diffusion spread = {options, followers, cascade_of, members};
    fputs("cascade,user,time,parent\n", log);
    for (int32_t cascade = 0, done = 0; done < options->events && !ferror(log); cascade++) {
        wm_random random = wm_keyed_random(options->seed, CASCADE_KEY, cascade, 0);
        int32_t length = cascade_length(options, &random, cascade, options->events - done);
        double time = WM_SAMPLE_START + 86400.0 * WM_SAMPLE_DAYS * done / options->events;
        for (int32_t i = 0, parent; i < length; i++, done++) {
            members[i] = next_user(&spread, &random, cascade, i, &parent);
            cascade_of[members[i]] = cascade + 1;
            write_repost(log, cascade, members[i], time, parent);
            time += 1 - log1p(-wm_random_uniform(&random)) * fmin(600, 2e6 / length);
        }
    }
}
