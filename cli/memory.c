// `berth memory`: what the machine can spare for prewarming.
#include "core/json.h"
#include "core/process.h"
#include "core/terminal.h"
#include "core/text.h"
#include "machine.h"

#include <time.h>

static const option option_watch = {"watch", OPTION_FLAG, NULL,
                                    "sample each second, until interrupted"};
static const option option_pressure = {"pressure", OPTION_FLAG, NULL,
                                       "act as if the system reported pressure"};

static void print_json(const berth_memory_sample *sample, berth_allowance allowance) {
    json *line = json_begin(stdout);
    json_number(line, "total_bytes", sample->total_bytes);
    json_number(line, "available_bytes", sample->available_bytes);
    json_number(line, "process_bytes", sample->process_bytes);
    json_bool(line, "pressure", sample->pressure);
    json_number(line, "resident_bytes", allowance.resident_bytes);
    json_number(line, "preparation_bytes", allowance.preparation_bytes);
    json_end(line);
}

#define ROW "%11s  %11s  %11s  %8s  %15s  %15s"

static void print_row(const berth_memory_sample *sample, berth_allowance allowance, bool first) {
    if (first)
        printf("%s" ROW "%s\n", styled(stdout, STYLE_BOLD), "total", "available", "process",
               "pressure", "for warm images", "for preparation", styled(stdout, STYLE_PLAIN));
    printf(ROW "\n", size_text(sample->total_bytes).text, size_text(sample->available_bytes).text,
           size_text(sample->process_bytes).text, sample->pressure ? "yes" : "no",
           size_text(allowance.resident_bytes).text, size_text(allowance.preparation_bytes).text);
}

static exit_status run(const arguments *arguments) {
    berth_memory_sample sample;
    if (!machine_read(arguments, &sample))
        return STATUS_USAGE;
    bool simulated = option_given(arguments, &option_total);
    if (simulated && (!sample.total_bytes || !sample.process_bytes ||
                      sample.available_bytes > sample.total_bytes))
        report_warning("no machine has these figures, so they allow nothing");

    berth_memory_policy policy = {0};
    for (bool first = true;; first = false) {
        berth_error error;
        if (!simulated && !berth_memory_measure(&sample, &error)) {
            report_error("%s", error.message);
            return STATUS_UNREADABLE;
        }
        sample.pressure |= option_given(arguments, &option_pressure);
        uint64_t now_ns = (uint64_t)(process_now_ms() * 1e6);
        berth_memory_observe(&policy, &sample, 0, now_ns);
        berth_allowance allowance = berth_memory_allowance(&policy, now_ns);
        if (option_given(arguments, &option_json))
            print_json(&sample, allowance);
        else
            print_row(&sample, allowance, first);
        if (!option_given(arguments, &option_watch) || fflush(stdout) != 0)
            return STATUS_DONE;
        nanosleep(&(struct timespec){1}, NULL);
    }
}

const command memory_command = {
    .name = "memory",
    .summary = "show what this machine, or another, can spare for prewarming",
    .description = "The total and available figures are the tightest of the machine and of every "
                   "container around this process. From them come two allowances: one for images "
                   "that are ready but not on screen, and one for speculative work under way.",
    .options = {&option_watch, MACHINE_OPTIONS, &option_pressure, &option_json},
    .examples = {{"berth memory --watch", "Follow the allowances as other programs come and go."},
                 {"berth memory --total 2G --available 1G --process 200M",
                  "See what a 2 GiB kiosk would allow."}},
    .run = run,
};
