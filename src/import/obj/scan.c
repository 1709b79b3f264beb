// The one pass over an OBJ file.
#include "base/arith.h"
#include "base/space.h"
#include "import/obj/obj.h"
#include "import/polygons.h"

#include <stdio.h>
#include <string.h>

enum {
    BLOCK_ENTRIES = 256,
    BLOCK_BYTES = 64 << 10,
    WORDS_WITH_COLOR = 6,
    ENTRIES_SEARCHED = 256, // of each list, for a comma to warn of
};

typedef struct scan {
    asset *asset;
    obj_file *file;
    obj_lines lines;
    bool placed;
    obj_name object, group, material;
    map mesh_numbers, libraries;
    // The mesh of each kind of face under the current names, from 1, once there is one.
    uint32_t current[OBJ_OTHER];
    uint32_t renames, block_renames; // how often the names had changed, now and at the last block
    ARRAY(berth_box) block_bounds;   // of the positions
    size_t recent_block;
} scan;

static bool fail_line(scan *pass, const char *cause) {
    return scanner_fail(&pass->lines.in, BERTH_ERROR_CORRUPT, "line %llu: %s",
                        (unsigned long long)pass->lines.number, cause);
}

static bool out_of_memory(scan *pass) {
    return scanner_fail(&pass->lines.in, BERTH_ERROR_MEMORY, "out of memory");
}

static uint32_t count_words(obj_line line) {
    uint32_t words = 0;
    for (const char *at = line.at; at < line.end && *at != '#'; at++)
        words += obj_is_blank(at[-1]) && !obj_is_blank(*at) && *at != '\\';
    return words;
}

static bool has_decimal_comma(obj_line line) {
    for (const char *at = line.at; at < line.end && *at != '#'; at++)
        if (*at == ',' && is_digit(at[1]))
            return true;
    return false;
}

// Blocks of positions also end where the names change, so that their bounds fit the meshes.
static bool locate_entry(scan *pass, obj_list list, obj_line line) {
    obj_file *file = pass->file;
    const berth_host *host = pass->asset->host;
    size_t count = file->blocks[list].count;
    obj_block *block = count ? &file->blocks[list].items[count - 1] : NULL;
    bool positions = list == OBJ_POSITIONS;
    if (!block || file->lengths[list] - block->first == BLOCK_ENTRIES ||
        pass->lines.offset - block->start > BLOCK_BYTES ||
        (positions && pass->renames != pass->block_renames)) {
        if (!array_push(host, &file->blocks[list],
                        (obj_block){pass->lines.offset, 0, file->lengths[list]}) ||
            (positions && !array_push(host, &pass->block_bounds, BOX_EMPTY)))
            return out_of_memory(pass);
        block = &file->blocks[list].items[count];
    }
    block->end = scanner_offset(&pass->lines.in);
    if (!positions)
        return true;
    pass->block_renames = pass->renames;
    float point[3];
    if (obj_take_numbers(&line, point, 3) < 3)
        return fail_line(pass, "a vertex needs three numbers, such as 1.5, with spaces between");
    box_add_point(&pass->block_bounds.items[pass->block_bounds.count - 1], point);
    return true;
}

static bool add_entry(scan *pass, obj_list list, obj_line line) {
    obj_file *file = pass->file;
    if (file->lengths[list] == OBJ_ABSENT - 1)
        return scanner_fail(&pass->lines.in, BERTH_ERROR_LIMIT, "it has more than 2^32 vertices");
    if (list == OBJ_POSITIONS && !file->colors)
        file->colors = count_words(line) >= WORDS_WITH_COLOR;
    if (file->lengths[list] < ENTRIES_SEARCHED && has_decimal_comma(line) &&
        !asset_warn(pass->asset, BERTH_ACCURACY_EXACT, "its commas are taken for decimal points"))
        return out_of_memory(pass);
    if (pass->placed && !locate_entry(pass, list, line))
        return false;
    file->lengths[list]++;
    return true;
}

static const char *keep_name(scan *pass, const char *name) {
    return arena_text(&pass->asset->arena, name, strlen(name));
}

static bool add_mesh(scan *pass, obj_statement kind) {
    obj_file *file = pass->file;
    const berth_host *host = pass->asset->host;
    if (file->meshes.count >= host->limits.objects)
        return scanner_fail(&pass->lines.in, BERTH_ERROR_LIMIT, "it has more than %u meshes",
                            host->limits.objects);
    const char *name = pass->material.text;
    map_value *material = map_insert(host, &file->material_numbers, name, strlen(name));
    if (material && !material->number && (name = keep_name(pass, name)) != NULL &&
        array_push(host, &file->materials, (obj_material){name, ASSET_NONE}))
        material->number = file->materials.count;
    const char *label = *pass->group.text    ? pass->group.text
                        : *pass->object.text ? pass->object.text
                                             : pass->material.text;
    obj_mesh mesh = {.name = keep_name(pass, label),
                     .kind = kind,
                     .material = material ? (uint32_t)material->number - 1 : ASSET_NONE,
                     .first_passage = OBJ_ABSENT,
                     .least = {OBJ_ABSENT, OBJ_ABSENT, OBJ_ABSENT},
                     .bounds = BOX_EMPTY};
    return (mesh.name && mesh.material != ASSET_NONE && array_push(host, &file->meshes, mesh)) ||
           out_of_memory(pass);
}

