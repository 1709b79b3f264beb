// What the tables of this folder are written with. They say where each property of a glTF goes in
// the document.
#pragma once

#include "base/arith.h"
#include "import/gltf/document.h"

#include <stddef.h>

extern const json_field gltf_buffer_fields[], gltf_view_fields[], gltf_accessor_fields[],
    gltf_mesh_fields[], gltf_node_fields[], gltf_skin_fields[], gltf_camera_fields[],
    gltf_light_fields[], gltf_animation_fields[], gltf_material_fields[], gltf_texture_fields[],
    gltf_sampler_fields[], gltf_image_fields[];

#define NONE ASSET_NONE

#define DOCUMENT ((gltf *)visit->user)

bool gltf_has_room(const json_visit *visit, size_t count, size_t size, const char *kind);

// Appends to one of the document's arrays and is the new item, or NULL.
#define APPEND(array, ...)                                                                 \
    (gltf_has_room(visit, DOCUMENT->array.count, sizeof *DOCUMENT->array.items, #array) && \
             (array_push(DOCUMENT->host, &DOCUMENT->array, (__VA_ARGS__)) ||               \
              fail_memory(visit->error))                                                   \
         ? (void *)&DOCUMENT->array.items[DOCUMENT->array.count - 1]                       \
         : NULL)

// A record's children are all met while it is open, so they lie together.
static inline void extend(gltf_range *range, size_t next) {
    if (!range->count++)
        range->first = (uint32_t)next;
}

// A record's optional part, made on first use.
void *gltf_part(const json_visit *visit, arena *arena, void *old, const void *first, size_t size);

#define PART(pointer, arena, ...) \
    ((pointer) = gltf_part(visit, &DOCUMENT->arena, pointer, &(__VA_ARGS__), sizeof *(pointer)))

static inline bool placing(const json_visit *visit) {
    return DOCUMENT->asset->options.depth == ASSET_PLACED;
}

static inline bool has_content(const json_visit *visit) {
    return DOCUMENT->asset->content != NULL;
}

#define KEY(text) .key = (text), .length = sizeof(text) - 1
#define VALUE(text, of, type, member) KEY(text), .kind = JSON_##of, .offset = offsetof(type, member)
#define FLOATS(text, type, member) \
    VALUE(text, FLOATS, type, member), .count = sizeof((type *)0)->member / sizeof(float)
#define DOUBLES(text, type, member) \
    VALUE(text, DOUBLES, type, member), .count = sizeof((type *)0)->member / sizeof(double)
#define OBJECT(text, table) KEY(text), .kind = JSON_OBJECT, .fields = (table)
#define OBJECTS(text, table, adder) OBJECT(text, table), .list = true, .enter = (adder)
#define NUMBERS(text, adder) KEY(text), .kind = JSON_INDEX, .list = true, .enter = (adder)
#define TABLE(...) ((const json_field[]){__VA_ARGS__, {0}})
#define WORDS(...) .words = ((const char *const[]){__VA_ARGS__, NULL})
#define EXTENSIONS(...) OBJECT("extensions", TABLE(__VA_ARGS__))

// What only the content needs is lenient, so that it fails no profile.
#define LIST(text, of, adder) \
    KEY(text), .kind = JSON_##of, .list = true, .lenient = true, .enter = (adder)

// The record's `extras`, if the asset has content.
#define EXTRAS(type, member) VALUE("extras", VERBATIM, type, member), .enter = enter_with_content

static inline void *enter_with_content(const json_visit *visit, void *record) {
    return has_content(visit) ? record : NULL;
}

static inline void *add_number(const json_visit *visit, void *range) {
    extend(range, DOCUMENT->numbers.count);
    return APPEND(numbers, 0);
}

static inline void *add_weight(const json_visit *visit, gltf_range *weights) {
    extend(weights, DOCUMENT->weights.count);
    return APPEND(weights, 0);
}
