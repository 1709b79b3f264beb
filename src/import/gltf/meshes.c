// From primitives and accessors to the asset's meshes and arrays.
#include "asset/elements.h"
#include "asset/variants.h"
#include "base/arith.h"
#include "base/space.h"
#include "import/gltf/data.h"

#include <string.h>

enum {
    MOST_ATTRIBUTES = 255 // of one primitive, beside its morph targets
};

typedef struct mesh_builder {
    gltf *document;
    asset *asset;
    uint32_t (*arrays)[2]; // by accessor, as vertices and as indices: the array plus one, or 0
    map draco_twins;       // from a Draco view to the first mesh made of it, plus one
    uint32_t variant;      // the chosen one, or ASSET_NONE
    berth_error *error;
} mesh_builder;

static const asset_attribute *attributes_of(const gltf *document, const gltf_primitive *primitive) {
    return primitive->attributes.count ? &document->attributes.items[primitive->attributes.first]
                                       : NULL;
}

static const asset_attribute *find_position(const gltf *document, const gltf_primitive *primitive) {
    const asset_attribute *attributes = attributes_of(document, primitive);
    for (uint32_t i = 0; i < primitive->attributes.count; i++)
        if (attributes[i].semantic == BERTH_SEMANTIC_POSITION && !attributes[i].morph_target)
            return &attributes[i];
    return NULL;
}

// The array of an accessor that is read by range, which other meshes may share.
static uint32_t shared_array(mesh_builder *builder, const asset_array *array) {
    uint32_t *known = &builder->arrays[array->origin][array->indices];
    if (!*known && gltf_check_array(builder->document, array, builder->error))
        *known = asset_add_array(builder->asset, *array, builder->error) + 1;
    return *known - 1;
}

static bool use_array(mesh_builder *builder, asset_attribute attribute, uint32_t array) {
    attribute.array = array;
    return array != ASSET_NONE &&
           (array_push(builder->asset->host, &builder->asset->attributes, attribute) ||
            fail_memory(builder->error));
}

static bool add_attribute(mesh_builder *builder, const asset_mesh *mesh, asset_attribute attribute,
                          uint32_t vertices) {
    gltf *document = builder->document;
    asset_array array;
    if (!gltf_describe_accessor(document, attribute.array, false, &array, builder->error))
        return false;
    if (array.count < vertices)
        return fail(builder->error, BERTH_ERROR_CORRUPT,
                    "mesh '%s' has %u vertices but only %u in accessor %u", mesh->name, vertices,
                    array.count, array.origin);
    if (attribute.semantic == BERTH_SEMANTIC_POSITION && array.components != 3)
        return fail(builder->error, BERTH_ERROR_CORRUPT, "the positions of mesh '%s' are not VEC3",
                    mesh->name);
    if (!mesh->decoded_whole)
        return use_array(builder, attribute, shared_array(builder, &array));
    bool plain = gltf_draco_id(document, &document->primitives.items[mesh->origin], &attribute) ==
                 ASSET_NONE;
    return (!plain || gltf_check_array(document, &array, builder->error)) &&
           use_array(builder, attribute, asset_add_array(builder->asset, array, builder->error));
}

static bool add_attributes(mesh_builder *builder, const asset_mesh *mesh,
                           const asset_attribute *position, uint32_t vertices) {
    const gltf_primitive *primitive = &builder->document->primitives.items[mesh->origin];
    const asset_attribute *attributes = attributes_of(builder->document, primitive);
    if (!add_attribute(builder, mesh, *position, vertices))
        return false;
    for (uint32_t i = 0, own = 0; i < primitive->attributes.count; i++) {
        own += !attributes[i].morph_target;
        if (own > MOST_ATTRIBUTES)
            return fail(builder->error, BERTH_ERROR_LIMIT, "mesh '%s' has more than %d attributes",
                        mesh->name, MOST_ATTRIBUTES);
        if (&attributes[i] != position && attributes[i].morph_target != GLTF_DRACO_ID &&
            !add_attribute(builder, mesh, attributes[i], vertices))
            return false;
    }
    return true;
}

#define INDEX_ATTRIBUTE ((asset_attribute){.semantic = BERTH_SEMANTIC_INDEX})

