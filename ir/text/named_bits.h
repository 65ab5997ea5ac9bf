/* The words for sets of bits, in attributes and in debug info. */
#pragma once

#include "support/buffer.h"

/* The word applies if the bits under `mask` are `value`. A list is in printing order and ends with an empty name. */
typedef struct {
    uint32_t mask, value;
    Bytes name;
} NamedBits;

extern const NamedBits allocation_kind_words[], float_class_words[], capture_words[], access_words[];
extern const NamedBits denormal_words[], unwind_table_words[], memory_location_words[];
extern const NamedBits node_flag_words[], subprogram_flag_words[];

/* NULL if the list has no such word. */
const NamedBits *named_bits_find(const NamedBits *list, Bytes name);

/* A word takes its bits away from those after it. The word for 0 stands only alone, and bits without a word come last,
 * as a number. */
void named_bits_print(const NamedBits *list, uint64_t bits, const char *separator, Buffer *out);
