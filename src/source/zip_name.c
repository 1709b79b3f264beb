#include "source/zip_name.h"

#include "base/arith.h"
#include "source/inflate.h"

#include <string.h>

enum {
    FIELD_HEAD_BYTES = 4, // its kind and size
    UNICODE_PATH = 0x7075,
    UNICODE_PATH_HEAD_BYTES = 5 // a version, and the CRC-32 of the name that it stands for
};

// The upper half of code page 437.
static const uint16_t upper_half[128] = {
    0x00c7, 0x00fc, 0x00e9, 0x00e2, 0x00e4, 0x00e0, 0x00e5, 0x00e7, 0x00ea, 0x00eb, 0x00e8, 0x00ef,
    0x00ee, 0x00ec, 0x00c4, 0x00c5, 0x00c9, 0x00e6, 0x00c6, 0x00f4, 0x00f6, 0x00f2, 0x00fb, 0x00f9,
    0x00ff, 0x00d6, 0x00dc, 0x00a2, 0x00a3, 0x00a5, 0x20a7, 0x0192, 0x00e1, 0x00ed, 0x00f3, 0x00fa,
    0x00f1, 0x00d1, 0x00aa, 0x00ba, 0x00bf, 0x2310, 0x00ac, 0x00bd, 0x00bc, 0x00a1, 0x00ab, 0x00bb,
    0x2591, 0x2592, 0x2593, 0x2502, 0x2524, 0x2561, 0x2562, 0x2556, 0x2555, 0x2563, 0x2551, 0x2557,
    0x255d, 0x255c, 0x255b, 0x2510, 0x2514, 0x2534, 0x252c, 0x251c, 0x2500, 0x253c, 0x255e, 0x255f,
    0x255a, 0x2554, 0x2569, 0x2566, 0x2560, 0x2550, 0x256c, 0x2567, 0x2568, 0x2564, 0x2565, 0x2559,
    0x2558, 0x2552, 0x2553, 0x256b, 0x256a, 0x2518, 0x250c, 0x2588, 0x2584, 0x258c, 0x2590, 0x2580,
    0x03b1, 0x00df, 0x0393, 0x03c0, 0x03a3, 0x03c3, 0x00b5, 0x03c4, 0x03a6, 0x0398, 0x03a9, 0x03b4,
    0x221e, 0x03c6, 0x03b5, 0x2229, 0x2261, 0x00b1, 0x2265, 0x2264, 0x2320, 0x2321, 0x00f7, 0x2248,
    0x00b0, 0x2219, 0x00b7, 0x221a, 0x207f, 0x00b2, 0x25a0, 0x00a0};

const uint8_t *zip_find_field(const uint8_t *extra, size_t size, uint16_t kind, size_t *length) {
    for (size_t at = 0; range_within(at, FIELD_HEAD_BYTES, size); at += *length) {
        bool matches = load_le16(extra + at) == kind;
        *length = load_le16(extra + at + 2);
        at += FIELD_HEAD_BYTES;
        if (matches && range_within(at, *length, size))
            return extra + at;
    }
    return NULL;
}

// A tool that renames an entry without knowing the field leaves it stale, which its CRC shows.
static bool read_unicode_path(const char *stored, const uint8_t *extra, size_t size,
                              path_text *name) {
    size_t length;
    const uint8_t *field = zip_find_field(extra, size, UNICODE_PATH, &length);
    return field && length > UNICODE_PATH_HEAD_BYTES && field[0] == 1 &&
           load_le32(field + 1) == crc32_update(0, (const uint8_t *)stored, strlen(stored)) &&
           path_format(name, NULL, "%.*s", (int)(length - UNICODE_PATH_HEAD_BYTES),
                       (const char *)field + UNICODE_PATH_HEAD_BYTES);
}

static bool read_code_page(const char *stored, path_text *name) {
    char *out = name->text;
    for (const uint8_t *in = (const uint8_t *)stored; *in; in++) {
        uint32_t point = *in < 0x80 ? *in : upper_half[*in - 0x80];
        int more = (point >= 0x80) + (point >= 0x800);
        if (out + more + 2 > name->text + sizeof name->text)
            return false;
        *out++ = (char)((more == 2 ? 0xe0 : more ? 0xc0 : 0) | point >> 6 * more);
        while (more--)
            *out++ = (char)(0x80 | (point >> 6 * more & 0x3f));
    }
    *out = 0;
    return true;
}

// Many tools write UTF-8 without the flag that says so, and no other name is valid UTF-8 by chance.
bool zip_decode_name(const char *stored, const uint8_t *extra, size_t size, path_text *name) {
    return (read_unicode_path(stored, extra, size, name) ||
            (!text_is_printable(stored) && read_code_page(stored, name))) &&
           strcmp(name->text, stored) != 0;
}
