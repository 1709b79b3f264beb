// The importer of FBX, Collada and the other formats that Assimp reads.
#include "import/assimp/conversion.h"
#include "import/assimp/converted.h"
#include "import/spooled.h"

static bool recognise(const uint8_t *start, size_t size, const char *name) {
    return assimp_format_of(start, size, name);
}

static bool index_file(asset *asset, berth_error *error) {
    const assimp_format *format = assimp_inspect(asset, error);
    source *scene = format ? assimp_convert(asset, format, error) : NULL;
    if (!scene)
        return false;
    asset->format = format->name;
    bool indexed = converted_index(asset, scene, error);
    source_release(scene);
    return indexed;
}

const importer assimp_importer = {.recognise = recognise,
                                  .index = index_file,
                                  .close = spooled_close,
                                  .reader_scratch_bytes = spooled_scratch_bytes,
                                  .open_arrays = spooled_open_arrays,
                                  .rigs_on_request = true};
