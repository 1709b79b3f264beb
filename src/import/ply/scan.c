// The pass over a PLY file's records that finds its meshes.
#include "base/space.h"
#include "import/ply/faces.h"
#include "import/ply/records.h"

typedef struct scan {
    asset *asset;
    ply_file *file;
    scanner *in;
    berth_box bounds; // of all the vertices
    ply_faces faces;
    ply_vertices vertices;
    soup soup;
} scan;

static bool create_meshes(const berth_host *host, ply_file *file, berth_error *error) {
    static const berth_topology topologies[PLY_TOPOLOGIES] = {
        BERTH_TOPOLOGY_POINTS, BERTH_TOPOLOGY_LINES, BERTH_TOPOLOGY_TRIANGLES};
    const ply_header *header = &file->header;
    bool vary = ply_faces_vary(header);
    uint32_t count = PLY_TOPOLOGIES * (vary ? MAX((uint32_t)header->textures.count, 1) : 1);
    file->meshes = mem_zalloc(host, count * sizeof *file->meshes);
    if (!file->meshes)
        return fail_memory(error);
    for (; file->mesh_count < count; file->mesh_count++)
        file->meshes[file->mesh_count].described = (whole_mesh){
            .topology = topologies[file->mesh_count % PLY_TOPOLOGIES],
            .normals = ply_has(header->vertices, CORNER_NORMAL, 3),
            .uv_sets = ply_has(header->vertices, CORNER_UV, 2) ||
                       (vary && header->faces->types[PLY_CORNER_UVS]),
            .colors = ply_has(header->vertices, CORNER_COLOR, 3) || ply_has_face_colors(header),
            .origin = file->mesh_count,
            .bounds = BOX_EMPTY};
    if (!vary)
        file->unwelded = &file->meshes[header->faces ? PLY_TOPOLOGIES - 1 : 0];
    return true;
}

// Refuses a count that the rest of the file cannot hold, before anything is made for it.
static bool can_hold(scanner *in, const ply_header *header, const ply_element *element) {
    uint64_t least = ply_is_text(header) ? element->property_count : element->least_bytes;
    return element->count * least <= sat_sub(in->limit, scanner_offset(in)) ||
           scanner_fail(in, BERTH_ERROR_CORRUPT,
                        "truncated: it has fewer than the %u records that its header lists",
                        element->count);
}

static bool skip_records(scanner *in, const ply_header *header, const ply_element *element,
                         uint32_t count) {
    double values[PLY_SCALAR_FIELDS];
    if (ply_is_fixed(header, element))
        scanner_seek(in, scanner_offset(in) + (uint64_t)count * element->least_bytes);
    else if (element->property_count)
        while (count && ply_read_record(in, header, element, values))
            count--;
    return !in->failed;
}

static bool has_real_colors(const ply_element *vertices) {
    return vertices->types[CORNER_COLOR] >= PLY_F32;
}

// Some exporters write colours from 0 to 255 as real numbers. No other colour is this bright.
#define BRIGHTEST_REAL_COLOR 2

static bool scan_vertices(scan *self) {
    ply_file *file = self->file;
    const ply_element *element = file->header.vertices;
    scanner *in = self->in;
    file->vertices_start = scanner_offset(in);
    for (uint32_t c = 0; c < 4; c++)
        file->full_color[c] = (float)ply_full_color(element->types[CORNER_COLOR + c]);
    uint64_t blocks = div_up(element->count, PLY_BLOCK_VERTICES);
    if (!ply_is_fixed(&file->header, element)) {
        file->block_starts = mem_alloc(in->host, (blocks + 1) * sizeof *file->block_starts);
        if (!file->block_starts)
            return fail_memory(in->error);
        file->block_starts[0] = file->vertices_start;
    } else if (self->asset->options.depth == ASSET_COSTED) {
        return skip_records(in, &file->header, element, element->count);
    }

    uint32_t width = has_real_colors(element) ? CORNER_FLOATS : CORNER_NORMAL;
    float values[PLY_BLOCK_VERTICES * CORNER_FLOATS], brightest[2] = {0}; // colour, and alpha
    for (uint64_t block = 0; block < blocks; block++) {
        uint32_t count =
            (uint32_t)MIN(element->count - block * PLY_BLOCK_VERTICES, PLY_BLOCK_VERTICES);
        if (!ply_decode_vertices(in, file, 0, width, count, values))
            return false;
        if (file->block_starts)
            file->block_starts[block + 1] = scanner_offset(in);
        for (const float *at = values; at < values + (size_t)count * width; at += width) {
            box_add_point(&self->bounds, at);
            for (uint32_t c = 0; CORNER_COLOR + c < width; c++)
                brightest[c / 3] = MAX(brightest[c / 3], at[CORNER_COLOR + c]);
        }
    }
    for (uint32_t c = 0; c < 4; c++)
        if (brightest[c / 3] > BRIGHTEST_REAL_COLOR)
            file->full_color[c] = UINT8_MAX;
    return true;
}

