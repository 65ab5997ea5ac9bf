/* Instructions. Read the fields directly; change them through ir/edit.h.
 *
 * Operands follow the text's order, except where noted:
 *   br             target | condition, true target, false target
 *   switch         condition, default, then value and target for each case
 *   call           arguments, bundle operands, callee
 *   invoke         arguments, bundle operands, normal target, unwind target, callee
 *   callbr         arguments, bundle operands, default target, indirect targets, callee
 *   catchswitch    parent pad, unwind target (if IR_HAS_UNWIND_TARGET), handlers
 *   cleanupret     pad, unwind target (if IR_HAS_UNWIND_TARGET)
 *   catchpad, cleanuppad   parent pad, arguments
 *   landingpad     clauses; one of array type is a filter
 *   alloca         the number of elements, always present
 *   phi            incoming values; their blocks are in `incoming` and are not uses */
#pragma once

#include "ir/attr.h"
#include "ir/metadata.h"
#include "ir/value.h"

typedef enum {
    OP_NONE,
#define OPCODE(constant, spelling) OP_##constant,
#include "ir/opcodes.def"
    OP_COUNT
} IrOpcode;

typedef enum {
    IR_NUW = 1 << 0,
    IR_NSW = 1 << 1,
    IR_EXACT = 1 << 2,
    IR_DISJOINT = 1 << 3,
    IR_NNEG = 1 << 4,
    IR_SAMESIGN = 1 << 5,
    IR_INBOUNDS = 1 << 6, /* always together with IR_NUSW */
    IR_NUSW = 1 << 7,
    IR_REASSOC = 1 << 8,
    IR_NNAN = 1 << 9,
    IR_NINF = 1 << 10,
    IR_NSZ = 1 << 11,
    IR_ARCP = 1 << 12,
    IR_CONTRACT = 1 << 13,
    IR_AFN = 1 << 14,
    IR_FAST = IR_REASSOC | IR_NNAN | IR_NINF | IR_NSZ | IR_ARCP | IR_CONTRACT | IR_AFN,
    IR_VOLATILE = 1 << 15,
    IR_WEAK = 1 << 16,
    IR_INALLOCA = 1 << 17,
    IR_SWIFTERROR = 1 << 18,
    IR_CLEANUP = 1 << 19,
    IR_HAS_UNWIND_TARGET = 1 << 20,
    IR_TAIL = 1 << 21,
    IR_MUSTTAIL = 1 << 22,
    IR_NOTAIL = 1 << 23,
    IR_INRANGE = 1 << 24,       /* a constant GEP with `inrange(low, high)` */
    IR_INRANGE_INDEX = 1 << 25, /* the older form: `inrange` before operand number `range.low` */
    IR_ELEMENTWISE = 1 << 26,
} IrFlag;

/* Predicates and atomicrmw operations have their numbers in bitcode. */
typedef enum {
    FCMP_FALSE,
    FCMP_OEQ,
    FCMP_OGT,
    FCMP_OGE,
    FCMP_OLT,
    FCMP_OLE,
    FCMP_ONE,
    FCMP_ORD,
    FCMP_UNO,
    FCMP_UEQ,
    FCMP_UGT,
    FCMP_UGE,
    FCMP_ULT,
    FCMP_ULE,
    FCMP_UNE,
    FCMP_TRUE,
    ICMP_EQ = 32,
    ICMP_NE,
    ICMP_UGT,
    ICMP_UGE,
    ICMP_ULT,
    ICMP_ULE,
    ICMP_SGT,
    ICMP_SGE,
    ICMP_SLT,
    ICMP_SLE,
} IrPredicate;

typedef enum {
    RMW_XCHG,
    RMW_ADD,
    RMW_SUB,
    RMW_AND,
    RMW_NAND,
    RMW_OR,
    RMW_XOR,
    RMW_MAX,
    RMW_MIN,
    RMW_UMAX,
    RMW_UMIN,
    RMW_FADD,
    RMW_FSUB,
    RMW_FMAX,
    RMW_FMIN,
    RMW_UINC_WRAP,
    RMW_UDEC_WRAP,
    RMW_USUB_COND,
    RMW_USUB_SAT,
    RMW_FMAXIMUM,
    RMW_FMINIMUM,
    RMW_FMAXIMUMNUM,
    RMW_FMINIMUMNUM,
    RMW_COUNT
} IrRmwOperation;

typedef enum {
    ORDER_NOT_ATOMIC,
    ORDER_UNORDERED,
    ORDER_MONOTONIC,
    ORDER_ACQUIRE,
    ORDER_RELEASE,
    ORDER_ACQ_REL,
    ORDER_SEQ_CST,
} IrOrdering;

