// The mode that plays pictures with cross-fades, hinting those that come next.
#include "mode.h"

#include "core/pictures.h"
#include "core/process.h"
#include "gpu/view_options.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define FADE_SECONDS 0.6

enum {
    PICTURES_AHEAD = 6,
    NO_PICTURE = -1
};

typedef struct slideshow {
    mode mode;
    const stage *stage;
    picture_list list;
    exit_status status;
    bool *reported;
    // One picture fades out while the next fades in; a third may be awaited meanwhile.
    long leaving, current, awaited, direction;
    berth_picture on_screen[2]; // as `leaving` and `current` were asked for
    double shown_at, dwell;
    bool paused;
    unsigned turns, warm_turns;
} slideshow;

// At the window's size, so that no level is decoded that the screen cannot show.
static berth_picture picture_at(const slideshow *self, long index) {
    long count = (long)self->list.count;
    return (berth_picture){self->list.pictures[(index % count + count) % count].path,
                           (uint32_t)self->stage->width, (uint32_t)self->stage->height,
                           .compress =
                               self->stage->options->desc.compress == BERTH_COMPRESS_ALWAYS};
}

static void tell_berth(const slideshow *self) {
    berth_picture shown[3], hints[PICTURES_AHEAD + 1];
    size_t count = 0;
    if (self->awaited != NO_PICTURE)
        shown[count++] = picture_at(self, self->awaited);
    if (self->current != NO_PICTURE)
        shown[count++] = self->on_screen[1];
    if (self->leaving != NO_PICTURE)
        shown[count++] = self->on_screen[0];
    long from = self->awaited == NO_PICTURE ? self->current : self->awaited;
    for (long i = 0; i <= PICTURES_AHEAD; i++)
        hints[i] = picture_at(self, from + self->direction * (i < PICTURES_AHEAD ? i + 1 : -1));
    if (!berth_show_pictures(self->stage->context, shown, count) ||
        !berth_hint_pictures(self->stage->context, hints, PICTURES_AHEAD + 1))
        out_of_memory();
}

static berth_picture_status query(const slideshow *self, berth_picture picture) {
    return berth_picture_query(self->stage->context, &picture);
}

// To the next picture that is not known to be bad. With none left, the window closes.
static void turn(slideshow *self, long direction) {
    long count = (long)self->list.count;
    long index = self->awaited == NO_PICTURE ? self->current : self->awaited;
    for (long tried = 0; tried < count; tried++) {
        index = (index + direction + count) % count;
        if (self->reported[index])
            continue;
        self->direction = direction;
        self->awaited = index == self->current ? NO_PICTURE : index;
        self->turns += index != self->current;
        self->warm_turns += index != self->current &&
                            query(self, picture_at(self, index)).state == BERTH_PICTURE_READY;
        return;
    }
    self->awaited = NO_PICTURE;
    glfwSetWindowShouldClose(self->stage->window, true);
}

static void look_for_awaited(slideshow *self, double now) {
    berth_picture picture = picture_at(self, self->awaited);
    berth_picture_status status = query(self, picture);
    bool flat = berth_gl_get(self->stage->gl, status.slot).target == GL_TEXTURE_2D;
    if (status.state == BERTH_PICTURE_READY && flat) {
        self->leaving = self->current;
        self->current = self->awaited;
        self->awaited = NO_PICTURE;
        self->on_screen[0] = self->on_screen[1];
        self->on_screen[1] = picture;
        self->shown_at = self->stage->still ? -FADE_SECONDS : now;
    } else if (status.state == BERTH_PICTURE_READY || status.state == BERTH_PICTURE_FAILED ||
               (status.state == BERTH_PICTURE_NO_ROOM && berth_settled(self->stage->context))) {
        const arguments *arguments = self->stage->arguments;
        const char *cause =
            status.slot ? "cubes, arrays and volumes are not shown" : "no room on the GPU";
        self->status = status.error ? input_failed(arguments, picture.path, status.error->message)
                                    : input_refused(arguments, picture.path, cause);
        self->reported[self->awaited] = true;
        turn(self, self->direction);
    }
}

static bool step(mode *mode, const input *input) {
    slideshow *self = (slideshow *)mode;
    double now = glfwGetTime(), age = now - self->shown_at;
    self->paused ^= input->key == GLFW_KEY_SPACE;
    if (input->key == GLFW_KEY_LEFT || input->key == GLFW_KEY_RIGHT)
        turn(self, input->key == GLFW_KEY_LEFT ? -1 : 1);
    else if (self->awaited == NO_PICTURE && !self->paused && age > self->dwell + FADE_SECONDS)
        turn(self, 1);
    if (age >= FADE_SECONDS)
        self->leaving = NO_PICTURE;
    if (self->awaited != NO_PICTURE)
        look_for_awaited(self, now);
    if (self->current != NO_PICTURE)
        self->on_screen[1] = picture_at(self, self->current);
    tell_berth(self);
    return self->awaited != NO_PICTURE || now - self->shown_at < FADE_SECONDS;
}

static void draw(mode *mode, caption *caption) {
    slideshow *self = (slideshow *)mode;
    const stage *stage = self->stage;
    float share = (float)fmin((glfwGetTime() - self->shown_at) / FADE_SECONDS, 1);
    share *= share * (3 - 2 * share);
    rect frame = canvas_begin(stage->canvas, stage->width, stage->height);
    for (int i = 0; i < 2; i++) {
        if ((i ? self->current : self->leaving) == NO_PICTURE)
            continue;
        berth_picture_status status = query(self, self->on_screen[i]);
        berth_gl_resource texture =
            berth_gl_get(stage->gl, status.slot ? status.slot : status.preview);
        if (texture.name)
            canvas_picture(stage->canvas, frame, &texture, i ? share : 1 - share);
    }
    canvas_end(stage->canvas);

    caption->title = self->current == NO_PICTURE ? "" : self->on_screen[1].path;
    caption->keys = "Left Right turn   Space pause";
    snprintf(caption->detail, sizeof caption->detail, "%ld of %zu; %u of %u turns were warm",
             self->current + 1, self->list.count, self->warm_turns, self->turns);
}

static exit_status close_slideshow(mode *mode) {
    slideshow *self = (slideshow *)mode;
    exit_status status = self->status;
    pictures_free(&self->list);
    free(self->reported);
    free(self);
    return status;
}

mode *slideshow_open(const stage *stage, exit_status *status) {
    slideshow *self = must_have(malloc(sizeof *self));
    *self = (slideshow){{step, draw, close_slideshow},
                        stage,
                        .leaving = NO_PICTURE,
                        .current = NO_PICTURE,
                        .direction = 1,
                        .paused = stage->still,
                        .dwell = (double)option_number(stage->arguments, &option_fade_dwell, 4000) /
                                 1000};
    self->status =
        pictures_gather(stage->arguments, berth_context_files(stage->context), &self->list);
    self->reported = must_have(calloc(self->list.count + 1, sizeof *self->reported));
    if (self->list.count)
        return &self->mode;
    *status = close_slideshow(&self->mode);
    return NULL;
}

bool slideshow_suits(const arguments *arguments) {
    for (size_t i = 0; i < arguments->operand_count; i++) {
        const char *path = arguments->operands[i];
        if (!named_as_picture(path) && !named_as_pack(path) && !system_is_folder(path))
            return false;
    }
    return true;
}
