/* Resolves the roles from headings and first rows, and asks wherever a guess could misread. */
#include "base/progress.h"
#include "data/segment/choice.h"

#define VENUE_HEADINGS                                                                        \
    "venue venueid poi poiid place placeid location locationid locid spot spotid businessid|" \
    "item itemid vid site siteid storeid shopid stationid|venuename poiname placename "       \
    "locationname"

const wm_role WM_ROLE_LIST[] = {
    [WM_ROLE_CASCADE] = {"cascade", "cascade cascadeid|message messageid msgid tweet tweetid post "
                                    "postid story storyid thread threadid meme memeid cid"},
    [WM_ROLE_USER] = {"user", "user userid uid|username screenname member memberid customer "
                              "customerid person personid visitor visitorid deviceid accountid"},
    [WM_ROLE_VENUE] = {"venue", VENUE_HEADINGS},
    [WM_ROLE_TIME] = {"time",
                      "time timestamp datetime ts epoch unixtime unixtimestamp utctime timeutc "
                      "utctimestamp timestamputc utcdatetime datetimeutc timestampms localtime "
                      "localtimestamp localdatetime checkintime checkintimestamp checkindatetime "
                      "checkedinat visittime visitedat eventtime|createdat date checkindate "
                      "visitdate utcdate localdate created when"},
    [WM_ROLE_DATE] = {"date", "date checkindate visitdate utcdate localdate|day"},
    [WM_ROLE_OFFSET] = {"offset", "offset utcoffset gmtoffset tzoffset timezoneoffset timeoffset "
                                  "offsetminutes timezoneoffsetinminutes|timezone tz"},
    [WM_ROLE_LAT] = {"lat", "lat latitude|venuelat venuelatitude poilat poilatitude"},
    [WM_ROLE_LON] = {"lon", "lon lng long longitude|venuelon venuelng venuelongitude poilon poilng "
                            "poilongitude"},
    [WM_ROLE_CATEGORY] = {"category",
                          "category categoryname cat catname venuecategory venuecategoryname "
                          "poicategory poicategoryname poicatname placecategory|categoryid catid "
                          "venuecategoryid poicategoryid poicatid categories|venuetype placetype"},
    [WM_ROLE_TRIP] = {"trip", "trip tripid trajectory trajectoryid traj trajid"},
    [WM_ROLE_PARENT] = {"parent", "parent parentuser parentuserid|parentid sourceuser fromuser"},
    [WM_ROLE_SPLIT] = {"split", "split splittag datasplit"},
    [WM_ROLES] = {0},
};

static const char *const LAYOUTS[] = {
    [WM_TSMC] = "user=1,venue=2,category=4,lat=5,lon=6,offset=7,time=8",
    [WM_SNAP] = "user=1,time=2,lat=3,lon=4,venue=5",
};

typedef enum { OTHER, CLOCK, SLOT, DATE, EPOCH, TIMESTAMP, CONTENTS } content;

static content content_of(const char *text) {
    wm_time_format any = {WM_ANY_TIME};
    wm_written_time time;
    if (!wm_time_scan(wm_cell_of(text), &any, &time))
        return time.form < WM_TIME_EPOCH    ? (time.has_clock ? TIMESTAMP : DATE)
               : time.form == WM_TIME_EPOCH ? EPOCH
                                            : SLOT;
    g_autofree char *dated = g_strconcat("2000-01-01 ", text, NULL);
    return *text && !wm_time_scan(wm_cell_of(dated), &any, &time) ? CLOCK : OTHER;
}

/* What most of the first rows hold. */
static content content_of_column(const wm_table *table, int column) {
    guint count[CONTENTS] = {0};
    for (guint r = 0; r < table->sample->len; r++) {
        content found = content_of(((char **)table->sample->pdata[r])[column]);
        if (2 * ++count[found] > table->sample->len)
            return found;
    }
    return OTHER;
}

static bool has_role(const wm_choice *choice, int column) {
    for (int role = 0; role < WM_ROLES; role++)
        if (role != WM_ROLE_DATE && choice->fit[role].column == column)
            return true;
    return false;
}

/* Ids too can look like seconds since 1970, so a number needs a heading that hints at time. */
static int find_unused_times(const wm_choice *choice, content least) {
    const wm_table *table = choice->table;
    for (int column = 0; column < table->width; column++) {
        if (has_role(choice, column))
            continue;
        content found = content_of_column(table, column);
        g_autofree char *key = wm_heading_key(table->headings[column]);
        if (found >= least &&
            (found != EPOCH || g_regex_match_simple("time|date|stamp|epoch|unix|sec|utc|edat$|^t$",
                                                    key, G_REGEX_RAW, 0)))
            return column;
    }
    return -1;
}

