#include "scenes.h"

#include "core/inputs.h"
#include "core/json.h"
#include "core/process.h"
#include "core/terminal.h"
#include "fit.h"
#include "view_options.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>

#define USABLE_COVERAGE 0.9F

static void tell(void *unused, berth_log_level level, const char *line) {
    if (level == BERTH_LOG_WARNING)
        report_error("%s", line);
    else
        terminal_log(true).write(unused, level, line);
}

const berth_log scenes_log = {tell};

berth_context *scenes_context(const arguments *arguments, berth_desc *desc) {
    desc->unconfined = inputs_unconfined(arguments);
    fit_cache(arguments, desc);
    berth_error error;
    berth_context *context = berth_create(desc, &error);
    if (!context)
        report_error("%s", error.message);
    else if (inputs_mount(arguments, berth_context_files(context)))
        return context;
    berth_destroy(context);
    return NULL;
}

scene_set scenes_open(berth_context *context, const arguments *arguments, const char *const *paths,
                      size_t count, const asset_options *options, bool preload) {
    scene_set set = {context, paths, must_have(calloc(count, sizeof(berth_scene))), count,
                     must_have(calloc(count, sizeof(uint64_t)))};
    berth_scene_desc desc = {
        .preset = options->desc.preset,
        .variants = options->desc.variants,
        .variant_count = options->desc.variant_count,
        .preload = preload,
        .detail = (berth_detail)option_number(arguments, &option_detail, BERTH_DETAIL_PAGES)};
    for (size_t i = 0; i < count; i++) {
        char *path = input_path(arguments, paths[i]);
        set.scenes[i] = berth_scene_open(context, path, &desc);
        free(path);
        if (!set.scenes[i].id)
            out_of_memory();
    }
    return set;
}

// Times are in whole seconds, so a stamp changes once more when a file is no longer fresh.
static uint64_t add_stamp(uint64_t stamp, const char *path) {
    system_file file;
    if (!system_inspect(path, &file))
        return stamp;
    bool fresh = time(NULL) - file.modified < 2;
    return (stamp * 31 + 2 * (uint64_t)file.modified + fresh) * 1000003 + file.size +
           (file.number << 32);
}

void scenes_reload_changed(scene_set *set, const arguments *arguments) {
    for (size_t i = 0; i < set->count; i++) {
        const berth_profile *profile = berth_scene_query(set->context, set->scenes[i]).profile;
        uint64_t stamp = add_stamp(1, set->paths[i]);
        for (size_t k = 0; profile && k < profile->file_count; k++) {
            char *path = input_os_path(arguments, profile->files[k]);
            stamp = add_stamp(stamp, path);
            free(path);
        }
        if (set->stamps[i] && stamp != set->stamps[i])
            berth_scene_reload(set->context, set->scenes[i]);
        set->stamps[i] = stamp;
    }
}

scene_totals scenes_survey(const scene_set *set) {
    scene_totals totals = {.bounds = {{FLT_MAX, FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX, -FLT_MAX}},
                           .usable = true};
    for (size_t i = 0; i < set->count; i++) {
        berth_scene_status status = berth_scene_query(set->context, set->scenes[i]);
        totals.opening += status.state == BERTH_SCENE_OPENING;
        if (status.state != BERTH_SCENE_OPEN)
            continue;
        totals.open++;
        totals.meshes += status.meshes;
        totals.resident_meshes += status.resident_meshes;
        totals.absent_meshes += status.absent_meshes;
        totals.reduced_meshes += status.reduced_meshes;
        totals.worst_error_pixels = fmaxf(totals.worst_error_pixels, status.worst_error_pixels);
        totals.textures += status.textures;
        totals.resident_textures += status.resident_textures;
        totals.usable &= status.meshes ? status.coverage >= USABLE_COVERAGE
                                       : status.resident_textures == status.textures;
        for (int axis = 0; axis < 3; axis++) {
            totals.bounds.min[axis] = fminf(totals.bounds.min[axis], status.bounds.min[axis]);
            totals.bounds.max[axis] = fmaxf(totals.bounds.max[axis], status.bounds.max[axis]);
        }
    }
    totals.usable &= !totals.opening;
    if (totals.bounds.min[0] > totals.bounds.max[0])
        totals.bounds = (berth_box){.max = {1, 1, 1}};
    return totals;
}

static exit_status judge(const arguments *arguments, const char *path, berth_scene_status status) {
    if (status.error && option_given(arguments, &option_json)) {
        json *line = json_begin(stdout);
        json_text(line, "path", path);
        json_text(line, "error", status.error->message);
        json_end(line);
    }
    if (status.error)
        return status.error->code == BERTH_ERROR_CANNOT_FIT ? STATUS_OVER_BUDGET
                                                            : STATUS_UNREADABLE;
    return status.profile && status.profile->accuracy == BERTH_ACCURACY_INCOMPLETE
               ? STATUS_UNREADABLE
               : STATUS_DONE;
}

exit_status scenes_close(scene_set *set, const arguments *arguments) {
    exit_status worst = STATUS_DONE;
    for (size_t i = 0; i < set->count; i++) {
        exit_status status =
            judge(arguments, set->paths[i], berth_scene_query(set->context, set->scenes[i]));
        worst = status > worst ? status : worst;
        berth_scene_close(set->context, set->scenes[i]);
    }
    free(set->scenes);
    free(set->stamps);
    return worst;
}
