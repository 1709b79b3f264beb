#include "architecture.h"

#include "paint.h"

#define BAY 2.6F
#define STOREY 3.4F

static const rgb white = {1, 1, 1};

// One box of a building, in whole windows.
typedef struct tier {
    point base;
    int bays_x, bays_z, storeys;
} tier;

static point size_of(const tier *tier) {
    return (point){BAY * (float)tier->bays_x, STOREY * (float)tier->storeys,
                   BAY * (float)tier->bays_z};
}

static void add_walls(model *model, dice *dice, const tier *tier, rgb tint) {
    point size = size_of(tier), corners[4];
    for (int side = 0; side < 4; side++) {
        float left = (float)roll_below(dice, FACADE_CELLS) / FACADE_CELLS;
        float top = (float)roll_below(dice, FACADE_CELLS) / FACADE_CELLS;
        float bays = (float)(side % 2 ? tier->bays_z : tier->bays_x);
        float uv[4] = {left, top, left + bays / FACADE_CELLS,
                       top + (float)tier->storeys / FACADE_CELLS};
        box_side(tier->base, size, side, corners);
        model_quad(model, corners, uv, tint);
    }
    box_top(tier->base, size, corners);
    model_quad(model, corners, NULL, rgb_scale(white, roll(dice, .25F, .6F)));
}

// The point `out` metres in front of a side, `bays` from its left end and `up` from its foot.
static point on_side(const tier *tier, int side, float bays, float up, float out) {
    point size = size_of(tier);
    float width = side % 2 ? size.z : size.x, depth = side % 2 ? size.x : size.z;
    float along = bays * BAY - width / 2, ahead = depth / 2 + out, sign = side < 2 ? 1 : -1;
    return (point){tier->base.x + sign * (side % 2 ? ahead : along), tier->base.y + up,
                   tier->base.z + sign * (side % 2 ? -along : ahead)};
}

static point turned(int side, float width, float height, float depth) {
    return side % 2 ? (point){depth, height, width} : (point){width, height, depth};
}

static void add_trim(model *model, const tier *tier, rgb tint, int balcony_spacing) {
    point size = size_of(tier);
    for (int storey = 1; storey < tier->storeys; storey++)
        model_box(model, (point){tier->base.x, tier->base.y + STOREY * (float)storey, tier->base.z},
                  (point){size.x + .3F, .25F, size.z + .3F}, rgb_scale(tint, .9F));
    for (int side = 0; side < 4; side++) {
        int bays = side % 2 ? tier->bays_z : tier->bays_x;
        model_box(model, on_side(tier, side, (float)bays / 2, size.y - .3F, 0),
                  turned(side, BAY * (float)bays + .7F, 1.2F + .01F * (float)(side % 2), .8F),
                  tint);
        for (int bay = 0; bay < bays; bay++) {
            model_box(model, on_side(tier, side, (float)bay, 0, 0), turned(side, .3F, size.y, .6F),
                      tint);
            for (int storey = 1;
                 balcony_spacing && bay % balcony_spacing == 1 && storey < tier->storeys; storey++)
                model_box(model, on_side(tier, side, (float)bay + .5F, STOREY * (float)storey, .5F),
                          turned(side, 2.1F, 1, 1), rgb_scale(tint, .8F));
        }
    }
}

static void add_roof_things(model *model, dice *dice, const tier *top, bool spire) {
    point size = size_of(top);
    point middle = {top->base.x, top->base.y + size.y, top->base.z};
    model_box(model, middle, (point){size.x * .35F, roll(dice, 2.5F, 4.5F), size.z * .3F},
              rgb_scale(white, .8F));
    for (int i = 0; i < 6; i++) {
        point at = middle;
        at.x += roll(dice, -.36F, .36F) * size.x;
        at.z += roll(dice, -.36F, .36F) * size.z;
        float side = roll(dice, 1.2F, 2.6F);
        if (i > 0) {
            model_box(model, at, (point){side, roll(dice, .8F, 1.8F), 1.6F}, rgb_scale(white, .7F));
        } else {
            model_ring(model, at, 3.5F, 1.4F, 1.4F, 8, (rgb){.5F, .35F, .25F});
            at.y += 3.5F;
            model_ring(model, at, 1, 1.6F, 0, 8, (rgb){.3F, .25F, .22F});
        }
    }
    if (spire)
        model_ring(model, middle, roll(dice, 20, 45), 1.1F, .1F, 6, white);
}

