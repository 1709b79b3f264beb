#include "asset/assimp/formats.h"

#include "asset/file_name.h"
#include "asset/number.h"
#include "asset/window.h"
#include "base/arith.h"

#include <string.h>

enum {
    TEXT = 12,
    BINARY = 24,
    COMPRESSED = 80,
    LONGEST_HEADER = 64 << 10,
};

static const struct {
    const char *signature;
    assimp_format format;
} signed_formats[] = {
    {"Kaydara FBX Binary", {"fbx", COMPRESSED}},
    {"; FBX", {"fbx", TEXT}},
    {"ply\n", {"ply", BINARY}},
    {"ply\r", {"ply", BINARY}},
};

// Not glTF, USD or OBJ, which have readers of their own.
static const assimp_format named_formats[] = {
    {"3ds", BINARY}, {"3mf", COMPRESSED}, {"ac", TEXT},        {"amf", TEXT},     {"ase", TEXT},
    {"b3d", BINARY}, {"blend", BINARY},   {"cob", BINARY},     {"dae", BINARY},   {"dxf", TEXT},
    {"fbx", TEXT},   {"ifc", COMPRESSED}, {"iqm", BINARY},     {"irrmesh", TEXT}, {"lwo", BINARY},
    {"lws", TEXT},   {"lxo", BINARY},     {"md2", BINARY},     {"md3", BINARY},   {"md5mesh", TEXT},
    {"mdl", BINARY}, {"ms3d", BINARY},    {"off", TEXT},       {"ogex", TEXT},    {"ply", BINARY},
    {"pmx", BINARY}, {"smd", TEXT},       {"stl", TEXT},       {"x", BINARY},     {"x3d", BINARY},
    {"xgl", TEXT},   {"zae", COMPRESSED}, {"zgl", COMPRESSED},
};

const assimp_format *assimp_format_of(const uint8_t *start, size_t size, const char *name) {
    for (size_t i = 0; i < COUNT_OF(signed_formats); i++) {
        size_t length = strlen(signed_formats[i].signature);
        if (size >= length && memcmp(start, signed_formats[i].signature, length) == 0)
            return &signed_formats[i].format;
    }
    for (size_t i = 0; i < COUNT_OF(named_formats); i++)
        if (has_extension(name, named_formats[i].name))
            return &named_formats[i];
    return NULL;
}

// Each element takes a byte at the least. Assimp never returns from a header without an end.
static bool check_ply(window *in) {
    const char *end = strstr(in->at, "end_header");
    if (!end)
        return window_fail(in, BERTH_ERROR_CORRUPT, "its PLY header has no end");
    double elements = 0;
    for (const char *at = strstr(in->at, "element"); at && at < end; at = strstr(at, "element")) {
        bool starts_line = at > in->at && (at[-1] == '\n' || at[-1] == '\r');
        for (int word = 0; word < 2; word++) {
            at += strcspn(at, " \t");
            at += strspn(at, " \t");
        }
        double count;
        if (starts_line && number_parse(at, &count))
            elements += count < 0 ? (double)UINT32_MAX : count;
    }
    return elements <= (double)(in->limit - (uint64_t)(end - in->at)) ||
           window_fail(in, BERTH_ERROR_CORRUPT, "truncated: its header lists %.0f elements",
                       elements);
}

const assimp_format *assimp_inspect(source *file, berth_error *error) {
    window in;
    const assimp_format *format = NULL;
    if (window_open(&in, file, LONGEST_HEADER, error) && window_hold(&in, 1))
        format = assimp_format_of((const uint8_t *)in.at, window_held(&in), source_name(file));
    if (format && strcmp(format->name, "ply") == 0 && !check_ply(&in))
        format = NULL;
    if (!format && in.reader)
        window_set_error(&in, BERTH_ERROR_CORRUPT, "it is empty");
    window_close(&in);
    return format;
}
