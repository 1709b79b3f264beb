#include "source/kind.h"

#include "base/alloc.h"
#include "base/arith.h"
#include "source/shelf.h"
#include "source/volume.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define READ_BETWEEN_LOOKS BERTH_MIB // at a flag; a few milliseconds of inflating

struct reader {
    source *source;
    source *whole; // the source itself, or what it is a slice of
    const cancel_flag *cancel;
    bool failed; // so its file is to be opened afresh
    uint64_t state[];
};

static const char *append_text(char **end, const char *text, size_t size) {
    const char *copy = memcpy(*end, text, size);
    *end += size;
    return copy;
}

source *source_create(const source_desc *desc, berth_error *error) {
    source *parent = desc->parent;
    const berth_host *host = desc->volume ? &desc->volume->host
                             : parent     ? parent->host
                                          : desc->host;
    size_t struct_bytes = OR_DEFAULT(desc->struct_bytes, sizeof(source));
    size_t name_size = strlen(desc->name) + 1, key_size = strlen(desc->key) + 1;
    size_t path_size = desc->volume ? strlen(desc->path) + 1 : 0;
    source *made = mem_alloc(host, struct_bytes + name_size + key_size + path_size);
    if (!made)
        return (void)fail_memory(error), NULL;

    memset(made, 0, struct_bytes);
    atomic_init(&made->references, 1);
    made->kind = desc->kind;
    made->host = host;
    made->size = desc->size;
    char *end = (char *)made + struct_bytes;
    made->name = append_text(&end, desc->name, name_size);
    made->key = append_text(&end, desc->key, key_size);
    if (desc->kind)
        made->reader_bytes = MEM_OVERHEAD + sizeof(reader) + desc->kind->state_bytes;
    if (parent) {
        made->parent = source_retain(parent);
        made->reader_bytes += parent->reader_bytes;
        made->forward_only = parent->forward_only;
        made->changes_unseen = parent->changes_unseen;
        made->stamp = parent->stamp;
    }
    if (desc->volume) {
        made->volume = volume_retain(desc->volume);
        made->path = append_text(&end, desc->path, path_size);
    }
    return made;
}

source *source_retain(source *source) {
    atomic_fetch_add_explicit(&source->references, 1, memory_order_relaxed);
    return source;
}

void source_release(source *released) {
    while (released && atomic_fetch_sub(&released->references, 1) == 1) {
        if (released->kind && released->kind->destroy)
            released->kind->destroy(released);
        source *parent = released->parent;
        volume *home = released->volume;
        berth_host host = *released->host;
        mem_free(&host, released);
        volume_release(home);
        released = parent;
    }
}

const berth_host *source_host(const source *source) {
    return source->host;
}

uint64_t source_size(const source *source) {
    return source->size;
}

const char *source_name(const source *source) {
    return source->name;
}

bool source_changes_unseen(const source *source) {
    return source->changes_unseen;
}

bool source_is_keyed_by_content(const source *source) {
    return source->keyed_by_content;
}

const char *source_key(const source *source) {
    return source->key;
}

uint64_t source_reader_bytes(const source *source) {
    return source->reader_bytes;
}

const uint8_t *source_memory(const source *source) {
    return source->memory;
}

source *source_create_slice(source_desc desc, source *parent, uint64_t offset, berth_error *error) {
    if (!range_within(offset, desc.size, parent->size)) {
        error_set(error, BERTH_ERROR_CORRUPT,
                  "truncated: %" PRIu64 " bytes at offset %" PRIu64 " do not fit in %" PRIu64,
                  desc.size, offset, parent->size);
        return NULL;
    }
    if (!desc.volume) {
        desc.volume = parent->volume;
        desc.path = parent->path;
    }
    if (!parent->kind) {
        offset += parent->offset;
        parent = parent->parent;
    }
    char *key = NULL;
    if (desc.size != parent->size && !(key = mem_format(parent->host, "%" PRIx64 "+%" PRIx64 "@%s",
                                                        offset, desc.size, parent->key)))
        return (void)fail_memory(error), NULL;
    desc.parent = parent;
    desc.key = key ? key : parent->key;
    source *slice = source_create(&desc, error);
    mem_free(parent->host, key);
    if (slice) {
        slice->offset = offset;
        slice->memory = parent->memory ? parent->memory + offset : NULL;
    }
    return slice;
}

source *source_slice(source *parent, uint64_t offset, uint64_t size, const char *name,
                     berth_error *error) {
    return source_create_slice((source_desc){.size = size, .name = name}, parent, offset, error);
}

