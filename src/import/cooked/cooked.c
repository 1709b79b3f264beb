#include "import/cooked/cooked.h"

#include "base/arith.h"
#include "import/spooled.h"
#include "source/sealed.h"

// A picture that lies apart: found, or else why not.
typedef struct apart_file {
    source *found;
    const char *path;
    berth_error *problem;
} apart_file;

typedef struct indexer {
    asset *asset;
    source *payload, *data;
    reader *reader;
    source *const *looked_up;
    size_t looked_up_count;
    bool sealed; // the payload is a cooked file's own
    form_range sections[FORM_SECTIONS];
    form_directory directory;
    form_places places;
    apart_file *files; // beside the references
    map twins;         // by fingerprint: how many images have had it
    arena arena;       // for what the asset does not keep
    berth_error *error;
} indexer;

static bool fail_range(const indexer *self) {
    return fail(self->error, BERTH_ERROR_CORRUPT, "its cooked index points outside the file");
}

static bool read_preamble(indexer *self) {
    uint8_t sizes[FORM_PREAMBLE_BYTES];
    if (!reader_read(self->reader, 0, sizes, sizeof sizes, self->error))
        return false;
    uint64_t offset = sizeof sizes, total = source_size(self->payload);
    for (size_t i = 0; i < FORM_SECTIONS; i++) {
        // The last sections may be empty, and are then not padded to.
        self->sections[i] = (form_range){MIN(offset, total), load_le64(sizes + 8 * i)};
        if (!range_within(self->sections[i].offset, self->sections[i].size, total))
            return fail_range(self);
        offset = align_up(offset + self->sections[i].size, SEALED_ALIGNMENT);
    }
    offset = self->sections[FORM_FLOORS].offset;
    self->data = source_slice(self->payload, offset, total - offset, source_name(self->payload),
                              self->error);
    return self->data != NULL;
}

// `range` counts from the start of `within`. Free the wire also if this fails.
static bool load_wire(indexer *self, wire *wire, form_range within, form_range range,
                      arena *arena) {
    *wire = (struct wire){0};
    return range_within(range.offset, range.size, within.size)
               ? wire_load(wire, self->reader, within.offset + range.offset, range.size, arena,
                           self->error)
               : fail_range(self);
}

static bool read_directory(indexer *self) {
    form_range section = self->sections[FORM_DIRECTORY];
    wire wire;
    bool read = load_wire(self, &wire, section, (form_range){0, section.size}, &self->arena);
    if (read)
        form_pass_directory(&wire, &self->directory);
    read = read && wire_check(&wire, "its directory", self->error);
    wire_free(&wire);
    return read;
}

static bool read_record(indexer *self, form_range within, form_range range,
                        void (*pass)(wire *, asset *, form_places *), const char *what) {
    wire wire;
    bool read = load_wire(self, &wire, within, range, &self->asset->arena);
    if (read)
        pass(&wire, self->asset, &self->places);
    read = read && wire_check(&wire, what, self->error);
    wire_free(&wire);
    return read;
}

static bool check_limits(const indexer *self) {
    const asset *asset = self->asset;
    const berth_limits *limits = &asset->host->limits;
    size_t nodes = asset->content ? asset->content->nodes.count : 0;
    if (MAX(MAX(asset->meshes.count, asset->materials.count), nodes) > limits->objects)
        return fail(self->error, BERTH_ERROR_LIMIT, "more than %u meshes, materials or nodes",
                    limits->objects);
    return asset->placements.count <= limits->placements ||
           fail(self->error, BERTH_ERROR_LIMIT, "more than %u placements", limits->placements);
}

static bool locate_arrays(indexer *self, asset_array *arrays, const uint64_t *offsets,
                          size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint64_t end = offsets[i];
        if (!spooled_locate_array(self->asset, &arrays[i], &end, self->error))
            return false;
        if (end < offsets[i] || end > source_size(self->data))
            return fail_range(self);
    }
    return true;
}

static bool read_content(indexer *self, const form_edition *edition) {
    form_places *places = &self->places;
    form_range data = {self->sections[FORM_FLOORS].offset, source_size(self->data)};
    if (!read_record(self, data, edition->content, form_pass_content, "its content") ||
        !locate_arrays(self, places->keys.items, places->key_offsets.items, places->keys.count))
        return false;
    asset_content *content = self->asset->content;
    for (size_t i = 0; i < content->channels.count; i++) {
        content_channel *channel = &content->channels.items[i];
        channel->times = places->keys.items[channel->times.origin];
        channel->values = places->keys.items[channel->values.origin];
    }
    return true;
}

