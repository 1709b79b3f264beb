// All of berth, apart from the adapters (vulkan.h, gl.h).
#ifndef BERTH_BERTH_H
#define BERTH_BERTH_H

#include "base.h"
#include "content.h"
#include "context.h"
#include "cook.h"
#include "cost.h"
#include "files.h"
#include "fit.h"
#include "gpu.h"
#include "image.h"
#include "memory.h"
#include "mesh.h"
#include "opaque.h"
#include "prewarm.h"
#include "profile.h"
#include "request.h"
#include "scene.h"
#include "texture.h"
#include "trace.h"

#endif
