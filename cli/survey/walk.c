#include "survey/walk.h"

#include "core/pictures.h"
#include "core/terminal.h"
#include "survey/list.h"

#include <errno.h>
#include <search.h>
#include <string.h>

static int compare_ids(const void *left, const void *right) {
    const file_id *a = left, *b = right;
    if (a->number != b->number)
        return ORDER(a->number, b->number);
    return a->device != b->device ? ORDER(a->device, b->device) : strcmp(a->entry, b->entry);
}

bool file_set_has(const file_set *set, file_id file) {
    return tfind(&file, &set->tree, compare_ids);
}

bool file_set_add(file_set *set, file_id file) {
    if (file_set_has(set, file))
        return false;
    size_t size = strlen(file.entry) + 1;
    file_id *id = must_have(malloc(sizeof *id + size));
    *id = (file_id){file.device, file.number, memcpy(id + 1, file.entry, size)};
    must_have(tsearch(id, &set->tree, compare_ids));
    return true;
}

void file_set_free(file_set *set) {
    while (set->tree) {
        file_id *id = *(file_id **)set->tree;
        tdelete(id, &set->tree, compare_ids);
        free(id);
    }
}

bool real_path_within(const char *path, const char *place) {
    size_t length = strlen(place) - (place[strlen(place) - 1] == '/');
    return strncmp(path, place, length) == 0 && (!path[length] || path[length] == '/');
}

static const char *const models[] = {"gltf", "glb", "vrm", "usd", "usda", "usdc", "usdz", "obj",
                                     "fbx",  "stl", "ply", "dae", "3ds",  "3mf",  NULL};

// NULL unless the name is a model's or a picture's.
static const char *why_passed_over(const char *name) {
    // Assimp reads these, but they are mostly sources that lie beside what was exported from them.
    static const char *const rare[] = {"ac",  "amf",     "ase",     "b3d",  "blend", "cob",  "dxf",
                                       "ifc", "iqm",     "irrmesh", "lwo",  "lws",   "lxo",  "md2",
                                       "md3", "md5mesh", "mdl",     "ms3d", "off",   "ogex", "pmx",
                                       "smd", "x",       "x3d",     "xgl",  "zae",   "zgl",  NULL};
    static const char *const unread[] = {
        "3dm",  "abc", "b3dm", "c4d", "drc", "dwg",  "e57",     "i3dm", "iges", "igs",   "las",
        "laz",  "ma",  "max",  "mb",  "pmd", "pnts", "reality", "scn",  "skp",  "splat", "spz",
        "step", "stp", "u3d",  "vdb", "vox", "vrml", "wrl",     "x3db", "x3dv", "ztl",   NULL};
    return has_extension(name, rare)     ? PASSED_OVER_UNNAMED
           : has_extension(name, unread) ? PASSED_OVER_UNREAD
                                         : why_picture_is_passed_over(name);
}

typedef ARRAY(char *) paths;

typedef struct pending {
    paths folders, links; // links go last, so that a folder is listed under its own name
    size_t files;
} pending;

found_kind kind_of_name(const char *name) {
    return has_extension(name, models) ? FOUND_MODEL
           : named_as_picture(name)    ? FOUND_IMAGE
           : why_passed_over(name)     ? FOUND_OTHER
                                       : FOUND_UNKNOWN;
}

// False for a name that is neither a model's nor a picture's.
static bool classify(const char *name, found_kind *kind, const char **cause) {
    *kind = kind_of_name(name);
    *cause = *kind == FOUND_OTHER ? why_passed_over(name) : NULL;
    return *kind != FOUND_UNKNOWN;
}

typedef struct listing {
    folder_walk *walk;
    pending *pending;
    const char *folder;
} listing;

static void take_entry(void *user, const char *name, system_kind kind) {
    folder_walk *walk = ((listing *)user)->walk;
    pending *pending = ((listing *)user)->pending;
    const char *folder = ((listing *)user)->folder, *cause;
    found_kind found;
    bool known = classify(name, &found, &cause) || walk->every_file;
    if (name[0] == '.' || (kind == SYSTEM_FILE && !known))
        return;
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    char *path = text_format("%s%s%s", folder, slash, name);
    if (kind != SYSTEM_FILE && system_is_folder(path)) {
        paths *queue = kind == SYSTEM_LINK ? &pending->links : &pending->folders;
        list_push(queue, path);
    } else if (known) {
        progress_show("files found", ++pending->files, 0);
        walk->found(walk->user, path, found, cause);
    } else {
        free(path);
    }
}

// Returns why the folder cannot be listed, or NULL.
static const char *list_folder(folder_walk *walk, pending *pending, const char *folder) {
    system_file status;
    if (system_inspect(folder, &status) && !file_set_add(&walk->seen, file_id_of(&status)))
        return NULL;
    char *real = walk->boundary ? system_real_path(folder) : NULL;
    bool outside = real && !real_path_within(real, walk->boundary);
    free(real);
    if (outside)
        return "outside the root";
    return system_list(folder, take_entry, &(listing){walk, pending, folder}) ? NULL
                                                                              : strerror(errno);
}

static int compare_paths(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

void walk_folder(folder_walk *walk, const char *folder) {
    pending pending = {0};
    list_push(&pending.folders, must_have(strdup(folder)));
    while (pending.folders.count || pending.links.count) {
        // A whole round is sorted, so that which of two links wins never depends on the disk.
        paths *queue = pending.folders.count ? &pending.folders : &pending.links;
        paths round = *queue;
        *queue = (paths){0};
        list_sort(&round, compare_paths);
        for (size_t i = 0; i < round.count; i++) {
            const char *problem = list_folder(walk, &pending, round.items[i]);
            if (problem)
                walk->found(walk->user, round.items[i], FOUND_PROBLEM, problem);
            else
                free(round.items[i]);
        }
        free((void *)round.items);
    }
}

typedef struct pack_walk {
    folder_walk *walk;
    const char *shown;
} pack_walk;

static bool take_pack_entry(void *user, const char *entry) {
    const pack_walk *pack = user;
    found_kind kind;
    const char *cause;
    bool known = classify(entry, &kind, &cause) || pack->walk->every_file;
    if (known && entry[0] != '.' && !strstr(entry, "/."))
        pack->walk->found(pack->walk->user, text_format("%s[%s]", pack->shown, entry), kind, cause);
    return true;
}

bool walk_enters_pack(const folder_walk *walk, const char *typed, const char *real) {
    return real && named_as_pack(typed) &&
           (!walk->boundary || real_path_within(real, walk->boundary));
}

void walk_pack(folder_walk *walk, const char *located, const char *shown) {
    berth_files *files = must_have(berth_files_create(NULL, NULL));
    berth_error error;
    berth_mount_id pack = berth_files_mount(files, &(berth_mount_desc){.path = located}, &error);
    if (pack.id)
        berth_files_list(files, pack, take_pack_entry, &(pack_walk){walk, shown});
    else
        walk->found(walk->user, must_have(strdup(shown)), FOUND_PROBLEM,
                    without_name(error.message, located));
    berth_files_destroy(files);
}
