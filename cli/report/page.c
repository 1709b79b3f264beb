#include "report/page.h"

#include "core/output_file.h"
#include "page_parts.h"
#include "report/timeline.h"

const option option_html = {"html", OPTION_PATH, "FILE", "write a self-contained report page",
                            .writes = &page_kind};

bool page_write(const char *path, const report *report, void (*add)(const void *user, json *json),
                const void *user) {
    output_file output;
    if (!output_open(&output, path))
        return false;
    fprintf(output.stream, "%s<style>\n%s</style>\n<script type=\"application/json\" id=\"data\">",
            (const char *)page_html, (const char *)page_css);
    json *data = json_begin_for_html(output.stream);
    report_describe(report, data, 0, true);
    add(user, data);
    json_end(data);
    static const unsigned char *const scripts[] = {elements_js, treemap_js, timeline_js,
                                                   assets_js,   fit_js,     page_js};
    fputs("</script>\n<script>\n", output.stream);
    for (size_t i = 0; i < sizeof scripts / sizeof *scripts; i++)
        fputs((const char *)scripts[i], output.stream);
    fputs("</script>\n", output.stream);
    return output_commit(&output);
}
