#include "source/shelf.h"

#include <string.h>

// A reader holds its mount, whose `release` must not wait for the end of all loading.
enum {
    MOST_PUTS_KEPT = 64
};

void shelf_init(shelf *self) {
    memset(self, 0, sizeof *self);
    os_mutex_init(&self->lock);
}

void shelf_destroy(shelf *self) {
    os_mutex_destroy(&self->lock);
}

void shelf_start(shelf *self) {
    self->stocking = true;
}

void shelf_stop(shelf *self) {
    struct shelved held[SHELF_PLACES];
    os_mutex_lock(&self->lock);
    self->stocking = false;
    memcpy(held, self->places, sizeof held);
    memset(self->places, 0, sizeof held);
    os_mutex_unlock(&self->lock);
    for (size_t i = 0; i < SHELF_PLACES; i++)
        reader_discard(held[i].reader);
}

reader *shelf_take(shelf *self, const source *file) {
    reader *taken = NULL;
    os_mutex_lock(&self->lock);
    for (size_t i = 0; !taken && i < SHELF_PLACES; i++) {
        if (self->places[i].file == file) {
            taken = self->places[i].reader;
            self->places[i] = (struct shelved){0};
        }
    }
    os_mutex_unlock(&self->lock);
    return taken;
}

// One that has waited too long; else a free one; else the oldest.
static struct shelved *place_to_fill(shelf *self) {
    struct shelved *oldest = NULL, *vacant = NULL;
    for (struct shelved *place = self->places; place < self->places + SHELF_PLACES; place++) {
        if (!place->reader)
            vacant = place;
        else if (!oldest || place->put < oldest->put)
            oldest = place;
    }
    return oldest && (!vacant || self->puts - oldest->put >= MOST_PUTS_KEPT) ? oldest : vacant;
}

void shelf_put(shelf *self, const source *file, reader *reader) {
    struct reader *unwanted = reader;
    os_mutex_lock(&self->lock);
    if (self->stocking) {
        struct shelved *place = place_to_fill(self);
        unwanted = place->reader;
        *place = (struct shelved){file, reader, self->puts++};
    }
    os_mutex_unlock(&self->lock);
    reader_discard(unwanted);
}
