// `berth demo`: generates a city and some pictures, and shows what berth does with them.
#include "core/process.h"
#include "core/terminal.h"
#include "core/text.h"
#include "demo/folder.h"
#include "demo/generate.h"
#include "load/run.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

extern const command prewarm_command;

enum {
    PICTURES = 5,
    CITY_TO_BUDGET = 8,
};

static const option option_out = {
    "out", OPTION_PATH, "DIR", "where the files are written (default: berth-demo)", .letter = 'o'};
static const option option_size = {"size",
                                   OPTION_SIZE,
                                   "SIZE",
                                   "about what the whole city takes on a GPU (default: 768MiB)",
                                   .least = BERTH_MIB,
                                   .most = 64 * BERTH_GIB};
static const option option_files_only = {"files-only", OPTION_FLAG, NULL,
                                         "write the city and the pictures, and stop"};

typedef struct demo {
    const arguments *arguments;
    const char *folder;
    char *city, *pictures[PICTURES];
    uint64_t size, budget;
    bool on_gpu; // rather than on the null backend
} demo;

static void print_heading(const char *heading) {
    printf("\n%s%s%s\n", styled(stdout, STYLE_BOLD), heading, styled(stdout, STYLE_PLAIN));
    fflush(stdout);
}

static exit_status write_files(const demo *demo) {
    fputs("Writing a city and some 4K pictures to ", stdout);
    print_text(stdout, demo->folder);
    puts("");
    fflush(stdout);
    return generate_files(demo->folder, demo->size, PICTURES);
}

static exit_status profile_city(const demo *demo, uint64_t *bytes) {
    print_heading("What will it cost? From headers alone:");
    berth_files *files =
        must_have(berth_files_create(&(berth_files_desc){.unconfined = true}, NULL));
    berth_error error;
    berth_profile *profile = berth_profile_file(
        files, demo->city, &(berth_profile_desc){.gpu_budget = demo->budget}, &error);
    bool read = profile;
    if (profile) {
        *bytes = profile->geometry_bytes + profile->texture_bytes;
        printf("  %s meshes in %s and %s textures in %s, for a budget of %s\n  %s\n  %s\n",
               count_text(profile->meshes).text, size_text(profile->geometry_bytes).text,
               count_text(profile->texture_count).text, size_text(profile->texture_bytes).text,
               size_text(demo->budget).text, profile->policy.reasons[0],
               profile->policy.reasons[1]);
    } else {
        report_error("%s", error.message);
    }
    berth_profile_free(profile);
    berth_files_destroy(files);
    return read ? STATUS_DONE : STATUS_UNREADABLE;
}

static void print_backend(const backend *backend) {
    printf("  on the %s backend (", backend_name(backend));
    print_text(stdout, backend_device(backend));
    puts(")");
}

static exit_status load_city(demo *demo, uint64_t budget, bool tour, load_result *result) {
    backend *backend = backend_open(demo->arguments);
    if (!backend)
        return STATUS_USAGE;
    print_backend(backend);
    demo->on_gpu = strcmp(backend_name(backend), "null") != 0;
    asset_options options = {.desc.gpu_budget = budget};
    load_request request = {(const char *[]){demo->city}, 1, &options, tour, terminal_log(false)};
    exit_status status = load_run(demo->arguments, backend, &request, result);
    if (status == STATUS_DONE)
        printf("  %s: %s loads and %s evictions in %.1f s\n",
               tour                            ? "toured"
               : result->stats.shortfall_bytes ? "loaded what fits"
                                               : "loaded whole",
               count_text(result->stats.loads).text, count_text(result->stats.evictions).text,
               result->total_ms / 1000);
    const scene_totals *totals = &result->totals;
    if (status == STATUS_DONE && (totals->reduced_meshes || totals->absent_meshes))
        printf("  at the end, %s meshes had less detail, and %s in view were absent\n",
               count_text(totals->reduced_meshes).text, count_text(totals->absent_meshes).text);
    backend_close(backend);
    return status;
}

static exit_status play_pictures(const demo *demo) {
    print_heading("What can be made ready before it is needed? A slideshow:");
    char *words[PICTURES + 7] = {"--dwell", "400"};
    size_t count = 2;
    const option *passed_on[] = {&option_backend, &option_threads};
    char *const spellings[] = {"--backend", "--threads"};
    for (size_t i = 0; i < 2; i++) {
        if (option_given(demo->arguments, passed_on[i])) {
            words[count++] = spellings[i];
            words[count++] = (char *)option_text(demo->arguments, passed_on[i]);
        }
    }
    memcpy(words + count, demo->pictures, sizeof demo->pictures);
    return command_run(&prewarm_command, words);
}