static bool resolve_times(wm_choice *choice, GError **error) {
    bool timed = wm_choice_has(choice, WM_ROLE_TIME);
    content own =
        timed ? content_of_column(choice->table, choice->fit[WM_ROLE_TIME].column) : OTHER;
    if (!timed && choice->given[WM_ROLE_DATE] && !choice->given[WM_ROLE_TIME]) {
        choice->fit[WM_ROLE_TIME] = choice->fit[WM_ROLE_DATE];
        wm_choice_drop(choice, WM_ROLE_DATE);
        return true;
    }
    if (!timed)
        wm_choice_drop(choice, WM_ROLE_OFFSET);
    if (!timed || (own != CLOCK && !choice->given[WM_ROLE_DATE]) ||
        choice->fit[WM_ROLE_DATE].column == choice->fit[WM_ROLE_TIME].column)
        wm_choice_drop(choice, WM_ROLE_DATE);
    if (choice->given[WM_ROLE_TIME] || choice->given[WM_ROLE_DATE] || !choice->table->headings ||
        (timed && (own == OTHER || own >= EPOCH)))
        return true;
    int other = find_unused_times(choice, own == CLOCK || own == DATE ? EPOCH : DATE);
    if (other >= 0 && timed)
        return wm_table_ask(choice->table, error,
                            "column %d holds only part of a time, but column %d holds timestamps; "
                            "choose with --columns time=NUMBER",
                            choice->fit[WM_ROLE_TIME].column + 1, other + 1);
    return other < 0 || wm_table_ask(choice->table, error,
                                     "no heading names a time, but column %d holds times; give "
                                     "--columns time=%d, or time=none to keep the file's order",
                                     other + 1, other + 1);
}

/* A tweet's id beside a venue is just an extra column, and so is a place beside a cascade's id. */
static bool resolve_domain(wm_choice *choice, const wm_plan *plan, GError **error) {
    wm_column_fit cascade = choice->fit[WM_ROLE_CASCADE], venue = choice->fit[WM_ROLE_VENUE];
    bool has_places = venue.column >= 0 || plan->options->grid;
    int venue_tier = venue.column < 0 ? 0 : venue.tier;
    if (cascade.column >= 0 &&
        (has_places ? cascade.tier == venue_tier
                    : cascade.tier > 0 && wm_choice_has(choice, WM_ROLE_LAT)))
        return wm_table_ask(choice->table, error,
                            "this could be a log of check-ins or of cascades; give --columns "
                            "cascade=none for check-ins, or cascade=%d for cascades",
                            cascade.column + 1);
    if (cascade.column >= 0 && (!has_places || cascade.tier < venue_tier)) {
        const wm_role_number unused[] = {WM_ROLE_VENUE, WM_ROLE_LAT, WM_ROLE_LON, WM_ROLE_CATEGORY,
                                         WM_ROLE_TRIP};
        for (size_t i = 0; i < G_N_ELEMENTS(unused); i++)
            wm_choice_drop(choice, unused[i]);
    } else {
        wm_choice_drop(choice, WM_ROLE_CASCADE);
        wm_choice_drop(choice, WM_ROLE_PARENT);
    }
    return true;
}

static bool need_whole_position(const wm_choice *choice, bool wanted, GError **error) {
    return !(wanted || wm_choice_has(choice, WM_ROLE_LAT) || wm_choice_has(choice, WM_ROLE_LON)) ||
           (wm_choice_need(choice, WM_ROLE_LAT, error) &&
            wm_choice_need(choice, WM_ROLE_LON, error));
}

static bool need_places(wm_choice *choice, const wm_segment_options *options, GError **error) {
    for (int role = WM_ROLE_LAT; role <= WM_ROLE_LON; role++)
        if (choice->given[role] && !wm_choice_has(choice, role))
            wm_choice_drop(choice, role == WM_ROLE_LAT ? WM_ROLE_LON : WM_ROLE_LAT);
    if (options->grid && !options->venues) {
        wm_choice_drop(choice, WM_ROLE_VENUE);
        wm_choice_drop(choice, WM_ROLE_CATEGORY);
        return need_whole_position(choice, true, error);
    }
    if (!wm_choice_has(choice, WM_ROLE_VENUE))
        return wm_table_ask(choice->table, error,
                            "no column is known to be the venue or the cascade; give --columns "
                            "venue=NUMBER or cascade=NUMBER%s",
                            wm_choice_has(choice, WM_ROLE_LAT) ? ", or use map cells with --grid"
                                                               : "");
    return need_whole_position(choice, false, error);
}

/* An export of unsigned trips often keeps its user column. Returns that column, or -1. */
static int drop_blank_user(wm_choice *choice, const wm_plan *plan) {
    wm_column_fit user = choice->fit[WM_ROLE_USER];
    if (!plan->unsplit || user.column < 0 || user.rival >= 0 ||
        !wm_choice_has(choice, WM_ROLE_TRIP))
        return -1;
    for (guint r = 0; r < choice->table->sample->len; r++)
        if (*((char **)choice->table->sample->pdata[r])[user.column])
            return -1;
    wm_choice_drop(choice, WM_ROLE_USER);
    return user.column;
}

static bool need_user(const wm_choice *choice, const wm_plan *plan, GError **error) {
    if (wm_choice_has(choice, WM_ROLE_USER) || !wm_choice_has(choice, WM_ROLE_TRIP))
        return wm_choice_need(choice, WM_ROLE_USER, error);
    return plan->unsplit ||
           wm_table_ask(choice->table, error,
                        "no column is known to be the user; give --columns user=NUMBER, or for "
                        "trips whose users are unknown, --split none");
}

