#include "import/assimp/conversion.h"

#include "import/assimp/protocol.h"
#include "import/file_name.h"
#include "os/memory.h"
#include "os/process.h"
#include "source/spool.h"

#include <stdio.h>
#include <string.h>

enum {
    NEVER_PRESSURE = 100, // percent of the time stalled; only the bytes are of interest here
    LARGE_SHARE = 64,     // parses that need over this fraction of the available memory take turns
    MOST_ASKS = 10000,
    FRESH_NS = 50000000
};

#define PROGRAM_BYTES (16 * BERTH_MIB) // what Assimp takes before it has read anything

typedef struct conversation {
    asset *asset;
    const assimp_format *format;
    assimp_request request;
    os_channel channel;
    char *buffer; // room for a message and a terminator
    uint64_t served_bytes;
    uint32_t asks;
    spool scene;
    berth_error *error; // has no code if the program has merely gone silent
} conversation;

// Where the OS gives no figures, there is nothing to hold a parse against.
static uint64_t available_bytes(void) {
    berth_memory_sample sample;
    berth_error ignored;
    return os_memory_measure(&sample, NEVER_PRESSURE, &ignored) ? sample.available_bytes
                                                                : UINT64_MAX;
}

// Asking takes a sixth of a small parse's time, and such a parse needs no exact figure.
static uint64_t lately_available_bytes(whole_parses *parses) {
    uint64_t now = os_now_ns(), then = parses->measured_ns;
    if (!then || sat_sub(now, then) > FRESH_NS) {
        parses->available_bytes = available_bytes();
        parses->measured_ns = now;
    }
    return parses->available_bytes;
}

static uint64_t needed_bytes(const conversation *talk, uint64_t file_bytes) {
    return sat_add(sat_mul(file_bytes, talk->format->growth), PROGRAM_BYTES);
}

static bool fits_machine(const conversation *talk, uint64_t file_bytes) {
    uint64_t needed = needed_bytes(talk, file_bytes), available = talk->request.available_bytes;
    return needed <= available ||
           fail(
               talk->error, BERTH_ERROR_CANNOT_FIT,
               "this format is parsed whole, which would take about %llu MiB, and %llu MiB are available; glTF, USD and OBJ are read a mesh at a time",
               (unsigned long long)(needed / BERTH_MIB),
               (unsigned long long)(available / BERTH_MIB));
}

static bool send_file(conversation *talk, source *file) {
    uint64_t size = source_size(file);
    talk->served_bytes = sat_add(talk->served_bytes, size);
    reader *reader = fits_machine(talk, talk->served_bytes)
                         ? reader_open_cancellable(file, talk->asset->options.cancel, talk->error)
                         : NULL;
    bool ok = reader && os_channel_send(talk->channel, &size, sizeof size);
    for (uint64_t sent = 0; ok && sent < size; sent += ASSIMP_LONGEST_MESSAGE) {
        size_t piece = (size_t)MIN(size - sent, ASSIMP_LONGEST_MESSAGE);
        ok = reader_read(reader, sent, talk->buffer, piece, talk->error) &&
             os_channel_send(talk->channel, talk->buffer, piece);
    }
    reader_close(reader);
    return ok;
}

// Assimp looks for many files that need not be there.
static bool answer(conversation *talk, const char *name) {
    if (++talk->asks > MOST_ASKS)
        return fail(talk->error, BERTH_ERROR_LIMIT, "it names more than %d files", MOST_ASKS);
    asset *asset = talk->asset;
    berth_error cause = {0};
    source *file = strcmp(name, talk->request.name) == 0
                       ? source_retain(asset->source)
                       : asset_find_file(asset, asset->source, name, &cause);
    if (!file)
        return cause.code == BERTH_ERROR_MEMORY
                   ? fail_memory(talk->error)
                   : os_channel_send(talk->channel, &(uint64_t){ASSIMP_NO_FILE}, sizeof(uint64_t));
    bool sent = send_file(talk, file);
    source_release(file);
    return sent;
}

static bool take_piece(conversation *talk, size_t size) {
    if (talk->scene.size + size > assimp_most_bytes(&talk->request.limits, talk->served_bytes))
        return fail(talk->error, BERTH_ERROR_LIMIT, "it expands more than %u times",
                    talk->request.limits.decompression_ratio);
    return spool_append(&talk->scene, talk->buffer, size, talk->error);
}

static bool take_failure(conversation *talk, size_t size) {
    uint8_t code = (uint8_t)talk->buffer[0];
    bool known = code > BERTH_ERROR_ARGUMENT && code <= BERTH_ERROR_CANNOT_FIT;
    return size > 1 && known && fail(talk->error, code, "%s", talk->buffer + 1);
}

static bool take_message(conversation *talk, assimp_message message) {
    switch (message.kind) {
    case ASSIMP_ASKS:
        return answer(talk, talk->buffer);
    case ASSIMP_PIECE:
        return take_piece(talk, message.size);
    case ASSIMP_FAILED:
        return take_failure(talk, message.size);
    default:
        return false;
    }
}

