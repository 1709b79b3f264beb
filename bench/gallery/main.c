// Scrolls a grid or skips through slides of one photo under many names, on two threads at 60 frames
// a second, for gallery.py. Prints a JSON object of percentages, and of the cores that it used.
//
//   bench_gallery grid|slides FILE COLUMNS PREVIEW HINT     the last two are 0 or 1
#include "support/bench.h"

#include <berth/berth.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SCREEN_WIDTH = 1920,
    SCREEN_HEIGHT = 1080,
    FRAMES_A_SECOND = 60,
    SCREENS = 5,
    SLIDES = 40,
    SLIDES_A_SECOND = 10,
    SLIDES_AHEAD = 4,
    PICTURES = 2048,
};

typedef struct gallery {
    berth_context *context;
    const uint8_t *bytes;
    size_t size;
    berth_picture pictures[PICTURES];
    char names[PICTURES][12];
    bool hints;
    double next_frame_ms;
    uint32_t visible, drawn, exact; // summed over the frames
} gallery;

static void *open_photo(void *user, const char *path, uint64_t *size) {
    (void)path;
    *size = ((const gallery *)user)->size;
    return user;
}

static bool read_photo(void *user, void *file, uint64_t offset, void *bytes, size_t size) {
    (void)file;
    memcpy(bytes, ((const gallery *)user)->bytes + offset, size);
    return true;
}

static void close_photo(void *user, void *file) {
    (void)user, (void)file;
}

// Returns how many of the shown pictures could be drawn.
static uint32_t frame(gallery *self, size_t first, size_t count, size_t ahead) {
    const berth_picture *shown = &self->pictures[first];
    if (!berth_show_pictures(self->context, shown, count) ||
        !berth_hint_pictures(self->context, shown + count, self->hints ? ahead : 0))
        bench_fail("out of memory");
    berth_supply_sample(self->context,
                        &(berth_memory_sample){16 * BERTH_GIB, 8 * BERTH_GIB, 500 * BERTH_MIB});
    berth_update(self->context);
    berth_null_sync(self->context);
    uint32_t drawn = 0;
    for (size_t i = 0; i < count; i++) {
        berth_picture_status status = berth_picture_query(self->context, &shown[i]);
        if (status.error)
            bench_fail("%s", status.error->message);
        drawn += status.slot || status.preview;
        self->exact += status.slot != 0;
    }
    self->visible += (uint32_t)count;
    self->drawn += drawn;
    self->next_frame_ms += 1000.0 / FRAMES_A_SECOND;
    double left_ms = self->next_frame_ms - bench_wall_ms();
    if (left_ms >= 1)
        bench_pause_ms((long)left_ms);
    return drawn;
}

// Both start cold, and move from the first frame on.
static void scroll(gallery *self, size_t columns, size_t rows) {
    for (size_t at = 0; at < (size_t)SCREENS * FRAMES_A_SECOND; at++) {
        size_t top = at * rows / FRAMES_A_SECOND, partial = at * rows % FRAMES_A_SECOND > 0;
        frame(self, top * columns, (rows + partial) * columns, rows * columns);
    }
}

// Returns how many slides were seen.
static uint32_t skip(gallery *self) {
    uint32_t seen = 0;
    for (size_t slide = 0; slide < SLIDES; slide++) {
        uint32_t drawn = 0;
        for (int i = 0; i < FRAMES_A_SECOND / SLIDES_A_SECOND; i++)
            drawn |= frame(self, slide, 1, SLIDES_AHEAD);
        seen += drawn;
    }
    return seen;
}

int main(int count, char **words) {
    static gallery self;
    uint32_t columns = count == 6 ? (uint32_t)strtoul(words[3], NULL, 10) : 0;
    if (!columns || columns > 16)
        bench_fail("run this through bench/run.sh");
    uint32_t rows = (2 * columns + 2) / 3;
    self.bytes = bench_read_file(words[2], &self.size);
    self.hints = *words[5] == '1';
    for (int i = 0; i < PICTURES; i++) {
        snprintf(self.names[i], sizeof self.names[i], "%d.jpg", i);
        self.pictures[i] = (berth_picture){self.names[i], SCREEN_WIDTH / columns,
                                           SCREEN_HEIGHT / rows, .preview = *words[4] == '1'};
    }
    berth_error error;
    self.context = berth_create(&(berth_desc){.threads = 2, .gpu.separate_memory = true}, &error);
    berth_mount_desc mount = {.file_system = {open_photo, read_photo, close_photo}, .user = &self};
    if (!self.context || !berth_files_mount(berth_context_files(self.context), &mount, &error).id)
        bench_fail("%s", error.message);

    self.next_frame_ms = bench_wall_ms();
    double start_ms = self.next_frame_ms, used_ms = bench_process_ms();
    uint32_t seen = 0;
    if (strcmp(words[1], "grid") == 0)
        scroll(&self, columns, rows);
    else
        seen = skip(&self);
    printf("{\"drawn\": %g, \"exact\": %g, \"seen\": %g, \"cores\": %g}\n",
           100.0 * self.drawn / self.visible, 100.0 * self.exact / self.visible,
           100.0 * seen / SLIDES, (bench_process_ms() - used_ms) / (bench_wall_ms() - start_ms));
    berth_destroy(self.context);
    free((void *)self.bytes);
    return 0;
}
