#include "model/blend/cascade/history.h"

typedef wm_cascade_features features;

enum { EVENTS = 32 };

/* Some of the candidate's events, laid out for whole vectors. Places not in use weigh 0. */
typedef struct {
    int32_t count;
    float weight[EVENTS];
    float ago[EVENTS], age[EVENTS]; /* seconds before now, and after its cascade began */
    float place[EVENTS];
    const wm_occurrence *at[EVENTS];
} recent;

void wm_prefetch_history(const wm_cascade_query *q, int32_t user) {
    wm_occurrences all = wm_view_occurrences(q->view, user);
    int32_t read = MIN(all.count, EVENTS);
    wm_prefetch(all.at + all.count - read, read * sizeof *all.at);
}

/* The last of a range that are in other cascades. */
static inline void gather(const wm_cascade_query *q, const wm_occurrence *all, wm_range some,
                          recent *r) {
    double now = q->question->now;
    int32_t count = 0, self = q->question->actor;
    memset(r, 0, offsetof(recent, at));
    for (const wm_occurrence *o = all + some.end; o-- > all + some.first && count < EVENTS;) {
        if (o->id.actor == self)
            continue;
        r->weight[count] = 1;
        r->ago[count] = (float)(now - o->time);
        r->age[count] = o->age;
        r->place[count] = (float)o->id.index;
        r->at[count++] = o;
    }
    r->count = count;
}

/* Of events before the query's moment. */
WM_WIDE static void describe_habits(const wm_cascade_query *q, const recent *r, features *x) {
    float hour = 0, age = 0, ages = 0, share = 1 / (float)(r->count + 1);
    float steps_a_second = (float)(WM_STEPS_A_GAP / q->scales.gap), this_age = x->age;
#pragma omp simd reduction(+ : hour, age, ages)
    for (int i = 0; i < EVENTS; i++) {
        float days = wm_fast_min(r->ago[i] * (1.0F / 86400), 1e9F);
        float hours = 24 * (days - (float)(int32_t)(days + 0.5F));
        float older = wm_fast_log2p1(r->age[i] * steps_a_second) - this_age;
        hour += r->weight[i] / (1 + hours * hours / 4);
        age += r->weight[i] / (1 + older * older);
        ages += r->weight[i] * older;
    }
    x->at_this_hour = (hour + 0.25F) * share;
    x->at_this_age = (age + 0.25F) * share;
    x->usual_age = wm_expf(ages * share * (float)(G_LN2 / 2));
}

static void describe_activity(const wm_cascade_query *q, const recent *r, features *x) {
    float never = wm_log_time(q, 4 * q->scales.span);
    x->since_last = r->count > 0 ? MIN(never, wm_log_time(q, r->ago[0])) : never;
    x->since_third = r->count > 2 ? MIN(never, wm_log_time(q, r->ago[2])) : never;
    x->since_eighth = r->count > 7 ? MIN(never, wm_log_time(q, r->ago[7])) : never;
    int32_t since = 0;
    while (since < r->count && r->at[since]->time >= q->question->events.at->time)
        since++;
    x->since_start = (float)since;
}

/* Fills `lately` with each event's part in active_lately. */
WM_WIDE static void describe_nearness(const wm_cascade_query *q, const recent *r, float *lately,
                                      features *x) {
    float per_gaps = (float)(1 / (30 * q->scales.gap)), per_season = (float)(32 / q->scales.span);
    float active = 0, season = 0, places = 0, this_place = wm_fast_log2p1(x->length);
#pragma omp simd reduction(+ : active, season, places)
    for (int i = 0; i < EVENTS; i++) {
        lately[i] = r->weight[i] / (1 + fabsf(r->ago[i]) * per_gaps);
        active += lately[i];
        season += r->weight[i] / (1 + fabsf(r->ago[i]) * per_season);
        places += r->weight[i] * (wm_fast_log2p1(r->place[i]) - this_place);
    }
    x->active_lately = active;
    x->active_season = season;
    x->usual_place = wm_expf(places / (float)(r->count + 1) * (float)(G_LN2 / 2));
}

static void describe_similarity(const wm_cascade_query *q, const recent *r, const float *lately,
                                features *x) {
    int32_t rows[EVENTS], places[EVENTS], found = 0;
    for (int32_t i = 0; i < r->count; i++) {
        places[found] = i;
        rows[found] = wm_tally_find(q->cascades, r->at[i]->id.actor);
        found += rows[found] >= 0;
    }
    float share = 1 / (float)(r->count + 1);
    for (int32_t k = 0; k < found; k++) {
        wm_similar_cascade other = *(const wm_similar_cascade *)wm_tally_row(q->cascades, rows[k]);
        x->own_similarity += other.similarity * share;
        x->own_best_similarity = MAX(x->own_best_similarity, other.similarity);
        x->own_timely_similarity += other.similarity * lately[places[k]];
        x->own_recent_similarity += other.recent_similarity * share;
        x->own_shared += (float)(other.similarity > 0) * share;
        x->own_after += (float)(r->place[places[k]] > other.place) * other.similarity;
        x->own_with_first += other.has_first;
    }
}

static void describe_reposts(const wm_cascade_query *q, const recent *r, features *x) {
    for (int32_t i = 0; i < r->count; i++) {
        if (!wm_has_joined(q, r->at[i]->parent))
            continue;
        const wm_member *member = wm_tally_peek(q->joined, r->at[i]->parent);
        x->reposts++;
        x->reposts_of_latest += member->lately;
        x->reposts_of_spreaders += member->reposts / x->length;
    }
}

void wm_describe_history(const wm_cascade_query *q, int32_t user, features *x) {
    const wm_log *log = q->view->log;
    wm_occurrences all = wm_view_occurrences(q->view, user);
    bool has_later = log->timed && !q->question->replays;
    int32_t now = has_later ? wm_count_before(all.at, all.count, q->question->now) : all.count;
    /* One more, in case this cascade is among them: how many are read must not leak the label. */
    recent r;
    float lately[EVENTS];
    gather(q, all.at, wm_range_around(all.count, now, EVENTS + 1), &r);
    describe_nearness(q, &r, lately, x);
    describe_similarity(q, &r, lately, x);
    if (log->has_parents)
        describe_reposts(q, &r, x);
    if (!log->timed)
        return;
    if (now < all.count)
        gather(q, all.at, (wm_range){0, now}, &r);
    x->cascades_so_far = (float)now;
    if (r.count)
        x->own_last_similarity =
            ((const wm_similar_cascade *)wm_tally_peek(q->cascades, r.at[0]->id.actor))->similarity;
    describe_activity(q, &r, x);
    describe_habits(q, &r, x);
}
