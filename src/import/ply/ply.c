// The importer of PLY files.
#include "import/ply/ply.h"

#include "import/draft.h"
#include "import/file_name.h"
#include "import/number.h"
#include "import/ply/records.h"
#include "import/words.h"

static bool recognise(const uint8_t *start, size_t size, const char *name) {
    if (size >= 4 && memcmp(start, "ply", 3) == 0 && (start[3] == '\n' || start[3] == '\r'))
        return true;
    return has_extension(name, "ply") && !image_recognise(start, size);
}

static berth_material material_of(const ply_file *file) {
    berth_material material = asset_default_material();
    material.double_sided = true; // the format does not say which way faces are wound
    const ply_element *element = file->header.materials;
    if (!element) {
        material.name = file->header.textures.count ? "" : "DefaultMaterial";
        return material;
    }
    for (uint32_t c = 0; c < 3 && ply_has(element, CORNER_COLOR, 3); c++)
        material.base_color[c] = number_to_float(file->material[CORNER_COLOR + c] /
                                                 ply_full_color(element->types[CORNER_COLOR + c]));
    // An opacity of zero comes from exporters that mean the opposite.
    double opacity = file->material[PLY_OPACITY] / ply_full_color(element->types[PLY_OPACITY]);
    if (opacity > 0 && opacity < 1)
        material.base_color[3] = (float)opacity;
    if (file->material[PLY_SPECULAR_POWER] > 0)
        material.roughness = draft_roughness(number_to_float(file->material[PLY_SPECULAR_POWER]));
    return material;
}

static uint32_t add_material(asset *asset, const ply_file *file, uint32_t texture,
                             berth_error *error) {
    material_draft draft = {material_of(file)};
    if (texture < file->header.textures.count) {
        uint32_t image = draft_image(asset, asset->source, asset->source,
                                     file->header.textures.items[texture], error);
        if (image == ASSET_NONE)
            return ASSET_NONE;
        if (!array_push(asset->host, &draft.slots,
                        draft_slot_for(BERTH_ROLE_BASE_COLOR, "diffuse", image)))
            return (void)fail_memory(error), ASSET_NONE;
    }
    draft_settle_maps(&draft, "");
    return draft_finish(asset, &draft, error);
}

static bool publish(asset *asset, ply_file *file, berth_error *error) {
    uint32_t material = ASSET_NONE;
    for (uint32_t i = 0; i < file->mesh_count; i++) {
        batched_mesh *mesh = &file->meshes[i];
        if (i % PLY_TOPOLOGIES == 0)
            material = ASSET_NONE;
        if (!mesh->described.index_count)
            continue;
        if (material == ASSET_NONE)
            material = add_material(asset, file, i / PLY_TOPOLOGIES, error);
        mesh->described.material = material;
        if (material == ASSET_NONE || !batched_publish(asset, mesh, error))
            return false;
    }
    return asset->meshes.count || fail(error, BERTH_ERROR_CORRUPT, "all its faces are empty");
}

// A text file that runs out of lines may have several records on each. If it has not, the first
// error stands.
static bool scan_records(asset *asset, ply_file *file, scanner *in, berth_error *error) {
    if (ply_scan(asset, file, in))
        return true;
    if (file->header.encoding != PLY_TEXT || error->code != BERTH_ERROR_CORRUPT)
        return false;
    berth_error cause;
    scanner_resume(in, &cause);
    ply_forget_scan(asset->host, file);
    file->header.encoding = PLY_RUNNING_TEXT;
    bool ok = ply_scan(asset, file, in);
    if (ok && !words_next(in) && !in->failed)
        return true;
    if ((!ok || in->failed) && cause.code != BERTH_ERROR_CORRUPT)
        *error = cause;
    return false;
}

static bool has_positions(const ply_header *header, berth_error *error) {
    if (!header->vertices)
        return fail(error, BERTH_ERROR_UNSUPPORTED, "it has no vertices");
    return ply_has(header->vertices, CORNER_POSITION, 3) ||
           fail(error, BERTH_ERROR_UNSUPPORTED, "its vertices have no property x, y or z");
}

static bool index_file(asset *asset, berth_error *error) {
    ply_file *file = asset->importer_state = arena_alloc(&asset->arena, sizeof *file);
    if (!file)
        return fail_memory(error);
    asset->format = "ply";
    scanner in;
    bool ok = scanner_open(&in, asset->source, PLY_SCANNER_BYTES, asset->options.cancel, error) &&
              ply_read_header(asset, &in, &file->header) && has_positions(&file->header, error) &&
              scan_records(asset, file, &in, error);
    scanner_close(&in);
    return ok && publish(asset, file, error);
}

static void close_file(asset *asset) {
    ply_file *file = asset->importer_state;
    if (file) {
        ply_forget_scan(asset->host, file);
        ply_free_header(asset->host, &file->header);
    }
}

const importer ply_importer = {.recognise = recognise,
                               .index = index_file,
                               .close = close_file,
                               .reader_scratch_bytes = ply_scratch_bytes,
                               .open_arrays = ply_open_arrays};
