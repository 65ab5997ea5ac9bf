#include "ir/bitcode/outline.h"

#include "ir/bitcode/global_layout.h"
#include "support/cursor.h"
#include "support/release.h"

#include <inttypes.h>

/* Archives and wrappers may pad a file by less than the smallest block. */
enum { SMALLEST_BLOCK_BITS = 96 };

enum {
    MISPLACED_IN_MODULE = 1 << BLOCK_MODULE | 1 << BLOCK_IDENTIFICATION | 1 << BLOCK_ATTACHMENTS |
                          1 << BLOCK_STRING_TABLE | 1 << BLOCK_SYMBOL_TABLE
};

bool bitcode_has_magic(Bytes contents)
{
    return bytes_starts_with(contents, BYTES(BITCODE_MAGIC)) ||
           bytes_starts_with(contents, BYTES(BITCODE_WRAPPER_MAGIC));
}

static bool unwrap(BitStream *stream, Bytes contents, Error *err)
{
    stream->bytes = contents;
    if (bytes_starts_with(contents, BYTES(BITCODE_WRAPPER_MAGIC))) {
        Cursor header = cursor_over(contents);
        cursor_take(&header, 2, sizeof(uint32_t)); /* the magic and a version */
        uint64_t offset = cursor_u32(&header), size = cursor_u32(&header);
        if (header.failed || offset + size > contents.size)
            return error_set(err, "wrapper header, byte 8: the bitcode would end past the file's %zu bytes",
                             contents.size);
        stream->bytes = bytes_make(contents.data + offset, size);
        stream->file_offset = offset;
    }
    return bytes_starts_with(stream->bytes, BYTES(BITCODE_MAGIC)) ||
           error_set(err, "top level, byte %zu: not bitcode", stream->file_offset);
}

static uint32_t release_of(Bytes producer)
{
    uint64_t number;
    bool named = bytes_consume(&producer, BYTES("LLVM")) && bytes_parse_u64(bytes_split(&producer, '.'), 10, &number);
    return named && number <= UINT16_MAX ? (uint32_t)number : 0;
}

bool bitcode_blame_release(const BitcodeOutline *outline, Error *err)
{
    if (outline->release && !release_is_supported(outline->release))
        error_prefix(err, "bitcode from LLVM %u, but only LLVM %d to %d are supported", outline->release,
                     OLDEST_RELEASE, NEWEST_RELEASE);
    return false;
}

static bool read_identification(BitcodeOutline *outline, BitBlock block, Arena *arena, Error *err)
{
    BitReader r;
    bit_open(&r, &outline->stream, block, arena);
    while (bit_next_record(&r)) {
        if (r.code == BC_IDENTIFICATION_PRODUCER) {
            outline->producer = bit_text(&r, 0, arena);
            outline->release = release_of(outline->producer);
        } else if (r.code != BC_IDENTIFICATION_EPOCH) {
            bit_fail_unknown(&r);
        } else if (r.operands[0] != BITCODE_EPOCH) {
            bit_fail(&r, "unknown epoch %" PRIu64, r.operands[0]);
        }
    }
    return bit_finish(&r, err);
}

static bool read_table(const BitStream *stream, BitBlock block, Bytes *table, Arena *arena, Error *err)
{
    BitReader r;
    bit_open(&r, stream, block, arena);
    while (bit_next_record(&r)) {
        if (r.code != BC_TABLE_ENTRY)
            bit_fail_unknown(&r);
        else if (!table->data)
            *table = r.blob;
    }
    return bit_finish(&r, err);
}

static bool read_top_level(BitcodeOutline *outline, BitBlock *module, Arena *arena, Error *err)
{
    BitReader r;
    bit_open(&r, &outline->stream, bit_top_level(&outline->stream), arena);
    bool ok = true;
    while (ok && !r.fault && (r.block.end - r.at >= SMALLEST_BLOCK_BITS || !outline->string_table.data)) {
        if (r.at == r.block.end && outline->module_count)
            break; /* an index may have no string table */
        if (bit_next(&r) != BIT_INNER_BLOCK)
            bit_fail(&r, "expected a block");
        else if (r.inner.id == BLOCK_IDENTIFICATION)
            ok = outline->module_count || read_identification(outline, r.inner, arena, err);
        else if (r.inner.id == BLOCK_MODULE)
            *module = outline->module_count++ ? *module : r.inner;
        else if (r.inner.id == BLOCK_STRING_TABLE)
            ok = read_table(r.stream, r.inner, &outline->string_table, arena, err);
        else if (r.inner.id == BLOCK_SYMBOL_TABLE)
            ok = read_table(r.stream, r.inner, &outline->symbol_table, arena, err);
        else
            bit_fail_misplaced(&r);
    }
    if (!outline->module_count)
        bit_fail(&r, "there is no module");
    return ok && bit_finish(&r, err);
}

