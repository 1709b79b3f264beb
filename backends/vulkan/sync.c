// Takes a context's commands, and acknowledges them as fences pass.
#include "state.h"

#include <berth/context.h>

enum {
    PASSING_SLACK_DIVISOR = 32
};

static void report_slack(const berth_vulkan *vk, berth_context *context) {
    berth_set_slack(context, berth_vulkan_get_stats(vk).slack_bytes);
}

// Frees the object after every batch and frame that may use it.
static void retire(berth_vulkan *vk, vulkan_object *object) {
    object->leaving = true;
    object->batch = vulkan_record_fence(vk);
    object->frame = vk->frame_begun;
    vulkan_enqueue(&vk->retiring, object);
}

static void collect_batches(berth_vulkan *vk, berth_context *context) {
    while (vk->completed < vk->submitted) {
        vulkan_batch *batch = vulkan_batch_numbered(vk, vk->completed + 1);
        VkResult status = vk->GetFenceStatus(vk->device, batch->fence);
        if (status != VK_SUCCESS) {
            vk->failure = status == VK_NOT_READY ? VK_SUCCESS : status;
            return;
        }
        for (size_t i = 0; i < batch->ticket_count; i++)
            berth_acknowledge(context, ((uint64_t *)batch->tickets.items)[i], true);
        batch->ticket_count = 0;
        vk->completed++;
    }
}

static void free_retired(berth_vulkan *vk) {
    while (vk->retiring.first && vk->retiring.first->batch <= vk->completed &&
           vk->retiring.first->frame <= vk->frame_finished) {
        vulkan_object *object = vulkan_dequeue(&vk->retiring);
        if (object->desc.kind == BERTH_RESOURCE_OPAQUE)
            adapter_destroy_opaque(&vk->desc.opaque, object->desc.user);
        if (object->owes_ticket && object->span.block)
            ((vulkan_block *)object->span.block)->destroyed_bytes += object->span.size;
        vulkan_object_empty(vk, object);
        if (object->owes_ticket)
            vulkan_enqueue(&vk->freed, object);
        else
            vulkan_object_destroy(vk, object);
        vk->gaps_changed = true;
    }
}

// After many evictions their memory is not really gone until blocks have been emptied. Were it
// reported as slack meanwhile, the context would evict more to make up for it.
static void acknowledge_freed(berth_vulkan *vk, berth_context *context, uint64_t budget) {
    bool compacting = vk->gaps_changed || vk->moving.first || vk->retiring.first;
    uint64_t passing = budget / PASSING_SLACK_DIVISOR;
    while (vk->freed.first) {
        uint64_t charged = vk->charged_bytes - vk->freed.first->charge;
        if (compacting && vk->stats.allocated_bytes > charged + passing)
            break;
        vulkan_object *object = vulkan_dequeue(&vk->freed);
        vk->charged_bytes = charged;
        berth_acknowledge(context, object->ticket, true);
        vulkan_object_destroy(vk, object);
    }
    report_slack(vk, context);
}

static void finish_moves(berth_vulkan *vk) {
    while (vk->moving.first && vk->moving.first->batch <= vk->completed) {
        vulkan_object *object = vulkan_dequeue(&vk->moving);
        if (object->leaving)
            retire(vk, object->successor);
        else
            *vulkan_slot(vk, object->slot) = object->successor;
        object->successor = NULL;
        retire(vk, object);
    }
}

// Puts a prepared object in its slot.
static VkResult install(berth_vulkan *vk, vulkan_object *object, uint32_t slot) {
    if (!adapter_reserve(&vk->desc.host, &vk->slots, (size_t)slot + 1, sizeof(vulkan_object *)))
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    VkResult result = VK_SUCCESS;
    if (object->desc.kind != BERTH_RESOURCE_OPAQUE)
        result = vulkan_object_bind(vk, object);
    else if (!adapter_create_opaque(&vk->desc.opaque, object->desc.user))
        result = VK_ERROR_INITIALIZATION_FAILED;
    if (result != VK_SUCCESS)
        return result;
    vulkan_record_start(vk, object);
    object->slot = slot;
    *vulkan_slot(vk, slot) = object;
    return VK_SUCCESS;
}

static VkResult create(berth_vulkan *vk, berth_context *context) {
    vulkan_order *order = vulkan_backlog_first(vk);
    VkResult result = vulkan_backlog_prepare(vk, berth_spare_bytes(context));
    if (result == VK_SUCCESS)
        result = install(vk, order->object, order->command.slot);
    if (result < 0 && order->object) {
        vk->charged_bytes -= order->object->span.block ? order->object->charge : 0;
        vulkan_object_destroy(vk, order->object);
    }
    report_slack(vk, context);
    return result;
}

static vulkan_object *object_in(const berth_vulkan *vk, uint32_t slot) {
    vulkan_object **place = vulkan_slot(vk, slot);
    return place ? *place : NULL;
}

