// Comes before every system header: strict C11 hides POSIX otherwise.
#pragma once

#undef _GNU_SOURCE // it changes strerror_r
#define _DEFAULT_SOURCE 1
#define _DARWIN_C_SOURCE 1
#define _FILE_OFFSET_BITS 64
