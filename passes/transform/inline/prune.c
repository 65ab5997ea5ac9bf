/* Copies the blocks of the callee that its arguments leave reachable, folding constants on the way. */
#include "passes/transform/inline/site.h"

#include "analysis/simplify.h"
#include "ir/load.h"

typedef struct {
    InlineSite *site;
    IrCloner *cloner;
    bool is_strict;
    ARRAY(IrValue *) operands;
    ARRAY(const IrBlock *) pending;
    IrRecord *records, **records_end; /* of the instructions that were left out since the last copy */
} Pruner;

static Bytes inlined_name(InlineSite *site, Bytes name)
{
    if (!name.size)
        return name;
    char *text = arena_alloc(site->scratch, name.size + 2);
    memcpy(text, name.data, name.size);
    text[name.size] = '.';
    text[name.size + 1] = 'i';
    return bytes_make(text, name.size + 2);
}

static void append(Pruner *pruner, IrBlock *block, IrInst *copy)
{
    ir_load_append(block, copy);
    copy->records = pruner->records;
    pruner->records = NULL;
    pruner->records_end = &pruner->records;
}

static void adopt(Pruner *pruner, IrBlock *block, const IrInst *original, IrInst *copy)
{
    InlineSite *site = pruner->site;
    append(pruner, block, copy);
    if (original->name.size)
        ir_set_name(site->caller, &copy->value, inlined_name(site, original->name));
    pruner->cloner->values[original->value.id] = &copy->value;
    site->copies[original->value.id] = copy;
}

/* Maps the operands, and says whether all are constants. */
static bool map_operands(Pruner *pruner, const IrInst *original)
{
    bool all_constant = true;
    ARRAY_RESERVE(pruner->site->scratch, &pruner->operands, original->operand_count + 1);
    for (uint32_t i = 0; i < original->operand_count; i++) {
        pruner->operands.items[i] = ir_clone_value(pruner->cloner, ir_operand(original, i));
        all_constant &= ir_is_constant(pruner->operands.items[i]);
    }
    return all_constant;
}

static void note_kind(InlineSite *site, const IrInst *original)
{
    if (ir_opcode(original) == OP_CALL && !site->has_calls)
        site->has_calls = !ir_is_debug_or_probe(original);
    if (ir_opcode(original) == OP_ALLOCA)
        site->has_dynamic_allocas |= ir_operand(original, 0)->kind != VALUE_INT || original->block->previous;
}

static void copy_inst(Pruner *pruner, IrBlock *block, const IrInst *original)
{
    InlineSite *site = pruner->site;
    if (ir_opcode(original) == OP_PHI) {
        adopt(pruner, block, original, ir_clone_inst(pruner->cloner, original, NULL));
        return;
    }
    if (ir_called_intrinsic(original) == INTRINSIC_FAKE_USE)
        return;
    bool all_constant = map_operands(pruner, original);
    IrValue *const *operands = pruner->operands.items;
    IrInst *copy = pruner->is_strict ? inline_constrain(site, original, operands) : NULL;
    IrValue *folded = all_constant && !copy ? fold_inst(site->layout, original, operands) : NULL;
    if (folded && (ir_opcode(original) == OP_LOAD || simplify_is_removable(original))) {
        pruner->cloner->values[original->value.id] = folded;
        return;
    }
    if (!copy)
        copy = ir_clone_inst(pruner->cloner, original, operands);
    if (pruner->is_strict && ir_opcode(copy) == OP_CALL)
        copy->call->attrs.function = attr_add_kind(site->module, copy->call->attrs.function, ATTR_STRICTFP);
    adopt(pruner, block, original, copy);
    note_kind(site, original);
}

/* Where a branch or switch goes now that its condition is constant, or NULL. */
static IrBlock *decided_target(Pruner *pruner, const IrInst *terminator)
{
    bool is_switch = ir_opcode(terminator) == OP_SWITCH;
    if (!is_switch && (ir_opcode(terminator) != OP_BR || terminator->operand_count == 1))
        return NULL;
    const IrValue *condition = ir_clone_value(pruner->cloner, ir_operand(terminator, 0));
    return condition->kind == VALUE_INT ? ir_successor_taken(terminator, condition) : NULL;
}

