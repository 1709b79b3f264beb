#include "asset/assimp/parse.h"

#include "asset/file_name.h"
#include "asset/window.h"
#include "base/arith.h"
#include "os/library.h"
#include "os/memory.h"
#include "os/thread.h"

#include <assimp/cfileio.h>

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum {
    WINDOW_BYTES = 16 << 10,
    NEVER_PRESSURE = 100, // percent of the time stalled; only the bytes are of interest here
};

#define LIBRARY_BYTES (16 * BERTH_MIB) // what Assimp takes before it has read anything
#define TURN_WAIT_NS 2000000

typedef union library {
    struct {
        const struct aiScene *(*import)(const char *name, unsigned steps, struct aiFileIO *files);
        void (*release)(const struct aiScene *scene);
        const char *(*last_error)(void);
        unsigned (*major)(void), (*minor)(void);
    };
    os_function functions[5];
} library;

typedef struct file_system {
    struct aiFileIO callbacks;
    const asset *asset;
    asset *opening;
    const assimp_format *format;
    char name[256];      // by which Assimp knows the asset's own file
    berth_error failure; // the first that is ours, which Assimp would only garble
} file_system;

typedef struct open_file {
    struct aiFile callbacks;
    file_system *system;
    source *source;
    window in;
    berth_error error;
} open_file;

// Assimp's C interface keeps its last error in a global of its own, which two parses would both
// write. Taking turns also means that each is admitted against what the last one left.
static atomic_flag assimp_busy = ATOMIC_FLAG_INIT;

static void take_turn(void) {
    os_mutex lock;
    os_condition never;
    os_mutex_init(&lock);
    os_condition_init(&never);
    os_mutex_lock(&lock);
    while (atomic_flag_test_and_set(&assimp_busy))
        os_condition_wait_for(&never, &lock, TURN_WAIT_NS);
    os_mutex_unlock(&lock);
    os_condition_destroy(&never);
    os_mutex_destroy(&lock);
}

static bool load(library *assimp, berth_error *error) {
    static const char *const names[COUNT_OF(assimp->functions)] = {
        "aiImportFileEx", "aiReleaseImport", "aiGetErrorString", "aiGetVersionMajor",
        "aiGetVersionMinor"};
    berth_error cause;
    if (!os_library_load(ASSIMP_LIBRARY, names, assimp->functions, COUNT_OF(names), &cause))
        return fail(error, cause.code, "this format needs Assimp: %s", cause.message);
    // Its structures change between minor versions.
    return (assimp->major() == ASSIMP_MAJOR && assimp->minor() == ASSIMP_MINOR) ||
           fail(error, BERTH_ERROR_UNSUPPORTED,
                "this format needs Assimp %d.%d, which berth was built for, not %u.%u",
                ASSIMP_MAJOR, ASSIMP_MINOR, assimp->major(), assimp->minor());
}

// Where the OS gives no figures, there is nothing to hold it against.
static bool admit(const source *file, const assimp_format *format, berth_error *error) {
    uint64_t needed = sat_add(sat_mul(source_size(file), format->growth), LIBRARY_BYTES);
    berth_memory_sample sample;
    berth_error ignored;
    return !os_memory_measure(&sample, NEVER_PRESSURE, &ignored) ||
           needed <= sample.available_bytes ||
           fail(
               error, BERTH_ERROR_CANNOT_FIT,
               "this format is parsed whole, which would take about %llu MiB, and %llu MiB are available; glTF, USD and OBJ are read a mesh at a time",
               (unsigned long long)(needed / BERTH_MIB),
               (unsigned long long)(sample.available_bytes / BERTH_MIB));
}

static size_t read_file(struct aiFile *callbacks, char *bytes, size_t size, size_t count) {
    window *in = &((open_file *)callbacks)->in;
    count = size ? (size_t)MIN(count, sat_sub(in->limit, window_offset(in)) / size) : 0;
    return count && window_read(in, bytes, size * count) ? count : 0;
}

