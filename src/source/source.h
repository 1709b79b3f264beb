// Bytes by offset. A source says where they are and holds no descriptor, so an asset may name any
// number of files. It is immutable, counted, and shared between threads. A reader is one thread's
// open view of it.
#pragma once

#include "base/cancel.h"

typedef struct source source;

source *source_retain(source *source);
void source_release(source *released); // takes NULL

const berth_host *source_host(const source *source);
uint64_t source_size(const source *source);

// For messages: the path as the user would know it.
const char *source_name(const source *source);

// Equal for the same bytes, however they were spelled; different once the file has changed.
const char *source_key(const source *source);

// Whether it could change and keep its key, as a file of a host's file system can.
bool source_changes_unseen(const source *source);

// Whether equal bytes have this key wherever they lie, as those of a cooked model's images do.
bool source_is_keyed_by_content(const source *source);

// The most that an open reader allocates: a few dozen bytes, unless it is in a zip.
uint64_t source_reader_bytes(const source *source);

// Each of these copies `name`. A range out of bounds is BERTH_ERROR_CORRUPT.
source *source_slice(source *parent, uint64_t offset, uint64_t size, const char *name,
                     berth_error *error);

// Whether `part` is a slice within `whole`, and where.
bool source_lies_in(const source *part, const source *whole, uint64_t *offset);

// The bytes that unbroken base64 text stands for, decoded as they are read.
source *source_base64(source *text, const char *name, berth_error *error);

// Takes over a block from mem_alloc, also when it fails.
source *source_adopt(const berth_host *host, void *block, size_t size, const char *name,
                     berth_error *error);

typedef struct reader reader;

// Fails if the file is no longer the one that the source described. Errors give the cause alone.
reader *reader_open(source *opened, berth_error *error);

// Both take NULL. The first may leave the file open, on its volume's shelf.
void reader_close(reader *reader);
void reader_discard(reader *reader);

// Once the flag is raised, reads fail, also in the middle of a large one.
reader *reader_open_cancellable(source *opened, const cancel_flag *cancel, berth_error *error);

// Reads exactly `size` bytes; past the end is BERTH_ERROR_CORRUPT ("truncated"). Never reads
// `bytes`, which may be staging. Reading forwards is cheap for every kind of source.
bool reader_read(reader *reader, uint64_t offset, void *bytes, size_t size, berth_error *error);

// For one who has used all that matters of a whole zip entry, perhaps in place: reads some of what
// its checksum has not yet covered. Call it until `*done`, which any other source is at once.
bool reader_verify(reader *reader, bool *done, berth_error *error);

// The whole source, if it lies in memory and can be read in place; else NULL.
const uint8_t *source_memory(const source *source);
