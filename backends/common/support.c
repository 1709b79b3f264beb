#include "support.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *adapter_allocate(const berth_host *host, size_t size) {
    if (!host->allocator.allocate)
        return calloc(1, size);
    void *block = host->allocator.allocate(host->allocator.user, size);
    return block ? memset(block, 0, size) : NULL;
}

void adapter_release(const berth_host *host, void *block, size_t size) {
    if (!host->allocator.allocate)
        free(block);
    else if (block)
        host->allocator.release(host->allocator.user, block, size);
}

bool adapter_reserve(const berth_host *host, adapter_table *table, size_t count, size_t item_size) {
    if (count <= table->bytes / item_size)
        return true;
    if (count > SIZE_MAX / 2 / item_size)
        return false;
    adapter_table grown = {.bytes = 2 * count * item_size};
    grown.items = adapter_allocate(host, grown.bytes);
    if (!grown.items)
        return false;
    if (table->items)
        memcpy(grown.items, table->items, table->bytes);
    adapter_release(host, table->items, table->bytes);
    *table = grown;
    return true;
}

bool adapter_fail(berth_error *error, berth_code code, const char *what, const char *cause) {
    if (error) {
        error->code = code;
        snprintf(error->message, sizeof error->message, "%s: %s", what, cause);
    }
    return false;
}

void adapter_warn(const berth_host *host, const berth_command *command, const char *cause) {
    if (!host->log.write)
        return;
    const berth_resource_desc *resource = &command->resource;
    char line[256];
    if (resource->kind == BERTH_RESOURCE_TEXTURE)
        snprintf(line, sizeof line, "[GPU] %" PRIu32 "x%" PRIu32 " %s texture: %s",
                 resource->shape.width, resource->shape.height,
                 berth_format_describe(resource->shape.format)->name, cause);
    else
        snprintf(line, sizeof line, "[GPU] resource of %" PRIu64 " bytes: %s", resource->bytes,
                 cause);
    host->log.write(host->log.user, BERTH_LOG_WARNING, line);
}

bool adapter_create_opaque(const berth_opaque_handler *handler, void *resource) {
    return !handler->create || handler->create(handler->user, resource);
}

void adapter_destroy_opaque(const berth_opaque_handler *handler, void *resource) {
    if (handler->destroy)
        handler->destroy(handler->user, resource);
}
