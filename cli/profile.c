// `berth profile`: what each asset will cost, and whether it should stream.
#include "core/inputs.h"
#include "core/json.h"
#include "core/terminal.h"
#include "core/text.h"
#include "nodes.h"
#include "survey/parallel.h"
#include "survey/patterns.h"
#include "survey/survey.h"

#include <string.h>

static const option option_quiet = {"quiet", OPTION_FLAG, NULL,
                                    "leave out the log lines of the files that are named",
                                    .letter = 'q'};

static const option option_nodes = {"nodes", OPTION_FLAG, NULL, "list nodes, skins and clips too"};

static const char *mode_name(bool streams) {
    return streams ? "streaming" : "eager";
}

static void write_textures(json *line, const berth_profile *profile) {
    json_open_array(line, "textures");
    for (size_t i = 0; i < profile->texture_count; i++) {
        const berth_profile_texture *texture = &profile->textures[i];
        json_open_object(line, NULL);
        json_text(line, "name", texture->name);
        json_number(line, "width", texture->width);
        json_number(line, "height", texture->height);
        json_text(line, "format", texture->format);
        json_number(line, "gpu_bytes", texture->gpu_bytes);
        json_number(line, "file_bytes", texture->file_bytes);
        json_close_object(line);
    }
    json_close_array(line);
}

static void print_json(const surveyed *asset) {
    const berth_profile *profile = asset->profile;
    json *line = json_begin(stdout);
    json_text(line, "path", asset->shown);
    json_text(line, "format", profile->format);
    json_number(line, "file_bytes", profile->file_bytes);
    json_number(line, "meshes", profile->meshes);
    json_number(line, "instances", profile->instances);
    json_number(line, "vertices", profile->vertices);
    json_number(line, "triangles", profile->triangles);
    json_number(line, "materials", profile->materials);
    json_number(line, "geometry_bytes", profile->geometry_bytes);
    json_number(line, "texture_bytes", profile->texture_bytes);
    json_number(line, "largest_mesh_bytes", profile->largest_mesh_bytes);
    json_bool(line, "monolithic", profile->monolithic);
    json_text(line, "character", berth_character_name(profile->character));
    json_text(line, "accuracy", berth_accuracy_name(profile->accuracy));
    json_number(line, "budget_bytes", profile->budget_bytes);
    json_open_array(line, "warnings");
    for (size_t i = 0; i < profile->warning_count; i++)
        json_text(line, NULL, profile->warnings[i]);
    json_close_array(line);
    write_textures(line, profile);
    json_open_object(line, "policy");
    json_text(line, "geometry", mode_name(profile->policy.stream_geometry));
    json_text(line, "texture", mode_name(profile->policy.stream_textures));
    json_text(line, "source", profile->policy.user_forced ? "user_forced" : "auto");
    json_open_array(line, "reasons");
    json_text(line, NULL, profile->policy.reasons[0]);
    json_text(line, NULL, profile->policy.reasons[1]);
    json_close_array(line);
    json_close_object(line);
    if (asset->content)
        nodes_write(line, asset->content);
    json_end(line);
}

static void print_accuracy(const berth_profile *profile, int width) {
    bool incomplete = profile->accuracy == BERTH_ACCURACY_INCOMPLETE;
    printf("%s%-*s%s", styled(stdout, incomplete ? STYLE_BAD : STYLE_PLAIN), width,
           berth_accuracy_name(profile->accuracy), styled(stdout, STYLE_PLAIN));
}

static void print_textures(const berth_profile *profile) {
    printf("\n  %s%10s  %-13s %-7s %10s  %s%s\n", styled(stdout, STYLE_BOLD), "on the GPU",
           "pixels", "format", "file", "texture", styled(stdout, STYLE_PLAIN));
    for (size_t i = 0; i < profile->texture_count; i++) {
        const berth_profile_texture *texture = &profile->textures[i];
        char pixels[32];
        snprintf(pixels, sizeof pixels, "%u x %u", texture->width, texture->height);
        printf("  %10s  %-13s %-7s %10s  ", size_text(texture->gpu_bytes).text,
               texture->width ? pixels : "?", texture->format, size_text(texture->file_bytes).text);
        print_text(stdout, texture->name);
        putchar('\n');
    }
}

