// Prints the least CPU time, in milliseconds, in which a file is profiled in this process.
#include "support/bench.h"

#include <berth/profile.h>

#include <stdio.h>

static void profile(void *path) {
    berth_error error;
    berth_files *files = berth_files_create(&(berth_files_desc){.unconfined = true}, &error);
    berth_profile *result = files ? berth_profile_file(files, path, NULL, &error) : NULL;
    if (!result)
        bench_fail("%s", error.message);
    berth_profile_free(result);
    berth_files_destroy(files);
}

int main(int count, char **words) {
    if (count != 2)
        bench_fail("usage: bench_models FILE");
    contender berth = {profile, words[1]};
    bench_race(&berth, 1, 7, bench_thread_ms);
    printf("%f\n", berth.best_ms);
    return 0;
}
