// Running Assimp: loading it, admitting a parse against the machine's memory, and giving it berth's
// sources in place of the file system.
#pragma once

#include "asset/assimp/formats.h"
#include "asset/importer.h"

#include <assimp/scene.h>

typedef struct assimp_scene {
    const struct aiScene *parsed; // NULL if there is none
    void (*release)(const struct aiScene *parsed);
} assimp_scene;

// `opening` is the same asset while it is being opened, so that other files are counted; else NULL.
assimp_scene assimp_parse(const asset *asset, struct asset *opening, const assimp_format *format,
                          berth_error *error);
void assimp_release(assimp_scene scene);
