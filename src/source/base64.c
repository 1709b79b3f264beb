#include "source/kind.h"

#include "base/alloc.h"
#include "base/arith.h"

#include <string.h>

enum {
    GROUPS_AT_ONCE = 4096 // of four digits, which are three bytes
};

// Each digit's value plus one; zero for anything else.
#define RUN_2(digit, value) [digit] = (value) + 1, [(digit) + 1] = (value) + 2
#define RUN_8(digit, value)                                                                \
    RUN_2(digit, value), RUN_2((digit) + 2, (value) + 2), RUN_2((digit) + 4, (value) + 4), \
        RUN_2((digit) + 6, (value) + 6)
#define RUN_26(digit, value)                                                                 \
    RUN_8(digit, value), RUN_8((digit) + 8, (value) + 8), RUN_8((digit) + 16, (value) + 16), \
        RUN_2((digit) + 24, (value) + 24)
static const uint8_t digit_values[256] = {RUN_26('A', 0), RUN_26('a', 26), RUN_8('0', 52),
                                          RUN_2('8', 60), ['+'] = 63,      ['/'] = 64};

// Decodes in place.
static bool decode_groups(uint8_t *text, size_t groups) {
    uint32_t all = 0;
    uint8_t *out = text;
    for (; groups; groups--, text += 4, out += 3) {
        uint32_t bits = (digit_values[text[0]] - 1U) << 18 | (digit_values[text[1]] - 1U) << 12 |
                        (digit_values[text[2]] - 1U) << 6 | (digit_values[text[3]] - 1U);
        all |= bits;
        out[0] = (uint8_t)(bits >> 16);
        out[1] = (uint8_t)(bits >> 8);
        out[2] = (uint8_t)bits;
    }
    return all >> 24 == 0;
}

static bool open_base64(source *source, void *state, berth_error *error) {
    reader **text = state;
    *text = reader_open(source->parent, error);
    return *text;
}

static bool read_base64(source *source, void *state, uint64_t offset, void *bytes, size_t size,
                        berth_error *error) {
    reader **text = state;
    uint64_t digits = div_up(source->size * 4, 3);
    uint8_t buffer[GROUPS_AT_ONCE * 4];
    for (uint8_t *out = bytes; size;) {
        size_t skipped = (size_t)(offset % 3);
        size_t groups = (size_t)MIN(div_up((uint64_t)skipped + size, 3), GROUPS_AT_ONCE);
        uint64_t first = offset / 3 * 4;
        size_t present = (size_t)MIN(groups * 4, digits - first);
        if (!reader_read(*text, first, buffer, present, error))
            return false;
        memset(buffer + present, 'A', groups * 4 - present);
        if (!decode_groups(buffer, groups))
            return fail(error, BERTH_ERROR_CORRUPT, "invalid base64");
        size_t taken = MIN(size, groups * 3 - skipped);
        memcpy(out, buffer + skipped, taken);
        out += taken;
        offset += taken;
        size -= taken;
    }
    return true;
}

static void close_base64(source *source, void *state) {
    (void)source;
    reader_close(*(reader **)state);
}

// The length of the text without its padding, which is optional.
static bool count_digits(source *text, uint64_t *digits, berth_error *error) {
    *digits = text->size;
    if (*digits >= 4 && *digits % 4 == 0) {
        char end[2];
        reader *in = reader_open(text, error);
        bool ok = in && reader_read(in, *digits - 2, end, 2, error);
        reader_close(in);
        if (!ok)
            return false;
        if (end[1] == '=')
            *digits -= end[0] == '=' ? 2 : 1;
    }
    return *digits % 4 != 1 || fail(error, BERTH_ERROR_CORRUPT, "truncated base64");
}

source *source_base64(source *text, const char *name, berth_error *error) {
    static const source_kind kind = {sizeof(reader *), open_base64, read_base64, close_base64};
    uint64_t digits;
    if (!count_digits(text, &digits, error))
        return NULL;
    char *key = mem_format(text->host, "b@%s", text->key);
    if (!key)
        return (void)fail_memory(error), NULL;
    source_desc desc = {.kind = &kind,
                        .size = digits / 4 * 3 + digits % 4 * 3 / 4,
                        .name = name,
                        .key = key,
                        .volume = text->volume,
                        .parent = text,
                        .path = text->path};
    source *decoded = source_create(&desc, error);
    mem_free(text->host, key);
    return decoded;
}
