#include "import/polygons.h"

#include "base/arith.h"
#include "base/map.h"
#include "import/number.h"
#include "import/triangulate.h"

#include <string.h>

#define NO_VERTEX UINT32_MAX
#define SPARSE_POINTS \
    16 // for each corner, past which a table of the points costs more than it saves

typedef struct builder {
    const polygons *mesh;
    decoded_mesh *out;
    uint32_t most_vertices;
    bool by_point;
    uint32_t *first_vertex; // by point: the first vertex made from it
    uint32_t *table;        // the later ones, by hash
    uint64_t table_size;
    uint32_t *face; // the current face's vertices
    outline_corner *room;
} builder;

// What the faces that are taken add up to.
typedef struct totals {
    uint64_t corners, indices;
    uint32_t largest_face;
} totals;

typedef struct vertex {
    float values[POLYGON_CHANNELS][4];
} vertex;

static uint64_t table_size_for(uint64_t corners) {
    return corners + corners / 2 + 1;
}

uint64_t polygons_scratch_bytes(uint64_t points, uint64_t corners, uint64_t largest_face,
                                bool weld) {
    return (weld ? (points + table_size_for(corners)) * sizeof(uint32_t) : 0) +
           largest_face * (sizeof(uint32_t) + sizeof(outline_corner)) + 4 * MEM_OVERHEAD;
}

// The face at a position among those that are taken, where those before it have so many corners.
static polygon_face face_at(const polygons *mesh, uint32_t position, uint32_t corners_before) {
    return mesh->taken ? mesh->taken[position] : (polygon_face){position, corners_before};
}

static bool check_points(const polygons *mesh, uint32_t first, uint32_t count, berth_error *error) {
    if (!range_within(first, count, mesh->corner_count))
        return fail(error, BERTH_ERROR_CORRUPT, "its faces have more than the %u corners listed",
                    mesh->corner_count);
    for (uint32_t corner = first; corner < first + count; corner++)
        if (mesh->corner_points[corner] >= mesh->channels[0].value_count)
            return fail(error, BERTH_ERROR_CORRUPT, "a face uses point %d of %u",
                        (int32_t)mesh->corner_points[corner], mesh->channels[0].value_count);
    return true;
}

static bool add_up(const polygons *mesh, totals *sum, berth_error *error) {
    uint64_t corners = 0;
    for (uint32_t i = 0; i < mesh->face_count; i++) {
        uint32_t size = mesh->face_sizes[face_at(mesh, i, 0).number];
        uint64_t indices = polygon_index_count(mesh->topology, size);
        if (mesh->taken && !check_points(mesh, mesh->taken[i].first_corner, size, error))
            return false;
        corners += size;
        if (indices) {
            sum->corners += size;
            sum->indices += indices;
            sum->largest_face = MAX(sum->largest_face, size);
        }
    }
    if ((!mesh->taken && corners != mesh->corner_count) || sum->indices > UINT32_MAX)
        return fail(error, BERTH_ERROR_CORRUPT, "its faces have %llu corners, but %u are listed",
                    (unsigned long long)corners, mesh->corner_count);
    return mesh->taken || check_points(mesh, 0, mesh->corner_count, error);
}

// `place` gives the number of the point, corner, face and mesh, by polygon_rate.
static void fetch(const polygons *mesh, const uint32_t place[4], vertex *fetched) {
    for (uint32_t c = 0; c < mesh->channel_count; c++) {
        const polygon_channel *channel = &mesh->channels[c];
        uint32_t index = place[channel->rate];
        if (channel->indices)
            index = index < channel->index_count ? channel->indices[index] : UINT32_MAX;
        uint32_t given = index < channel->value_count ? channel->width : 0;
        float *value = fetched->values[c],
              missing = channel->semantic == BERTH_SEMANTIC_COLOR ? 1.0F : 0.0F;
        for (uint32_t i = 0; i < 4; i++)
            value[i] =
                i < given ? number_to_float(channel->values[(size_t)index * given + i]) : missing;
        if (channel->semantic == BERTH_SEMANTIC_TEXCOORD)
            value[1] = 1 - value[1];
    }
}

static float *stored(const builder *build, uint32_t channel, uint32_t number) {
    return (float *)build->out->vertices[channel] +
           (size_t)number * polygon_decoded_width(&build->mesh->channels[channel]);
}

static uint32_t append(builder *build, const vertex *fresh) {
    if (build->out->vertex_count == build->most_vertices)
        return NO_VERTEX;
    for (uint32_t c = 0; c < build->mesh->channel_count; c++) {
        float *values = stored(build, c, build->out->vertex_count);
        for (uint32_t i = polygon_decoded_width(&build->mesh->channels[c]); i--;)
            values[i] = fresh->values[c][i];
    }
    return build->out->vertex_count++;
}

static bool equals(const builder *build, uint32_t number, const vertex *other) {
    for (uint32_t c = 0; c < build->mesh->channel_count; c++) {
        const float *values = stored(build, c, number);
        for (uint32_t i = polygon_decoded_width(&build->mesh->channels[c]); i--;)
            if (values[i] != other->values[c][i])
                return false;
    }
    return true;
}

