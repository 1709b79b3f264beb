// A host that supplies the allocator, the job system and file access. berth then starts no thread,
// opens no file and takes its memory from the host.
//
//   example_own_services assets model.gltf
#include <berth/berth.h>

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static atomic_size_t live_bytes, reads, jobs_run;

static void *allocate(void *user, size_t size) {
    void *block = malloc(size);
    *(atomic_size_t *)user += block ? size : 0;
    return block;
}

static void release(void *user, void *block, size_t size) {
    *(atomic_size_t *)user -= size;
    free(block);
}

static void *open_file(void *folder, const char *path, uint64_t *size) {
    char full[4096];
    snprintf(full, sizeof full, "%s/%s", (const char *)folder, path);
    FILE *file = fopen(full, "rb");
    if (file)
        *size = fseek(file, 0, SEEK_END) == 0 ? (uint64_t)ftell(file) : 0;
    return file;
}

static bool read_file(void *folder, void *file, uint64_t offset, void *bytes, size_t size) {
    (void)folder;
    reads++;
    return fseek(file, (long)offset, SEEK_SET) == 0 && fread(bytes, 1, size, file) == size;
}

static void close_file(void *folder, void *file) {
    (void)folder;
    fclose(file);
}

// The smallest of job systems: one thread, and room for the one run that berth is allowed at once.
static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    void (*run)(void *argument);
    void *argument;
    bool closing;
} queue = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};

static void submit(void *user, void (*run)(void *argument), void *argument) {
    (void)user;
    pthread_mutex_lock(&queue.lock);
    queue.closing |= !run;
    queue.argument = run ? argument : queue.argument;
    queue.run = run ? run : queue.run;
    pthread_cond_signal(&queue.changed);
    pthread_mutex_unlock(&queue.lock);
}

static void *work(void *unused) {
    for (;; jobs_run++) {
        pthread_mutex_lock(&queue.lock);
        while (!queue.run && !queue.closing)
            pthread_cond_wait(&queue.changed, &queue.lock);
        void (*run)(void *) = queue.run, *argument = queue.argument;
        queue.run = NULL;
        pthread_mutex_unlock(&queue.lock);
        if (!run)
            return unused;
        run(argument);
    }
}

int main(int argc, char **argv) {
    pthread_t worker;
    if (argc != 3 || pthread_create(&worker, NULL, work, NULL) != 0) {
        fprintf(stderr, "usage: %s FOLDER MODEL\n", argv[0]);
        return 2;
    }
    berth_desc desc = {.threads = 1, .jobs = {submit}, .host = {{allocate, release, &live_bytes}}};
    berth_context *context = berth_create(&desc, NULL);
    berth_mount_desc mount = {.file_system = {open_file, read_file, close_file}, .user = argv[1]};
    if (!context || !berth_files_mount(berth_context_files(context), &mount, NULL).id)
        return 1;

    berth_scene scene = berth_scene_open(context, argv[2], &(berth_scene_desc){.preload = true});
    do {
        berth_wait(context, 100);
        berth_update(context);
        berth_null_sync(context);
    } while (!berth_settled(context));
    const berth_error *error = berth_scene_query(context, scene).error;
    int status = error ? 1 : 0;
    if (error)
        fprintf(stderr, "%s\n", error->message);
    uint64_t uploaded = berth_get_stats(context).uploaded_bytes;

    berth_destroy(context);
    submit(NULL, NULL, NULL);
    pthread_join(worker, NULL);
    printf("uploaded %" PRIu64 " bytes with %zu reads in %zu jobs; %zu bytes still held\n",
           uploaded, (size_t)reads, (size_t)jobs_run, (size_t)live_bytes);
    return status;
}
