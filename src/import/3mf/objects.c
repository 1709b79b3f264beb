// Decodes an object: a mesh for each of its materials.
#include "base/arith.h"
#include "base/space.h"
#include "import/3mf/package.h"
#include "import/number.h"
#include "import/polygons.h"
#include "import/spooled.h"

#include <stdlib.h>

typedef struct shape {
    package *package;
    xml_string name;
    package_choice choice;
    ARRAY(float) points;
    ARRAY(uint32_t) corners, values; // each corner's point, and its colour or texture coordinates
    ARRAY(uint64_t) order;           // each triangle's material, above its number
    bool mixed;                      // in their materials
} shape;

static bool read_vertex(shape *self) {
    static const char *const axes[] = {"x", "y", "z"};
    package *package = self->package;
    for (size_t axis = 0; axis < 3; axis++) {
        double value;
        if (!xml_numbers(xml_value(&package->tag, axes[axis]), &value, 1))
            return fail(package->error, BERTH_ERROR_CORRUPT, "vertex %zu has no number for %s",
                        self->points.count / 3, axes[axis]);
        if (!package_push(package, &self->points, number_to_float(value)))
            return false;
    }
    return true;
}

static package_choice choice_of_triangle(const shape *self) {
    const package *package = self->package;
    package_choice choice = {package_number(package, "pid"),
                             {package_number(package, "p1"), package_number(package, "p2"),
                              package_number(package, "p3")}};
    if (choice.indices[0] == ASSET_NONE)
        return self->choice;
    choice.group = choice.group == ASSET_NONE ? self->choice.group : choice.group;
    return choice;
}

static bool read_triangle(shape *self) {
    static const char *const corners[] = {"v1", "v2", "v3"};
    package *package = self->package;
    if (MAX(self->corners.count, self->points.count) > UINT32_MAX - 3)
        return fail(package->error, BERTH_ERROR_LIMIT, "a mesh has more than 2^32 corners");
    uint32_t values[3] = {0};
    uint64_t material = package_choose(package, choice_of_triangle(self), values);
    for (size_t k = 0; k < 3; k++)
        if (material == ASSET_NONE || !package_push(package, &self->values, values[k]) ||
            !package_push(package, &self->corners, package_number(package, corners[k])))
            return false;
    self->mixed |= self->order.count && self->order.items[0] >> 32 != material;
    return package_push(package, &self->order, material << 32 | self->order.count);
}

static bool spool_block(package *package, const void *block, uint64_t size) {
    for (uint64_t done = 0; done < size; done += BERTH_MIB)
        if (!may_go_on(package->asset->options.cancel, package->error) ||
            !spool_append(&package->spool, (const char *)block + done,
                          (size_t)MIN(size - done, BERTH_MIB), package->error))
            return false;
    return true;
}

static bool publish(shape *self, const polygons *faces, uint32_t material,
                    const decoded_mesh *decoded) {
    package *package = self->package;
    asset *asset = package->asset;
    package_look look = package->looks.items[material];
    whole_mesh described = {.name = self->name.text,
                            .vertex_count = decoded->vertex_count,
                            .index_count = decoded->index_count,
                            .uv_sets = look == LOOK_TEXTURE,
                            .colors = look == LOOK_COLORS,
                            .material = material,
                            .bounds = BOX_EMPTY,
                            .read_by_range = true};
    for (size_t i = 0; i < decoded->vertex_count; i++)
        box_add_point(&described.bounds, (const float *)decoded->vertices[0] + i * 3);
    asset->counts.vertices += decoded->vertex_count;
    asset->counts.triangles += faces->face_count;
    uint32_t mesh = asset_add_whole_mesh(asset, &described, package->error);
    if (mesh == ASSET_NONE || asset->options.depth == ASSET_COSTED)
        return mesh != ASSET_NONE;
    bool ok = spooled_locate(asset, mesh, &(uint64_t){package->spool.size}, package->error);
    for (uint32_t c = 0; ok && c < faces->channel_count; c++)
        ok = spool_block(package, decoded->vertices[c],
                         sizeof(float) * polygon_decoded_width(&faces->channels[c]) *
                             decoded->vertex_count);
    return ok && spool_block(package, decoded->indices, sizeof(uint32_t) * decoded->index_count);
}

