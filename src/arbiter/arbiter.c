#include "arbiter/arbiter.h"

#include <string.h>

enum {
    // One texture in 32 can be replaced at a time. More would blur the rest for good.
    RESERVE_SHARE = 32
};

void arbiter_init(arbiter *arbiter) {
    memset(&arbiter->demands, 0, sizeof arbiter->demands);
    for (bucket *at = arbiter->buckets; at < arbiter->buckets + RANK_COUNT; at++) {
        *at = (bucket){.least = {INT64_MAX, INT64_MAX}, .least_refused = {INT64_MAX, INT64_MAX}};
        list_init(&at->granted);
        list_init(&at->asking);
        list_init(&at->refused);
    }
    list_init(&arbiter->news);
}

void arbiter_set_room(arbiter *arbiter, amount room) {
    arbiter->outdated |= room.bytes != arbiter->room.bytes || room.objects != arbiter->room.objects;
    arbiter->room = room;
}

amount arbiter_reserve(const arbiter *arbiter) {
    return (amount){arbiter->room.bytes / RESERVE_SHARE, 1};
}

// ---- Filing

static uint32_t index_of(const step *step) {
    return (uint32_t)(step - step->ladder->steps);
}

static amount amount_of(const step *step) {
    return (amount){(int64_t)step->bytes, index_of(step) == 0};
}

static bucket *bucket_of(arbiter *arbiter, const step *step) {
    uint32_t rank = step->rank, lead = index_of(step) < step->ladder->leading ? HOLDERS_LEAD : 0;
    return &arbiter->buckets[MIN(rank + lead, rank_of(rank_tier(rank), PRIORITIES - 1))];
}

static void file(arbiter *arbiter, step *step) {
    bucket *bucket = bucket_of(arbiter, step);
    amount size = amount_of(step);
    if (index_of(step) < step->ladder->granted) {
        list_append(&bucket->granted, &step->node);
        bucket->total = amount_plus(bucket->total, size);
    } else if (index_of(step) == step->ladder->granted) {
        list_append(&bucket->asking, &step->node);
        bucket->least[size.objects] = MIN(bucket->least[size.objects], size.bytes);
    }
}

static void unfile(arbiter *arbiter, step *step) {
    list_remove(&step->node);
    if (index_of(step) < step->ladder->granted) {
        bucket *bucket = bucket_of(arbiter, step);
        bucket->total = amount_minus(bucket->total, amount_of(step));
    }
}

// Only the steps from `first` to `last` are affected by the change.
static void refile(arbiter *arbiter, ladder *ladder, uint32_t first, uint32_t last,
                   uint32_t granted, uint32_t leading) {
    uint32_t end = MIN(last + 1, ladder->count);
    for (uint32_t i = first; i < end; i++)
        unfile(arbiter, &ladder->steps[i]);
    ladder->granted = (uint8_t)granted;
    ladder->leading = (uint8_t)leading;
    for (uint32_t i = first; i < end; i++)
        file(arbiter, &ladder->steps[i]);
}

static void tally(demands *demands, const ladder *ladder, int64_t sign) {
    demands->tall_ladders += ladder->count > 1 ? sign : 0;
    for (const step *step = ladder->steps; step < ladder->steps + ladder->count; step++) {
        amount size = amount_of(step);
        demand *sums[] = {&demands->ranks[step->rank], &demands->tiers[rank_tier(step->rank)]};
        for (size_t i = 0; i < COUNT_OF(sums); i++) {
            sums[i]->total.bytes += sign * size.bytes;
            sums[i]->total.objects += sign * size.objects;
            sums[i]->steps += sign;
        }
    }
}

void arbiter_withdraw(arbiter *arbiter, ladder *ladder) {
    arbiter->outdated |= ladder->count > 0;
    tally(&arbiter->demands, ladder, -1);
    for (uint32_t i = 0; i < ladder->count; i++)
        unfile(arbiter, &ladder->steps[i]);
    list_remove(&ladder->news);
    *ladder = (struct ladder){.steps = ladder->steps};
}

void arbiter_offer(arbiter *arbiter, ladder *ladder, const offer *offers, uint32_t count,
                   uint32_t granted, uint32_t occupied) {
    arbiter_withdraw(arbiter, ladder);
    ladder->count = (uint8_t)count;
    ladder->granted = (uint8_t)granted;
    ladder->occupied = (uint8_t)occupied;
    ladder->leading = (uint8_t)MAX(granted, occupied);
    uint32_t rank = RANK_COUNT;
    for (uint32_t i = 0; i < count; i++) {
        rank = MIN(rank, offers[i].rank);
        ladder->steps[i] = (step){.ladder = ladder,
                                  .bytes = offers[i].bytes & ((UINT64_C(1) << 48) - 1),
                                  .rank = (uint16_t)rank};
        file(arbiter, &ladder->steps[i]);
    }
    tally(&arbiter->demands, ladder, 1);
    list_append(&arbiter->news, &ladder->news);
    arbiter->outdated |= count > 0;
}

