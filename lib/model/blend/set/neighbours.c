#include "model/blend/set/neighbours.h"

#include "base/top_rows.h"

enum {
    VISITORS_A_VENUE = 256,
    VENUES_A_USER = 256,
    NEIGHBOURS = 128, /* the users most similar, whose venues are candidates */
    RIDGE_STEPS = 5,
    RIDGE_PENALTY = 200,
    VISITORS_READ = 64, /* of a candidate */
};

wm_neighbourhoods wm_neighbourhoods_of(const wm_log *log, wm_keeper *kept) {
    int32_t count = log->items.names.count;
    wm_neighbourhoods all = {wm_visits_of(log, kept), wm_places_of(&log->items, kept)};
    wm_sparse visits = all.visits.of_user;
    all.venues = wm_keep_sparse(kept, wm_top_rows_of(visits, count, VENUES_A_USER));
    /* A visitor with few venues says the most of each. */
    g_autofree float *focus = wm_new(float, visits.start[visits.rows]);
    WM_SHARED_FOR (user, visits.rows)
        for (int32_t i = visits.start[user]; i < visits.start[user + 1]; i++)
            focus[i] = 1 / sqrtf((float)wm_sparse_length(visits, user));
    visits.weight = focus;
    g_auto(wm_sparse) visitors = wm_sparse_transpose(visits, count);
    all.visitors = wm_keep_sparse(kept, wm_top_rows_of(visitors, visits.rows, VISITORS_A_VENUE));
    for (uint64_t bits = 0; bits < 256; bits++)
        for (int bit = 0; bit < 8; bit++)
            all.byte_of_each_bit[bits] |= (bits >> bit & 1) << 8 * bit;
    return all;
}

void wm_find_neighbours(const wm_neighbourhoods *all, const wm_venue_profile *profile,
                        wm_tally *overlaps, wm_shortlist *best) {
    wm_sparse visitors = all->visitors;
    float share = 1 / sqrtf((float)profile->count);
    for (int32_t i = 0; i < profile->count; i++)
        wm_prefetch_row(visitors, profile->venue[i]);
    for (int32_t i = 0; i < profile->count; i++) {
        int32_t venue = profile->venue[i];
        float rarity = 1 / (profile->visitors[i] + 1), weight = powf(rarity, 0.25F);
        for (int32_t j = visitors.start[venue]; j < visitors.start[venue + 1]; j++) {
            if (visitors.index[j] == profile->user)
                continue;
            wm_overlap *p = wm_tally_touch(overlaps, visitors.index[j]);
            p->similarity += weight * visitors.weight[j] * share;
            p->overlap++;
            p->rarities += rarity;
            p->recent += profile->recency[i] * weight * visitors.weight[j];
            p->has[i / 8] |= 1U << i % 8;
        }
    }
    wm_shortlist_fill(best, overlaps);
    wm_shortlist_cut(best, NEIGHBOURS);
}

/* Which rows of the votes each of the best neighbours has voted for. */
typedef struct {
    int32_t count, start[NEIGHBOURS + 1];
    float overlap[NEIGHBOURS];
    int32_t row[NEIGHBOURS * VENUES_A_USER];
} vote_rows;

/* The matrix of the neighbours' overlaps with each other, plus the penalty. Most venues have just
 * one of the neighbours, and add only to its diagonal. */
typedef struct {
    int32_t count, start[NEIGHBOURS + 1];
    float diagonal[NEIGHBOURS];
    int32_t *shared; /* each neighbour's other venues, as rows of the votes */
    float *sums;     /* [votes] zeros */
} gram_matrix;

static void multiply(const gram_matrix *o, const float *x, float *product) {
    for (int32_t k = 0; k < o->count; k++)
        for (int32_t i = o->start[k]; i < o->start[k + 1]; i++)
            o->sums[o->shared[i]] += x[k];
    for (int32_t k = 0; k < o->count; k++) {
        float sum = o->diagonal[k] * x[k];
#pragma omp simd reduction(+ : sum)
        for (int32_t i = o->start[k]; i < o->start[k + 1]; i++)
            sum += o->sums[o->shared[i]];
        product[k] = sum;
    }
}

/* By conjugate gradients, from weights of zero. */
static void solve(const gram_matrix *o, int32_t venues, const float *wanted, float *weight) {
    float residual[NEIGHBOURS], direction[NEIGHBOURS] = {0}, product[NEIGHBOURS], size = 0;
    for (int32_t k = 0; k < o->count; k++) {
        direction[k] = residual[k] = wanted[k];
        size += residual[k] * residual[k];
    }
    for (int step = 0; step < RIDGE_STEPS && size > 1e-6F; step++) {
        memset(o->sums, 0, venues * sizeof *o->sums);
        multiply(o, direction, product);
        float curvature = 0, last_size = size;
        for (int32_t k = 0; k < o->count; k++)
            curvature += product[k] * direction[k];
        size = 0;
        for (int32_t k = 0; k < o->count; k++) {
            weight[k] += last_size / curvature * direction[k];
            residual[k] -= last_size / curvature * product[k];
            size += residual[k] * residual[k];
        }
        for (int32_t k = 0; k < o->count; k++)
            direction[k] = residual[k] + size / last_size * direction[k];
    }
}

/* Ridge regression of the user's venues on the neighbours'. Unlike a plain vote, it does not count
 * twice what two neighbours say for the same reason. */