// Turns strips, fans and loops that restart into a list.
static bool undo_restarts(mesh_builder *builder, asset_mesh *mesh, asset_array *indices) {
    berth_topology topology = mesh->topology;
    bool lines = topology == BERTH_TOPOLOGY_LINE_STRIP || topology == BERTH_TOPOLOGY_LINE_LOOP;
    if (!lines && topology != BERTH_TOPOLOGY_TRIANGLE_STRIP &&
        topology != BERTH_TOPOLOGY_TRIANGLE_FAN)
        return true;
    gltf_listing *listing =
        gltf_list_restarts(builder->document, topology, indices, builder->error);
    if (!listing || !listing->restarts)
        return listing != NULL;
    mesh->topology = lines ? BERTH_TOPOLOGY_LINES : BERTH_TOPOLOGY_TRIANGLES;
    *indices = gltf_listed_array(builder->document, listing);
    return true;
}

static uint32_t index_array(mesh_builder *builder, const asset_array *indices) {
    const gltf *document = builder->document;
    if (indices->origin < document->accessors.count)
        return shared_array(builder, indices);
    gltf_listing *listing = &document->listings.items[indices->origin - document->accessors.count];
    if (listing->added == ASSET_NONE)
        listing->added = asset_add_array(builder->asset, *indices, builder->error);
    return listing->added;
}

static bool add_indices(mesh_builder *builder, const asset_array *indices, uint32_t vertices) {
    uint32_t added = index_array(builder, indices);
    if (!use_array(builder, INDEX_ATTRIBUTE, added))
        return false;
    uint32_t *limit = &builder->asset->arrays.items[added].index_limit;
    *limit = MIN(*limit, vertices);
    return true;
}

static uint64_t count_triangles(berth_topology topology, uint32_t corners) {
    if (topology == BERTH_TOPOLOGY_TRIANGLE_STRIP || topology == BERTH_TOPOLOGY_TRIANGLE_FAN)
        return sat_sub(corners, 2);
    return topology == BERTH_TOPOLOGY_TRIANGLES ? corners / 3 : 0;
}

// Draco gives a list of triangles, whatever the primitive's mode, or points.
static bool finish_draco(mesh_builder *builder, asset_mesh *mesh, uint32_t vertices,
                         uint64_t triangles) {
    gltf *document = builder->document;
    asset *asset = builder->asset;
    asset_array indices = {.count = (uint32_t)MIN(triangles * 3, UINT32_MAX),
                           .index_limit = vertices,
                           .stored = BERTH_COMPONENT_U32,
                           .components = 1,
                           .indices = true};
    mesh->topology = triangles ? BERTH_TOPOLOGY_TRIANGLES : BERTH_TOPOLOGY_POINTS;
    uint64_t bytes = triangles * 3 * sizeof(uint32_t);
    for (size_t i = mesh->first_attribute; i < asset->attributes.count; i++)
        bytes += (uint64_t)vertices *
                 asset_array_stride(&asset->arrays.items[asset->attributes.items[i].array]);
    uint32_t view = document->primitives.items[mesh->origin].draco_view;
    if (!gltf_check_view(document, view, 0, 0, builder->error))
        return false;
    if (document->views.items[view].meshopt)
        return fail(builder->error, BERTH_ERROR_CORRUPT, "Draco data lies in a meshopt view");
    asset->accuracy = MAX(asset->accuracy, BERTH_ACCURACY_DECLARED);
#ifndef BERTH_HAS_DRACO
    if (!asset_warn(asset, BERTH_ACCURACY_DECLARED, "this build cannot decode Draco geometry"))
        return false;
#endif
    return gltf_check_expansion(document, bytes, document->views.items[view].span.length,
                                "Draco data", builder->error) &&
           (!triangles ||
            use_array(builder, INDEX_ATTRIBUTE, asset_add_array(asset, indices, builder->error)));
}

static bool same_geometry(const gltf *document, const gltf_primitive *a, const gltf_primitive *b) {
    if (a->indices != b->indices || a->mode != b->mode ||
        a->attributes.count != b->attributes.count)
        return false;
    const asset_attribute *left = attributes_of(document, a), *right = attributes_of(document, b);
    for (uint32_t i = 0; i < a->attributes.count; i++)
        if (left[i].array != right[i].array || left[i].morph_target != right[i].morph_target ||
            left[i].semantic != right[i].semantic || left[i].set != right[i].set)
            return false;
    return true;
}

