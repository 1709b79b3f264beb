#include "base/arith.h"
#include "base/error.h"
#include "image/codec.h"
#include "source/sealed.h"

bool input_open(image_input *input, source *source, const image_header *header,
                berth_error *error) {
    struct source *bytes =
        header->sealed ? sealed_open(source, SEALED_PICTURE, NULL, error) : source_retain(source);
    *input = (image_input){
        .host = source_host(source),
        .source = bytes,
        .reader = bytes ? reader_open(bytes, error) : NULL,
        .header = *header,
        .kernels = kernels_choose(0),
    };
    return input->reader != NULL;
}

void input_close(image_input *input) {
    reader_close(input->reader);
    source_release(input->source);
}

bool input_may_expand(const image_input *input, uint64_t decoded_bytes, uint64_t free_bytes,
                      berth_error *error) {
    uint32_t ratio = input->host->limits.decompression_ratio;
    if (decoded_bytes <= MAX(free_bytes, sat_mul(input->header.file_bytes, ratio)))
        return true;
    return fail(error, BERTH_ERROR_LIMIT, "expands more than the limit of %u times", ratio);
}

step_result input_verify(const image_input *input, berth_error *error) {
    bool done;
    return !reader_verify(input->reader, &done, error) ? STEP_FAILED
           : done                                      ? STEP_DONE
                                                       : STEP_PAUSED;
}

step_result input_hand_over(const band *band, berth_error *error) {
    if (band->region_count)
        return STEP_FILLED;
    error_set(error, BERTH_ERROR_ARGUMENT, "a row is larger than a band of staging");
    return STEP_FAILED;
}

step_result input_name_failure(const image_input *input, step_result result, berth_error *error) {
    if (result == STEP_FAILED)
        error_name(error, source_name(input->source));
    return result;
}
