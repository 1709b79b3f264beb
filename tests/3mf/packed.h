// Opens a bare model part as a 3MF, for sweeps and the fuzzer. It is packed as a QPK, since a zip's
// checksum would refuse every change to it.
#pragma once

#include "support/drain.h"

static inline source *pack_model(source *part, berth_error *error) {
    static const char name[] = "3D/3dmodel.model";
    enum {
        NAME_AT = 32 + 4,
        DATA_AT = NAME_AT + sizeof name - 1 + 4
    };
    uint32_t size = (uint32_t)source_size(part), total = DATA_AT + size;
    uint8_t *pack = mem_alloc(source_host(part), total);
    if (!pack)
        return (void)fail_memory(error), NULL;
    const uint32_t head[] = {
        load_le32((const uint8_t *)"QPK"), 1, 0, 32, total, 0, 0, 0, sizeof name - 1};
    memcpy(pack, head, sizeof head);
    memcpy(pack + NAME_AT, name, sizeof name - 1);
    memcpy(pack + DATA_AT - 4, &size, sizeof size);
    reader *reader = reader_open(part, error);
    bool read = reader && reader_read(reader, 0, pack + DATA_AT, size, error);
    reader_close(reader);
    if (read)
        return source_adopt(source_host(part), pack, total, "a.3mf", error);
    mem_free(source_host(part), pack);
    return NULL;
}

static inline bool drain_as_3mf(berth_files *files, const char *path, void *user,
                                berth_error *error) {
    (void)user;
    source *part = files_find(files, path, error);
    source *packed = part ? pack_model(part, error) : NULL;
    asset *asset =
        packed ? import_asset(files, packed,
                              &(asset_options){ASSET_PLACED, .cancel = drain_cancel()}, error)
               : NULL;
    bool drained = asset && cancel_all_buffers(asset, error) && drain_all_buffers(asset, error);
    asset_close(asset);
    source_release(packed);
    source_release(part);
    return drained;
}
