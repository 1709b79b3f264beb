#include "machine.h"

const option option_total = {"total", OPTION_SIZE, "SIZE", "simulate a machine with this memory"};
const option option_available = {"available", OPTION_SIZE, "SIZE", "of which this is available"};
const option option_process = {"process", OPTION_SIZE, "SIZE", "while the process uses this"};

bool machine_read(const arguments *arguments, berth_memory_sample *machine) {
    *machine = (berth_memory_sample){option_number(arguments, &option_total, 0),
                                     option_number(arguments, &option_available, 0),
                                     option_number(arguments, &option_process, 0)};
    int given = option_given(arguments, &option_total) +
                option_given(arguments, &option_available) +
                option_given(arguments, &option_process);
    if (given == 0 || given == 3)
        return true;
    usage_error(arguments, "--total, --available and --process go together");
    return false;
}
