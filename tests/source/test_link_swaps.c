// Confinement while another process puts links in the place of files and folders.
#include "source/fixtures.h"

#include "base/arith.h"
#include "os/file.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

// Each name under root/ has a twin under outside/.
static const char *const swappable[] = {"root/m/a.png", "root/m", "root"};

static const char *swap_once_resolved;
static int openat2_refusal;

static void swap_for_link(const char *path) {
    char twin[OS_PATH_ROOM];
    snprintf(twin, sizeof twin, "%s/outside%s", scratch_folder(), path + strlen("root"));
    require(rename(path, "aside") == 0 && symlink(twin, path) == 0);
}

static void swap_back(const char *path) {
    require(unlink(path) == 0 && rename("aside", path) == 0);
}

// These two stand in for the C library's, to strike at the worst moment and to act as older
// kernels. NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
char *realpath(const char *path, char *real) {
    char *found = canonicalize_file_name(path);
    if (!found)
        return NULL;
    memcpy(real, found, strlen(found) + 1);
    free(found);
    if (swap_once_resolved)
        swap_for_link(swap_once_resolved);
    swap_once_resolved = NULL;
    return real;
}

long syscall(long number, ...) {
    require(number == SYS_openat2);
    errno = openat2_refusal;
    if (errno)
        return -1;
    long (*library)(long, ...);
    memcpy(&library, &(void *){dlsym(RTLD_NEXT, "syscall")}, sizeof library);
    va_list values;
    va_start(values, number);
    int folder = va_arg(values, int);
    const char *path = va_arg(values, const char *);
    void *how = va_arg(values, void *);
    size_t size = va_arg(values, size_t);
    va_end(values);
    return library(number, folder, path, how, size);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

static int create_tree(void **state) {
    (void)state;
    scratch_write("root/m/a.png", "inside", 6);
    scratch_write("outside/m/a.png", "secret", 6);
    return chdir(scratch_folder()) || symlink("m/a.png", "root/link.png") ||
           link("root/m/a.png", "hard.png");
}

static void a_link_that_appears_during_the_look_up_is_refused(void **state) {
    must_mount(*state, (berth_mount_desc){.path = "root"});
    for (size_t i = 0; i < COUNT_OF(swappable); i++) {
        expect_file(*state, "link.png", "inside");
        swap_once_resolved = swappable[i];
        assert_null(files_find(*state, "link.png", NULL));
        require(!swap_once_resolved);
        expect_no_file(*state, "m/a.png", BERTH_ERROR_DENIED, "outside");
        swap_back(swappable[i]);
    }
}

// The twin is the very same file here, so only the link can be the reason.
static void a_link_that_appears_before_the_open_is_refused(void **state) {
    must_mount(*state, (berth_mount_desc){.path = "root"});
    require(rename("outside/m/a.png", "secret.png") == 0 &&
            link("hard.png", "outside/m/a.png") == 0);
    for (size_t i = 0; i < COUNT_OF(swappable); i++) {
        source *found = must_find(*state, "m/a.png");
        swap_for_link(swappable[i]);
        assert_null(reader_open(found, NULL));
        swap_back(swappable[i]);
        expect_text(found, &(berth_error){0}, "inside");
    }
    require(rename("secret.png", "outside/m/a.png") == 0);
}

static bool count_name(void *count, const char *name) {
    return *(int *)count += strcmp(name, "a.png") == 0;
}

static void a_folder_is_not_listed_through_a_link(void **state) {
    (void)state;
    char real[OS_PATH_ROOM];
    int count = 0;
    require(os_path_real("root/m", real, NULL));
    require(os_real_folder_list(real, count_name, &count, NULL));
    for (size_t i = 1; i < COUNT_OF(swappable); i++) {
        swap_for_link(swappable[i]);
        require(!os_real_folder_list(real, count_name, &count, NULL));
        swap_back(swappable[i]);
    }
    assert_int_equal(count, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FILES_TEST(a_link_that_appears_during_the_look_up_is_refused),
        FILES_TEST(a_link_that_appears_before_the_open_is_refused),
        cmocka_unit_test(a_folder_is_not_listed_through_a_link),
    };
    const int refusals[] = {0, ENOSYS, EPERM};
    int failures = 0;
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        openat2_refusal = refusals[i];
        failures += cmocka_run_group_tests(tests, i ? NULL : create_tree, NULL);
    }
    return failures;
}
