// A zip file's directory, through minizip. The entries' bytes are read without it.
#include "source/pack.h"

#include "base/arith.h"
#include "source/zip_name.h"

#include <string.h>
#include <unzip.h>

enum {
    EXCERPT_BYTES = 8 << 10,
    MOST_STEPS_BACK = 256,   // in a deflated file, where each one inflates much of it again
    SEARCHED_AT_ONCE = 1024, // by minizip, backwards from the end, until a read fails
    LOCATOR_BYTES = 20,      // of zip64's, which lies right before the end record
    END_BYTES = 22,          // of that record, before its comment
    FLAG_ENCRYPTED = 1,
    FIELD_ZIP64 = 1,
    LOCAL_HEADER_BYTES = 30, // the last four give the lengths of the name and extra fields after it
    KEPT_EXTRA_BYTES =
        OS_PATH_ROOM + 256, // of an entry's extra fields: enough for a path among them
    RECORD_BYTES = 46       // of the directory, before its name, extra fields and comment
};

typedef struct zip_excerpt {
    reader *reader;
    uint64_t start;
    size_t size;
    uint32_t steps_back;
    uint8_t bytes[EXCERPT_BYTES];
} zip_excerpt;

// minizip reads a byte at a time, by turns from the directory and from the entries' own headers.
// With an excerpt for each, both only move forwards.
typedef struct zip_cursor {
    source *file;
    uint64_t position;
    zip_excerpt directory, headers, *current;
    bool searches_end_only;
    bool failed; // and `error` says why
    berth_error *error;
} zip_cursor;

static const zip_excerpt *excerpt_at_position(zip_cursor *stream) {
    zip_excerpt *excerpt = stream->current;
    uint64_t start = stream->position - stream->position % EXCERPT_BYTES;
    if (excerpt->size && excerpt->start == start)
        return excerpt;
    if (excerpt == &stream->headers && start < excerpt->start && stream->file->forward_only &&
        ++excerpt->steps_back > MOST_STEPS_BACK) {
        error_set(stream->error, BERTH_ERROR_LIMIT,
                  "a zip that is itself deflated must list its entries in their stored order");
        stream->failed = true;
        return NULL;
    }
    if (!excerpt->reader)
        excerpt->reader = reader_open(stream->file, stream->error);
    excerpt->start = start;
    excerpt->size = (size_t)MIN(stream->file->size - start, EXCERPT_BYTES);
    stream->failed = !excerpt->reader || !reader_read(excerpt->reader, start, excerpt->bytes,
                                                      excerpt->size, stream->error);
    return stream->failed ? NULL : excerpt;
}

static uLong read_stream(voidpf user, voidpf handle, void *bytes, uLong size) {
    (void)handle;
    zip_cursor *stream = user;
    if (stream->searches_end_only && size >= SEARCHED_AT_ONCE &&
        stream->position + size < stream->file->size)
        return 0;
    uLong done = 0;
    while (done < size && stream->position < stream->file->size && !stream->failed) {
        const zip_excerpt *excerpt = excerpt_at_position(stream);
        if (!excerpt)
            break;
        size_t skipped = (size_t)(stream->position - excerpt->start);
        size_t taken = MIN(size - done, excerpt->size - skipped);
        memcpy((char *)bytes + done, excerpt->bytes + skipped, taken);
        done += (uLong)taken;
        stream->position += taken;
    }
    return done;
}

static voidpf open_stream(voidpf user, const void *name, int mode) {
    (void)name, (void)mode;
    return user;
}

static ZPOS64_T tell_stream(voidpf user, voidpf handle) {
    (void)handle;
    return ((zip_cursor *)user)->position;
}

static long seek_stream(voidpf user, voidpf handle, ZPOS64_T offset, int origin) {
    (void)handle;
    zip_cursor *stream = user;
    uint64_t base = origin == ZLIB_FILEFUNC_SEEK_CUR   ? stream->position
                    : origin == ZLIB_FILEFUNC_SEEK_END ? stream->file->size
                                                       : 0;
    stream->position = base + offset;
    return 0;
}

static int close_stream(voidpf user, voidpf handle) {
    (void)user, (void)handle;
    return 0;
}

// Asked after a short read. In a directory, that is always an error.
static int stream_error(voidpf user, voidpf handle) {
    (void)user, (void)handle;
    return 1;
}

static bool fail_damaged(const zip_cursor *stream) {
    return !stream->failed &&
           fail(stream->error, BERTH_ERROR_CORRUPT, "the zip directory is damaged or truncated");
}

// On 64-bit systems, Debian 12's minizip ignores the zip64 field. This takes the sizes from it, and
// returns the offset of the entry's own header if the field has that, or else UINT64_MAX.
static uint64_t read_zip64(unz_file_info64 *info, const uint8_t *extra, size_t size) {
    size_t left;
    const uint8_t *field = zip_find_field(extra, size, FIELD_ZIP64, &left);
    if (!field || info->uncompressed_size > UINT32_MAX)
        return UINT64_MAX;
    if (info->uncompressed_size == UINT32_MAX && left >= 8)
        info->uncompressed_size = load_le64(field), field += 8, left -= 8;
    if (info->compressed_size == UINT32_MAX && left >= 8)
        info->compressed_size = load_le64(field), field += 8, left -= 8;
    return left >= 8 ? load_le64(field) : UINT64_MAX;
}

