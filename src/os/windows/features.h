// <windows.h>, for Windows 7 and later.
#pragma once

#define WIN32_LEAN_AND_MEAN
#define PSAPI_VERSION 2 // in kernel32, so nothing more is linked
#include <windows.h>
