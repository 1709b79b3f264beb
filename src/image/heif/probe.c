// The boxes of HEIF, which AVIF and HEIC share, as far as they describe the primary picture.
#include "base/arith.h"
#include "base/error.h"
#include "image/codec.h"

#include <string.h>

enum {
    MOST_BOXES = 1 << 18, // visited in one probe
    FULL_BOX_BYTES = 4,   // a version and flags
    MOST_AUXILIARIES = 16,
};

// The first failure sticks, and all later reads give zeros.
typedef struct parser {
    file_excerpt *file;
    berth_error *error;
    bool failed;
    uint32_t boxes;
} parser;

// What is left to read of a box.
typedef struct box {
    uint64_t at, end;
    uint32_t type;
} box;

#define TYPE(name) load_be32((const uint8_t *)(name))

static void refuse(parser *self, berth_code code, const char *cause) {
    if (!self->failed)
        error_set(self->error, code, "%s", cause);
    self->failed = true;
}

static uint32_t take(parser *self, box *from, size_t size) {
    if (!range_within(from->at, size, from->end))
        refuse(self, BERTH_ERROR_CORRUPT, "truncated in a box");
    const uint8_t *bytes =
        self->failed ? NULL : excerpt_at(self->file, from->at, size, self->error);
    self->failed = !bytes;
    uint32_t value = 0;
    for (size_t i = 0; bytes && i < size; i++)
        value = value << 8 | bytes[i];
    from->at += size;
    return value;
}

static bool next_box(parser *self, box *parent, box *child) {
    uint64_t start = parent->at;
    if (self->failed || !range_within(start, 8, parent->end))
        return false;
    uint64_t size = take(self, parent, 4);
    child->type = take(self, parent, 4);
    if (size == 1) {
        size = (uint64_t)take(self, parent, 4) << 32;
        size |= take(self, parent, 4);
    }
    size = OR_DEFAULT(size, parent->end - start);
    if (!range_within(start, size, parent->end) || start + size < parent->at)
        refuse(self, BERTH_ERROR_CORRUPT, "truncated in a box");
    if (++self->boxes > MOST_BOXES)
        refuse(self, BERTH_ERROR_LIMIT, "it is past the limit of 262,144 boxes");
    child->at = parent->at;
    child->end = parent->at = start + size;
    return !self->failed;
}

// One that is missing is empty.
static box find_box(parser *self, box parent, const char *type) {
    for (box child; next_box(self, &parent, &child);)
        if (child.type == TYPE(type))
            return child;
    return (box){0};
}

// How many bytes an item's number takes in this full box.
static size_t take_version(parser *self, box *from) {
    return take(self, from, FULL_BOX_BYTES) >> 24 ? 4 : 2;
}

typedef struct item {
    uint32_t width, height;
    uint32_t orientation;
    box aperture;
    bool alpha, deep;
    uint32_t chroma_halves; // of a sample for each pixel, in both chroma planes
    color_tag color;
} item;

static void read_color(parser *self, box from, color_tag *tag) {
    uint32_t kind = take(self, &from, 4);
    if (kind == TYPE("nclx") && !tag->storage) {
        uint32_t points = take(self, &from, 4);
        color_note_code_points(tag, points >> 16, points & 0xffff);
    } else if (kind == TYPE("prof") || kind == TYPE("rICC")) {
        color_note_profile(tag, PROFILE_PLAIN, from.at, sat_sub(from.end, from.at));
    }
}

static bool names_alpha(parser *self, box from) {
    char name[48] = {0};
    from.at += FULL_BOX_BYTES;
    for (size_t i = 0; i + 1 < sizeof name && from.at < from.end; i++)
        name[i] = (char)take(self, &from, 1);
    return strcmp(name, "urn:mpeg:mpegB:cicp:systems:auxiliary:alpha") == 0 ||
           strcmp(name, "urn:mpeg:hevc:2015:auxid:1") == 0 ||
           strcmp(name, "urn:mpeg:avc:2015:auxid:1") == 0;
}

