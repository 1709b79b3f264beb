// Decodes one mesh: reads its passages of faces, then only the blocks of entries that they use.
#include "base/arith.h"
#include "import/obj/obj.h"
#include "import/obj/used.h"
#include "import/polygons.h"

#include <string.h>

enum {
    NEAR_BYTES = 8 << 10
};

typedef struct list_part {
    bool wanted;
    uint32_t *corners; // entries of the list, and then of `values`
    uint32_t *entries; // beside `values`; here and above, they count from the mesh's least
    float *values;
    uint32_t count;
} list_part;

typedef struct decoder {
    const berth_host *host;
    const obj_file *file;
    const obj_mesh *mesh; // or a piece of one
    uint32_t end_passage;
    obj_lines lines;
    uint64_t file_bytes;
    uint32_t *face_sizes;
    uint32_t faces, corners; // read so far
    list_part lists[OBJ_LIST_COUNT];
    float *colors;
} decoder;

static uint32_t width_of(obj_list list) {
    return list == OBJ_UVS ? 2 : 3;
}

// Normals that only some corners have are of no use.
static bool wants(const obj_mesh *mesh, obj_list list) {
    return list == OBJ_NORMALS ? mesh->given[list] == mesh->corners : mesh->given[list] > 0;
}

static uint64_t span_of(const obj_mesh *mesh, obj_list list) {
    return (uint64_t)mesh->most[list] - mesh->least[list] + 1;
}

static uint64_t most_entries(const obj_mesh *mesh, obj_list list) {
    return MIN(span_of(mesh, list), mesh->corners);
}

whole_mesh obj_describe_mesh(const obj_file *file, const obj_mesh *mesh) {
    bool some_uvs = mesh->given[OBJ_UVS] && mesh->given[OBJ_UVS] < mesh->corners;
    uint64_t vertices =
        mesh->splits || some_uvs ? mesh->corners : most_entries(mesh, OBJ_POSITIONS);
    return (whole_mesh){.name = mesh->name,
                        .topology = obj_topology(mesh->kind),
                        .vertex_count = (uint32_t)vertices,
                        .index_count = (uint32_t)mesh->indices,
                        .normals = wants(mesh, OBJ_NORMALS),
                        .uv_sets = wants(mesh, OBJ_UVS),
                        .colors = file->colors,
                        .bounds = mesh->bounds};
}

static uint64_t scanner_capacity(const obj_file *file, const obj_mesh *mesh) {
    return MAX(MIN(OBJ_SCANNER_BYTES, (uint64_t)mesh->corners * 64 + 4096), file->longest_line + 2);
}

static const obj_mesh *faces_of(const asset *asset, const asset_mesh *mesh) {
    return &((const obj_file *)asset->importer_state)->meshes.items[mesh->origin];
}

static uint64_t scratch_bytes(const asset *asset, const obj_mesh *faces) {
    const obj_file *file = asset->importer_state;
    uint64_t positions = most_entries(faces, OBJ_POSITIONS);
    uint64_t bytes = scanner_bytes(asset->source, scanner_capacity(file, faces)) +
                     polygons_scratch_bytes(positions, faces->corners, faces->largest_face, true) +
                     (faces->faces + file->colors * positions * 3) * 4 + 2 * MEM_OVERHEAD;
    for (obj_list list = 0; list < OBJ_LIST_COUNT; list++)
        if (wants(faces, list))
            bytes += (faces->corners + most_entries(faces, list) * (1 + width_of(list))) * 4 +
                     obj_used_scratch_bytes(faces->corners, span_of(faces, list)) +
                     3 * MEM_OVERHEAD;
    return bytes;
}

uint64_t obj_scratch_bytes(const asset *asset, const asset_mesh *mesh) {
    return scratch_bytes(asset, faces_of(asset, mesh));
}

uint32_t obj_count_pieces(const asset *asset, const asset_mesh *mesh) {
    return (uint32_t)faces_of(asset, mesh)->marks.count + 1;
}

