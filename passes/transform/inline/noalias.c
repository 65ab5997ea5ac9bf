/* Keeps what the callee's noalias parameters promise, as alias scopes on the copy's accesses. */
#include "passes/transform/inline/site.h"

#include "analysis/capture.h"
#include "analysis/pointer.h"
#include "ir/effects.h"

typedef struct {
    const IrValue *argument;
    MdNode *scope;
    Escapes escapes;
    bool escaped_in_block; /* before the instruction at hand */
    bool is_accessed;      /* by the instruction at hand */
} Promise;

typedef struct {
    InlineSite *site;
    ARRAY(Promise) promises;
    ARRAY(const IrValue *) pending;
    IntMap visited_by; /* for phis and selects: the access that last went through them */
    MdField *fields;
} Scoper;

/* What an access may be based on, besides the promises that it marks. */
typedef struct {
    bool other_pointers, escaped_pointers, unknown_pointers;
} Origins;

static bool may_hold_escaped_pointer(const IrValue *object)
{
    const IrInst *inst = (const IrInst *)object;
    if (object->kind != VALUE_INST || !ir_is_call(inst))
        return object->opcode == OP_LOAD || object->opcode == OP_INTTOPTR || object->opcode == OP_EXTRACTVALUE ||
               object->opcode == OP_EXTRACTELEMENT;
    for (uint32_t i = 0; i < inst->call->argument_count; i++) {
        IrCaptures captures = ir_argument_captures(inst, i);
        if (ir_operand(inst, i)->type->kind == TYPE_POINTER && captures.result & ~captures.elsewhere)
            return false;
    }
    return true;
}

static bool is_identified(const IrValue *object)
{
    const IrInst *inst = ir_as_inst(object);
    if (inst && ir_is_call(inst))
        return ir_call_result_attr(inst, ATTR_NOALIAS);
    return object->kind == VALUE_ARGUMENT || object->opcode == OP_ALLOCA ||
           (ir_as_global(object) && object->kind != VALUE_ALIAS);
}

static void note_object(Scoper *scoper, const IrValue *object, Origins *origins)
{
    if (object->kind == VALUE_ZERO || ir_is_undef_or_poison(object))
        return;
    ARRAY_EACH (promise, &scoper->promises) {
        if (promise->argument == object) {
            promise->is_accessed = true;
            return;
        }
    }
    origins->other_pointers = true;
    if (may_hold_escaped_pointer(object))
        origins->escaped_pointers = true;
    else if (!is_identified(object))
        origins->unknown_pointers = true;
}

static void trace(Scoper *scoper, const IrInst *access, const IrValue *pointer, Origins *origins)
{
    Arena *scratch = scoper->site->scratch;
    ARRAY_PUSH(scratch, &scoper->pending, pointer);
    while (scoper->pending.count) {
        const IrValue *object = pointer_underlying_object(ARRAY_POP(&scoper->pending));
        if (object->opcode != OP_PHI && object->opcode != OP_SELECT) {
            note_object(scoper, object, origins);
        } else if (pointer_map_get(&scoper->visited_by, object) != access) {
            const IrInst *choice = (const IrInst *)object;
            pointer_map_set(scratch, &scoper->visited_by, object, access);
            for (uint32_t i = object->opcode == OP_SELECT; i < choice->operand_count; i++)
                ARRAY_PUSH(scratch, &scoper->pending, ir_operand(choice, i));
        }
    }
}

/* False if scopes would say nothing about the instruction. */
static bool trace_access(Scoper *scoper, const IrInst *inst, Origins *origins)
{
    IrOpcode opcode = ir_opcode(inst);
    if (opcode == OP_LOAD || opcode == OP_STORE || opcode == OP_VA_ARG || opcode == OP_CMPXCHG ||
        opcode == OP_ATOMICRMW) {
        trace(scoper, inst, ir_operand(inst, opcode == OP_STORE), origins);
        return true;
    }
    if (!ir_is_call(inst))
        return false;
    IrEffects effects = ir_call_effects(inst);
    bool refines = scoper->site->request->use_callee_aliasing;
    if (!effects.arguments && !effects.other && (refines || !effects.inaccessible))
        return false;
    origins->other_pointers = origins->escaped_pointers = !refines || effects.other || effects.inaccessible;
    for (uint32_t i = 0; i < inst->call->argument_count; i++)
        if (ir_operand(inst, i)->type->kind == TYPE_POINTER)
            trace(scoper, inst, ir_operand(inst, i), origins);
    return true;
}