static void read_property(parser *self, box from, item *item) {
    // What each of EXIF's orientations becomes when it is then turned a quarter anticlockwise, and
    // when top and bottom, or left and right, change places.
    static const uint8_t turned[] = {0, 8, 5, 6, 7, 4, 1, 2, 3};
    static const uint8_t mirrored[2][9] = {{0, 4, 3, 2, 1, 8, 7, 6, 5},
                                           {0, 2, 1, 4, 3, 6, 5, 8, 7}};
    if (from.type == TYPE("ispe")) {
        from.at += FULL_BOX_BYTES;
        item->width = take(self, &from, 4);
        item->height = take(self, &from, 4);
    } else if (from.type == TYPE("irot")) {
        for (uint32_t turns = take(self, &from, 1) & 3; turns--;)
            item->orientation = turned[item->orientation];
    } else if (from.type == TYPE("imir")) {
        item->orientation = mirrored[take(self, &from, 1) & 1][item->orientation];
    } else if (from.type == TYPE("clap")) {
        item->aperture = from;
    } else if (from.type == TYPE("colr")) {
        read_color(self, from, &item->color);
    } else if (from.type == TYPE("auxC")) {
        item->alpha = names_alpha(self, from);
    } else if (from.type == TYPE("av1C")) {
        uint32_t flags = take(self, &from, 3);
        item->deep = flags & 0x40;
        item->chroma_halves = 4U >> (flags >> 3 & 1) >> (flags >> 2 & 1);
    } else if (from.type == TYPE("hvcC")) {
        from.at += 16;
        uint32_t formats = take(self, &from, 2);
        item->deep = formats & 7;
        item->chroma_halves = MAX(1U << (formats >> 8 & 3) >> 1, 1);
    }
}

static item read_item(parser *self, box properties, uint32_t number) {
    item item = {.orientation = 1, .chroma_halves = 4};
    box all = find_box(self, properties, "ipco"), map = find_box(self, properties, "ipma");
    uint32_t version = take(self, &map, FULL_BOX_BYTES);
    size_t index_bytes = 1 + (version & 1);
    for (uint32_t entries = take(self, &map, 4); entries-- && !self->failed;) {
        bool wanted = take(self, &map, version >> 24 ? 4 : 2) == number;
        for (uint32_t count = take(self, &map, 1); count--;) {
            // The top bit says whether the property is essential.
            uint32_t index = take(self, &map, index_bytes) & (index_bytes == 1 ? 0x7f : 0x7fff);
            for (box rest = all, property; wanted && index && next_box(self, &rest, &property);)
                if (!--index)
                    read_property(self, property, &item);
        }
    }
    return item;
}

// Finds the first tile of a grid, a thumbnail, and whether there is alpha.
static void read_references(parser *self, box meta, box properties, uint32_t primary, item *tile,
                            image_header *header) {
    box references = find_box(self, meta, "iref");
    size_t number_bytes = references.end ? take_version(self, &references) : 0;
    uint32_t auxiliaries = 0, first_tile = 0;
    for (box reference; next_box(self, &references, &reference);) {
        uint32_t from = take(self, &reference, number_bytes);
        uint32_t to = take(self, &reference, 2) ? take(self, &reference, number_bytes) : 0;
        if (reference.type == TYPE("dimg") && from == primary && !first_tile)
            *tile = read_item(self, properties, first_tile = to);
        if (reference.type == TYPE("thmb") && to == primary && !header->heif.thumbnail)
            header->heif.thumbnail = from;
        if (reference.type == TYPE("auxl") && (to == primary || to == first_tile) &&
            auxiliaries++ < MOST_AUXILIARIES && read_item(self, properties, from).alpha)
            header->opaque = false;
    }
}