void build_building(model *model, dice *dice, int storeys, bool glass) {
    model_start(model, 0, 0);
    rgb tint = rgb_scale(white, roll(dice, .75F, 1));
    tint.b *= roll(dice, .88F, 1);
    int tiers = storeys < 8 ? 1 : 1 + (int)roll_below(dice, storeys < 20 ? 2 : 4);
    tier tier = {.bays_x = 8 + (int)roll_below(dice, 3)};
    tier.bays_z = 8 + (int)roll_below(dice, 3);
    for (int left = storeys; tiers > 0; tiers--) {
        tier.storeys = tiers == 1 ? left : (int)((float)left * roll(dice, .45F, .7F));
        left -= tier.storeys;
        add_walls(model, dice, &tier, tint);
        add_trim(model, &tier, tint, glass || tier.storeys > 12 ? 0 : 4);
        if (tiers == 1)
            add_roof_things(model, dice, &tier, storeys > 42);
        tier.base.y += size_of(&tier).y;
        tier.bays_x -= 1 + (int)roll_below(dice, 2);
        tier.bays_z -= 1 + (int)roll_below(dice, 2);
    }
}

static void add_tree(model *model, dice *dice, point at, float radius) {
    static const float outline[] = {.3F, .95F, 1, .6F, 0};
    rgb leaves = rgb_blend((rgb){.10F, .30F, .06F}, (rgb){.42F, .44F, .08F}, roll(dice, 0, 1));
    model_ring(model, at, radius, .25F, .2F, 4, (rgb){.2F, .12F, .08F});
    at.y += radius;
    for (int i = 0; i < 4; i++) {
        model_ring(model, at, radius * .55F, radius * outline[i], radius * outline[i + 1], 6,
                   leaves);
        at.y += radius * .55F;
    }
}

static void add_car(model *model, dice *dice, point at, int side) {
    static const rgb paints[] = {
        {1, 1, 1}, {.9F, .08F, .05F}, {1, .75F, .05F}, {.05F, .05F, .06F}, {.1F, .25F, .7F}};
    model_box(model, at, turned(side, 4.4F, .9F, 1.8F),
              paints[roll_below(dice, sizeof paints / sizeof *paints)]);
    model_box(model, at, turned(side, 2.3F, 1.45F, 1.6F), (rgb){.08F, .1F, .12F});
}

void build_block(model *model, dice *dice, bool park) {
    model_start(model, .5F, .5F);
    point corners[4];
    box_top((point){0}, (point){BLOCK_PITCH, 0, BLOCK_PITCH}, corners);
    model_quad(model, corners, (float[]){0, 0, 1, 1}, white);

    const tier kerb = {.bays_x = 25, .bays_z = 25};
    for (int side = 0; side < 4; side++) {
        for (int bay = 2; bay < kerb.bays_x; bay += 4) {
            add_tree(model, dice, on_side(&kerb, side, (float)bay, 0, -.8F),
                     roll(dice, 1.6F, 2.4F));
            float place = (float)bay + roll(dice, -1, 1);
            if (roll_below(dice, 2))
                add_car(model, dice, on_side(&kerb, side, place, 0, roll_below(dice, 2) ? 2 : 5.6F),
                        side);
        }
    }
    if (!park)
        return;
    model_box(model, (point){0}, (point){2 * PLOT_SIDE, .4F, 2 * PLOT_SIDE}, (rgb){.2F, .4F, .1F});
    for (int i = 0; i < 50; i++) {
        point at = {roll(dice, -.9F, .9F) * PLOT_SIDE};
        at.z = roll(dice, -.9F, .9F) * PLOT_SIDE;
        add_tree(model, dice, at, roll(dice, 2.5F, 4.5F));
    }
}