// `faces` has the triangles of one material, and their points.
static bool add_mesh(shape *self, polygons faces, uint32_t material) {
    const package *package = self->package;
    const berth_host *host = package->asset->host;
    package_look look = package->looks.items[material];
    uint32_t most_vertices = faces.face_count * 3;
    if (look == LOOK_FLAT)
        most_vertices = MIN(most_vertices, faces.channels[0].value_count);
    else if (look == LOOK_COLORS)
        faces.channels[faces.channel_count++] =
            (polygon_channel){BERTH_SEMANTIC_COLOR, RATE_CORNER, package->colors.items->linear,
                              (uint32_t)package->colors.count, 4};
    else
        faces.channels[faces.channel_count++] =
            (polygon_channel){BERTH_SEMANTIC_TEXCOORD, RATE_CORNER, package->uvs.items,
                              (uint32_t)(package->uvs.count / 2), 2};
    faces.channels[1].indices = self->values.items;
    faces.channels[1].index_count = faces.corner_count;

    void *blocks[2] = {0};
    decoded_mesh decoded = {.vertices = blocks, .cancel = package->asset->options.cancel};
    bool ok = polygons_decode(host, &faces, most_vertices, &decoded, package->error) &&
              publish(self, &faces, material, &decoded);
    mem_free(host, blocks[0]);
    mem_free(host, blocks[1]);
    mem_free(host, decoded.indices);
    return ok;
}

static int compare_order(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static bool add_meshes(shape *self) {
    const berth_host *host = self->package->asset->host;
    uint64_t *order = self->order.items;
    uint32_t count = (uint32_t)self->order.count;
    if (self->mixed)
        qsort(order, count, sizeof *order, compare_order);
    polygon_face *taken = mem_alloc(host, count * (sizeof *taken + sizeof(uint32_t)));
    if (!taken)
        return fail_memory(self->package->error);
    uint32_t *sizes = (uint32_t *)(taken + count);
    for (uint32_t i = 0; i < count; i++) {
        taken[i] = (polygon_face){(uint32_t)order[i], (uint32_t)order[i] * 3};
        sizes[i] = 3;
    }
    polygons faces = {.face_sizes = sizes,
                      .corner_points = self->corners.items,
                      .corner_count = count * 3,
                      .channels = {{BERTH_SEMANTIC_POSITION, RATE_POINT, self->points.items,
                                    (uint32_t)(self->points.count / 3), 3}},
                      .channel_count = 1,
                      .weld = true};
    bool ok = true;
    for (uint32_t first = 0, end = 0; ok && first < count; first = end) {
        while (end < count && order[end] >> 32 == order[first] >> 32)
            end++;
        faces.taken = taken + first;
        faces.face_count = end - first;
        ok = add_mesh(self, faces, (uint32_t)(order[first] >> 32));
    }
    mem_free(host, taken);
    return ok;
}

static bool read_member(shape *self) {
    static const char *const unread[] = {"beamlattice", "booleanshape", "displacementmesh",
                                         "levelset"};
    package *package = self->package;
    xml_text name = package->tag.name;
    if (xml_is(name, "vertex"))
        return read_vertex(self);
    if (xml_is(name, "triangle"))
        return read_triangle(self);
    package_use use;
    if (xml_is(name, "component"))
        return package_read_use(package, &use) && package_push(package, &package->components, use);
    for (size_t i = 0; i < COUNT_OF(unread); i++)
        if (xml_is(name, unread[i]))
            return asset_warn(package->asset, BERTH_ACCURACY_INCOMPLETE,
                              "the shape of a <%s> is neither loaded nor costed", unread[i]) ||
                   fail_memory(package->error);
    return true;
}

bool package_read_object(package *package) {
    asset *asset = package->asset;
    uint32_t index = package_number(package, "pindex");
    shape self = {package, .choice = {package_number(package, "pid"),
                                      {index == ASSET_NONE ? 0 : index, ASSET_NONE, ASSET_NONE},
                                      true}};
    xml_unescape(xml_value(&package->tag, "name"), &self.name);
    package_object object = {.first_mesh = (uint32_t)asset->meshes.count,
                             .first_use = (uint32_t)package->components.count};
    bool ok = package_define(package, &package->object_numbers, package->objects.count);
    for (bool empty = package->tag.closes; ok && !empty && package_next_within(package, "object");)
        ok = read_member(&self);
    ok = ok && !package->in.failed && add_meshes(&self);
    array_free(asset->host, &self.points);
    array_free(asset->host, &self.corners);
    array_free(asset->host, &self.values);
    array_free(asset->host, &self.order);
    object.mesh_count = (uint32_t)asset->meshes.count - object.first_mesh;
    object.use_count = (uint32_t)package->components.count - object.first_use;
    return ok && package_push(package, &package->objects, object);
}
