// `berth load`: puts scenes on a GPU within a budget, and says what that took.
#include "core/inputs.h"
#include "core/json.h"
#include "core/overwrite.h"
#include "core/terminal.h"
#include "core/text.h"
#include "gpu/recording.h"
#include "gpu/view_options.h"
#include "load/run.h"

static const option option_tour = {"tour", OPTION_FLAG, NULL,
                                   "fly a camera through the scenes, and stream what it sees"};

static void print_json(const backend *backend, const load_result *result) {
    const berth_stats *stats = &result->stats;
    json *line = json_begin(stdout);
    json_text(line, "backend", backend_name(backend));
    json_text(line, "device", backend_device(backend));
    json_number(line, "budget_bytes", stats->budget_bytes);
    json_number(line, "peak_gpu_bytes", stats->peak_gpu_bytes);
    json_number(line, "peak_slack_bytes", result->peak_slack_bytes);
    json_number(line, "peak_staging_bytes", stats->peak_staging_bytes);
    json_number(line, "peak_scratch_bytes", stats->peak_scratch_bytes);
    json_number(line, "start_rss_bytes", result->start_rss_bytes);
    json_number(line, "peak_rss_bytes", result->peak_rss_bytes);
    json_number(line, "assimp_rss_bytes", result->assimp_rss_bytes);
    json_number(line, "meshes", result->totals.meshes);
    json_number(line, "resident_meshes", result->totals.resident_meshes);
    json_number(line, "reduced_meshes", result->totals.reduced_meshes);
    json_number(line, "absent_meshes", result->totals.absent_meshes);
    json_real(line, "worst_error_pixels", result->totals.worst_error_pixels);
    json_number(line, "builds", stats->builds);
    json_number(line, "derived_bytes", stats->derived_bytes);
    json_number(line, "cache_hits", stats->cache_hits);
    json_number(line, "cache_writes", stats->cache_writes);
    json_number(line, "resident_textures", stats->resident_textures);
    json_number(line, "missing_textures",
                result->totals.textures - result->totals.resident_textures);
    json_number(line, "resident_bytes", stats->resident_bytes);
    json_number(line, "uploaded_bytes", stats->uploaded_bytes);
    json_number(line, "shortfall_bytes", stats->shortfall_bytes);
    json_number(line, "loads", stats->loads);
    json_number(line, "allocations", backend_allocations(backend));
    json_number(line, "evictions", stats->evictions);
    json_number(line, "frames", stats->frames);
    json_real(line, "first_usable_ms", result->first_usable_ms);
    json_real(line, "total_ms", result->total_ms);
    json_end(line);
}

static void print_summary(const backend *backend, const load_result *result) {
    const berth_stats *stats = &result->stats;
    const scene_totals *totals = &result->totals;
    printf("backend    %s (", backend_name(backend));
    print_text(stdout, backend_device(backend));
    printf(")\nresident   %s of %s meshes and %s of %s textures, in %s\n",
           count_text(totals->resident_meshes).text, count_text(totals->meshes).text,
           count_text(totals->resident_textures).text, count_text(totals->textures).text,
           size_text(stats->resident_bytes).text);
    if (totals->reduced_meshes || totals->absent_meshes)
        printf("detail     %s meshes with less, at worst %.1f pixels off; %s absent\n",
               count_text(totals->reduced_meshes).text, totals->worst_error_pixels,
               count_text(totals->absent_meshes).text);
    if (stats->shortfall_bytes)
        printf("shortfall  %s%s wanted but left out or reduced%s\n", styled(stdout, STYLE_WARNING),
               size_text(stats->shortfall_bytes).text, styled(stdout, STYLE_PLAIN));
    printf("GPU peak   %s of a budget of %s\n", size_text(stats->peak_gpu_bytes).text,
           size_text(stats->budget_bytes).text);
    printf("RSS peak   %s, from %s at the start; staging %s",
           size_text(result->peak_rss_bytes).text, size_text(result->start_rss_bytes).text,
           size_text(stats->peak_staging_bytes).text);
    if (result->assimp_rss_bytes)
        printf(", berth-assimp at most %s", size_text(result->assimp_rss_bytes).text);
    printf("\nwork       %s loads of %s, %s evictions, %s frames\n", count_text(stats->loads).text,
           size_text(stats->uploaded_bytes).text, count_text(stats->evictions).text,
           count_text(stats->frames).text);
    if (stats->cache_hits || stats->cache_writes)
        printf("cache      %s found, %s written\n", count_text(stats->cache_hits).text,
               count_text(stats->cache_writes).text);
    printf("time       usable after %.0f ms, done after %.0f ms\n", result->first_usable_ms,
           result->total_ms);
}

static exit_status run(const arguments *arguments) {
    asset_options options;
    if (!asset_options_read(arguments, &options))
        return STATUS_USAGE;
    backend *backend =
        outputs_spare_operands(arguments, &options.desc) ? backend_open(arguments) : NULL;
    load_request request = {arguments->operands, arguments->operand_count, &options,
                            option_given(arguments, &option_tour), scenes_log};
    load_result result = {0};
    exit_status status = backend ? load_run(arguments, backend, &request, &result) : STATUS_USAGE;
    if (result.ran && option_given(arguments, &option_json))
        print_json(backend, &result);
    else if (result.ran && result.totals.open)
        print_summary(backend, &result);
    backend_close(backend);
    asset_options_free(&options);
    return status;
}

const command load_command = {
    .name = "load",
    .operands = "PATH...",
    .summary = "load models and images onto a GPU within a budget",
    .description =
        "Makes as much resident as fits: every mesh and texture at its coarsest, then "
        "finer ones. With --tour, a camera flies through the scenes instead, and what it sees "
        "streams in and out. Where the GPU uses the machine's memory, the budget is lowered to "
        "what the machine can give.\n"
        "Exits with 1 if a mesh with no coarser form, or a forced full load, cannot fit.",
    .options = {ASSET_OPTIONS, &option_backend, &option_threads, &option_tour, &option_detail,
                CACHE_OPTIONS, RECORDING_OPTIONS, &option_root, &option_json},
    .examples = {{"berth load helmet.glb --budget 8MiB", "See what is left of it in 8 MiB."},
                 {"berth load city.gltf --device ios-low --tour --trace tour.json",
                  "Stream it along a flight, and keep a trace for Perfetto."}},
    .run = run,
};
