#include "stream/spec.h"

#include <string.h>

static size_t text_size(const char *text) {
    return text ? strlen(text) + 1 : 0;
}

static const char *copy_text(char **end, const char *text) {
    const char *copy = text ? memcpy(*end, text, text_size(text)) : NULL;
    *end += text_size(text);
    return copy;
}

scene_spec *spec_create(const berth_host *host, const char *path, const berth_scene_desc *desc,
                        uint32_t lead_bytes) {
    const berth_variant *given = desc->variants;
    size_t count = desc->variant_count, size = sizeof(scene_spec) + text_size(path);
    for (size_t i = 0; i < count; i++)
        size += sizeof *given + text_size(given[i].prim) + text_size(given[i].set) +
                text_size(given[i].name);
    char *block = mem_alloc(host, (uint64_t)lead_bytes + size);
    if (!block)
        return NULL;
    scene_spec *made = (scene_spec *)(block + lead_bytes);
    berth_variant *variants = (berth_variant *)(made + 1);
    char *end = (char *)(variants + count);
    for (size_t i = 0; i < count; i++) {
        variants[i].prim = copy_text(&end, given[i].prim);
        variants[i].set = copy_text(&end, given[i].set);
        variants[i].name = copy_text(&end, given[i].name);
    }
    *made = (scene_spec){copy_text(&end, path), *desc, 1, lead_bytes};
    made->desc.variants = variants;
    return made;
}
