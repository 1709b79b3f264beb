#include "paint.h"

#include "dice.h"

#include <jpeglib.h>

enum {
    PICTURE_WIDTH = 3840,
    PICTURE_HEIGHT = 2160,
    RIDGES = 7,
};

typedef void row_painter(const void *subject, uint32_t y, uint8_t *row);

// Not libjpeg's own: on Windows its DLL may have another C library, whose FILE differs.
typedef struct jpeg_sink {
    struct jpeg_destination_mgr base;
    FILE *file;
    JOCTET bytes[BUFSIZ];
} jpeg_sink;

static void start_sink(j_compress_ptr jpeg) {
    jpeg->dest->next_output_byte = ((jpeg_sink *)jpeg->dest)->bytes;
    jpeg->dest->free_in_buffer = BUFSIZ;
}

static void flush_sink(j_compress_ptr jpeg) {
    jpeg_sink *sink = (jpeg_sink *)jpeg->dest;
    fwrite(sink->bytes, 1, BUFSIZ - sink->base.free_in_buffer, sink->file);
}

static boolean empty_sink(j_compress_ptr jpeg) {
    jpeg->dest->free_in_buffer = 0;
    flush_sink(jpeg);
    start_sink(jpeg);
    return TRUE;
}

static void write_jpeg(FILE *file, uint32_t width, uint32_t height, row_painter *paint,
                       const void *subject) {
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    jpeg_create_compress(&jpeg);
    jpeg_sink sink = {{NULL, 0, start_sink, empty_sink, flush_sink}, file};
    jpeg.dest = &sink.base;
    jpeg.image_width = width;
    jpeg.image_height = height;
    jpeg.input_components = 3;
    jpeg.in_color_space = JCS_RGB;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, 90, TRUE);
    jpeg_start_compress(&jpeg, TRUE);
    uint8_t row[3 * PICTURE_WIDTH];
    for (uint32_t y = 0; y < height; y++) {
        paint(subject, y, row);
        jpeg_write_scanlines(&jpeg, &(JSAMPROW){row}, 1);
    }
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
}

typedef struct surface {
    rgb color, glow;
    float roughness, metal;
} surface;

static void store_map(const surface *at, surface_map map, uint8_t pixel[3]) {
    rgb_store(map == MAP_COLOR  ? at->color
              : map == MAP_GLOW ? at->glow
                                : (rgb){0, at->roughness, at->metal},
              pixel);
}

typedef struct facade {
    uint32_t seed;
    surface_map map;
    bool curtain_wall;
    rgb wall, glass;
    float margin, lintel, sill; // round a window, as shares of its cell
    float lit_share;
} facade;

static facade design_facade(uint32_t style, surface_map map) {
    static const rgb walls[] = {{.80F, .74F, .64F}, {.62F, .36F, .28F}, {.86F, .85F, .82F},
                                {.74F, .58F, .44F}, {.56F, .57F, .60F}, {.70F, .47F, .36F},
                                {.88F, .80F, .66F}};
    static const rgb glazing[] = {{.42F, .60F, .74F},
                                  {.38F, .62F, .64F},
                                  {.62F, .68F, .76F},
                                  {.28F, .40F, .58F},
                                  {.72F, .60F, .46F}};
    dice dice = {style + 1};
    facade design = {style * 16, map, style_is_glass(style), .lit_share = roll(&dice, .1F, .3F)};
    if (design.curtain_wall) {
        design.glass = glazing[style / 3 % (sizeof glazing / sizeof *glazing)];
        design.wall = rgb_blend(design.glass, (rgb){.6F, .6F, .6F}, roll(&dice, .4F, .9F));
        design.margin = design.lintel = .04F;
        design.sill = roll(&dice, .1F, .26F);
    } else {
        design.glass = (rgb){.24F, .32F, .40F};
        design.wall = rgb_scale(walls[style % (sizeof walls / sizeof *walls)], roll(&dice, .9F, 1));
        design.margin = roll(&dice, .12F, .28F);
        design.lintel = roll(&dice, .14F, .22F);
        design.sill = roll(&dice, .22F, .32F);
    }
    return design;
}

