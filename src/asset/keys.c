// Reads a clip's keyframes.
#include "asset/readout.h"
#include "base/arith.h"

#include <float.h>
#include <math.h>
#include <string.h>

typedef struct key_reader {
    readout *out;
    const asset *asset;
    const char *clip;
    array_reader *arrays;
    map read[2];         // values, then times: from an array's origin to its floats
    uint64_t bytes_left; // many channels could read one small file over and over
    berth_error *error;
} key_reader;

static bool check_keys(const key_reader *self, const float *numbers, size_t count, bool times) {
    // Without branches first, since nearly all keys are sound.
    int sound = 1;
    for (size_t i = 0; i < count; i++)
        sound &= fabsf(numbers[i]) <= FLT_MAX;
    for (size_t i = 1; times && i < count; i++)
        sound &= numbers[i] >= numbers[i - 1];
    for (size_t i = 0; !sound && i < count; i++) {
        if (!(numbers[i] >= -FLT_MAX && numbers[i] <= FLT_MAX))
            return fail(self->error, BERTH_ERROR_CORRUPT, "clip '%s' has a key that is not finite",
                        self->clip);
        if (times && i && numbers[i] < numbers[i - 1])
            return fail(self->error, BERTH_ERROR_CORRUPT,
                        "clip '%s' has keys out of order: %g s comes after %g s", self->clip,
                        (double)numbers[i], (double)numbers[i - 1]);
    }
    return true;
}

static float *read_floats(const key_reader *self, const asset_array *array) {
    if (array->component == BERTH_COMPONENT_F32) {
        float *floats =
            readout_alloc(self->out, array->count, asset_array_stride(array), self->error);
        return floats &&
                       self->arrays->read(self->arrays, array, 0, array->count, floats, self->error)
                   ? floats
                   : NULL;
    }
    void *stored = readout_stored(self->asset, self->arrays, array, self->error);
    float *floats = readout_floats(self->out, array, stored, self->error);
    mem_free(self->asset->host, stored);
    return floats;
}

// Channels often share their times.
static bool read_once(key_reader *self, const asset_array *array, bool times,
                      const float **numbers) {
    const berth_host *host = self->asset->host;
    map_value *known = map_insert(host, &self->read[times], &array->origin, sizeof array->origin);
    if (!known)
        return fail_memory(self->error);
    *numbers = known->pointer;
    if (*numbers)
        return true;
    uint64_t count = (uint64_t)array->count * array->components;
    if (count * sizeof(float) > self->bytes_left)
        return fail(self->error, BERTH_ERROR_LIMIT,
                    "clip '%s' would be over %u times as large as its files", self->clip,
                    host->limits.decompression_ratio);
    self->bytes_left -= count * sizeof(float);
    *numbers = known->pointer = read_floats(self, array);
    return *numbers && check_keys(self, *numbers, (size_t)count, times);
}

static bool read_channel(key_reader *self, const content_channel *given, berth_channel *channel) {
    *channel = given->described;
    if (channel->pointer) {
        channel->pointer =
            arena_text(&self->out->arena, channel->pointer, strlen(channel->pointer));
        if (!channel->pointer)
            return fail_memory(self->error);
    }
    return read_once(self, &given->times, true, &channel->times) &&
           read_once(self, &given->values, false, &channel->values);
}

static bool fill_keys(readout *out, const asset *asset, uint32_t index, berth_error *error) {
    const asset_content *content = asset->content;
    const berth_clip *clip = &content->clips.items[index];
    berth_channel *channels = readout_alloc(out, clip->channel_count, sizeof *channels, error);
    out->keys = (berth_keys){channels, clip->channel_count};
    uint64_t most = sat_mul(asset->file_bytes, asset->host->limits.decompression_ratio);
    key_reader self = {out,
                       asset,
                       clip->name,
                       channels ? asset->importer->open_arrays(asset, error) : NULL,
                       .bytes_left = MAX(most, 16 * BERTH_MIB),
                       .error = error};
    if (!self.arrays)
        return false;
    self.arrays->reads_ahead = true;
    bool read = true;
    for (uint32_t i = 0; read && i < clip->channel_count; i++)
        read =
            read_channel(&self, &content->channels.items[content->first_channels.items[index] + i],
                         &channels[i]);
    self.arrays->destroy(self.arrays);
    map_free(asset->host, &self.read[0]);
    map_free(asset->host, &self.read[1]);
    return read;
}

berth_keys *readout_keys(const asset *asset, uint32_t clip, berth_error *error) {
    size_t count = asset->content ? asset->content->clips.count : 0;
    return (berth_keys *)readout_make(asset, "clips", clip, count, fill_keys, error);
}
