/* An output file that replaces its destination in one step, or not at all.
 * "-" is standard output; devices and pipes are written in place; a name that ends in .lz4 is compressed. */
#pragma once

#include "support/buffer.h"
#include "support/error.h"

typedef struct Output Output;

/* NULL on failure, also if the file has another role in this run: see run_files.h.
 * Every Output ends in output_commit or output_discard, which free it. */
Output *output_open(const char *path, Error *err);

/* Says that running the command again would bring back the file, and the one that it replaces. It is still replaced in
 * one step, but the file system is not made to start on the disk first; so after a power cut it may be empty, as any
 * new file may. That wait can be a third of a run. */
void output_set_rebuildable(Output *output);

/* Lets the new file have the memory that caches the old one. This takes a while, and suits an idle thread. */
void output_make_room(const Output *output);

/* Says that about this much will be written in all. Room that is reserved at once is a quarter quicker to fill. Not for
 * a rebuildable file: that may be replaced before it has room on the disk, and giving room back can take long. */
void output_expect(Output *output, uint64_t size);

/* An Output that appends to `buffer`. */
Output *output_to_buffer(Buffer *buffer);

/* Buffered. A failure sticks and is reported at the end. */
void output_write(Output *output, Bytes data);

/* Writes everything and closes the file without replacing the destination yet. To replace several files together,
 * finish them all and then commit them all. After a failure, discard. */
bool output_finish(Output *output, Error *err);

/* Finishes if need be, and replaces the destination. */
bool output_commit(Output *output, Error *err);

/* Leaves the destination as it was. Accepts NULL. */
void output_discard(Output *output);

/* Commits if the writer succeeded, and otherwise discards, returns false and leaves `err` as the writer set it. */
bool output_end(Output *output, bool written, Error *err);

/* Open, write and commit. */
bool output_write_file(const char *path, Bytes data, Error *err);

/* Whether a file of this name, without its directory, is an unfinished output, perhaps of a run that was killed. */
bool output_is_temporary_name(Bytes name);

/* Deletes the temporary files of all open outputs. For a process that is about to end; safe in a signal handler. */
void output_remove_unfinished(void);
