// Material libraries. Only the materials that faces use are kept.
#include "base/arith.h"
#include "import/draft.h"
#include "import/obj/obj.h"

#include <math.h>
#include <string.h>

typedef struct library {
    asset *asset;
    obj_file *file;
    source *source;
    berth_error *error;
    obj_material *current; // NULL while a material that no face uses is read
    material_draft draft;
    bool has_dissolve, has_roughness;
} library;

static const struct {
    const char *keyword;
    berth_role role;
    bool color;
} maps[] = {
    {"map_kd", BERTH_ROLE_BASE_COLOR, true},
    {"map_ke", BERTH_ROLE_EMISSIVE, true},
    {"norm", BERTH_ROLE_NORMAL},
    {"map_kn", BERTH_ROLE_NORMAL},
    {"map_ka", BERTH_ROLE_OTHER, true},
    {"map_ks", BERTH_ROLE_OTHER, true},
    {"refl", BERTH_ROLE_OTHER, true},
    {"map_refl", BERTH_ROLE_OTHER, true},
    {"map_ns", BERTH_ROLE_OTHER},
    {"map_d", BERTH_ROLE_OTHER},
    {"map_tr", BERTH_ROLE_OTHER},
    {"bump", BERTH_ROLE_OTHER},
    {"map_bump", BERTH_ROLE_OTHER},
    {"disp", BERTH_ROLE_OTHER},
    {"map_disp", BERTH_ROLE_OTHER},
    {"decal", BERTH_ROLE_OTHER},
    {"map_pr", BERTH_ROLE_OTHER},
    {"map_pm", BERTH_ROLE_OTHER},
    {"map_ps", BERTH_ROLE_OTHER, true},
    {"map_ao", BERTH_ROLE_OCCLUSION},
    {"map_rma", BERTH_ROLE_OTHER},
    {"map_orm", BERTH_ROLE_METALLIC_ROUGHNESS},
};

// The format has no notion of a back face.
static material_draft default_draft(const obj_material *material) {
    material_draft draft = {asset_default_material()};
    draft.material.name = material->name;
    draft.material.double_sided = true;
    return draft;
}

static bool finish_material(library *reading) {
    if (!reading->current)
        return true;
    material_draft *draft = &reading->draft;
    draft_settle_maps(draft, "map_d");
    obj_material *finished = reading->current;
    reading->current = NULL;
    finished->added = draft_finish(reading->asset, draft, reading->error);
    return finished->added != ASSET_NONE;
}

static bool start_material(library *reading, obj_line line) {
    if (!finish_material(reading))
        return false;
    obj_name name;
    obj_take_name(&line, &name);
    const map_value *number =
        map_find(&reading->file->material_numbers, name.text, strlen(name.text));
    obj_material *material = number ? &reading->file->materials.items[number->number - 1] : NULL;
    if (material && material->added == ASSET_NONE) {
        reading->current = material;
        reading->draft = default_draft(material);
        reading->has_dissolve = reading->has_roughness = false;
    }
    return true;
}

// Takes the options before a map's file name.
static void take_options(obj_line *line, berth_binding *binding) {
    static const char *const with_one_word[] = {"-blendu",  "-blendv", "-cc",
                                                "-imfchan", "-type",   "-bm",
                                                "-boost",   "-texres", "-colorspace"};
    float offset[3] = {0}, scale[3] = {1, 1, 1}, unused[3];
    for (bool known = true; known;) {
        obj_line rest = *line, option = obj_take_word(&rest);
        if (obj_word_is(option, "-o") || obj_word_is(option, "-s")) {
            obj_take_numbers(&rest, obj_word_is(option, "-o") ? offset : scale, 3);
        } else if (obj_word_is(option, "-t") || obj_word_is(option, "-mm")) {
            obj_take_numbers(&rest, unused, 3);
        } else if (obj_word_is(option, "-clamp")) {
            if (obj_word_is(obj_take_word(&rest), "on"))
                binding->wrap_u = binding->wrap_v = BERTH_WRAP_CLAMP;
        } else {
            known = false;
            for (size_t i = 0; i < COUNT_OF(with_one_word); i++)
                known |= obj_word_is(option, with_one_word[i]);
            obj_take_word(&rest);
        }
        if (known)
            *line = rest;
    }
    draft_tile(binding, offset, scale);
}

