// bench_fit MODEL TIMES OUT: cooks a model with every texture halved so often, and nothing else
// changed. It is what bench/fit.py compares a fit with.
#include <berth/cook.h>

#include <stdio.h>
#include <stdlib.h>

static bool write_at(void *file, uint64_t offset, const void *bytes, size_t size) {
    return fseeko(file, (off_t)offset, SEEK_SET) == 0 && fwrite(bytes, 1, size, file) == size;
}

int main(int count, char **words) {
    FILE *file = count == 4 ? fopen(words[3], "wb") : NULL;
    if (!file)
        return 2;
    berth_error error = {0};
    berth_files *files = berth_files_create(&(berth_files_desc){.unconfined = true}, &error);
    berth_cook_desc desc = {berth_device_find("desktop")->target, BERTH_COMPRESS_NEVER};
    berth_cooking *cooking = berth_cook_open(files, words[1], &desc, &error);
    for (size_t i = 0; cooking && i < cooking->texture_count; i++)
        cooking->textures[i].first_level = (uint32_t)strtoul(words[2], NULL, 10);
    bool cooked =
        cooking && berth_cook_write(cooking, &(berth_cook_output){write_at, .user = file}, &error);
    if (!cooked)
        fprintf(stderr, "%s\n", error.message);
    berth_cook_close(cooking);
    berth_files_destroy(files);
    return fclose(file) != 0 || !cooked;
}
