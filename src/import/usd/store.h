// What one import of a USD scene keeps while it runs: names, paths, and the bound on its work.
//
// An error that ends the import sticks in `failed`. Calls go on returning harmless values, so code
// need only look where it loops or reports.
#pragma once

#include "asset/importer.h"
#include "base/map.h"

typedef enum usd_path_kind {
    PATH_PRIM,
    PATH_VARIANT, // named "{set=choice}"
    PATH_PROPERTY,
} usd_path_kind;

// Names and paths are interned: equal ones are the same pointer.
typedef struct usd_path {
    const struct usd_path *parent; // NULL for the root
    const struct usd_path *plain;  // this path without its variants
    const char *name;
    uint32_t length;
    usd_path_kind kind;
} usd_path;

typedef ARRAY(source *) usd_files;

typedef struct usd_store {
    asset *asset;
    const berth_host *host;
    const cancel_flag *cancel;
    berth_error *error;
    bool failed;
    uint64_t steps_left;
    arena arena;
    usd_path root;
    map names, paths;
    map specs; // by layer and path, and by prim spec and property name
    map layers, stacks;
    usd_files *files; // retained for as long as the asset
} usd_store;

void usd_store_init(usd_store *store, asset *asset, usd_files *files, berth_error *error);
void usd_store_free(usd_store *store);

// These are false, for `return usd_fail(...)`.
#define usd_fail(store, ...) \
    ((store)->failed ? false : ((store)->failed = true, fail((store)->error, __VA_ARGS__)))
bool usd_fail_memory(usd_store *store);

// Notes the outcome of a call that was given `store->error`, and returns it.
bool usd_check(usd_store *store, bool ok);

#define usd_warn(store, accuracy, ...)                                              \
    ((void)((store)->failed || asset_warn((store)->asset, accuracy, __VA_ARGS__) || \
            usd_fail_memory(store)))

// Says that part of the scene is left out because of `cause`, or ends the import if the cause is
// memory, a limit, or that it is cancelled.
void usd_leave_out(usd_store *store, const char *what, const berth_error *cause);

// Work is paid for by the bytes of the layers, so that a small file cannot ask for much of it.
// Spending also fails once the import is cancelled.
void usd_earn(usd_store *store, uint64_t layer_bytes);
bool usd_spend(usd_store *store, uint64_t steps);

// A step makes something; so many looks at what is there cost as much.
#define USD_VISITS_PER_STEP 32

// Zeroed, and freed with the store. NULL on failure.
void *usd_alloc(usd_store *store, uint64_t size);
void *usd_copy(usd_store *store, const void *bytes, uint64_t size);

#define usd_push(store, array, ...) \
    (array_push((store)->host, array, __VA_ARGS__) || usd_fail_memory(store))

// As map_insert. NULL on failure.
map_value *usd_slot(usd_store *store, map *map, const void *key, size_t size);

// For maps whose keys are two pointers.
void *usd_pair_find(const map *map, const void *first, const void *second);
map_value *usd_pair_slot(usd_store *store, map *map, const void *first, const void *second);

const char *usd_intern(usd_store *store, const char *text, size_t length);
const char *usd_name(usd_store *store, const char *format, ...) PRINTF_LIKE(2);

// NULL if no layer has used the name.
const char *usd_known_name(const usd_store *store, const char *text);

// What follows `prefix` in `text`, or NULL if it starts otherwise.
const char *usd_after(const char *text, const char *prefix);

// False for NULL.
bool usd_is(const char *text, const char *other);

const usd_path *usd_path_append(usd_store *store, const usd_path *parent, usd_path_kind kind,
                                const char *name);

// Reads an absolute path, or one relative to `anchor`. NULL if it is empty or leaves the root.
const usd_path *usd_path_parse(usd_store *store, const usd_path *anchor, const char *text);

bool usd_path_within(const usd_path *path, const usd_path *prefix);

// `path` must be within `from`.
const usd_path *usd_path_move(usd_store *store, const usd_path *path, const usd_path *from,
                              const usd_path *to);

// For messages. Lasts as long as the store.
const char *usd_path_text(usd_store *store, const usd_path *path);
