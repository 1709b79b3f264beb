#include "support.h"

#include <stdlib.h>
#include <string.h>

typedef struct input {
    const char *name;
    const uint8_t *data;
    size_t size;
} input;

// Mapped blocks would escape the sanitizer.
static void *allocate(void *user, size_t size) {
    (void)user;
    return malloc(size);
}

static void release(void *user, void *block, size_t size) {
    (void)user, (void)size;
    free(block);
}

static void *open_input(void *user, const char *path, uint64_t *size) {
    input *file = user;
    *size = file->size;
    return strcmp(path, file->name) == 0 ? file : NULL;
}

static bool read_input(void *user, void *file, uint64_t offset, void *bytes, size_t size) {
    (void)user;
    memcpy(bytes, ((input *)file)->data + offset, size);
    return true;
}

static void close_input(void *user, void *file) {
    (void)user, (void)file;
}

int fuzz_file(const char *name, const uint8_t *data, size_t size,
              bool (*process)(berth_files *files, const char *path, void *user,
                              berth_error *error)) {
    berth_files_desc desc = {{.allocator = {allocate, release},
                              .limits = {.image_side = 4096,
                                         .image_pixels = 1 << 20,
                                         .objects = 1 << 16,
                                         .placements = 1 << 16}}};
    berth_mount_desc mount = {.file_system = {open_input, read_input, close_input},
                              .user = &(input){name, data, size}};
    berth_error error = {0};
    berth_files *files = berth_files_create(&desc, &error);
    if (!files || !berth_files_mount(files, &mount, &error).id)
        abort();
    if (!process(files, name, NULL, &error) && (error.code == BERTH_OK || !error.message[0]))
        abort();
    berth_files_destroy(files);
    return 0;
}