// Lets a mesh share the arrays of an earlier one that is made of the same Draco data.
static bool find_twin(mesh_builder *builder, asset_mesh *mesh) {
    const gltf_primitive *primitives = builder->document->primitives.items;
    const uint32_t *view = &primitives[mesh->origin].draco_view;
    map_value *first = map_insert(builder->asset->host, &builder->draco_twins, view, sizeof *view);
    if (!first)
        return fail_memory(builder->error);
    if (!first->number) {
        first->number = builder->asset->meshes.count + 1;
        return true;
    }
    const asset_mesh *twin = &builder->asset->meshes.items[first->number - 1];
    if (same_geometry(builder->document, &primitives[twin->origin], &primitives[mesh->origin])) {
        mesh->first_attribute = twin->first_attribute;
        mesh->attribute_count = twin->attribute_count;
        mesh->topology = twin->topology;
    }
    return true;
}

static void add_point(void *box, const asset_array *array, const void *element, uint32_t at) {
    (void)at;
    float point[3];
    for (uint32_t axis = 0; axis < 3; axis++)
        point[axis] = elements_value(array, element, axis);
    box_add_point(box, point);
}

// glTF requires the bounds of positions, but some writers leave them out.
static bool measure_positions(mesh_builder *builder, const asset_array *array, berth_box *box) {
    gltf *document = builder->document;
    if (!gltf_check_scan(document, array, array->count, builder->error))
        return false;
    berth_error cause;
    *box = BOX_EMPTY;
    // Data that cannot be read is reported when the mesh is loaded.
    return gltf_scan_array(document, array, array->count, add_point, box, &cause) ||
           cause.code != BERTH_ERROR_MEMORY || fail_memory(builder->error);
}

static bool find_bounds(mesh_builder *builder, const asset_mesh *mesh, const asset_array *array,
                        berth_box *box) {
    gltf_accessor *accessor = &builder->document->accessors.items[array->origin];
    if (!accessor->bounds || box_is_empty(accessor->bounds)) {
        asset_array raw = *array;
        raw.normalized = false;
        accessor->bounds = arena_alloc(&builder->document->passing, sizeof(berth_box));
        if (!accessor->bounds)
            return fail_memory(builder->error);
        if (!mesh->decoded_whole && !measure_positions(builder, &raw, accessor->bounds))
            return false;
        if (box_is_empty(accessor->bounds))
            *accessor->bounds = (berth_box){0};
    }
    for (int axis = 0; axis < 3; axis++) {
        box->min[axis] = elements_normalize(array, accessor->bounds->min[axis]);
        box->max[axis] = elements_normalize(array, accessor->bounds->max[axis]);
    }
    return true;
}

// The bounds of the mesh with each of its morph targets at any weight from 0 to 1.
static bool bound_mesh(mesh_builder *builder, asset_mesh *mesh) {
    const asset *asset = builder->asset;
    for (uint32_t a = 0; a < mesh->attribute_count; a++) {
        const asset_attribute *attribute = &asset->attributes.items[mesh->first_attribute + a];
        if (attribute->semantic != BERTH_SEMANTIC_POSITION)
            continue;
        berth_box box;
        if (!find_bounds(builder, mesh, &asset->arrays.items[attribute->array], &box))
            return false;
        if (a == 0)
            mesh->bounds = box;
        for (int axis = 0; attribute->morph_target && axis < 3; axis++) {
            mesh->bounds.min[axis] += MIN(box.min[axis], 0);
            mesh->bounds.max[axis] += MAX(box.max[axis], 0);
        }
    }
    return true;
}

// Picks the chosen variant's material, and notes which materials it shows and hides.
static bool choose_material(mesh_builder *builder, const gltf_primitive *primitive,
                            uint32_t *chosen) {
    gltf *document = builder->document;
    *chosen = primitive->material;
    if (*chosen != ASSET_NONE && !gltf_has(document, materials, *chosen, builder->error))
        return false;
    for (uint32_t i = 0; i < primitive->mappings.count; i++) {
        const gltf_mapping *mapping = &document->mappings.items[primitive->mappings.first + i];
        if (!gltf_has(document, materials, mapping->material, builder->error))
            return false;
        document->materials.items[mapping->material].hidden = true;
        for (uint32_t v = 0; v < mapping->variants.count; v++)
            if (document->numbers.items[mapping->variants.first + v] == builder->variant)
                *chosen = mapping->material;
    }
    if (primitive->material != ASSET_NONE && primitive->material != *chosen)
        document->materials.items[primitive->material].hidden = true;
    if (*chosen != ASSET_NONE)
        document->materials.items[*chosen].shown = true;
    return true;
}

