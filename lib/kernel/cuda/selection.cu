/* Top lists and the truths' ranks, with a block for each row.
 *
 * A class's key is its score above its inverted number, so keys are distinct and the best class has
 * the greatest. A radix search finds the least key of the top list; the keys from there up are then
 * collected and sorted. Atomics only count, so their order does not matter. */
#include "kernel/cuda/parallel.cuh"

#define FOR_CLASSES(c) FOR_SHARE(block_team, c, 0, classes)
#define FOR_LIST(i, lists) FOR_SHARE(block_team, i, (lists).start[r], (lists).start[r + 1])

static constexpr uint64_t NO_KEY = 0;

/* NO_KEY if the class is not eligible. */
ON_GPU uint64_t key_of(const float *scores, int32_t c) {
    if (!(scores[c] > -INFINITY))
        return NO_KEY;
    uint32_t bits = scores[c] == 0 ? 0 : __float_as_uint(scores[c]); /* the two zeros tie */
    return (uint64_t)(bits >> 31 ? ~bits : bits | 1U << 31) << 32 | ~(uint32_t)c;
}

ON_GPU bool is_listed(wm_sparse lists, int32_t r, int32_t c) {
    const int32_t *list = lists.index + lists.start[r];
    int32_t place = count_up_to(list, lists.start[r + 1] - lists.start[r], c);
    return place > 0 && list[place - 1] == c;
}

/* Gives -infinity to all that may not be on the top list, having noted the truths' scores. */
ON_GPU void mask_out(const wm_selection &s, int32_t r, float *scores) {
    int32_t classes = s.classes;
    if (s.allowed)
        FOR_CLASSES(c) {
            if (!s.allowed[c] && !is_listed(s.flipped, r, c))
                scores[c] = -INFINITY;
        }
    FOR_LIST(i, s.flipped) {
        int32_t c = s.flipped.index[i];
        if (c < classes && (!s.allowed || s.allowed[c]))
            scores[c] = -INFINITY;
    }
    __syncthreads();
    FOR_LIST(i, s.truths) {
        int32_t c = s.truths.index[i];
        s.truth_score[i] = c < classes ? wm_maxf(scores[c], -INFINITY) : -INFINITY;
        if (c < classes)
            scores[c] = -INFINITY;
    }
    __syncthreads();
}

ON_GPU void rank_truths(const wm_selection &s, int32_t r, const float *scores) {
    int32_t classes = s.classes;
    for (int32_t i = s.truths.start[r]; i < s.truths.start[r + 1]; i++) {
        float truth = s.truth_score[i];
        int32_t ahead = 0;
        FOR_CLASSES(c) {
            ahead += scores[c] >= truth && scores[c] > -INFINITY;
        }
        ahead = sum_over<block_team>(ahead);
        if (block_team::rank() == 0)
            s.ahead[i] = ahead;
    }
}

/* A bound that just `wanted` keys reach, or all if there are fewer; found a byte at a time. */
ON_GPU uint64_t least_key(const float *scores, int32_t classes, int32_t wanted) {
    constexpr int DIGITS = 256;
    __shared__ int32_t counts[DIGITS];
    uint64_t bound = 0;
    for (int shift = 56; shift >= 0; shift -= 8) {
        FOR_SHARE(block_team, digit, 0, DIGITS) {
            counts[digit] = 0;
        }
        __syncthreads();
        FOR_CLASSES(c) {
            uint64_t key = key_of(scores, c);
            if (key != NO_KEY && (key ^ bound) >> shift < DIGITS)
                atomicAdd(&counts[(key >> shift) % DIGITS], 1);
        }
        __syncthreads();
        int digit = DIGITS - 1;
        for (; digit > 0 && counts[digit] < wanted; digit--)
            wanted -= counts[digit];
        bound |= (uint64_t)digit << shift;
        bool takes_all = counts[digit] <= wanted;
        __syncthreads();
        if (takes_all)
            break;
    }
    return bound;
}

/* Fills keys[room] with those that reach `bound`, in any order, and with NO_KEY. */
ON_GPU void collect(uint64_t *keys, int32_t room, const float *scores, int32_t classes,
                    uint64_t bound) {
    __shared__ int32_t count;
    if (block_team::rank() == 0)
        count = 0;
    FOR_SHARE(block_team, i, 0, room) {
        keys[i] = NO_KEY;
    }
    __syncthreads();
    FOR_CLASSES(c) {
        uint64_t key = key_of(scores, c);
        if (key != NO_KEY && key >= bound)
            keys[atomicAdd(&count, 1)] = key;
    }
    __syncthreads();
}

/* A bitonic sort, greatest first, of a power of two of keys. */
ON_GPU void sort_keys(uint64_t *keys, int32_t count) {
    for (int64_t run = 2; run <= count; run *= 2)
        for (int32_t distance = run / 2; distance > 0; distance /= 2) {
            FOR_SHARE(block_team, pair, 0, count / 2) {
                int32_t i = 2 * pair - (pair & (distance - 1));
                uint64_t a = keys[i], b = keys[i + distance];
                if ((a < b) == ((i & run) == 0)) {
                    keys[i] = b;
                    keys[i + distance] = a;
                }
            }
            __syncthreads();
        }
}

/* Working memory: room for each block's keys. */
struct key_lists {
    uint64_t *at;
    int32_t room;
};

