/* What a bitcode file says about itself, without building a module: its producer, its symbols and where its blocks
 * are. The cost is that of the symbols; types, metadata and bodies are stepped over. */
#pragma once

#include "ir/assembly.h"
#include "ir/bitcode/bit_reader.h"
#include "ir/global.h"

/* A symbol's index is its value number. */
typedef struct {
    Bytes name;
    uint64_t record_at; /* in `module` */
    uint32_t comdat;    /* index + 1, or 0 */
    uint32_t section;   /* index + 1, or 0 */
    uint32_t target;    /* the value number + 1 of the initializer, aliasee or resolver, or 0 */
    uint8_t kind;       /* VALUE_FUNCTION, VALUE_VARIABLE, VALUE_ALIAS or VALUE_IFUNC */
    uint8_t linkage, visibility, dll_storage, thread_local_mode, unnamed_addr; /* as in IrGlobal */
    bool dso_local, is_constant, is_declaration;
} BitcodeSymbol;

typedef struct {
    BitStream stream;
    Bytes producer;        /* "LLVM22.1.0"; empty in a ThinLTO index */
    uint32_t release;      /* 0 if the producer names none */
    uint32_t module_count; /* 2 in a split LTO unit; all else here describes the first */
    Bytes string_table, symbol_table;

    BitVisit module;
    Bytes source_filename, triple, data_layout;
    IrAssembly assembly;
    IrAssemblyTarget next_assembly_target;
    U64Array guids; /* by value number; empty, or 0, where the name decides */
    BytesArray sections, collectors;
    ARRAY(IrComdat) comdats;
    ARRAY(BitcodeSymbol) symbols;
    BitBlock blocks[BLOCK_LIMIT]; /* the module's, by id, such as blocks[BLOCK_SUMMARY]; but for the bodies */
    ARRAY(BitBlock) bodies;       /* in the order of the defined functions */
    bool has_hash;
    uint32_t hash[BITCODE_HASH_WORDS];
} BitcodeOutline;

/* As clang's -fthin-link-bitcode writes it: a summary, and of each symbol only the name and the linkage. */
static inline bool bitcode_is_for_thin_link(const BitcodeOutline *outline)
{
    return !outline->producer.size && !outline->blocks[BLOCK_TYPES].end && outline->symbol_table.size;
}

/* Bare, or inside a wrapper header. */
bool bitcode_has_magic(Bytes contents);

/* Borrows `contents`, which is an Input's; the rest lives in `arena`. The error does not name the file. */
bool bitcode_outline_read(BitcodeOutline *outline, Bytes contents, Arena *arena, Error *err);

/* For an error in a file from a release that is not supported: adds that release and ours. Returns false. */
bool bitcode_blame_release(const BitcodeOutline *outline, Error *err);

/* The string table's text at the offset and size in two operands. Fails the reader if there is none. */
Bytes bitcode_table_text(const BitcodeOutline *outline, BitReader *r, uint32_t first_operand);
