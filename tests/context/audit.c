#include "context/audit.h"

#include "context/context.h"
#include "residency/internal.h"
#include "support/check.h"

#include <string.h>

typedef struct sums {
    ledger ledger;
    uint64_t surplus, pinned_bytes, wanted_bytes, short_bytes, abandoned_bytes, standing_in_bytes;
    uint64_t buffers, textures;
    uint32_t loads_by_need[BERTH_NEED_PINNED + 1];
    amount offered, granted;
} sums;

static void add_object(sums *sums, book book, uint64_t payload, uint64_t cost) {
    require(cost >= payload);
    sums->ledger.books[book] = amount_plus(sums->ledger.books[book], one_object(cost));
    sums->ledger.padding += cost - payload;
}

static void add_ladder(sums *sums, const ladder *ladder) {
    for (uint32_t i = 0; i < ladder->count; i++) {
        amount size = {(int64_t)ladder->steps[i].bytes, i == 0};
        require(list_linked(&ladder->steps[i].node) == (i <= ladder->granted));
        sums->offered = amount_plus(sums->offered, size);
        if (i < ladder->granted)
            sums->granted = amount_plus(sums->granted, size);
    }
}

static void add_resource(const engine *engine, const resource *resource, void *user) {
    sums *sums = user;
    add_ladder(sums, &resource->bid.ladder);
    sums->wanted_bytes += resource->bid.wanted_bytes;
    sums->standing_in_bytes += resource->bid.standing_in_bytes;
    sums->short_bytes += resource->bid.short_bytes;
    require(list_linked(&resource->holding) == (resource->slot && !resource->load));
    if (!resource->failure && !list_linked(&resource->bid.ladder.news))
        require(list_linked(&resource->wanting) ==
                (!resource->bid.outdated && resource_lacks_grant(resource) && !resource->load &&
                 resource_ready(resource, resource->bid.granted)));
    if (!resource->slot)
        return;
    const gpu_slot *slot = commands_slot(&engine->commands, resource->slot);
    add_object(sums, BOOK_RESIDENT, slot->desc.bytes, slot->cost);
    sums->buffers += slot->desc.kind == BERTH_RESOURCE_BUFFER;
    sums->textures += slot->desc.kind == BERTH_RESOURCE_TEXTURE;
    sums->pinned_bytes += resource->tenure == TENURE_PINNED ? slot->cost : 0;
    sums->surplus += resource->surplus;
    require(resource->surplus <= slot->cost &&
            (resource->surplus > 0) == (resource->tenure == TENURE_OVERSIZE));
}

// Every resource that has been wished for is in one of these until its last claim goes.
static void visit_resources(const engine *engine,
                            void (*visit)(const struct engine *, const resource *, void *),
                            void *user) {
    const bidding *bidding = &engine->bidding;
    const list_node *lists[2 + BID_QUEUES] = {&bidding->current, &bidding->in_vain};
    for (size_t i = 0; i < BID_QUEUES; i++) {
        lists[2 + i] = &bidding->outdated[i];
        require(list_empty(lists[2 + i]) || bidding->waiting >> i & 1);
    }
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        LIST_FOR_EACH (node, lists[i])
            visit(engine, CONTAINER_OF(node, resource, bid.node), user);
}

static void add_loads_and_destroys(const engine *engine, sums *sums) {
    LIST_FOR_EACH (node, &engine->loads.all) {
        const load *load = CONTAINER_OF(node, struct load, node);
        require(load->resource->load == load);
        add_object(sums, BOOK_UPLOADING, load->charge.payload, load->charge.cost);
        sums->ledger.scratch += load->scratch;
        sums->ledger.preparation += load->peak;
        sums->loads_by_need[load->need]++;
        sums->abandoned_bytes += load->speculative && load->fate == FATE_ABANDONED ? load->peak : 0;
    }
    const command_queue *queue = &engine->commands;
    for (uint64_t ticket = queue->oldest; ticket < queue->queued; ticket++) {
        const order *order = &queue->ring[ticket % queue->capacity];
        if (order->command.kind == BERTH_COMMAND_DESTROY && !order->acknowledged)
            add_object(sums, BOOK_RETIRING, order->command.resource.bytes,
                       commands_slot(queue, order->command.slot)->cost);
    }
    for (uint32_t slot = queue->first_doomed; slot; slot = commands_slot(queue, slot)->next)
        add_object(sums, BOOK_RETIRING, commands_slot(queue, slot)->desc.bytes,
                   commands_slot(queue, slot)->cost);
}

