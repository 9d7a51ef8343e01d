#include "model/blend/cascade/cooccurrence.h"

#include "base/wide.h"

enum {
    SIMILARITY_MEMBERS = 64, /* the latest, by whom other cascades are found similar */
    CASCADES_A_MEMBER = 256,
    SIMILAR_CASCADES = 128, /* the most similar, whose users are read */
    SIMILAR_REACH = 96,     /* places to either side of the shared member */
    SIMILAR_EVENTS = 2048,  /* in all */
    WINDOW_MEMBERS = 24,    /* the latest, around whose other events windows are read */
    WINDOW_EVENTS = 4096,   /* in the latest member's windows; half as many for each one before */
    FEWEST_WINDOW_EVENTS = 500,
    MOST_WINDOWS = 192, /* a member */
};

static const float SIMILARITY_DECAY = 0.95F, WINDOW_DECAY = 0.9F; /* from member to member */

enum { SUMS = WM_FLOATS(wm_cooccurrence) };

typedef union {
    wm_cooccurrence named;
    float at[SUMS];
} sums;

static int32_t member(const wm_cascade_query *q, int32_t back) {
    return wm_latest_event(q->question)[-back].item;
}

static wm_occurrences occurrences_of(const wm_cascade_query *q, int32_t user, int32_t most) {
    return wm_view_occurrences_around(q->view, user, q->question->now, most);
}

static void prefetch_members(const wm_cascade_query *q, int32_t count) {
    for (int32_t back = 0; back < count; back++) {
        __builtin_prefetch(&q->view->log->by_item[member(q, back)]);
        wm_popularity_prefetch(&q->view->popularity, member(q, back));
    }
    for (int32_t back = 0; back < count; back++) {
        wm_occurrences all = wm_view_occurrences(q->view, member(q, back));
        int32_t read = MIN(all.count, CASCADES_A_MEMBER);
        wm_prefetch(all.at + all.count - read, read * sizeof *all.at);
    }
}

void wm_find_similar_cascades(const wm_cascade_query *q) {
    int32_t count = MIN(q->question->events.count, SIMILARITY_MEMBERS);
    float slow = 1, fast = 1;
    prefetch_members(q, count);
    for (int32_t back = 0; back < count; back++, slow *= SIMILARITY_DECAY, fast *= WM_FAST_DECAY) {
        wm_occurrences some = occurrences_of(q, member(q, back), CASCADES_A_MEMBER);
        float rarity = 1 / sqrtf(wm_other_cascades(q, member(q, back)) + 1);
        for (const wm_occurrence *o = some.at; o < some.at + some.count; o++) {
            if (o->id.actor == q->question->actor)
                continue;
            wm_similar_cascade *other = wm_tally_touch(q->cascades, o->id.actor);
            other->place = other->similarity > 0 ? other->place : (float)o->id.index;
            other->similarity += rarity * slow;
            other->recent_similarity += rarity * fast;
        }
    }
    for (int32_t i = 0; i < q->cascades->count; i++) {
        wm_similar_cascade *other = wm_tally_row(q->cascades, i);
        float size = 1 / sqrtf((float)q->view->lengths[q->cascades->id[i]]);
        other->similarity *= size;
        other->recent_similarity *= size;
    }
    wm_occurrences some = occurrences_of(q, q->question->events.at->item, CASCADES_A_MEMBER);
    for (const wm_occurrence *o = some.at; o < some.at + some.count; o++)
        if (o->id.actor != q->question->actor)
            ((wm_similar_cascade *)wm_tally_touch(q->cascades, o->id.actor))->has_first = 1;
}

/* 1 for no time apart, and a half for so much of the log's span. */
static float nearness_in_time(const wm_cascade_query *q, double apart, float part_of_span) {
    return q->view->log->timed ? 1 / (1 + (float)(fabs(apart) / q->scales.span) / part_of_span) : 0;
}

static sums BY_OFFSET[2 * WM_WINDOW + 1];

__attribute__((constructor)) static void weigh_offsets(void) {
    for (int k = 1; k <= WM_WINDOW; k++) {
        float next = powf(0.5F, (float)k - 1), soon = powf(0.92F, (float)k - 1), back = soon / 3;
        BY_OFFSET[WM_WINDOW + k].named = (wm_cooccurrence){next, soon, 0, 1, 0, soon, soon, soon};
        BY_OFFSET[WM_WINDOW - k].named =
            (wm_cooccurrence){0, 0, next + back, 1, 0, back, back, back};
    }
}

static wm_range window_of(const wm_view *view, wm_event_id id, int32_t reach) {
    return (wm_range){MAX(id.index - reach, 0), MIN(id.index + reach + 1, view->lengths[id.actor])};
}

/* Around one event of a member who joined this cascade `then`. Users who have already joined it
 * take up no place after the member. */