static size_t tell_file(struct aiFile *callbacks) {
    return (size_t)window_offset(&((open_file *)callbacks)->in);
}

static size_t file_size(struct aiFile *callbacks) {
    return (size_t)((open_file *)callbacks)->in.limit;
}

// An offset backwards comes wrapped round, as fseek would be given it.
static enum aiReturn seek_file(struct aiFile *callbacks, size_t offset, enum aiOrigin origin) {
    offset += origin == aiOrigin_CUR   ? tell_file(callbacks)
              : origin == aiOrigin_END ? file_size(callbacks)
                                       : 0;
    if (offset > file_size(callbacks))
        return aiReturn_FAILURE;
    window_seek(&((open_file *)callbacks)->in, offset);
    return aiReturn_SUCCESS;
}

static void note_failure(file_system *system, const berth_error *cause) {
    if (!system->failure.code)
        system->failure = *cause;
}

static void close_file(struct aiFileIO *callbacks, struct aiFile *opened) {
    open_file *file = (open_file *)opened;
    note_failure(file->system, &file->error);
    window_close(&file->in);
    source_release(file->source);
    mem_free(((file_system *)callbacks)->asset->host, file);
}

// Assimp looks for many files that need not be there.
static source *find_file(file_system *system, const char *name) {
    const asset *asset = system->asset;
    if (strcmp(name, system->name) == 0)
        return source_retain(asset->source);
    berth_error cause = {0};
    bool respelled;
    source *file = system->opening
                       ? asset_find_file(system->opening, asset->source, name, &cause)
                       : files_resolve(asset->files, asset->source, name, &respelled, &cause);
    if (file && admit(file, system->format, &cause))
        return file;
    if (file || cause.code == BERTH_ERROR_MEMORY)
        note_failure(system, &cause);
    source_release(file);
    return NULL;
}

static struct aiFile *open_for_assimp(struct aiFileIO *callbacks, const char *name,
                                      const char *mode) {
    file_system *system = (file_system *)callbacks;
    source *source = *mode == 'r' ? find_file(system, name) : NULL;
    if (!source)
        return NULL;
    open_file *file = mem_alloc(system->asset->host, sizeof *file);
    if (!file) {
        (void)fail_memory(&system->failure);
        source_release(source);
        return NULL;
    }
    *file = (open_file){{.ReadProc = read_file,
                         .TellProc = tell_file,
                         .FileSizeProc = file_size,
                         .SeekProc = seek_file},
                        system,
                        source};
    if (window_open(&file->in, source, WINDOW_BYTES, &file->error))
        return &file->callbacks;
    close_file(callbacks, &file->callbacks);
    return NULL;
}

assimp_scene assimp_parse(const asset *asset, struct asset *opening, const assimp_format *format,
                          berth_error *error) {
    file_system system = {{open_for_assimp, close_file}, asset, opening, format};
    // Assimp goes by the extension, and some formats find their other files by the rest.
    const char *name = source_name(asset->source);
    name += folder_length(name);
    const char *dot = strrchr(name, '.');
    snprintf(system.name, sizeof system.name, "%.*s.%s",
             (int)MIN(dot ? (size_t)(dot - name) : strlen(name), sizeof system.name / 2), name,
             format->name);

    assimp_scene scene = {0};
    library assimp;
    take_turn();
    if (admit(asset->source, format, error) && load(&assimp, error)) {
        // No step of Assimp's own runs on the result, since they trust what the file says.
        scene = (assimp_scene){assimp.import(system.name, 0, &system.callbacks), assimp.release};
        if (system.failure.code) {
            error_set(error, system.failure.code, "%s", system.failure.message);
            assimp_release(scene);
            scene.parsed = NULL;
        } else if (!scene.parsed) {
            error_set(error, BERTH_ERROR_CORRUPT, "Assimp cannot read it: %s", assimp.last_error());
        }
    }
    atomic_flag_clear(&assimp_busy);
    return scene;
}

void assimp_release(assimp_scene scene) {
    if (scene.parsed)
        scene.release(scene.parsed);
}
