/* Writes YAML with the padding, quoting and wrapping of LLVM's tools. An `indent` includes the "- " of a list item. */
#pragma once

#include "support/buffer.h"

/* `in_flow` says that it stands between brackets or braces. */
void yaml_write_scalar(Bytes text, bool in_flow, Buffer *out);

/* For a value on the same line. */
void yaml_write_key(const char *indent, const char *key, Buffer *out);

/* Whole lines. */
void yaml_write_entry(const char *indent, const char *key, Bytes value, Buffer *out);
void yaml_write_number(const char *indent, const char *key, uint64_t value, Buffer *out);

/* A list or mapping between brackets or braces. An item that would start after column `width` starts a new line. */
typedef struct {
    Buffer *out;
    size_t line_start, hanging, width;
    char closing;
    bool has_items;
} YamlFlow;

YamlFlow yaml_flow_open(char bracket, size_t width, Buffer *out);
/* Call before each item. */
void yaml_flow_next(YamlFlow *flow);
/* A whole item. `key` includes its ": ", and is empty in a list. */
void yaml_flow_number(YamlFlow *flow, const char *key, uint64_t value);
/* Also ends the line. */
void yaml_flow_close(const YamlFlow *flow);
