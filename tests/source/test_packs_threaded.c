// Packs, mounts and encoded sources.
#include "source/fixtures.h"

#include "base/alloc.h"
#include "base/arith.h"
#include "os/thread.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static blob (*const formats[])(const packed_file *) = {make_qpk, make_zip};

static berth_mount_desc owning(blob pack, const char *at) {
    return (berth_mount_desc){at, NULL, pack.bytes, pack.size, .release = free, .user = pack.bytes};
}

static void expect_refused(berth_files *files, blob pack, berth_code code, const char *cause) {
    berth_mount_desc desc = {.path = scratch_write("bad.pack", pack.bytes, pack.size)};
    berth_error error;
    require(!berth_files_mount(files, &desc, &error).id);
    assert_error(&error, code, cause);
    assert_error(&error, code, "bad.pack: ");
    free(pack.bytes);
}

static bool append_path(void *text, const char *path) {
    sprintf((char *)text + strlen(text), "%s;", path);
    return true;
}

static void entries_are_listed_in_order_and_read_in_place(void **state) {
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        blob pack = formats[i](FILES({"z.png", "zed"}, {"é\\b.png", "bee"}, {"./empty", ""}));
        berth_mount_id mounted = must_mount(*state, owning(pack, "art"));
        char listed[64] = "";
        berth_files_list(*state, mounted, append_path, listed);
        assert_string_equal(listed, "art/z.png;art/é/b.png;art/empty;");
        expect_file(*state, "art/empty", "");
        source *entry = must_find(*state, "art/é/b.png");
        assert_ptr_equal(source_memory(entry), memmem(pack.bytes, pack.size, "bee", 3));
        expect_text(entry, &(berth_error){0}, "bee");

        must_mount(*state, (berth_mount_desc){.path = scratch_write("p", pack.bytes, pack.size)});
        expect_file(*state, "z.png", "zed");
    }
}

static void bad_paths_refuse_the_pack(void **state) {
    const char *cases[][2] = {{"a", "duplicate"},    {"./a", "duplicate"}, {"/b", "absolute"},
                              {"C:\\b", "absolute"}, {"../b", "'..'"},     {"b/../c", "'..'"},
                              {"b\\..", "'..'"},     {"", "no path"}};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        for (size_t j = 0; j < COUNT_OF(cases); j++)
            expect_refused(*state,
                           formats[i](FILES({"a", "1"}, {"..a..", "2"}, {cases[j][0], "3"})),
                           BERTH_ERROR_CORRUPT, cases[j][1]);
}

