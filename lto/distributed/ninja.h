/* A Ninja file that runs each back end and the final link, and the thin link again when an input changes. */
#pragma once

#include "lto/distributed/files.h"
#include "support/buffer.h"

typedef struct {
    const char *path;
    const char *program;  /* what the final link writes */
    const char *compiler; /* NULL: the clang of the modules' release */
    StringArray compile_arguments, link_arguments;
    StringArray command; /* the words that ran this link, with its @files unexpanded */
    uint32_t level;
} NinjaOptions;

/* Paths are as the link was given them. Fails on text that Ninja cannot spell, and on a module without a summary. */
bool ninja_write(const LinkIndex *index, DistributedFiles files, const NinjaOptions *options, Buffer *out, Error *err);