static void print_comparison(const demo *demo, const load_result *streamed,
                             const load_result *eager) {
    printf("\n  %-22s%12s%12s\n", "", "streamed", "eager");
    printf("  %-22s%9.0f ms%9.0f ms\n", "first frame after", streamed->first_usable_ms,
           eager->total_ms);
    printf("  %-22s%12s%12s\n", demo->on_gpu ? "GPU memory at most" : "bytes counted at most",
           size_text(streamed->stats.peak_gpu_bytes).text,
           size_text(eager->stats.peak_gpu_bytes).text);
    printf("  %-22s%12s%12s\n", "process at most", size_text(streamed->peak_rss_bytes).text,
           size_text(eager->peak_rss_bytes).text);
    if (!demo->on_gpu)
        puts("\n  No GPU memory was measured: the null backend reads every byte and keeps none.\n"
             "  With a Vulkan driver, even one in software, the demo uses that.");
}

#ifdef BERTH_HAS_VIEWER
static void print_path_for_shell(const char *path) {
    bool plain = !path[strspn(path, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                    "0123456789_-./")];
    print_text(stdout, plain ? path : "DIR");
}

static void print_invitation(const demo *demo, const char *tool) {
    print_heading("To see it, with a graph of the budget:");
    printf("  %s view --budget %" PRIu64 "MiB --camera 0,320,640,0,80,0 ", tool,
           demo->budget / BERTH_MIB);
    print_path_for_shell(demo->folder);
    printf("/" CITY_FILE "\n  (press - to halve the budget, and C to colour by detail)\n  %s view ",
           tool);
    print_path_for_shell(demo->folder);
    puts("/picture-*.jpg");
}
#else
static void print_invitation(const demo *demo, const char *tool) {
    (void)demo, (void)tool;
    puts("\nThis build has no viewer to show it in: that needs GLFW, stb and DejaVu Sans.");
}
#endif

// The eager load comes last, since the process's peak only rises.
static exit_status show(demo *demo) {
    uint64_t bytes = 0;
    load_result streamed, eager;
    exit_status status = profile_city(demo, &bytes);
    if (status == STATUS_DONE) {
        print_heading("What should be on the GPU now? A flight through the city:");
        status = load_city(demo, demo->budget, true, &streamed);
    }
    if (status == STATUS_DONE)
        status = play_pictures(demo);
    if (status == STATUS_DONE) {
        print_heading("And without streaming?");
        status = load_city(demo, bytes + bytes / 8, false, &eager);
    }
    if (status == STATUS_DONE) {
        print_comparison(demo, &streamed, &eager);
        print_invitation(demo, process_name());
    }
    return status;
}

static exit_status run(const arguments *arguments) {
    demo demo = {arguments, option_text(arguments, &option_out),
                 .size = option_number(arguments, &option_size, 768 * BERTH_MIB)};
    demo.folder = demo.folder ? demo.folder : "berth-demo";
    demo.budget = (demo.size / CITY_TO_BUDGET + BERTH_MIB - 1) / BERTH_MIB * BERTH_MIB;
    exit_status status = write_files(&demo);
    if (status != STATUS_DONE || option_given(arguments, &option_files_only))
        return status;

    demo.city = folder_path(demo.folder, CITY_FILE, 0);
    for (unsigned i = 0; i < PICTURES; i++)
        demo.pictures[i] = folder_path(demo.folder, PICTURE_FILE, i + 1);
    status = show(&demo);
    for (unsigned i = 0; i < PICTURES; i++)
        free(demo.pictures[i]);
    free(demo.city);
    return status;
}

const command demo_command = {
    .name = "demo",
    .summary = "generate a city and some pictures, and stream and prewarm them",
    .description = "Profiles the city, tours it within an eighth of its size, plays the pictures, "
                   "and compares that with loading the city whole. It needs no display. The files "
                   "take about half of SIZE on disk, and stay there for `berth view`.",
    .options = {&option_out, &option_size, &option_files_only, &option_backend, &option_threads},
    .examples = {{"berth demo", "See what berth does."},
                 {"berth demo --size 2GiB --files-only -o big",
                  "Make a city of 10,000 meshes and 200 textures to test with."}},
    .run = run,
};
