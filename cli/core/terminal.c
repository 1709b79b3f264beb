#include "core/terminal.h"

#include "core/process.h"
#include "core/text.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    BAR_CELLS = 24,
    REDRAW_MS = 80
};

// Guarded by the lock of standard error.
static struct {
    bool shown;
    double next_ms;
} progress;

static bool is_safe(uint32_t character) {
    bool reorders = (character >= 0x202a && character <= 0x202e) ||
                    (character >= 0x2066 && character <= 0x2069);
    bool controls = character < ' ' || (character >= 0x7f && character <= 0x9f) ||
                    character == 0x2028 || character == 0x2029;
    return !controls && !reorders && character != REPLACEMENT_CHARACTER;
}

int print_text(FILE *stream, const char *text) {
    int width = 0;
    while (*text) {
        const char *start = text;
        uint32_t character = next_character(&text);
        bool safe = is_safe(character);
        width += safe ? system_columns(character) : 1;
        fwrite(safe ? start : "?", 1, safe ? (size_t)(text - start) : 1, stream);
    }
    return width;
}

void print_padded(FILE *stream, const char *text, int width) {
    int used = print_text(stream, text);
    fprintf(stream, "%*s", used < width ? width - used : 0, "");
}

const char *styled(FILE *stream, style style) {
    static const char *const sequences[] = {"\33[0m",  "\33[1m",  "\33[2m",
                                            "\33[32m", "\33[33m", "\33[1;31m"};
    const char *no_colour = getenv("NO_COLOR");
    return !(no_colour && *no_colour) && system_is_terminal(stream) ? sequences[style] : "";
}

static void report_line(style style, const char *prefix, const char *line) {
    system_lock(stderr);
    progress_clear();
    fprintf(stderr, "%s%s%s", styled(stderr, style), prefix, styled(stderr, STYLE_PLAIN));
    print_text(stderr, line);
    fputc('\n', stderr);
    system_unlock(stderr);
}

static void report(style style, const char *prefix, const char *format, va_list values) {
    // Not text_format_list: this also reports that memory has run out.
    char *line;
    bool formatted = vasprintf(&line, format, values) >= 0;
    report_line(style, prefix, formatted ? line : "out of memory");
    if (formatted)
        free(line);
}

void report_error(const char *format, ...) {
    va_list values;
    va_start(values, format);
    report(STYLE_BAD, "berth: ", format, values);
    va_end(values);
}

void report_warning(const char *format, ...) {
    va_list values;
    va_start(values, format);
    report(STYLE_WARNING, "berth: warning: ", format, values);
    va_end(values);
}

static void log_warnings(void *user, berth_log_level level, const char *line) {
    (void)user;
    if (level == BERTH_LOG_WARNING)
        report_warning("%s", line);
}

static void log_everything(void *user, berth_log_level level, const char *line) {
    if (level == BERTH_LOG_INFO)
        report_line(STYLE_PLAIN, "", line);
    log_warnings(user, level, line);
}

berth_log terminal_log(bool everything) {
    return (berth_log){everything ? log_everything : log_warnings, NULL};
}

static void draw_progress(const char *label, uint64_t done, uint64_t total) {
    // Wrapping is off meanwhile, so that a long label stays on the line that is redrawn.
    fputs("\r\33[?7l", stderr);
    if (total) {
        double share = done < total ? (double)done / (double)total : 1;
        for (int cell = 0; cell < BAR_CELLS; cell++)
            fputs(cell < (int)(share * BAR_CELLS) ? "█" : "░", stderr);
        fprintf(stderr, " %3d%% ", (int)(share * 100));
    } else if (done) {
        fprintf(stderr, "%s ", count_text(done).text);
    }
    print_text(stderr, label);
    fputs("\33[K\33[?7h", stderr);
    fflush(stderr);
    progress.shown = true;
}

void progress_show(const char *label, uint64_t done, uint64_t total) {
    double now = process_now_ms();
    system_lock(stderr);
    if (now >= progress.next_ms) {
        progress.next_ms = now + REDRAW_MS;
        if (system_is_terminal(stderr))
            draw_progress(label, done, total);
    }
    system_unlock(stderr);
}

void progress_clear(void) {
    system_lock(stderr);
    if (progress.shown) {
        fputs("\r\33[K", stderr);
        fflush(stderr);
    }
    progress.shown = false;
    system_unlock(stderr);
}
