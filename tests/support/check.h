// What every test program needs: cmocka, seeded randomness, scratch files and a watched allocator.
#pragma once

#include "os/host.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

// src/base/error.h has the name `fail`, so cmocka loses it. Use fail_msg.
#include "base/error.h"
#pragma push_macro("fail")
#undef fail
#include <cmocka.h>
#pragma pop_macro("fail")

// cmocka 2 deprecates this for a name that cmocka 1 lacks.
#ifdef assert_uint_in_range
#undef assert_in_range
#define assert_in_range(value, least, most)                                                    \
    _assert_uint_in_range((uintmax_t)(value), (uintmax_t)(least), (uintmax_t)(most), __FILE__, \
                          __LINE__)
#endif

#undef fail_msg
#define fail_msg(...) (print_error(__VA_ARGS__), print_error("\n"), fail_here(__FILE__, __LINE__))
_Noreturn void fail_here(const char *file, int line);

// Like assert_true, but static analysis knows that it does not return on failure.
#define require(condition) ((condition) ? (void)0 : fail_msg("required: %s", #condition))

// Requires a call to succeed, and shows its berth_error if it does not.
#define require_ok(call, error) ((call) ? (void)0 : fail_msg("%s: %s", #call, (error).message))

// Requires an error of this code whose message holds `text`.
void assert_error(const berth_error *error, berth_code code, const char *text);

// The exit status by which a whole test program reports a skip.
#define EXIT_SKIPPED 77

typedef struct rng {
    uint64_t state; // the seed
} rng;

uint64_t rng_next(rng *rng);
uint32_t rng_below(rng *rng, uint32_t bound);
float rng_between(rng *rng, float low, float high);

// A folder of this process's own, removed at exit.
const char *scratch_folder(void);

// Writes a file under the scratch folder, with any folders in `name`. Returns its full path, which
// lasts until exit.
const char *scratch_write(const char *name, const void *bytes, size_t size);

// A whole file, from malloc, with a zero byte after it.
uint8_t *read_whole_file(const char *path, size_t *size);

// The folder of real files, or NULL where there is none.
const char *corpus_folder(void);

// Counts what is allocated through it, checks the sizes given back, and can refuse an allocation.
typedef struct watched_allocator {
    atomic_size_t live_bytes, peak_bytes, allocations;
    size_t refuse;               // the number of the one to refuse, from 1; 0 for none
    atomic_bool *raised_instead; // if given, that one succeeds, and sets this
} watched_allocator;

// A resolved host that allocates through `watched`.
berth_host watched_host(watched_allocator *watched);
