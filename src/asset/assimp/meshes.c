#include "asset/assimp/convert.h"
#include "asset/polygons.h"
#include "base/arith.h"
#include "base/space.h"

_Static_assert(sizeof(ai_real) == sizeof(float), "Assimp must be built for single precision");

// By the number of a face's corners, from 1.
static const berth_topology topologies[ASSIMP_KINDS] = {BERTH_TOPOLOGY_POINTS, BERTH_TOPOLOGY_LINES,
                                                        BERTH_TOPOLOGY_TRIANGLES};

typedef struct face_totals {
    uint64_t faces, corners;
    uint32_t largest;
} face_totals;

// A mesh without faces is a cloud of points.
static bool is_cloud(const struct aiMesh *mesh) {
    return !mesh->mNumFaces || !mesh->mFaces;
}

static bool is_of_kind(const struct aiFace *face, uint32_t kind) {
    return face->mIndices && MIN(face->mNumIndices, ASSIMP_KINDS) == kind + 1;
}

static face_totals total_faces(const struct aiMesh *mesh, uint32_t kind) {
    face_totals sum = {0};
    if (!mesh->mVertices)
        return sum;
    if (is_cloud(mesh))
        return kind ? sum : (face_totals){mesh->mNumVertices, mesh->mNumVertices, 1};
    for (uint32_t i = 0; i < mesh->mNumFaces; i++) {
        if (is_of_kind(&mesh->mFaces[i], kind)) {
            sum.faces++;
            sum.corners += mesh->mFaces[i].mNumIndices;
            sum.largest = MAX(sum.largest, mesh->mFaces[i].mNumIndices);
        }
    }
    return sum;
}

static void add_channel(polygons *to, berth_semantic semantic, const void *values, uint32_t count,
                        uint32_t width) {
    if (values)
        to->channels[to->channel_count++] =
            (polygon_channel){semantic, RATE_POINT, values, count, width};
}

static polygons attributes_of(const struct aiMesh *mesh, uint32_t kind) {
    polygons result = {.topology = topologies[kind], .weld = true, .points_repeat = true};
    uint32_t count = mesh->mNumVertices;
    add_channel(&result, BERTH_SEMANTIC_POSITION, mesh->mVertices, count, 3);
    add_channel(&result, BERTH_SEMANTIC_NORMAL, mesh->mNormals, count, 3);
    for (int set = 0; set < POLYGON_UV_SETS; set++)
        add_channel(&result, BERTH_SEMANTIC_TEXCOORD, mesh->mTextureCoords[set], count, 3);
    add_channel(&result, BERTH_SEMANTIC_COLOR, mesh->mColors[0], count, 4);
    return result;
}

uint32_t assimp_attribute_count(const struct aiMesh *mesh) {
    return attributes_of(mesh, 0).channel_count;
}

uint64_t assimp_scratch_bytes(const struct aiMesh *mesh) {
    uint64_t most = 0;
    for (uint32_t kind = 0; kind < ASSIMP_KINDS; kind++) {
        face_totals sum = total_faces(mesh, kind);
        uint64_t bytes = (sum.faces + sum.corners) * sizeof(uint32_t) + 2 * MEM_OVERHEAD +
                         polygons_scratch_bytes(mesh->mNumVertices, sum.corners, sum.largest, true);
        most = MAX(most, bytes);
    }
    return most;
}

bool assimp_decode_mesh(const berth_host *host, const struct aiMesh *mesh, uint32_t kind,
                        uint32_t most_vertices, decoded_mesh *out, berth_error *error) {
    face_totals sum = total_faces(mesh, kind);
    if (sum.corners > UINT32_MAX || !sum.corners)
        return fail(error, BERTH_ERROR_CORRUPT, "a mesh has no faces, or more than 2^32 corners");
    uint32_t *sizes = mem_alloc(host, sum.faces * sizeof *sizes);
    uint32_t *corners = mem_alloc(host, sum.corners * sizeof *corners);
    polygons faces = attributes_of(mesh, kind);
    faces.face_sizes = sizes;
    faces.corner_points = corners;
    bool ok = (sizes && corners) || fail_memory(error);
    for (uint32_t i = 0; ok && faces.face_count < sum.faces; i++) {
        struct aiFace face = is_cloud(mesh) ? (struct aiFace){1, &i} : mesh->mFaces[i];
        if (!is_of_kind(&face, kind))
            continue;
        sizes[faces.face_count++] = face.mNumIndices;
        for (uint32_t k = 0; k < face.mNumIndices; k++)
            corners[faces.corner_count++] = face.mIndices[k];
    }
    ok = ok && polygons_decode(host, &faces, most_vertices, out, error);
    mem_free(host, sizes);
    mem_free(host, corners);
    return ok;
}

bool assimp_describe_mesh(const berth_host *host, const struct aiMesh *mesh, uint32_t kind,
                          whole_mesh *described, berth_error *error) {
    *described =
        (whole_mesh){.name = mesh->mName.data, .topology = topologies[kind], .bounds = BOX_EMPTY};
    uint64_t corners = total_faces(mesh, kind).corners;
    if (!corners)
        return true;
    void *blocks[3 + POLYGON_UV_SETS] = {0};
    decoded_mesh decoded = {.vertices = blocks};
    bool ok = assimp_decode_mesh(host, mesh, kind, (uint32_t)MIN(corners, mesh->mNumVertices),
                                 &decoded, error);
    described->vertex_count = decoded.vertex_count;
    described->index_count = decoded.index_count;
    described->normals = mesh->mNormals;
    described->colors = mesh->mColors[0];
    described->uv_sets = assimp_attribute_count(mesh) - 1 - described->normals - described->colors;
    for (size_t i = 0; ok && i < decoded.vertex_count; i++)
        box_add_point(&described->bounds, (const float *)blocks[0] + i * 3);
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        mem_free(host, blocks[i]);
    mem_free(host, decoded.indices);
    return ok;
}
