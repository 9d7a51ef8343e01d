#include "answer/batch.h"

#include "base/sort.h"

typedef WM_VECTOR(int32_t) numbers;

struct wm_batch {
    wm_rules rules;
    wm_queries queries;
    numbers flipped_start, flipped, truth_start, truths;

    /* The flipped list for one actor's events before `seen_until`, carried from query to query. */
    numbers seen;
    int32_t seen_actor, seen_until;
    bool folded;   /* the earlier part of that list is in `mask` instead */
    uint8_t *mask; /* [items] */

    numbers best, ahead;
    WM_VECTOR(float) best_score, truth_score;
    WM_VECTOR(char *) reasons;
    WM_VECTOR(bool) unanswered;
    WM_VECTOR(wm_feature_list) features;
};

wm_batch *wm_batch_new(const wm_rules *rules) {
    wm_batch *batch = g_new(wm_batch, 1);
    *batch = (wm_batch){*rules, .seen_actor = -1};
    wm_reserve(&batch->flipped, 1);
    wm_reserve(&batch->truths, 1);
    wm_reserve(&batch->seen, 1);
    wm_batch_empty(batch);
    return batch;
}

static void drop_details(wm_batch *batch) {
    while (batch->reasons.count)
        g_free(batch->reasons.at[--batch->reasons.count]);
    while (batch->features.count) {
        wm_feature_list list = batch->features.at[--batch->features.count];
        free(list.candidates);
        free(list.values);
    }
}

void wm_batch_empty(wm_batch *batch) {
    drop_details(batch);
    batch->queries.count = batch->flipped.count = batch->truths.count = 0;
    batch->flipped_start.count = batch->truth_start.count = 0;
    wm_push(&batch->flipped_start, 0);
    wm_push(&batch->truth_start, 0);
}

void wm_batch_free(wm_batch *batch) {
    drop_details(batch);
    void *arrays[] = {batch->queries.at,     batch->flipped_start.at, batch->flipped.at,
                      batch->truth_start.at, batch->truths.at,        batch->seen.at,
                      batch->best.at,        batch->ahead.at,         batch->best_score.at,
                      batch->truth_score.at, batch->reasons.at,       batch->unanswered.at,
                      batch->features.at};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        free(arrays[i]);
    free(batch->mask);
    g_free(batch);
}

/* Makes the entries from `first` on sorted and distinct. */
static void sort_from(numbers *list, size_t first) {
    wm_sort_numbers(list->at + first, (int32_t)(list->count - first));
    size_t kept = first;
    for (size_t i = first; i < list->count; i++)
        if (kept == first || list->at[kept - 1] != list->at[i])
            list->at[kept++] = list->at[i];
    list->count = kept;
}

static void insert_sorted(numbers *list, int32_t value) {
    if (wm_list_has(list->at, (int32_t)list->count, value))
        return;
    wm_reserve(list, list->count + 1);
    size_t place = list->count++;
    for (; place > 0 && list->at[place - 1] > value; place--)
        list->at[place] = list->at[place - 1];
    list->at[place] = value;
}

static const uint8_t *shared_mask(const wm_batch *batch) {
    return batch->folded ? batch->mask : batch->rules.allowed;
}

static bool should_fold(const wm_batch *batch) {
    return batch->rules.fold_from && batch->seen.count >= (size_t)batch->rules.fold_from;
}

static void fold(wm_batch *batch) {
    int32_t items = batch->rules.data->items.names.count;
    if (!batch->folded) {
        batch->mask = wm_resize(batch->mask, items, sizeof *batch->mask);
        for (int32_t i = 0; i < items; i++)
            batch->mask[i] = !batch->rules.allowed || batch->rules.allowed[i];
    }
    batch->folded = true;
    while (batch->seen.count)
        batch->mask[batch->seen.at[--batch->seen.count]] ^= 1;
}

bool wm_batch_takes(const wm_batch *batch, wm_query query) {
    if (!batch->queries.count)
        return true;
    return query.actor == batch->seen_actor ? !should_fold(batch) : !batch->folded;
}

/* Whether having seen the item changes its eligibility. */
static bool flips(const wm_batch *batch, int32_t item) {
    const wm_rules *rules = &batch->rules;
    const uint8_t *allowed = shared_mask(batch);
    bool unseen = !allowed || allowed[item];
    bool seen = !rules->exclude_seen && (!rules->allowed || rules->allowed_if_seen[item]);
    return seen != unseen;
}

