// JSON output: one value a line, valid whatever bytes its text holds.
#pragma once

#include <berth/base.h>

#include <stdio.h>

typedef struct json json;

// Starts an object. json_end closes it, ends the line and frees the writer.
json *json_begin(FILE *stream);
void json_end(json *json);

// The same, with `<` escaped, so that it can stand inside an HTML script element.
json *json_begin_for_html(FILE *stream);

// `key` is NULL inside an array.
void json_text(json *json, const char *key, const char *text); // NULL gives null
void json_number(json *json, const char *key, uint64_t number);
void json_real(json *json, const char *key, double real); // to 3 decimals; null unless finite
void json_bool(json *json, const char *key, bool value);
void json_base64(json *json, const char *key, const uint8_t *bytes, size_t size); // unpadded
void json_open_object(json *json, const char *key);
void json_close_object(json *json);
void json_open_array(json *json, const char *key);
void json_close_array(json *json);
