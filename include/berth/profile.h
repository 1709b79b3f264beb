// What an asset will cost on a GPU, from its headers, and whether it should stream.
// Safe from any thread. Profiling reads files, so keep it off the frame thread.
#ifndef BERTH_PROFILE_H
#define BERTH_PROFILE_H

#include "cost.h"
#include "files.h"

typedef enum berth_character {
    BERTH_CHARACTER_MIXED,
    BERTH_CHARACTER_MONOLITHIC,
    BERTH_CHARACTER_TEXTURE_DOMINATED,
    BERTH_CHARACTER_GEOMETRY_DOMINATED,
} berth_character;

// From best to worst.
typedef enum berth_accuracy {
    BERTH_ACCURACY_EXACT,
    BERTH_ACCURACY_UPPER_BOUND, // some counts are known only after decoding
    BERTH_ACCURACY_DECLARED,    // the file's own word, which can be a little low
    BERTH_ACCURACY_INCOMPLETE,  // something could not be read: see the warnings
} berth_accuracy;

typedef enum berth_preset {
    BERTH_PRESET_AUTO,
    BERTH_PRESET_FULL_LOAD,
    BERTH_PRESET_GEOMETRY_STREAMING,
    BERTH_PRESET_TEXTURE_STREAMING,
    BERTH_PRESET_COMBINED_STREAMING,
} berth_preset;

// The thresholds of classification.
typedef struct berth_rules {
    uint32_t monolithic_meshes; // 2: at most this many is monolithic
    uint32_t dominance_percent; // 75
    uint32_t streaming_meshes;  // 50: this many or more stream
    uint32_t geometry_percent;  // 30: geometry above this share of the budget streams
    uint32_t texture_percent;   // 10: textures above this share of the budget stream
    uint64_t texture_bytes;     // 32 MiB: and so do textures above this
} berth_rules;

typedef struct berth_policy {
    bool stream_geometry, stream_textures;
    bool user_forced;
    char reasons[2][160]; // for geometry, then for textures
} berth_policy;

typedef struct berth_device {
    const char *name;
    uint64_t gpu_budget;
    berth_target target;
} berth_device;

// A choice among an asset's variants. For glTF, `set` and `prim` are ignored.
typedef struct berth_variant {
    const char *prim; // NULL for every prim that has the set
    const char *set;  // NULL for every set that has a variant of this name
    const char *name;
} berth_variant;

typedef struct berth_profile_desc {
    uint64_t gpu_budget; // 1024 MiB
    berth_target target;
    berth_preset preset;
    berth_rules rules;
    const berth_variant *variants;
    size_t variant_count;
} berth_profile_desc;

typedef struct berth_profile_texture {
    const char *name;
    const char *format;     // the file's, by content; "unknown" if it could not be read
    uint32_t width, height; // as stored
    uint64_t gpu_bytes;     // over all its usages; 0 if only another variant uses it
} berth_profile_texture;

typedef struct berth_profile {
    const char *name;
    const char *format;
    uint64_t file_bytes;
    uint64_t meshes, instances, vertices, triangles, materials;
    uint64_t geometry_bytes, texture_bytes, largest_mesh_bytes;
    bool monolithic;
    berth_character character;
    berth_accuracy accuracy;
    uint64_t budget_bytes;
    berth_policy policy;
    const berth_profile_texture *textures;
    size_t texture_count;
    const char *const *warnings;
    size_t warning_count;
} berth_profile;

// Indexes a model or a lone image, costs it, classifies it and logs the result.
// Free the profile with berth_profile_free.
BERTH_API berth_profile *berth_profile_file(berth_files *files, const char *path,
                                            const berth_profile_desc *desc, berth_error *error);

BERTH_API void berth_profile_free(berth_profile *profile);

// The built-in devices, the default first.
BERTH_API const berth_device *berth_devices(size_t *count);

#endif
