// A small writer of crate files, apart from the reader so that each checks the other.
#include "fixtures.h"

#include <lz4.h>

#include <stdlib.h>
#include <string.h>

enum {
    MOST = 128,
    SQUARES = 16,
    POINTS = 2 * (SQUARES + 1)
};

enum {
    INT = 3,
    FLOAT = 8,
    DOUBLE = 9,
    TOKEN = 11,
    ASSET = 12,
    QUATF = 17,
    VEC3F = 24,
    PATH_LIST = 34,
    STRING_LIST = 33,
    REFERENCE_LIST = 35,
    SPECIFIER = 42,
    SELECTIONS = 45,
    SAMPLES = 46,
    DOUBLES = 48
};

enum {
    ATTRIBUTE = 1,
    PRIM = 6,
    ROOT = 7,
    RELATIONSHIP = 8,
    VARIANT = 10
};

#define ARRAY_BIT (UINT64_C(1) << 63)
#define INLINE_BIT (UINT64_C(1) << 62)
#define PACKED_BIT (UINT64_C(1) << 61)

typedef struct column {
    int32_t values[MOST];
    size_t count;
} column;

// Specs are added depth first, and each has the path of its own number. A string has the number of
// its token.
typedef struct writer {
    encoded file;
    uint8_t minor;
    const char *tokens[MOST];
    size_t token_count;
    uint64_t representations[MOST];
    column field_tokens, field_sets, path_tokens, depths, spec_sets, spec_kinds;
} writer;

static void push(column *to, int64_t value) {
    require(to->count < MOST);
    to->values[to->count++] = (int32_t)value;
}

static void put32(writer *out, int64_t value) {
    encoded_append_le32(&out->file, (uint32_t)value);
}

static void put64(writer *out, uint64_t value) {
    put32(out, (uint32_t)value);
    put32(out, (uint32_t)(value >> 32));
}

static int32_t token(writer *out, const char *text) {
    size_t at = 0;
    while (at < out->token_count && strcmp(out->tokens[at], text) != 0)
        at++;
    out->tokens[at] = text;
    out->token_count += at == out->token_count;
    return (int32_t)at;
}

static void put_compressed(writer *out, const void *bytes, size_t size) {
    char block[4096] = {0};
    int length = LZ4_compress_default(bytes, block + 1, (int)size, sizeof block - 1);
    put64(out, (uint64_t)length + 1);
    encoded_append(&out->file, block, (size_t)length + 1);
}

// With 1 as the commonest difference.
static void put_packed(writer *out, const column *integers) {
    uint8_t block[1024] = {1};
    size_t size = 4 + (integers->count + 3) / 4;
    for (size_t i = 0; i < integers->count; i++) {
        int32_t step = integers->values[i] - (i ? integers->values[i - 1] : 0);
        size_t code = step == 1 ? 0 : abs(step) < 20 ? 1 : abs(step) < 40 ? 2 : 3;
        block[4 + i / 4] |= (uint8_t)(code << i % 4 * 2);
        memcpy(block + size, &step, sizeof step);
        size += code == 3 ? 4 : code;
    }
    put_compressed(out, block, size);
}

static uint64_t here(const writer *out, uint64_t type) {
    return type << 48 | out->file.size;
}

static uint64_t inlined(uint64_t type, int64_t payload) {
    return INLINE_BIT | type << 48 | (uint32_t)payload;
}

static uint64_t start_array(writer *out, uint64_t type, size_t count) {
    uint64_t representation = ARRAY_BIT | here(out, type);
    if (out->minor < 5)
        put32(out, 1);
    put32(out, (int64_t)count);
    if (out->minor >= 7)
        put32(out, 0);
    return representation;
}

static uint64_t integer_array(writer *out, uint64_t type, const column *integers) {
    uint64_t representation = start_array(out, type, integers->count);
    if (out->minor < 5 || type != INT) {
        encoded_append(&out->file, integers->values, integers->count * 4);
        return representation;
    }
    put_packed(out, integers);
    return representation | PACKED_BIT;
}

// A list that prepends one item, of which this is the first number.
static uint64_t prepended(writer *out, uint64_t type, int32_t item) {
    uint64_t representation = here(out, type);
    encoded_append(&out->file, &(uint8_t){32}, 1);
    put64(out, 1);
    put32(out, item);
    return representation;
}

