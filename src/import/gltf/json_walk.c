#include "import/gltf/json_walk.h"

#include "base/arith.h"
#include "base/ascii.h"
#include "import/number.h"

#include <stdio.h>
#include <string.h>

typedef enum json_type {
    TYPE_OBJECT,
    TYPE_ARRAY,
    TYPE_NUMBER,
    TYPE_BOOL,
    TYPE_STRING,
} json_type;

static const struct {
    json_type type;
    const char *name;
} kinds[] = {
    [JSON_OBJECT] = {TYPE_OBJECT, "an object"},
    [JSON_U32] = {TYPE_NUMBER, "a whole number from 0 to 4294967294"},
    [JSON_INDEX] = {TYPE_NUMBER, "a whole number from 0 to 4294967294"},
    [JSON_U64] = {TYPE_NUMBER, "a whole number from 0 to 2^53"},
    [JSON_FLOAT] = {TYPE_NUMBER, "a number"},
    [JSON_FLOATS] = {TYPE_ARRAY, "an array of numbers"},
    [JSON_DOUBLES] = {TYPE_ARRAY, "an array of numbers"},
    [JSON_BOOL] = {TYPE_BOOL, "true or false"},
    [JSON_TEXT] = {TYPE_STRING, "a string"},
    [JSON_WORD] = {TYPE_STRING, "a string"},
    [JSON_URI] = {TYPE_STRING, "a string"},
};

static const char *key_of(const json_frame *frame) {
    return frame->member->key[0] == '*' ? frame->key : frame->member->key;
}

// Fails with the path of the current value, such as "meshes[2].name".
static bool refuse(json_walk *walk, const char *wanted) {
    char path[256] = "";
    for (uint32_t i = 1; i <= walk->depth; i++) {
        const json_frame *frame = &walk->frames[i];
        size_t used = strlen(path);
        if (frame->fields)
            snprintf(path + used, sizeof path - used, "%s%s", used ? "." : "", key_of(frame));
        else
            snprintf(path + used, sizeof path - used, "[%u]", frame->position - 1);
    }
    return fail(walk->error, BERTH_ERROR_CORRUPT, "%s must be %s", *path ? path : "the JSON",
                wanted);
}

// For callbacks that have nothing to store.
static int proceed(const json_walk *walk) {
    return walk->error->code == BERTH_OK;
}

static uint64_t offset_reached(const json_walk *walk) {
    return walk->chunk_offset + yajl_get_bytes_consumed(walk->yajl);
}

// Call it when a value has just ended, while one is wanted verbatim.
static void keep_verbatim(json_walk *walk) {
    if (walk->ignored_depth || walk->depth != walk->verbatim_depth)
        return;
    const char **place = walk->verbatim;
    uint64_t start = walk->verbatim_start, size = offset_reached(walk) - start;
    walk->verbatim = NULL;
    // At the end of a truncated file, yajl is reading a space of its own.
    if (walk->ended)
        return;
    char *text = arena_alloc(walk->job->texts, size + 1);
    if (!text) {
        (void)fail_memory(walk->error);
        return;
    }
    if (start >= walk->chunk_offset)
        memcpy(text, walk->chunk + (start - walk->chunk_offset), (size_t)size);
    else if (!reader_read(walk->job->reader, start, text, (size_t)size, walk->error))
        return;
    *place = text + strspn(text, " \t\r\n:");
}

// The field that a value of this type is for, or NULL.
static inline const json_field *next_field(json_walk *walk, json_type type) {
    json_frame *frame = &walk->frames[walk->depth];
    const json_field *field = frame->member;
    if (walk->ignored_depth)
        return NULL;
    if (!field) {
        if (walk->verbatim && type != TYPE_OBJECT && type != TYPE_ARRAY)
            keep_verbatim(walk);
        return NULL;
    }
    frame->position++;
    bool wants_list = field->list && frame->fields;
    if (type == (wants_list ? TYPE_ARRAY : kinds[field->kind].type))
        return field;
    if (walk->verbatim && type != TYPE_OBJECT && type != TYPE_ARRAY)
        keep_verbatim(walk);
    if (field->lenient)
        return type == TYPE_ARRAY ? field : NULL;
    if (field->strays)
        walk->job->slips->stray = true;
    else
        refuse(walk, wants_list ? "an array" : kinds[field->kind].name);
    return NULL;
}

// Where a value of this field goes, or NULL.
static inline void *place_of(json_walk *walk, const json_field *field) {
    if (!field)
        return NULL;
    const json_frame *frame = &walk->frames[walk->depth];
    char *record = frame->record;
    if (field->enter) {
        while (!frame->fields)
            frame--;
        record = field->enter(&(json_visit){walk->job->user, key_of(frame), walk->error}, record);
    }
    return record ? record + field->offset : NULL;
}