static bool uses_draco(const gltf *document, const gltf_primitive *primitive, uint32_t position) {
#ifdef BERTH_HAS_DRACO
    (void)document;
    (void)position;
    return primitive->draco_view != ASSET_NONE;
#else
    return primitive->draco_view != ASSET_NONE &&
           document->accessors.items[position].view == ASSET_NONE;
#endif
}

static bool add_geometry(mesh_builder *builder, asset_mesh *mesh, const asset_attribute *position,
                         uint32_t vertices, const asset_array *indices, uint64_t triangles) {
    if (mesh->decoded_whole && !find_twin(builder, mesh))
        return false;
    if (mesh->attribute_count)
        return true;
    if (!add_attributes(builder, mesh, position, vertices) ||
        (mesh->decoded_whole ? !finish_draco(builder, mesh, vertices, triangles)
                             : indices && !add_indices(builder, indices, vertices)))
        return false;
    mesh->attribute_count = (uint32_t)builder->asset->attributes.count - mesh->first_attribute;
    return true;
}

static bool add_primitive(mesh_builder *builder, const char *name, uint32_t index) {
    static const uint8_t topologies[] = {BERTH_TOPOLOGY_POINTS,      BERTH_TOPOLOGY_LINES,
                                         BERTH_TOPOLOGY_LINE_LOOP,   BERTH_TOPOLOGY_LINE_STRIP,
                                         BERTH_TOPOLOGY_TRIANGLES,   BERTH_TOPOLOGY_TRIANGLE_STRIP,
                                         BERTH_TOPOLOGY_TRIANGLE_FAN};
    gltf *document = builder->document;
    asset *asset = builder->asset;
    const gltf_primitive *primitive = &document->primitives.items[index];
    if (primitive->mode >= COUNT_OF(topologies))
        return fail(builder->error, BERTH_ERROR_CORRUPT, "mesh '%s' has the unknown mode %u", name,
                    primitive->mode);
    asset_mesh mesh = {.name = name,
                       .first_attribute = (uint32_t)asset->attributes.count,
                       .origin = index,
                       .topology = topologies[primitive->mode]};
    const asset_attribute *position = find_position(document, primitive);
    bool indexed = primitive->indices != ASSET_NONE;
    asset_array indices;
    if (!choose_material(builder, primitive, &mesh.material) ||
        (position && !gltf_has(document, accessors, position->array, builder->error)) ||
        (indexed &&
         !gltf_describe_accessor(document, primitive->indices, true, &indices, builder->error)))
        return false;

    uint32_t vertices = position ? document->accessors.items[position->array].count : 0;
    if (document->may_restart && indexed && indices.count && primitive->draco_view == ASSET_NONE &&
        !undo_restarts(builder, &mesh, &indices))
        return false;
    uint32_t corners = indexed ? indices.count : vertices;
    asset->counts.meshes++;
    asset->counts.vertices += vertices;
    if (!vertices || !corners)
        return asset_warn(asset, BERTH_ACCURACY_EXACT,
                          "mesh '%s' has a primitive with nothing to draw", name);
    uint64_t triangles = count_triangles(mesh.topology, corners);
    asset->counts.triangles += triangles;
    mesh.decoded_whole = uses_draco(document, primitive, position->array);
    return add_geometry(builder, &mesh, position, vertices, indexed ? &indices : NULL, triangles) &&
           (asset->options.depth != ASSET_PLACED || bound_mesh(builder, &mesh)) &&
           asset_add_mesh(asset, &mesh, builder->error) != ASSET_NONE;
}

static void lend_name(gltf *document, uint32_t node, const char *name) {
    uint32_t index = node < document->nodes.count ? document->nodes.items[node].mesh : ASSET_NONE;
    gltf_mesh *mesh = index < document->meshes.count ? &document->meshes.items[index] : NULL;
    if (mesh && (!mesh->name || !*mesh->name))
        mesh->name = name;
}