// Finds or adds the mesh for the current names, and starts a passage of it.
static bool choose_mesh(scan *pass, obj_statement kind) {
    obj_file *file = pass->file;
    char key[3 * sizeof(obj_name) + 2];
    int length = snprintf(key, sizeof key, "%c%s\n%s\n%s", (char)kind, pass->object.text,
                          pass->group.text, pass->material.text);
    map_value *number = map_insert(pass->asset->host, &pass->mesh_numbers, key, (size_t)length);
    if (!number || (!number->number && !add_mesh(pass, kind)))
        return out_of_memory(pass);
    number->number = OR_DEFAULT(number->number, file->meshes.count);
    pass->current[kind] = (uint32_t)number->number;
    if (!pass->placed)
        return true;

    obj_passage passage = {.start = pass->lines.offset, .next = OBJ_ABSENT};
    memcpy(passage.seen, file->lengths, sizeof passage.seen);
    if (file->passages.count == OBJ_ABSENT ||
        !array_push(pass->asset->host, &file->passages, passage))
        return out_of_memory(pass);
    obj_mesh *mesh = &file->meshes.items[number->number - 1];
    uint32_t added = (uint32_t)file->passages.count - 1;
    *(mesh->first_passage == OBJ_ABSENT ? &mesh->first_passage
                                        : &file->passages.items[mesh->last_passage].next) = added;
    mesh->last_passage = added;
    return true;
}

size_t obj_find_block(const obj_file *file, obj_list list, uint32_t entry) {
    size_t low = 0;
    for (size_t count = file->blocks[list].count; count > 1; count -= count / 2)
        low += file->blocks[list].items[low + count / 2].first <= entry ? count / 2 : 0;
    return low;
}

// A face that comes before its vertices gets its bounds at the end.
static void add_bounds(scan *pass, obj_mesh *mesh, uint32_t position) {
    const obj_file *file = pass->file;
    if (position >= file->lengths[OBJ_POSITIONS]) {
        mesh->looks_ahead = true;
        return;
    }
    const obj_block *recent = &file->blocks[OBJ_POSITIONS].items[pass->recent_block];
    if (position < recent->first ||
        (pass->recent_block + 1 < pass->block_bounds.count && position >= recent[1].first))
        pass->recent_block = obj_find_block(file, OBJ_POSITIONS, position);
    box_add_box(&mesh->bounds, &pass->block_bounds.items[pass->recent_block]);
}

// Starts a new passage and a new piece, if the mesh's last piece is full.
static bool mark_piece(scan *pass, obj_mesh *mesh) {
    uint32_t start = mesh->marks.count ? mesh->marks.items[mesh->marks.count - 1].corners : 0;
    if (mesh->corners - start < OBJ_PIECE_CORNERS)
        return true;
    if (!choose_mesh(pass, mesh->kind))
        return false;
    obj_mark mark = {mesh->last_passage, (uint32_t)mesh->faces, (uint32_t)mesh->corners,
                     (uint32_t)mesh->indices};
    return array_push(pass->asset->host, &mesh->marks, mark) || out_of_memory(pass);
}

static bool add_face(scan *pass, obj_statement kind, obj_line line) {
    obj_file *file = pass->file;
    if (!pass->current[kind] && !choose_mesh(pass, kind))
        return false;
    obj_mesh *mesh = &file->meshes.items[pass->current[kind] - 1];
    if (pass->placed && !mark_piece(pass, mesh))
        return false;
    uint64_t size = 0;
    for (; obj_has_corner(&line); size++) {
        uint32_t corner[OBJ_LIST_COUNT];
        if (!obj_take_corner(&line, file->lengths, corner))
            return fail_line(
                pass,
                "a corner is not of the form 1, 1/2, 1//3 or 1/2/3, or names a vertex before the first");
        for (obj_list list = 0; list < OBJ_LIST_COUNT; list++) {
            if (corner[list] == OBJ_ABSENT)
                continue;
            mesh->given[list]++;
            mesh->least[list] = MIN(mesh->least[list], corner[list]);
            mesh->most[list] = MAX(mesh->most[list], corner[list]);
            mesh->splits |= corner[list] != corner[OBJ_POSITIONS];
        }
        if (pass->placed)
            add_bounds(pass, mesh, corner[OBJ_POSITIONS]);
    }
    mesh->faces++;
    mesh->corners += size;
    mesh->indices += polygon_index_count(obj_topology(kind), size);
    mesh->largest_face = (uint32_t)MAX(mesh->largest_face, size);
    if (MAX(MAX(mesh->faces, mesh->corners), mesh->indices) > UINT32_MAX)
        return scanner_fail(&pass->lines.in, BERTH_ERROR_LIMIT,
                            "a mesh has more than 2^32 indices");
    if (pass->placed)
        file->passages.items[mesh->last_passage].end = scanner_offset(&pass->lines.in);
    return true;
}

