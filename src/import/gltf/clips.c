// From animations to the asset's clips. Their keys stay in the file.
#include "asset/content.h"
#include "asset/elements.h"
#include "base/arith.h"
#include "base/space.h"
#include "import/gltf/data.h"
#include "import/number.h"

static bool check_target(const gltf *document, const gltf_channel *given, berth_error *cause) {
    if (given->property > BERTH_PROPERTY_POINTER)
        return fail(cause, BERTH_ERROR_UNSUPPORTED, "its path is unknown");
    if (given->property == BERTH_PROPERTY_POINTER)
        return given->pointer || fail(cause, BERTH_ERROR_CORRUPT, "it has no pointer");
    return gltf_has(document, nodes, given->node, cause);
}

static bool check_shape(content_channel *channel, berth_error *cause) {
    static const uint32_t widths[BERTH_PROPERTY_POINTER + 1] = {3, 4, 3};
    berth_channel *described = &channel->described;
    uint64_t values = (uint64_t)channel->times.count *
                      (described->interpolation == BERTH_INTERPOLATION_CUBIC ? 3 : 1);
    uint64_t numbers = (uint64_t)channel->values.count * channel->values.components;
    uint32_t width = widths[described->property];
    if (channel->times.components != 1 || !values || !numbers || numbers % values ||
        numbers > UINT32_MAX || (width && numbers != values * width))
        return fail(cause, BERTH_ERROR_CORRUPT, "its values do not match its times");
    described->key_count = channel->times.count;
    described->components = (uint32_t)(numbers / values);
    return true;
}

static bool describe_channel(gltf *document, const gltf_animation *animation,
                             const gltf_channel *given, content_channel *channel,
                             berth_error *cause) {
    if (!check_target(document, given, cause) ||
        !gltf_check_index(given->sampler, animation->samplers.count, "samplers", cause))
        return false;
    const gltf_curve *curve = &document->curves.items[animation->samplers.first + given->sampler];
    if (curve->interpolation > BERTH_INTERPOLATION_CUBIC)
        return fail(cause, BERTH_ERROR_UNSUPPORTED, "its interpolation is unknown");
    bool pointed = given->property == BERTH_PROPERTY_POINTER;
    channel->described = (berth_channel){pointed ? ASSET_NONE : given->node, given->property,
                                         pointed ? given->pointer : NULL, curve->interpolation};
    return gltf_describe_accessor(document, curve->input, false, &channel->times, cause) &&
           gltf_describe_accessor(document, curve->output, false, &channel->values, cause) &&
           check_shape(channel, cause) && gltf_check_array(document, &channel->times, cause) &&
           gltf_check_array(document, &channel->values, cause);
}

static void note_time(void *seconds, const asset_array *array, const void *element, uint32_t at) {
    (void)at;
    *(float *)seconds = MAX(*(float *)seconds, number_to_float(elements_value(array, element, 0)));
}

// glTF requires the bounds of times, but some writers leave them out.
static bool extend_clip(gltf *document, const asset_array *times, berth_clip *clip,
                        berth_error *error) {
    const berth_box *bounds = document->accessors.items[times->origin].bounds;
    if (!bounds || bounds->max[0] < 0)
        return gltf_read_elements(document, times->origin, 1, times->count,
                                  &(gltf_visitor){note_time, &clip->seconds, .counted = true},
                                  error);
    clip->seconds = MAX(clip->seconds, bounds->max[0]);
    return true;
}

static bool add_channel(gltf *document, const gltf_animation *animation, uint32_t index,
                        berth_clip *clip, berth_error *error) {
    asset *asset = document->asset;
    content_channel channel;
    berth_error cause;
    cause.code = BERTH_OK; // clearing its message too would take longer than all the rest
    if (describe_channel(document, animation,
                         &document->channels.items[animation->channels.first + index], &channel,
                         &cause)) {
        clip->channel_count++;
        return array_push(asset->host, &asset->content->channels, channel) &&
               extend_clip(document, &channel.times, clip, error);
    }
    return cause.code != BERTH_OK && cause.code != BERTH_ERROR_MEMORY &&
           asset_warn(asset, BERTH_ACCURACY_EXACT, "channel %u of clip %zu, '%s', is left out: %s",
                      index, asset->content->clips.count, clip->name, cause.message);
}

bool gltf_add_clips(gltf *document, berth_error *error) {
    asset_content *content = document->asset->content;
    for (size_t a = 0; a < document->animations.count; a++) {
        const gltf_animation *animation = &document->animations.items[a];
        berth_clip clip = {OR_DEFAULT(animation->name, ""), .extras = animation->extras};
        if (!array_push(document->host, &content->first_channels,
                        (uint32_t)content->channels.count))
            return fail_memory(error);
        for (uint32_t i = 0; i < animation->channels.count; i++)
            if (!add_channel(document, animation, i, &clip, error))
                return false;
        if (!array_push(document->host, &content->clips, clip))
            return fail_memory(error);
    }
    return true;
}
