#include "support/bench.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

double bench_thread_ms(void) {
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

double bench_process_ms(void) {
    return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

double bench_wall_ms(void) {
    return read_clock(CLOCK_MONOTONIC);
}

void bench_pause_ms(long ms) {
    nanosleep(&(struct timespec){ms / 1000, ms % 1000 * 1000000}, NULL);
}

void bench_race(contender *contenders, size_t count, int rounds, double (*clock_ms)(void)) {
    for (size_t i = 0; i < count; i++)
        contenders[i].best_ms = INFINITY;
    for (int round = 0; round < rounds; round++) {
        for (contender *each = contenders; each < contenders + count; each++) {
            if (!each->run)
                continue;
            double start = clock_ms();
            each->run(each->user);
            each->best_ms = fmin(each->best_ms, clock_ms() - start);
        }
    }
}

void bench_row(const char *work, double measured, goal goal, double target, const char *unit) {
    bool met = goal == AT_LEAST ? measured >= target : measured <= target;
    printf("| %s | %.2f%s | at %s %g%s | %s |\n", work, measured, unit,
           goal == AT_LEAST ? "least" : "most", target, unit, met ? "yes" : "NO");
    fflush(stdout);
}

static void print_line(const char *format, va_list arguments) {
    fputs("  ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

void bench_note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
}

_Noreturn void bench_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

uint8_t *bench_read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    if (!file || fseek(file, 0, SEEK_END) != 0)
        bench_fail("cannot read %s", path);
    *size = (size_t)ftell(file);
    uint8_t *bytes = malloc(*size + 1);
    if (!bytes || fseek(file, 0, SEEK_SET) != 0 || fread(bytes, 1, *size, file) != *size)
        bench_fail("cannot read %s", path);
    fclose(file);
    return bytes;
}

char *bench_data_path(const char *name) {
    const char *folder = getenv("BERTH_BENCH_DATA");
    char *path;
    if (!folder || asprintf(&path, "%s/%s", folder, name) < 0)
        bench_fail("run this through bench/run.sh");
    return path;
}

berth_scene_status bench_frame(berth_context *context, berth_scene scene) {
    berth_update(context);
    berth_null_sync(context);
    berth_scene_status status = berth_scene_query(context, scene);
    if (status.error)
        bench_fail("%s", status.error->message);
    return status;
}
