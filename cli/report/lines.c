#include "report/lines.h"

#include "core/terminal.h"
#include "core/text.h"

#include <string.h>

void print_title(const char *title) {
    printf("\n%s%s%s\n", styled(stdout, STYLE_BOLD), title, styled(stdout, STYLE_PLAIN));
}

void print_item(const char *figure, const char *path, const char *part, const char *text) {
    printf("  %10s  ", figure);
    print_text(stdout, path);
    if (*part && strcmp(part, path) != 0) {
        fputs(": ", stdout);
        print_text(stdout, part);
    }
    printf("%s%s", *text ? " " : "", styled(stdout, STYLE_DIM));
    print_text(stdout, text);
    puts(styled(stdout, STYLE_PLAIN));
}

void print_total(uint64_t bytes, const char *text, size_t count) {
    printf("%s%12s  %s (%s)%s\n", styled(stdout, STYLE_BOLD), size_text(bytes).text, text,
           count_text(count).text, styled(stdout, STYLE_PLAIN));
}

void print_more(size_t count, size_t shown) {
    if (count > shown)
        printf("  %10s  and %s more\n", "", count_text(count - shown).text);
}
