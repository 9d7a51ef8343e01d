/* Which other cascades a cascade's members were in, and who came near them there. */
#pragma once

#include "log/question.h"
#include "log/view.h"
#include "model/blend/fastmath.h"

enum {
    WM_MEMBERS = 128,    /* the latest users of a cascade, which are all that is read of it */
    WM_STEPS_A_GAP = 16, /* shorter times are hardly told apart */
    WM_JOINED_BITS = 1 << 13,
    WM_WINDOW = 24, /* places to either side of a member that count as near */
};

/* A member counts for this much less than the one after it, in a sum that leans on the latest. */
#define WM_FAST_DECAY 0.6F

/* How a user stood to members in other cascades; features.h describes each. */
typedef struct {
    float next, soon, before, together, prompt, similar, timely, fresh;
} wm_cooccurrence;

typedef struct {
    wm_cooccurrence last, recent;
} wm_cooccurrences;

typedef struct {
    float lately;  /* 1 for the latest, and less by WM_FAST_DECAY for each one before */
    float reposts; /* from it in this cascade */
} wm_member;

/* Another cascade that shares members with this one. */
typedef struct {
    float similarity, recent_similarity;
    float place;     /* there, of the latest member that it shares */
    float has_first; /* 1 if it holds this cascade's first user */
} wm_similar_cascade;

/* The rest of what is known of a user before it is a candidate. */
typedef struct {
    float in_similar, ahead_in_similar, in_timely_similar, similar_count;
    float reposts; /* from this cascade's users, in those cascades */
    float active_now;
    float follows_hub; /* as far as a sample of its followers shows; for the prior alone */
    float follows, follows_lately, followed, followed_lately;
} wm_mentions;

/* Constants of the training events, in seconds. */
typedef struct {
    double gap, span; /* the usual time between a cascade's events, and that of the log */
} wm_time_scales;

/* One query's. All is borrowed. */
typedef struct {
    const wm_view *view;
    const wm_question *question;
    wm_time_scales scales;
    wm_tally *own;           /* 1 for each user whom the view has in this very cascade */
    wm_tally *joined;        /* of wm_member, over its first and its latest users */
    wm_tally *cascades;      /* of wm_similar_cascade, over the actors */
    wm_tally *cooccurrences; /* of wm_cooccurrences, over the users */
    wm_tally *mentions;      /* of wm_mentions, over the users */
    wm_shortlist *spare;
    /* A bit for each user in `joined`, shared with others. It saves most look-ups in memory. */
    uint64_t joined_bits[WM_JOINED_BITS / 64];
} wm_cascade_query;

static inline wm_member *wm_join_cascade(wm_cascade_query *q, int32_t user) {
    uint32_t bit = (uint32_t)user % WM_JOINED_BITS;
    q->joined_bits[bit / 64] |= UINT64_C(1) << bit % 64;
    return wm_tally_touch(q->joined, user);
}

/* False for -1. */
static inline bool wm_has_joined(const wm_cascade_query *q, int32_t user) {
    uint32_t bit = (uint32_t)user % WM_JOINED_BITS;
    return q->joined_bits[bit / 64] >> bit % 64 & 1 && user >= 0 &&
           wm_tally_find(q->joined, user) >= 0;
}

static inline float wm_log_time(const wm_cascade_query *q, double seconds) {
    return wm_fast_log2p1((float)MAX(seconds, 0) * (float)(WM_STEPS_A_GAP / q->scales.gap));
}

/* The user's cascades in the view, other than this one. */
static inline float wm_other_cascades(const wm_cascade_query *q, int32_t user) {
    return (float)wm_popularity_count(&q->view->popularity, user) - wm_tally_get(q->own, user);
}

/* In this order, on untouched tallies. The last returns the feature similarity_total. */
void wm_find_similar_cascades(const wm_cascade_query *q);
void wm_count_cooccurrences(const wm_cascade_query *q);
float wm_read_similar_cascades(const wm_cascade_query *q);
