/* Building JSON with json-c. Keys must be new to their object and outlive it, as literals do. */
#pragma once

#include "support/buffer.h"

#include <json.h>

/* A string, with U+FFFD for bytes that are not UTF-8. Empty text is null. */
json_object *json_text(Bytes text);
/* "0x" and 16 digits: many readers of JSON round large numbers, which a hash would not survive. */
json_object *json_hash(uint64_t hash);

/* Takes `value` over. */
void json_set(json_object *object, const char *key, json_object *value);
void json_set_number(json_object *object, const char *key, uint64_t number);
void json_set_flag(json_object *object, const char *key, bool flag);
/* NULL is null. */
void json_set_string(json_object *object, const char *key, const char *text);
/* With four decimals. */
void json_set_real(json_object *object, const char *key, double number);
/* In percent; null if `whole` is 0. */
void json_set_share(json_object *object, const char *key, uint64_t part, uint64_t whole);

/* Each adds an empty container and returns it. */
json_object *json_add_array(json_object *object, const char *key);
json_object *json_add_object(json_object *object, const char *key);
json_object *json_push_object(json_object *array);

/* On one line, without a newline. */
void json_print_and_free(json_object *value, Buffer *out);