Bytes bitcode_table_text(const BitcodeOutline *outline, BitReader *r, uint32_t first_operand)
{
    uint64_t offset = r->operands[first_operand], size = r->operands[first_operand + 1];
    Bytes table = outline->string_table;
    if (size && (offset > table.size || size > table.size - offset)) {
        bit_fail(r, table.data ? "a name lies outside the string table" : "no string table: the file is cut short");
        size = 0;
    }
    return size ? bytes_make(table.data + offset, size) : BYTES("");
}

static uint32_t property(BitReader *r, uint32_t operand, size_t largest, const char *what)
{
    uint64_t value = operand ? r->operands[operand] : 0;
    return value <= largest ? (uint32_t)value : bit_fail(r, "invalid %s %" PRIu64, what, value);
}

static uint8_t linkage_of(BitReader *r, uint64_t code)
{
    for (size_t linkage = 0; linkage < LINKAGE_COUNT; linkage++)
        if (bitcode_linkage_codes[linkage] == code)
            return (uint8_t)linkage;
    return bit_fail(r, "invalid linkage %" PRIu64, code);
}

static void read_symbol(BitcodeOutline *outline, BitReader *r, const GlobalLayout *layout)
{
    bit_need(r, outline->producer.size ? layout->least_count : GLOBAL_LINKAGE + 1U);
    BitcodeSymbol symbol = {
        .name = bitcode_table_text(outline, r, GLOBAL_NAME), .record_at = r->entry_at, .kind = layout->kind};
    symbol.linkage = linkage_of(r, r->operands[GLOBAL_LINKAGE]);
    symbol.visibility = (uint8_t)property(r, layout->visibility, VISIBILITY_PROTECTED, "visibility");
    symbol.dll_storage = (uint8_t)property(r, layout->dll_storage, DLL_EXPORT, "DLL storage class");
    symbol.thread_local_mode = (uint8_t)property(r, layout->thread_local_mode, TLS_LOCAL_EXEC, "thread-local mode");
    symbol.unnamed_addr = (uint8_t)property(r, layout->unnamed_addr, UNNAMED_ADDR_LOCAL, "unnamed_addr");
    symbol.section = property(r, layout->section, outline->sections.count, "section");
    symbol.comdat = property(r, layout->comdat, outline->comdats.count, "comdat");
    /* The short form of a variable leaves out a dso_local that its linkage implies. */
    symbol.dso_local = property(r, layout->dso_local, 1, "dso_local") || ir_linkage_is_local(symbol.linkage);
    uint32_t definition = property(r, GLOBAL_DEFINITION, UINT32_MAX - 1, "value");
    if (layout->kind == VALUE_FUNCTION) {
        symbol.is_declaration = definition != 0;
    } else {
        symbol.target = definition + (layout->kind != VALUE_VARIABLE);
        symbol.is_declaration = !symbol.target;
        symbol.is_constant = layout->kind == VALUE_VARIABLE && (r->operands[VARIABLE_FLAGS] & VARIABLE_IS_CONSTANT);
    }
    ARRAY_PUSH(r->arena, &outline->symbols, symbol);
}

static void read_comdat(BitcodeOutline *outline, BitReader *r)
{
    uint32_t kind = property(r, 2, COMDAT_SAME_SIZE + 1, "comdat kind");
    IrComdat comdat = {bitcode_table_text(outline, r, 0), (IrComdatKind)(kind - 1), (uint32_t)outline->comdats.count};
    if (!kind)
        bit_fail(r, "invalid comdat kind 0");
    ARRAY_PUSH(r->arena, &outline->comdats, comdat);
}