// Many exporters name only the node that places a mesh, or that node's parent.
static void name_meshes_after_nodes(gltf *document) {
    for (uint32_t n = 0; n < document->nodes.count; n++)
        lend_name(document, n, document->nodes.items[n].name);
    for (uint32_t n = 0; n < document->nodes.count; n++) {
        const gltf_node *node = &document->nodes.items[n];
        for (uint32_t c = 0; node->name && c < node->children.count; c++)
            lend_name(document, document->numbers.items[node->children.first + c], node->name);
    }
}

static bool add_all(mesh_builder *builder) {
    gltf *document = builder->document;
    asset *asset = builder->asset;
    builder->arrays = mem_zalloc(asset->host, document->accessors.count * sizeof *builder->arrays);
    size_t uses = document->attributes.count + document->primitives.count;
    if (!builder->arrays || !array_reserve(asset->host, &asset->attributes, uses) ||
        !array_reserve(asset->host, &asset->arrays, MIN(uses, document->accessors.count)) ||
        !array_reserve(asset->host, &asset->meshes, document->primitives.count))
        return fail_memory(builder->error);
    name_meshes_after_nodes(document);
    for (size_t m = 0; m < document->meshes.count; m++) {
        gltf_mesh *mesh = &document->meshes.items[m];
        const char *name = mesh->name && *mesh->name ? mesh->name : asset_invent_name(asset, m);
        if (!name)
            return fail_memory(builder->error);
        mesh->added.first = (uint32_t)asset->meshes.count;
        for (uint32_t p = 0; p < mesh->primitives.count; p++)
            if (!add_primitive(builder, name, mesh->primitives.first + p))
                return false;
        mesh->added.count = (uint32_t)asset->meshes.count - mesh->added.first;
    }
    return true;
}

static bool choose_variant(mesh_builder *builder) {
    const gltf *document = builder->document;
    const asset_options *options = &builder->asset->options;
    builder->variant = variant_named(document->variants.items, document->variants.count,
                                     options->variants, options->variant_count);
    return builder->variant != ASSET_NONE || !options->variant_count || !document->variants.count ||
           asset_warn(builder->asset, BERTH_ACCURACY_EXACT,
                      "there is no variant '%s'; the default materials are used",
                      OR_DEFAULT(options->variants[0].name, ""));
}

static bool keep_mappings(const gltf *document, asset_variants *variants, uint32_t mesh) {
    const gltf_primitive *primitive =
        &document->primitives.items[document->asset->meshes.items[mesh].origin];
    bool kept = !primitive->mappings.count ||
                array_push(document->host, &variants->mappings,
                           (variant_mapping){mesh, ASSET_NONE, primitive->material});
    for (uint32_t i = 0; kept && i < primitive->mappings.count; i++) {
        const gltf_mapping *mapping = &document->mappings.items[primitive->mappings.first + i];
        for (uint32_t v = 0; kept && v < mapping->variants.count; v++)
            kept = array_push(
                document->host, &variants->mappings,
                (variant_mapping){mesh, document->numbers.items[mapping->variants.first + v],
                                  mapping->material});
    }
    return kept;
}

static bool keep_variants(const mesh_builder *builder) {
    const gltf *document = builder->document;
    asset *asset = builder->asset;
    if (asset->options.depth != ASSET_PLACED || !document->variants.count)
        return true;
    if (!mem_table(asset->host, asset->variants, 1))
        return false;
    asset->variants->chosen = builder->variant;
    bool kept = true;
    for (size_t v = 0; kept && v < document->variants.count; v++)
        kept = array_push(asset->host, &asset->variants->names, document->variants.items[v]);
    for (uint32_t mesh = 0; kept && mesh < asset->meshes.count; mesh++)
        kept = keep_mappings(document, asset->variants, mesh);
    return kept;
}

bool gltf_add_meshes(gltf *document, berth_error *error) {
    mesh_builder builder = {
        .document = document, .asset = document->asset, .variant = ASSET_NONE, .error = error};
    bool added = choose_variant(&builder) && add_all(&builder) &&
                 (keep_variants(&builder) || fail_memory(error));
    mem_free(document->host, builder.arrays);
    map_free(document->host, &builder.draco_twins);
    return added;
}
