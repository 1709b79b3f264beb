#include "core/process.h"

#include "core/terminal.h"

#include <stdlib.h>
#include <time.h>

static const char *name;

void process_start(char **words) {
    if (name)
        return;
    system_start(words);
    name = words && *words ? *words : "berth";
}

const char *process_name(void) {
    return name;
}

exit_status process_finish(exit_status status) {
    progress_clear();
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    report_error("cannot write to standard output");
    return STATUS_UNREADABLE;
}

void out_of_memory(void) {
    report_error("out of memory");
    exit(STATUS_UNREADABLE);
}

void *must_have(void *block) {
    if (!block)
        out_of_memory();
    return block;
}

double process_now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}
