#include "asset/assimp/convert.h"
#include "asset/draft.h"
#include "asset/number.h"
#include "asset/polygons.h"
#include "base/arith.h"

#include <string.h>

// By aiTextureType.
static const struct {
    const char *name;
    berth_role role;
    bool color;
} slot_kinds[] = {
    {"texture", BERTH_ROLE_OTHER},           {"diffuse", BERTH_ROLE_BASE_COLOR},
    {"specular", BERTH_ROLE_OTHER, true},    {"ambient", BERTH_ROLE_OTHER, true},
    {"emissive", BERTH_ROLE_EMISSIVE},       {"height", BERTH_ROLE_OTHER},
    {"normals", BERTH_ROLE_NORMAL},          {"shininess", BERTH_ROLE_OTHER},
    {"opacity", BERTH_ROLE_OTHER},           {"displacement", BERTH_ROLE_OTHER},
    {"lightmap", BERTH_ROLE_OCCLUSION},      {"reflection", BERTH_ROLE_OTHER, true},
    {"base color", BERTH_ROLE_BASE_COLOR},   {"normal camera", BERTH_ROLE_NORMAL},
    {"emission color", BERTH_ROLE_EMISSIVE}, {"metalness", BERTH_ROLE_OTHER},
    {"roughness", BERTH_ROLE_OTHER},         {"ambient occlusion", BERTH_ROLE_OCCLUSION},
};

// A property's key. Those of a texture also have its type and number.
typedef struct key {
    const char *name;
    unsigned type, index;
} key;

static const struct aiMaterialProperty *find(const struct aiMaterial *material, key key) {
    for (unsigned i = 0; i < material->mNumProperties; i++) {
        const struct aiMaterialProperty *property = material->mProperties[i];
        if (property->mSemantic == key.type && property->mIndex == key.index &&
            strcmp(property->mKey.data, key.name) == 0)
            return property;
    }
    return NULL;
}

// Leaves `numbers` as they are if there are not so many. Enums and flags come as raw bytes.
static bool read_numbers(const struct aiMaterial *material, key key, float *numbers, size_t count) {
    const struct aiMaterialProperty *property = find(material, key);
    if (!property || property->mType == aiPTI_String)
        return false;
    size_t size = property->mType == aiPTI_Double ? 8 : property->mDataLength == 1 ? 1 : 4;
    if (property->mDataLength < size * count)
        return false;
    for (size_t i = 0; i < count; i++) {
        union {
            uint8_t byte;
            int32_t whole;
            float single;
            double full;
        } number;
        memcpy(&number, property->mData + i * size, size);
        bool single =
            property->mType == aiPTI_Float || (property->mType == aiPTI_Buffer && count > 1);
        numbers[i] = number_to_float(size == 8   ? number.full
                                     : size == 1 ? number.byte
                                     : single    ? number.single
                                                 : (double)number.whole);
    }
    return true;
}

// A string is its length, its bytes and a zero.
static const char *text_of(const struct aiMaterialProperty *property) {
    return property && property->mType == aiPTI_String &&
                   property->mDataLength > sizeof(uint32_t) &&
                   !property->mData[property->mDataLength - 1]
               ? property->mData + sizeof(uint32_t)
               : "";
}

static const char *last_name(const char *path) {
    const char *name = path + strlen(path);
    while (name > path && name[-1] != '/' && name[-1] != '\\')
        name--;
    return name;
}

// A path is "*" and a number, or the name that the image had before it was embedded.
static uint32_t find_embedded(const struct aiScene *scene, const char *path) {
    double number;
    if (*path == '*' && number_parse(path + 1, &number) && number >= 0 &&
        number < scene->mNumTextures)
        return (uint32_t)number;
    for (uint32_t i = 0; i < scene->mNumTextures; i++)
        if (strcmp(last_name(scene->mTextures[i]->mFilename.data), last_name(path)) == 0)
            return i;
    return ASSET_NONE;
}

// An embedded image is a file, or else bare BGRA texels, which a TGA header makes one.
static source *copy_embedded(const asset *asset, const struct aiTexture *texture, const char *name,
                             berth_error *error) {
    enum {
        TRUE_COLOR = 2,
        TOP_DOWN_WITH_ALPHA = 0x28
    };
    const uint8_t tga[18] = {[2] = TRUE_COLOR,
                             [12] = (uint8_t)texture->mWidth,
                             (uint8_t)(texture->mWidth >> 8),
                             (uint8_t)texture->mHeight,
                             (uint8_t)(texture->mHeight >> 8),
                             32,
                             TOP_DOWN_WITH_ALPHA};
    size_t header = texture->mHeight ? sizeof tga : 0;
    size_t size = !texture->pcData ? 0 : texture->mWidth * MAX((size_t)texture->mHeight * 4, 1);
    uint8_t *bytes = mem_alloc(asset->host, (uint64_t)header + size);
    char *label = mem_format(asset->host, "%s[%s]", source_name(asset->source), name);
    source *copy = NULL;
    if (bytes && label) {
        memcpy(bytes, tga, header);
        if (size)
            memcpy(bytes + header, texture->pcData, size);
        copy = source_adopt(asset->host, bytes, header + size, label, error);
    } else {
        mem_free(asset->host, bytes);
        (void)fail_memory(error);
    }
    mem_free(asset->host, label);
    return copy;
}

