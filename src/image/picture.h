// The producer for images whose mips berth makes: rows go from a decoder through the cascade.
#pragma once

#include "image/codec.h"
#include "image/plan.h"

uint64_t picture_scratch_bytes(const image_header *header, const chain_plan *plan);

// Takes over `input` if it succeeds.
producer *picture_open(const image_input *input, const chain_plan *plan, berth_error *error);