// `u` and `v` run from 0 to 1 across the opening.
static surface window_at(const facade *design, uint32_t bay, uint32_t storey, float u, float v) {
    if (!design->curtain_wall && (fabsf(u - .5F) > .46F || fabsf(u - .5F) < .02F || v > .96F))
        return (surface){{.82F, .80F, .76F}, .roughness = .6F};
    float whim = chance_at(design->seed, bay, storey);
    surface pane = {rgb_scale(design->glass, .85F + .25F * whim), .roughness = .12F + .1F * whim,
                    .metal = .85F};
    bool blind = v < chance_at(design->seed + 1, bay, storey) * 1.6F - .9F;
    if (blind && !design->curtain_wall)
        pane = (surface){{.62F, .58F, .52F}, .roughness = .5F};
    // Offices light several bays together.
    uint32_t room = design->curtain_wall ? bay / 3 : bay;
    if (chance_at(design->seed + 2, room, storey) < design->lit_share) {
        float warmth = chance_at(design->seed + 3, room, storey);
        rgb lamp = rgb_blend((rgb){1, .90F, .70F}, (rgb){1, .70F, .36F}, warmth);
        pane.glow = rgb_scale(lamp, (blind ? .6F : 1 - .3F * v) * (.6F + .4F * whim));
    }
    return pane;
}

static void paint_facade_row(const void *subject, uint32_t y, uint8_t *row) {
    const facade *design = subject;
    const uint32_t cell = TEXTURE_SIDE / FACADE_CELLS;
    float down = (float)(y % cell) / (float)cell;
    float v = (down - design->lintel) / (1 - design->lintel - design->sill);
    for (uint32_t x = 0; x < TEXTURE_SIDE; x++) {
        float u = ((float)(x % cell) / (float)cell - design->margin) / (1 - 2 * design->margin);
        surface at = {design->wall, .roughness = design->curtain_wall ? .5F : .9F};
        if (u >= 0 && u <= 1 && v >= 0 && v <= 1) {
            at = window_at(design, x / cell, y / cell, u, v);
        } else if (!design->curtain_wall && design->map == MAP_COLOR) {
            uint32_t course = y / 4, along = x + course % 2 * 6;
            float brick = .92F + .12F * chance_at(design->seed + 4, along / 12, course);
            bool under_sill = u >= 0 && u <= 1 && v > 1 && v < 1.08F;
            at.color = rgb_scale(at.color, under_sill ? .65F : brick);
        }
        store_map(&at, design->map, row + 3 * x);
    }
}

void paint_facade(FILE *file, uint32_t style, surface_map map) {
    facade design = design_facade(style, map);
    write_jpeg(file, TEXTURE_SIDE, TEXTURE_SIDE, paint_facade_row, &design);
}

// `across` is the distance from the nearer street's middle, and `along` from the nearer crossing.
static surface ground_at(float across, float along) {
    const float kerb = STREET_WIDTH / 2;
    surface at = {{.70F, .69F, .66F}, .roughness = .9F};
    if (across < kerb) {
        bool zebra = along > kerb + .5F && along < kerb + 3.5F && fmodf(across, 1.2F) < .6F;
        bool lane = along > kerb + 5 && fabsf(across - kerb / 2) < .1F && fmodf(along, 5) < 2.5F;
        bool middle = along > kerb + 5 && across > .08F && across < .24F;
        at.roughness = .7F;
        at.color = zebra || lane ? (rgb){.85F, .85F, .82F}
                   : middle      ? (rgb){.85F, .68F, .25F}
                                 : (rgb){.24F, .24F, .26F};
    }
    float to_lamp = hypotf(across - kerb + 1, fmodf(along, 16) - 8);
    at.glow = rgb_scale((rgb){.55F, .38F, .18F}, unit_clamp(1 - to_lamp / 8));
    return at;
}