// Most corners equal the first at their point, which is found without a jump across memory.
static uint32_t weld(builder *build, const uint32_t place[4]) {
    uint32_t *slot = build->by_point ? &build->first_vertex[place[RATE_POINT]] : NULL;
    if (slot && *slot != NO_VERTEX && !build->table_size)
        return *slot;
    vertex corner;
    fetch(build->mesh, place, &corner);
    if (!slot || (*slot != NO_VERTEX && !equals(build, *slot, &corner))) {
        uint64_t hash = hash_bytes(&corner, build->mesh->channel_count * sizeof corner.values[0]);
        slot = &build->table[hash % build->table_size];
        while (*slot != NO_VERTEX && !equals(build, *slot, &corner))
            slot = slot + 1 < build->table + build->table_size ? slot + 1 : build->table;
    }
    if (*slot == NO_VERTEX)
        *slot = append(build, &corner);
    return *slot;
}

static void emit_face(builder *build, uint32_t size) {
    decoded_mesh *out = build->out;
    uint32_t *indices = out->indices + out->index_count;
    uint32_t count = (uint32_t)polygon_index_count(build->mesh->topology, size);
    bool lines = build->mesh->topology == BERTH_TOPOLOGY_LINES;
    if (build->mesh->topology == BERTH_TOPOLOGY_TRIANGLES && size > 3)
        triangulate(out->vertices[0], build->face, size, build->room, indices);
    else
        for (uint32_t i = 0; i < count; i++)
            indices[i] = build->face[lines ? (i + 1) / 2 : i];
    out->index_count += count;
}

static bool emit_faces(builder *build) {
    const polygons *mesh = build->mesh;
    for (uint32_t point = 0; !mesh->weld && point < mesh->channels[0].value_count; point++) {
        vertex fresh;
        fetch(mesh, (uint32_t[4]){[RATE_POINT] = point}, &fresh);
        if (append(build, &fresh) == NO_VERTEX || is_cancelled(build->out->cancel))
            return false;
    }
    for (uint32_t at = 0, corners = 0, size; at < mesh->face_count; at++, corners += size) {
        polygon_face face = face_at(mesh, at, corners);
        size = mesh->face_sizes[face.number];
        if (!polygon_index_count(mesh->topology, size))
            continue;
        for (uint32_t i = 0; i < size; i++) {
            uint32_t corner = face.first_corner + (mesh->clockwise && i ? size - i : i);
            uint32_t point = mesh->corner_points[corner];
            build->face[i] =
                mesh->weld ? weld(build, (uint32_t[4]){point, corner, face.number}) : point;
            if (build->face[i] == NO_VERTEX || is_cancelled(build->out->cancel))
                return false;
        }
        emit_face(build, size);
    }
    return true;
}

// Left unfinished if it is cancelled.
static uint32_t *empty_slots(const berth_host *host, uint64_t count, const cancel_flag *cancel) {
    uint32_t *slots = mem_alloc(host, count * sizeof *slots);
    for (uint64_t done = 0; slots && done < count && !is_cancelled(cancel); done += BERTH_MIB)
        memset(slots + done, 0xff, (size_t)MIN(count - done, BERTH_MIB) * sizeof *slots);
    return slots;
}

static bool varies_at_a_point(const polygons *mesh) {
    for (uint32_t c = 0; c < mesh->channel_count; c++)
        if (mesh->channels[c].rate == RATE_CORNER || mesh->channels[c].rate == RATE_FACE)
            return true;
    return false;
}

bool polygons_decode(const berth_host *host, const polygons *mesh, uint32_t most_vertices,
                     decoded_mesh *out, berth_error *error) {
    totals sum = {0};
    if (!may_go_on(out->cancel, error) || !add_up(mesh, &sum, error))
        return false;
    builder build = {
        .mesh = mesh,
        .out = out,
        .most_vertices = most_vertices,
        .face = mem_alloc(host, (uint64_t)sum.largest_face * sizeof *build.face),
        .room = mem_alloc(host, (uint64_t)sum.largest_face * sizeof *build.room),
    };
    // A small part of a large mesh must not pay for all of its points.
    uint32_t points = mesh->channels[0].value_count;
    build.by_point = mesh->weld && !mesh->points_repeat && points / SPARSE_POINTS <= sum.corners;
    if (mesh->weld && (!build.by_point || varies_at_a_point(mesh)))
        build.table_size = table_size_for(sum.corners);
    build.first_vertex = empty_slots(host, build.by_point ? points : 0, out->cancel);
    build.table = empty_slots(host, build.table_size, out->cancel);
    out->vertex_count = out->index_count = 0;
    out->indices = mem_alloc(host, sum.indices * sizeof *out->indices);
    bool ok = build.face && build.room && build.first_vertex && build.table && out->indices;
    for (uint32_t c = 0; ok && c < mesh->channel_count; c++) {
        uint64_t values = (uint64_t)most_vertices * polygon_decoded_width(&mesh->channels[c]);
        out->vertices[c] = mem_alloc(host, values * sizeof(float));
        ok = out->vertices[c];
    }
    ok = (ok || fail_memory(error)) && may_go_on(out->cancel, error) &&
         (emit_faces(&build) ||
          (may_go_on(out->cancel, error) &&
           fail(error, BERTH_ERROR_CORRUPT, "it has more vertices than when it was opened")));
    mem_free(host, build.face);
    mem_free(host, build.room);
    mem_free(host, build.first_vertex);
    mem_free(host, build.table);
    return ok;
}