static uint32_t add_image(asset *asset, const struct aiScene *scene, const char *path,
                          uint32_t *embedded, berth_error *error) {
    uint32_t number = find_embedded(scene, path);
    if (number == ASSET_NONE)
        return draft_image(asset, asset->source, asset->source, path, error);
    if (embedded[number] == ASSET_NONE) {
        const struct aiTexture *texture = scene->mTextures[number];
        const char *name = texture->mFilename.length ? last_name(texture->mFilename.data) : path;
        source *copy = copy_embedded(asset, texture, name, error);
        embedded[number] = copy ? asset_add_image(asset, copy, name, error) : ASSET_NONE;
        source_release(copy);
    }
    return embedded[number];
}

static berth_wrap wrap_of(const struct aiMaterial *material, key key) {
    float mode = aiTextureMapMode_Wrap;
    read_numbers(material, key, &mode, 1);
    return mode == aiTextureMapMode_Wrap     ? BERTH_WRAP_REPEAT
           : mode == aiTextureMapMode_Mirror ? BERTH_WRAP_MIRROR
                                             : BERTH_WRAP_CLAMP;
}

static void read_sampling(const struct aiMaterial *material, unsigned type, unsigned index,
                          berth_binding *binding) {
    binding->wrap_u = wrap_of(material, (key){"$tex.mapmodeu", type, index});
    binding->wrap_v = wrap_of(material, (key){"$tex.mapmodev", type, index});
    float set = 0, shift_and_scale[4] = {0, 0, 1, 1};
    read_numbers(material, (key){"$tex.uvwsrc", type, index}, &set, 1);
    binding->uv_set = set > 0 && set < POLYGON_UV_SETS ? (uint32_t)set : 0;
    read_numbers(material, (key){"$tex.uvtrafo", type, index}, shift_and_scale, 4);
    draft_tile(binding, shift_and_scale, shift_and_scale + 2);
}

static void read_factors(const struct aiMaterial *from, berth_material *to) {
    to->name = text_of(find(from, (key){"?mat.name"}));
    if (!read_numbers(from, (key){"$clr.base"}, to->base_color, 3))
        read_numbers(from, (key){"$clr.diffuse"}, to->base_color, 3);
    read_numbers(from, (key){"$clr.emissive"}, to->emissive, 3);
    read_numbers(from, (key){"$mat.metallicFactor"}, &to->metallic, 1);
    float number = 0;
    if (read_numbers(from, (key){"$mat.shininess"}, &number, 1))
        to->roughness = draft_roughness(number);
    read_numbers(from, (key){"$mat.roughnessFactor"}, &to->roughness, 1);
    // An opacity of zero comes from exporters that mean the opposite.
    if (read_numbers(from, (key){"$mat.opacity"}, &number, 1) && number > 0 && number < 1)
        to->base_color[3] = number;
    // Few of these formats have a notion of a back face.
    to->double_sided = !read_numbers(from, (key){"$mat.twosided"}, &number, 1) || number != 0;
}

uint32_t assimp_add_material(asset *asset, const struct aiScene *scene, uint32_t material,
                             uint32_t *embedded, berth_error *error) {
    const struct aiMaterial *from = scene->mMaterials[material];
    material_draft draft = {asset_default_material()};
    read_factors(from, &draft.material);
    bool ok = true;
    for (unsigned i = 0; ok && i < from->mNumProperties; i++) {
        const struct aiMaterialProperty *property = from->mProperties[i];
        if (strcmp(property->mKey.data, "$tex.file") != 0 || !*text_of(property))
            continue;
        size_t kind = property->mSemantic < COUNT_OF(slot_kinds) ? property->mSemantic : 0;
        draft_slot slot =
            draft_slot_for(slot_kinds[kind].role, slot_kinds[kind].name,
                           add_image(asset, scene, text_of(property), embedded, error));
        if (slot_kinds[kind].color)
            slot.usage = BERTH_USAGE_COLOR;
        read_sampling(from, property->mSemantic, property->mIndex, &slot.binding);
        ok = slot.image != ASSET_NONE &&
             (array_push(asset->host, &draft.slots, slot) || fail_memory(error));
    }
    draft_settle_maps(&draft, "opacity");
    uint32_t added = ok ? draft_finish(asset, &draft, error) : ASSET_NONE;
    array_free(asset->host, &draft.slots);
    return added;
}