static bool await_message(conversation *talk, os_process *program) {
    uint64_t most = MIN(assimp_most_bytes(&talk->request.limits, talk->served_bytes),
                        talk->request.available_bytes);
    const cancel_flag *cancel = talk->asset->options.cancel;
    return os_process_await(program, most, cancel) ||
           (may_go_on(cancel, talk->error) &&
            fail(talk->error,
                 most == talk->request.available_bytes ? BERTH_ERROR_CANNOT_FIT : BERTH_ERROR_LIMIT,
                 "Assimp was stopped, having taken over %llu MiB for it",
                 (unsigned long long)(most / BERTH_MIB)));
}

static bool converse(conversation *talk, os_process *program) {
    if (!os_channel_send(talk->channel, &talk->request, sizeof talk->request))
        return false;
    for (;;) {
        assimp_message message;
        if (!await_message(talk, program) ||
            !os_channel_receive(talk->channel, &message, sizeof message) ||
            message.size > ASSIMP_LONGEST_MESSAGE ||
            !os_channel_receive(talk->channel, talk->buffer, message.size))
            return false;
        talk->buffer[message.size] = 0;
        if (message.kind == ASSIMP_DONE)
            return true;
        if (!take_message(talk, message))
            return false;
    }
}

static bool explain_silence(const conversation *talk, os_ending ending) {
    switch (ending) {
    case OS_ENDED_UNLOADED:
        return fail(talk->error, BERTH_ERROR_UNSUPPORTED,
                    "it needs Assimp's library, which " ASSIMP_PROGRAM " could not load");
    case OS_ENDED_OUT_OF_TIME:
        return fail(talk->error, BERTH_ERROR_LIMIT,
                    "Assimp took more than %u ms for each KiB of it; it may be damaged",
                    talk->request.limits.assimp_ms_per_kib);
    case OS_ENDED_KILLED:
        return fail(talk->error, BERTH_ERROR_CANNOT_FIT,
                    ASSIMP_PROGRAM " was killed, as happens when the machine runs out of memory");
    default:
        return fail(talk->error, BERTH_ERROR_CORRUPT, "Assimp crashed on it; it may be damaged");
    }
}

static bool converse_with_program(conversation *talk) {
    os_process program;
    if (!fits_machine(talk, source_size(talk->asset->source)) ||
        !os_process_start(&program, &files_whole_parses(talk->asset->files)->launchers,
                          ASSIMP_PROGRAM, ASSIMP_PROGRAM_FOLDER, talk->error))
        return false;
    talk->channel = program.channel;
    talk->error->code = BERTH_OK;
    bool done = converse(talk, &program);
    os_ending ending = os_process_finish(&program);
    return done || (!talk->error->code && explain_silence(talk, ending));
}

// A large parse is held against what the one before it has left.
static bool parse_in_turn(conversation *talk) {
    whole_parses *parses = files_whole_parses(talk->asset->files);
    talk->request.available_bytes = lately_available_bytes(parses);
    if (needed_bytes(talk, source_size(talk->asset->source)) <=
        talk->request.available_bytes / LARGE_SHARE)
        return converse_with_program(talk);
    os_mutex *turn = &parses->turn;
    bool *must_wait = talk->asset->options.must_wait;
    if (!must_wait)
        os_mutex_lock(turn);
    else if ((*must_wait = !os_mutex_try_lock(turn)))
        return fail(talk->error, BERTH_ERROR_CANNOT_FIT, "another large file is being parsed");
    talk->request.available_bytes = available_bytes();
    bool done = converse_with_program(talk);
    os_mutex_unlock(turn);
    return done;
}

source *assimp_convert(asset *asset, const assimp_format *format, berth_error *error) {
    conversation talk = {.asset = asset,
                         .format = format,
                         .request = {BERTH_VERSION, .limits = asset->host->limits,
                                     .wants_nodes = asset->options.nodes,
                                     .wants_geometry = asset->options.depth == ASSET_PLACED},
                         .buffer = mem_alloc(asset->host, ASSIMP_LONGEST_MESSAGE + 1),
                         .scene = {asset->host},
                         .error = error};
    // Assimp goes by the extension, and some formats find their other files by the rest.
    const char *name = source_name(asset->source);
    name += folder_length(name);
    const char *dot = strrchr(name, '.');
    size_t stem = MIN(dot ? (size_t)(dot - name) : strlen(name), sizeof talk.request.name / 2);
    snprintf(talk.request.name, sizeof talk.request.name, "%.*s.%s", (int)stem, name, format->name);

    bool done = (talk.buffer || fail_memory(error)) && parse_in_turn(&talk);
    source *scene = done ? spool_finish(&talk.scene, asset->source, error) : NULL;
    spool_close(&talk.scene);
    mem_free(asset->host, talk.buffer);
    return scene;
}
