#include "report/baseline.h"

#include "core/devices.h"
#include "core/inputs.h"
#include "core/terminal.h"
#include "report/changes.h"

#include <string.h>

static bool find_total(yajl_val devices, const berth_device *device, uint64_t *total) {
    for (size_t i = 0; i < devices->u.array.len; i++)
        if (device_costs_as(device, devices->u.array.values[i]))
            return json_whole_number(json_member(devices->u.array.values[i], "total_bytes"), total);
    return false;
}

exit_status baseline_read(baseline *baseline, const arguments *arguments, const char *path,
                          const asset_options *options) {
    berth_error error;
    *baseline = (struct baseline){json_file_read(path, &error),
                                  must_have(calloc(options->device_count, sizeof(uint64_t)))};
    yajl_val assets = json_member(baseline->root, "assets");
    yajl_val devices = json_member(baseline->root, "devices");
    if (!YAJL_IS_ARRAY(assets) || !YAJL_IS_ARRAY(devices))
        return input_refused(arguments, path,
                             baseline->root ? "not a result of 'berth check --json'"
                                            : error.message);
    const char *made_with = YAJL_GET_STRING(json_member(baseline->root, "compress"));
    made_with = made_with ? made_with : compress_name(BERTH_COMPRESS_NEVER);
    if (strcmp(made_with, compress_name(options->desc.compress)) != 0) {
        report_error("%s: it was made with another --compress; make it again with '%s'", path,
                     compress_name(options->desc.compress));
        return STATUS_USAGE;
    }
    for (size_t i = 0; i < options->device_count; i++) {
        if (!find_total(devices, &options->devices[i], &baseline->totals[i])) {
            report_error("%s: it has no figures for a device with the formats and limits of '%s'; "
                         "make it again with that --device",
                         path, options->devices[i].name);
            return STATUS_USAGE;
        }
    }
    return STATUS_DONE;
}

// A baseline has the cost of each asset for one device: the last that was chosen.
static const judgement *find_itemised(const baseline *baseline, const report *report) {
    yajl_val devices = json_member(baseline->root, "devices"), last = NULL;
    for (size_t i = 0; i < devices->u.array.len; i++) {
        yajl_val chosen = json_member(devices->u.array.values[i], "chosen");
        last = YAJL_IS_TRUE(chosen) ? devices->u.array.values[i] : last;
    }
    if (device_costs_as(report->main->device, last))
        return report->main;
    for (size_t i = 0; i < report->judgements.count; i++)
        if (device_costs_as(report->judgements.items[i].device, last))
            return &report->judgements.items[i];
    return NULL;
}

void baseline_compare(baseline *baseline, const report *report) {
    baseline->itemised = find_itemised(baseline, report);
    if (baseline->itemised) {
        list_changes(baseline, report);
        baseline->comparable = !baseline->unreadable.count;
        return;
    }
    report_warning("only totals are compared: the baseline lists its assets for a device that is "
                   "not among these");
    baseline->comparable = true;
    for (size_t i = 0; i < report->survey.assets.count; i++)
        baseline->comparable &= is_complete(&report->survey.assets.items[i]);
}

static void write_changes(json *json, const char *key, const set_changes *changes, bool known) {
    json_open_array(json, key);
    for (size_t i = 0; i < changes->count; i++) {
        const set_change *change = &changes->items[i];
        json_open_object(json, NULL);
        json_text(json, "path", change->path);
        if (change->image)
            json_text(json, "image", change->image);
        json_number(json, "before_bytes", change->before);
        if (known)
            json_number(json, "after_bytes", change->after);
        json_close_object(json);
    }
    json_close_array(json);
}

void baseline_describe(const baseline *baseline, const report *report, json *json) {
    if (!baseline->root)
        return;
    json_open_object(json, "baseline");
    json_number(json, "total_bytes", baseline->totals[report->options->device_count - 1]);
    json_open_array(json, "devices");
    for (size_t i = 0; i < report->options->device_count; i++) {
        json_open_object(json, NULL);
        json_text(json, "name", report->judgements.items[i].device->name);
        json_number(json, "before_bytes", baseline->totals[i]);
        json_number(json, "after_bytes", report->judgements.items[i].cost.total);
        json_close_object(json);
    }
    json_close_array(json);
    if (baseline->itemised)
        json_text(json, "changes_device", baseline->itemised->device->name);
    write_changes(json, "changes", &baseline->changes, true);
    write_changes(json, "unreadable", &baseline->unreadable, false);
    json_bool(json, "comparable", baseline->comparable);
    json_bool(json, "overlapping", baseline->overlapping);
    json_close_object(json);
}

void baseline_free(baseline *baseline) {
    yajl_tree_free(baseline->root);
    free(baseline->totals);
    free(baseline->changes.items);
    free(baseline->unreadable.items);
}
