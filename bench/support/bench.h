// Timing and reporting for the benchmarks. Figures are ratios within one run, beside their targets.
#pragma once

#include <berth/berth.h>

// Milliseconds of this thread's CPU time, of the whole process's, and of the wall clock.
double bench_thread_ms(void);
double bench_process_ms(void);
double bench_wall_ms(void);

void bench_pause_ms(long ms);

typedef struct contender {
    void (*run)(void *user);
    void *user;
    double best_ms; // the result
} contender;

// Runs the contenders in turn, `rounds` times over, so that noise falls on all alike. One without
// a `run` is left out.
void bench_race(contender *contenders, size_t count, int rounds, double (*clock_ms)(void));

typedef enum goal {
    AT_LEAST,
    AT_MOST,
} goal;

// Prints a row of the table: "| work | measured | target | met? |". `unit` is "x", " MiB" or such.
void bench_row(const char *work, double measured, goal goal, double target, const char *unit);

// A line of detail, on standard error, that is no part of the table.
void bench_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Ends the program with a message.
_Noreturn void bench_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

// One frame on the null backend. Ends the program if the scene has failed.
berth_scene_status bench_frame(berth_context *context, berth_scene scene);

// A whole file, from malloc.
uint8_t *bench_read_file(const char *path, size_t *size);

// The path of `name` in a folder for inputs that is kept between runs. From malloc.
char *bench_data_path(const char *name);
