// A node's properties, as the JSON of its `extras`.
#include "import/assimp/program/convert.h"
#include "import/number.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

typedef ARRAY(char) json_text;

PRINTF_LIKE(2) static void add(json_text *json, const char *format, ...) {
    enum {
        LONGEST = 80
    };
    if (!array_reserve(link_host(), json, json->count + LONGEST))
        link_fail_memory();
    va_list values;
    va_start(values, format);
    json->count += (size_t)vsnprintf(json->items + json->count, LONGEST, format, values);
    va_end(values);
}

static void add_string(json_text *json, const char *text) {
    add(json, "\"");
    for (; *text; text++)
        add(json,
            (unsigned char)*text < ' ' ? "\\u%04x"
            : strchr("\"\\", *text)    ? "\\%c"
                                       : "%c",
            *text);
    add(json, "\"");
}

// With the fewest digits that give the same float.
static void add_float(json_text *json, double given) {
    float number = number_to_float(given);
    size_t start = json->count;
    double read = 0;
    for (int digits = 6; digits == 6 || (digits <= 9 && (float)read != number); digits++) {
        json->count = start;
        add(json, "%.*g", digits, (double)number);
        number_parse(json->items + start, &read);
    }
}

// False for a type that is not written.
static bool add_value(json_text *json, const struct aiMetadataEntry *entry) {
    const void *value = entry->mData;
    switch (entry->mType) {
    case AI_BOOL:
        add(json, *(const bool *)value ? "true" : "false");
        return true;
    case AI_INT32:
        add(json, "%" PRId32, *(const int32_t *)value);
        return true;
    case AI_UINT64:
        add(json, "%" PRIu64, *(const uint64_t *)value);
        return true;
    case AI_FLOAT:
    case AI_DOUBLE:
        add_float(json, entry->mType == AI_FLOAT ? *(const float *)value : *(const double *)value);
        return true;
    case AI_AISTRING:
        add_string(json, ((const struct aiString *)value)->data);
        return true;
    case AI_AIVECTOR3D:
        for (int axis = 0; axis < 3; axis++) {
            add(json, axis ? "," : "[");
            add_float(json, ((const float *)value)[axis]);
        }
        add(json, "]");
        return true;
    default:
        return false;
    }
}

// Assimp does not say which properties are the author's. These come with nearly every node.
static bool is_bookkeeping(const char *key, const struct aiMetadataEntry *entry) {
    static const char *const keys[] = {
        "DefaultAttributeIndex", "InheritType", "IsNull",     "MaxHandle",
        "RotationActive",        "ScalingMax",  "ScalingMin", "currentUVSet"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (strcmp(key, keys[i]) == 0)
            return true;
    return strcmp(key, "UserProperties") == 0 && entry->mType == AI_AISTRING &&
           !((const struct aiString *)entry->mData)->length;
}

void convert_extras(const struct aiMetadata *properties) {
    json_text json = {0};
    for (unsigned i = 0; properties && i < properties->mNumProperties; i++) {
        const struct aiMetadataEntry *entry = &properties->mValues[i];
        if (!entry->mData || is_bookkeeping(properties->mKeys[i].data, entry))
            continue;
        size_t start = json.count;
        add(&json, start ? "," : "{");
        add_string(&json, properties->mKeys[i].data);
        add(&json, ":");
        if (!add_value(&json, entry))
            json.count = start;
    }
    if (json.count) {
        add(&json, "}");
        link_record(ASSIMP_EXTRAS, "", &(uint32_t){(uint32_t)json.count}, sizeof(uint32_t));
        link_write(json.items, json.count);
    }
    array_free(link_host(), &json);
}