static void destroy(berth_vulkan *vk, berth_context *context, const berth_command *command) {
    vulkan_object *object = object_in(vk, command->slot);
    if (!object) {
        berth_acknowledge(context, command->ticket, true);
        return;
    }
    *vulkan_slot(vk, command->slot) = NULL;
    object->ticket = command->ticket;
    object->owes_ticket = object->leaving = true;
    if (!object->successor)
        retire(vk, object);
}

// A create, upload or copy. VK_NOT_READY if it has to wait.
static VkResult fill(berth_vulkan *vk, berth_context *context, const berth_command *command) {
    vulkan_object *object = object_in(vk, command->slot), *from = object_in(vk, command->from_slot);
    VkResult result = VK_SUCCESS;
    if (command->kind == BERTH_COMMAND_CREATE)
        result = create(vk, context);
    else if (object && command->kind == BERTH_COMMAND_UPLOAD)
        result = vulkan_record_upload(vk, object, &command->region);
    else if (object && from && from->filled)
        vulkan_record_copy(vk, object, from, command->from_level);
    else
        return VK_ERROR_UNKNOWN; // its create failed, and said why

    if (result == VK_ERROR_DEVICE_LOST)
        vk->failure = result;
    if (result < 0)
        adapter_warn(&vk->desc.host, command, vulkan_result_text(result));
    else if (result == VK_SUCCESS && command->last)
        vulkan_record_finish(vk, object_in(vk, command->slot));
    return result;
}

// Staging comes back a batch at a time. Were it all in one, the workers and the device would take
// turns at waiting.
static bool batch_is_full(const berth_vulkan *vk, uint64_t staged_bytes) {
    return staged_bytes >= vk->desc.staging_bytes / VULKAN_STAGING_SHARES &&
           vk->submitted + 1 - vk->completed < VULKAN_BATCHES;
}

// Commands wait while there is no room to remember their tickets.
static void carry_out_commands(berth_vulkan *vk, berth_context *context) {
    vulkan_batch *batch = vulkan_batch_numbered(vk, vk->submitted + 1);
    uint64_t staged_bytes = 0;
    vulkan_backlog_fill(vk, context);
    for (const vulkan_order *order; !vk->failure && (order = vulkan_backlog_first(vk)) &&
                                    adapter_reserve(&vk->desc.host, &batch->tickets,
                                                    batch->ticket_count + 1, sizeof(uint64_t));
         vulkan_backlog_pop(vk)) {
        const berth_command *command = &order->command;
        if (command->kind == BERTH_COMMAND_DESTROY) {
            destroy(vk, context, command);
            continue;
        }
        VkResult result = fill(vk, context, command);
        if (result == VK_NOT_READY)
            return;
        if (result == VK_SUCCESS) {
            vulkan_record_fence(vk);
            ((uint64_t *)batch->tickets.items)[batch->ticket_count++] = command->ticket;
        } else if (!vk->failure) {
            berth_acknowledge(context, command->ticket, false);
        }
        staged_bytes += command->kind == BERTH_COMMAND_UPLOAD ? command->region.size : 0;
        if (batch_is_full(vk, staged_bytes)) {
            vulkan_submit(vk);
            batch = vulkan_batch_numbered(vk, vk->submitted + 1);
            staged_bytes = 0;
        }
    }
}

bool berth_vulkan_sync(berth_vulkan *vk, berth_context *context, berth_error *error) {
    uint64_t budget = berth_get_stats(context).budget_bytes;
    vulkan_size_blocks(vk, budget);
    vk->allocations_left = VULKAN_ALLOCATIONS_PER_SYNC;
    if (!vk->failure)
        collect_batches(vk, context);
    if (!vk->failure) {
        free_retired(vk);
        acknowledge_freed(vk, context, budget);
    }
    if (!vk->failure && vk->submitted - vk->completed < VULKAN_BATCHES) {
        finish_moves(vk);
        // First, so that it only reads what earlier batches wrote.
        vulkan_compact(vk, budget, berth_spare_bytes(context));
        acknowledge_freed(vk, context, budget);
        carry_out_commands(vk, context);
        vulkan_submit(vk);
    }
    return !vk->failure ||
           adapter_fail(error, BERTH_ERROR_GPU, "Vulkan", vulkan_result_text(vk->failure));
}

void berth_vulkan_frames(berth_vulkan *vk, uint64_t begun, uint64_t finished) {
    vk->frame_begun = begun;
    vk->frame_finished = finished;
}

bool berth_vulkan_wait(berth_vulkan *vk, uint32_t timeout_ms) {
    if (vk->failure || vk->completed == vk->submitted)
        return false;
    // The next sync learns the outcome from the fence.
    vk->WaitForFences(vk->device, 1, &vulkan_batch_numbered(vk, vk->completed + 1)->fence, VK_TRUE,
                      timeout_ms * UINT64_C(1000000));
    return true;
}
