/* LZ4 frames, which wrap whole files, and the zlib streams inside LLVM's formats. All of these append to `out`. */
#pragma once

#include "support/buffer.h"
#include "support/error.h"

bool lz4_is_frame(Bytes data);
/* One frame. Frames written one after another unpack as one file. */
void lz4_pack(Bytes data, Buffer *out);
bool lz4_unpack(Bytes frames, uint64_t size_limit, Buffer *out, Error *err);

/* The bytes that zlib itself gives, and so LLVM. */
void zlib_pack(Bytes data, int level, Buffer *out);
/* Other bytes of the same format and about the same size, many times faster. */
void zlib_pack_quickly(Bytes data, Buffer *out);
/* Fails if no stream of this length could hold `size` bytes. Call it before allocating them. */
bool zlib_check_claim(Bytes stream, uint64_t size, Error *err);
/* Fills exactly `size` bytes at `out`. */
bool zlib_unpack_into(Bytes stream, char *out, size_t size, Error *err);
/* Both of those. */
bool zlib_unpack(Bytes stream, uint64_t size, Buffer *out, Error *err);