static bool add_library(scan *pass, obj_line line) {
    obj_name name;
    obj_take_path(&line, &name);
    const berth_host *host = pass->asset->host;
    map_value *seen = map_insert(host, &pass->libraries, name.text, strlen(name.text));
    if (seen && (seen->number++ || !*name.text))
        return true;
    const char *kept = seen ? keep_name(pass, name.text) : NULL;
    return (kept && array_push(host, &pass->file->libraries, kept)) || out_of_memory(pass);
}

static bool read_other(scan *pass, obj_line line) {
    obj_line word = obj_take_word(&line);
    obj_name *name = obj_word_is(word, "usemtl") ? &pass->material
                     : obj_word_is(word, "g")    ? &pass->group
                     : obj_word_is(word, "o")    ? &pass->object
                                                 : NULL;
    if (name) {
        obj_take_name(&line, name);
        if (name == &pass->object)
            pass->group.text[0] = 0;
        memset(pass->current, 0, sizeof pass->current);
        pass->renames++;
    } else if (obj_word_is(word, "curv") || obj_word_is(word, "surf")) {
        return asset_warn(pass->asset, BERTH_ACCURACY_EXACT,
                          "free-form curves and surfaces are neither loaded nor costed") ||
               out_of_memory(pass);
    }
    return !obj_word_is(word, "mtllib") || add_library(pass, line);
}

static bool finish(scan *pass) {
    static const char *const entries[] = {"vertex", "texture coordinate", "normal"};
    obj_file *file = pass->file;
    uint32_t positions = file->lengths[OBJ_POSITIONS];
    if (!positions)
        return scanner_fail(&pass->lines.in, BERTH_ERROR_CORRUPT, "it has no vertices");
    if (!file->meshes.count) { // a cloud of points, which is a mesh without passages
        if (!add_mesh(pass, OBJ_POINTS))
            return false;
        obj_mesh *cloud = &file->meshes.items[0];
        cloud->faces = 1;
        cloud->corners = cloud->indices = cloud->given[OBJ_POSITIONS] = positions;
        cloud->largest_face = positions;
        cloud->least[OBJ_POSITIONS] = 0;
        cloud->most[OBJ_POSITIONS] = positions - 1;
        cloud->looks_ahead = true;
        for (uint64_t at = OBJ_PIECE_CORNERS; pass->placed && at < positions;
             at += OBJ_PIECE_CORNERS) {
            obj_mark mark = {OBJ_ABSENT, 0, (uint32_t)at, (uint32_t)at};
            if (!array_push(pass->asset->host, &cloud->marks, mark))
                return out_of_memory(pass);
        }
    }
    berth_box all = BOX_EMPTY;
    for (size_t i = 0; i < pass->block_bounds.count; i++)
        box_add_box(&all, &pass->block_bounds.items[i]);
    for (size_t i = 0; i < file->meshes.count; i++) {
        obj_mesh *mesh = &file->meshes.items[i];
        if (mesh->looks_ahead)
            mesh->bounds = all;
        for (obj_list list = 0; list < OBJ_LIST_COUNT; list++) {
            // Exporters that write no normals or coordinates often index them all the same.
            if (!file->lengths[list])
                mesh->given[list] = 0;
            if (mesh->given[list] && mesh->most[list] >= file->lengths[list])
                return scanner_fail(&pass->lines.in, BERTH_ERROR_CORRUPT,
                                    "a face uses %s %u, but the last is %u", entries[list],
                                    mesh->most[list] + 1, file->lengths[list]);
        }
    }
    return true;
}

bool obj_scan(asset *asset, obj_file *file, berth_error *error) {
    scan pass = {.asset = asset, .file = file, .placed = asset->options.depth == ASSET_PLACED};
    bool ok = obj_open_lines(&pass.lines, asset->source, asset->options.cancel, error);
    for (obj_line line; ok && obj_next_line(&pass.lines, &line);) {
        obj_statement statement = obj_take_statement(&line);
        ok = statement == OBJ_OTHER  ? read_other(&pass, line)
             : statement >= OBJ_FACE ? add_face(&pass, statement, line)
                                     : add_entry(&pass, (obj_list)statement, line);
    }
    ok = ok && !pass.lines.in.failed && finish(&pass);
    file->line_end = pass.lines.line_end;
    file->longest_line = pass.lines.longest;
    scanner_close(&pass.lines.in);
    map_free(asset->host, &pass.mesh_numbers);
    map_free(asset->host, &pass.libraries);
    array_free(asset->host, &pass.block_bounds);
    return ok;
}
