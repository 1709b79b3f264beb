#include "import/assimp/formats.h"

#include "base/arith.h"
#include "import/file_name.h"
#include "import/number.h"
#include "import/scanner.h"

#include <string.h>

// Growth, by the kind of format.
enum {
    TEXT = 12,
    BINARY = 24,
    FBX = 32,
    COMPRESSED = 128,
};

static const struct {
    const char *signature;
    assimp_format format;
} signed_formats[] = {
    {"Kaydara FBX Binary", {"fbx", FBX}},
    {"; FBX", {"fbx", FBX}},
};

// Not glTF, USD, OBJ, PLY, STL or 3MF, which have readers of their own.
static const assimp_format named_formats[] = {
    {"3ds", BINARY},     {"ac", TEXT},        {"amf", TEXT},       {"ase", TEXT},
    {"b3d", BINARY},     {"blend", BINARY},   {"cob", BINARY},     {"dae", TEXT},
    {"dxf", TEXT},       {"fbx", FBX},        {"ifc", COMPRESSED}, {"iqm", BINARY},
    {"irrmesh", TEXT},   {"lwo", BINARY},     {"lws", TEXT},       {"lxo", BINARY},
    {"md2", BINARY},     {"md3", BINARY},     {"md5mesh", TEXT},   {"mdl", BINARY},
    {"ms3d", BINARY},    {"off", TEXT},       {"ogex", TEXT},      {"pmx", BINARY},
    {"smd", TEXT},       {"x", BINARY},       {"x3d", BINARY},     {"xgl", TEXT},
    {"zae", COMPRESSED}, {"zgl", COMPRESSED},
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

// Assimp's own errors for an older FBX read like damage.
static void check_fbx_version(scanner *start) {
    enum {
        BINARY_VERSION_AT = 23,
        OLDEST_VERSION = 7100
    };
    uint32_t version = 0;
    if (scanner_held(start) < BINARY_VERSION_AT + sizeof version)
        return;
    const char *at = start->at, *text = at + strlen("; FBX ");
    if (strncmp(at, "Kaydara FBX Binary", strlen("Kaydara FBX Binary")) == 0)
        version = load_le32((const uint8_t *)at + BINARY_VERSION_AT);
    else if (strncmp(at, "; FBX ", strlen("; FBX ")) == 0 && is_digit(text[0]) && is_digit(text[2]))
        version = (uint32_t)(text[0] - '0') * 1000 + (uint32_t)(text[2] - '0') * 100;
    if (version && version < OLDEST_VERSION)
        scanner_set_error(
            start, BERTH_ERROR_UNSUPPORTED,
            "FBX %u.%u is older than Assimp reads: export it again as FBX 2011 (7.1) or "
            "later, or as glTF",
            version / 1000, version / 100 % 10);
}

const assimp_format *assimp_inspect(asset *asset, berth_error *error) {
    scanner start;
    const assimp_format *format = NULL;
    if (scanner_open(&start, asset->source, IMPORTER_SNIFF_BYTES, asset->options.cancel, error)) {
        scanner_hold(&start, 1);
        format = assimp_format_of((const uint8_t *)start.at, scanner_held(&start),
                                  source_name(asset->source));
        if (!format || !scanner_held(&start))
            scanner_set_error(&start, BERTH_ERROR_CORRUPT, "it is empty");
        else
            check_fbx_version(&start);
    }
    scanner_close(&start);
    return start.failed ? NULL : format;
}
