#include "import/assimp/program/morphs.h"

#include "base/map.h"
#include "base/space.h"
#include "import/assimp/program/link.h"
#include "import/number.h"

// A mark is a vertex's number in two halves, which floats hold exactly.
enum {
    HALF = 1 << 16
};

// A vertex in one target, after the hash of those before.
typedef struct vertex_key {
    uint64_t hash;
    struct aiVector3D position, normal;
} vertex_key;

static uint64_t hash_of_vertex(const struct aiMesh *mesh, uint32_t vertex) {
    vertex_key link = {0};
    for (unsigned t = 0; t < mesh->mNumAnimMeshes; t++) {
        const struct aiAnimMesh *target = mesh->mAnimMeshes[t];
        link.position = target->mVertices[vertex];
        if (target->mNormals)
            link.normal = target->mNormals[vertex];
        link.hash = hash_bytes(&link, sizeof link);
    }
    return link.hash;
}

// The key has the mesh's own values too, since differences are taken from the marked vertex.
static uint32_t first_like(map *firsts, const struct aiMesh *mesh, uint32_t vertex) {
    vertex_key key = {hash_of_vertex(mesh, vertex), mesh->mVertices[vertex]};
    if (mesh->mNormals)
        key.normal = mesh->mNormals[vertex];
    map_value *first = map_insert(link_host(), firsts, &key, sizeof key);
    if (!first)
        link_fail_memory();
    first->number = OR_DEFAULT(first->number, vertex + UINT64_C(1));
    return (uint32_t)(first->number - 1);
}

bool morphs_are_whole(const struct aiMesh *mesh) {
    bool whole = mesh->mNumAnimMeshes && mesh->mAnimMeshes;
    for (unsigned t = 0; whole && t < mesh->mNumAnimMeshes; t++)
        whole = mesh->mAnimMeshes[t] && mesh->mAnimMeshes[t]->mVertices &&
                mesh->mAnimMeshes[t]->mNumVertices == mesh->mNumVertices;
    return whole;
}

float *morphs_mark_vertices(const struct aiMesh *mesh) {
    if (!morphs_are_whole(mesh))
        return NULL;
    float(*marks)[3] = link_alloc((uint64_t)mesh->mNumVertices * sizeof *marks);
    map firsts = {0};
    for (uint32_t v = 0; v < mesh->mNumVertices; v++) {
        uint32_t first = first_like(&firsts, mesh, v), high = first / HALF;
        marks[v][0] = (float)high;
        marks[v][1] = (float)(first % HALF);
        marks[v][2] = 0;
    }
    map_free(link_host(), &firsts);
    return (float *)marks;
}

void morphs_widen(const struct aiMesh *mesh, berth_box *bounds) {
    for (unsigned t = 0; t < mesh->mNumAnimMeshes; t++) {
        berth_box steps = {0};
        const struct aiVector3D *to = mesh->mAnimMeshes[t]->mVertices, *from = mesh->mVertices;
        for (uint32_t v = 0; v < mesh->mNumVertices; v++)
            box_add_point(&steps,
                          (float[]){to[v].x - from[v].x, to[v].y - from[v].y, to[v].z - from[v].z});
        for (int axis = 0; axis < 3; axis++) {
            bounds->min[axis] += steps.min[axis];
            bounds->max[axis] += steps.max[axis];
        }
    }
}

bool morphs_announce(const struct aiMesh *mesh) {
    bool normals = mesh->mNormals != NULL;
    for (unsigned t = 0; t < mesh->mNumAnimMeshes; t++) {
        link_record(ASSIMP_TARGET, mesh->mAnimMeshes[t]->mName.data, NULL, 0);
        normals &= mesh->mAnimMeshes[t]->mNormals != NULL;
    }
    return normals;
}

static void write_differences(const struct aiVector3D *to, const struct aiVector3D *from,
                              const float *marks, uint32_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t v = (size_t)marks[3 * i] * HALF + (size_t)marks[3 * i + 1];
        float step[] = {number_to_float(to[v].x - from[v].x), number_to_float(to[v].y - from[v].y),
                        number_to_float(to[v].z - from[v].z)};
        link_write(step, sizeof step);
    }
}

void morphs_write(const struct aiMesh *mesh, const float *marks, uint32_t count, bool normals) {
    for (unsigned t = 0; t < mesh->mNumAnimMeshes; t++) {
        write_differences(mesh->mAnimMeshes[t]->mVertices, mesh->mVertices, marks, count);
        if (normals)
            write_differences(mesh->mAnimMeshes[t]->mNormals, mesh->mNormals, marks, count);
    }
}