/* Its operands are set once every block has its copy. A decided branch has no entry in `copies`. */
static void copy_terminator(Pruner *pruner, IrBlock *block, const IrInst *original)
{
    InlineSite *site = pruner->site;
    const IrBlock *target = decided_target(pruner, original);
    if (target) {
        IrInst *branch = ir_inst_create(site->caller, OP_BR, original->value.type, NULL, 1);
        branch->location = original->location;
        append(pruner, block, branch);
        ARRAY_PUSH(site->scratch, &pruner->pending, target);
        return;
    }
    adopt(pruner, block, original, ir_clone_inst(pruner->cloner, original, NULL));
    for (uint32_t slot = 0, count = ir_successor_count(original); slot < count; slot++)
        ARRAY_PUSH(site->scratch, &pruner->pending, ir_successor(original, slot));
}

static void copy_block(Pruner *pruner, const IrBlock *original)
{
    IrBlock *block = ir_block_create(pruner->site->caller, inlined_name(pruner->site, original->name));
    pruner->cloner->blocks[original->value.id] = block;
    IR_EACH_INST (inst, original) {
        pruner->records_end = ir_clone_records(pruner->cloner, inst, pruner->records_end);
        if (inst->next)
            copy_inst(pruner, block, inst);
        else
            copy_terminator(pruner, block, inst);
    }
}

static void connect_block(Pruner *pruner, const IrBlock *original, IrBlock *block)
{
    ir_block_place(block, NULL);
    if (pruner->site->copies[original->last->value.id])
        ir_clone_operands(pruner->cloner, original->last, block->last);
    else
        ir_set_successor(block->last, 0, pruner->cloner->blocks[decided_target(pruner, original->last)->value.id]);
}

/* Entries for blocks that were not copied go first, then those for edges that were decided away. */
static void fill_phi(Pruner *pruner, const IrInst *original, IrInst *phi)
{
    InlineSite *site = pruner->site;
    const IrBlock **sources = ARENA_COPY(site->scratch, const IrBlock *, original->incoming, original->operand_count);
    for (uint32_t i = 0; i < original->operand_count; i++) {
        phi->incoming[i] = pruner->cloner->blocks[sources[i]->value.id];
        if (phi->incoming[i])
            ir_use_init(&phi->operands[i], phi, ir_clone_value(pruner->cloner, ir_operand(original, i)));
    }
    for (uint32_t i = 0; i < phi->operand_count;) {
        if (phi->incoming[i]) {
            i++;
            continue;
        }
        sources[i] = sources[phi->operand_count - 1];
        inline_remove_incoming(site, phi, i);
    }
    for (uint32_t i = 0; i < phi->operand_count;) {
        bool decided = !site->copies[sources[i]->last->value.id];
        bool still_comes = decided && ir_successor(phi->incoming[i]->last, 0) == phi->block;
        if (!decided || (still_comes && ir_phi_index(phi, phi->incoming[i]) == i)) {
            i++;
            continue;
        }
        sources[i] = sources[phi->operand_count - 1];
        inline_remove_incoming(site, phi, i);
    }
}

static void map_arguments(InlineSite *site)
{
    uint32_t count = site->callee->argument_count;
    IrValue **arguments = ARENA_ARRAY(site->scratch, IrValue *, count);
    for (uint32_t i = 0; i < count; i++)
        arguments[i] = inline_pass_argument(site, i);
    site->cloner = (IrCloner){
        .into = site->caller,
        .values = ARENA_ZEROED(site->scratch, IrValue *, site->callee->value_limit),
        .blocks = ARENA_ZEROED(site->scratch, IrBlock *, site->callee->block_limit),
        .scratch = site->scratch,
    };
    memcpy(site->cloner.values, arguments, count * sizeof *arguments);
    site->copy_limit = site->callee->value_limit;
    site->copies = ARENA_ZEROED(site->scratch, IrInst *, site->copy_limit);
}

void inline_copy_body(InlineSite *site)
{
    map_arguments(site);
    site->first_block = site->caller->block_limit;
    site->caller->edited = site->caller->spans_stale = true;
    IrBlock **blocks = site->cloner.blocks;
    Pruner pruner = {site, &site->cloner, ir_function_has_attr(site->caller, ATTR_STRICTFP)};
    pruner.records_end = &pruner.records;
    ARRAY_PUSH(site->scratch, &pruner.pending, site->callee->first);
    while (pruner.pending.count) {
        const IrBlock *next = ARRAY_POP(&pruner.pending);
        if (!blocks[next->value.id])
            copy_block(&pruner, next);
    }
    site->entry = blocks[site->callee->first->value.id];
    EACH_CALLEE_BLOCK (block, site)
        if (blocks[block->value.id])
            connect_block(&pruner, block, blocks[block->value.id]);
    EACH_CALLEE_BLOCK (block, site)
        if (blocks[block->value.id])
            IR_EACH_PHI (phi, block)
                fill_phi(&pruner, phi, site->copies[phi->value.id]);
    ir_clone_finish(&site->cloner);
}