static void print_details(const surveyed *asset, const char *device) {
    const berth_profile *profile = asset->profile;
    uint64_t total = plus(profile->geometry_bytes, profile->texture_bytes);
    fputs(styled(stdout, STYLE_BOLD), stdout);
    print_text(stdout, asset->shown);
    printf("%s (%s, %s)\n\n", styled(stdout, STYLE_PLAIN), profile->format,
           size_text(profile->file_bytes).text);
    printf("  geometry  %10s  meshes %s, instances %s, vertices %s, triangles %s\n",
           size_text(profile->geometry_bytes).text, count_text(profile->meshes).text,
           count_text(profile->instances).text, count_text(profile->vertices).text,
           count_text(profile->triangles).text);
    printf("  textures  %10s  images %s, materials %s\n", size_text(profile->texture_bytes).text,
           count_text(profile->texture_count).text, count_text(profile->materials).text);
    printf("  %stotal     %10s%s  %.1f%% of ", styled(stdout, STYLE_BOLD), size_text(total).text,
           styled(stdout, STYLE_PLAIN), 100 * (double)total / (double)profile->budget_bytes);
    printf("%s (", size_text(profile->budget_bytes).text);
    print_text(stdout, device ? device : "the budget");
    printf(")\n\n  character %s\n  accuracy  ", berth_character_name(profile->character));
    print_accuracy(profile, 0);
    printf("\n  policy    %s\n            %s\n", profile->policy.reasons[0],
           profile->policy.reasons[1]);
    if (profile->texture_count)
        print_textures(profile);
}

static void print_heading(void) {
    printf("%s%10s %10s %8s %11s  %-18s %-9s %-11s %s%s\n", styled(stdout, STYLE_BOLD), "geometry",
           "textures", "meshes", "triangles", "character", "streams", "accuracy", "asset",
           styled(stdout, STYLE_PLAIN));
}

static void print_row(const surveyed *asset) {
    static const char *const streams[2][2] = {{"nothing", "textures"}, {"geometry", "both"}};
    const berth_profile *profile = asset->profile;
    printf("%10s %10s %8s %11s  %-18s %-9s ", size_text(profile->geometry_bytes).text,
           size_text(profile->texture_bytes).text, count_text(profile->meshes).text,
           count_text(profile->triangles).text, berth_character_name(profile->character),
           streams[profile->policy.stream_geometry][profile->policy.stream_textures]);
    print_accuracy(profile, 12);
    print_text(stdout, asset->shown);
    putchar('\n');
}

static void print_log(char *lines) {
    for (char *end; lines && (end = strchr(lines, '\n')); lines = end + 1) {
        *end = 0;
        print_text(stderr, lines);
        fputc('\n', stderr);
    }
}

static exit_status print_survey(const survey *survey, const char *device) {
    const arguments *arguments = survey->arguments;
    bool as_json = option_given(arguments, &option_json);
    exit_status status = STATUS_DONE;
    // All messages come first, so that they do not break the table up.
    survey_report_left_out(survey);
    for (size_t i = 0; i < survey->assets.count; i++) {
        const surveyed *asset = &survey->assets.items[i];
        if (!option_given(arguments, &option_quiet))
            print_log(asset->log);
        status = (exit_status)larger(status, survey_report(survey, asset));
        if (as_json && asset->profile)
            print_json(asset);
    }
    for (size_t i = 0, rows = 0; !as_json && i < survey->assets.count; i++) {
        const surveyed *asset = &survey->assets.items[i];
        if (asset->profile && survey->assets.count == 1) {
            print_details(asset, device);
        } else if (asset->profile) {
            if (!rows++)
                print_heading();
            print_row(asset);
        }
    }
    for (size_t i = 0; !as_json && i < survey->assets.count; i++)
        if (survey->assets.items[i].content)
            nodes_print(&survey->assets.items[i]);
    return status;
}

static exit_status run(const arguments *arguments) {
    asset_options options;
    if (!asset_options_read(arguments, &options))
        return STATUS_USAGE;
    survey survey;
    exit_status status = STATUS_USAGE;
    if (survey_run(&survey, arguments, arguments->operands, arguments->operand_count, &options.desc,
                   WITH_LOGS)) {
        if (option_given(arguments, &option_nodes))
            nodes_read(&survey);
        status = print_survey(&survey, options.device_name);
        survey_free(&survey);
    }
    asset_options_free(&options);
    return status;
}

const command profile_command = {
    .name = "profile",
    .operands = "PATH...",
    .summary = "say what assets will cost on a GPU, and whether they should stream",
    .description = "Reads structure and headers only. One asset is shown in detail, and several as "
                   "a table. A folder or pack stands for the models and images in it, without the "
                   "textures and layers that belong to a model.",
    .options = {ASSET_OPTIONS, &option_nodes, &option_exclude, &option_json, &option_quiet,
                &option_root, &option_jobs},
    .examples = {{"berth profile city.glb", "Show one model's cost, texture by texture."},
                 {"berth profile assets --device ios-low", "List a folder's assets for a phone."},
                 {"berth profile assets --json | jq .texture_bytes", "Pick out one figure."}},
    .run = run,
};
