#include "import/gltf/schema/fields.h"

#include <string.h>

#define LEAST_FOR_CENSUS 256

// Only a file that is well on its way to the limit pays for counting ahead.
static bool check_census(const json_visit *visit) {
    const json_job *job = DOCUMENT->uncounted;
    DOCUMENT->uncounted = NULL;
    return !job || json_check_census(DOCUMENT->host, job, visit->error);
}

// Millions of empty objects would take far more memory than the text that lists them.
bool gltf_has_room(const json_visit *visit, size_t count, size_t size, const char *kind) {
    uint32_t limit = DOCUMENT->host->limits.objects;
    if (count >= limit)
        return fail(visit->error, BERTH_ERROR_LIMIT, "more than %u %s", limit, kind);
    if (count >= MAX(limit / 16, LEAST_FOR_CENSUS) && !check_census(visit))
        return false;
    return count < 1 << 20 || count * size <= DOCUMENT->json_bytes * 4 ||
           fail(visit->error, BERTH_ERROR_LIMIT, "more than %zu %s with next to nothing in them",
                count, kind);
}

void *gltf_part(const json_visit *visit, arena *arena, void *old, const void *first, size_t size) {
    void *made = old ? NULL : arena_alloc(arena, size);
    if (!old && !made)
        (void)fail_memory(visit->error);
    return made ? memcpy(made, first, size) : old;
}