static int32_t add_spec(writer *out, int32_t depth, int32_t kind, const char *name) {
    if (out->field_sets.count)
        push(&out->field_sets, -1);
    push(&out->depths, depth);
    push(&out->path_tokens,
         kind == ATTRIBUTE || kind == RELATIONSHIP ? -token(out, name) : token(out, name));
    push(&out->spec_sets, (int64_t)out->field_sets.count);
    push(&out->spec_kinds, kind);
    return (int32_t)out->depths.count - 1;
}

static void add_field(writer *out, const char *name, uint64_t representation) {
    out->representations[out->field_tokens.count] = representation;
    push(&out->field_sets, (int64_t)out->field_tokens.count);
    push(&out->field_tokens, token(out, name));
}

static int32_t add_prim(writer *out, int32_t depth, const char *name, const char *type) {
    int32_t path = add_spec(out, depth, PRIM, name);
    add_field(out, "specifier", inlined(SPECIFIER, 0));
    add_field(out, "typeName", inlined(TOKEN, token(out, type)));
    return path;
}

static int32_t add_attribute(writer *out, int32_t depth, const char *name, uint64_t value) {
    int32_t path = add_spec(out, depth, ATTRIBUTE, name);
    add_field(out, "default", value);
    return path;
}

static void add_connection(writer *out, int32_t depth, const char *name, int32_t target) {
    add_spec(out, depth, ATTRIBUTE, name);
    add_field(out, "connectionPaths", prepended(out, PATH_LIST, target));
}

static void add_transform(writer *out) {
    uint64_t times = here(out, DOUBLES);
    put64(out, 1);
    put64(out, 0);
    add_spec(out, 2, ATTRIBUTE, "xformOp:translate");
    add_field(out, "timeSamples", here(out, SAMPLES));
    const uint64_t samples[] = {8, times, 8, 1, inlined(VEC3F, 0x030201)};
    encoded_append(&out->file, samples, sizeof samples);
    add_attribute(out, 2, "xformOp:orient", here(out, QUATF));
    encoded_append(&out->file, (float[]){0, 0, 1, 0}, 16);
    column order = {{token(out, "xformOp:translate"), token(out, "xformOp:orient"),
                     token(out, "xformOp:scale")},
                    3};
    add_attribute(out, 2, "xformOpOrder", integer_array(out, TOKEN, &order));
    add_spec(out, 2, VARIANT, "{size=big}");
    add_field(out, "specifier", inlined(SPECIFIER, 1));
    add_attribute(out, 3, "xformOp:scale", inlined(VEC3F, 0x020202));
}

static int32_t add_material(writer *out) {
    int32_t material = add_prim(out, 2, "Paint", "Material");
    add_prim(out, 3, "Map", "Shader");
    add_attribute(out, 4, "inputs:file", inlined(ASSET, token(out, "a.png")));
    int32_t color = add_attribute(out, 4, "outputs:rgb", inlined(FLOAT, 0));
    add_prim(out, 3, "Surface", "Shader");
    add_connection(out, 4, "inputs:diffuseColor", color);
    add_connection(out, 3, "outputs:surface",
                   add_attribute(out, 4, "outputs:surface", inlined(FLOAT, 0)));
    return material;
}

static void add_strip(writer *out, int32_t material) {
    add_prim(out, 2, "Strip", "Mesh");
    column sizes = {0}, corners = {0};
    for (int i = 0; i < SQUARES; i++) {
        push(&sizes, 4);
        for (int k = 0; k < 4; k++)
            push(&corners, 2 * i + (int[]){0, 2, 3, 1}[k]);
    }
    add_attribute(out, 3, "faceVertexCounts", integer_array(out, INT, &sizes));
    add_attribute(out, 3, "faceVertexIndices", integer_array(out, INT, &corners));
    add_attribute(out, 3, "points", start_array(out, VEC3F, POINTS));
    for (int i = 0; i < POINTS; i++)
        encoded_append(&out->file, (float[]){(float)(i >> 1), (float)(i & 1), 0}, 12);
    add_spec(out, 3, RELATIONSHIP, "material:binding");
    add_field(out, "targetPaths", prepended(out, PATH_LIST, material));
}

