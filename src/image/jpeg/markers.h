// The second bytes of JPEG's markers, from ITU-T T.81.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    MARKER_TEM = 0x01,
    MARKER_SOF0 = 0xc0,
    MARKER_SOF2 = 0xc2,
    MARKER_DHT = 0xc4,
    MARKER_JPG = 0xc8,
    MARKER_DAC = 0xcc,
    MARKER_SOF15 = 0xcf,
    MARKER_RST0 = 0xd0,
    MARKER_RST7 = 0xd7,
    MARKER_SOI = 0xd8,
    MARKER_EOI = 0xd9,
    MARKER_SOS = 0xda,
    MARKER_DQT = 0xdb,
    MARKER_DRI = 0xdd,
    MARKER_APP1 = 0xe1,
    MARKER_APP2 = 0xe2,
    MARKER_APP14 = 0xee,
};

static inline bool marker_is_restart(uint8_t marker) {
    return marker >= MARKER_RST0 && marker <= MARKER_RST7;
}

// Fill bytes, stuffed zeros and markers without a segment, which decoders pass over.
static inline bool marker_stands_alone(uint8_t marker) {
    return marker == 0xff || marker <= MARKER_TEM || marker_is_restart(marker);
}
