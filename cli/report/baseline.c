#include "report/baseline.h"

#include "core/inputs.h"
#include "core/terminal.h"
#include "core/text.h"

#include <string.h>

bool baseline_read(baseline *baseline, const arguments *arguments, const char *path) {
    berth_error error;
    *baseline = (struct baseline){json_file_read(path, &error)};
    yajl_val assets = json_member(baseline->root, "assets");
    if (YAJL_IS_ARRAY(assets) &&
        json_whole_number(json_member(baseline->root, "total_bytes"), &baseline->total)) {
        for (size_t i = 0; i < assets->u.array.len; i++) {
            yajl_val asset = assets->u.array.values[i], name = json_member(asset, "path");
            asset_change change = {YAJL_GET_STRING(name)};
            if (change.path && json_whole_number(json_member(asset, "total_bytes"), &change.before))
                list_push(&baseline->changes, change);
        }
        return true;
    }
    char *message = text_format(
        "%s: %s", path, baseline->root ? "not a result of 'berth check --json'" : error.message);
    input_failed(arguments, path, message);
    free(message);
    baseline_free(baseline);
    return false;
}

static int compare_paths(const void *left, const void *right) {
    return strcmp(((const asset_change *)left)->path, ((const asset_change *)right)->path);
}

static uint64_t size_of(const asset_change *change) {
    return change->after > change->before ? change->after - change->before
                                          : change->before - change->after;
}

static int compare_sizes(const void *left, const void *right) {
    int order = ORDER(size_of(right), size_of(left));
    return order ? order : compare_paths(left, right);
}

static void add_asset(baseline *baseline, size_t earlier, const surveyed *asset) {
    // As it would have been written.
    char *written = valid_utf8(asset->shown);
    asset_change *found = earlier ? bsearch(&(asset_change){written}, baseline->changes.items,
                                            earlier, sizeof *found, compare_paths)
                                  : NULL;
    free(written);
    uint64_t bytes = cost_of_asset(asset->profile).total;
    if (found)
        found->after = bytes;
    else
        list_push(&baseline->changes, (asset_change){asset->shown, 0, bytes});
}

void baseline_compare(baseline *baseline, const report *report) {
    yajl_val device = json_member(baseline->root, "device");
    if (YAJL_IS_STRING(device) && strcmp(device->u.string, report->main->device->name) != 0)
        report_warning("the baseline is for the device '%s', not '%s'", device->u.string,
                       report->main->device->name);
    size_t earlier = baseline->changes.count, kept = 0;
    list_sort(&baseline->changes, compare_paths);
    for (size_t i = 0; i < report->offenders.count; i++)
        add_asset(baseline, earlier, report->offenders.items[i]);
    for (size_t i = 0; i < baseline->changes.count; i++)
        if (size_of(&baseline->changes.items[i]))
            baseline->changes.items[kept++] = baseline->changes.items[i];
    baseline->changes.count = kept;
    list_sort(&baseline->changes, compare_sizes);
}

void baseline_describe(const baseline *baseline, json *json) {
    if (!baseline->root)
        return;
    json_open_object(json, "baseline");
    json_number(json, "total_bytes", baseline->total);
    json_open_array(json, "changes");
    for (size_t i = 0; i < baseline->changes.count; i++) {
        json_open_object(json, NULL);
        json_text(json, "path", baseline->changes.items[i].path);
        json_number(json, "before_bytes", baseline->changes.items[i].before);
        json_number(json, "after_bytes", baseline->changes.items[i].after);
        json_close_object(json);
    }
    json_close_array(json);
    json_close_object(json);
}

void baseline_free(baseline *baseline) {
    yajl_tree_free(baseline->root);
    free(baseline->changes.items);
}
