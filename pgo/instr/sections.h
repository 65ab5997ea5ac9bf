/* The lists of names and of binary ids, which raw and indexed profiles share. */
#pragma once

#include "pgo/instr/profile.h"
#include "support/buffer.h"

/* Appends to `names`, on the heap. They borrow from `section`, or from blocks that `profile` then owns. */
bool name_section_read(Bytes section, uint32_t threads, InstrProfile *profile, BytesArray *names, Error *err);
bool name_section_can_hold(Bytes name);
void name_section_write(const Bytes *names, size_t count, Buffer *out);
/* The same without compression. */
void name_section_write_plain(const Bytes *names, size_t count, Buffer *out);

/* Appends to the profile's ids, which borrow from `section`. */
bool binary_ids_read(Bytes section, bool big_endian, InstrProfile *profile, Error *err);
void binary_ids_write(const BytesArray *ids, Buffer *out);

/* Sets hashes[i] to hash_md5(names[i]). Each array has its own distance between items, in bytes. */
void hash_names(const Bytes *names, size_t name_stride, uint64_t *hashes, size_t hash_stride, size_t count,
                uint32_t threads);

/* Sets every record's name_hash. */
void hash_record_names(InstrRecordArray *records, uint32_t threads);
