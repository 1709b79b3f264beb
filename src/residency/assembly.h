// For hosts that take only whole resources: gathers a producer's bands into one packed block.
#pragma once

#include "cost/band.h"
#include "residency/workers.h"

// The bytes of a region without its rows' padding.
uint64_t region_payload(const berth_resource_desc *desc, const berth_region *region);

// The size of the block that holds a whole resource.
uint64_t assembly_bytes(const berth_resource_desc *desc, const berth_gpu *gpu);

// A parcel of one region for each level and layer, which point into `block`. NULL if memory ran
// out.
parcel *assembly_begin(const berth_host *host, const berth_resource_desc *desc,
                       const berth_gpu *gpu, uint8_t *block);

void assembly_add(parcel *whole, const berth_resource_desc *desc, const band *band);
