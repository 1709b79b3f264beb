// A load from the frame thread's side: charging it, sending its parcels, and concluding it.
#include "residency/assembly.h"
#include "residency/estimate.h"
#include "residency/internal.h"

#include <string.h>

static const berth_error gpu_refused = {BERTH_ERROR_GPU, "the GPU refused it"};
static const berth_error staging_too_small = {BERTH_ERROR_CANNOT_FIT,
                                              "one row of it is larger than the staging area"};
static const berth_error short_delivery = {BERTH_ERROR_CORRUPT,
                                           "it holds less data than its header says"};

enum {
    CONCLUDING_EFFORT = 70
};

void loads_init(loads *loads) {
    list_init(&loads->all);
    list_init(&loads->finished);
    list_init(&loads->outbox);
}

static load *load_of(job *job) {
    return CONTAINER_OF(job, load, production.job);
}

static void note_progress(load *load) {
    if (load->stage == LOAD_SENDING && !load->outstanding)
        list_append(&load->engine->loads.finished, &load->finished_node);
}

static void stop_work(load *load) {
    if (load->stage == LOAD_WORKING)
        workers_cancel(load->engine->workers, &load->production.job);
}

static void fail_load(load *load, const berth_error *error) {
    if (load->fate == FATE_GOOD) {
        load->fate = FATE_FAILED;
        load->error = error;
    }
    stop_work(load);
}

void load_abandon(load *load, const char *reason) {
    if (load->fate == FATE_ABANDONED)
        return;
    load->fate = FATE_ABANDONED;
    load->reason = reason;
    load->engine->loads.abandoned_speculation += load->speculative ? load->peak : 0;
    stop_work(load);
}

static void finish_work(job *job) {
    load *load = load_of(job);
    load->stage = LOAD_SENDING;
    if (!load->production.whole_block) {
        ledger_refund_work(&load->engine->ledger, load->scratch, 0);
        load->scratch = 0;
    }
    if (load->production.error.code)
        fail_load(load, &load->production.error);
    note_progress(load);
}

static void push(load *load, berth_command command, parcel *parcel) {
    command.slot = load->slot;
    commands_push(&load->engine->commands,
                  (order){.command = command, .load = load, .parcel = parcel});
    load->outstanding++;
}

static void create(load *load, bool last) {
    load->slot = commands_open_slot(&load->engine->commands, &load->desc, load->charge.cost);
    push(load, (berth_command){.kind = BERTH_COMMAND_CREATE, .last = last}, NULL);
}

// The level of the resident texture from which it holds all that the load wants, or else 0.
static uint32_t level_to_copy(const load *load) {
    const resource *resource = load->resource;
    if (!load->engine->desc.gpu.can_copy || !resource->slot ||
        load->desc.kind != BERTH_RESOURCE_TEXTURE)
        return 0;
    berth_shape held = commands_slot(&load->engine->commands, resource->slot)->desc.shape;
    const berth_shape *wanted = &load->desc.shape;
    // A volume that shrinks to one slice is a 2D image, to which not every API can copy.
    if (held.levels <= wanted->levels || held.format != wanted->format ||
        (held.depth > 1) != (wanted->depth > 1))
        return 0;
    berth_shape part = berth_shape_from_level(held, held.levels - wanted->levels);
    return part.width == wanted->width && part.height == wanted->height
               ? held.levels - wanted->levels
               : 0;
}

// For loads that need no worker.
static void command_directly(load *load, uint32_t from_level) {
    if (!commands_reserve(&load->engine->commands, load->engine->host, 2)) {
        fail_load(load, &out_of_memory);
        return;
    }
    create(load, !from_level);
    load->sent_bytes = load->desc.bytes;
    if (from_level)
        push(load,
             (berth_command){.kind = BERTH_COMMAND_COPY,
                             .last = true,
                             .from_slot = load->resource->slot,
                             .from_level = from_level},
             NULL);
}

berth_need need_of_tier(tier tier) {
    return tier == TIER_PINNED  ? BERTH_NEED_PINNED
           : tier >= TIER_EAGER ? BERTH_NEED_NOW
                                : BERTH_NEED_SOON;
}

// A shrink frees room that something else is waiting for, so it is urgent whatever its own rank.
static urgency urgency_of(const load *load) {
    const resource *resource = load->resource;
    if (resource_has(resource, load->rung))
        return (urgency){BERTH_NEED_NOW, TOP_PRECEDENCE, RANK_COUNT};
    uint32_t order = bid_load_order(resource);
    return (urgency){need_of_tier(rank_tier(order)), resource->bid.precedence, order};
}

