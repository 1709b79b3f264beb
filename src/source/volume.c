#include "source/volume.h"

#include "source/spelling.h"

#include <stdio.h>
#include <string.h>

volume *volume_create(const volume_kind *kind, size_t struct_bytes, const berth_host *host,
                      const char *name, const char *separator, berth_error *error) {
    size_t prefix_size = strlen(name) + strlen(separator) + 1;
    volume *made = mem_zalloc(host, struct_bytes + prefix_size);
    if (!made)
        return (void)fail_memory(error), NULL;
    char *prefix = (char *)made + struct_bytes;
    bool bare = !*name || strcmp(name, separator) == 0;
    snprintf(prefix, prefix_size, "%s%s", name, bare ? "" : separator);

    atomic_init(&made->references, 1);
    made->kind = kind;
    made->host = *host;
    made->prefix = prefix;
    made->outermost = made;
    os_mutex_init(&made->lock);
    return made;
}

volume *volume_retain(volume *volume) {
    atomic_fetch_add_explicit(&volume->references, 1, memory_order_relaxed);
    return volume;
}

void volume_release(volume *volume) {
    if (!volume || atomic_fetch_sub(&volume->references, 1) != 1)
        return;
    if (volume->kind->destroy)
        volume->kind->destroy(volume);
    spelling_forget(volume);
    os_mutex_destroy(&volume->lock);

    berth_host host = volume->host;
    void (*release)(void *user) = volume->release;
    void *user = volume->user;
    mem_free(&host, volume);
    if (release)
        release(user);
}

source *volume_find(volume *volume, const char *path, berth_error *error) {
    path_text normal, name;
    if (!path_copy(&normal, error, path))
        return NULL;
    path_normalise(normal.text);
    if (!volume->unconfined && path_leaves_root(normal.text)) {
        error_set(error, BERTH_ERROR_DENIED, "it lies outside the mounted folder or pack");
        return NULL;
    }

    // An empty path names the volume's own file, so the separator goes.
    size_t prefix_length = strlen(volume->prefix);
    prefix_length -= prefix_length && !*normal.text;
    if (!path_format(&name, error, "%.*s%s%*s", (int)prefix_length, volume->prefix, normal.text,
                     (int)volume->depth, ""))
        return NULL;
    memset(name.text + strlen(name.text) - volume->depth, ']', volume->depth);

    // Only the OS knows where `..` leads after a link.
    source_desc place = {
        .name = name.text, .volume = volume, .path = volume->unconfined ? path : normal.text};
    return volume->kind->find(volume, place, error);
}
