// Buffers, views and accessors.
#include "base/space.h"
#include "import/gltf/schema/fields.h"

static void *enter_meshopt(const json_visit *visit, void *view) {
    return PART(((gltf_view *)view)->meshopt, arena,
                (gltf_meshopt){.span.buffer = NONE,
                               .mode = MESHOPT_UNKNOWN_MODE,
                               .khronos = visit->key[0] == 'K'});
}

static void *enter_sparse(const json_visit *visit, void *accessor) {
    return PART(((gltf_accessor *)accessor)->sparse, arena,
                (gltf_sparse){.indices_view = NONE, .values_view = NONE});
}

static void *enter_bounds(const json_visit *visit, void *accessor) {
    return placing(visit) ? PART(((gltf_accessor *)accessor)->bounds, passing, BOX_EMPTY) : NULL;
}

static const json_field fallback_fields[] = {{VALUE("fallback", BOOL, gltf_buffer, fallback)}, {0}};

const json_field gltf_buffer_fields[] = {
    {VALUE("byteLength", U64, gltf_buffer, length)},
    {VALUE("uri", URI, gltf_buffer, uri)},
    {EXTENSIONS({OBJECT("*_meshopt_compression", fallback_fields)})},
    {0},
};

// A span is the first member of the records that have one.
#define SPAN_FIELDS                                                                             \
    {VALUE("buffer", INDEX, gltf_span, buffer)}, {VALUE("byteOffset", U64, gltf_span, offset)}, \
        {VALUE("byteLength", U64, gltf_span, length)}, {                                        \
        VALUE("byteStride", U32, gltf_span, stride)                                             \
    }

static const json_field meshopt_fields[] = {
    SPAN_FIELDS,
    {VALUE("count", U32, gltf_meshopt, count)},
    {VALUE("mode", WORD, gltf_meshopt, mode), WORDS("ATTRIBUTES", "TRIANGLES", "INDICES")},
    {VALUE("filter", WORD, gltf_meshopt, filter),
     WORDS("NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR")},
    {0},
};

const json_field gltf_view_fields[] = {
    SPAN_FIELDS,
    {EXTENSIONS({OBJECT("EXT_meshopt_compression", meshopt_fields), .enter = enter_meshopt},
                {OBJECT("KHR_meshopt_compression", meshopt_fields), .enter = enter_meshopt})},
    {0},
};

static const json_field sparse_fields[] = {
    {VALUE("count", U32, gltf_sparse, count)},
    {OBJECT("indices", TABLE({VALUE("bufferView", INDEX, gltf_sparse, indices_view)},
                             {VALUE("byteOffset", U64, gltf_sparse, indices_offset)},
                             {VALUE("componentType", U32, gltf_sparse, indices_type)}))},
    {OBJECT("values", TABLE({VALUE("bufferView", INDEX, gltf_sparse, values_view)},
                            {VALUE("byteOffset", U64, gltf_sparse, values_offset)}))},
    {0},
};

const json_field gltf_accessor_fields[] = {
    {VALUE("bufferView", INDEX, gltf_accessor, view)},
    {VALUE("componentType", U32, gltf_accessor, component_type)},
    {VALUE("count", U32, gltf_accessor, count)},
    {VALUE("type", WORD, gltf_accessor, type),
     WORDS("SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4")},
    {VALUE("byteOffset", U64, gltf_accessor, offset)},
    {FLOATS("min", berth_box, min), .enter = enter_bounds},
    {FLOATS("max", berth_box, max), .enter = enter_bounds},
    {VALUE("normalized", BOOL, gltf_accessor, normalized)},
    {OBJECT("sparse", sparse_fields), .enter = enter_sparse},
    {0},
};