static void read_assembly_property(BitcodeOutline *outline, BitReader *r)
{
    Bytes value = bit_text(r, 0, r->arena);
    Bytes *property = ir_assembly_property(&outline->next_assembly_target, bytes_split(&value, '\0'));
    if (property)
        *property = value;
    else
        bit_fail(r, "unknown property of module-level assembly");
}

static void read_module_record(BitcodeOutline *outline, BitReader *r)
{
    switch (r->code) {
    case BC_MODULE_VERSION:
        if (r->operands[0] != BITCODE_VERSION)
            bit_fail(r, "unknown module version %" PRIu64, r->operands[0]);
        break;
    case BC_MODULE_TRIPLE:
        outline->triple = bit_text(r, 0, r->arena);
        break;
    case BC_MODULE_DATA_LAYOUT:
        outline->data_layout = bit_text(r, 0, r->arena);
        break;
    case BC_MODULE_ASM:
        ir_assembly_append(&outline->assembly, r->arena, outline->next_assembly_target, bit_text(r, 0, r->arena));
        outline->next_assembly_target = (IrAssemblyTarget){0};
        break;
    case BC_MODULE_ASM_PROPERTY:
        read_assembly_property(outline, r);
        break;
    case BC_MODULE_GUIDS:
        for (uint32_t i = 0; i + 1 < r->count; i += 2)
            ARRAY_PUSH(r->arena, &outline->guids, r->operands[i] << 32 | r->operands[i + 1]);
        break;
    case BC_MODULE_SOURCE_FILENAME:
        outline->source_filename = bit_text(r, 0, r->arena);
        break;
    case BC_MODULE_SECTION_NAME:
        ARRAY_PUSH(r->arena, &outline->sections, bit_text(r, 0, r->arena));
        break;
    case BC_MODULE_GC_NAME:
        ARRAY_PUSH(r->arena, &outline->collectors, bit_text(r, 0, r->arena));
        break;
    case BC_MODULE_COMDAT:
        read_comdat(outline, r);
        break;
    case BC_MODULE_VARIABLE:
        read_symbol(outline, r, global_layout(VALUE_VARIABLE));
        break;
    case BC_MODULE_FUNCTION:
        read_symbol(outline, r, global_layout(VALUE_FUNCTION));
        break;
    case BC_MODULE_ALIAS:
        read_symbol(outline, r, global_layout(VALUE_ALIAS));
        break;
    case BC_MODULE_IFUNC:
        read_symbol(outline, r, global_layout(VALUE_IFUNC));
        break;
    case BC_MODULE_HASH:
        outline->has_hash = bit_need(r, BITCODE_HASH_WORDS);
        for (size_t i = 0; i < BITCODE_HASH_WORDS; i++)
            outline->hash[i] = (uint32_t)r->operands[i];
        break;
    case BC_MODULE_NAMES_OFFSET: /* a short cut to the bodies, which are listed anyway */
        break;
    default:
        bit_fail_unknown(r);
    }
}

static bool read_module(BitcodeOutline *outline, BitBlock block, Arena *arena, Error *err)
{
    BitReader reader, *r = &reader;
    bit_open(r, &outline->stream, block, arena);
    for (BitEntry entry; (entry = bit_next(r)) != BIT_DONE;) {
        if (entry == BIT_RECORD)
            read_module_record(outline, r);
        else if (r->inner.id == BLOCK_FUNCTION)
            ARRAY_PUSH(arena, &outline->bodies, r->inner);
        else if (outline->blocks[r->inner.id].end || (MISPLACED_IN_MODULE >> r->inner.id & 1))
            bit_fail_misplaced(r);
        else
            outline->blocks[r->inner.id] = r->inner;
    }
    outline->module = bit_remember(r, arena);
    BitBlock info = outline->blocks[BLOCK_INFO];
    return bit_finish(r, err) && (!info.end || bit_read_block_info(&outline->stream, info, arena, err));
}

bool bitcode_outline_read(BitcodeOutline *outline, Bytes contents, Arena *arena, Error *err)
{
    memset(outline, 0, sizeof *outline);
    BitBlock module = {0};
    return (unwrap(&outline->stream, contents, err) && read_top_level(outline, &module, arena, err) &&
            read_module(outline, module, arena, err)) ||
           bitcode_blame_release(outline, err);
}