WM_WIDE static void add_window(const wm_cascade_query *q, wm_occurrence at, double then,
                               float weight) {
    wm_history other = wm_view_history(q->view, at.id.actor);
    const wm_similar_cascade *cascade = wm_tally_peek(q->cascades, at.id.actor);
    double elapsed = q->question->now - then;
    sums factor = {{1, 1, 1, 1 / sqrtf((float)other.count), 0, cascade->similarity,
                    nearness_in_time(q, at.time - then, 1.0F / 64),
                    nearness_in_time(q, at.time - then, 1.0F / 2048)}};
    for (int i = 0; i < SUMS; i++)
        factor.at[i] *= weight;
    wm_range near = window_of(q->view, at.id, WM_WINDOW);
    int32_t rows[2 * WM_WINDOW + 1];
    wm_touch_items(q->cooccurrences, (wm_history){other.at + near.first, near.end - near.first},
                   rows);
    float per_gap = (float)(1 / q->scales.gap);
    for (int32_t e = near.first, skipped = 0; e < near.end; e++) {
        sums *to =
            (sums *)&((wm_cooccurrences *)wm_tally_row(q->cooccurrences, rows[e - near.first]))
                ->recent;
        const sums *by_offset = &BY_OFFSET[WM_WINDOW + e - at.id.index - skipped];
        skipped += (e > at.id.index) & (wm_tally_find(q->joined, other.at[e].item) >= 0);
#pragma omp simd
        for (int i = 0; i < SUMS; i++)
            to->at[i] += by_offset->at[i] * factor.at[i];
        to->named.prompt +=
            weight / (1 + fabsf((float)(other.at[e].time - at.time - elapsed)) * per_gap);
    }
}

/* Fills `chosen` with a member's events in other cascades, the nearest in time first, until their
 * windows hold `work` events. Returns their number. */
static int32_t choose_windows(const wm_cascade_query *q, int32_t user, int32_t work,
                              wm_occurrence *chosen) {
    wm_occurrences all = wm_view_occurrences(q->view, user);
    double now = q->question->now;
    int32_t later = q->view->log->timed ? wm_count_before(all.at, all.count, now) : all.count;
    int32_t earlier = later - 1, count = 0;
    while (work > 0 && count < MOST_WINDOWS && (earlier >= 0 || later < all.count)) {
        bool back = later == all.count ||
                    (earlier >= 0 && now - all.at[earlier].time <= all.at[later].time - now);
        wm_occurrence at = all.at[back ? earlier-- : later++];
        if (at.id.actor == q->question->actor)
            continue;
        wm_range near = window_of(q->view, at.id, WM_WINDOW);
        work -= near.end - near.first + 4;
        __builtin_prefetch(&q->view->log->by_actor[at.id.actor]);
        chosen[count++] = at;
    }
    return count;
}

static void prefetch_window(const wm_view *view, wm_event_id id, int32_t reach) {
    wm_range near = window_of(view, id, reach);
    wm_prefetch(wm_view_history(view, id.actor).at + near.first,
                (near.end - near.first) * sizeof(wm_event));
}

void wm_count_cooccurrences(const wm_cascade_query *q) {
    enum { AHEAD = 3 };
    int32_t members = MIN(q->question->events.count, WINDOW_MEMBERS),
            start[WINDOW_MEMBERS + 1] = {0};
    wm_occurrence chosen[WINDOW_MEMBERS * MOST_WINDOWS];
    for (int32_t back = 0; back < members; back++)
        start[back + 1] =
            start[back] + choose_windows(q, member(q, back),
                                         MAX(WINDOW_EVENTS >> back, FEWEST_WINDOW_EVENTS),
                                         chosen + start[back]);
    float decay = 1;
    for (int32_t back = 0; back < members; back++, decay *= WINDOW_DECAY) {
        float weight = decay / (float)(start[back + 1] - start[back] + 2);
        for (int32_t i = start[back]; i < start[back + 1]; i++) {
            if (i + AHEAD < start[members])
                prefetch_window(q->view, chosen[i + AHEAD].id, WM_WINDOW);
            add_window(q, chosen[i], wm_latest_event(q->question)[-back].time, weight);
        }
        for (int32_t i = 0; !back && i < q->cooccurrences->count; i++) {
            wm_cooccurrences *both = wm_tally_row(q->cooccurrences, i);
            both->last = both->recent;
        }
    }
}

float wm_read_similar_cascades(const wm_cascade_query *q) {
    wm_shortlist *best = q->spare;
    wm_shortlist_fill(best, q->cascades);
    wm_shortlist_cut(best, SIMILAR_CASCADES);
    int32_t rows[2 * SIMILAR_REACH + 1] = {0};
    float total = 0;
    for (int32_t i = 0, work = 0;
         i < (int32_t)best->count && work < SIMILAR_EVENTS && best->at[i].score > 0; i++) {
        const wm_similar_cascade *cascade = wm_tally_peek(q->cascades, best->at[i].id);
        wm_event_id met = {best->at[i].id, (int32_t)cascade->place};
        const wm_event *events = wm_view_history(q->view, met.actor).at;
        wm_range near = window_of(q->view, met, SIMILAR_REACH);
        float weight = cascade->similarity * cascade->similarity;
        float timely =
            weight * nearness_in_time(q, events[met.index].time - q->question->now, 1.0F / 256);
        wm_history some = {events + near.first, near.end - near.first};
        wm_touch_items(q->mentions, some, rows);
        for (int32_t k = 0, e = near.first; k < some.count; k++, e++) {
            wm_mentions *m = wm_tally_row(q->mentions, rows[k]);
            m->in_similar += weight;
            m->ahead_in_similar += e > met.index ? weight * 8 / (float)(e - met.index + 7) : 0;
            m->in_timely_similar += timely;
            m->similar_count++;
            m->reposts += wm_has_joined(q, events[e].parent);
        }
        total += weight;
        work += some.count;
    }
    return total;
}