static obj_mark mark_at(const obj_mesh *mesh, size_t piece) {
    if (piece > mesh->marks.count)
        return (obj_mark){OBJ_ABSENT, (uint32_t)mesh->faces, (uint32_t)mesh->corners,
                          (uint32_t)mesh->indices};
    return piece ? mesh->marks.items[piece - 1] : (obj_mark){mesh->first_passage};
}

// A piece as a mesh of its own, with the attributes of the whole.
static obj_mesh piece_of(const obj_mesh *mesh, size_t number) {
    obj_mark start = mark_at(mesh, number), end = mark_at(mesh, number + 1);
    obj_mesh piece = *mesh;
    piece.first_passage = start.passage;
    piece.faces = MAX(end.faces - start.faces, 1);
    piece.corners = end.corners - start.corners;
    piece.indices = end.indices - start.indices;
    for (obj_list list = 0; list < OBJ_LIST_COUNT; list++)
        piece.given[list] = wants(mesh, list) ? piece.corners : 0;
    piece.splits |= mesh->given[OBJ_UVS] && mesh->given[OBJ_UVS] < mesh->corners;
    if (mesh->first_passage == OBJ_ABSENT) {
        piece.least[OBJ_POSITIONS] = start.corners;
        piece.most[OBJ_POSITIONS] = end.corners - 1;
        piece.largest_face = (uint32_t)piece.corners;
    }
    return piece;
}

uint64_t obj_piece_scratch_bytes(const asset *asset, const asset_mesh *mesh) {
    const obj_mesh *faces = faces_of(asset, mesh);
    uint64_t most = 0, vertex_bytes = 0;
    for (uint32_t a = 0; a + 1 < mesh->attribute_count; a++)
        vertex_bytes += asset_array_stride(asset_mesh_array(asset, mesh, a));
    for (size_t number = 0; number <= faces->marks.count; number++) {
        obj_mesh piece = piece_of(faces, number);
        uint64_t bytes =
            scratch_bytes(asset, &piece) + piece.indices * sizeof(uint32_t) +
            obj_describe_mesh(asset->importer_state, &piece).vertex_count * vertex_bytes;
        most = MAX(most, bytes);
    }
    return most;
}

static bool has_changed(decoder *work) {
    return scanner_fail(&work->lines.in, BERTH_ERROR_IO,
                        "the file has changed since it was opened");
}

// Reading stops at the limit, but what the scanner holds already may go beyond it.
static bool next_line(decoder *work, uint64_t end, obj_line *line) {
    return scanner_offset(&work->lines.in) < end && obj_next_line(&work->lines, line);
}

static void seek(decoder *work, uint64_t start, uint64_t end) {
    scanner_seek(&work->lines.in, start);
    work->lines.in.limit = end;
}

static bool add_corner(decoder *work, const uint32_t corner[OBJ_LIST_COUNT]) {
    if (work->corners == work->mesh->corners)
        return false;
    for (obj_list list = 0; list < OBJ_LIST_COUNT; list++) {
        list_part *part = &work->lists[list];
        if (!part->wanted)
            continue;
        uint32_t entry = corner[list] - work->mesh->least[list];
        part->corners[work->corners] = corner[list] == OBJ_ABSENT ? OBJ_ABSENT : entry;
        if (corner[list] != OBJ_ABSENT && entry >= span_of(work->mesh, list))
            return false;
    }
    work->corners++;
    return true;
}

