#include "model/blend/set/peers.h"

#include "answer/top_rows.h"

enum {
    VISITORS_A_VENUE = 256,
    VENUES_A_USER = 256,
    PEERS = 128, /* the users most alike, whose venues are candidates */
    RIDGE_STEPS = 5,
    RIDGE_PENALTY = 200,
    VISITORS_READ = 64, /* of a candidate */
};

wm_tastes *wm_tastes_new(const wm_past *past) {
    int32_t count = past->data->items.names.count;
    wm_sparse visits = past->visits;
    wm_tastes *all = wm_keep_new(past->kept, wm_tastes, 1);
    all->past = past;
    all->visitor_count = wm_keep_new(past->kept, float, count);
    all->event_count = wm_keep_new(past->kept, float, count);
    wm_count_visits(past, all->visitor_count, all->event_count);
    all->venues =
        wm_keep_sparse(past->kept, wm_table_of(visits, past->data->known_items, VENUES_A_USER));
    /* A visitor with few venues says the most of each. */
    g_autofree float *focus = wm_new(float, visits.start[visits.rows]);
    WM_SHARED_FOR (user, visits.rows)
        for (int32_t i = visits.start[user]; i < visits.start[user + 1]; i++)
            focus[i] = 1 / sqrtf((float)wm_sparse_length(visits, user));
    visits.weight = focus;
    g_auto(wm_sparse) visitors = wm_sparse_transpose(visits, count);
    all->visitors =
        wm_keep_sparse(past->kept, wm_table_of(visitors, visits.rows, VISITORS_A_VENUE));
    for (uint64_t bits = 0; bits < 256; bits++)
        for (int bit = 0; bit < 8; bit++)
            all->byte_of_each_bit[bits] |= (bits >> bit & 1) << 8 * bit;
    return all;
}

void wm_find_peers(const wm_tastes *all, const wm_taste_list *taste, wm_tally *peers,
                   wm_shortlist *best) {
    wm_sparse visitors = all->visitors;
    float share = 1 / sqrtf((float)taste->count);
    for (int32_t i = 0; i < taste->count; i++)
        wm_table_expect(visitors, taste->venue[i]);
    for (int32_t i = 0; i < taste->count; i++) {
        int32_t venue = taste->venue[i];
        float rarity = 1 / (taste->crowd[i] + 1), weight = powf(rarity, 0.25F);
        for (int32_t j = visitors.start[venue]; j < visitors.start[venue + 1]; j++) {
            if (visitors.index[j] == taste->self)
                continue;
            wm_peer *p = wm_tally_touch(peers, visitors.index[j]);
            p->likeness += weight * visitors.weight[j] * share;
            p->overlap++;
            p->rarities += rarity;
            p->lately += taste->lateness[i] * weight * visitors.weight[j];
            p->has[i / 8] |= 1U << i % 8;
        }
    }
    wm_shortlist_fill(best, peers);
    wm_shortlist_cut(best, PEERS);
}

/* Which rows of the votes each of the best peers has voted for. */
typedef struct {
    int32_t count, start[PEERS + 1];
    float overlap[PEERS];
    int32_t row[PEERS * VENUES_A_USER];
} ballots;

/* The matrix of the peers' overlaps with each other, plus the penalty. Most venues have just one of
 * the peers, and add only to its diagonal. */
typedef struct {
    int32_t count, start[PEERS + 1];
    float diagonal[PEERS];
    int32_t *shared; /* each peer's other venues, as rows of the votes */
    float *sums;     /* [votes] zeros */
} overlaps;