bool source_lies_in(const source *part, const source *whole, uint64_t *offset) {
    *offset = part->offset - whole->offset;
    return !part->kind && part->parent == (whole->kind ? whole : whole->parent) &&
           range_within(*offset, part->size, whole->size);
}

static bool read_memory(source *source, void *state, uint64_t offset, void *bytes, size_t size,
                        berth_error *error) {
    (void)state, (void)error;
    memcpy(bytes, source->memory + offset, size);
    return true;
}

source *source_create_borrowed(source_desc desc, const void *bytes, berth_error *error) {
    static const source_kind kind = {.read = read_memory};
    desc.kind = &kind;
    source *borrowed = source_create(&desc, error);
    if (borrowed)
        borrowed->memory = bytes;
    return borrowed;
}

typedef struct adopted_source {
    source source;
    berth_host host;
} adopted_source;

static void free_adopted(source *source) {
    mem_free(source->host, source->memory);
}

source *source_adopt(const berth_host *host, void *block, size_t size, const char *name,
                     berth_error *error) {
    static const source_kind kind = {.read = read_memory, .destroy = free_adopted};
    // The address alone could come back with other bytes while someone still has the key.
    char key[64];
    snprintf(key, sizeof key, "a%p:%zx:%" PRIx64, block, size, hash_bytes(block, size));
    source_desc desc = {&kind, sizeof(adopted_source), size, name, key, .host = host};
    adopted_source *adopted = (adopted_source *)source_create(&desc, error);
    if (!adopted) {
        mem_free(host, block);
        return NULL;
    }
    adopted->host = *host;
    adopted->source.host = &adopted->host;
    adopted->source.memory = block;
    return &adopted->source;
}

// NULL for all but the files of a volume that has one.
static shelf *shelf_of(const source *whole) {
    return !whole->parent && whole->volume && whole->kind->close ? whole->volume->shelf : NULL;
}

// Makes it a new reader of `opened`, which lies in the same whole.
static reader *turn_to(reader *reader, source *opened) {
    source *former = reader->source;
    reader->source = source_retain(opened);
    reader->cancel = NULL;
    source_release(former);
    return reader;
}

reader *reader_open(source *opened, berth_error *error) {
    source *whole = opened->kind ? opened : opened->parent;
    reader *made = shelf_of(whole) ? shelf_take(shelf_of(whole), whole) : NULL;
    if (made)
        return turn_to(made, opened);
    made = mem_zalloc(opened->host, sizeof *made + whole->kind->state_bytes);
    if (!made)
        return (void)fail_memory(error), NULL;
    if (whole->kind->open && !whole->kind->open(whole, made->state, error)) {
        mem_free(opened->host, made);
        return NULL;
    }
    made->source = source_retain(opened);
    made->whole = whole;
    return made;
}

reader *reader_open_cancellable(source *opened, const cancel_flag *cancel, berth_error *error) {
    reader *made = reader_open(opened, error);
    for (reader *at = made; at;
         at = at->whole->kind->input ? at->whole->kind->input(at->state) : NULL)
        at->cancel = cancel;
    return made;
}

void reader_close(reader *reader) {
    if (reader && !reader->failed && shelf_of(reader->whole))
        shelf_put(shelf_of(reader->whole), reader->whole, turn_to(reader, reader->whole));
    else
        reader_discard(reader);
}

void reader_discard(reader *reader) {
    if (!reader)
        return;
    if (reader->whole->kind->close)
        reader->whole->kind->close(reader->whole, reader->state);
    source *opened = reader->source;
    mem_free(opened->host, reader);
    source_release(opened);
}

bool reader_read(reader *reader, uint64_t offset, void *bytes, size_t size, berth_error *error) {
    if (!range_within(offset, size, reader->source->size))
        return fail(error, BERTH_ERROR_CORRUPT, "truncated");
    offset += reader->source->offset;
    for (size_t done = 0, piece; done < size; done += piece) {
        piece = reader->cancel ? (size_t)MIN(size - done, READ_BETWEEN_LOOKS) : size;
        if (!may_go_on(reader->cancel, error))
            return false;
        if (!reader->whole->kind->read(reader->whole, reader->state, offset + done,
                                       (char *)bytes + done, piece, error)) {
            reader->failed = true;
            return false;
        }
    }
    return true;
}

bool reader_verify(reader *reader, bool *done, berth_error *error) {
    source *whole = reader->whole;
    *done = !whole->kind->verify || reader->source->size != whole->size || !whole->size;
    return *done || whole->kind->verify(whole, reader->state, done, error);
}