typedef struct {
    Bytes tag;
    uint32_t first, count; /* among the call's operands */
} IrBundle;

typedef struct {
    AttrList attrs;
    uint32_t argument_count, bundle_count;
    uint32_t convention; /* LLVM's number: 0 is C, 8 fast, 9 cold */
    IrBundle *bundles;
    IrSpan skipped_arguments; /* with their brackets: a plain invoke in a skimmed body has them only as text */
} IrCall;

struct IrInst {
    IrValue value;
    IrBlock *block; /* NULL until it is inserted, and after it is erased */
    IrInst *previous, *next;
    IrUse *operands;
    uint32_t operand_count, operand_capacity;
    uint32_t flags;
    uint8_t predicate; /* an IrPredicate, or an IrRmwOperation */
    uint8_t alignment; /* log2 + 1, or 0 if unstated */
    uint8_t ordering, failure_ordering;
    const IrType *subject; /* alloca: what it allocates; GEP: the source element type; calls: the function type */
    union {
        IrCall *call;
        IrBlock **incoming;
        Bytes sync_scope; /* empty for the whole system */
        struct {
            const uint32_t *items;
            uint32_t count;
        } indices; /* of extractvalue and insertvalue */
        struct {
            int64_t low, high;
        } range;
    };
    Bytes name;
    MdNode *location;          /* !dbg */
    MdAttachment *attachments; /* the others */
    IrRecord *records;         /* the debug records just before it */
    IrSpan source;
    uint32_t operation_size; /* of `source` without its attachments; all that is left of it once they change */
    uint32_t skipped_size;   /* in a skimmed body: of the lines just before `source` that were passed over */
};

const char *ir_opcode_name(IrOpcode opcode);

static inline IrInst *ir_as_inst(const IrValue *value)
{
    return value->kind == VALUE_INST ? (IrInst *)value : NULL;
}

/* An instruction or constant expression with this opcode, else NULL. */
static inline IrInst *ir_as_op(const IrValue *value, IrOpcode opcode)
{
    return value->opcode == opcode ? (IrInst *)value : NULL;
}

static inline IrOpcode ir_opcode(const IrInst *inst)
{
    return (IrOpcode)inst->value.opcode;
}

static inline IrValue *ir_operand(const IrInst *inst, uint32_t index)
{
    return inst->operands[index].value;
}

static inline const IrType *ir_operand_type(const IrInst *inst, uint32_t index)
{
    return ir_operand(inst, index)->type;
}

static inline bool ir_is_terminator(const IrInst *inst)
{
    return inst->value.opcode <= OP_CALLBR;
}

/* call, invoke or callbr. */
static inline bool ir_is_call(const IrInst *inst)
{
    return inst->value.opcode >= OP_INVOKE && inst->value.opcode <= OP_CALL;
}

static inline bool ir_opcode_is_binary(IrOpcode opcode)
{
    return opcode >= OP_ADD && opcode <= OP_XOR;
}

static inline bool ir_opcode_is_cast(IrOpcode opcode)
{
    return opcode >= OP_TRUNC && opcode <= OP_ADDRSPACECAST;
}

static inline bool ir_is_eh_pad(const IrInst *inst)
{
    return inst->value.opcode >= OP_LANDINGPAD || inst->value.opcode == OP_CATCHSWITCH;
}

/* In bytes; 0 if unstated. */
static inline uint64_t ir_alignment_bytes(uint8_t alignment)
{
    return alignment ? UINT64_C(1) << (alignment - 1) : 0;
}

/* `bytes` is 0 or a power of two. */
static inline uint8_t ir_alignment_of(uint64_t bytes)
{
    return (uint8_t)__builtin_ffsll((long long)bytes);
}

/* Successor slots, in LLVM's order. Zero for an instruction that is no terminator. */
uint32_t ir_successor_count(const IrInst *inst);
IrUse *ir_successor_use(const IrInst *inst, uint32_t slot);

static inline IrBlock *ir_successor(const IrInst *inst, uint32_t slot)
{
    return (IrBlock *)ir_successor_use(inst, slot)->value;
}

/* Where a conditional branch or a switch goes if its condition is that constant integer. */
IrBlock *ir_successor_taken(const IrInst *terminator, const IrValue *condition);

/* The position of `block` among a phi's incoming blocks, or IR_NO_NUMBER. */
uint32_t ir_phi_index(const IrInst *phi, const IrBlock *block);

/* The result type that the operands, `subject` and `indices` imply, or NULL if they do not fit the opcode. For the
 * opcodes whose result the text does not state: binary operations, fneg, freeze, comparisons, select, GEP, cmpxchg,
 * atomicrmw, and those on elements and members. */
const IrType *ir_infer_type(IrModule *module, const IrInst *inst);