// Raising what is granted and lowering what is not changes no grant, so no review need follow.
ladder *arbiter_next_news(arbiter *arbiter) {
    list_node *node = list_pop(&arbiter->news);
    if (!node)
        return NULL;
    ladder *ladder = CONTAINER_OF(node, struct ladder, news);
    uint32_t leading = MAX(ladder->granted, ladder->occupied);
    if (leading != ladder->leading)
        refile(arbiter, ladder, MIN(leading, ladder->leading), MAX(leading, ladder->leading) - 1,
               ladder->granted, leading);
    return ladder;
}

// ---- Reviewing

static void set_grant(arbiter *arbiter, ladder *ladder, uint32_t granted) {
    refile(arbiter, ladder, MIN(granted, ladder->granted), MAX(granted, ladder->granted), granted,
           ladder->leading);
    if (!list_linked(&ladder->news))
        list_append(&arbiter->news, &ladder->news);
}

static bool may_fit(const bucket *bucket, amount left) {
    return bucket->least[0] <= left.bytes || (left.objects > 0 && bucket->least[1] <= left.bytes);
}

// Each of these is false if the effort ran out first.

static bool revoke_excess(arbiter *arbiter, bucket *bucket, amount left, int64_t *effort) {
    while (!amount_fits(bucket->total, left)) {
        if (--*effort < 0)
            return false;
        step *newest = CONTAINER_OF(bucket->granted.previous, step, node);
        set_grant(arbiter, newest->ladder, index_of(newest));
    }
    return true;
}

static bool grant_what_fits(arbiter *arbiter, bucket *bucket, amount *left, int64_t *effort) {
    while (may_fit(bucket, *left)) {
        if (list_empty(&bucket->asking)) {
            list_splice(&bucket->asking, &bucket->refused);
            memcpy(bucket->least, bucket->least_refused, sizeof bucket->least);
            bucket->least_refused[0] = bucket->least_refused[1] = INT64_MAX;
            continue;
        }
        if (--*effort < 0)
            return false;
        step *oldest = CONTAINER_OF(bucket->asking.next, step, node);
        amount size = amount_of(oldest);
        if (amount_fits(size, *left)) {
            *left = amount_minus(*left, size);
            set_grant(arbiter, oldest->ladder, index_of(oldest) + 1);
        } else {
            list_append(&bucket->refused, &oldest->node);
            int64_t *least = &bucket->least_refused[size.objects];
            *least = MIN(*least, size.bytes);
        }
    }
    return true;
}

// Granting and revoking each have the whole effort, so that neither can starve the other.
int64_t arbiter_review(arbiter *arbiter, int64_t effort) {
    if (!arbiter->outdated)
        return 0;
    int64_t granting = effort, revoking = effort;
    sharing sharing = {&arbiter->demands, arbiter_reserve(arbiter)};
    amount left = arbiter->room;
    arbiter->undecided = TIER_NONE;
    for (tier tier = TIER_PINNED; tier > TIER_NONE; tier--) {
        amount share = share_for(&sharing, tier, &left), unused = share;
        for (uint32_t priority = arbiter->demands.tiers[tier].steps ? PRIORITIES : 0; priority--;) {
            bucket *bucket = &arbiter->buckets[rank_of(tier, priority)];
            if (!revoke_excess(arbiter, bucket, unused, &revoking)) {
                arbiter->undecided = MAX(arbiter->undecided, tier);
                return effort - MAX(granting, 0) + effort;
            }
            unused = amount_minus(unused, bucket->total);
            if (!grant_what_fits(arbiter, bucket, &unused, &granting))
                arbiter->undecided = MAX(arbiter->undecided, tier);
        }
        left = amount_minus(left, amount_minus(share, unused));
    }
    // A share is reckoned roughly, so some of it may be left over. What that grants can also be the
    // way to a step of a later tier.
    for (uint32_t rank = rank_of(TIER_NEEDED, 0);
         sharing.withheld && rank-- > rank_of(TIER_KEPT, 0);)
        if (!grant_what_fits(arbiter, &arbiter->buckets[rank], &left, &granting))
            arbiter->undecided = MAX(arbiter->undecided, rank_tier(rank));
    arbiter->outdated = arbiter->undecided != TIER_NONE;
    return (effort - MAX(granting, 0)) + (effort - revoking);
}