static int on_null(void *context) {
    json_walk *walk = context;
    walk->frames[walk->depth].position += !walk->ignored_depth;
    if (walk->verbatim)
        keep_verbatim(walk);
    return proceed(walk);
}

static int on_bool(void *context, int value) {
    bool *place = place_of(context, next_field(context, TYPE_BOOL));
    if (place)
        *place = value;
    return proceed(context);
}

static double real_number(const char *text) {
    double number = 0;
    number_parse(text, &number);
    return number;
}

// JSON Schema counts 3.0 and 3e2 as integers too. UINT64_MAX for anything else.
static uint64_t whole_number(const char *text, size_t length) {
    uint64_t whole = 0;
    size_t at = 0;
    for (; at < length && is_digit(text[at]); at++)
        whole = whole * 10 + (uint64_t)(text[at] - '0');
    if (at == length && length < 16)
        return whole;
    double real = real_number(text);
    return real >= 0 && real <= 0x1p53 && real == (double)(uint64_t)real ? (uint64_t)real
                                                                         : UINT64_MAX;
}

static int on_number(void *context, const char *text, size_t length) {
    json_walk *walk = context;
    json_frame *frame = &walk->frames[walk->depth];
    if (walk->ignored_depth)
        return 1;
    if (!frame->fields && kinds[frame->member->kind].type == TYPE_ARRAY) {
        bool kept = frame->position < frame->member->count;
        if (kept && frame->member->kind == JSON_DOUBLES)
            ((double *)frame->record)[frame->position] = real_number(text);
        else if (kept)
            ((float *)frame->record)[frame->position] = number_to_float(real_number(text));
        frame->position++;
        return 1;
    }
    const json_field *field = next_field(walk, TYPE_NUMBER);
    if (*text == '-' && field && field->kind == JSON_INDEX && real_number(text) == -1) {
        walk->job->slips->minus_one = true;
        return 1;
    }
    void *place = place_of(walk, field);
    if (!place)
        return proceed(walk);
    if (field->kind == JSON_FLOAT) {
        *(float *)place = number_to_float(real_number(text));
        return 1;
    }
    uint64_t whole = whole_number(text, length);
    if (whole >= (field->kind == JSON_U64 ? UINT64_MAX : UINT32_MAX))
        return refuse(walk, kinds[field->kind].name);
    if (field->kind != JSON_U64)
        *(uint32_t *)place = (uint32_t)whole;
    else
        *(uint64_t *)place = whole;
    return 1;
}

// In any letter case. `start` is in lower case.
static bool starts_with(const uint8_t *text, const char *start) {
    for (; *start; text++, start++)
        if (ascii_lower((char)*text) != *start)
            return false;
    return true;
}

static const char scheme[] = "data:";

bool json_is_data_uri(const char *text) {
    return starts_with((const uint8_t *)text, scheme);
}

size_t json_base64_start(const uint8_t *text, size_t size) {
    static const char encoding[] = ";base64";
    const size_t least = sizeof scheme + sizeof encoding - 2;
    const uint8_t *comma = size > least ? memchr(text, ',', size) : NULL;
    if (!comma || (size_t)(comma - text) < least || !starts_with(text, scheme) ||
        !starts_with(comma - (sizeof encoding - 1), encoding))
        return 0;
    return (size_t)(comma - text) + 1;
}

static bool store_uri(json_walk *walk, const uint8_t *text, size_t length, json_uri *uri) {
    *uri = walk->skipped;
    walk->skipped = (json_uri){0};
    walk->uri_start = 0;
    if (uri->present)
        return true;
    uri->present = true;
    size_t start = json_base64_start(text, length);
    if (!start) {
        uri->text = arena_text(walk->job->texts, (const char *)text, length);
        return uri->text != NULL;
    }
    uri->size = length - start;
    // yajl points into the chunk unless it had to unescape or join the string.
    uintptr_t within = (uintptr_t)text - (uintptr_t)walk->chunk;
    if (within < walk->chunk_size) {
        uri->offset = walk->chunk_offset + within + start;
        return true;
    }
    uri->base64 = arena_text(walk->job->payloads, (const char *)text + start, length - start);
    return uri->base64 != NULL;
}

