// The self-contained HTML page.
#pragma once

#include "report/report.h"

// `add` writes further members of the page's data. Reports its own error.
bool page_write(const char *path, const report *report, void (*add)(const void *user, json *json),
                const void *user);
