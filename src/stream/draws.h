// Keeps a scene's draw list in step with what is resident.
#pragma once

#include "stream/scene.h"

// The buffer has arrived or left.
void draws_follow_buffer(stream_buffer *buffer);
