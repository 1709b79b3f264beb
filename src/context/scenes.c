#include "context/context.h"

#include "base/space.h"

static instance *find(berth_context *context, berth_scene scene, const char *call) {
    return context_find(context, &context->stream.world.instances, scene.id, call);
}

berth_scene berth_scene_open(berth_context *context, const char *path,
                             const berth_scene_desc *desc) {
    uint64_t id = stream_open(&context->stream, OR_DEFAULT(path, ""),
                              desc ? desc : &(berth_scene_desc){0}, NULL);
    workers_kick(context->engine.workers);
    context_wake(context);
    return (berth_scene){id};
}

void berth_scene_close(berth_context *context, berth_scene scene) {
    instance *found = find(context, scene, __func__);
    if (found)
        stream_close(&context->stream, found);
    workers_kick(context->engine.workers);
    context_wake(context);
}

static bool all_finite(const berth_transform *transforms, size_t count) {
    // Any sum with an infinity or a NaN in it, times zero, is not zero.
    float sums[4] = {0};
    for (size_t i = 0; i < count; i++)
        for (int row = 0; row < 3; row++)
            for (int column = 0; column < 4; column++)
                sums[column] += transforms[i].m[row][column] * 0;
    return sums[0] + sums[1] + sums[2] + sums[3] == 0;
}

static bool place(berth_context *context, berth_scene scene, const berth_transform *transforms,
                  size_t count, const char *call) {
    instance *found = find(context, scene, call);
    if (!found)
        return false;
    const char *cause = count > BERTH_MAX_COPIES         ? "there are more than BERTH_MAX_COPIES"
                        : count && !transforms           ? "no transform was given"
                        : !all_finite(transforms, count) ? "a transform is not finite"
                                                         : NULL;
    if (cause) {
        context_misused(context, call, cause);
        return false;
    }
    placing placing = stream_place(&context->stream, found, transforms, (uint32_t)count);
    if (placing == PLACING_MOVED)
        context_wake(context);
    return placing != PLACING_NO_MEMORY;
}

void berth_scene_place(berth_context *context, berth_scene scene,
                       const berth_transform *transform) {
    place(context, scene, transform, 1, __func__);
}

bool berth_scene_place_copies(berth_context *context, berth_scene scene,
                              const berth_transform *transforms, size_t count) {
    return place(context, scene, transforms, count, __func__);
}

// The scene whose node may be edited, or NULL.
static instance *find_editable(berth_context *context, berth_scene scene, uint32_t node, bool valid,
                               const char *call) {
    instance *found = find(context, scene, call);
    if (!found)
        return NULL;
    const berth_content *content = instance_content(found);
    const char *cause = !content                      ? "the scene is not open with `nodes`"
                        : node >= content->node_count ? "there is no such node"
                        : !valid ? "a transform is not finite, or a box is empty"
                                 : NULL;
    if (cause)
        context_misused(context, call, cause);
    return cause ? NULL : found;
}

static bool edit_node(berth_context *context, instance *instance, const node_edit *edit) {
    bool edited = stream_edit(&context->stream, instance, edit);
    context_wake(context);
    return edited;
}

bool berth_scene_move_node(berth_context *context, berth_scene scene, uint32_t node,
                           const berth_transform *local) {
    instance *found = find_editable(context, scene, node, !local || all_finite(local, 1), __func__);
    if (!found)
        return false;
    node_edit edit = edits_get(found->edits, node);
    edit.moved = local != NULL;
    if (local)
        edit.local = *local;
    return edit_node(context, found, &edit);
}

bool berth_scene_hide_node(berth_context *context, berth_scene scene, uint32_t node, bool hidden) {
    instance *found = find_editable(context, scene, node, true, __func__);
    if (!found)
        return false;
    node_edit edit = edits_get(found->edits, node);
    edit.hidden = hidden;
    return edit_node(context, found, &edit);
}

bool berth_scene_bound_node(berth_context *context, berth_scene scene, uint32_t node,
                            const berth_box *bounds) {
    instance *found =
        find_editable(context, scene, node, !bounds || !box_is_empty(bounds), __func__);
    if (!found)
        return false;
    node_edit edit = edits_get(found->edits, node);
    edit.bounded = bounds != NULL;
    if (bounds)
        edit.bounds = *bounds;
    return edit_node(context, found, &edit);
}

static bool reload(berth_context *context, instance *instance, const berth_scene_desc *desc) {
    bool started = stream_reload(&context->stream, instance, desc);
    workers_kick(context->engine.workers);
    context_wake(context);
    return started;
}

bool berth_scene_reload(berth_context *context, berth_scene scene) {
    instance *found = find(context, scene, __func__);
    // Variants that are on their way are kept.
    return found && reload(context, found, &OR_DEFAULT(found->successor, found)->spec->desc);
}

bool berth_scene_set_variants(berth_context *context, berth_scene scene,
                              const berth_variant *variants, size_t count) {
    instance *found = find(context, scene, __func__);
    if (found && count && !variants)
        context_misused(context, __func__, "no variant was given");
    if (!found || (count && !variants))
        return false;
    berth_scene_desc desc = found->spec->desc;
    desc.variants = variants;
    desc.variant_count = count;
    return reload(context, found, &desc);
}

berth_scene_status berth_scene_query(berth_context *context, berth_scene scene) {
    const instance *found = stream_find(&context->stream, scene.id);
    return found ? stream_status(&context->stream, found)
                 : (berth_scene_status){BERTH_SCENE_CLOSED};
}

berth_draws berth_scene_draws(berth_context *context, berth_scene scene) {
    return stream_draws(&context->stream, find(context, scene, __func__));
}

void berth_set_views(berth_context *context, const berth_view *views, size_t count) {
    views_set(&context->stream.views, views, count);
    if (context->stream.views.count < count)
        context_misused(context, __func__,
                        count > BERTH_MAX_VIEWS ? "there are more than BERTH_MAX_VIEWS"
                                                : "a view's position is not finite");
    context_wake(context);
}
