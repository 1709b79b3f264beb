#include "base/arith.h"
#include "import/cooked/cooked.h"
#include "source/kind.h"
#include "source/sealed.h"

#include <inttypes.h>
#include <stdio.h>

// Its parent is the model's data.
typedef struct image_source {
    source source;
    source *apart; // or NULL
    form_range floor;
    uint64_t rest;
    fingerprint print;
} image_source;

typedef struct image_reader {
    reader *data, *apart;
} image_reader;

static bool open_image(source *source, void *state, berth_error *error) {
    return (((image_reader *)state)->data = reader_open(source->parent, error));
}

static void close_image(source *source, void *state) {
    (void)source;
    reader_close(((image_reader *)state)->data);
    reader_close(((image_reader *)state)->apart);
}

static reader *open_apart(const image_source *image, berth_error *error) {
    fingerprint print;
    source *payload = sealed_open(image->apart, SEALED_PICTURE, &print, error);
    reader *opened = NULL;
    if (payload && fingerprints_equal(&print, &image->print))
        opened = reader_open(payload, error);
    else if (payload)
        error_set(error, BERTH_ERROR_CORRUPT,
                  "it is not the picture that the model was cooked with");
    source_release(payload);
    return opened;
}

static bool read_image(source *source, void *state, uint64_t offset, void *bytes, size_t size,
                       berth_error *error) {
    const image_source *image = (image_source *)source;
    image_reader *self = state;
    size_t early = (size_t)MIN(sat_sub(image->floor.size, offset), size);
    if (early && !reader_read(self->data, image->floor.offset + offset, bytes, early, error))
        return false;
    if (early == size)
        return true;
    uint8_t *out = (uint8_t *)bytes + early;
    if (!image->apart)
        return reader_read(self->data, image->rest + (offset + early - image->floor.size), out,
                           size - early, error);
    return (self->apart || (self->apart = open_apart(image, error))) &&
           reader_read(self->apart, offset + early, out, size - early, error);
}

static void destroy_image(source *source) {
    source_release(((image_source *)source)->apart);
}

source *cooked_image_source(source *data, source *apart, const form_image *image, const char *name,
                            uint64_t twin, berth_error *error) {
    static const source_kind kind = {sizeof(image_reader), open_image, read_image, close_image,
                                     destroy_image};
    if (image->floor.size > image->size ||
        !range_within(image->floor.offset, image->floor.size, data->size) ||
        !(apart ? image->size <= apart->size
                : range_within(image->rest, image->size - image->floor.size, data->size))) {
        error_set(error, BERTH_ERROR_CORRUPT, "truncated");
        return NULL;
    }
    char key[80];
    snprintf(key, sizeof key, "c%s:%" PRIx64 ":%" PRIx64, fingerprint_in_hex(&image->print).text,
             image->size, twin);
    source_desc desc = {&kind, sizeof(image_source), image->size, name, key, .parent = data};
    image_source *made = (image_source *)source_create(&desc, error);
    if (!made)
        return NULL;
    made->source.keyed_by_content = true;
    made->source.changes_unseen = false;
    made->source.reader_bytes += apart ? sealed_open_bytes(apart) : 0;
    made->apart = apart ? source_retain(apart) : NULL;
    made->floor = image->floor;
    made->rest = image->rest;
    made->print = image->print;
    return &made->source;
}
