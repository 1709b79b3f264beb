// The standard streams on Windows.
#pragma once

// Makes them binary, and has a console show them as UTF-8.
void console_start(void);
