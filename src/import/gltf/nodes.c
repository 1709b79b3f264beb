// From the node hierarchy to placements.
#include "asset/content.h"
#include "asset/elements.h"
#include "base/arith.h"
#include "import/affine.h"
#include "import/gltf/data.h"

#include <inttypes.h>

enum {
    IN_SCENE = 1,
    HIDDEN = 2,
};

typedef struct lineage {
    uint32_t waiting; // parents that are not yet in the order
    uint32_t parent;  // the one that it goes under, plus one
} lineage;

typedef struct node_walk {
    gltf *document;
    uint8_t *flags;
    lineage *lineages;
    uint32_t *order; // every node, each after its parents
    affine *worlds;  // under ASSET_PLACED
    berth_error *error;
} node_walk;

static uint32_t number_at(const gltf *document, gltf_range range, uint32_t position) {
    return document->numbers.items[range.first + position];
}

static bool mark_nodes(node_walk *walk) {
    const gltf *document = walk->document;
    for (size_t n = 0; n < document->nodes.count; n++) {
        gltf_range children = document->nodes.items[n].children;
        for (uint32_t i = 0; i < children.count; i++) {
            uint32_t child = number_at(document, children, i);
            if (!gltf_has(document, nodes, child, walk->error))
                return false;
            if (++walk->lineages[child].waiting == 2 &&
                !asset_warn(document->asset, BERTH_ACCURACY_EXACT,
                            "node %u has two parents, and is placed under one", child))
                return false;
        }
    }
    if (document->scene == ASSET_NONE && !document->scenes.count)
        return true;
    uint32_t scene = document->scene == ASSET_NONE ? 0 : document->scene;
    if (!gltf_has(document, scenes, scene, walk->error))
        return false;
    const gltf_scene *chosen = &document->scenes.items[scene];
    if (document->asset->content)
        document->asset->content->extras = chosen->extras;
    for (uint32_t i = 0; i < chosen->nodes.count; i++) {
        uint32_t root = number_at(document, chosen->nodes, i);
        if (!gltf_has(document, nodes, root, walk->error))
            return false;
        walk->flags[root] |= IN_SCENE;
    }
    return true;
}

static affine from_columns(const double matrix[16]) {
    affine transform;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            transform.m[row][column] = matrix[column * 4 + row];
    return transform;
}

static affine local_of(const gltf_node *node) {
    const gltf_pose *pose = node->pose;
    if (!pose)
        return AFFINE_IDENTITY;
    return pose->has_matrix ? from_columns(pose->matrix)
                            : affine_from_parts(pose->translation, pose->rotation, pose->scale);
}

static void enqueue(node_walk *walk, size_t *count, uint32_t node, uint32_t parent) {
    walk->order[(*count)++] = node;
    if (parent != ASSET_NONE)
        walk->flags[node] |= walk->flags[parent] & (IN_SCENE | HIDDEN);
    if (!walk->document->nodes.items[node].visible)
        walk->flags[node] |= HIDDEN;
    if (!walk->worlds)
        return;
    affine local = local_of(&walk->document->nodes.items[node]);
    walk->worlds[node] =
        parent == ASSET_NONE ? local : affine_multiply(&walk->worlds[parent], &local);
}

// As in three.js, a node goes under the last of its parents; but one in the scene keeps it from one
// that is not. One place each rules out the graphs whose few nodes expand to very many.
static void meet_child(node_walk *walk, size_t *count, uint32_t child, uint32_t parent) {
    lineage *line = &walk->lineages[child];
    if (!line->parent || walk->flags[parent] & IN_SCENE)
        line->parent = parent + 1;
    if (!--line->waiting)
        enqueue(walk, count, child, line->parent - 1);
}

static bool order_nodes(node_walk *walk) {
    const gltf *document = walk->document;
    size_t count = 0;
    for (uint32_t n = 0; n < document->nodes.count; n++)
        if (!walk->lineages[n].waiting)
            enqueue(walk, &count, n, ASSET_NONE);
    for (size_t next = 0; next < count; next++) {
        gltf_range children = document->nodes.items[walk->order[next]].children;
        for (uint32_t i = 0; i < children.count; i++)
            meet_child(walk, &count, number_at(document, children, i), walk->order[next]);
    }
    return count == document->nodes.count ||
           fail(walk->error, BERTH_ERROR_CORRUPT, "the nodes form a cycle");
}

