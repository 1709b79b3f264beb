#pragma once

// As tolower, whatever the host's locale.
static inline char ascii_lower(char letter) {
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}