static bool read_passage(decoder *work, const obj_passage *passage) {
    uint32_t seen[OBJ_LIST_COUNT];
    memcpy(seen, passage->seen, sizeof seen);
    // Where materials take turns, a read for each passage would cost more than the bytes between.
    bool more_is_near =
        passage->next != work->end_passage &&
        work->file->passages.items[passage->next].start - passage->end <= NEAR_BYTES;
    seek(work, passage->start, more_is_near ? work->file_bytes : passage->end);
    for (obj_line line; next_line(work, passage->end, &line);) {
        obj_statement statement = obj_take_statement(&line);
        if (statement < OBJ_FACE)
            seen[statement]++;
        if (statement != work->mesh->kind)
            continue;
        uint32_t first = work->corners, corner[OBJ_LIST_COUNT];
        while (obj_has_corner(&line))
            if (!obj_take_corner(&line, seen, corner) || !add_corner(work, corner))
                return has_changed(work);
        if (work->faces == work->mesh->faces)
            return has_changed(work);
        work->face_sizes[work->faces++] = work->corners - first;
    }
    return !work->lines.in.failed;
}

static bool read_faces(decoder *work) {
    const obj_mesh *mesh = work->mesh;
    if (mesh->first_passage == OBJ_ABSENT) {
        for (uint32_t point = 0; point < mesh->corners; point++)
            add_corner(work, (uint32_t[OBJ_LIST_COUNT]){mesh->least[OBJ_POSITIONS] + point});
        work->face_sizes[work->faces++] = work->corners;
    }
    for (uint32_t passage = mesh->first_passage; passage != work->end_passage;
         passage = work->file->passages.items[passage].next)
        if (!read_passage(work, &work->file->passages.items[passage]))
            return false;
    return true;
}

static void read_entry(decoder *work, obj_list list, obj_line line, size_t number) {
    float numbers[7] = {0};
    uint32_t count = obj_take_numbers(&line, numbers, COUNT_OF(numbers));
    memcpy(work->lists[list].values + number * width_of(list), numbers,
           width_of(list) * sizeof *numbers);
    if (list != OBJ_POSITIONS || !work->colors)
        return;
    const float *color = numbers + 3;
    float range = color[0] > 1 || color[1] > 1 || color[2] > 1 ? 255 : 1;
    for (int i = 0; i < 3; i++)
        work->colors[number * 3 + (size_t)i] = count < 6 ? 1 : color[i] / range;
}

// The last block to read in one go with `block`, which holds used entry `*number`. That is moved on
// to the first entry after them.
static const obj_block *end_of_stretch(const decoder *work, obj_list list, const obj_block *block,
                                       uint32_t *number) {
    const list_part *part = &work->lists[list];
    const obj_block *blocks = work->file->blocks[list].items;
    const obj_block *last = blocks + work->file->blocks[list].count - 1;
    for (; *number < part->count; ++*number) {
        uint32_t entry = work->mesh->least[list] + part->entries[*number];
        if (block == last || entry < block[1].first)
            continue;
        const obj_block *next = &blocks[obj_find_block(work->file, list, entry)];
        if (next->start - block->end > NEAR_BYTES)
            break;
        block = next;
    }
    return block;
}

static bool read_entries(decoder *work, obj_list list) {
    const list_part *part = &work->lists[list];
    const obj_block *blocks = work->file->blocks[list].items, *block = blocks, *last = blocks;
    uint32_t next = 0; // the entry on the next line of this list; there is none yet
    for (uint32_t done = 0, reached = 0; done < part->count; done++) {
        uint32_t entry = work->mesh->least[list] + part->entries[done];
        if (done == reached || (block < last && block[1].first <= entry))
            block = &blocks[obj_find_block(work->file, list, entry)];
        if (done == reached)
            last = end_of_stretch(work, list, block, &reached);
        if (!done || block->first >= next) {
            seek(work, block->start, last->end);
            next = block->first;
        }
        obj_line line = {0};
        while (next <= entry) {
            if (!next_line(work, block->end, &line))
                return has_changed(work);
            next += obj_take_statement(&line) == (obj_statement)list;
        }
        read_entry(work, list, line, done);
    }
    return true;
}