// One read brings all that is needed to draw everything at its coarsest.
static bool hold_floors(indexer *self, const form_edition *edition) {
    asset *asset = self->asset;
    form_range tables = self->sections[FORM_DETAILS], floors = self->sections[FORM_FLOORS];
    if (!tables.size && !floors.size)
        return true;
    uint64_t *starts = arena_alloc(&asset->arena, (asset->meshes.count + 1) * sizeof *starts);
    if (!starts)
        return fail_memory(self->error);
    starts[0] = edition->details;
    for (size_t m = 0; m < asset->meshes.count; m++)
        starts[m + 1] =
            sat_add(starts[m],
                    m < self->places.detail_bytes.count ? self->places.detail_bytes.items[m] : 0);
    if (starts[asset->meshes.count] > tables.size)
        return fail_range(self);
    asset->details =
        (asset_details){source_slice(self->payload, tables.offset, tables.size, "", self->error),
                        source_retain(self->data), starts};
    return asset->details.tables &&
           sealed_hold(self->payload, tables.offset, floors.offset + floors.size - tables.offset,
                       self->error);
}

// Those of every edition, so that none is taken for a picture that stands alone.
static bool find_files(indexer *self) {
    asset *asset = self->asset;
    size_t count = self->directory.references.count;
    if (!(self->files = arena_alloc(&self->arena, count * sizeof *self->files)))
        return fail_memory(self->error);
    for (size_t i = 0; i < count; i++) {
        apart_file *file = &self->files[i];
        berth_error cause;
        file->found =
            asset_find_file(asset, asset->source, self->directory.references.items[i], &cause);
        if (file->found) {
            file->path = asset_path_of(asset, file->found);
            if (asset->lookups.count)
                asset->lookups.items[asset->lookups.count - 1].image = true;
        } else if ((file->problem = arena_alloc(&self->arena, sizeof cause))) {
            *file->problem = cause;
        } else {
            return fail_memory(self->error);
        }
    }
    return true;
}

static const char *name_within(indexer *self, const form_image *image) {
    return arena_format(&self->arena, "%s[%s]", source_name(self->asset->source), image->name);
}

// Within the model, or apart from it.
static uint32_t add_stored_image(indexer *self, const form_image *image, const apart_file *file) {
    asset *asset = self->asset;
    map_value *twins = map_insert(asset->host, &self->twins, &image->print, sizeof image->print);
    const char *name = file ? source_name(file->found) : name_within(self, image);
    if (!twins || !name)
        return (void)fail_memory(self->error), ASSET_NONE;
    berth_error cause;
    source *bytes = self->sealed ? cooked_image_source(self->data, file ? file->found : NULL, image,
                                                       name, twins->number++, &cause)
                                 : source_slice(self->data, image->rest, image->size, name, &cause);
    if (!bytes) {
        error_name(&cause, name);
        return asset_add_lost_image(asset, image->name, &cause, self->error);
    }
    uint32_t added = asset_add_image(asset, bytes, image->name, self->error);
    source_release(bytes);
    if (added != ASSET_NONE && file)
        asset->images.items[added].path = file->path;
    return added;
}

static uint32_t add_looked_up_image(indexer *self, const form_image *image, source *file) {
    if (!image->floor.size)
        return asset_add_image(self->asset, file, image->name, self->error);
    const char *name = name_within(self, image);
    source *bytes =
        name || fail_memory(self->error)
            ? source_slice(file, image->floor.offset, image->floor.size, name, self->error)
            : NULL;
    uint32_t added =
        bytes ? asset_add_image(self->asset, bytes, image->name, self->error) : ASSET_NONE;
    source_release(bytes);
    return added;
}

static uint32_t add_image(indexer *self, const form_image *image) {
    asset *asset = self->asset;
    if (image->place == FORM_WITHIN)
        return add_stored_image(self, image, NULL);
    if (image->place == FORM_LOST) {
        berth_error cause;
        error_set(&cause, image->code, "%s", image->problem);
        return asset_add_lost_image(asset, image->name, &cause, self->error);
    }
    if (image->place == FORM_APART && image->file < self->directory.references.count) {
        const apart_file *file = &self->files[image->file];
        return file->found ? add_stored_image(self, image, file)
                           : asset_add_lost_image(asset, image->name, file->problem, self->error);
    }
    if (image->place == FORM_LOOKED_UP && image->file < self->looked_up_count &&
        self->looked_up[image->file])
        return add_looked_up_image(self, image, self->looked_up[image->file]);
    return (void)fail_range(self), ASSET_NONE;
}

