// QPK: a 32-byte header, entries end to end without an index, then a manifest that berth skips.
#include "source/pack.h"

#include "base/arith.h"

enum {
    HEADER_BYTES = 32,
    LENGTH_BYTES = 4
};

// Gives the offset at which the entries end.
static bool read_header(reader *in, uint64_t file_size, uint64_t *end, berth_error *error) {
    uint8_t header[HEADER_BYTES];
    if (!reader_read(in, 0, header, sizeof header, error))
        return false;
    uint32_t version = load_le32(header + 4), header_size = load_le32(header + 12);
    *end = load_le64(header + 16);
    if (version != 1)
        return fail(error, BERTH_ERROR_UNSUPPORTED, "QPK version %u; berth reads 1", version);
    if (header_size != HEADER_BYTES)
        return fail(error, BERTH_ERROR_CORRUPT, "the QPK header gives its size as %u", header_size);
    return (*end >= HEADER_BYTES && range_within(*end, load_le64(header + 24), file_size)) ||
           fail(error, BERTH_ERROR_CORRUPT, "truncated: the QPK manifest is out of bounds");
}

static bool check_before_manifest(uint64_t at, uint64_t size, uint64_t end, berth_error *error) {
    return range_within(at, size, end) ||
           fail(error, BERTH_ERROR_CORRUPT, "a QPK entry is out of bounds: it passes the manifest");
}

static bool read_entry(pack *pack, reader *in, uint64_t *at, uint64_t end, berth_error *error) {
    uint8_t bytes[OS_PATH_ROOM + LENGTH_BYTES];
    if (!check_before_manifest(*at, LENGTH_BYTES, end, error) ||
        !reader_read(in, *at, bytes, LENGTH_BYTES, error))
        return false;
    uint32_t path_length = load_le32(bytes);
    *at += LENGTH_BYTES;
    if (!check_before_manifest(*at, (uint64_t)path_length + LENGTH_BYTES, end, error))
        return false;
    if (path_length >= OS_PATH_ROOM)
        return fail(error, BERTH_ERROR_LIMIT, "an entry's path has %u bytes", path_length);
    if (!reader_read(in, *at, bytes, path_length + LENGTH_BYTES, error))
        return false;

    uint32_t size = load_le32(bytes + path_length);
    pack_entry entry = {(const char *)bytes, *at + path_length + LENGTH_BYTES, size, size};
    *at = entry.offset + size;
    return check_before_manifest(entry.offset, size, end, error) &&
           pack_add(pack, entry, path_length, error);
}

bool qpk_read_directory(pack *pack, source *file, berth_error *error) {
    uint64_t at = HEADER_BYTES, end = 0;
    reader *in = reader_open(file, error);
    bool ok = in && read_header(in, file->size, &end, error);
    while (ok && at < end)
        ok = read_entry(pack, in, &at, end, error);
    reader_close(in);
    return ok;
}
