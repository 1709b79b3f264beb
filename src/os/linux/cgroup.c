// Control groups, versions 1 and 2, as the kernel's cgroup-v1/memory.rst and cgroup-v2.rst give
// them. A machine may have both, with the memory controller in either.
#include "os/linux/probe.h"

#include "base/arith.h"
#include "os/linux/kernel_file.h"

#include <stdio.h>
#include <string.h>

// The figures of memory.stat. Each includes the groups below.
enum {
    INACTIVE_FILE,
    ACTIVE_FILE,
    MAPPED_FILE,
    RECLAIMABLE_SLAB,
    STAT_COUNT
};

// A figure that the kernel holds down, and the lower of two limits on it.
typedef struct cgroup_counter {
    const char *usage;
    struct {
        const char *file, *key;
    } limits[2];
} cgroup_counter;

typedef struct cgroup_version {
    const char *file_system, *controller; // as mountinfo and /proc/self/cgroup name them
    cgroup_counter counters[2];
    const char *stat_keys[STAT_COUNT + 1];
    const char *governs_children; // a file that holds 0 if a group's limits are for itself alone
} cgroup_version;

static const cgroup_version versions[] = {
    // The hierarchical limits include parents that a container cannot see. The second counter is
    // memory and swap together, at whose limit swapping is no way out.
    {"cgroup",
     "memory",
     {{"memory.usage_in_bytes",
       {{"memory.limit_in_bytes", ""}, {"memory.stat", "hierarchical_memory_limit "}}},
      {"memory.memsw.usage_in_bytes",
       {{"memory.memsw.limit_in_bytes", ""}, {"memory.stat", "hierarchical_memsw_limit "}}}},
     {"total_inactive_file ", "total_active_file ", "total_mapped_file "},
     "memory.use_hierarchy"},
    {"cgroup2",
     NULL,
     {{"memory.current", {{"memory.max", ""}, {"memory.high", ""}}}},
     {"inactive_file ", "active_file ", "file_mapped ", "slab_reclaimable "}},
};

// Cuts off and returns the text up to the next separator.
static char *take_field(char **rest, char separator) {
    char *field = *rest, *end = strchr(field, separator);
    *rest = end ? end + 1 : field + strlen(field);
    if (end)
        *end = 0;
    return field;
}

static bool list_holds(char *list, const char *wanted) {
    while (*list)
        if (strcmp(take_field(&list, ','), wanted) == 0)
            return true;
    return false;
}

// mountinfo writes spaces and backslashes in paths as three octal digits.
static char *unescape(char *path) {
    char *out = path;
    for (const char *at = path; *at; at++) {
        if (*at == '\\' && strspn(at + 1, "01234567") >= 3) {
            *out++ = (char)((at[1] & 3) << 6 | (at[2] & 7) << 3 | (at[3] & 7));
            at += 3;
        } else {
            *out++ = *at;
        }
    }
    *out = 0;
    return path;
}

// Lines read "id:controllers:path", and version 2's has no controllers.
static bool find_own_group(const char *root, const cgroup_version *version,
                           char group[OS_PATH_ROOM]) {
    kernel_file file;
    if (!kernel_file_open(&file, root, "proc/self/cgroup"))
        return false;
    bool found = false;
    for (char *line; !found && (line = kernel_file_line(&file));) {
        take_field(&line, ':');
        char *controllers = take_field(&line, ':');
        found =
            (version->controller ? list_holds(controllers, version->controller) : !*controllers) &&
            snprintf(group, OS_PATH_ROOM, "%s", line) < OS_PATH_ROOM;
    }
    kernel_file_close(&file);
    return found;
}

// What follows `top` in `group`, with its slash. NULL if the group is not within it, which includes
// a group outside this cgroup namespace, whose path starts "/..".
static const char *group_below(const char *top, const char *group) {
    size_t length = strcmp(top, "/") == 0 ? 0 : strlen(top);
    if (strncmp(top, group, length) != 0)
        return NULL;
    const char *rest = group + length;
    if (strcmp(rest, "/..") == 0 || strncmp(rest, "/../", 4) == 0 || (*rest && *rest != '/'))
        return NULL;
    return strcmp(rest, "/") == 0 ? "" : rest;
}