static bool weld_batch(scan *self, batched_mesh *mesh, uint64_t origin) {
    const berth_host *host = self->asset->host;
    berth_error *error = self->in->error;
    if (!self->soup.sizes &&
        (!scanner_open(&self->vertices.in, self->asset->source, PLY_SCANNER_BYTES,
                       self->asset->options.cancel, error) ||
         !soup_create(host, &self->soup, &mesh->described, self->faces.capacity, error)))
        return false;
    soup_empty(&self->soup);
    return ply_gather(&self->faces, mesh->described.origin, &self->vertices, &self->soup) &&
           batched_add_soup(host, mesh, origin, &self->soup, error);
}

// Gives the batch to each mesh that has faces in it.
static bool count_batch(scan *self, uint64_t origin) {
    ply_file *file = self->file;
    const ply_faces *faces = &self->faces;
    uint32_t indices = 0, largest = file->largest_face;
    for (uint32_t face = 0; face < faces->face_count; face++) {
        batched_mesh *mesh = &file->meshes[ply_mesh_of(faces, face)];
        size_t count = mesh->batches.count;
        largest = MAX(largest, faces->sizes[face]);
        if (mesh == file->unwelded)
            indices += (faces->sizes[face] - 2) * 3;
        else if ((!count || mesh->batches.items[count - 1].origin != origin) &&
                 !weld_batch(self, mesh, origin))
            return false;
    }
    file->largest_face = largest;
    file->most_corners = MAX(file->most_corners, faces->corner_count);
    return batched_add(self->asset->host, &file->meshes[PLY_TOPOLOGIES - 1], origin, 0, indices,
                       self->in->error);
}

static bool scan_faces(scan *self) {
    ply_file *file = self->file;
    scanner *in = self->in;
    // A byte of a strip gives three corners.
    uint64_t corners = MIN(sat_mul(in->limit, 3), BATCH_CORNERS + LARGEST_BATCHED_FACE);
    if (!ply_create_faces(in->host, &file->header, (uint32_t)corners, &self->faces, in->error))
        return false;
    for (ply_place place = {scanner_offset(in)}; ply_has_more_faces(&file->header, &place);) {
        if (!array_push(in->host, &file->places, place))
            return fail_memory(in->error);
        if (!ply_read_faces(in, &file->header, &place, &self->faces) ||
            !count_batch(self, file->places.count - 1))
            return false;
    }
    return true;
}

// If the file is as long as triangles would make it, they are taken to be triangles.
static bool header_counts_faces(const scan *self) {
    const ply_header *header = &self->file->header;
    return self->asset->options.depth == ASSET_COSTED && !ply_is_text(header) &&
           self->file->unwelded && header->faces->count <= UINT32_MAX / 3 &&
           ply_uniform_bytes(header, 3) == self->in->limit - header->bytes;
}

static bool scan_element(scan *self, const ply_element *element, uint64_t *early_faces) {
    ply_file *file = self->file;
    const ply_header *header = &file->header;
    scanner *in = self->in;
    if (!can_hold(in, header, element))
        return false;
    if (element == header->vertices)
        return scan_vertices(self);
    if (element == header->materials)
        return ply_read_record(in, header, element, file->material) &&
               skip_records(in, header, element, element->count - 1);
    if (element == header->faces && header_counts_faces(self)) {
        file->meshes[PLY_TOPOLOGIES - 1].described.index_count = element->count * 3;
        uint64_t record = element->least_bytes + 3 * ply_type_bytes(element->types[PLY_INDICES]);
        scanner_seek(in, scanner_offset(in) + element->count * record);
        return true;
    }
    if (element == header->faces && element > header->vertices)
        return scan_faces(self);
    if (element == header->faces)
        *early_faces = scanner_offset(in);
    return skip_records(in, header, element, element->count);
}

// Elements after the last that is used are not read.
static bool scan_elements(scan *self) {
    const ply_header *header = &self->file->header;
    uint64_t early_faces = 0; // that come before their vertices
    uint32_t left = 1U + !!header->faces + !!header->materials;
    scanner_seek(self->in, header->bytes);
    for (const ply_element *element = header->elements.items; left; element++) {
        if (!scan_element(self, element, &early_faces))
            return false;
        left -=
            element == header->vertices || element == header->faces || element == header->materials;
    }
    if (early_faces)
        scanner_seek(self->in, early_faces);
    return !early_faces || scan_faces(self);
}

bool ply_scan(asset *asset, ply_file *file, scanner *in) {
    scan self = {asset, file, in, BOX_EMPTY, .vertices.file = file};
    bool ok = create_meshes(asset->host, file, in->error) && scan_elements(&self);
    if (ok && file->unwelded) {
        whole_mesh *mesh = &file->meshes[file->unwelded - file->meshes].described;
        mesh->vertex_count = file->header.vertices->count;
        mesh->bounds = self.bounds;
        if (!file->header.faces)
            mesh->index_count = mesh->vertex_count;
    }
    mem_free(asset->host, self.faces.sizes);
    ply_close_vertices(asset->host, &self.vertices);
    soup_destroy(asset->host, &self.soup);
    return ok;
}

void ply_forget_scan(const berth_host *host, ply_file *file) {
    for (uint32_t i = 0; i < file->mesh_count; i++)
        array_free(host, &file->meshes[i].batches);
    mem_free(host, file->meshes);
    mem_free(host, file->block_starts);
    array_free(host, &file->places);
    *file = (ply_file){file->header};
}