static bool allocate(decoder *work) {
    const obj_mesh *mesh = work->mesh;
    work->face_sizes = mem_alloc(work->host, mesh->faces * sizeof(uint32_t));
    bool ok = work->face_sizes;
    if (work->file->colors) {
        work->colors = mem_alloc(work->host, most_entries(mesh, OBJ_POSITIONS) * 3 * sizeof(float));
        ok = ok && work->colors;
    }
    for (obj_list list = 0; list < OBJ_LIST_COUNT; list++) {
        if (!wants(mesh, list))
            continue;
        list_part *part = &work->lists[list];
        *part = (list_part){
            true, mem_alloc(work->host, mesh->corners * sizeof(uint32_t)),
            mem_alloc(work->host, most_entries(mesh, list) * sizeof(uint32_t)),
            mem_alloc(work->host, most_entries(mesh, list) * width_of(list) * sizeof(float))};
        ok = ok && part->corners && part->entries && part->values;
    }
    return ok;
}

static bool build(const decoder *work, decoded_mesh *out, berth_error *error) {
    const list_part *positions = &work->lists[OBJ_POSITIONS];
    polygons mesh = {
        .topology = obj_topology(work->mesh->kind),
        .face_sizes = work->face_sizes,
        .corner_points = positions->corners,
        .face_count = work->faces,
        .corner_count = work->corners,
        .channels = {{BERTH_SEMANTIC_POSITION, RATE_POINT, positions->values, positions->count, 3}},
        .channel_count = 1,
        .weld = true};
    for (obj_list list = OBJ_NORMALS; list != OBJ_POSITIONS; list--) {
        const list_part *part = &work->lists[list];
        if (part->wanted)
            mesh.channels[mesh.channel_count++] =
                (polygon_channel){list == OBJ_UVS ? BERTH_SEMANTIC_TEXCOORD : BERTH_SEMANTIC_NORMAL,
                                  RATE_CORNER,
                                  part->values,
                                  part->count,
                                  width_of(list),
                                  part->corners,
                                  work->corners};
    }
    if (work->colors)
        mesh.channels[mesh.channel_count++] =
            (polygon_channel){BERTH_SEMANTIC_COLOR, RATE_POINT, work->colors, positions->count, 3};
    return polygons_decode(work->host, &mesh,
                           obj_describe_mesh(work->file, work->mesh).vertex_count, out, error);
}

static bool decode(const asset *asset, const obj_mesh *faces, uint32_t end_passage,
                   decoded_mesh *out, berth_error *error) {
    const obj_file *file = asset->importer_state;
    decoder work = {asset->host,
                    file,
                    faces,
                    end_passage,
                    {.line_end = file->line_end},
                    source_size(asset->source)};
    bool ok = scanner_open(&work.lines.in, asset->source, scanner_capacity(file, work.mesh),
                           out->cancel, error) &&
              (allocate(&work) || fail_memory(error)) && read_faces(&work);
    for (obj_list list = 0; ok && list < OBJ_LIST_COUNT; list++) {
        list_part *part = &work.lists[list];
        if (part->wanted)
            ok = (obj_list_used(work.host, part->corners, work.corners, span_of(faces, list),
                                part->entries, &part->count) ||
                  fail_memory(error)) &&
                 read_entries(&work, list);
    }
    ok = ok && build(&work, out, error);
    scanner_close(&work.lines.in);
    mem_free(work.host, work.face_sizes);
    mem_free(work.host, work.colors);
    for (obj_list list = 0; list < OBJ_LIST_COUNT; list++) {
        mem_free(work.host, work.lists[list].corners);
        mem_free(work.host, work.lists[list].entries);
        mem_free(work.host, work.lists[list].values);
    }
    return ok;
}

bool obj_decode(const asset *asset, const asset_mesh *mesh, decoded_mesh *out, berth_error *error) {
    return decode(asset, faces_of(asset, mesh), OBJ_ABSENT, out, error);
}

bool obj_decode_piece(const asset *asset, const asset_mesh *mesh, uint32_t piece, decoded_mesh *out,
                      berth_error *error) {
    obj_mesh faces = piece_of(faces_of(asset, mesh), piece);
    return decode(asset, &faces, mark_at(faces_of(asset, mesh), piece + 1).passage, out, error);
}