static bool skip_local_header(zip_cursor *stream, uint64_t start, uint64_t *offset) {
    uint8_t header[LOCAL_HEADER_BYTES];
    stream->position = start;
    if (read_stream(stream, NULL, header, sizeof header) != sizeof header ||
        memcmp(header, "PK\3\4", 4) != 0)
        return fail_damaged(stream);
    *offset = stream->position + load_le16(header + sizeof header - 4) +
              load_le16(header + sizeof header - 2);
    return true;
}

// Where the current entry's bytes start.
static bool find_bytes(unzFile zip, zip_cursor *stream, uint64_t zip64_header, uint64_t *offset) {
    stream->current = &stream->headers;
    int opened = unzOpenCurrentFile2(zip, NULL, NULL, 1);
    bool found = opened == UNZ_OK;
    if (found) {
        *offset = unzGetCurrentFileZStreamPos64(zip);
        unzCloseCurrentFile(zip);
    } else {
        found = opened == UNZ_INTERNALERROR ? fail_memory(stream->error)
                                            : skip_local_header(stream, zip64_header, offset);
    }
    stream->current = &stream->directory;
    return found;
}

// Moves `*record` past the current one.
static bool read_entry(pack *pack, unzFile zip, zip_cursor *stream, uint64_t *record) {
    char path[OS_PATH_ROOM];
    uint8_t extra[KEPT_EXTRA_BYTES];
    unz_file_info64 info;
    if (unzGetCurrentFileInfo64(zip, &info, path, sizeof path, extra, sizeof extra, NULL, 0) !=
        UNZ_OK)
        return fail_damaged(stream);
    *record += RECORD_BYTES + info.size_filename + info.size_file_extra + info.size_file_comment;
    if (info.size_filename >= sizeof path)
        return fail(stream->error, BERTH_ERROR_LIMIT, "an entry's path has %lu bytes",
                    info.size_filename);
    const char *last = path + sat_sub(info.size_filename, 1);
    if (*last == '/' || *last == '\\')
        return true; // a folder

    size_t extra_bytes = MIN(info.size_file_extra, sizeof extra);
    uint64_t zip64_header = read_zip64(&info, extra, extra_bytes);
    pack_entry entry = {path, .size = info.uncompressed_size, .crc = (uint32_t)info.crc};
    entry.storage = info.flag & FLAG_ENCRYPTED              ? PACK_ENCRYPTED
                    : info.compression_method == 0          ? PACK_STORED
                    : info.compression_method == Z_DEFLATED ? PACK_DEFLATED
                                                            : PACK_OTHER_METHOD;
    if (entry.storage == PACK_STORED || entry.storage == PACK_DEFLATED) {
        if (!find_bytes(zip, stream, zip64_header, &entry.offset))
            return false;
        entry.stored_size = info.compressed_size;
    }
    if (entry.storage == PACK_STORED && entry.size != entry.stored_size)
        return fail_damaged(stream);
    path_text decoded;
    if (strlen(path) == info.size_filename && zip_decode_name(path, extra, extra_bytes, &decoded)) {
        entry.path = decoded.text;
        entry.alias = path;
    }
    return pack_add(pack, entry, entry.alias ? strlen(decoded.text) : info.size_filename,
                    stream->error);
}

// The offset is signed in minizip-ng and unsigned in zlib's minizip. 63 bits suit both.
static bool go_to_record(unzFile zip, uint64_t record) {
    return unzSetOffset64(zip, record & INT64_MAX) == UNZ_OK;
}

// minizip would stop at the stated count. That wraps or sticks at 65,535 in a zip without zip64,
// and if it is damaged, an older mount would answer for the entries that it hides.
static bool read_entries(pack *pack, unzFile zip, zip_cursor *stream) {
    unz_global_info64 directory;
    if (unzGetGlobalInfo64(zip, &directory) != UNZ_OK)
        return fail_damaged(stream);
    uint64_t count = 0, stated = directory.number_entry;
    for (uint64_t record = (uint64_t)unzGetOffset64(zip); go_to_record(zip, record); count++)
        if (!read_entry(pack, zip, stream, &record))
            return false;
    bool as_stated =
        stated == count || stated == (uint16_t)count || stated == MIN(count, UINT16_MAX);
    return as_stated ? !stream->failed : fail_damaged(stream);
}

// Without a comment or zip64. minizip would still search 64 KiB for the latter's locator, which is
// a third of the time that a small USDZ takes.
static bool ends_plainly(zip_cursor *stream) {
    uint8_t end[LOCATOR_BYTES + END_BYTES];
    stream->position = sat_sub(stream->file->size, sizeof end);
    bool read = read_stream(stream, NULL, end, sizeof end) == sizeof end;
    stream->position = 0;
    return read && memcmp(end, "PK\6\7", 4) != 0 && memcmp(end + LOCATOR_BYTES, "PK\5\6", 4) == 0;
}

bool zip_read_directory(pack *pack, source *file, berth_error *error) {
    zip_cursor stream = {.file = file, .current = &stream.directory, .error = error};
    zlib_filefunc64_def calls = {open_stream, read_stream,  NULL,         tell_stream,
                                 seek_stream, close_stream, stream_error, &stream};
    stream.searches_end_only = ends_plainly(&stream);
    unzFile zip = unzOpen2_64(file->name, &calls);
    stream.searches_end_only = false;
    bool ok = zip ? read_entries(pack, zip, &stream) : fail_damaged(&stream);
    if (zip)
        unzClose(zip);
    reader_close(stream.directory.reader);
    reader_close(stream.headers.reader);
    return ok;
}
