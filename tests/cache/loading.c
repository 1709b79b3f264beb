#include "cache/loading.h"

#include "support/pictures.h"

#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static uint64_t content_of_scene(rig *rig, berth_scene scene) {
    berth_draws draws = berth_scene_draws(rig->context, scene);
    uint64_t sum = 0;
    for (const berth_draw *draw = draws.draws; draw < draws.draws + draws.count; draw++)
        sum += (draw->mesh + 1) *
               (hash_bytes(draw->placements, draw->placement_count * sizeof *draw->placements) +
                hash_bytes(draw->material->base_color, sizeof draw->material->base_color));
    return sum;
}

loaded load(loading how) {
    how.desc.cache_folder = how.cache;
    how.desc.gpu.target = berth_device_find("desktop")->target;
    rig *rig = rig_create(how.desc);
    rig->check_content = true;
    rig->tick_ns = 100000;
    berth_error error;
    require_ok(berth_mount(rig->context, scratch_folder(), &error), error);
    if (how.hosted)
        rig_add_file(rig, how.paths[0], how.hosted, strlen(how.hosted));
    size_t before = rig->watched.allocations;
    rig->watched.refuse = how.refuse ? before + how.refuse : 0;
    berth_scene scenes[16];
    how.scene.preload = true;
    for (size_t i = 0; how.paths[i]; i++)
        scenes[i] = berth_scene_open(rig->context, how.paths[i], &how.scene);
    rig_settle(rig);

    loaded result = {.stats = rig_stats(rig),
                     .warnings = rig->warnings,
                     .allocations = rig->watched.allocations - before};
    memcpy(result.last_warning, rig->last_warning, sizeof result.last_warning);
    rig->watched.refuse = 0;
    for (size_t i = 0; how.paths[i]; i++) {
        berth_scene_status status = berth_scene_query(rig->context, scenes[i]);
        result.failed |= status.state != BERTH_SCENE_OPEN || status.error;
        result.content += content_of_scene(rig, scenes[i]);
    }
    for (size_t i = 0; i < rig->slots.count; i++)
        result.content += rig->slots.items[i].live ? rig->slots.items[i].checksum : 0;
    rig_destroy(rig);
    return result;
}

loaded load_rightly(loading how) {
    loaded cached = load(how);
    how.cache = NULL;
    loaded plain = load(how);
    require(plain.content && cached.content == plain.content && cached.failed == plain.failed);
    return cached;
}

const char *new_cache(void) {
    static char paths[64][512];
    static unsigned count;
    snprintf(paths[count], sizeof *paths, "%s/caches/%u", scratch_folder(), count);
    return paths[count++];
}

char **cache_files(const char *cache) {
    static glob_t found;
    static char *none;
    char pattern[600];
    snprintf(pattern, sizeof pattern, "%s/*/*", cache);
    globfree(&found);
    return glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathv : &none;
}

uint64_t cache_bytes(const char *cache) {
    uint64_t bytes = 0;
    struct stat status;
    for (char **path = cache_files(cache); *path; path++)
        bytes += stat(*path, &status) == 0 ? (uint64_t)status.st_size : 0;
    return bytes;
}

void write_picture(const char *name, uint32_t width, uint32_t height, uint64_t seed) {
    uint8_t *texels = texels_smooth(width, height, seed, false);
    scratch_write_encoded(name, png_rgba(texels, width, height));
    free(texels);
}

void write_hills(const char *name, uint32_t side, const char *preamble) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fputs(preamble, out);
    for (uint32_t z = 0; z < side; z++)
        for (uint32_t x = 0; x < side; x++)
            fprintf(out, "v %u %.2f %u\nvt %u %u\n", x, 4 * sin(x / 3.0) * cos(z / 4.0), z, x, z);
    for (uint32_t at = 1; at <= side * (side - 1); at++)
        if (at % side)
            fprintf(out, "f %u/%u %u/%u %u/%u %u/%u\n", at, at, at + side, at + side, at + side + 1,
                    at + side + 1, at + 1, at + 1);
    fclose(out);
    scratch_write(name, text, size);
    free(text);
}