static void add_scopes(Scoper *scoper, IrInst *copy, MdAttachmentKind kind, uint32_t count)
{
    InlineSite *site = scoper->site;
    if (count)
        ir_attach(site->caller, copy, kind,
                  inline_concatenate(site, ir_attached(copy, kind), md_tuple(site->module, scoper->fields, count)));
}

static void scope_access(Scoper *scoper, const IrInst *original, IrInst *copy)
{
    Origins origins = {0};
    ARRAY_EACH (promise, &scoper->promises)
        promise->is_accessed = false;
    if (!trace_access(scoper, original, &origins) || origins.unknown_pointers)
        return;
    uint32_t count = 0;
    ARRAY_EACH (promise, &scoper->promises)
        if (!promise->is_accessed &&
            !(origins.escaped_pointers && escapes_precede(&promise->escapes, original, promise->escaped_in_block)))
            scoper->fields[count++] = md_node_field(promise->scope);
    add_scopes(scoper, copy, ATTACH_NOALIAS, count);
    count = 0;
    ARRAY_EACH (promise, &scoper->promises)
        if (promise->is_accessed && !origins.other_pointers)
            scoper->fields[count++] = md_node_field(promise->scope);
    add_scopes(scoper, copy, ATTACH_ALIAS_SCOPE, count);
}

static void declare_scope(InlineSite *site, const MdNode *scope)
{
    IrModule *module = site->module;
    IrMdValue *list = ir_md_value_create(site->caller);
    MdField member = md_node_field(scope);
    list->operand.field = md_node_field(md_tuple(module, &member, 1));
    const IrType *type = ir_type_function(module, ir_type_simple(module, TYPE_VOID), &list->value.type, 1, false);
    IrFunction *intrinsic = surgery_intrinsic(module, "experimental.noalias.scope.decl", NULL, 0, type);
    IrBuilder builder = ir_builder_before(site->call);
    inline_note_operands(site, ir_build_call(&builder, intrinsic, (IrValue *[]){&list->value}, 1, NULL, 0), 1);
}

static void make_promises(Scoper *scoper)
{
    InlineSite *site = scoper->site;
    Bytes callee = site->callee->global.name;
    MdNode *domain = NULL;
    for (uint32_t i = 0; i < site->callee->argument_count; i++) {
        const IrArgument *argument = &site->callee->arguments[i];
        if (!ir_call_argument_attr(site->call, i, ATTR_NOALIAS) || !ir_has_uses(&argument->value))
            continue;
        if (!domain)
            domain = inline_self_node(site->module, (MdField[]){{0}, md_string_field(callee)}, callee.size ? 2 : 1);
        Bytes name = argument->name.size
                         ? arena_printf(site->scratch, "%.*s: %%%.*s", BYTES_ARG(callee), BYTES_ARG(argument->name))
                         : arena_printf(site->scratch, "%.*s: argument %zu", BYTES_ARG(callee), scoper->promises.count);
        MdNode *scope =
            inline_self_node(site->module, (MdField[]){{0}, md_node_field(domain), md_string_field(name)}, 3);
        declare_scope(site, scope);
        ARRAY_PUSH(site->scratch, &scoper->promises,
                   (Promise){&argument->value, scope, escapes_find(&argument->value, site->scratch)});
    }
}

void inline_scope_noalias_arguments(InlineSite *site)
{
    Scoper scoper = {site};
    make_promises(&scoper);
    if (!scoper.promises.count)
        return;
    scoper.fields = ARENA_ARRAY(site->scratch, MdField, scoper.promises.count);
    EACH_CALLEE_BLOCK (block, site) {
        if (!site->cloner.blocks[block->value.id])
            continue;
        ARRAY_EACH (promise, &scoper.promises)
            promise->escaped_in_block = false;
        IR_EACH_INST (inst, block) {
            IrInst *copy = inline_copy_of(site, inst);
            if (copy)
                scope_access(&scoper, inst, copy);
            ARRAY_EACH (promise, &scoper.promises)
                promise->escaped_in_block |= escapes_at(&promise->escapes, inst);
        }
    }
}