static void audit_arbiter(const arbiter *arbiter, const sums *sums) {
    amount offered = {0}, granted = {0};
    for (tier tier = TIER_KEPT; tier < TIER_COUNT; tier++) {
        offered = amount_plus(offered, arbiter->demands.tiers[tier].total);
        for (uint32_t i = 0; arbiter->demands.tiers[tier].steps && i < PRIORITIES; i++)
            granted = amount_plus(granted, arbiter->buckets[rank_of(tier, i)].total);
    }
    assert_memory_equal(&offered, &sums->offered, sizeof offered);
    assert_memory_equal(&granted, &sums->granted, sizeof granted);
    if (!arbiter->outdated)
        require(granted.bytes <=
                MAX(arbiter->room.bytes, arbiter->demands.tiers[TIER_PINNED].total.bytes));
}

static sums add_up(const engine *engine) {
    sums sums = {0};
    visit_resources(engine, add_resource, &sums);
    add_loads_and_destroys(engine, &sums);
    return sums;
}

void audit_books(const berth_context *context) {
    const engine *engine = &context->engine;
    sums sums = add_up(engine);
    assert_memory_equal(sums.ledger.books, engine->ledger.books, sizeof sums.ledger.books);
    assert_int_equal(sums.ledger.padding, engine->ledger.padding);
    assert_int_equal(sums.ledger.scratch + engine->ledger.building, engine->ledger.scratch);
    assert_int_equal(engine->ledger.building > 0, context->stream.assets.builds.running > 0 ||
                                                      task_running(&engine->caching.task));
    assert_int_equal(sums.standing_in_bytes, engine->bidding.standing_in_bytes);
    assert_int_equal(sums.ledger.preparation, engine->ledger.preparation);
    assert_memory_equal(sums.loads_by_need, engine->loads.by_need, sizeof sums.loads_by_need);
    assert_int_equal(sums.abandoned_bytes, engine->loads.abandoned_speculation);
    assert_int_equal(sums.surplus, engine->rolls.surplus);
    assert_int_equal(sums.pinned_bytes, engine->rolls.pinned_bytes);
    assert_int_equal(sums.wanted_bytes, engine->bidding.wanted_bytes);
    assert_int_equal(sums.short_bytes, engine->bidding.short_bytes);
    assert_int_equal(sums.buffers, engine->counts.resident_buffers);
    assert_int_equal(sums.textures, engine->counts.resident_textures);
    audit_arbiter(&engine->bidding.arbiter, &sums);
}

static void require_progress(const engine *engine, const resource *resource, void *user) {
    const ladder *ladder = &resource->bid.ladder;
    if (resource_lacks_grant(resource) && !resource_error(resource))
        fail_msg("%s was granted rung %u, but has %u", resource->desc.name, resource->bid.granted,
                 resource->rung);
    if (ladder->granted == ladder->count)
        return;
    amount next = {(int64_t)ladder->steps[ladder->granted].bytes, !ladder->granted};
    if (engine->bidding.arbiter.demands.tall_ladders)
        next = amount_plus(next, arbiter_reserve(&engine->bidding.arbiter));
    if (amount_fits(next, *(const amount *)user))
        fail_msg("%s would fit, but was refused", resource->desc.name);
}

void audit_progress(const berth_context *context) {
    const engine *engine = &context->engine;
    const ledger *ledger = &engine->ledger;
    uint64_t slack = ledger->slack + engine->bidding.slack.doubt;
    amount room = {(int64_t)ledger->budget - (int64_t)slack, ledger->most_objects};
    amount left = amount_minus(room, add_up(engine).granted);
    visit_resources(engine, require_progress, &left);
}