static void a_damaged_qpk_is_refused_with_the_cause(void **state) {
    const struct {
        size_t offset;
        uint8_t value;
        berth_code code;
        const char *cause;
    } cases[] = {
        {0, 'X', BERTH_ERROR_UNSUPPORTED, "not a zip or QPK"},
        {4, 2, BERTH_ERROR_UNSUPPORTED, "version 2"},
        {12, 33, BERTH_ERROR_CORRUPT, "size as 33"},
        {16, 31, BERTH_ERROR_CORRUPT, "manifest is out of bounds"},
        {23, 0x80, BERTH_ERROR_CORRUPT, "manifest is out of bounds"},
        {24, 3, BERTH_ERROR_CORRUPT, "manifest is out of bounds"},
        {35, 0xff, BERTH_ERROR_CORRUPT, "entry is out of bounds"},
        {37, 0, BERTH_ERROR_CORRUPT, "zero byte"},
        {38, 4, BERTH_ERROR_CORRUPT, "entry is out of bounds"},
        {38, 2, BERTH_ERROR_CORRUPT, "entry is out of bounds"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        blob pack = make_qpk(FILES({"ab", "123"}));
        pack.bytes[cases[i].offset] = cases[i].value;
        expect_refused(*state, pack, cases[i].code, cases[i].cause);
    }

    // The flags concern only the manifest.
    blob pack = make_qpk(FILES({"ab", "123"}));
    pack.bytes[8] = 3;
    pack.bytes[pack.size - 1] = 0xff;
    must_mount(*state, owning(pack, NULL));
    expect_file(*state, "ab", "123");
}

static void a_zip_entry_that_cannot_be_read_fails_alone(void **state) {
    const struct {
        size_t local, central; // the field's offset in each header
        uint8_t flipped;
        berth_code code;
        const char *cause;
    } cases[] = {{6, 8, 1, BERTH_ERROR_UNSUPPORTED, "encrypted"},
                 {8, 10, 6, BERTH_ERROR_UNSUPPORTED, "not with deflate"},
                 {14, 16, 1, BERTH_ERROR_CORRUPT, "checksum"},
                 {22, 24, 64, BERTH_ERROR_CORRUPT, "ends early"},
                 {25, 27, 64, BERTH_ERROR_CORRUPT, "too short"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        blob zip = make_zip(FILES({"bad", "text", 0, true}, {"folder/", ""}, {"good", "fine"}));
        zip.bytes[cases[i].local] ^= cases[i].flipped;
        ((uint8_t *)memmem(zip.bytes, zip.size, "PK\1\2", 4))[cases[i].central] ^= cases[i].flipped;
        must_mount(*state, owning(zip, NULL));
        expect_file(*state, "good", "fine");
        berth_error error;
        source *bad = files_find(*state, "bad", &error);
        require(!bad || !read_source(bad, &error).bytes);
        assert_error(&error, cases[i].code, cases[i].cause);
        source_release(bad);
    }
    blob cut = make_zip(FILES({"a", "1"}));
    cut.size -= 30;
    expect_refused(*state, cut, BERTH_ERROR_CORRUPT, "truncated");
}

// The blob is what is still to come.
static bool take_expected(void *user, const void *bytes, size_t size) {
    blob *rest = user;
    if (size > rest->size || memcmp(bytes, rest->bytes, size) != 0)
        return false;
    *rest = (blob){rest->bytes + size, rest->size - size};
    return true;
}

static void a_host_reads_an_entry_whole_or_is_told_why_not(void **state) {
    blob noise = make_noise(200001), rest;
    berth_error error;
    for (int deflated = 0; deflated < 2; deflated++) {
        blob zip = make_zip(FILES({"bad", noise.bytes, noise.size, deflated},
                                  {"good", noise.bytes, noise.size, deflated}, {"empty", ""}));
        zip.bytes[14] ^= 1;
        ((uint8_t *)memmem(zip.bytes, zip.size, "PK\1\2", 4))[16] ^= 1;
        must_mount(*state, owning(zip, NULL));
        rest = noise;
        require(berth_files_read(*state, "good", take_expected, &rest, NULL));
        assert_int_equal(rest.size, 0);
        require(berth_files_read(*state, "empty", take_expected, &rest, NULL));
        require(!berth_files_read(*state, "good", take_expected, &rest, &error));
        assert_error(&error, BERTH_ERROR_CANCELLED, "good: ");
        rest = noise;
        require(!berth_files_read(*state, "bad", take_expected, &rest, &error));
        assert_error(&error, BERTH_ERROR_CORRUPT, "checksum");
    }
    require(!berth_files_read(*state, "none", take_expected, &rest, &error));
    assert_error(&error, BERTH_ERROR_NOT_FOUND, "none: ");
    free(noise.bytes);
}

static void a_zip_has_the_entries_that_its_directory_holds(void **state) {
    enum {
        COUNT = 65538,
        COUNTS_FROM_END = 14
    };
    const uint8_t wrong[] = {0, 1, 3};
    for (const uint8_t *stated = wrong; stated < wrong + COUNT_OF(wrong); stated++) {
        blob zip = make_zip(FILES({"a", "1"}, {"b", "2"}));
        memcpy(zip.bytes + zip.size - COUNTS_FROM_END, (uint8_t[]){*stated, 0, *stated, 0}, 4);
        expect_refused(*state, zip, BERTH_ERROR_CORRUPT, "directory is damaged");
    }
    static packed_file entries[COUNT + 1];
    static char names[COUNT][8];
    for (unsigned i = 0; i < COUNT; i++) {
        snprintf(names[i], sizeof names[i], "%u", i);
        entries[i] = (packed_file){names[i], names[i]};
    }
    must_mount(*state, owning(make_zip(entries), NULL));
    expect_file(*state, "65537", "65537");
}

static void one_pack_never_stands_in_for_another(void **state) {
    must_mount(*state,
               owning(make_qpk(FILES({"a", "base"}, {"b", "base"}, {"dlc/b", "base"})), ""));
    berth_mount_id patch = must_mount(*state, owning(make_zip(FILES({"a", "patch"})), NULL));
    must_mount(*state, owning(make_qpk(FILES({"a", "dlc"})), "./dlc/"));
    expect_file(*state, "a", "patch");
    expect_file(*state, "b", "base");
    expect_file(*state, "dlc/a", "dlc");
    expect_no_file(*state, "dlc/b", BERTH_ERROR_NOT_FOUND, "dlc/b: no such entry");
    expect_no_file(*state, "dlca", BERTH_ERROR_NOT_FOUND, "dlca");

    source *from = must_find(*state, "a");
    berth_error error;
    assert_null(files_resolve(*state, from, "b", &(bool){false}, &error));
    assert_error(&error, BERTH_ERROR_NOT_FOUND, "b: ");
    uint64_t generation = files_generation(*state);
    berth_files_unmount(*state, patch);
    berth_files_unmount(*state, patch);
    assert_int_equal(files_generation(*state), generation + 1);
    expect_file(*state, "a", "base");
    expect_text(from, &error, "patch");
}

static void lone_files_in_memory_refer_to_each_other(void **state) {
    must_mount(*state, (berth_mount_desc){"m/a.gltf", .bytes = "model", .size = 5});
    must_mount(*state, (berth_mount_desc){"m/a b.bin", .bytes = "buffer", .size = 6});
    source *model = must_find(*state, "m/a.gltf");
    berth_error error;
    expect_text(files_resolve(*state, model, "../m/a%20b.bin", NULL, &error), &error, "buffer");
    assert_null(files_resolve(*state, model, "../../a.bin", NULL, &error));
    assert_error(&error, BERTH_ERROR_DENIED, "outside");
    source_release(model);
}

static blob make_nested_package(void) {
    blob inner = make_zip(FILES({"root.usda", "inner"}, {"0/Tex.png", "texture", 0, true}));
    blob outer = make_zip(FILES({"top.usda", "outer"}, {"in.usdz", inner.bytes, inner.size, true}));
    free(inner.bytes);
    return outer;
}

static void count_release(void *count) {
    ++*(int *)count;
}

static void packages_nest_and_outlive_their_mount(void **state) {
    blob outer = make_nested_package();
    int released = 0;
    berth_mount_id mounted =
        must_mount(*state, (berth_mount_desc){"a.usdz", NULL, outer.bytes, outer.size,
                                              .release = count_release, .user = &released});
    source *direct = must_find(*state, "a.usdz[in.usdz[0/Tex.png]]");
    expect_no_file(*state, "a.usdz[in.usdz[gone]]", BERTH_ERROR_NOT_FOUND, "no such entry");
    expect_no_file(*state, "a.usdz[top.usda[a]]", BERTH_ERROR_UNSUPPORTED, "not a zip");
    expect_no_file(*state, "a.usdz[../a.usdz]", BERTH_ERROR_DENIED, "outside");

    berth_error error;
    source *package = must_find(*state, "a.usdz");
    source *top = files_first_entry(*state, package, &error);
    require_ok(top, error);
    assert_string_equal(source_name(top), "a.usdz[top.usda]");
    source_release(package);
    berth_files_unmount(*state, mounted);
    expect_no_file(*state, "a.usdz[top.usda]", BERTH_ERROR_NOT_FOUND, "no such file");

    bool respelled;
    source *texture = files_resolve(*state, top, "./in.usdz[0\\tex.png]", &respelled, &error);
    require_ok(texture, error);
    require(respelled);
    assert_string_equal(source_name(texture), "a.usdz[in.usdz[0/Tex.png]]");
    assert_string_equal(source_key(texture), source_key(direct));
    expect_text(files_resolve(*state, texture, "../root.usda", &respelled, &error), &error,
                "inner");
    source_release(top);
    source_release(direct);
    assert_int_equal(released, 0);
    expect_text(texture, &error, "texture");
    assert_int_equal(released, 1);
    free(outer.bytes);
}

static void packs_past_a_limit_are_refused(void **state) {
    (void)state;
    berth_files_desc desc = {.host.limits = {.objects = 2, .nesting = 1, .decompression_ratio = 9}};
    berth_files *files = berth_files_create(&desc, NULL);
    expect_refused(files, make_qpk(FILES({"a", "1"}, {"b", "2"}, {"c", "3"})), BERTH_ERROR_LIMIT,
                   "more than 2 entries");
    must_mount(files, owning(make_nested_package(), "a"));
    expect_no_file(files, "a[in.usdz[root.usda]]", BERTH_ERROR_LIMIT, "nested");

    void *zeros = calloc(17, BERTH_MIB);
    must_mount(files, owning(make_zip(FILES({"bomb", zeros, 17 * BERTH_MIB, true})), NULL));
    expect_no_file(files, "bomb", BERTH_ERROR_LIMIT, "expands more than 9 times");
    free(zeros);
    berth_files_destroy(files);
}

static void wrong_mounts_are_refused(void **state) {
    const berth_mount_desc wrong[] = {
        {0}, {.path = ".", .bytes = ""}, {.bytes = "not a pack", .size = 10}};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        berth_error error;
        require(!berth_files_mount(*state, &wrong[i], &error).id);
        assert_int_equal(error.code, BERTH_ERROR_ARGUMENT);
    }
}

typedef struct counted_file {
    blob content;
    atomic_size_t bytes_read;
} counted_file;

static void *open_counted(void *user, const char *path, uint64_t *size) {
    *size = ((counted_file *)user)->content.size;
    return strcmp(path, "big.zip") == 0 ? user : NULL;
}

static bool read_counted(void *user, void *handle, uint64_t offset, void *bytes, size_t size) {
    (void)handle;
    counted_file *file = user;
    file->bytes_read += size;
    return memcpy(bytes, file->content.bytes + offset, size);
}

static void close_counted(void *user, void *handle) {
    (void)user, (void)handle;
}

typedef struct range_reader {
    berth_files *files;
    source *entry;
    blob expected;
    rng random;
    bool all_equal;
} range_reader;

enum {
    RANGES = 12,
    LONGEST_RANGE = 100000
};

// Meanwhile it mounts, searches and unmounts, as another thread does.
static void read_ranges(void *argument) {
    range_reader *work = argument;
    uint8_t bytes[LONGEST_RANGE];
    work->all_equal = true;
    for (int i = 0; i < RANGES; i++) {
        berth_mount_id mounted = must_mount(work->files, owning(make_nested_package(), "other"));
        source *top = must_find(work->files, "other/top.usda");
        expect_text(files_resolve(work->files, top, "IN.usdz[ROOT.usda]", NULL, NULL),
                    &(berth_error){0}, "inner");
        source_release(top);
        berth_files_unmount(work->files, mounted);

        size_t size = rng_below(&work->random, LONGEST_RANGE);
        size_t offset = rng_below(&work->random, (uint32_t)(work->expected.size - size));
        reader *in = reader_open(work->entry, NULL);
        work->all_equal &= in && reader_read(in, offset + size / 2, bytes, size / 2, NULL) &&
                           reader_read(in, offset, bytes, size, NULL) &&
                           memcmp(bytes, work->expected.bytes + offset, size) == 0;
        reader_close(in);
    }
}

static void a_deflated_entry_is_read_anywhere_without_starting_over(void **state) {
    blob noise = make_noise(6 * BERTH_MIB + 5);
    counted_file zip = {make_zip(FILES({"noise", noise.bytes, noise.size, true}))};
    must_mount(*state,
               (berth_mount_desc){.file_system = {open_counted, read_counted, close_counted},
                                  .user = &zip});
    source *entry = must_find(*state, "big.zip[noise]");

    // Read from start to end, it holds no more than it says.
    watched_allocator *watched = files_host(*state)->allocator.user;
    size_t before = watched->live_bytes;
    watched->peak_bytes = before;
    berth_error error;
    blob whole = read_source(entry, &error);
    require_ok(whole.bytes, error);
    require(memcmp(whole.bytes, noise.bytes, noise.size) == 0);
    require(watched->peak_bytes - before <= source_reader_bytes(entry));

    range_reader work[] = {{*state, entry, noise, {1}}, {*state, entry, noise, {2}}};
    os_thread other;
    require(os_thread_start(&other, read_ranges, &work[1]));
    read_ranges(&work[0]);
    os_thread_join(&other);
    require(work[0].all_equal && work[1].all_equal);

    source_release(entry);
    entry = must_find(*state, "big.zip[noise]");
    source *end = source_slice(entry, noise.size - 9, 9, "end", NULL);
    free(read_source(end, NULL).bytes);
    zip.bytes_read = 0;
    free(read_source(end, NULL).bytes);
    require(zip.bytes_read > 0 && zip.bytes_read < zip.content.size / 2);
    source_release(end);
    source_release(entry);
    free(whole.bytes);
    free(noise.bytes);
    free(zip.content.bytes);
}

// Reads all of the entry in pieces, in a scattered order, and gives the bytes read for each of the
// zip's.
static size_t passes_to_read_scattered(berth_files *files, counted_file *zip, blob expected) {
    enum {
        PIECE = 20000,
        STRIDE = 97 // a prime that does not divide their number
    };
    source *entry = must_find(files, "big.zip[noise]");
    size_t pieces = div_up(expected.size, PIECE);
    zip->bytes_read = 0;
    for (size_t i = 0; i < pieces; i++) {
        uint8_t bytes[PIECE];
        size_t offset = i * STRIDE % pieces * PIECE, size = MIN(expected.size - offset, PIECE);
        reader *in = reader_open(entry, NULL);
        require(in && reader_read(in, offset, bytes, size, NULL));
        assert_memory_equal(bytes, expected.bytes + offset, size);
        reader_close(in);
    }
    reader *in = reader_open(entry, NULL);
    for (bool done = false; !done;)
        require(reader_verify(in, &done, NULL));
    reader_close(in);
    source_release(entry);
    return zip->bytes_read / zip->content.size;
}

static void a_deflated_entry_that_is_read_all_over_is_inflated_a_few_times(void **state) {
    blob noise = make_noise(4 * BERTH_MIB + 5);
    counted_file zip = {make_zip(FILES({"noise", noise.bytes, noise.size, true}))};
    must_mount(*state,
               (berth_mount_desc){.file_system = {open_counted, read_counted, close_counted},
                                  .user = &zip});
    assert_in_range(passes_to_read_scattered(*state, &zip, noise), 1, 6);

    // Without a temporary file it only takes longer.
    setenv("TMPDIR", scratch_write("no-folder", "", 0), 1);
    size_t passes = passes_to_read_scattered(*state, &zip, noise);
    unsetenv("TMPDIR");
    require(passes > 12);
    free(noise.bytes);
    free(zip.content.bytes);
}

// Gives the bytes read for each of the outer file's, or 0 with an error.
static size_t passes_to_list_deflated_zip(berth_files *files, bool reversed, berth_error *error) {
    enum {
        COUNT = 600,
        ENTRY_BYTES = 8 << 10,
        RECORD_BYTES = 46 + 3,
        END_BYTES = 22
    };
    blob noise = make_noise(ENTRY_BYTES);
    static packed_file entries[COUNT + 1];
    static char names[COUNT][4];
    for (unsigned i = 0; i < COUNT; i++) {
        snprintf(names[i], sizeof names[i], "%03u", i);
        entries[i] = (packed_file){names[i], noise.bytes, noise.size};
    }
    blob inner = make_zip(entries);
    static uint8_t directory[COUNT][RECORD_BYTES];
    uint8_t *records = inner.bytes + inner.size - END_BYTES - sizeof directory;
    memcpy(directory, records, sizeof directory);
    for (size_t i = 0; reversed && i < COUNT; i++)
        memcpy(records + i * RECORD_BYTES, directory[COUNT - 1 - i], RECORD_BYTES);

    counted_file outer = {make_zip(FILES({"in", inner.bytes, inner.size, true}))};
    berth_mount_id mounted = must_mount(
        files, (berth_mount_desc){.file_system = {open_counted, read_counted, close_counted},
                                  .user = &outer});
    source *found = files_find(files, "big.zip[in[007]]", error);
    size_t passes = found ? div_up(outer.bytes_read, outer.content.size) : 0;
    source_release(found);
    berth_files_unmount(files, mounted);
    free(outer.content.bytes);
    free(inner.bytes);
    free(noise.bytes);
    return passes;
}

static void a_deflated_zip_is_listed_in_a_few_passes(void **state) {
    berth_error error;
    assert_in_range(passes_to_list_deflated_zip(*state, false, &error), 1, 12);
    assert_int_equal(passes_to_list_deflated_zip(*state, true, &error), 0);
    assert_error(&error, BERTH_ERROR_LIMIT, "stored order");
}

static source *decode(berth_files *files, const char *text, berth_error *error) {
    const berth_host *host = files_host(files);
    source *encoded = source_adopt(host, mem_text(host, text), strlen(text), "text", NULL);
    source *decoded = source_base64(encoded, "decoded", error);
    source_release(encoded);
    return decoded;
}

static void a_cancelled_reader_stops_on_its_way_into_a_deflated_entry(void **state) {
    (void)state;
    blob noise = make_noise(2 * BERTH_MIB),
         zip = make_zip(FILES({"a", noise.bytes, noise.size, true}));
    cancel_flag flag = false;
    watched_allocator watched = {.raised_instead = &flag};
    berth_files *files = berth_files_create(&(berth_files_desc){watched_host(&watched)}, NULL);
    must_mount(files, (berth_mount_desc){.path = scratch_write("far.zip", zip.bytes, zip.size)});
    source *entry = must_find(files, "a");
    berth_error error;
    reader *in = reader_open_cancellable(entry, &flag, &error);
    require_ok(in, error);
    watched.refuse = watched.allocations + 2; // the inflater, then the first checkpoint
    uint8_t last;
    require(!reader_read(in, noise.size - 1, &last, 1, &error));
    assert_error(&error, BERTH_ERROR_CANCELLED, "cancelled");
    reader_close(in);
    blob whole = read_source(entry, &error);
    assert_memory_equal(whole.bytes, noise.bytes, noise.size);
    free(whole.bytes);
    source_release(entry);
    berth_files_destroy(files);
    free(zip.bytes);
    free(noise.bytes);
}

static void base64_is_decoded_by_range(void **state) {
    const char *cases[][2] = {
        {"", ""},        {"Zg==", "f"},           {"Zg", "f"}, {"Zm8=", "fo"}, {"Zm8", "fo"},
        {"Zm9v", "foo"}, {"+/+/", "\xfb\xff\xbf"}};
    berth_error error;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_text(decode(*state, cases[i][0], &error), &error, cases[i][1]);
    const char *broken[] = {"Z", "Zm9vY", "Zm 9", "Zg==Zg==", "Z===", "Zm9\xff"};
    for (size_t i = 0; i < COUNT_OF(broken); i++) {
        source *decoded = decode(*state, broken[i], &error);
        require(!decoded || !read_source(decoded, &error).bytes);
        assert_error(&error, BERTH_ERROR_CORRUPT, "base64");
        source_release(decoded);
    }

    enum {
        DIGITS = 50002,
        BYTES = DIGITS * 6 / 8
    };
    static char text[DIGITS + 1];
    static uint8_t expected[BYTES + 1], got[BYTES];
    rng random = {3};
    for (size_t i = 0; i < DIGITS; i++) {
        uint32_t value = rng_below(&random, 64);
        text[i] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"[value];
        for (size_t bit = i * 6; bit < i * 6 + 6; bit++)
            expected[bit / 8] |= (uint8_t)((value >> (5 - bit % 6) & 1) << (7 - bit % 8));
    }
    source *decoded = decode(*state, text, &error);
    reader *in = reader_open(decoded, &error);
    for (int i = 0; i < 100; i++) {
        uint32_t offset = rng_below(&random, BYTES);
        size_t size = i % 2 ? BYTES - offset : rng_below(&random, BYTES - offset);
        require_ok(reader_read(in, offset, got, size, &error), error);
        require(memcmp(got, expected + offset, size) == 0);
    }
    require(!reader_read(in, BYTES, got, 1, &error));
    assert_error(&error, BERTH_ERROR_CORRUPT, "truncated");
    reader_close(in);
    source_release(decoded);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FILES_TEST(entries_are_listed_in_order_and_read_in_place),
        FILES_TEST(bad_paths_refuse_the_pack),
        FILES_TEST(a_damaged_qpk_is_refused_with_the_cause),
        FILES_TEST(a_zip_entry_that_cannot_be_read_fails_alone),
        FILES_TEST(a_host_reads_an_entry_whole_or_is_told_why_not),
        FILES_TEST(a_zip_has_the_entries_that_its_directory_holds),
        FILES_TEST(one_pack_never_stands_in_for_another),
        FILES_TEST(lone_files_in_memory_refer_to_each_other),
        FILES_TEST(packages_nest_and_outlive_their_mount),
        cmocka_unit_test(packs_past_a_limit_are_refused),
        FILES_TEST(wrong_mounts_are_refused),
        FILES_TEST(a_deflated_entry_is_read_anywhere_without_starting_over),
        FILES_TEST(a_deflated_entry_that_is_read_all_over_is_inflated_a_few_times),
        FILES_TEST(a_deflated_zip_is_listed_in_a_few_passes),
        cmocka_unit_test(a_cancelled_reader_stops_on_its_way_into_a_deflated_entry),
        FILES_TEST(base64_is_decoded_by_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