// Lines read "id parent device top place options [tag...] - type source options". Of the mounts
// that show the group, takes the one that shows most of its parents, and of those the last, which
// covers the others. Returns the length of the mount's own part of `folder`, or 0.
static size_t find_folder(const char *root, const cgroup_version *version, const char *group,
                          char folder[OS_PATH_ROOM]) {
    kernel_file file;
    if (!kernel_file_open(&file, root, "proc/self/mountinfo"))
        return 0;
    size_t mount_length = 0, longest = 0;
    for (char *line; (line = kernel_file_line(&file));) {
        char *tail = strstr(line, " - ");
        if (!tail)
            continue;
        tail += 3;
        const char *type = take_field(&tail, ' ');
        take_field(&tail, ' ');
        if (strcmp(type, version->file_system) != 0 ||
            (version->controller && !list_holds(tail, version->controller)))
            continue;

        for (int skipped = 0; skipped < 3; skipped++)
            take_field(&line, ' ');
        const char *rest = group_below(unescape(take_field(&line, ' ')), group);
        const char *place = unescape(take_field(&line, ' '));
        if (!rest || strlen(rest) < longest)
            continue;
        longest = strlen(rest);
        int length = snprintf(folder, OS_PATH_ROOM, "%s%s%s", root, place, rest);
        mount_length = length < OS_PATH_ROOM ? (size_t)length - longest : 0;
    }
    kernel_file_close(&file);
    return mount_length;
}

static uint64_t number_or(uint64_t fallback, const char *folder, const char *file,
                          const char *key) {
    kernel_file_numbers(folder, file, (const char *[]){key, NULL}, &fallback);
    return fallback;
}

// False if the counter has no limit. "max" is no number, and version 1 writes a huge one.
static bool apply_limit(const char *folder, const cgroup_version *version,
                        const cgroup_counter *counter, berth_memory_sample *sample) {
    uint64_t limit = UINT64_MAX;
    for (size_t i = 0; i < COUNT_OF(counter->limits); i++) {
        uint64_t value = number_or(limit, folder, counter->limits[i].file, counter->limits[i].key);
        limit = MIN(limit, value);
    }
    if (limit >> 62)
        return false;

    uint64_t usage = number_or(0, folder, counter->usage, ""), stat[STAT_COUNT] = {0};
    kernel_file_numbers(folder, "memory.stat", version->stat_keys, stat);
    // Mapped files in active use, such as running code, could be dropped only to be read again.
    uint64_t reclaimable = sat_add(sat_add(stat[INACTIVE_FILE], stat[RECLAIMABLE_SLAB]),
                                   sat_sub(stat[ACTIVE_FILE], stat[MAPPED_FILE]));
    uint64_t available = sat_sub(limit, sat_sub(usage, reclaimable));
    sample->total_bytes = MIN(sample->total_bytes, limit);
    sample->available_bytes = MIN(sample->available_bytes, available);
    return true;
}

static bool apply_limits(const char *folder, const cgroup_version *version, bool own,
                         berth_memory_sample *sample) {
    if (!own && version->governs_children && !number_or(1, folder, version->governs_children, ""))
        return false;
    bool limited = false;
    for (size_t i = 0; i < COUNT_OF(version->counters) && version->counters[i].usage; i++)
        limited |= apply_limit(folder, version, &version->counters[i], sample);
    return limited;
}

void cgroups_tighten(const char *root, berth_memory_sample *sample, uint32_t stall_percent) {
    for (const cgroup_version *version = versions; version < versions + COUNT_OF(versions);
         version++) {
        char group[OS_PATH_ROOM], folder[OS_PATH_ROOM];
        size_t mount_length =
            find_own_group(root, version, group) ? find_folder(root, version, group, folder) : 0;
        for (bool own = true; mount_length; own = false) {
            if (apply_limits(folder, version, own, sample) || own)
                sample->pressure |= kernel_file_stalls(folder, "memory.pressure", stall_percent);
            char *slash = strrchr(folder + mount_length, '/');
            if (!slash)
                break;
            *slash = 0;
        }
    }
}