static void regress_on_neighbours(const vote_rows *b, wm_tally *votes) {
    g_autofree int32_t *shared = wm_resize(NULL, (size_t)b->start[b->count] + 1, sizeof *shared);
    g_autofree float *sums = wm_resize(NULL, votes->count, sizeof *sums);
    gram_matrix o = {b->count, .shared = shared, .sums = sums};
    for (int32_t k = 0, end = 0; k < b->count; k++) {
        for (int32_t i = b->start[k]; i < b->start[k + 1]; i++) {
            shared[end] = b->row[i];
            end += ((const wm_votes *)wm_tally_row(votes, b->row[i]))->voters > 1;
        }
        o.start[k + 1] = end;
        o.diagonal[k] = (float)(RIDGE_PENALTY + b->start[k + 1] - b->start[k] - (end - o.start[k]));
    }
    float weight[NEIGHBOURS] = {0};
    solve(&o, votes->count, b->overlap, weight);
    for (int32_t k = 0; k < b->count; k++)
        for (int32_t i = b->start[k]; i < b->start[k + 1]; i++)
            ((wm_votes *)wm_tally_row(votes, b->row[i]))->ridge += weight[k];
}

void wm_count_votes(const wm_neighbourhoods *all, const wm_tally *overlaps,
                    const wm_shortlist *best, wm_tally *votes) {
    vote_rows b;
    b.count = (int32_t)best->count;
    b.start[0] = 0;
    for (int32_t k = 0; k < b.count; k++)
        wm_prefetch_row(all->venues, best->at[k].id);
    for (int32_t k = 0; k < b.count; k++) {
        int32_t user = best->at[k].id, count = wm_sparse_length(all->venues, user);
        wm_overlap p = *(const wm_overlap *)wm_tally_peek(overlaps, user);
        float relative = p.similarity / best->at[0].score;
        float walk = p.rarities / (float)wm_sparse_length(all->visits.of_user, user);
        b.overlap[k] = p.overlap;
        b.start[k + 1] = b.start[k] + count;
        wm_tally_touch_all(votes, wm_sparse_row(all->venues, user), count, b.row + b.start[k]);
        for (int32_t i = b.start[k]; i < b.start[k + 1]; i++) {
            wm_votes *v = wm_tally_row(votes, b.row[i]);
            v->votes += p.similarity;
            v->close_votes += p.similarity * relative * relative;
            v->walk += walk;
            v->recent_votes += p.recent;
            v->voters++;
        }
    }
    regress_on_neighbours(&b, votes);
}

/* `together` counts the visitors read at each of the profile's venues, and each stands for `scale`.
 */
WM_WIDE static void weigh_pairs(const wm_venue_profile *profile, const uint8_t *together,
                                wm_xyz place, int32_t venue, float visitors, float scale,
                                wm_set_features *x) {
    float best[WM_LANES] = {0}, sum[WM_LANES] = {0}, cubes[WM_LANES] = {0};
    float nearby[WM_LANES] = {0}, chances[WM_LANES] = {0}, linked[WM_LANES] = {0};
    for (int32_t first = 0; first < profile->count; first += WM_LANES) {
        int32_t count[WM_LANES];
        for (int lane = 0; lane < WM_LANES; lane++)
            count[lane] = together[first + lane];
#pragma omp simd
        for (int lane = 0; lane < WM_LANES; lane++) {
            int32_t i = first + lane, others = count[lane] & -(profile->venue[i] != venue);
            float both = (float)others * scale, crowd = profile->visitors[i];
            float cosine = both / sqrtf((crowd + 3) * (visitors + 3)), chance = both / (crowd + 5);
            best[lane] = MAX(best[lane], cosine);
            sum[lane] += cosine;
            cubes[lane] += cosine * cosine * cosine;
            nearby[lane] +=
                chance / (1 + wm_km_squared(place, wm_point_set_get(&profile->places, i)));
            chances[lane] += chance * chance;
            linked[lane] += (float)(others > 0);
        }
    }
    for (int lane = 0; lane < WM_LANES; lane++)
        x->best_cosine = MAX(x->best_cosine, best[lane]);
    x->cosine_sum = wm_sum_of_lanes(sum);
    x->cosine_cubes = wm_sum_of_lanes(cubes);
    x->near_chance = wm_sum_of_lanes(nearby);
    x->chance_squares = wm_sum_of_lanes(chances);
    x->linked_share = wm_sum_of_lanes(linked) / (float)profile->count;
}

void wm_describe_pairs(const wm_neighbourhoods *all, const wm_venue_profile *profile,
                       const wm_tally *overlaps, int32_t venue, float visitors,
                       wm_set_features *x) {
    const int32_t *users = wm_sparse_row(all->visitors, venue);
    int32_t count = wm_sparse_length(all->visitors, venue), read = 0, found = 0;
    int32_t rows[VISITORS_READ], looked_up = 0;
    for (int32_t j = 0, step = count / VISITORS_READ + 1; j < count; j += step) {
        read += users[j] != profile->user;
        rows[looked_up++] = wm_tally_find(overlaps, users[j]);
    }
    for (int32_t j = 0; j < looked_up; j++) {
        rows[found] = rows[j];
        found += rows[j] >= 0;
    }
    uint64_t together[WM_PROFILE_VENUES / 8] = {0};
    float similarity = 0;
    for (int32_t j = 0, bytes = (profile->count + 7) / 8; j < found; j++) {
        const wm_overlap *p = wm_tally_row(overlaps, rows[j]);
        similarity += p->similarity;
#pragma GCC unroll 1
        for (int32_t byte = 0; byte < bytes; byte++)
            together[byte] += all->byte_of_each_bit[p->has[byte]];
    }
    x->visitor_similarity = similarity / (float)(read + 2);
    x->visitor_overlap = (float)found / (float)(read + 2);
    weigh_pairs(profile, (const uint8_t *)together, all->places[venue], venue, visitors,
                visitors / (float)MAX(read, 1), x);
}
