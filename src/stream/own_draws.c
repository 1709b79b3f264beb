#include "stream/own_draws.h"

#include "base/arith.h"

enum {
    COPY_EFFORT = 4 // most of it for fresh pages
};

bool own_draws_init(own_draws *own, const model *model) {
    own->draws = mem_alloc(model->asset->host, (uint64_t)model->mesh_count * sizeof *own->draws);
    return own->draws != NULL;
}

void own_draws_free(own_draws *own, const berth_host *host) {
    mem_free(host, own->draws);
    page_list_free(&own->pages, host);
}

void own_draws_set_materials(own_draws *own, const berth_material *const *materials) {
    own->materials = materials;
    own->filled = 0;
}

static void copy_draw(own_draws *own, const draw_list *list, uint32_t place) {
    if (place >= list->count)
        return;
    berth_draw *draw = &own->draws[place];
    *draw = list->draws[place];
    const edited_mesh *edited = own->meshes ? own->meshes[draw->mesh] : NULL;
    if (edited && draw->placement_count) {
        draw->placements = edited->placements;
        draw->nodes = edited->nodes;
        draw->placement_count = edited->shown;
    }
    if (own->materials)
        draw->material = own->materials[draw->mesh];
}

void own_draws_touch(own_draws *own, const draw_list *list, uint32_t mesh) {
    copy_draw(own, list, list->meshes[mesh].draw);
    page_list_outdate(&own->pages);
}

bool own_draws_follow(own_draws *own, const draw_list *list, int64_t *effort) {
    uint32_t ring = list->model->mesh_count;
    if (!own->filled || list->changes - own->changes > ring) {
        own->changes = list->changes;
        own->filled = 0;
    }
    for (; own->changes < list->changes; own->changes++)
        copy_draw(own, list, list->changed[own->changes % ring]);
    for (; *effort > 0 && own->filled < list->count; *effort -= COPY_EFFORT)
        copy_draw(own, list, own->filled++);
    if (own->filled < list->count)
        return false;
    own->filled = ring; // what comes beyond the present count is in the ring
    return true;
}