static void paint_ground_row(const void *map, uint32_t y, uint8_t *row) {
    const float half = BLOCK_PITCH / 2, metres = BLOCK_PITCH / TEXTURE_SIDE;
    float from_row_street = half - fabsf(((float)y + .5F) * metres - half);
    for (uint32_t x = 0; x < TEXTURE_SIDE; x++) {
        float from_column_street = half - fabsf(((float)x + .5F) * metres - half);
        surface at = ground_at(fminf(from_row_street, from_column_street),
                               fmaxf(from_row_street, from_column_street));
        at.color = rgb_scale(at.color, .95F + .1F * chance_at(7, x / 2, y / 2));
        store_map(&at, *(const surface_map *)map, row + 3 * x);
    }
}

void paint_ground(FILE *file, surface_map map) {
    write_jpeg(file, TEXTURE_SIDE, TEXTURE_SIDE, paint_ground_row, &map);
}

typedef struct landscape {
    rgb zenith, horizon, rock;
    float sun_x, sun_y;
    float crests[PICTURE_WIDTH][RIDGES]; // rows, from the farthest ridge to the nearest
} landscape;

static float ridge_row(int ridge) {
    return (.46F + .07F * (float)ridge) * PICTURE_HEIGHT;
}

static void paint_landscape_row(const void *subject, uint32_t y, uint8_t *row) {
    const landscape *view = subject;
    float down = (float)y;
    rgb sky = rgb_blend(view->zenith, view->horizon, unit_clamp(down / (.5F * PICTURE_HEIGHT)));
    for (uint32_t x = 0; x < PICTURE_WIDTH; x++) {
        float dx = (float)x - view->sun_x, dy = down - view->sun_y;
        float from_sun = sqrtf(dx * dx + dy * dy);
        float glare = unit_clamp(unit_clamp(110 - from_sun) + 90 / (from_sun + 60));
        rgb color = rgb_blend(sky, (rgb){1, .97F, .88F}, glare);
        for (int ridge = 0; ridge < RIDGES; ridge++) {
            float depth = down - view->crests[x][ridge];
            if (depth <= 0)
                continue;
            float mist = unit_clamp((down - ridge_row(ridge)) / 500 + .3F);
            float clearness = (float)(ridge + 1) / RIDGES * (1 - .25F * mist);
            color = rgb_blend(color, rgb_blend(view->horizon, view->rock, clearness),
                              unit_clamp(depth));
        }
        rgb_store(rgb_scale(color, .99F + .02F * chance_at(9, x, y)), row + 3 * x);
    }
}

void paint_landscape(FILE *file, uint32_t number) {
    static const rgb moods[][3] = {
        {{.20F, .24F, .48F}, {1, .68F, .48F}, {.10F, .06F, .20F}},
        {{.30F, .56F, .80F}, {.86F, .93F, .92F}, {.02F, .16F, .18F}},
        {{.46F, .20F, .42F}, {1, .56F, .36F}, {.14F, .03F, .14F}},
        {{.03F, .05F, .16F}, {.36F, .48F, .68F}, {.01F, .02F, .07F}},
        {{.84F, .62F, .42F}, {1, .90F, .68F}, {.26F, .10F, .06F}},
    };
    const rgb *mood = moods[number % (sizeof moods / sizeof *moods)];
    dice dice = {number + 100};
    landscape view = {mood[0], mood[1], mood[2]};
    view.sun_x = roll(&dice, .2F, .8F) * PICTURE_WIDTH;
    view.sun_y = roll(&dice, .18F, .3F) * PICTURE_HEIGHT;
    for (uint32_t x = 0; x < PICTURE_WIDTH; x++) {
        for (int ridge = 0; ridge < RIDGES; ridge++) {
            float crest = ridge_row(ridge);
            for (int octave = 0; octave < 8; octave++) {
                float detail = (float)(1 << octave);
                float place = (float)x / (700 + 60 * (float)ridge) * detail;
                crest += (noise_at(number * 8 + (uint32_t)octave, place, (float)ridge) - .5F) *
                         420 / detail;
            }
            view.crests[x][ridge] = crest;
        }
    }
    write_jpeg(file, PICTURE_WIDTH, PICTURE_HEIGHT, paint_landscape_row, &view);
}
