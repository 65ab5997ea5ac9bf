#include "pgo/instr/shapes.h"

#include "support/compress.h"
#include "support/memory.h"
#include "support/parallel.h"
#include "support/sort.h"
#include "support/tasks.h"

#define SHAPES_MAGIC "pgoshape"

/* Chunks are packed apart so that threads can share the work. Higher levels gain little on hashes. */
enum { CHUNK_SIZE = 48 * 1024, PACKING_LEVEL = 2, CHUNK_HEADER_SIZE = 16 };

typedef struct {
    Bytes packed;
    uint64_t size;
    size_t first, end; /* of the shapes, when writing */
    Buffer result;
} Chunk;

static bool unpack_chunk(void *chunks, size_t index, uint32_t worker, Arena *scratch, Error *err)
{
    (void)worker;
    (void)scratch;
    Chunk *chunk = (Chunk *)chunks + index;
    return zlib_unpack(chunk->packed, chunk->size, &chunk->result, err);
}

static bool list_shapes(Bytes entries, InstrProfile *profile)
{
    Cursor in = cursor_over(entries);
    while (cursor_left(&in) && !in.failed) {
        StoredShape shape = {cursor_u64(&in)};
        shape.hash = cursor_u64(&in);
        shape.encoded = cursor_bytes(&in, cursor_uleb(&in));
        in.failed |= !shape.encoded.size;
        ARRAY_PUSH(NULL, &profile->shapes, shape);
    }
    return !in.failed;
}

bool shapes_read(Bytes section, uint32_t threads, InstrProfile *profile, Error *err)
{
    bool is_marked = bytes_consume(&section, BYTES(SHAPES_MAGIC));
    Cursor in = cursor_over(section);
    uint32_t version = cursor_u32(&in), count = cursor_u32(&in);
    if (is_marked && !in.failed && version > SHAPES_VERSION)
        return error_set(err,
                         "shapes: their version is %u, and this pgokit reads up to %d; upgrade it, or " SHAPES_REMEDY,
                         version, SHAPES_VERSION);
    bool ok = is_marked && version && !in.failed && count <= cursor_left(&in) / CHUNK_HEADER_SIZE;
    count = ok ? count : 0;
    Chunk *chunks = checked_calloc((size_t)count + 1, sizeof *chunks);
    for (uint32_t i = 0; i < count; i++) {
        chunks[i].size = cursor_u64(&in);
        chunks[i].packed = cursor_bytes(&in, cursor_u64(&in));
    }
    ok = ok && !in.failed && tasks_run(count, parallel_workers(threads, count / 2), unpack_chunk, chunks, err);
    for (uint32_t i = 0; i < count; i++) {
        ARRAY_PUSH(NULL, &profile->blocks, chunks[i].result.data);
        ok = ok && list_shapes(buffer_view(&chunks[i].result), profile);
    }
    free(chunks);
    return ok || error_set(err, "shapes: truncated or damaged; " SHAPES_REMEDY);
}

/* Neighbours in this order tend to be alike, which helps packing. */
typedef struct {
    StoredShape shape;
    Bytes name;
} NamedShape;

static bool is_named_earlier(const NamedShape *a, const NamedShape *b)
{
    int order = bytes_compare(a->name, b->name);
    return order ? order < 0 : a->shape.hash < b->shape.hash;
}

DEFINE_STABLE_SORT(sort_by_name, NamedShape, is_named_earlier)

void shapes_tidy(InstrProfile *profile)
{
    if (!profile->shapes.count)
        return;
    IntMap first = {0};
    ARRAY_EACH (shape, &profile->shapes) {
        MapValue *slot = int_map_put(NULL, &first, shape_key(shape), NULL);
        slot->pointer = slot->pointer ? slot->pointer : shape;
    }
    ARRAY(NamedShape) kept = {0};
    ARRAY_EACH (record, &profile->records) {
        const MapValue *found = int_map_find(&first, record_key(record));
        if (found)
            ARRAY_PUSH(NULL, &kept, (NamedShape){*(const StoredShape *)found->pointer, record->name});
    }
    sort_by_name(kept.items, kept.count);
    profile->shapes.count = 0;
    ARRAY_EACH (named, &kept)
        ARRAY_PUSH(NULL, &profile->shapes, named->shape);
    free(kept.items);
    free(first.entries);
}

typedef struct {
    const StoredShape *shapes;
    ARRAY(Chunk) chunks;
} Packing;

static void pack_chunk(void *context, size_t index, uint32_t worker)
{
    (void)worker;
    const Packing *packing = context;
    Chunk *chunk = &packing->chunks.items[index];
    Buffer entries = {0};
    for (const StoredShape *shape = packing->shapes + chunk->first; shape < packing->shapes + chunk->end; shape++) {
        buffer_le64(&entries, shape->name_hash);
        buffer_le64(&entries, shape->hash);
        buffer_uleb(&entries, shape->encoded.size);
        buffer_bytes(&entries, shape->encoded);
    }
    chunk->size = entries.size;
    zlib_pack(buffer_view(&entries), PACKING_LEVEL, &chunk->result);
    buffer_free(&entries);
}

void shapes_write(const InstrProfile *profile, uint32_t threads, Buffer *out)
{
    Packing packing = {profile->shapes.items};
    for (size_t i = 0, size = CHUNK_SIZE; i < profile->shapes.count; size += profile->shapes.items[i++].encoded.size) {
        if (size >= CHUNK_SIZE) {
            ARRAY_PUSH(NULL, &packing.chunks, (Chunk){.first = i});
            size = 0;
        }
        ARRAY_LAST(&packing.chunks).end = i + 1;
    }
    parallel_for(packing.chunks.count, parallel_workers(threads, packing.chunks.count), pack_chunk, &packing);
    BUFFER_LITERAL(out, SHAPES_MAGIC);
    buffer_le32(out, SHAPES_VERSION);
    buffer_le32(out, (uint32_t)packing.chunks.count);
    ARRAY_EACH (chunk, &packing.chunks) {
        buffer_le64(out, chunk->size);
        buffer_le64(out, chunk->result.size);
        buffer_bytes(out, buffer_view(&chunk->result));
        buffer_free(&chunk->result);
    }
    free(packing.chunks.items);
}

uint64_t shapes_identity(const InstrProfile *profile)
{
    uint64_t identity = 0;
    ARRAY_EACH (shape, &profile->shapes)
        identity = hash_mix(identity, shape_key(shape) + hash_bytes(shape->encoded));
    return identity;
}
