#include "data/homes.h"

#include "base/tally.h"

/* Chosen on half of the venues of Foursquare New York, with their categories as labels. */
enum { LEAST_VISITS = 10, LEAST_UNTIMED_VISITS = 20, NIGHT_BEGINS = 20, NIGHT_ENDS = 8 };
static const double LEAST_SHARE = 0.75, LEAST_NIGHT_SHARE = 0.25;

/* A home's category is made of these words alone, so "Home Depot" and "Funeral Home" are not. */
static const char HOME_WORDS[] =
    " home house residence residential apartment condo condominium flat dwelling housing townhouse"
    " duplex dorm dormitory dormitories"
    /* Foursquare's ids: two of Home (private), Residential Building, and Housing Development. */
    " 4bf58dd8d48988d103941735 5032891291d4c4b30a586d68 4d954b06a243a5684965b473"
    " 4f2a210c4b9023bd5841ed28 ";
static const char OTHER_WORDS[] = " private my our own family friend s other or and area building"
                                  " complex block development college student hall nursing mobile ";

/* In the singular or the plural. */
static bool is_among(const char *word, const char *words) {
    int length = (int)strlen(word);
    g_autofree char *as_given = g_strdup_printf(" %s ", word);
    g_autofree char *singular = g_strdup_printf(" %.*s ", length - (word[length - 1] == 's'), word);
    return strstr(words, as_given) || strstr(words, singular);
}

bool wm_is_home_category(const char *category) {
    /* Of a path such as "Community > Residential Building", the last part is the category. */
    g_autofree char *text = g_ascii_strdown(strrchr(category, '>') ?: category, -1);
    for (char *c = text; *c; c++)
        if (g_ascii_ispunct(*c) || g_ascii_isspace(*c))
            *c = ' ';
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    bool home = false;
    for (char **word = words; *word; word++) {
        if (**word && is_among(*word, HOME_WORDS))
            home = true;
        else if (**word && !is_among(*word, OTHER_WORDS))
            return false;
    }
    return home;
}

wm_visit_list wm_visit_list_of(const wm_dataset *data, int splits) {
    return (wm_visit_list){data->actors.count, data->items.names.count,
                           data->actor_start,  data->item,
                           data->time,         data->offset,
                           data->split,        splits};
}

typedef struct {
    int32_t visits, at_night;
} stay;

typedef struct {
    int32_t visits;
    stay first, second; /* of the two who come most */
} venue_record;

/* Ties go to the night, so that the order of users does not matter. */
static bool exceeds(stay a, stay b) {
    return a.visits > b.visits || (a.visits == b.visits && a.at_night > b.at_night);
}

static void add_stay(venue_record *venue, stay user) {
    venue->visits += user.visits;
    if (exceeds(user, venue->first)) {
        venue->second = venue->first;
        venue->first = user;
    } else if (exceeds(user, venue->second)) {
        venue->second = user;
    }
}

static bool is_at_night(wm_visit_list visits, int32_t event) {
    double hour = wm_hour_of_day(visits.time[event] + 60.0 * visits.offset[event]);
    return hour >= NIGHT_BEGINS || hour < NIGHT_ENDS;
}

void wm_mark_homes_by_visits(wm_visit_list visits, const int32_t *known_visits, int32_t known,
                             uint8_t *homes) {
    g_autofree venue_record *venues = wm_new(venue_record, visits.venues);
    g_auto(wm_tally) stays = wm_tally_new(visits.venues, WM_FLOATS(stay));
    for (int32_t user = 0; user < visits.users; user++) {
        wm_tally_reset(&stays);
        for (int32_t e = visits.start[user]; e < visits.start[user + 1]; e++) {
            if (visits.split && visits.split[e] >= visits.splits)
                continue;
            stay *own = wm_tally_touch(&stays, visits.venue[e]);
            own->visits++;
            own->at_night += visits.time && is_at_night(visits, e);
        }
        for (int32_t i = 0; i < stays.count; i++)
            add_stay(&venues[stays.id[i]], *(const stay *)wm_tally_row(&stays, i));
    }
    for (int32_t i = 0; i < visits.venues; i++) {
        venue_record v = venues[i];
        int32_t own = v.first.visits + v.second.visits;
        int32_t at_night = v.first.at_night + v.second.at_night;
        bool lived_in = visits.time ? own >= LEAST_VISITS && at_night >= LEAST_NIGHT_SHARE * own
                                    : own >= LEAST_UNTIMED_VISITS;
        if (lived_in && own >= LEAST_SHARE * MAX(v.visits, i < known ? known_visits[i] : 0))
            homes[i] = 1;
    }
}

bool wm_counts_suggest_home(int32_t visits, int32_t visitors) {
    return visitors > 0 && visits / visitors >= LEAST_VISITS;
}
