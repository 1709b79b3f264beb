// From the variants that a host asks for to an edition, and to its materials.
#include "base/arith.h"
#include "import/cooked/cooked.h"

#include <string.h>

typedef ARRAY(berth_variant) variant_list;

static bool same_text(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool has_name(const form_directory *directory, const char *name) {
    for (size_t c = 0; c < directory->choices.count; c++)
        for (uint32_t v = 0; v < directory->choices.items[c].variant_count; v++)
            if (same_text(directory->choices.items[c].variants[v].name, name))
                return true;
    return false;
}

// As in a source, a variant that it lacks changes nothing.
static bool sift_wishes(asset *asset, const form_directory *directory, variant_list *kept) {
    size_t count = directory->choices.count;
    bool varies = count && directory->choices.items[count - 1].variant_count;
    for (size_t i = 0; varies && i < asset->options.variant_count; i++) {
        berth_variant wish = asset->options.variants[i];
        if (!wish.name)
            continue;
        if (has_name(directory, wish.name)
                ? !array_push(asset->host, kept, wish)
                : !asset_warn(asset, BERTH_ACCURACY_EXACT, "there is no variant '%s'", wish.name))
            return false;
    }
    return true;
}

static bool is_choice(const form_choice *choice, const variant_list *wishes) {
    bool same = choice->variant_count == wishes->count;
    for (size_t i = 0; same && i < wishes->count; i++) {
        const berth_variant *a = &choice->variants[i], *b = &wishes->items[i];
        same =
            same_text(a->name, b->name) && same_text(a->set, b->set) && same_text(a->prim, b->prim);
    }
    return same;
}

const form_edition *cooked_choose_edition(asset *asset, const form_directory *directory,
                                          berth_error *error) {
    variant_list wishes = {0};
    const form_edition *chosen = NULL;
    bool sifted = sift_wishes(asset, directory, &wishes), offered = false;
    for (size_t c = 0; sifted && !chosen && c < directory->choices.count; c++) {
        const form_edition *edition =
            &directory->editions.items[directory->choices.items[c].edition];
        if (!is_choice(&directory->choices.items[c], &wishes))
            continue;
        offered = true;
        if (!asset->options.nodes || edition->content.size)
            chosen = edition;
    }
    array_free(asset->host, &wishes);
    if (!sifted)
        (void)fail_memory(error);
    else if (!chosen)
        error_set(error, BERTH_ERROR_UNSUPPORTED, "it was not cooked with %s",
                  offered ? "its nodes, which could not be read" : "this choice of variants");
    return chosen;
}

// ---- Materials

// Sets each mesh's material, and marks those that only other variants show.
static void dress_meshes(asset *asset, bool *hidden) {
    const asset_variants *variants = asset->variants;
    for (size_t i = 0; i < variants->mappings.count; i++) {
        variant_mapping mapping = variants->mappings.items[i];
        if (mapping.variant == ASSET_NONE || mapping.variant == variants->chosen)
            asset->meshes.items[mapping.mesh].material = mapping.material;
        if (mapping.material != ASSET_NONE)
            hidden[mapping.material] = true;
    }
    for (size_t m = 0; m < asset->meshes.count; m++)
        if (asset->meshes.items[m].material != ASSET_NONE)
            hidden[asset->meshes.items[m].material] = false;
}

// Moves the textures of the hidden materials, or of the others, to the end of the variants' list.
// `numbers` are their places there, from 1.
static void gather_textures(asset *asset, const bool *hidden, bool of_hidden, uint32_t *numbers) {
    asset_variants *variants = asset->variants;
    for (size_t m = 0; m < asset->materials.count; m++) {
        berth_material *material = &asset->materials.items[m];
        if (hidden[m] != of_hidden)
            continue;
        for (uint32_t b = 0; b < material->binding_count; b++) {
            uint32_t *texture = (uint32_t *)&material->bindings[b].texture;
            if (!numbers[*texture]) {
                variants->textures.items[variants->textures.count] =
                    asset->textures.items[*texture];
                numbers[*texture] = (uint32_t)++variants->textures.count;
            }
            *texture = numbers[*texture] - 1;
        }
        variants->materials.items[m] = *material;
        material->binding_count = of_hidden ? 0 : material->binding_count;
    }
}

static bool split_materials(asset *asset, arena *passing) {
    asset_variants *variants = asset->variants;
    bool *hidden = arena_alloc(passing, asset->materials.count * sizeof *hidden);
    uint32_t *numbers = arena_alloc(passing, asset->textures.count * sizeof *numbers);
    if (!hidden || !numbers ||
        !array_reserve(asset->host, &variants->materials, asset->materials.count) ||
        !array_reserve(asset->host, &variants->textures, asset->textures.count))
        return false;
    variants->materials.count = asset->materials.count;
    dress_meshes(asset, hidden);
    gather_textures(asset, hidden, false, numbers);
    size_t shown = variants->textures.count;
    gather_textures(asset, hidden, true, numbers);
    for (asset->textures.count = 0; asset->textures.count < shown; asset->textures.count++)
        asset->textures.items[asset->textures.count] =
            variants->textures.items[asset->textures.count];
    return true;
}

bool cooked_choose_materials(asset *asset, const form_places *places, arena *passing) {
    if (!places->variant_names.count)
        return true;
    if (!mem_table(asset->host, asset->variants, 1))
        return false;
    const asset_options *options = &asset->options;
    asset_variants *variants = asset->variants;
    variants->chosen = variant_named(places->variant_names.items, places->variant_names.count,
                                     options->variants, options->variant_count);
    bool chosen = array_copy(asset->host, &variants->names, &places->variant_names) &&
                  array_copy(asset->host, &variants->mappings, &places->mappings) &&
                  split_materials(asset, passing) &&
                  (variants->chosen != ASSET_NONE || !options->variant_count ||
                   asset_warn(asset, BERTH_ACCURACY_EXACT,
                              "there is no variant '%s'; the default materials are used",
                              OR_DEFAULT(options->variants[0].name, "")));
    if (options->depth != ASSET_PLACED) {
        variants_free(asset);
        asset->variants = NULL;
    }
    return chosen;
}