static void add_scene(writer *out) {
    add_spec(out, 0, ROOT, "");
    add_field(out, "defaultPrim", inlined(TOKEN, token(out, "Shape")));
    add_field(out, "metersPerUnit", inlined(DOUBLE, 0x3f800000));
    int32_t shape = add_prim(out, 1, "Shape", "Xform");
    add_field(out, "variantSetNames", prepended(out, STRING_LIST, token(out, "size")));
    add_field(out, "variantSelection", here(out, SELECTIONS));
    put64(out, 1);
    put32(out, token(out, "size"));
    put32(out, token(out, "big"));
    add_transform(out);
    add_strip(out, add_material(out));
    add_prim(out, 1, "Copy", "");
    add_field(out, "references", prepended(out, REFERENCE_LIST, token(out, "")));
    put32(out, shape);
    encoded_append(&out->file, (double[]){0, 1}, 16);
    put64(out, 1); // an entry of custom data
    put32(out, token(out, "size"));
    put64(out, 8);
    put64(out, inlined(INT, 7));
    push(&out->field_sets, -1);
}

static void put_table(writer *out, const column *const *columns, size_t count) {
    put64(out, columns[0]->count);
    for (size_t i = 0; out->minor >= 4 && i < count; i++)
        put_packed(out, columns[i]);
    for (size_t i = 0; out->minor < 4 && i < count * columns[0]->count; i++)
        put32(out, columns[i % count]->values[i / count]);
}

static void put_tokens(writer *out) {
    encoded text = {0};
    for (size_t i = 0; i < out->token_count; i++)
        encoded_append(&text, out->tokens[i], strlen(out->tokens[i]) + 1);
    put64(out, out->token_count);
    put64(out, text.size);
    if (out->minor >= 4)
        put_compressed(out, text.bytes, text.size);
    else
        encoded_append(&out->file, text.bytes, text.size);
    free(text.bytes);
}

static void put_fields(writer *out) {
    put64(out, out->field_tokens.count);
    if (out->minor >= 4) {
        put_packed(out, &out->field_tokens);
        put_compressed(out, out->representations, out->field_tokens.count * 8);
    }
    for (size_t i = 0; out->minor < 4 && i < out->field_tokens.count; i++) {
        put32(out, 0);
        put32(out, out->field_tokens.values[i]);
        put64(out, out->representations[i]);
    }
}

static void put_paths(writer *out, const column *numbers) {
    const int32_t *depths = out->depths.values;
    column jumps = {0};
    put64(out, numbers->count);
    for (size_t i = 0; i < numbers->count; i++) {
        size_t next = i + 1;
        while (next < numbers->count && depths[next] > depths[i])
            next++;
        bool child = next > i + 1, sibling = next < numbers->count && depths[next] == depths[i];
        push(&jumps, child && sibling ? (int64_t)(next - i) : child ? -1 : sibling ? 0 : -2);
        if (out->minor >= 4)
            continue;
        put32(out, (int64_t)i);
        put32(out, abs(out->path_tokens.values[i]));
        put32(out, child + 2 * sibling + 4 * (out->path_tokens.values[i] < 0));
        if (child && sibling)
            put64(out, 0);
    }
    if (out->minor >= 4)
        put_table(out, (const column *[]){numbers, &out->path_tokens, &jumps}, 3);
}

encoded crate_of_strip(uint8_t minor) {
    static const char names[6][16] = {"TOKENS", "STRINGS", "FIELDS", "FIELDSETS", "PATHS", "SPECS"};
    writer out = {.minor = minor};
    encoded_append(&out.file, (char[88]){'P', 'X', 'R', '-', 'U', 'S', 'D', 'C', 0, (char)minor},
                   88);
    add_scene(&out);
    column numbers = {0};
    while (numbers.count < out.depths.count)
        push(&numbers, (int64_t)numbers.count);

    uint64_t starts[7] = {out.file.size};
    put_tokens(&out);
    starts[1] = out.file.size;
    put64(&out, out.token_count);
    for (size_t i = 0; i < out.token_count; i++)
        put32(&out, (int64_t)i);
    starts[2] = out.file.size;
    put_fields(&out);
    starts[3] = out.file.size;
    put_table(&out, (const column *[]){&out.field_sets}, 1);
    starts[4] = out.file.size;
    put_paths(&out, &numbers);
    starts[5] = out.file.size;
    put_table(&out, (const column *[]){&numbers, &out.spec_sets, &out.spec_kinds}, 3);
    starts[6] = out.file.size;

    memcpy(out.file.bytes + 16, &starts[6], 8);
    put64(&out, 6);
    for (int i = 0; i < 6; i++) {
        encoded_append(&out.file, names[i], 16);
        put64(&out, starts[i]);
        put64(&out, starts[i + 1] - starts[i]);
    }
    return out.file;
}
