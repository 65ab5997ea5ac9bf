/* LZ4 frames, which wrap whole files, and the zlib streams inside LLVM's formats. All of these append to `out`. */
#pragma once

#include "support/buffer.h"
#include "support/error.h"

bool lz4_is_frame(Bytes data);
/* One frame. Frames written one after another unpack as one file. */
void lz4_pack(Bytes data, Buffer *out);
bool lz4_unpack(Bytes frames, uint64_t size_limit, Buffer *out, Error *err);

void zlib_pack(Bytes data, int level, Buffer *out);
/* Fails, before allocating, if no stream of this length could hold `size` bytes. */
bool zlib_unpack(Bytes stream, uint64_t size, Buffer *out, Error *err);
