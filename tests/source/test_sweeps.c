#include "source/fixtures.h"
#include "source/read_pack.h"
#include "support/sweep.h"

#include <stdlib.h>

static void sweep_format(blob (*make)(const packed_file *files)) {
    blob inner = make(FILES({"é/Tex.png", "texture texture texture", 0, true}));
    blob outer =
        make(FILES({"m/root", "..\\IN[É/tex%2Epng]"}, {"in", inner.bytes, inner.size, true}));
    sweep_all(&(sweep){{{"a.pack", outer.bytes, outer.size}}, read_pack, .fuzzer = "pack"});
    free(inner.bytes);
    free(outer.bytes);
}

static void zip_packs(void **state) {
    (void)state;
    sweep_format(make_zip);
}

static void qpk_packs(void **state) {
    (void)state;
    sweep_format(make_qpk);
}

// Folders and mounts are no file format, so only their allocations can be swept.
static bool use_folders(berth_files *files, const char *path, void *pack, berth_error *error) {
    (void)path;
    berth_mount_desc mounts[] = {{"pack", pack}, {"folder", scratch_folder()}};
    if (!berth_files_mount(files, &mounts[0], error).id ||
        !berth_files_mount(files, &mounts[1], error).id)
        return false;
    source *from = files_find(files, "folder/a.qpk", error);
    source *text = from ? files_resolve(files, from, "A.QPK[TEXT]", NULL, error) : NULL;
    source *decoded = text ? source_base64(text, "decoded", error) : NULL;
    blob whole = decoded ? read_source(decoded, error) : (blob){0};
    bool ok = whole.bytes;
    free(whole.bytes);
    source_release(decoded);
    source_release(text);
    source_release(from);
    return ok;
}

static void folders_and_mounts(void **state) {
    (void)state;
    blob pack = make_qpk(FILES({"text", "Zm9v"}));
    void *path = (void *)scratch_write("a.qpk", pack.bytes, pack.size);
    sweep_all(&(sweep){{{"unused", "", 0}}, use_folders, path});
    free(pack.bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(zip_packs),
        cmocka_unit_test(qpk_packs),
        cmocka_unit_test(folders_and_mounts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
