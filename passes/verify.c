#include "passes/verify.h"

#include "analysis/dominators.h"
#include "ir/describe.h"
#include "ir/verify.h"
#include "passes/sweep.h"
#include "support/lines.h"
#include "support/parallel.h"

enum { NODES_PER_TASK = 8192 };

/* Ids are in layout order. */
static bool reaches(const DomTree *tree, const IrInst *definition, const IrInst *user, uint32_t operand)
{
    bool in_phi = ir_opcode(user) == OP_PHI;
    const IrBlock *from = definition->block, *at = in_phi ? user->incoming[operand] : user->block;
    if (!from)
        return false;
    if (tree->place[block_id(at)] == NO_NODE)
        return true;
    /* The result of an invoke exists only on its normal edge. */
    if (ir_opcode(definition) == OP_INVOKE) {
        const IrBlock *normal = ir_successor(definition, 0);
        return (in_phi && at == from && user->block == normal) || dominates(tree, block_id(normal), block_id(at));
    }
    return at == from ? in_phi || definition->value.id < user->value.id : dominates(tree, block_id(from), block_id(at));
}

static bool has_repeated_case(const IrInst *inst, Arena *arena)
{
    IntMap seen = {0};
    for (uint32_t i = 2; i < inst->operand_count; i += 2)
        if (!int_set_add(arena, &seen, (uintptr_t)ir_operand(inst, i)))
            return true;
    return false;
}

static const char *use_fault(const IrInst *inst, const DomTree *tree, Arena *arena)
{
    for (uint32_t i = 0; i < inst->operand_count; i++) {
        const IrInst *definition = ir_as_inst(ir_operand(inst, i));
        if (definition && !reaches(tree, definition, inst, i))
            return "an operand is not defined on every path to this instruction";
    }
    if (ir_is_eh_pad(inst) && !inst->block->function->personality)
        return "a function with exception pads needs a personality";
    return ir_opcode(inst) == OP_SWITCH && has_repeated_case(inst, arena) ? "two cases have the same value" : NULL;
}

static const IrInst *find_fault(IrFunction *function, Arena *arena, const char **why)
{
    IR_EACH_BLOCK (block, function)
        IR_EACH_INST (inst, block)
            if ((*why = ir_inst_fault(function, inst)))
                return inst;
    const IrInst *faulty = ir_body_fault(function, why);
    if (faulty)
        return faulty;
    ir_renumber(function);
    const DomTree *tree = dominators_compute(cfg_build(function, arena), arena);
    IR_EACH_BLOCK (block, function)
        IR_EACH_INST (inst, block)
            if ((*why = use_fault(inst, tree, arena)))
                return inst;
    return NULL;
}

static void describe_place(const IrInst *inst, Arena *arena, Buffer *place)
{
    const IrFunction *function = inst->block->function;
    const IrModule *module = function->global.module;
    buffer_text(place, module->path);
    if (inst->source.at) {
        TextPosition position = text_position(module->input.contents, inst->source.at);
        buffer_printf(place, ":%zu:%zu", position.line, position.column);
    }
    IrNumbering numbering = ir_number_locals(function, arena);
    buffer_printf(place, ": %s in block ", ir_opcode_name(ir_opcode(inst)));
    ir_value_text(&inst->block->value, &numbering, place);
    BUFFER_LITERAL(place, " of ");
    ir_value_text(&function->global.value, NULL, place);
}

static bool verify_body(void *state, const BodyVisit *visit, Error *err)
{
    (void)state;
    const char *why;
    const IrInst *faulty = find_fault(visit->function, visit->arena, &why);
    if (!faulty)
        return true;
    Buffer place = {0};
    describe_place(faulty, visit->arena, &place);
    error_set(err, "%s: %s", buffer_c_string(&place), why);
    buffer_free(&place);
    return false;
}

static void verify_nodes(void *context, size_t task, uint32_t worker)
{
    (void)worker;
    IrModule *module = context;
    Arena scratch = {0};
    for (size_t i = task * NODES_PER_TASK; i < MIN((task + 1) * NODES_PER_TASK, module->node_count); i++) {
        md_peek(module, &module->nodes[i], &scratch);
        arena_reset(&scratch);
    }
    arena_free(&scratch);
}

bool verify_module(IrModule *module, Error *err)
{
    if (!sweep_bodies(module, &(BodySweep){verify_body, NULL, IR_DEPTH_FULL, THEN_RELEASE}, NULL, err))
        return false;
    size_t tasks = (module->node_count + NODES_PER_TASK - 1) / NODES_PER_TASK;
    parallel_for(tasks, parallel_workers(module->threads, tasks), verify_nodes, module);
    return ir_module_check_metadata(module, err);
}
