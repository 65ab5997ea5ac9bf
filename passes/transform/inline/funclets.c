/* Funclets: where they unwind to, and nesting the copy in the one that holds the call. */
#include "passes/transform/inline/site.h"

/* Damaged input may make pads each other's parents. */
enum { MAX_PAD_DEPTH = 1 << 16 };

typedef enum { TARGET_UNKNOWN, TARGET_CALLER, TARGET_LOCAL } Target;

static bool is_funclet_pad(const IrInst *inst)
{
    return inst && ir_is_eh_pad(inst) && ir_opcode(inst) != OP_LANDINGPAD && inst->operand_count;
}

IrInst *funclet_of_call(const IrInst *call)
{
    const IrBundle *bundle = ir_call_bundle(call, BYTES("funclet"));
    IrInst *pad = bundle && bundle->count ? ir_as_inst(ir_operand(call, bundle->first)) : NULL;
    return is_funclet_pad(pad) ? pad : NULL;
}

static const IrInst *parent_of(const IrInst *pad)
{
    const IrInst *parent = is_funclet_pad(pad) ? ir_as_inst(ir_operand(pad, 0)) : NULL;
    return is_funclet_pad(parent) ? parent : NULL;
}

/* An edge out of `pad` leaves all its ancestors up to the parent of where it goes. NULL is the caller. */
static void note_exit(FuncletTargets *targets, const IrInst *pad, const IrBlock *to, Arena *arena)
{
    const IrInst *stays_in = to ? parent_of(ir_first_non_phi(to)) : NULL;
    for (uint32_t depth = 0; pad && pad != stays_in && depth < MAX_PAD_DEPTH; pad = parent_of(pad), depth++)
        int_map_put(arena, &targets->targets, (uintptr_t)pad, NULL)->number = to ? TARGET_LOCAL : TARGET_CALLER;
}

/* A catchswitch that says "unwind to caller" may just as well never unwind, so it proves nothing. */
static void explore(FuncletTargets *targets, const IrInst *root, Arena *arena)
{
    ARRAY(const IrInst *) pending = {0};
    ARRAY_PUSH(arena, &pending, root);
    while (pending.count) {
        const IrInst *pad = ARRAY_POP(&pending);
        if (!int_set_add(arena, &targets->explored, (uintptr_t)pad))
            continue;
        if (pad->flags & IR_HAS_UNWIND_TARGET)
            note_exit(targets, pad, ir_as_block(ir_operand(pad, 1)), arena);
        IR_EACH_USE (use, &pad->value) {
            const IrInst *user = use->user;
            if (ir_opcode(user) == OP_CLEANUPRET)
                note_exit(targets, pad, user->flags & IR_HAS_UNWIND_TARGET ? ir_successor(user, 0) : NULL, arena);
            else if (ir_opcode(user) == OP_INVOKE)
                note_exit(targets, pad, ir_successor(user, 1), arena);
            else if (is_funclet_pad(user))
                ARRAY_PUSH(arena, &pending, user);
        }
    }
}

bool funclet_unwinds_locally(FuncletTargets *targets, const IrInst *pad, Arena *arena)
{
    const IrInst *root = pad;
    for (uint32_t depth = 0; parent_of(root) && depth < MAX_PAD_DEPTH; depth++)
        root = parent_of(root);
    explore(targets, root, arena);
    for (uint32_t depth = 0; pad && depth < MAX_PAD_DEPTH; pad = parent_of(pad), depth++) {
        const MapValue *target = int_map_find(&targets->targets, (uintptr_t)pad);
        if (target)
            return target->number == TARGET_LOCAL;
    }
    return false;
}

static bool needs_bundle(const IrInst *call)
{
    if (ir_call_bundle(call, BYTES("funclet")))
        return false;
    /* Objective-C's intrinsics become calls of its runtime. */
    return ir_called_intrinsic(call) == INTRINSIC_NONE || !ir_call_has_attr(call, ATTR_NOUNWIND) ||
           bytes_starts_with(ir_called_function(call)->global.name, BYTES("llvm.objc."));
}

static void add_bundle(InlineSite *site, IrInst *inst)
{
    IrCall *call = inst->call;
    IrBundle *bundles = ARENA_ARRAY(&site->caller->arena, IrBundle, call->bundle_count + 1);
    uint32_t end = call->argument_count;
    for (uint32_t i = 0; i < call->bundle_count; i++) {
        bundles[i] = call->bundles[i];
        end += bundles[i].count;
    }
    bundles[call->bundle_count++] = (IrBundle){BYTES("funclet"), end, 1};
    call->bundles = bundles;
    inline_count_remake(site, inst);
    surgery_insert_operands(inst, end, (IrValue *[]){&site->funclet->value}, 1);
}

void inline_nest_funclets(InlineSite *site)
{
    FuncletTargets targets = {0};
    bool stays_inside =
        ir_opcode(site->call) == OP_CALL && funclet_unwinds_locally(&targets, site->funclet, site->scratch);
    EACH_NEW_BLOCK (block, site) {
        IR_EACH_INST (inst, block)
            if (ir_is_call(inst) && needs_bundle(inst))
                add_bundle(site, inst);
        /* A funclet has one unwind target, so this way out can never be taken. */
        IrInst *last = block->last;
        if (stays_inside && ir_opcode(last) == OP_CLEANUPRET && !(last->flags & IR_HAS_UNWIND_TARGET)) {
            IrBuilder builder = ir_builder_before(last);
            ir_build(&builder, OP_UNREACHABLE, last->value.type, NULL, 0, BYTES(""));
            ir_erase(last);
        }
        IrInst *pad = ir_first_non_phi(block);
        if (is_funclet_pad(pad) && ir_operand(pad, 0)->kind == VALUE_ZERO)
            ir_set_operand(pad, 0, &site->funclet->value);
    }
}