static bool add_map(library *reading, size_t kind, obj_line line) {
    draft_slot slot = draft_slot_for(maps[kind].role, maps[kind].keyword, ASSET_NONE);
    if (maps[kind].color)
        slot.usage = BERTH_USAGE_COLOR;
    take_options(&line, &slot.binding);
    obj_name name;
    obj_take_path(&line, &name);
    if (!*name.text)
        return true;
    // The format has no word for a normal map, so they are written as bump maps.
    if (strstr(slot.binding.name, "bump") &&
        (strstr(name.text, "ormal") || strstr(name.text, "nrm"))) {
        slot.binding.role = BERTH_ROLE_NORMAL;
        slot.usage = BERTH_USAGE_NORMAL;
    }
    asset *asset = reading->asset;
    slot.image = draft_image(asset, asset->source, reading->source, name.text, reading->error);
    return slot.image != ASSET_NONE &&
           (array_push(asset->host, &reading->draft.slots, slot) || fail_memory(reading->error));
}

static bool read_statement(library *reading, obj_line word, obj_line line) {
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        if (obj_word_is(word, maps[i].keyword))
            return add_map(reading, i, line);
    berth_material *material = &reading->draft.material;
    float numbers[3];
    uint32_t count = obj_take_numbers(&line, numbers, 3);
    if (!count)
        return true;
    float share = fminf(fmaxf(numbers[0], 0), 1);
    if (obj_word_is(word, "kd") || obj_word_is(word, "ke")) {
        float *color = obj_word_is(word, "kd") ? material->base_color : material->emissive;
        for (uint32_t i = 0; i < 3; i++)
            color[i] = numbers[count == 3 ? i : 0];
    } else if (obj_word_is(word, "d")) {
        material->base_color[3] = share;
        reading->has_dissolve = true;
    } else if (obj_word_is(word, "tr") && !reading->has_dissolve && share < 1) {
        material->base_color[3] = 1 - share; // 1 comes only from exporters that mean opaque
    } else if (obj_word_is(word, "pr")) {
        material->roughness = share;
        reading->has_roughness = true;
    } else if (obj_word_is(word, "ns") && !reading->has_roughness) {
        material->roughness = draft_roughness(numbers[0]);
    } else if (obj_word_is(word, "pm")) {
        material->metallic = share;
    }
    return true;
}

static bool leave_out(asset *asset, const berth_error *cause, berth_error *error) {
    return (cause->code != BERTH_ERROR_MEMORY &&
            asset_warn(asset, BERTH_ACCURACY_INCOMPLETE, "a material library is left out: %s",
                       cause->message)) ||
           fail_memory(error);
}

// Takes over `source`, which is NULL if it was not found for this cause.
static bool read_library(asset *asset, obj_file *file, source *source, berth_error *cause,
                         berth_error *error) {
    if (!source)
        return leave_out(asset, cause, error);
    library reading = {asset, file, source, error};
    obj_lines lines;
    bool opened = obj_open_lines(&lines, source, asset->options.cancel, cause), ok = true;
    for (obj_line line; opened && ok && obj_next_line(&lines, &line);) {
        obj_line word = obj_take_word(&line);
        if (obj_word_is(word, "newmtl"))
            ok = start_material(&reading, line);
        else if (reading.current)
            ok = read_statement(&reading, word, line);
    }
    ok = ok && finish_material(&reading);
    if (ok && (!opened || lines.in.failed)) {
        error_name(cause, source_name(source));
        ok = leave_out(asset, cause, error);
    }
    array_free(asset->host, &reading.draft.slots);
    scanner_close(&lines.in);
    source_release(source);
    return ok;
}

// The statement names one file, perhaps with spaces, or several.
static bool read_libraries(asset *asset, obj_file *file, const char *names, berth_error *error) {
    berth_error cause;
    source *whole = asset_find_file(asset, asset->source, names, &cause);
    if (whole || cause.code == BERTH_ERROR_MEMORY ||
        !(strstr(names, ".mtl ") || strstr(names, ".MTL ")))
        return read_library(asset, file, whole, &cause, error);
    bool ok = true;
    for (obj_line line = {names, names + strlen(names)}; ok && obj_skip_blanks(&line);) {
        obj_line word = obj_take_word(&line);
        obj_name name;
        obj_take_name(&word, &name);
        source *one = asset_find_file(asset, asset->source, name.text, &cause);
        ok = read_library(asset, file, one, &cause, error);
    }
    return ok;
}

bool obj_read_materials(asset *asset, obj_file *file, berth_error *error) {
    for (size_t i = 0; i < file->libraries.count; i++)
        if (!read_libraries(asset, file, file->libraries.items[i], error))
            return false;
    for (size_t i = 0; i < file->materials.count; i++) {
        obj_material *material = &file->materials.items[i];
        asset->counts.materials += *material->name != 0;
        if (material->added != ASSET_NONE)
            continue;
        if (*material->name && !asset_warn(asset, BERTH_ACCURACY_EXACT,
                                           "no library defines the material '%s'", material->name))
            return fail_memory(error);
        material_draft draft = default_draft(material);
        material->added = draft_finish(asset, &draft, error);
        if (material->added == ASSET_NONE)
            return false;
    }
    return true;
}
