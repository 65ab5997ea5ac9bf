/* A whole input file in memory: mapped if it is large, and unpacked if it is an LZ4 frame. */
#pragma once

#include "support/file_stamp.h"

/* This many zero bytes follow the contents, so a scanner may read ahead without a bounds check. */
enum { INPUT_PADDING = 64 };

/* The most that a pipe may deliver or compressed data may unpack to. */
#define INPUT_SIZE_LIMIT (UINT64_C(4) << 30)

typedef struct {
    Bytes contents;    /* aligned to 8 bytes */
    FileStamp *mapped; /* NULL if the contents are on the heap */
    uint64_t read;     /* see input_note_read */
} Input;

/* "-" is standard input. The error names the file. */
bool input_open(Input *input, const char *path, Error *err);

/* For one of many files, each of which is read whole and soon closed. */
bool input_open_in_turn(Input *input, const char *path, Error *err);

/* For a look at a file that is read again later, or at an old output: it does not count as an input of the run (see
 * run_files.h). False unless it is a regular one: a pipe cannot be read twice. */
bool input_peek(Input *input, const char *path);

/* Says that this many more bytes have been gone over. Now and then, the pages of a very large file are then let go of,
 * so that they do not count as this process's memory; they come back when they are read. For any thread. */
void input_note_read(Input *input, size_t size);

/* A padded, and if need be unpacked, copy of `contents`. */
bool input_copy(Input *input, Bytes contents, Error *err);

/* Lets the owner write to the contents, which never reaches the file. */
void input_allow_changes(const Input *input);

/* Fails if the file is mapped and has been written to, so that the contents are not what was opened. */
bool input_check(const Input *input, Error *err);

/* Does nothing to a zeroed Input. */
void input_close(Input *input);

/* How messages name `path`. */
const char *input_display_name(const char *path);
