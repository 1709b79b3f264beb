#pragma once

#include "source/fingerprint.h"

// Stands for the code that derives data: the library's sources, options and dependencies. Whatever
// is kept for later starts its key with this, so that other code never takes it for its own work.
fingerprint revision_fingerprint(void);
