// What the tool's commands share: sizes, JSON, terminal text and output files.
#include "support/check.h"

#include "base/arith.h"
#include "core/json.h"
#include "core/output_file.h"
#include "core/process.h"
#include "core/terminal.h"
#include "core/text.h"

#include <glob.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void sizes_are_read_in_powers_of_two(void **state) {
    (void)state;
    const char *half_gib[] = {"512MiB", "512M",      "512mb",      "512 MB", "0.5G",
                              ".5gib",  "536870912", "536870912B", "524288k"};
    uint64_t bytes;
    for (size_t i = 0; i < COUNT_OF(half_gib); i++) {
        require(parse_size(half_gib[i], &bytes));
        assert_int_equal(bytes, 512 * BERTH_MIB);
    }
    const char *wrong[] = {"",    "M",    "-1",  "+1",  " 1",   "1e3", "0x10", "inf",   "nan",
                           "1.5", "1,5G", "1Mi", "1MM", "1Mbb", "1X",  "16E",  "1..5G", "1.5B"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        if (parse_size(wrong[i], &bytes))
            fail_msg("took '%s'", wrong[i]);
    require(!parse_whole_number("18446744073709551616", &bytes));

    assert_string_equal(size_text(1023).text, "1023 B");
    assert_string_equal(size_text(BERTH_MIB - 1).text, "1.0 MiB");
    assert_string_equal(size_text(44236220).text, "42.2 MiB");
    assert_string_equal(size_text(UINT64_MAX).text, "16.0 EiB");
    assert_string_equal(count_text(123456).text, "123,456");
    assert_string_equal(count_text(UINT64_MAX).text, "18,446,744,073,709,551,615");
}

static void json_is_valid_for_any_bytes(void **state) {
    (void)state;
    char text[256] = "";
    FILE *stream = fmemopen(text, sizeof text, "w");
    json *line = json_begin_for_html(stream);
    json_text(line, "k\xff", "é\"\n</script>\xed\xa0\x80\xf4\x90\xc3");
    json_open_array(line, "a");
    json_number(line, NULL, UINT64_MAX);
    json_real(line, NULL, 1.5);
    json_real(line, NULL, NAN);
    json_close_array(line);
    json_end(line);
    fclose(stream);
    assert_string_equal(text, "{\"k\uFFFD\":\"é\\\"\\n\\u003c/script>\uFFFD\uFFFD\uFFFD\uFFFD\uFFFD"
                              "\uFFFD\",\"a\":[18446744073709551615,1.500,null]}\n");
}

static void names_cannot_command_a_terminal(void **state) {
    (void)state;
    char text[64] = "";
    FILE *stream = fmemopen(text, sizeof text, "w");
    print_padded(stream, "é日\33[2J\r\xc2\x9b\x9b\xe2\x80\xae\xe2\x80\xac", 14);
    assert_string_equal(styled(stream, STYLE_BAD), "");
    fclose(stream);
    assert_string_equal(text, "é日?[2J?????  ");
}

static void expect_only(const char *path, const char *content) {
    size_t size;
    uint8_t *bytes = read_whole_file(path, &size);
    assert_string_equal((char *)bytes, content);
    free(bytes);
    glob_t found;
    assert_int_equal(glob(".berth-*", 0, NULL, &found), GLOB_NOMATCH);
}

static void an_output_appears_only_when_committed(void **state) {
    (void)state;
    require(chmod(scratch_write("out", "old", 3), 0640) == 0 && symlink("out", "link") == 0);
    output_file output;
    require(output_open(&output, "link"));
    fputs("lost", output.stream);
    output_abandon(&output);
    expect_only("out", "old");

    require(output_open(&output, "link"));
    fputs("new", output.stream);
    require(output_commit(&output));
    expect_only("out", "new");
    struct stat status;
    require(lstat("link", &status) == 0 && S_ISLNK(status.st_mode));
    require(stat("out", &status) == 0 && (status.st_mode & 0777) == 0640);

    require(!output_open(&output, "no/such/folder") && !output_open(&output, "."));
}

// In a child, writes 64 KiB over "kept" with room for 4 KiB, and ends by `signal_number` or else by
// committing. Gives the wait status.
static int write_without_room(int signal_number) {
    scratch_write("kept", "old", 3);
    pid_t child = fork();
    if (child == 0) {
        output_file output;
        if (setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, 4096}) || !output_open(&output, "kept"))
            _exit(2);
        fprintf(output.stream, "%65536d", 0);
        if (signal_number)
            raise(signal_number);
        _exit(output_commit(&output) ? 0 : 1);
    }
    int status;
    require(waitpid(child, &status, 0) == child);
    expect_only("kept", "old");
    return status;
}

static void a_full_disk_or_an_interrupt_leaves_the_old_file(void **state) {
    (void)state;
    int status = write_without_room(0);
    require(WIFEXITED(status) && WEXITSTATUS(status) == 1);
    const int signals[] = {SIGINT, SIGTERM};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        status = write_without_room(signals[i]);
        require(WIFSIGNALED(status) && WTERMSIG(status) == signals[i]);
    }
}

int main(void) {
    signal(SIGINT, SIG_DFL); // a shell ignores it for background jobs
    process_start(NULL);
    require(chdir(scratch_folder()) == 0);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_are_read_in_powers_of_two),
        cmocka_unit_test(json_is_valid_for_any_bytes),
        cmocka_unit_test(names_cannot_command_a_terminal),
        cmocka_unit_test(an_output_appears_only_when_committed),
        cmocka_unit_test(a_full_disk_or_an_interrupt_leaves_the_old_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