/* No heading is known, and one is a number, a time, or a value of its own column. */
static bool header_is_data(const wm_table *table) {
    bool like_data = false;
    for (int role = 0; role < WM_ROLES; role++)
        if (wm_table_find(table, &WM_ROLE_LIST[role]).column >= 0)
            return false;
    for (int column = 0; column < table->width; column++) {
        const char *heading = table->headings[column];
        like_data |= content_of(heading) != OTHER;
        for (guint r = 0; *heading && r < table->sample->len; r++)
            like_data |= g_str_equal(heading, ((char **)table->sample->pdata[r])[column]);
    }
    return like_data;
}

static bool assign_all(wm_choice *choice, wm_texts lists, GError **error) {
    for (int32_t i = 0; i < lists.count; i++)
        if (!wm_choice_assign(choice, lists.at[i], error))
            return false;
    return true;
}

static bool open_log(wm_choice *choice, const char *path, const wm_plan *plan, GError **error) {
    const wm_segment_options *options = plan->options;
    bool headed = !options->no_header && options->layout == WM_NO_LAYOUT;
    wm_table_format format =
        wm_plan_table_format(plan, WM_ROLE_LIST, headed ? WM_WITH_HEADER : WM_MAYBE_HEADER);
    format.separator = options->separator < 0 ? 0 : WM_SEPARATORS[options->separator];
    choice->by_layout = options->layout != WM_NO_LAYOUT && !options->columns.count;
    if ((options->layout != WM_NO_LAYOUT &&
         !wm_choice_assign(choice, LAYOUTS[options->layout], error)) ||
        !assign_all(choice, options->columns, error) ||
        !wm_choice_open(choice, path, format, headed, error))
        return false;
    if (!headed && choice->table->headings) {
        choice->table->title_rows++;
        g_clear_pointer(&choice->table->headings, g_strfreev);
    }
    return !headed || !header_is_data(choice->table) ||
           wm_table_ask(choice->table, error,
                        "the first row is not a header; give --layout " WM_LAYOUT_NAMES
                        ", or --no-header with --columns such as user=1,venue=2,time=3");
}

wm_table *wm_open_log_table(const char *path, const wm_plan *plan, wm_columns *columns,
                            GError **error) {
    g_auto(wm_choice) choice = {"--columns"};
    if (!open_log(&choice, path, plan, error) || !resolve_domain(&choice, plan, error) ||
        !need_user(&choice, plan, error) ||
        (!wm_choice_has(&choice, WM_ROLE_CASCADE) && !need_places(&choice, plan->options, error)) ||
        !resolve_times(&choice, error))
        return NULL;
    columns->blank_user = drop_blank_user(&choice, plan);
    if (!plan->reads_trips && wm_choice_has(&choice, WM_ROLE_USER))
        wm_choice_drop(&choice, WM_ROLE_TRIP);
    if (!plan->reads_splits)
        wm_choice_drop(&choice, WM_ROLE_SPLIT);
    return wm_choice_finish(&choice, columns, error);
}

wm_table *wm_open_venue_table(const wm_plan *plan, wm_columns *columns, GError **error) {
    const wm_segment_options *options = plan->options;
    wm_role roles[WM_ROLES + 1];
    memcpy(roles, WM_ROLE_LIST, sizeof roles);
    roles[WM_ROLE_VENUE].headings = "venue venueid poi poiid placeid locationid|id|" VENUE_HEADINGS;
    g_auto(wm_choice) choice = {"--venue-columns"};
    wm_table_format format = wm_plan_table_format(
        plan, roles, options->venue_columns.count ? WM_MAYBE_HEADER : WM_WITH_HEADER);
    if (!assign_all(&choice, options->venue_columns, error) ||
        !wm_choice_open(&choice, options->venues, format, true, error))
        return NULL;
    for (int role = 0; role < WM_ROLES; role++)
        if (role != WM_ROLE_VENUE && (role < WM_ROLE_LAT || role > WM_ROLE_CATEGORY))
            wm_choice_drop(&choice, role);
    return wm_choice_need(&choice, WM_ROLE_VENUE, error) &&
                   need_whole_position(&choice, !wm_choice_has(&choice, WM_ROLE_CATEGORY), error)
               ? wm_choice_finish(&choice, columns, error)
               : NULL;
}

void wm_note_columns(const wm_table *table, const wm_columns *columns) {
    g_autoptr(GString) list = g_string_new(NULL);
    for (int role = 0; role < WM_ROLES; role++) {
        int column = columns->at[role];
        if (column < 0)
            continue;
        const char *name = WM_ROLE_LIST[role].name;
        g_string_append_printf(list, "%s%s=%d", list->len ? ", " : "", name, column + 1);
        if (table->headings && !g_str_equal(table->headings[column], name)) {
            g_autofree char *heading = wm_cell_show(wm_cell_of(table->headings[column]));
            g_string_append_printf(list, " %s", heading);
        }
    }
    wm_note("%s: columns %s", table->name, list->str);
}
