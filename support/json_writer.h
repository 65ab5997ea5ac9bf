/* Writes JSON as it goes, so that a long list costs no more than its text. Every `key` is a literal that needs no
 * escapes inside an object, and NULL elsewhere. */
#pragma once

#include "support/buffer.h"

typedef struct {
    Buffer *out;
    bool is_indented; /* a member on each line, as LLVM's tools print; else there is no white space */
    uint32_t depth;
    bool has_members; /* the innermost open array or object */
} JsonWriter;

/* The statement that follows writes the members. It must not leave by `break` or `return`. */
#define JSON_OBJECT(json, key) JSON_CONTAINER(json, key, '{', '}', __LINE__)
#define JSON_ARRAY(json, key) JSON_CONTAINER(json, key, '[', ']', __LINE__)
#define JSON_CONTAINER(json, key, opening, closing, line) JSON_SCOPE(json, key, opening, closing, line)
#define JSON_SCOPE(json, key, opening, closing, line)                         \
    for (bool open##line = (json_open(json, key, opening), true); open##line; \
         open##line = (json_close(json, closing), false))

void json_open(JsonWriter *json, const char *key, char bracket);
void json_close(JsonWriter *json, char bracket);

void json_put_null(JsonWriter *json, const char *key);
void json_put_flag(JsonWriter *json, const char *key, bool flag);
void json_put_number(JsonWriter *json, const char *key, uint64_t number);
void json_put_signed(JsonWriter *json, const char *key, int64_t number);
/* Null unless it is known. */
void json_put_number_if(JsonWriter *json, const char *key, bool is_known, uint64_t number);
/* With four decimals. */
void json_put_real(JsonWriter *json, const char *key, double number);
/* In percent; null if `whole` is 0. */
void json_put_share(JsonWriter *json, const char *key, uint64_t part, uint64_t whole);
/* A string of "0x" and 16 digits: many readers of JSON round large numbers, which a hash would not survive. */
void json_put_hash(JsonWriter *json, const char *key, uint64_t hash);

/* Each byte that is not UTF-8 becomes U+FFFD. */
void json_put_bytes(JsonWriter *json, const char *key, Bytes text);
/* These two write null for text that is empty or NULL. */
void json_put_text(JsonWriter *json, const char *key, Bytes text);
void json_put_string(JsonWriter *json, const char *key, const char *text);
