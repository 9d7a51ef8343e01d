/* Following a cascade. Each of its users recalls the training cascades that it was in, and who came
 * near it there. These echoes add up, and fade as the cascade goes on. */
#pragma once

#include "model/blend/past.h"

/* How a candidate stood to one user in that user's training cascades. */
typedef struct {
    float next, soon, before, together; /* by their places */
    float prompt;                       /* it followed within a short time */
    float alike;                        /* in cascades like this one */
    float timely;                       /* in cascades of about this time */
    float earlier;                      /* in cascades that began before this moment */
} wm_echo;

enum { WM_ECHO_WIDTH = WM_FLOATS(wm_echo) };

typedef union {
    wm_echo named;
    float at[WM_ECHO_WIDTH];
} wm_echo_sums;

/* Over the cascade so far. Sums that fade are stored divided by how far they have faded. */
typedef struct {
    float fast_guess, slow_guess;
    float place, other_cascades; /* of the user itself, beside the guesses for a quick scan */
    wm_echo_sums fast, slow;
    float sources, with_first; /* `sources` fades slowly, and the links' `lately` fast */
    float follows, follows_lately, followed, followed_lately;
} wm_heard;

#define WM_FAST_FADING 0.6F
#define WM_SLOW_FADING 0.95F

typedef struct {
    float place;       /* in this cascade, from 1. Later members are noted too */
    float in_training; /* 1 if the model has this cascade, with this user in it */
} wm_member;

/* A training cascade that shares users with this one. */
typedef struct {
    float likeness; /* fades slowly */
    float place;    /* there, of the user last shared */
} wm_lookalike;

enum { WM_ECHO_REACH = 32 }; /* events to either side of a user that its echo takes in */

/* What all listeners share. */
typedef struct {
    const wm_past *past;
    wm_sparse followers; /* the links, reversed */
    double pace, span;   /* the usual time between a cascade's events, and that of the log */
    wm_echo_sums by_offset[2 * WM_ECHO_REACH + 1];
} wm_acoustics;

/* The past keeps the arrays. */
wm_acoustics wm_acoustics_of(const wm_past *past);

/* A listener's tallies: of wm_heard, wm_echo, wm_member and the owner's own over the users, and of
 * wm_lookalike over the training cascades. */
enum { WM_HEARD, WM_LATEST_ECHO, WM_MEMBERS, WM_EXTRAS, WM_LOOKALIKES };

/* One thread's. Borrows both pointers. */
typedef struct {
    const wm_acoustics *acoustics;
    wm_tally *tallies;
    int32_t actor, self; /* the cascade, in the table and in the model */
    int32_t from, until; /* the sums are of these events */
    float fast, slow;    /* how far they have faded */
} wm_listener;

/* Makes the tallies, which the caller clears. */
wm_listener wm_listener_new(const wm_acoustics *acoustics, wm_tally *tallies, int32_t extras_width);

/* Brings the sums up to a query, which has an earlier event. Queries in order cost the least. */
void wm_listen_until(wm_listener *l, const wm_query *query);

/* A rough guess at how likely a user is to come next. */
static inline float wm_guess_of(const wm_listener *listener, const wm_heard *heard) {
    return heard->fast_guess * listener->fast + heard->slow_guess * listener->slow;
}

/* The user's training cascades, other than this one. */
static inline float wm_other_cascades(const wm_listener *listener, int32_t user) {
    const wm_member *member = wm_tally_peek(&listener->tallies[WM_MEMBERS], user);
    return (float)wm_sparse_length(listener->acoustics->past->events_at, user) -
           member->in_training;
}

/* Those of its cascade within `reach` of an event. */
static inline wm_range wm_events_around(const wm_dataset *events, int32_t event, int32_t reach) {
    const int32_t *bounds = events->actor_start + events->actor[event];
    return (wm_range){MAX(bounds[0], event - reach), MIN(bounds[1], event + reach + 1)};
}