// The mesh of a visible node in the scene, or NULL.
static const gltf_mesh *shown_mesh(const node_walk *walk, size_t node) {
    uint32_t mesh = walk->document->nodes.items[node].mesh;
    return mesh != ASSET_NONE && (walk->flags[node] & (IN_SCENE | HIDDEN)) == IN_SCENE
               ? &walk->document->meshes.items[mesh]
               : NULL;
}

static bool count_copies(const node_walk *walk, const gltf_node *node, uint32_t *copies) {
    *copies = 1;
    const gltf_instancing *given = node->instancing;
    if (!given)
        return true;
    const uint32_t accessors[] = {given->translation, given->rotation, given->scale, given->other};
    bool counted = false;
    for (size_t i = 0; i < COUNT_OF(accessors); i++) {
        if (accessors[i] == ASSET_NONE)
            continue;
        if (!gltf_has(walk->document, accessors, accessors[i], walk->error))
            return false;
        uint32_t count = walk->document->accessors.items[accessors[i]].count;
        if (counted && count != *copies)
            return fail(walk->error, BERTH_ERROR_CORRUPT, "instancing accessors differ in count");
        *copies = count;
        counted = true;
    }
    return true;
}

static bool count_instances(node_walk *walk) {
    const gltf *document = walk->document;
    uint64_t *instances = &document->asset->counts.instances;
    for (size_t n = 0; n < document->nodes.count; n++) {
        const gltf_node *node = &document->nodes.items[n];
        if (node->mesh != ASSET_NONE && !gltf_has(document, meshes, node->mesh, walk->error))
            return false;
        const gltf_mesh *mesh = shown_mesh(walk, n);
        uint32_t copies;
        if (!mesh)
            continue;
        if (!count_copies(walk, node, &copies))
            return false;
        *instances = sat_add(*instances, (uint64_t)copies * mesh->primitives.count);
    }
    uint32_t limit = document->host->limits.placements;
    return *instances <= limit ||
           fail(walk->error, BERTH_ERROR_LIMIT, "%" PRIu64 " placements are more than %u",
                *instances, limit);
}

// Where the elements of an accessor go.
typedef struct number_sink {
    double *first;
    size_t stride; // in numbers
} number_sink;

static void store_numbers(void *user, const asset_array *array, const void *element, uint32_t at) {
    const number_sink *sink = user;
    for (uint32_t component = 0; component < array->components; component++)
        sink->first[at * sink->stride + component] = elements_value(array, element, component);
}

// If the data is missing, the sink is left as it is and the asset is incomplete.
static bool read_numbers(node_walk *walk, uint32_t accessor, uint32_t components, uint32_t count,
                         number_sink sink) {
    // What is read whole is for instances, which the limit on placements bounds.
    return gltf_read_elements(walk->document, accessor, components, count,
                              &(gltf_visitor){store_numbers, &sink}, walk->error);
}

static bool has_joints(const asset *asset, uint32_t index) {
    const asset_mesh *mesh = &asset->meshes.items[index];
    for (uint32_t a = 0; a < mesh->attribute_count; a++)
        if (asset->attributes.items[mesh->first_attribute + a].semantic == BERTH_SEMANTIC_JOINTS)
            return true;
    return false;
}

// Where a node puts its mesh.
typedef struct stance {
    affine world;
    affine skinned; // in place of `world`, for the primitives that have joints
    bool has_skin;
    uint32_t node;
} stance;

static bool place(node_walk *walk, const gltf_mesh *mesh, const stance *at, const affine *local) {
    asset *asset = walk->document->asset;
    for (uint32_t i = mesh->added.first; i < mesh->added.first + mesh->added.count; i++) {
        const affine *outer = at->has_skin && has_joints(asset, i) ? &at->skinned : &at->world;
        affine world = local ? affine_multiply(outer, local) : *outer;
        berth_transform transform = affine_round(&world);
        if (!asset_place_at(asset, at->node, i, &transform, walk->error))
            return false;
    }
    return true;
}

typedef struct instance {
    double translation[3], rotation[4], scale[3];
} instance;