static bool add_images(indexer *self) {
    asset *asset = self->asset;
    size_t count = self->places.images.count;
    uint32_t *added = arena_alloc(&self->arena, count * sizeof *added);
    if (!added)
        return fail_memory(self->error);
    for (size_t i = 0; i < count; i++)
        if ((added[i] = add_image(self, &self->places.images.items[i])) == ASSET_NONE)
            return false;
    for (size_t i = 0; i < asset->textures.count; i++)
        asset->textures.items[i].image = added[asset->textures.items[i].image];
    return true;
}

// A source would have been made into what the target takes, so no placeholder will do.
static bool check_formats(const indexer *self) {
    const asset *asset = self->asset;
    for (size_t i = 0; i < asset->images.count; i++) {
        const asset_image *image = &asset->images.items[i];
        if (!image->source)
            continue;
        berth_format format = image_shape(&image->header, &(berth_image_desc){0}).format;
        if (!berth_target_takes(&asset->options.target, format))
            return fail(self->error, BERTH_ERROR_UNSUPPORTED,
                        "it was cooked for another GPU: the target lacks %s",
                        berth_format_describe(format)->name);
    }
    return true;
}

static bool add_warnings(const indexer *self) {
    for (size_t i = 0; i < self->places.warnings.count; i++)
        if (!asset_warn(self->asset, BERTH_ACCURACY_EXACT, "%s", self->places.warnings.items[i]))
            return fail_memory(self->error);
    return true;
}

static bool read_edition(indexer *self) {
    asset *asset = self->asset;
    const form_edition *edition = cooked_choose_edition(asset, &self->directory, self->error);
    bool placed = asset->options.depth == ASSET_PLACED;
    if (!edition ||
        !read_record(self, self->sections[FORM_INDEXES], edition->index, form_pass_index,
                     "its index") ||
        !locate_arrays(self, asset->arrays.items, self->places.arrays.items, asset->arrays.count) ||
        (asset->content && !read_content(self, edition)) || !check_limits(self) ||
        (placed && self->sealed && !hold_floors(self, edition)))
        return false;
    if (!placed)
        array_free(asset->host, &asset->placements);
    return add_warnings(self) && find_files(self) && add_images(self) &&
           (cooked_choose_materials(asset, &self->places, &self->arena) ||
            fail_memory(self->error));
}

static bool index_payload(indexer *self) {
    asset *asset = self->asset;
    self->arena.host = asset->host;
    self->reader = reader_open_cancellable(self->payload, self->asset->options.cancel, self->error);
    bool read = self->reader && read_preamble(self) && spooled_start(asset, self->error);
    if (read)
        spooled_keep(asset, self->data);
    read = read && read_directory(self) && read_edition(self);
    for (size_t i = 0; self->files && i < self->directory.references.count; i++)
        source_release(self->files[i].found);
    map_free(asset->host, &self->twins);
    form_places_free(asset->host, &self->places);
    form_directory_free(asset->host, &self->directory);
    arena_free(&self->arena);
    source_release(self->data);
    reader_close(self->reader);
    return read;
}

bool cooked_index(asset *asset, source *payload, source *const *looked_up, size_t looked_up_count,
                  berth_error *error) {
    return index_payload(&(indexer){asset, payload, .looked_up = looked_up,
                                    .looked_up_count = looked_up_count, .error = error});
}

static bool recognise(const uint8_t *start, size_t size, const char *name) {
    (void)name;
    return sealed_recognise(start, size) == SEALED_MODEL;
}

static bool index_file(asset *asset, berth_error *error) {
    indexer self = {asset, sealed_open(asset->source, SEALED_MODEL, NULL, error), .sealed = true,
                    .error = error};
    bool indexed = self.payload && index_payload(&self) && check_formats(&self);
    source_release(self.payload);
    return indexed;
}

static void close_file(asset *asset) {
    source_release(asset->details.tables);
    source_release(asset->details.patches);
    spooled_close(asset);
}

const importer cooked_importer = {.recognise = recognise,
                                  .index = index_file,
                                  .close = close_file,
                                  .reader_scratch_bytes = spooled_scratch_bytes,
                                  .open_arrays = spooled_open_arrays};
