#include "asset/layout.h"

#include "base/arith.h"

uint32_t component_bytes(berth_component component) {
    static const uint8_t bytes[] = {
        [BERTH_COMPONENT_F32] = 4, [BERTH_COMPONENT_I8] = 1,  [BERTH_COMPONENT_U8] = 1,
        [BERTH_COMPONENT_I16] = 2, [BERTH_COMPONENT_U16] = 2, [BERTH_COMPONENT_U32] = 4,
    };
    return bytes[component];
}

uint32_t asset_stream_stride(const asset_stream *stream) {
    uint32_t bytes = component_bytes(stream->component) * stream->components;
    return stream->indices ? bytes : (bytes + 3) & ~3U;
}

uint32_t asset_read_stride(const asset_stream *stream) {
    return stream->indices ? component_bytes(stream->stored) : asset_stream_stride(stream);
}

static uint64_t stream_bytes(const asset_stream *stream) {
    return (uint64_t)stream->count * asset_stream_stride(stream);
}

static void choose_index_width(asset_stream *stream) {
    bool wide = stream->stored == BERTH_COMPONENT_U32 && stream->index_limit > MOST_SHORT_VERTICES;
    stream->component = wide ? BERTH_COMPONENT_U32 : BERTH_COMPONENT_U16;
}

// Streams that the meshes so far have used alike.
typedef struct stream_group {
    uint32_t split; // where the latest mesh to use it moved its own streams
    uint32_t buffer;
} stream_group;

// Each mesh splits every group into the streams that it uses and the rest. Leaves each stream's
// group in its `buffer`.
static void split_groups(asset *asset, stream_group *groups) {
    uint32_t count = 1;
    groups[0] = (stream_group){0, ASSET_NONE};
    for (size_t m = 0; m < asset->meshes.count; m++) {
        const asset_mesh *mesh = &asset->meshes.items[m];
        uint32_t first_new = count;
        for (uint32_t a = 0; a < mesh->attribute_count; a++) {
            asset_stream *stream = asset_mesh_stream(asset, mesh, a);
            if (stream->buffer >= first_new) {
                asset->attributes.items[mesh->first_attribute + a].repeats = true;
                continue;
            }
            stream_group *group = &groups[stream->buffer];
            if (group->split < first_new) {
                group->split = count;
                groups[count++] = (stream_group){0, ASSET_NONE};
            }
            stream->buffer = group->split;
        }
    }
}

static bool place_streams(asset *asset, stream_group *groups) {
    for (uint32_t m = 0; m < asset->meshes.count; m++) {
        const asset_mesh *mesh = &asset->meshes.items[m];
        for (uint32_t a = 0; a < mesh->attribute_count; a++) {
            asset_stream *stream = asset_mesh_stream(asset, mesh, a);
            if (stream->offset != UINT64_MAX)
                continue;
            stream_group *group = &groups[stream->buffer];
            if (group->buffer == ASSET_NONE) {
                group->buffer = (uint32_t)asset->buffers.count;
                if (!array_push(asset->host, &asset->buffers, (asset_buffer){.first_mesh = m}))
                    return false;
            }
            asset_buffer *buffer = &asset->buffers.items[group->buffer];
            stream->buffer = group->buffer;
            stream->offset = buffer->bytes;
            buffer->bytes += stream_bytes(stream);
        }
    }
    return true;
}

bool layout_buffers(asset *asset, berth_error *error) {
    for (size_t i = 0; i < asset->streams.count; i++) {
        asset_stream *stream = &asset->streams.items[i];
        stream->buffer = 0;
        stream->offset = UINT64_MAX;
        if (stream->indices)
            choose_index_width(stream);
    }
    // Each attribute makes at most one group, and so does each mesh that shares another's.
    uint64_t most = (uint64_t)asset->attributes.count + asset->meshes.count + 1;
    stream_group *groups = mem_alloc(asset->host, most * sizeof *groups);
    if (!groups)
        return fail_memory(error);
    split_groups(asset, groups);
    bool placed = place_streams(asset, groups);
    mem_free(asset->host, groups);
    return placed || fail_memory(error);
}

uint64_t asset_mesh_bytes(const asset *asset, const asset_mesh *mesh) {
    uint64_t bytes = 0;
    for (uint32_t a = 0; a < mesh->attribute_count; a++)
        if (!asset->attributes.items[mesh->first_attribute + a].repeats)
            bytes += stream_bytes(asset_mesh_stream(asset, mesh, a));
    return bytes;
}

void asset_decoded_streams(const asset *asset, const asset_mesh *mesh, const buffer_facts *facts,
                           asset_stream *streams) {
    uint64_t offset = 0;
    for (uint32_t a = 0; a < mesh->attribute_count; a++) {
        asset_stream stream = *asset_mesh_stream(asset, mesh, a);
        stream.count = stream.indices ? facts->index_count : facts->vertex_count;
        stream.offset = offset;
        if (stream.indices) {
            stream.index_limit = facts->vertex_count;
            choose_index_width(&stream);
        }
        offset += stream_bytes(&stream);
        streams[a] = stream;
    }
}