static void multiply(const overlaps *o, const float *x, float *product) {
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
static void solve(const overlaps *o, int32_t venues, const float *wanted, float *weight) {
    float residual[PEERS], direction[PEERS] = {0}, product[PEERS], size = 0;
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

/* Ridge regression of the user's venues on the peers'. Unlike a plain vote, it does not count twice
 * what two peers say for the same reason. */
static void regress_on_peers(const ballots *b, wm_tally *votes) {
    g_autofree int32_t *shared = wm_resize(NULL, (size_t)b->start[b->count] + 1, sizeof *shared);
    g_autofree float *sums = wm_resize(NULL, votes->count, sizeof *sums);
    overlaps o = {b->count, .shared = shared, .sums = sums};
    for (int32_t k = 0, end = 0; k < b->count; k++) {
        for (int32_t i = b->start[k]; i < b->start[k + 1]; i++) {
            shared[end] = b->row[i];
            end += ((const wm_votes *)wm_tally_row(votes, b->row[i]))->voters > 1;
        }
        o.start[k + 1] = end;
        o.diagonal[k] = (float)(RIDGE_PENALTY + b->start[k + 1] - b->start[k] - (end - o.start[k]));
    }
    float weight[PEERS] = {0};
    solve(&o, votes->count, b->overlap, weight);
    for (int32_t k = 0; k < b->count; k++)
        for (int32_t i = b->start[k]; i < b->start[k + 1]; i++)
            ((wm_votes *)wm_tally_row(votes, b->row[i]))->ridge += weight[k];
}

void wm_count_votes(const wm_tastes *all, const wm_tally *peers, const wm_shortlist *best,
                    wm_tally *votes) {
    ballots b;
    b.count = (int32_t)best->count;
    b.start[0] = 0;
    for (int32_t k = 0; k < b.count; k++)
        wm_table_expect(all->venues, best->at[k].id);
    for (int32_t k = 0; k < b.count; k++) {
        int32_t user = best->at[k].id, count = wm_sparse_length(all->venues, user);
        wm_peer p = *(const wm_peer *)wm_tally_peek(peers, user);
        float relative = p.likeness / best->at[0].score;
        float walk = p.rarities / (float)wm_sparse_length(all->past->visits, user);
        b.overlap[k] = p.overlap;
        b.start[k + 1] = b.start[k] + count;
        wm_tally_touch_all(votes, wm_sparse_row(all->venues, user), count, b.row + b.start[k]);
        for (int32_t i = b.start[k]; i < b.start[k + 1]; i++) {
            wm_votes *v = wm_tally_row(votes, b.row[i]);
            v->alike += p.likeness;
            v->most_alike += p.likeness * relative * relative;
            v->walk += walk;
            v->lately += p.lately;
            v->voters++;
        }
    }
    regress_on_peers(&b, votes);
}

/* `together` counts the visitors read at each of the taste's venues, and each stands for `scale`.
 */
WM_WIDE static void weigh_pairs(const wm_taste_list *taste, const uint8_t *together, wm_spot spot,
                                int32_t venue, float visitors, float scale, wm_set_evidence *x) {
    float best[WM_LANES] = {0}, sum[WM_LANES] = {0}, cubes[WM_LANES] = {0};
    float nearby[WM_LANES] = {0}, chances[WM_LANES] = {0}, linked[WM_LANES] = {0};
    for (int32_t first = 0; first < taste->count; first += WM_LANES) {
        int32_t count[WM_LANES];
        for (int lane = 0; lane < WM_LANES; lane++)
            count[lane] = together[first + lane];
#pragma omp simd
        for (int lane = 0; lane < WM_LANES; lane++) {
            int32_t i = first + lane, others = count[lane] & -(taste->venue[i] != venue);
            float both = (float)others * scale, crowd = taste->crowd[i];
            float cosine = both / sqrtf((crowd + 3) * (visitors + 3)), chance = both / (crowd + 5);
            best[lane] = MAX(best[lane], cosine);
            sum[lane] += cosine;
            cubes[lane] += cosine * cosine * cosine;
            nearby[lane] += chance / (1 + wm_km_squared(spot, wm_cloud_spot(&taste->cloud, i)));
            chances[lane] += chance * chance;
            linked[lane] += (float)(others > 0);
        }
    }
    for (int lane = 0; lane < WM_LANES; lane++)
        x->pairs.best = MAX(x->pairs.best, best[lane]);
    x->pairs.sum = wm_sum_of_lanes(sum);
    x->pairs.cubes = wm_sum_of_lanes(cubes);
    x->pairs.nearby = wm_sum_of_lanes(nearby);
    x->pairs.chance = wm_sum_of_lanes(chances);
    x->pairs.linked = wm_sum_of_lanes(linked) / (float)taste->count;
}

void wm_describe_pairs(const wm_tastes *all, const wm_taste_list *taste, const wm_tally *peers,
                       int32_t venue, float visitors, wm_set_evidence *x) {
    const int32_t *users = wm_sparse_row(all->visitors, venue);
    int32_t count = wm_sparse_length(all->visitors, venue), read = 0, found = 0;
    int32_t rows[VISITORS_READ], looked_up = 0;
    for (int32_t j = 0, step = count / VISITORS_READ + 1; j < count; j += step) {
        read += users[j] != taste->self;
        rows[looked_up++] = wm_tally_find(peers, users[j]);
    }
    for (int32_t j = 0; j < looked_up; j++) {
        rows[found] = rows[j];
        found += rows[j] >= 0;
    }
    uint64_t together[WM_TASTE_VENUES / 8] = {0};
    float likeness = 0;
    for (int32_t j = 0, bytes = (taste->count + 7) / 8; j < found; j++) {
        const wm_peer *p = wm_tally_row(peers, rows[j]);
        likeness += p->likeness;
#pragma GCC unroll 1
        for (int32_t byte = 0; byte < bytes; byte++)
            together[byte] += all->byte_of_each_bit[p->has[byte]];
    }
    x->peers.visitors_alike = likeness / (float)(read + 2);
    x->peers.visitors_overlap = (float)found / (float)(read + 2);
    weigh_pairs(taste, (const uint8_t *)together, all->past->spots[venue], venue, visitors,
                visitors / (float)MAX(read, 1), x);
}
