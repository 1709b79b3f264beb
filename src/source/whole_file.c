// A host's own reading of a mounted file.
#include "base/alloc.h"
#include "base/arith.h"
#include "source/files.h"

enum {
    PIECE_BYTES = 64 << 10
};

typedef bool taker(void *user, const void *bytes, size_t size);

static bool read_pieces(source *file, taker *take, void *user, berth_error *error) {
    uint8_t *piece = mem_alloc(source_host(file), PIECE_BYTES);
    if (!piece)
        return fail_memory(error);
    reader *in = reader_open(file, error);
    bool ok = in;
    for (uint64_t at = 0; ok && at < source_size(file); at += PIECE_BYTES) {
        size_t size = (size_t)MIN(source_size(file) - at, PIECE_BYTES);
        ok = reader_read(in, at, piece, size, error) &&
             (take(user, piece, size) || fail(error, BERTH_ERROR_CANCELLED, "cancelled"));
    }
    for (bool verified = false; ok && !verified;)
        ok = reader_verify(in, &verified, error);
    reader_close(in);
    mem_free(source_host(file), piece);
    return ok;
}

bool berth_files_read(berth_files *files, const char *path, taker *take, void *user,
                      berth_error *error) {
    entry_file file;
    if (!entry_file_open(&file, files, path, error))
        return false;
    bool ok = read_pieces(file.source, take, user, error);
    if (!ok)
        error_name(error, path);
    entry_file_close(&file);
    return ok;
}
