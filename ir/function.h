/* Functions and their bodies. A header is always loaded; a body on request. Threads may load and edit different bodies
 * at the same time. */
#pragma once

#include "ir/global.h"
#include "ir/inst.h"
#include "ir/intrinsic.h"
#include "support/error.h"
#include "support/map.h"

typedef struct {
    IrValue value; /* its id is its position */
    IrFunction *function;
    Bytes name;      /* must outlive the body: the header is printed later */
    uint32_t origin; /* its %N in text */
} IrArgument;

struct IrBlock {
    IrValue value; /* its uses are the terminators that go here */
    IrFunction *function;
    IrBlock *previous, *next;
    IrInst *first, *last;
    Bytes name;
    uint32_t origin;   /* its %N in text, or its position in bitcode; else IR_NO_NUMBER */
    uint32_t phi_hint; /* see ir_phi_find */
    IrSpan source;     /* its label and the comment that lists its predecessors */
};

typedef enum {
    BODY_NONE, /* a declaration */
    BODY_UNLOADED,
    BODY_LOADED,
    BODY_RETIRED, /* only what the writer needs is left: see ir_body_retire */
} IrBodyState;

struct IrFunction {
    IrGlobal global;
    AttrList attrs;
    uint32_t convention;
    uint8_t preferred_alignment; /* as in IrInst */
    IrIntrinsic intrinsic;
    Bytes gc;
    IrValue *personality, *prefix, *prologue;
    IrArgument *arguments;
    uint32_t argument_count;

    IrBodyState state;
    struct {
        uint64_t at, size; /* the loader's; `size` is about the length of the body as text, and sizes the work */
    } stored;
    Arena arena; /* holds the body */
    IrBlock *first, *last;
    /* Ids are below these; arguments and instructions share one range. See ir_renumber. */
    uint32_t value_limit, block_limit;
    /* See IR_DEPTH_SKIM. Then a value that is %N in the text, but for an argument, has the id argument_count + N. */
    bool is_skimmed;
    bool has_skipped_comments; /* whole lines among those that were passed over, which the writer leaves out */

    /* Kept by ir/edit and the writer. */
    bool edited;      /* since it was loaded */
    bool spans_stale; /* a local value's name or number changed, so no instruction's text can be copied */
    bool names_indexed;
    uint32_t name_suffix;
    BytesMap names;
    struct IrBlockAddress *block_addresses;
    void *retired; /* the writer's, in one heap block */
};

static inline IrFunction *ir_as_function(const IrValue *value)
{
    return value->kind == VALUE_FUNCTION ? (IrFunction *)value : NULL;
}

static inline IrBlock *ir_as_block(const IrValue *value)
{
    return value->kind == VALUE_BLOCK ? (IrBlock *)value : NULL;
}

static inline IrArgument *ir_as_argument(const IrValue *value)
{
    return value->kind == VALUE_ARGUMENT ? (IrArgument *)value : NULL;
}

/* For any thread, also while another loads or retires that body. */
static inline bool ir_has_body(const IrFunction *function)
{
    return __atomic_load_n(&function->state, __ATOMIC_RELAXED) != BODY_NONE;
}

/* Counts what an intrinsic has without saying so. */
static inline bool ir_function_has_attr(const IrFunction *function, AttrKind kind)
{
    return attr_has(function->attrs.function, kind) ||
           (function->intrinsic != INTRINSIC_NONE && ir_intrinsic_implies(function->intrinsic, kind));
}

void ir_function_set_attrs(IrFunction *function, const AttrSet *attrs);

/* Does nothing unless the body is unloaded. Afterwards ids are dense and in layout order. */
bool ir_body_load(IrFunction *function, Error *err);

/* Loads an unloaded body to IR_DEPTH_SKIM if its loader and the module's writer allow that. False if it stays unloaded.
 */
bool ir_body_skim(IrFunction *function);

/* Frees a loaded body if it is unedited; it can be loaded again. */
void ir_body_release(IrFunction *function);

/* Hands a loaded body to the module's writer, if it has one, and frees it for good. The last pass calls this from its
 * workers, so that only one body per thread is in memory. The header may still change; no global may be renamed or, if
 * unnamed, removed. A body that the writer refuses, as it may while a node is only reserved, stays until ir_write. */
void ir_body_retire(IrFunction *function);
bool ir_body_try_retire(IrFunction *function, Error *err);

/* Visits the functions with local linkage that an unloaded body's instructions use, some of them repeatedly, many times
 * quicker than loading it. False if only loading the body can tell whether there are more. For any thread. */
typedef void IrMentionVisitor(void *context, IrFunction *used);
bool ir_body_glance(const IrFunction *function, IrMentionVisitor *visit, void *context);

/* Makes the function a declaration, and changes nothing else in its header. */
void ir_body_delete(IrFunction *function);

/* Gives a declaration an empty, loaded body. */
void ir_body_begin(IrFunction *function);

/* Frees the body, loaded or retired, and sets the state. For the functions above. */
void ir_body_clear(IrFunction *function, IrBodyState state);

/* Makes ids dense again, in layout order. */
void ir_renumber(IrFunction *function);

#define IR_EACH_BLOCK(block, function) for (IrBlock *block = (function)->first; block; block = block->next)
#define IR_EACH_INST(inst, block) for (IrInst *inst = (block)->first; inst; inst = inst->next)
/* The current instruction may be erased or moved. */
#define IR_EACH_INST_SAFE(inst, block) \
    for (IrInst *inst = (block)->first, *inst##_next; inst && (inst##_next = inst->next, true); inst = inst##_next)
#define IR_EACH_PHI(phi, block) for (IrInst *phi = (block)->first; phi && phi->value.opcode == OP_PHI; phi = phi->next)

/* Predecessors, one per edge and in LLVM's order, are IR_EACH_USE(use, &block->value) with use->user->block. */
static inline IrBlock *ir_single_predecessor(const IrBlock *block)
{
    const IrUse *use = ir_only_use(&block->value);
    return use ? use->user->block : NULL;
}

static inline bool ir_block_is_placed(const IrBlock *block)
{
    return block->previous || block->function->first == block;
}

IrInst *ir_first_non_phi(const IrBlock *block);

/* The first instruction that a new one may precede; NULL in a catchswitch block. */
IrInst *ir_insertion_point(const IrBlock *block);

/* The constant that takes the block's address, or NULL. Only loaded bodies and globals count as taking it. */
struct IrBlockAddress *ir_block_address(const IrBlock *block);
/* NULL if the function's body is not loaded or has no such block. */
IrBlock *ir_addressed_block(const struct IrBlockAddress *address);