static int on_string(void *context, const uint8_t *text, size_t length) {
    json_walk *walk = context;
    const json_field *field = next_field(walk, TYPE_STRING);
    void *place = place_of(walk, field);
    if (!place)
        return proceed(walk);
    if (field->kind == JSON_URI)
        return store_uri(walk, text, length, place) || fail_memory(walk->error);
    if (field->kind == JSON_TEXT) {
        const char *copy = arena_text(walk->job->texts, (const char *)text, length);
        *(const char **)place = copy;
        return copy || fail_memory(walk->error);
    }
    uint8_t word = 0;
    while (field->words[word] &&
           (strlen(field->words[word]) != length || memcmp(field->words[word], text, length) != 0))
        word++;
    *(uint8_t *)place = word;
    return 1;
}

// Keys are so short that calling memcmp would take longer than comparing them.
static inline bool same_text(const char *a, const uint8_t *b, size_t length) {
    size_t at = 0;
    for (; at + 4 <= length; at += 4)
        if (memcmp(a + at, b + at, 4) != 0)
            return false;
    for (; at < length; at++)
        if (a[at] != (char)b[at])
            return false;
    return true;
}

static inline bool matches(const json_field *field, const uint8_t *key, size_t length) {
    if (field->key[0] != '*')
        return field->length == length && same_text(field->key, key, length);
    size_t ending = field->length - 1U;
    return length >= ending && same_text(field->key + 1, key + length - ending, ending);
}

static int on_key(void *context, const uint8_t *key, size_t length) {
    json_walk *walk = context;
    if (walk->ignored_depth)
        return 1;
    json_frame *frame = &walk->frames[walk->depth];
    const json_field *field = frame->fields;
    while (field->key && !matches(field, key, length))
        field++;
    frame->member = field->key && field->kind != JSON_IGNORED ? field : NULL;
    if (frame->member && field->key[0] == '*') {
        // Keep the end of a long key, since that is what was matched.
        size_t kept = MIN(length, JSON_LONGEST_KEY);
        memcpy(frame->key, key + length - kept, kept);
        frame->key[kept] = 0;
    }
    walk->uri_start = field->kind == JSON_URI ? offset_reached(walk) : 0;
    if (field->kind != JSON_VERBATIM)
        return 1;
    walk->verbatim = place_of(walk, field);
    walk->verbatim_start = offset_reached(walk);
    walk->verbatim_depth = walk->depth;
    frame->member = field->fields;
    return proceed(walk);
}

// Opens a frame, or passes the value over if there is no record for it.
static inline int descend(json_walk *walk, const json_field *fields, const json_field *member,
                          void *record) {
    if (walk->depth + walk->ignored_depth >= walk->most_depth)
        return fail(walk->error, BERTH_ERROR_LIMIT, "the JSON nests deeper than %u levels",
                    walk->most_depth);
    if (!record || walk->depth + 1 == JSON_FRAMES) {
        walk->ignored_depth++;
        return proceed(walk);
    }
    json_frame *frame = &walk->frames[++walk->depth];
    frame->fields = fields;
    frame->member = member;
    frame->record = record;
    frame->position = 0;
    return 1;
}

static int on_object(void *context) {
    const json_field *field = next_field(context, TYPE_OBJECT);
    return descend(context, field ? field->fields : NULL, NULL, place_of(context, field));
}

static int on_array(void *context) {
    json_walk *walk = context;
    const json_frame *frame = &walk->frames[walk->depth];
    const json_field *field = next_field(walk, TYPE_ARRAY);
    if (!field || kinds[field->kind].type != TYPE_ARRAY)
        return descend(walk, NULL, field, field ? frame->record : NULL);
    if (!frame->fields)
        return refuse(walk, kinds[JSON_FLOAT].name);
    // Numbers that are not wanted are checked all the same, so that a profile and a load agree.
    static const json_field unwanted = {.key = "", .kind = JSON_FLOATS};
    void *place = place_of(walk, field);
    return proceed(walk) && descend(walk, NULL, place ? field : &unwanted, place ? place : walk);
}

static int on_end(void *context) {
    json_walk *walk = context;
    if (walk->ignored_depth) {
        walk->ignored_depth--;
    } else {
        walk->depth--;
        walk->uri_start = 0;
    }
    if (walk->verbatim)
        keep_verbatim(walk);
    return proceed(walk);
}

const yajl_callbacks json_walk_callbacks = {
    .yajl_null = on_null,
    .yajl_boolean = on_bool,
    .yajl_number = on_number,
    .yajl_string = on_string,
    .yajl_start_map = on_object,
    .yajl_map_key = on_key,
    .yajl_end_map = on_end,
    .yajl_start_array = on_array,
    .yajl_end_array = on_end,
};
