/* The inputs of the link that follows the back ends. */
#pragma once

#include "lto/distributed/back_ends.h"

typedef struct {
    StringArray words; /* files, with the flags that go between them */
    StringArray files;
} NativeInputs;

/* Writes to the work folder what is not a file yet. With `for_driver`, the words are for a compiler, not a linker. */
bool native_link_plan(NativeInputs *inputs, const LinkIndex *index, const BackEnds *back_ends, const char *folder,
                      bool for_driver, Arena *arena, OutputSet *outputs, Error *err);

/* An object without code for the link's target, with a weak reference to each symbol of `kept`. */
bool native_link_write_stub(const LinkIndex *index, const LinkSymbols *kept, const char *path, OutputSet *outputs,
                            Error *err);

/* Appends the words as a response file has them, each followed by a space. */
void response_file_write(const StringArray *words, Buffer *out);
