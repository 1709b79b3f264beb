// The importer of STL files.
#include "import/stl/stl.h"

#include "base/arith.h"
#include "base/space.h"
#include "import/file_name.h"

#include <string.h>

// A binary file has no signature, so it goes by its name.
static bool recognise(const uint8_t *start, size_t size, const char *name) {
    char text[IMPORTER_SNIFF_BYTES + 1] = {0};
    memcpy(text, start, MIN(size, IMPORTER_SNIFF_BYTES));
    return has_extension(name, "stl") ||
           (strncmp(text, "solid", strlen("solid")) == 0 && strstr(text, "facet normal"));
}

batched_mesh *stl_add_mesh(asset *asset, stl_file *file, berth_error *error) {
    size_t count = file->meshes.count;
    if (count > asset->host->limits.objects)
        return (void)fail(error, BERTH_ERROR_LIMIT, "more than %u meshes",
                          asset->host->limits.objects),
               NULL;
    batched_mesh mesh = {{.normals = true, .origin = (uint32_t)count, .bounds = BOX_EMPTY}};
    if (!array_push(asset->host, &file->meshes, mesh))
        return (void)fail_memory(error), NULL;
    return &file->meshes.items[count];
}

static bool publish(asset *asset, const stl_file *file, berth_error *error) {
    if (!file->meshes.count || !file->meshes.items[0].described.index_count)
        return fail(error, BERTH_ERROR_UNSUPPORTED, "it has no facets");
    berth_material material = asset_default_material();
    material.name = "DefaultMaterial";
    material.double_sided = true;
    if (file->coloring == STL_MAGICS && !file->meshes.items[0].described.colors)
        memcpy(material.base_color, file->color, sizeof file->color);
    bool ok = asset_add_material(asset, &material, error) != ASSET_NONE;
    for (size_t i = 0; ok && i < file->meshes.count; i++)
        ok = batched_publish(asset, &file->meshes.items[i], error);
    return ok;
}

static bool index_file(asset *asset, berth_error *error) {
    stl_file *file = asset->importer_state = arena_alloc(&asset->arena, sizeof *file);
    if (!file)
        return fail_memory(error);
    asset->format = "stl";
    scanner in;
    bool ok = scanner_open(&in, asset->source, STL_SCANNER_BYTES, asset->options.cancel, error) &&
              (scanner_hold(&in, 1) || !in.failed) &&
              (stl_is_binary(&in) ? stl_scan_binary : stl_scan_text)(asset, file, &in);
    scanner_close(&in);
    return ok && publish(asset, file, error);
}

static void close_file(asset *asset) {
    stl_file *file = asset->importer_state;
    if (!file)
        return;
    for (size_t i = 0; i < file->meshes.count; i++)
        array_free(asset->host, &file->meshes.items[i].batches);
    array_free(asset->host, &file->meshes);
}

typedef struct stl_reader {
    array_reader base;
    const asset *asset;
    scanner in;
    batch_reader batches;
} stl_reader;

static uint64_t reader_scratch_bytes(const asset *asset, uint32_t buffer) {
    const stl_file *file = asset->importer_state;
    return sizeof(stl_reader) + MEM_OVERHEAD + scanner_bytes(asset->source, STL_SCANNER_BYTES) +
           batch_reader_bytes(&file->meshes.items[batched_origin(asset, buffer)]);
}

static bool gather(void *user, const batched_mesh *mesh, uint64_t origin, soup *soup,
                   berth_error *error) {
    (void)mesh, (void)error;
    stl_reader *self = user;
    const stl_file *file = self->asset->importer_state;
    scanner_seek(&self->in, origin);
    return file->form == STL_TEXT ? stl_gather_text(&self->in, soup)
                                  : stl_gather_binary(file, &self->in, soup);
}

static bool read_array(array_reader *base, const asset_array *array, uint32_t first, uint32_t count,
                       void *out, berth_error *error) {
    stl_reader *self = (stl_reader *)base;
    const stl_file *file = self->asset->importer_state;
    scanner_resume(&self->in, error);
    if (file->form == STL_BINARY_UNWELDED)
        return stl_read_unwelded(file, &self->in, array, first, count, out);
    const batched_mesh *mesh = &file->meshes.items[batched_origin(self->asset, array->buffer)];
    return batch_read(&self->batches, mesh, array, first, count, out, error);
}

static void destroy_reader(array_reader *base) {
    stl_reader *self = (stl_reader *)base;
    batch_reader_close(&self->batches);
    scanner_close(&self->in);
    mem_free(self->asset->host, self);
}

static array_reader *open_arrays(const asset *asset, berth_error *error) {
    stl_reader *self = mem_alloc(asset->host, sizeof *self);
    if (!self)
        return (void)fail_memory(error), NULL;
    *self =
        (stl_reader){{read_array, destroy_reader}, asset, .batches = {asset->host, gather, self}};
    if (scanner_open(&self->in, asset->source, STL_SCANNER_BYTES, NULL, error))
        return &self->base;
    destroy_reader(&self->base);
    return NULL;
}

const importer stl_importer = {.recognise = recognise,
                               .index = index_file,
                               .close = close_file,
                               .reader_scratch_bytes = reader_scratch_bytes,
                               .open_arrays = open_arrays};
