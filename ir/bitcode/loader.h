/* What the parts of the bitcode loader share. Once bitcode_load has returned, threads only read it.
 *
 * A function that takes a BitReader reports faults there, and then returns a harmless stand-in, so that a record can be
 * decoded to its end and checked once. */
#pragma once

#include "ir/bitcode/load.h"
#include "ir/constant.h"
#include "ir/debug.h"

/* A record of a few bits can state a number of any width, and printing one takes time in the square of that. */
enum { MAX_NUMBER_BITS = 1 << 16 };

typedef enum { SLOT_NODE, SLOT_EXPRESSION, SLOT_VALUE, SLOT_LIST } SlotKind;

/* What a metadata number stands for, if not a string. */
typedef struct {
    uint32_t kind : 2;
    uint32_t index : 30; /* among the scope's nodes or expressions, or into its `numbers` */
} MetadataSlot;

/* The metadata of the module or of one function: its strings, then its slots. A function numbers its own after the
 * module's. */
typedef struct {
    BitVisit metadata;
    const char *characters;
    uint32_t *string_starts; /* one more than there are strings */
    uint32_t string_count;
    ARRAY(MetadataSlot) slots;
    U32Array numbers;                        /* a value's type and number; a list's length and metadata numbers */
    U32Array node_places, expression_places; /* bits from `base` */
    uint64_t base;
    MdNode *nodes, *expressions;
    U32Array later_records; /* of the module: the places of named metadata and attachments */

    /* The rest is for functions. */
    BitVisit body;
    BitBlock attachments;
    U32Array locations; /* the node of each BC_BODY_DEBUG_LOC */
    uint32_t block_count, record_count;
} BitcodeScope;

/* Whether one of the scope's nodes is a location that only an instruction states, and so has no metadata number. */
static inline bool bitcode_node_is_in_place(const BitcodeScope *scope, const MdNode *node)
{
    uint64_t at = scope->base + node->source.at;
    return at < scope->metadata.block.at || at >= scope->metadata.block.end;
}

/* Values by number: those of `outer`, if any, and then these. */
typedef struct ValueTable {
    const struct ValueTable *outer;
    size_t first;
    ARRAY(IrValue *) values;
    U32Array weights; /* the number of constants in the spelling of each; absent for instructions */
} ValueTable;

typedef struct {
    MdAttachmentKind kind;
    Bytes name;
} AttachmentKind;

typedef struct {
    IrModule *module;
    Arena arena;
    BitcodeOutline outline;
    ARRAY(const IrType *) types;
    ARRAY(AttrList) attribute_lists;
    ARRAY(AttachmentKind) attachment_kinds;
    BytesArray bundle_tags, sync_scopes;
    ValueTable constants; /* the globals first */
    uint32_t alloca_address_space;

    BitcodeScope *scopes;    /* the module's, then one for each body */
    uint32_t *scope_of_node; /* by position in the module's `nodes`, which the expressions follow */
    size_t node_total;       /* with the expressions */
    IntMap shared_addresses; /* the block addresses among `constants` */
    Arena *scope_arenas;     /* one for each worker that filled the scopes */
    uint32_t worker_count;
} BitcodeLoader;

/* The steps of loading, in order. Each reads one of the module's blocks from `r`. */
void bitcode_read_types(BitcodeLoader *loader, BitReader *r);
void bitcode_read_attributes(BitcodeLoader *loader, BitReader *groups, BitReader *lists);
void bitcode_read_globals(BitcodeLoader *loader, BitReader *module);
/* These two use nothing but the stream. Their results live in `keep`. */
void bitcode_index_module_metadata(BitcodeScope *scope, BitReader *r, Arena *keep);
void bitcode_index_body(BitcodeScope *scope, BitReader *r, Arena *keep);
void bitcode_create_nodes(BitcodeLoader *loader);
/* Appends to `table`, which grows in `arena`. */
void bitcode_read_constants(const BitcodeLoader *loader, BitReader *r, ValueTable *table, Arena *arena);
void bitcode_link_globals(BitcodeLoader *loader, BitReader *module);
void bitcode_read_named_metadata(BitcodeLoader *loader, BitReader *r);

/* The module's IrLoader. */
bool bitcode_load_body(void *state, IrFunction *function, Error *err);
const MdContent *bitcode_load_node(void *state, const MdNode *node, Arena *scratch, Error *err);

/* bit_finish, with the file's name. */
bool bitcode_finish(const BitcodeLoader *loader, const BitReader *r, Error *err);

const IrType *bitcode_missing_type(const BitcodeLoader *loader, BitReader *r, uint64_t number);

static inline const IrType *bitcode_type(const BitcodeLoader *loader, BitReader *r, uint64_t number)
{
    return number < loader->types.count ? loader->types.items[number] : bitcode_missing_type(loader, r, number);
}

/* `number` counts from 1; 0 is the empty list. */
AttrList bitcode_attribute_list(const BitcodeLoader *loader, BitReader *r, uint64_t number);

/* From log2 + 1, as in the model. */
uint8_t bitcode_alignment(BitReader *r, uint64_t operand);

/* NULL if there is no such value yet. */
static inline IrValue *bitcode_find_value(const ValueTable *table, uint64_t number)
{
    if (number < table->first)
        return table->outer->values.items[number];
    return number - table->first < table->values.count ? table->values.items[number - table->first] : NULL;
}

/* A global or a constant of the module. */
IrValue *bitcode_constant(const BitcodeLoader *loader, BitReader *r, uint64_t number);

/* An integer whose `count` words start at operand `first`. */
IrValue *bitcode_wide_integer(IrModule *module, BitReader *r, const IrType *type, uint64_t first, uint64_t count);

/* The two bounds of a range of `width` bits at operand `*next`, which moves on. */
void bitcode_read_range(IrModule *module, BitReader *r, uint64_t width, uint32_t *next, IrValue *bounds[2]);

/* NULL for a number that is a string or undefined. `*scope` becomes the module's if the slot is. */
const MetadataSlot *bitcode_slot(const BitcodeLoader *loader, const BitcodeScope **scope, uint64_t number);
/* A string, node or constant. */
MdField bitcode_metadata(const BitcodeLoader *loader, const BitcodeScope *scope, BitReader *r, uint64_t number);
MdNode *bitcode_node(const BitcodeLoader *loader, const BitcodeScope *scope, BitReader *r, uint64_t number);

/* The pairs of kind and node from operand `first` on, in `arena`. */
MdAttachment *bitcode_attachments(const BitcodeLoader *loader, const BitcodeScope *scope, BitReader *r, uint32_t first,
                                  Arena *arena);