// The aperture is a size, and the offset of its centre, as fractions. One out of bounds is ignored.
static void crop(parser *self, box aperture, image_header *header) {
    double values[4];
    for (size_t i = 0; i < 4; i++) {
        values[i] = (int32_t)take(self, &aperture, 4);
        uint32_t divisor = take(self, &aperture, 4);
        values[i] /= MAX(divisor, 1);
    }
    double left = (header->width - values[0]) / 2 + values[2];
    double top = (header->height - values[1]) / 2 + values[3];
    if (values[0] < 1 || values[1] < 1 || left < 0 || top < 0 || left + values[0] > header->width ||
        top + values[1] > header->height)
        return;
    header->heif.coded.left = (uint32_t)left;
    header->heif.coded.top = (uint32_t)top;
    header->width = (uint32_t)values[0];
    header->height = (uint32_t)values[1];
}

static box find_meta(parser *self) {
    box meta = find_box(self, (box){0, self->file->file_bytes}, "meta");
    meta.at += FULL_BOX_BYTES;
    return meta;
}

// What the item does not say of its colours stays as the header has it.
static void describe_item(parser *self, box meta, uint32_t number, image_header *header) {
    box properties = find_box(self, meta, "iprp");
    item whole = read_item(self, properties, number), tile = whole;
    header->opaque = true;
    read_references(self, meta, properties, number, &tile, header);
    header->width = whole.width;
    header->height = whole.height;
    header->orientation = whole.orientation;
    color_tag color =
        color_is_tagged(&tile.color) && !color_is_tagged(&whole.color) ? tile.color : whole.color;
    if (color_is_tagged(&color) || !color_is_tagged(&header->color))
        header->color = color;
    uint32_t halves = (header->opaque ? 2 : 4) + tile.chroma_halves;
    header->heif = (heif_details){{whole.width, whole.height}, tile.width,          tile.height,
                                  header->heif.thumbnail,      halves << tile.deep, tile.deep};
    if (whole.aperture.end)
        crop(self, whole.aperture, header);
}

static bool probe(file_excerpt *file, image_header *header, berth_error *error) {
    parser self = {file, error};
    box meta = find_meta(&self), named = find_box(&self, meta, "pitm");
    if (!named.end)
        refuse(&self, BERTH_ERROR_UNSUPPORTED, "it has no primary picture");
    describe_item(&self, meta, take(&self, &named, take_version(&self, &named)), header);
    return !self.failed;
}

static bool probe_thumbnail(file_excerpt *file, image_header *header) {
    if (!header->heif.thumbnail)
        return false;
    parser self = {file};
    image_header primary = *header;
    describe_item(&self, find_meta(&self), header->heif.thumbnail, header);
    return !self.failed && header_is_likeness(header, &primary);
}

// Among the major brand and the compatible ones that `start` reaches.
static bool has_brand(const uint8_t *start, size_t size, const char *brands) {
    if (size < 12 || memcmp(start + 4, "ftyp", 4) != 0)
        return false;
    for (size_t at = 8; at + 4 <= MIN(size, load_be32(start)); at += 4)
        for (const char *brand = brands; *brand; brand += 4)
            if (memcmp(start + at, brand, 4) == 0)
                return true;
    return false;
}

static bool recognise_avif(const uint8_t *start, size_t size) {
    return has_brand(start, size, "avifavis");
}

static bool recognise_heic(const uint8_t *start, size_t size) {
    return has_brand(start, size, "heicheixheimheismif1");
}

extern const picture_decoder avif_decoder, heic_decoder;

const image_codec avif_codec = {
    .name = "avif",
    .recognise = recognise_avif,
    .probe = probe,
#ifdef BERTH_HAS_AVIF
    .decoder = &avif_decoder,
#endif
};

const image_codec heic_codec = {
    .name = "heic",
    .recognise = recognise_heic,
    .probe = probe,
    .probe_preview = probe_thumbnail,
#ifdef BERTH_HAS_HEIC
    .decoder = &heic_decoder,
#endif
};