static urgency urgency_of_work(const load *load) {
    urgency urgency = urgency_of(load);
    if (load->speculative && urgency.precedence == IMMINENT_PRECEDENCE)
        urgency.need = BERTH_NEED_PINNED;
    return urgency;
}

static void give_to_workers(load *load, const estimate *estimate) {
    engine *engine = load->engine;
    if (load->production.job.next_staging_bytes > engine->desc.gpu.staging_bytes) {
        fail_load(load, &staging_too_small);
        return;
    }
    load->scratch = estimate->scratch_bytes;
    load->peak = estimate_preparation(engine, estimate, load->charge.cost);
    ledger_charge_work(&engine->ledger, load->scratch, load->peak);
    if (workers_submit(engine->workers, &load->production.job, urgency_of_work(load)))
        load->stage = LOAD_WORKING;
    else
        fail_load(load, &out_of_memory);
}

void load_start(engine *engine, resource *resource, uint32_t rung, const estimate *estimate) {
    load *load = mem_alloc(engine->host, sizeof *load);
    if (!load) {
        resource_fail(engine, resource, &out_of_memory);
        return;
    }
    memset(load, 0, offsetof(struct load, production));
    production_init(&load->production, &engine->desc, resource, rung, estimate, finish_work);
    load->engine = engine;
    load->resource = resource;
    load->stage = LOAD_SENDING;
    load->rung = rung;
    load->desc = estimate->desc;
    load->need = urgency_of(load).need;
    load->speculative = bid_tier(resource) == TIER_HINTED;
    load->start_ns = engine->desc.tracer.record ? engine_now(engine) : 0;
    load->charge = (charge){estimate->desc.bytes, resource_cost(engine, resource, rung)};
    ledger_move(&engine->ledger, load->charge, BOOK_NONE, BOOK_UPLOADING);
    engine->loads.by_need[load->need]++;
    list_append(&engine->loads.all, &load->node);
    resource_begin_load(engine, resource, load);

    uint32_t from_level = level_to_copy(load);
    if (from_level || !resource->desc.recipe->open)
        command_directly(load, from_level);
    else
        give_to_workers(load, estimate);
    note_progress(load);
}

// A load of another rung than is now granted goes on once it has begun: it is better than nothing.
void load_steer(load *load, uint32_t before) {
    engine *engine = load->engine;
    const resource *resource = load->resource;
    uint32_t granted = resource->bid.granted;
    if (granted == NO_RUNG)
        load_abandon(load, resource->bid.ladder.count ? "displaced" : "no longer wanted");
    else if (resource->rung < load->rung && granted <= resource->rung &&
             (granted != before || bid_tier(resource) == TIER_PINNED))
        load_abandon(load, "it need not shrink after all");
    else if ((resource->bid.fitted && resource->rung == granted) ||
             (granted != before && granted != load->rung && load->stage == LOAD_WORKING &&
              !workers_started(engine->workers, &load->production.job)))
        load_abandon(load, "another level is wanted");
    if (load->fate != FATE_GOOD)
        return;
    engine->loads.by_need[load->need]--;
    load->need = urgency_of(load).need;
    engine->loads.by_need[load->need]++;
    load->speculative = bid_tier(resource) == TIER_HINTED;
    if (load->stage == LOAD_WORKING)
        workers_rank(engine->workers, &load->production.job, urgency_of_work(load));
}

// Some meshes' true size shows only when they are decoded. If more than was admitted does not fit
// as things stand, the load starts over, and is admitted at its true size.
static bool settle_size(load *load) {
    engine *engine = load->engine;
    const berth_resource_desc *made = &load->production.made;
    if (made->bytes == load->desc.bytes)
        return true;
    resource_learn_bytes(engine, load->resource, made->bytes);
    charge charge = {made->bytes, measure_cost(engine, made)};
    int64_t growth = (int64_t)charge.cost - (int64_t)load->charge.cost;
    if (growth > 0 && ledger_excess(&engine->ledger).bytes + growth > 0) {
        load_abandon(load, "larger than declared");
        return false;
    }
    ledger_move(&engine->ledger, load->charge, BOOK_UPLOADING, BOOK_NONE);
    ledger_move(&engine->ledger, charge, BOOK_NONE, BOOK_UPLOADING);
    load->charge = charge;
    load->desc = *made;
    return true;
}

