// The C library gives a console a byte at a time, which breaks UTF-8 in any code page. So streams
// that lead to one go into a pipe, and a thread writes whole characters from that.
#include "system/console.h"

#include "system/system.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <fcntl.h>
#include <io.h>
#include <stdlib.h>
#include <string.h>

enum {
    PIECE_BYTES = 4096
};

static struct {
    HANDLE screen, reading, relay;
    bool relayed[3]; // by descriptor
    bool obeys_escapes;
    DWORD earlier_mode;
} console;

// Without a last character that is yet to be finished.
static DWORD whole_characters(const unsigned char *bytes, DWORD size) {
    for (DWORD back = 1; back <= 3 && back <= size && bytes[size - back] >= 0x80; back++) {
        unsigned char lead = bytes[size - back];
        if (lead >= 0xc0)
            return back < (lead >= 0xf0 ? 4U : lead >= 0xe0 ? 3U : 2U) ? size - back : size;
    }
    return size;
}

static DWORD WINAPI relay(void *unused) {
    (void)unused;
    unsigned char bytes[PIECE_BYTES];
    WCHAR wide[PIECE_BYTES];
    for (DWORD held = 0, got;
         ReadFile(console.reading, bytes + held, PIECE_BYTES - held, &got, NULL);) {
        DWORD whole = whole_characters(bytes, held + got), written;
        int length = MultiByteToWideChar(CP_UTF8, 0, (char *)bytes, (int)whole, wide, PIECE_BYTES);
        WriteConsoleW(console.screen, wide, (DWORD)length, &written, NULL);
        held += got - whole;
        memmove(bytes, bytes + whole, held);
    }
    return 0;
}

static void finish(void) {
    for (int descriptor = 1; descriptor <= 2; descriptor++)
        if (console.relayed[descriptor])
            _close(descriptor);
    WaitForSingleObject(console.relay, INFINITE);
    SetConsoleMode(console.screen, console.earlier_mode);
}

// Returns the descriptor to write to, or -1.
static int start_relay(HANDLE screen) {
    HANDLE self = GetCurrentProcess(), writing;
    if (!DuplicateHandle(self, screen, self, &console.screen, 0, FALSE, DUPLICATE_SAME_ACCESS) ||
        !CreatePipe(&console.reading, &writing, NULL, PIECE_BYTES) ||
        !(console.relay = CreateThread(NULL, 0, relay, NULL, 0, NULL)))
        return -1;
    console.obeys_escapes =
        SetConsoleMode(screen, console.earlier_mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    atexit(finish);
    return _open_osfhandle((intptr_t)writing, _O_BINARY);
}

void console_start(void) {
    int pipe = -1;
    for (int descriptor = 1; descriptor <= 2; descriptor++) {
        _setmode(descriptor, _O_BINARY);
        HANDLE screen = (HANDLE)_get_osfhandle(descriptor);
        DWORD mode;
        if (!GetConsoleMode(screen, &mode))
            continue;
        if (!console.relay) {
            console.earlier_mode = mode;
            pipe = start_relay(screen);
        }
        console.relayed[descriptor] = pipe >= 0 && _dup2(pipe, descriptor) == 0;
        setvbuf(descriptor == 1 ? stdout : stderr, NULL, _IONBF, 0);
    }
    if (pipe >= 0)
        _close(pipe);
}

bool system_is_terminal(FILE *stream) {
    return console.obeys_escapes && (stream == stdout || stream == stderr) &&
           console.relayed[_fileno(stream)];
}

int system_columns(uint32_t character) {
    if (character > 0xffff) // mostly emoji and ideographs
        return 2;
    WORD type = 0;
    GetStringTypeW(CT_CTYPE3, &(WCHAR){(WCHAR)character}, 1, &type);
    bool wide = type & (C3_FULLWIDTH | C3_IDEOGRAPH | C3_HIRAGANA | C3_KATAKANA) ||
                (character >= 0xac00 && character <= 0xd7a3); // Hangul
    return type & C3_NONSPACING && !(type & C3_ALPHA) ? 0 : wide && !(type & C3_HALFWIDTH) ? 2 : 1;
}