static void update_seen(wm_batch *batch, wm_query query) {
    enum { FEW_EVENTS = 64 };
    const wm_rules *rules = &batch->rules;
    const wm_dataset *data = rules->data;
    if (query.actor != batch->seen_actor || query.event < batch->seen_until) {
        batch->seen.count = 0;
        batch->folded = false;
        batch->seen_actor = query.actor;
        batch->seen_until = data->actor_start[query.actor];
    }
    bool many = query.event - batch->seen_until > FEW_EVENTS;
    for (int32_t e = batch->seen_until; e < query.event; e++) {
        if ((rules->task == WM_SET && data->split[e] > rules->last_seen) ||
            !flips(batch, data->item[e]))
            continue;
        if (many)
            wm_push(&batch->seen, data->item[e]);
        else
            insert_sorted(&batch->seen, data->item[e]);
    }
    if (many)
        sort_from(&batch->seen, 0);
    batch->seen_until = query.event;
}

static void add_relevant(wm_batch *batch, int32_t actor) {
    const wm_rules *rules = &batch->rules;
    const wm_dataset *data = rules->data;
    size_t first = batch->truths.count;
    for (int32_t e = data->actor_start[actor]; e < data->actor_start[actor + 1]; e++)
        if (data->split[e] == rules->split &&
            !(rules->exclude_seen &&
              wm_list_has(batch->seen.at, (int32_t)batch->seen.count, data->item[e])))
            wm_push(&batch->truths, data->item[e]);
    sort_from(&batch->truths, first);
}

/* False if the query should have truths, and has none. */
static bool add_truths(wm_batch *batch, wm_query query) {
    const wm_rules *rules = &batch->rules;
    const wm_dataset *data = rules->data;
    size_t before = batch->truths.count;
    if (rules->task == WM_LINK && !data->anonymous) {
        int32_t known = data->known_actor[query.actor];
        wm_push(&batch->truths, known < 0 ? rules->users + query.actor : known);
    } else if (rules->task == WM_NEXT && query.sequence >= 0) {
        wm_push(&batch->truths, data->item[query.event]);
    } else if (rules->task == WM_SET && rules->split != WM_TRAIN) {
        add_relevant(batch, query.actor);
        return batch->truths.count > before;
    }
    return true;
}

bool wm_batch_add(wm_batch *batch, wm_query query) {
    const wm_rules *rules = &batch->rules;
    if (rules->task != WM_LINK && (rules->exclude_seen || rules->allowed))
        update_seen(batch, query);
    if (!batch->queries.count && should_fold(batch))
        fold(batch);
    if (!rules->without_truths && !add_truths(batch, query))
        return false;
    wm_reserve(&batch->flipped, batch->flipped.count + batch->seen.count);
    memcpy(batch->flipped.at + batch->flipped.count, batch->seen.at,
           batch->seen.count * sizeof *batch->seen.at);
    batch->flipped.count += batch->seen.count;
    wm_push(&batch->flipped_start, (int32_t)batch->flipped.count);
    wm_push(&batch->truth_start, (int32_t)batch->truths.count);
    wm_push(&batch->queries, query);
    return true;
}

int32_t wm_batch_count(const wm_batch *batch) {
    return (int32_t)batch->queries.count;
}

size_t wm_batch_size(const wm_batch *batch) {
    return batch->flipped.count + batch->truths.count + batch->queries.count * batch->rules.top;
}

wm_request wm_batch_request(wm_batch *batch) {
    const wm_rules *rules = &batch->rules;
    int32_t count = wm_batch_count(batch);
    size_t places = (size_t)count * rules->top;
    wm_reserve(&batch->best, places);
    wm_reserve(&batch->best_score, places);
    wm_reserve(&batch->truth_score, batch->truths.count);
    wm_reserve(&batch->ahead, batch->truths.count);
    wm_reserve(&batch->unanswered, count);
    memset(batch->unanswered.at, 0, count * sizeof *batch->unanswered.at);
    drop_details(batch);
    while (rules->explain && batch->reasons.count < places)
        wm_push(&batch->reasons, NULL);
    while (rules->features && batch->features.count < (size_t)count)
        wm_push(&batch->features, (wm_feature_list){0});
    return (wm_request){.count = count,
                        .queries = batch->queries.at,
                        .top = rules->top,
                        .allowed = shared_mask(batch),
                        .flipped = {count, batch->flipped_start.at, batch->flipped.at},
                        .truths = {count, batch->truth_start.at, batch->truths.at},
                        .explain = rules->explain,
                        .least_people = rules->least_people,
                        .best = batch->best.at,
                        .best_score = batch->best_score.at,
                        .truth_score = batch->truth_score.at,
                        .ahead = batch->ahead.at,
                        .reasons = batch->reasons.at,
                        .unanswered = batch->unanswered.at,
                        .features = batch->features.at};
}