static bool ready_to_upload(load *load, const parcel *parcel) {
    if (load->fate != FATE_GOOD || (!load->slot && !settle_size(load)))
        return false;
    if (!commands_reserve(&load->engine->commands, load->engine->host, parcel->region_count + 1)) {
        fail_load(load, &out_of_memory);
        return false;
    }
    if (!load->slot)
        create(load, false);
    return true;
}

static void send_parcel(load *load, parcel *parcel) {
    engine *engine = load->engine;
    list_remove(&parcel->node);
    load->outstanding--;
    if (!ready_to_upload(load, parcel)) {
        workers_return(engine->workers, parcel);
        note_progress(load);
        return;
    }
    uint64_t before = load->sent_bytes;
    parcel->unacknowledged = parcel->region_count;
    for (uint32_t i = 0; i < parcel->region_count; i++) {
        load->sent_bytes += region_payload(&load->desc, &parcel->regions[i]);
        push(load,
             (berth_command){.kind = BERTH_COMMAND_UPLOAD,
                             .region = parcel->regions[i],
                             .last = load->sent_bytes == load->desc.bytes},
             parcel);
    }
    engine->counts.uploaded_bytes += load->sent_bytes - before;
    engine_trace(engine, (berth_event){.kind = BERTH_EVENT_UPLOAD,
                                       .name = load->resource->desc.name,
                                       .bytes = load->sent_bytes - before,
                                       .level = rung_level(load->resource, load->rung)});
}

void loads_receive(engine *engine, list_node *parcels) {
    LIST_FOR_EACH (node, parcels)
        load_of(CONTAINER_OF(node, parcel, node)->job)->outstanding++;
    list_splice(&engine->loads.outbox, parcels);
}

void loads_send(engine *engine) {
    uint64_t sent = 0;
    bool capped = false;
    for (berth_need need = BERTH_NEED_PINNED; need > BERTH_NEED_NONE; need--) {
        LIST_FOR_EACH (node, &engine->loads.outbox) {
            parcel *parcel = CONTAINER_OF(node, struct parcel, node);
            load *load = load_of(parcel->job);
            if (load->need != need)
                continue;
            if (load->fate == FATE_GOOD) {
                uint64_t bytes =
                    parcel->staging ? parcel->staging_bytes : load->production.made.bytes;
                capped = capped || (sent && sent + bytes > engine->desc.upload_per_frame);
                if (capped)
                    continue;
                sent += bytes;
            }
            send_parcel(load, parcel);
        }
    }
}

void load_acknowledge(const order *order, bool succeeded) {
    load *load = order->load;
    if (!succeeded)
        fail_load(load, &gpu_refused);
    if (order->parcel && !--order->parcel->unacknowledged) {
        workers_return(load->engine->workers, order->parcel);
        workers_kick(load->engine->workers);
    }
    load->outstanding--;
    note_progress(load);
}

static void conclude(load *load) {
    engine *engine = load->engine;
    if (load->sent_bytes != load->production.made.bytes)
        fail_load(load, &short_delivery);
    if (!load->slot)
        ledger_move(&engine->ledger, load->charge, BOOK_UPLOADING, BOOK_NONE);
    else if (load->fate == FATE_GOOD)
        ledger_move(&engine->ledger, load->charge, BOOK_UPLOADING, BOOK_RESIDENT);
    else
        slot_retire(engine, load->slot, BOOK_UPLOADING);
    ledger_refund_work(&engine->ledger, load->scratch, load->peak);
    if (load->fate == FATE_ABANDONED && load->speculative)
        engine->loads.abandoned_speculation -= load->peak;
    engine->loads.by_need[load->need]--;
    engine->releases++;
    pace_spend(&engine->pace, CONCLUDING_EFFORT);
    engine->counts.loads += load->fate == FATE_GOOD;
    engine->counts.cancellations += load->fate == FATE_ABANDONED;
    const char *const outcomes[] = {
        [FATE_GOOD] = "loaded", [FATE_ABANDONED] = load->reason, [FATE_FAILED] = "failed"};
    engine_trace(engine, (berth_event){.kind = BERTH_EVENT_JOB,
                                       .name = load->resource->desc.name,
                                       .reason = outcomes[load->fate],
                                       .start_ns = load->start_ns,
                                       .bytes = load->sent_bytes,
                                       .level = rung_level(load->resource, load->rung)});
    list_remove(&load->node);
    resource_end_load(engine, load);
    mem_free(engine->host, load->production.whole_block);
    mem_free(engine->host, load);
}

void loads_conclude(engine *engine) {
    for (list_node *node; (node = list_pop(&engine->loads.finished));)
        conclude(CONTAINER_OF(node, load, finished_node));
}
