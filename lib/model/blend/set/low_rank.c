#include "model/blend/set/low_rank.h"

enum {
    COARSE_BANDS = 3, /* an eighth of the components */
    AT_ONCE = 4,      /* of the user's venues, which then share each load of the candidate's */
};

WM_WIDE static float inverse_length(const int8_t *values, int32_t count) {
    int32_t squares = 0;
    for (int32_t k = 0; k < count; k++)
        squares += values[k] * values[k];
    return squares ? 1 / sqrtf((float)squares) : 0;
}

wm_low_rank wm_low_rank_open(wm_section *model, const float *visitors, int32_t items,
                             wm_keeper *kept) {
    wm_low_rank all = {wm_get_venue_vectors(model, items), .visitors = visitors};
    for (int band = 1; band <= WM_BANDS; band++)
        all.band_start[band] = ((all.vectors.rank - 1) >> (WM_BANDS - band)) + 1;
    float *inverse = wm_keep_new(kept, float, all.vectors.count);
    WM_SHARED_FOR (venue, all.vectors.count)
        inverse[venue] = inverse_length(wm_venue_vector(&all.vectors, venue), all.vectors.rank);
    all.inverse_length = inverse;
    return all;
}

static bool has_vector(const wm_low_rank *all, int32_t venue) {
    return venue < all->vectors.count && all->inverse_length[venue] > 0;
}

void wm_prefetch_low_rank(const wm_low_rank *all, int32_t venue) {
    if (venue >= all->vectors.count)
        return;
    wm_prefetch(wm_venue_vector(&all->vectors, venue), all->vectors.rank);
    __builtin_prefetch(all->vectors.scale + venue);
    __builtin_prefetch(all->inverse_length + venue);
}

static inline void widen(int16_t *restrict to, const int8_t *restrict from, int32_t count) {
    for (int32_t k = 0; k < count; k++)
        to[k] = (int16_t)from[k];
}

/* Over a range of components. The lanes make the sum the same on every processor. */
static inline float dot(const float *a, const float *b, int32_t first, int32_t end) {
    float sums[WM_LANES] = {0};
    for (; first + WM_LANES <= end; first += WM_LANES)
#pragma omp simd
        for (int lane = 0; lane < WM_LANES; lane++)
            sums[lane] += a[first + lane] * b[first + lane];
    for (; first < end; first++)
        sums[0] += a[first] * b[first];
    return wm_sum_of_lanes(sums);
}

WM_WIDE void wm_find_user_vectors(const wm_low_rank *all, const wm_venue_profile *profile,
                                  wm_user_vectors *user, wm_set_features *x) {
    int32_t rank = all->vectors.rank;
    float *restrict sum = memset(user->sum, 0, rank * sizeof *sum);
    user->count = 0;
    for (int32_t i = 0; i < profile->count; i++)
        wm_prefetch_low_rank(all, profile->venue[i]);
    for (int32_t i = 0; i < profile->count; i++) {
        int32_t venue = profile->venue[i];
        if (!has_vector(all, venue))
            continue;
        const int8_t *values = wm_venue_vector(&all->vectors, venue);
        float weight = all->vectors.scale[venue] / sqrtf(profile->visitors[i] + 1);
        for (int32_t k = 0; k < rank; k++)
            sum[k] += weight * (float)values[k];
        if (user->count == WM_COMPARED_VENUES)
            continue;
        widen(user->values + (size_t)user->count * rank, values, rank);
        user->inverse_length[user->count] = all->inverse_length[venue];
        user->venue[user->count++] = venue;
    }
    x->coarse_norm = dot(sum, sum, 0, all->band_start[COARSE_BANDS]);
    x->profile_norm = dot(sum, sum, 0, rank);
}

/* The candidate's values times AT_ONCE rows. */
static inline void multiply(const int16_t *values, const int16_t *rows, size_t rank,
                            int32_t *products) {
    int32_t a = 0, b = 0, c = 0, d = 0;
    for (size_t k = 0; k < rank; k++) {
        a += values[k] * rows[k];
        b += values[k] * rows[k + rank];
        c += values[k] * rows[k + 2 * rank];
        d += values[k] * rows[k + 3 * rank];
    }
    products[0] = a;
    products[1] = b;
    products[2] = c;
    products[3] = d;
}

/* Negative cosines, and a venue's with itself, count as 0. */
static inline void describe_cosines(const wm_user_vectors *user, int32_t venue,
                                    const int32_t *products, float inverse_length,
                                    wm_set_features *x) {
    float best[WM_LANES] = {0}, sum[WM_LANES] = {0}, cubes[WM_LANES] = {0}, largest = 0;
    for (int32_t first = 0, count = user->count; first < count; first += WM_LANES)
#pragma omp simd
        for (int lane = 0; lane < WM_LANES; lane++) {
            int32_t i = first + lane, counts = (i < count) & (user->venue[i] != venue);
            int32_t product = products[i] & -(counts & (products[i] > 0));
            float cosine = (float)product * user->inverse_length[i] * inverse_length;
            best[lane] = MAX(best[lane], cosine);
            sum[lane] += cosine;
            cubes[lane] += cosine * cosine * cosine;
        }
    for (int lane = 0; lane < WM_LANES; lane++)
        largest = MAX(largest, best[lane]);
    x->closest_vector = largest;
    x->vector_cosine = wm_sum_of_lanes(sum) / (float)MAX(user->count, 1);
    x->vector_cubes = wm_sum_of_lanes(cubes);
}

WM_WIDE void wm_describe_low_rank(const wm_low_rank *all, const wm_user_vectors *user,
                                  int32_t venue, wm_set_features *x) {
    if (!has_vector(all, venue))
        return;
    int32_t rank = all->vectors.rank, products[WM_COMPARED_VENUES] = {0};
    int16_t values[WM_MOST_RANK];
    widen(values, wm_venue_vector(&all->vectors, venue), rank);
    for (int32_t i = 0; i < user->count; i += AT_ONCE)
        multiply(values, user->values + (size_t)i * rank, rank, products + i);

    float reals[WM_MOST_RANK], product = 0;
    for (int32_t k = 0; k < rank; k++)
        reals[k] = values[k];
    float *bands[WM_BANDS] = {&x->band1, &x->band2, &x->band3, &x->band4, &x->band5, &x->band6};
    float scale = all->vectors.scale[venue] * sqrtf(all->visitors[venue]);
    for (int band = 0; band < WM_BANDS; band++) {
        product += dot(reals, user->sum, all->band_start[band], all->band_start[band + 1]);
        *bands[band] = product * scale;
    }
    describe_cosines(user, venue, products, all->inverse_length[venue], x);
    x->vector_length = all->vectors.scale[venue] / all->inverse_length[venue];
}
