#include "support/compress.h"

#include "support/input.h"
#include "support/memory.h"

#include <inttypes.h>
#include <libdeflate.h>
#include <lz4frame.h>
#include <zlib.h>

enum { LZ4_MAGIC = 0x184D2204, LZ4_STEP = 1 << 20, LZ4_UNMEASURED = 64 << 20, ZLIB_BEST_RATIO = 1032 };

bool lz4_is_frame(Bytes data)
{
    return data.size >= sizeof(uint32_t) && load_le32(data.data) == LZ4_MAGIC;
}

void lz4_pack(Bytes data, Buffer *out)
{
    LZ4F_preferences_t preferences = {.frameInfo = {.blockSizeID = LZ4F_max1MB,
                                                    .contentChecksumFlag = LZ4F_contentChecksumEnabled,
                                                    .contentSize = data.size}};
    size_t bound = LZ4F_compressFrameBound(data.size, &preferences);
    size_t size =
        LZ4F_compressFrame(buffer_reserve(out, bound), bound, data.size ? data.data : "", data.size, &preferences);
    if (LZ4F_isError(size))
        out_of_memory();
    out->size += size;
}

/* Stores the output until `out` holds more than `most_kept`, and from then on only counts it. */
static bool lz4_run(LZ4F_dctx *context, Bytes frames, uint64_t size_limit, size_t most_kept, Buffer *out,
                    uint64_t *total, Error *err)
{
    *total = 0;
    for (size_t expected = 1; frames.size || expected;) {
        char *at = buffer_reserve(out, LZ4_STEP);
        size_t produced = LZ4_STEP, consumed = frames.size;
        expected = LZ4F_decompress(context, at, &produced, frames.data, &consumed, NULL);
        if (LZ4F_isError(expected) && strstr(LZ4F_getErrorName(expected), "allocation"))
            out_of_memory();
        if (LZ4F_isError(expected))
            return error_set(err, "damaged LZ4 frame: %s", LZ4F_getErrorName(expected));
        if (produced == 0 && consumed == 0)
            return error_set(err, "truncated LZ4 frame");
        out->size += out->size <= most_kept ? produced : 0;
        *total += produced;
        frames = bytes_after(frames, consumed);
        if (*total > size_limit)
            return error_set(err, "the LZ4 frame unpacks to more than the limit of %" PRIu64 " bytes", size_limit);
    }
    return true;
}

bool lz4_unpack(Bytes frames, uint64_t size_limit, Buffer *out, Error *err)
{
    LZ4F_dctx *context;
    if (LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION)))
        out_of_memory();
    /* A large result is measured before it is given memory, so that one past the limit costs little. */
    size_t start = out->size;
    uint64_t total;
    bool ok = lz4_run(context, frames, size_limit, start + LZ4_UNMEASURED, out, &total, err);
    if (ok && out->size - start < total) {
        out->size = start;
        buffer_reserve(out, total + LZ4_STEP);
        ok = lz4_run(context, frames, size_limit, SIZE_MAX, out, &total, err);
    }
    LZ4F_freeDecompressionContext(context);
    return ok;
}

void zlib_pack(Bytes data, int level, Buffer *out)
{
    uLongf size = compressBound(data.size);
    if (compress2((Bytef *)buffer_reserve(out, size), &size, (const Bytef *)data.data, data.size, level) != Z_OK)
        out_of_memory();
    out->size += size;
}

void zlib_pack_quickly(Bytes data, Buffer *out)
{
    enum { LEVEL = 6 };
    struct libdeflate_compressor *state = libdeflate_alloc_compressor(LEVEL);
    if (!state)
        out_of_memory();
    size_t bound = libdeflate_zlib_compress_bound(state, data.size);
    out->size += libdeflate_zlib_compress(state, data.data, data.size, buffer_reserve(out, bound), bound);
    libdeflate_free_compressor(state);
}

bool zlib_check_claim(Bytes stream, uint64_t size, Error *err)
{
    return (size <= INPUT_SIZE_LIMIT && size / ZLIB_BEST_RATIO <= stream.size) ||
           error_set(err, "%zu bytes of zlib data cannot hold the %" PRIu64 " bytes that they claim", stream.size,
                     size);
}

bool zlib_unpack_into(Bytes stream, char *out, size_t size, Error *err)
{
    struct libdeflate_decompressor *state = libdeflate_alloc_decompressor();
    if (!state)
        out_of_memory();
    enum libdeflate_result result = libdeflate_zlib_decompress(state, stream.data, stream.size, out, size, NULL);
    libdeflate_free_decompressor(state);
    return result == LIBDEFLATE_SUCCESS || error_set(err, "damaged zlib data: %s",
                                                     result == LIBDEFLATE_BAD_DATA       ? "data error"
                                                     : result == LIBDEFLATE_SHORT_OUTPUT ? "shorter than it claims"
                                                                                         : "longer than it claims");
}

bool zlib_unpack(Bytes stream, uint64_t size, Buffer *out, Error *err)
{
    if (!zlib_check_claim(stream, size, err) || !zlib_unpack_into(stream, buffer_reserve(out, size), size, err))
        return false;
    out->size += size;
    return true;
}