static bool place_copies(node_walk *walk, const gltf_node *node, const gltf_mesh *mesh,
                         const stance *at) {
    uint32_t count;
    if (!count_copies(walk, node, &count))
        return false;
    instance *copies = mem_alloc(walk->document->host, ((uint64_t)count + 1) * sizeof *copies);
    if (!copies)
        return fail_memory(walk->error);
    for (uint32_t i = 0; i < count; i++)
        copies[i] = (instance){.rotation[3] = 1, .scale = {1, 1, 1}};
    const gltf_instancing *given = node->instancing;
    const size_t stride = sizeof *copies / sizeof(double);
    double *numbers = (double *)copies;
    bool placed =
        read_numbers(walk, given->translation, 3, count, (number_sink){numbers, stride}) &&
        read_numbers(walk, given->rotation, 4, count, (number_sink){numbers + 3, stride}) &&
        read_numbers(walk, given->scale, 3, count, (number_sink){numbers + 7, stride});
    for (uint32_t i = 0; placed && i < count; i++) {
        affine local =
            affine_from_parts(copies[i].translation, copies[i].rotation, copies[i].scale);
        placed = place(walk, mesh, at, &local);
    }
    mem_free(walk->document->host, copies);
    return placed;
}

// glTF ignores a skinned node's own transform. The mesh is placed in its bind pose, as a whole,
// where its first joint takes it.
static bool pose_skin(node_walk *walk, uint32_t index, affine *world) {
    const gltf *document = walk->document;
    if (!gltf_has(document, skins, index, walk->error))
        return false;
    const gltf_skin *skin = &document->skins.items[index];
    double matrix[16] = {[0] = 1, [5] = 1, [10] = 1, [15] = 1};
    uint32_t joint = skin->joints.count ? number_at(document, skin->joints, 0) : ASSET_NONE;
    if (!gltf_has(document, nodes, joint, walk->error) ||
        !read_numbers(walk, skin->inverse_binds, 16, 1, (number_sink){matrix, 16}))
        return false;
    affine inverse_bind = from_columns(matrix);
    *world = affine_multiply(&walk->worlds[joint], &inverse_bind);
    return true;
}

static bool add_nodes(node_walk *walk) {
    gltf *document = walk->document;
    asset_content *content = document->asset->content;
    if (!array_reserve(document->host, &content->nodes, document->nodes.count) ||
        !array_reserve(document->host, &content->placements,
                       (size_t)document->asset->counts.instances))
        return fail_memory(walk->error);
    for (uint32_t n = 0; n < document->nodes.count; n++) {
        affine local = local_of(&document->nodes.items[n]);
        if (!gltf_add_node(document, n, walk->lineages[n].parent - 1, &local, &walk->worlds[n],
                           walk->error))
            return false;
    }
    return true;
}

static bool place_nodes(node_walk *walk) {
    const gltf *document = walk->document;
    asset *asset = document->asset;
    if (!array_reserve(asset->host, &asset->placements, (size_t)asset->counts.instances))
        return fail_memory(walk->error);
    for (size_t n = 0; n < document->nodes.count; n++) {
        const gltf_node *node = &document->nodes.items[n];
        const gltf_mesh *mesh = shown_mesh(walk, n);
        if (!mesh || !mesh->added.count)
            continue;
        stance at = {walk->worlds[n], .has_skin = node->skin != ASSET_NONE, .node = (uint32_t)n};
        if ((at.has_skin && !pose_skin(walk, node->skin, &at.skinned)) ||
            !(node->instancing ? place_copies(walk, node, mesh, &at)
                               : place(walk, mesh, &at, NULL)))
            return false;
    }
    return true;
}

bool gltf_place_meshes(gltf *document, berth_error *error) {
    const berth_host *host = document->host;
    uint64_t count = document->nodes.count;
    bool placing = document->asset->options.depth == ASSET_PLACED;
    node_walk walk = {.document = document,
                      .flags = mem_zalloc(host, count),
                      .lineages = mem_zalloc(host, count * sizeof(lineage)),
                      .order = mem_alloc(host, count * sizeof(uint32_t)),
                      .worlds = placing ? mem_alloc(host, count * sizeof(affine)) : NULL,
                      .error = error};
    bool placed =
        ((walk.flags && walk.lineages && walk.order && (walk.worlds || !placing)) ||
         fail_memory(error)) &&
        mark_nodes(&walk) && order_nodes(&walk) && count_instances(&walk) &&
        (!placing || ((!document->asset->content || add_nodes(&walk)) && place_nodes(&walk)));
    mem_free(host, walk.flags);
    mem_free(host, walk.lineages);
    mem_free(host, walk.order);
    mem_free(host, walk.worlds);
    return placed;
}