static key_lists key_lists_for(const wm_selection &s, int32_t blocks) {
    static gpu_scratch scratch;
    int32_t room = power_for(smaller(s.top, s.classes), 1, 1 << 30);
    return {scratch.take<uint64_t>((size_t)blocks * room), room};
}

ON_GPU void select_row(const wm_selection &s, int32_t r, float *scores, key_lists lists) {
    uint64_t *keys = lists.at + (size_t)blockIdx.x * lists.room;
    mask_out(s, r, scores);
    rank_truths(s, r, scores);
    if (s.top == 0)
        return;
    collect(keys, lists.room, scores, s.classes, least_key(scores, s.classes, s.top));
    sort_keys(keys, lists.room);
    FOR_SHARE(block_team, i, 0, s.top) {
        int32_t c = i < lists.room && keys[i] != NO_KEY ? (int32_t) ~(uint32_t)keys[i] : -1;
        s.best[(size_t)r * s.top + i] = c;
        s.best_score[(size_t)r * s.top + i] = c < 0 ? -INFINITY : scores[c];
    }
}

/* For as many rows as `out` has, from `first` on. */
static void find_logits(wm_matrix out, const wm_output_layer &layer, int32_t first) {
    wm_matrix x = wm_row_range(layer.x, first, out.rows);
    wm_product product = {.out = out,
                          .a = wm_column_range(x, 0, layer.weight.cols),
                          .b = layer.weight,
                          .transpose_b = true};
    gpu_product(&product);
    if (!layer.more_weight.at)
        return;
    product.a = wm_column_range(x, layer.weight.cols, layer.more_weight.cols);
    product.b = layer.more_weight;
    product.add = true;
    gpu_product(&product);
}

/* Selects by logit, since small probabilities would tie, and then converts the few that it chose.
 */
ON_GPU void predict_row(const wm_prediction &p, int32_t r, float *logits, key_lists lists) {
    const wm_selection &s = p.selection;
    FOR_LIST(i, p.barred) {
        if (p.barred.index[i] < s.classes)
            logits[p.barred.index[i]] = -INFINITY;
    }
    __syncthreads();
    softmax_scale softmax = softmax_over<block_team>(
        0, s.classes, [&](int32_t c) { return logits[c] += p.layer.bias[c]; });
    select_row(s, r, logits, lists);
    auto convert = [&](float *score) {
        if (*score > -INFINITY)
            *score = softmax.share(*score);
    };
    FOR_SHARE(block_team, i, 0, s.top) {
        convert(s.best_score + (size_t)r * s.top + i);
    }
    FOR_LIST(i, s.truths) {
        convert(s.truth_score + i);
    }
}

void gpu_predict(const wm_prediction *prediction) {
    wm_prediction p = *prediction;
    wm_matrix tile = gpu_logit_tile(p.selection.rows, p.selection.classes);
    key_lists lists = key_lists_for(p.selection, tile.rows);
    for (int32_t first = 0; first < p.selection.rows; first += tile.rows) {
        tile.rows = smaller(tile.rows, p.selection.rows - first);
        find_logits(tile, p.layer, first);
        each_by_block(tile.rows, tile.cols / 4, [=] __device__(int32_t i) {
            predict_row(p, first + i, wm_row(tile, i), lists);
        });
    }
}

static void find_probabilities(wm_matrix out, const wm_output_layer &layer) {
    const float *bias = layer.bias;
    find_logits(out, layer, 0);
    each_by_block(out.rows, out.cols, [=] __device__(int32_t r) {
        float *row = wm_row(out, r);
        softmax_scale softmax =
            softmax_over<block_team>(0, out.cols, [&](int32_t c) { return row[c] += bias[c]; });
        FOR_SHARE(block_team, c, 0, out.cols) {
            row[c] = softmax.share(row[c]);
        }
    });
}

ON_GPU float ensemble_score(const wm_ensemble &c, wm_matrix member_scores, int32_t query,
                            int32_t id) {
    const int32_t *row = c.row + (size_t)query * c.views * c.members;
    float sum = 0;
    for (int32_t view = 0; view < c.views; view++) {
        float largest = 0;
        for (int32_t member = 0; member < c.members; member++)
            largest = wm_maxf(largest, wm_row(member_scores, *row++)[id]);
        sum += largest;
    }
    return sum / (float)c.views;
}

void gpu_ensemble_top_k(const wm_ensemble *ensemble) {
    static gpu_scratch member_scratch, score_scratch;
    wm_ensemble c = *ensemble;
    int32_t rows = 0;
    for (int i = 0; i < c.layer_count; i++)
        rows += c.layers[i].x.rows;
    wm_matrix member_scores = member_scratch.matrix(rows, c.selection.classes);
    for (int32_t i = 0, first = 0; i < c.layer_count; first += c.layers[i++].x.rows)
        find_probabilities(wm_row_range(member_scores, first, c.layers[i].x.rows), c.layers[i]);
    wm_matrix scores = score_scratch.matrix(c.selection.rows, c.selection.classes);
    each_element(scores, [=] __device__(int32_t query, int32_t id) {
        wm_row(scores, query)[id] = ensemble_score(c, member_scores, query, id);
    });
    key_lists lists = key_lists_for(c.selection, scores.rows);
    each_by_block(scores.rows, scores.cols / 4, [=] __device__(int32_t query) {
        select_row(c.selection, query, wm_row(scores, query), lists);
    });
}
