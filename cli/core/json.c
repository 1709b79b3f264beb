#include "core/json.h"

#include "core/process.h"
#include "core/text.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <yajl/yajl_gen.h>

struct json {
    yajl_gen generator;
    FILE *stream;
};

static void write_plainly(void *stream, const char *bytes, size_t size) {
    fwrite(bytes, 1, size, stream);
}

static void write_for_html(void *stream, const char *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == '<')
            fputs("\\u003c", stream);
        else
            fputc(bytes[i], stream);
    }
}

static json *begin(FILE *stream, yajl_print_t write) {
    json *made = must_have(malloc(sizeof *made));
    *made = (json){must_have(yajl_gen_alloc(NULL)), stream};
    yajl_gen_config(made->generator, yajl_gen_print_callback, write, stream);
    yajl_gen_map_open(made->generator);
    return made;
}

json *json_begin(FILE *stream) {
    return begin(stream, write_plainly);
}

json *json_begin_for_html(FILE *stream) {
    return begin(stream, write_for_html);
}

void json_end(json *json) {
    yajl_gen_map_close(json->generator);
    fputc('\n', json->stream);
    yajl_gen_free(json->generator);
    free(json);
}

// Writes nothing for NULL. Returns the generator, for the value that follows a key.
static yajl_gen write_string(json *json, const char *text) {
    if (text) {
        char *valid = valid_utf8(text);
        yajl_gen_string(json->generator, (const unsigned char *)valid, strlen(valid));
        free(valid);
    }
    return json->generator;
}

void json_text(json *json, const char *key, const char *text) {
    write_string(json, key);
    if (text)
        write_string(json, text);
    else
        yajl_gen_null(json->generator);
}

void json_number(json *json, const char *key, uint64_t number) {
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, number);
    yajl_gen_number(write_string(json, key), digits, (size_t)length);
}

void json_real(json *json, const char *key, double real) {
    char digits[DBL_MAX_10_EXP + 8];
    int length = snprintf(digits, sizeof digits, "%.3f", real);
    if (fabs(real) <= DBL_MAX)
        yajl_gen_number(write_string(json, key), digits, (size_t)length);
    else
        json_text(json, key, NULL);
}

void json_bool(json *json, const char *key, bool value) {
    yajl_gen_bool(write_string(json, key), value);
}

void json_open_object(json *json, const char *key) {
    yajl_gen_map_open(write_string(json, key));
}

void json_close_object(json *json) {
    yajl_gen_map_close(json->generator);
}

void json_open_array(json *json, const char *key) {
    yajl_gen_array_open(write_string(json, key));
}

void json_close_array(json *json) {
    yajl_gen_array_close(json->generator);
}

void json_base64(json *json, const char *key, const uint8_t *bytes, size_t size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char *text = must_have(calloc(size / 3 + 2, 4));
    // Browsers need no padding.
    for (size_t bit = 0; bit < size * 8; bit += 6) {
        unsigned pair =
            (unsigned)bytes[bit / 8] << 8 | (bit / 8 + 1 < size ? bytes[bit / 8 + 1] : 0U);
        text[bit / 6] = digits[pair >> (10 - bit % 8) & 63];
    }
    json_text(json, key, text);
    free(text);
}
