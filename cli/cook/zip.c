// As PKWARE's APPNOTE 6.3 has it. minizip does not say where an entry will start, which aligning
// it needs, and its versions write different bytes.
#include "cook/zip.h"

#include "core/terminal.h"

#include <errno.h>
#include <string.h>
#include <zlib.h>

enum {
    ALIGNMENT = 16,
    CHUNK_BYTES = 256 << 10,
    LOCAL_HEADER_BYTES = 30,
    CRC_AT = 14, // in a local header
    NEEDS_ZIP64 = 45,
    NEEDS_PLAIN = 20,
    FLAG_UTF8 = 1 << 11,
    FIRST_DATE = 1 << 5 | 1, // 1 January 1980
    EXTRA_ZIP64 = 1,
    EXTRA_ALIGNMENT = 0xd935, // Android's: the alignment, then zeros
    LEAST_ALIGNMENT_BYTES = 6,
    MADE_ON_UNIX = 3 << 8,
};

#define PLAIN_FILE (0100644U << 16)

typedef struct entry {
    const char *name;
    uint64_t offset, size;
    uint32_t crc;
} entry;

static void put(FILE *out, uint64_t value, int bytes) {
    for (int i = 0; i < bytes; i++)
        putc((uint8_t)(value >> 8 * i), out);
}

static uint64_t at_most(uint64_t value, uint64_t most) {
    return value < most ? value : most;
}

static bool is_large(const entry *entry) {
    return larger(entry->offset, entry->size) >= UINT32_MAX;
}

// What the local and the central header have in common.
static void put_fields(FILE *out, const entry *entry, uint64_t extra_bytes) {
    put(out, is_large(entry) ? NEEDS_ZIP64 : NEEDS_PLAIN, 2);
    put(out, FLAG_UTF8, 2);
    put(out, 0, 4); // stored, at midnight
    put(out, FIRST_DATE, 2);
    put(out, entry->crc, 4);
    put(out, is_large(entry) ? UINT32_MAX : entry->size, 4);
    put(out, is_large(entry) ? UINT32_MAX : entry->size, 4);
    put(out, strlen(entry->name), 2);
    put(out, extra_bytes, 2);
}

static uint64_t zip64_bytes(const entry *entry, int fields) {
    return is_large(entry) ? 4 + 8 * (uint64_t)fields : 0;
}

static void put_name(FILE *out, const entry *entry, int fields) {
    fputs(entry->name, out);
    if (!is_large(entry))
        return;
    put(out, EXTRA_ZIP64, 2);
    put(out, 8 * (uint64_t)fields, 2);
    for (int i = 0; i < fields; i++)
        put(out, i < 2 ? entry->size : entry->offset, 8);
}

static void put_local_header(FILE *out, const entry *entry) {
    uint64_t used = entry->offset + LOCAL_HEADER_BYTES + strlen(entry->name) +
                    zip64_bytes(entry, 2) + LEAST_ALIGNMENT_BYTES;
    uint64_t zeros = -used % ALIGNMENT;
    fputs("PK\3\4", out);
    put_fields(out, entry, zip64_bytes(entry, 2) + LEAST_ALIGNMENT_BYTES + zeros);
    put_name(out, entry, 2);
    put(out, EXTRA_ALIGNMENT, 2);
    put(out, 2 + zeros, 2);
    put(out, ALIGNMENT, 2);
    while (zeros--)
        putc(0, out);
}

static bool put_file(FILE *out, const char *path, entry *entry, uint8_t *chunk) {
    system_file status;
    FILE *in = system_inspect(path, &status) ? system_open(path, false) : NULL;
    if (!in)
        return false;
    entry->offset = (uint64_t)ftello(out);
    entry->size = status.size;
    put_local_header(out, entry);
    for (size_t size; !system_interrupted() && (size = fread(chunk, 1, CHUNK_BYTES, in));) {
        entry->crc = (uint32_t)crc32(entry->crc, chunk, (uInt)size);
        fwrite(chunk, 1, size, out);
    }
    bool read = feof(in);
    fclose(in);
    if (!read || fseeko(out, (off_t)entry->offset + CRC_AT, SEEK_SET) != 0)
        return false;
    put(out, entry->crc, 4);
    return fseeko(out, 0, SEEK_END) == 0 && !ferror(out);
}

static void put_central_header(FILE *out, const entry *entry) {
    fputs("PK\1\2", out);
    put(out, MADE_ON_UNIX | NEEDS_ZIP64, 2);
    put_fields(out, entry, zip64_bytes(entry, 3));
    put(out, 0, 6); // no comment, the first disk, and binary
    put(out, PLAIN_FILE, 4);
    put(out, is_large(entry) ? UINT32_MAX : entry->offset, 4);
    put_name(out, entry, 3);
}

static void put_end(FILE *out, uint64_t count, uint64_t start, uint64_t end) {
    if (count >= UINT16_MAX || end >= UINT32_MAX) {
        fputs("PK\6\6", out);
        put(out, 44, 8); // the rest of this record
        put(out, MADE_ON_UNIX | NEEDS_ZIP64, 2);
        put(out, NEEDS_ZIP64, 2);
        put(out, 0, 8);
        put(out, count, 8);
        put(out, count, 8);
        put(out, end - start, 8);
        put(out, start, 8);
        fputs("PK\6\7", out);
        put(out, 0, 4);
        put(out, end, 8);
        put(out, 1, 4);
    }
    fputs("PK\5\6", out);
    put(out, 0, 4);
    put(out, at_most(count, UINT16_MAX), 2);
    put(out, at_most(count, UINT16_MAX), 2);
    put(out, at_most(end - start, UINT32_MAX), 4);
    put(out, at_most(start, UINT32_MAX), 4);
    put(out, strlen(ZIP_COMMENT), 2);
    fputs(ZIP_COMMENT, out);
}

bool zip_write(const char *path, const char *folder, const texts *names) {
    FILE *out = system_open(path, true);
    if (!out)
        return false;
    entry *entries = must_have(calloc(names->count + 1, sizeof *entries));
    uint8_t *chunk = must_have(malloc(CHUNK_BYTES));
    bool written = true;
    for (size_t i = 0; written && i < names->count; i++) {
        progress_show("zipping", i, names->count);
        char *file = text_format("%s/%s", folder, entries[i].name = names->items[i]);
        written = put_file(out, file, &entries[i], chunk);
        free(file);
    }
    progress_clear();
    uint64_t start = (uint64_t)ftello(out);
    for (size_t i = 0; written && i < names->count; i++)
        put_central_header(out, &entries[i]);
    if (written)
        put_end(out, names->count, start, (uint64_t)ftello(out));
    written = written && fflush(out) == 0 && !ferror(out) && system_sync(out);
    int cause = errno;
    free(entries);
    free(chunk);
    if (fclose(out) != 0)
        return false;
    errno = cause;
    return written;
}
