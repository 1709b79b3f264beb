// berth-assimp: parses one file with Assimp, on what berth serves it in place of the file system.
#include "import/assimp/program/convert.h"
#include "os/confinement.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/config.h>

#include <string.h>

typedef struct open_file {
    struct aiFile callbacks;
    served_file served;
    size_t offset;
} open_file;

static size_t read_file(struct aiFile *callbacks, char *bytes, size_t size, size_t count) {
    open_file *file = (open_file *)callbacks;
    count = size ? MIN(count, (file->served.size - file->offset) / size) : 0;
    if (count)
        memcpy(bytes, file->served.bytes + file->offset, size * count);
    file->offset += size * count;
    return count;
}

static size_t tell_file(struct aiFile *callbacks) {
    return ((open_file *)callbacks)->offset;
}

static size_t file_size(struct aiFile *callbacks) {
    return ((open_file *)callbacks)->served.size;
}

// An offset backwards comes wrapped round, as fseek would be given it.
static enum aiReturn seek_file(struct aiFile *callbacks, size_t offset, enum aiOrigin origin) {
    offset += origin == aiOrigin_CUR   ? tell_file(callbacks)
              : origin == aiOrigin_END ? file_size(callbacks)
                                       : 0;
    if (offset > file_size(callbacks))
        return aiReturn_FAILURE;
    ((open_file *)callbacks)->offset = offset;
    return aiReturn_SUCCESS;
}

static struct aiFile *open_served(struct aiFileIO *system, const char *name, const char *mode) {
    (void)system;
    served_file served = *mode == 'r' ? link_ask(name) : (served_file){0};
    if (!served.bytes)
        return NULL;
    open_file *file = link_alloc(sizeof *file);
    *file = (open_file){{.ReadProc = read_file,
                         .TellProc = tell_file,
                         .FileSizeProc = file_size,
                         .SeekProc = seek_file},
                        served};
    return &file->callbacks;
}

static void close_served(struct aiFileIO *system, struct aiFile *file) {
    (void)system;
    mem_free(link_host(), file);
}

static bool is_of_format(const assimp_request *request, const char *extension) {
    return strcmp(strrchr(request->name, '.'), extension) == 0;
}

// Assimp 5.2 fails on blanks before a colour's first number. They are moved into its tag.
static void mend_collada_colors(served_file file) {
    static const char tag[] = "<color";
    char *end = file.bytes + file.size;
    for (char *at = file.bytes; (at = memchr(at, '<', (size_t)(end - at))); at++) {
        if ((size_t)(end - at) < sizeof tag || memcmp(at, tag, strlen(tag)) != 0)
            continue;
        if (!(at = memchr(at, '>', (size_t)(end - at))))
            return;
        for (bool opens = at[-1] != '/'; opens && at + 1 < end && (unsigned char)at[1] <= ' ';
             at++) {
            at[0] = at[1];
            at[1] = '>';
        }
    }
}

// Assimp has only words for why it failed.
static _Noreturn void fail_import(const assimp_request *request, const char *cause) {
    static const char *const lacks[] = {"nsupported", "not supported", "not implemented"};
    if (strstr(cause, "bad_alloc"))
        link_fail_memory();
    // Each version of Blender changes its files, and Assimp fails on the newer ones in many ways.
    bool unsupported = is_of_format(request, ".blend");
    for (size_t i = 0; i < COUNT_OF(lacks); i++)
        unsupported = unsupported || strstr(cause, lacks[i]);
    if (unsupported)
        link_fail(BERTH_ERROR_UNSUPPORTED,
                  "the installed Assimp does not read this kind of %s, so export it as glTF: %s",
                  strrchr(request->name, '.'), cause);
    link_fail(BERTH_ERROR_CORRUPT, "Assimp cannot read it: %s", cause);
}

int main(int count, char **words) {
    if (count == 2 && strcmp(words[1], OS_LAUNCHER_ARGUMENT) == 0)
        os_become_launcher();
    const assimp_request *request = link_open();
    if (is_of_format(request, ".dae"))
        mend_collada_colors(link_ask(request->name));
    // Assimp would invent a mesh to show a rig that has none.
    struct aiPropertyStore *settings = aiCreatePropertyStore();
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
    // No step of Assimp's own runs on the result, since they trust what the file says.
    const struct aiScene *scene = aiImportFileExWithProperties(
        request->name, 0, &(struct aiFileIO){open_served, close_served}, settings);
    if (!scene)
        fail_import(request, aiGetErrorString());
    convert_scene(scene, request);
    link_finish();
}
