// A slideshow on SDL2's renderer, which has no mips and no adapter: it takes whole images, and
// carries out berth's commands by hand.
//
//   example_slideshow_sdl FOLDER MILLISECONDS a.png b.jpg ...
#include <SDL.h>
#include <berth/berth.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    WIDTH = 960,
    HEIGHT = 540,
    MOST_TEXTURES = 64
};

static SDL_Renderer *renderer;
static SDL_Texture *textures[MOST_TEXTURES + 1];

static bool carry_out(const berth_command *command) {
    SDL_Texture **texture = &textures[command->slot];
    const berth_shape *shape = &command->resource.shape;
    const berth_region *region = &command->region;
    if (command->kind == BERTH_COMMAND_UPLOAD)
        return *texture && !SDL_UpdateTexture(*texture, NULL, region->data, (int)region->row_pitch);
    if (*texture)
        SDL_DestroyTexture(*texture);
    *texture = NULL;
    if (command->kind == BERTH_COMMAND_CREATE && shape->format == BERTH_FORMAT_RGBA8)
        *texture = SDL_CreateTexture(renderer, SDL_PIXELFORMAT_RGBA32, SDL_TEXTUREACCESS_STATIC,
                                     (int)shape->width, (int)shape->height);
    return *texture || command->kind == BERTH_COMMAND_DESTROY;
}

static void draw(SDL_Texture *texture) {
    SDL_Rect place = {0};
    SDL_QueryTexture(texture, NULL, NULL, &place.w, &place.h);
    SDL_RenderSetLogicalSize(renderer, place.w, place.h);
    SDL_RenderClear(renderer);
    SDL_RenderCopy(renderer, texture, NULL, &place);
    SDL_RenderPresent(renderer);
}

// Returns once the picture has had its time, or has failed.
static void show(berth_context *context, const berth_picture *picture, Uint64 dwell) {
    for (Uint64 until = 0; !SDL_QuitRequested() && (!until || SDL_GetTicks64() < until);) {
        berth_update(context);
        for (berth_command command; berth_next_command(context, &command);)
            berth_acknowledge(context, command.ticket, carry_out(&command));
        berth_picture_status status = berth_picture_query(context, picture);
        if (status.error) {
            fprintf(stderr, "%s\n", status.error->message);
            return;
        }
        if (status.state == BERTH_PICTURE_READY) {
            until = until ? until : SDL_GetTicks64() + dwell;
            draw(textures[status.slot]);
        }
        berth_wait(context, 16);
    }
}

int main(int argc, char **argv) {
    SDL_Window *window;
    if (argc < 4 || SDL_CreateWindowAndRenderer(WIDTH, HEIGHT, 0, &window, &renderer) != 0) {
        fprintf(stderr, "usage: %s FOLDER MILLISECONDS PICTURE...\n%s\n", argv[0], SDL_GetError());
        return 2;
    }
    berth_error error;
    berth_desc desc = {.threads = 2, .sample_memory = true, .gpu.target.single_level = true};
    desc.gpu.whole_uploads = true;
    desc.gpu.max_resources = MOST_TEXTURES;
    berth_context *context = berth_create(&desc, &error);
    if (!context || !berth_mount(context, argv[1], &error)) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }

    size_t count = (size_t)argc - 3;
    berth_picture *pictures = calloc(count, sizeof *pictures);
    for (size_t i = 0; pictures && i < count; i++)
        pictures[i] = (berth_picture){argv[3 + i], WIDTH, HEIGHT};
    for (size_t i = 0; pictures && i < count && !SDL_QuitRequested(); i++) {
        bool warm = berth_picture_query(context, &pictures[i]).state == BERTH_PICTURE_READY;
        printf("%s: %s\n", pictures[i].path, warm ? "warm" : "cold");
        berth_show_pictures(context, &pictures[i], 1);
        berth_hint_pictures(context, &pictures[i + 1], count - i - 1);
        show(context, &pictures[i], strtoull(argv[2], NULL, 10));
    }
    free(pictures);
    berth_destroy(context);
    SDL_DestroyRenderer(renderer);
    SDL_Quit();
    return 0;
}
