#include "image/exif.h"

#include "base/arith.h"

enum {
    PREFIX_BYTES = 6,
    TIFF_HEADER_BYTES = 8,
    ENTRY_BYTES = 12,
    TAG_ORIENTATION = 0x112,
    TAG_THUMBNAIL_OFFSET = 0x201,
    TAG_THUMBNAIL_SIZE = 0x202,
    TYPE_SHORT = 3,
    TYPE_LONG = 4,
};

// A failed read sticks.
typedef struct tiff {
    file_excerpt *file;
    uint64_t offset, size;
    berth_error *error;
    bool little_endian, failed;
} tiff;

// Zero outside the structure.
static uint32_t number_at(tiff *self, uint64_t at, size_t size) {
    if (self->failed || !range_within(at, size, self->size))
        return 0;
    const uint8_t *bytes = excerpt_at(self->file, self->offset + at, size, self->error);
    self->failed = !bytes;
    uint32_t value = 0;
    for (size_t i = 0; bytes && i < size; i++)
        value = value << 8 | bytes[self->little_endian ? size - 1 - i : i];
    return value;
}

// The place of the first directory, or 0.
static uint32_t open_tiff(tiff *self) {
    // JPEG has this prefix, and some writers copy it into other formats.
    if (self->size > PREFIX_BYTES && number_at(self, 0, 4) == load_be32((const uint8_t *)"Exif")) {
        self->offset += PREFIX_BYTES;
        self->size -= PREFIX_BYTES;
    }
    uint32_t magic = number_at(self, 0, 4);
    self->little_endian = magic == load_be32((const uint8_t *)"II*");
    bool known = self->little_endian || magic == load_be32((const uint8_t *)"MM\0*");
    return known ? number_at(self, 4, 4) : 0;
}

static uint64_t entries_end(tiff *self, uint64_t directory) {
    if (directory < TIFF_HEADER_BYTES)
        return 0;
    return MIN(directory + 2 + (uint64_t)ENTRY_BYTES * number_at(self, directory, 2), self->size);
}

// Zero if the directory lacks it.
static uint32_t tag_value(tiff *self, uint64_t directory, uint32_t tag, uint32_t type) {
    uint64_t end = entries_end(self, directory);
    for (uint64_t at = directory + 2; at + ENTRY_BYTES <= end; at += ENTRY_BYTES)
        if (number_at(self, at, 2) == tag)
            return number_at(self, at + 2, 2) == type
                       ? number_at(self, at + 8, type == TYPE_SHORT ? 2 : 4)
                       : 0;
    return 0;
}

bool exif_read_orientation(file_excerpt *file, uint64_t offset, uint64_t size,
                           uint32_t *orientation, berth_error *error) {
    tiff self = {file, offset, size, error};
    uint32_t value = tag_value(&self, open_tiff(&self), TAG_ORIENTATION, TYPE_SHORT);
    if (value >= 1 && value <= 8)
        *orientation = value;
    return !self.failed;
}

bool exif_find_thumbnail(file_excerpt *file, uint64_t offset, uint64_t size, uint64_t *start,
                         uint64_t *end, berth_error *error) {
    tiff self = {file, offset, size, error};
    uint64_t link = entries_end(&self, open_tiff(&self));
    uint32_t second = link ? number_at(&self, link, 4) : 0;
    uint32_t at = tag_value(&self, second, TAG_THUMBNAIL_OFFSET, TYPE_LONG);
    uint32_t bytes = tag_value(&self, second, TAG_THUMBNAIL_SIZE, TYPE_LONG);
    *start = self.offset + at;
    *end = *start + (at && range_within(at, bytes, self.size) ? bytes : 0);
    return !self.failed;
}
