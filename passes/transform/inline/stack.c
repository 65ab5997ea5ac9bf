/* The callee's frame: arguments passed by value, allocas, and how long they live. */
#include "passes/transform/inline/site.h"

#include "analysis/pointer.h"
#include "ir/effects.h"

static uint64_t stated_alignment(const AttrList *attrs, uint32_t index)
{
    const Attr *attr = attr_find(attr_list_parameter(attrs, index), ATTR_ALIGN);
    return attr ? attr->number : 0;
}

/* Raises the alignment of an alloca if that is all it takes. */
static bool ensure_alignment(InlineSite *site, IrValue *pointer, uint64_t wanted)
{
    int64_t offset = 0;
    const IrValue *base = pointer_strip_offsets(site->layout, pointer, false, &offset);
    if (wanted <= 1 || (pointer_alignment(site->layout, base) >= wanted && (uint64_t)offset % wanted == 0))
        return true;
    IrInst *alloca = ir_as_op(ir_strip_pointer_casts(pointer), OP_ALLOCA);
    if (!alloca || (site->layout->stack_alignment && wanted > site->layout->stack_alignment))
        return false;
    alloca->alignment = ir_alignment_of(wanted);
    ir_touch(alloca);
    return true;
}

IrValue *inline_pass_argument(InlineSite *site, uint32_t index)
{
    IrValue *argument = ir_operand(site->call, index);
    const Attr *byval = ir_call_argument_attr(site->call, index, ATTR_BYVAL);
    if (!byval || !byval->type || argument->type->kind != TYPE_POINTER)
        return argument;
    uint64_t alignment = stated_alignment(&site->callee->attrs, index);
    if (!(ir_effects_access(ir_function_effects(site->callee)) & ACCESS_WRITE) &&
        ensure_alignment(site, argument, alignment))
        return argument;

    IrValue *one = ir_const_int(site->module, ir_type_int(site->module, 32), 1);
    IrBuilder builder = {ir_ahead_of(site->caller->first->first), NULL};
    IrInst *copy = ir_build(&builder, OP_ALLOCA, argument->type, &one, 1, ir_name(argument));
    copy->subject = byval->type;
    copy->alignment = ir_alignment_of(MAX(alignment, ir_preferred_alignment(site->layout, byval->type)));
    ARRAY_PUSH(site->scratch, &site->static_allocas, copy);
    ARRAY_PUSH(site->scratch, &site->byval_copies, (ByvalCopy){index, copy});
    return &copy->value;
}

/* Ahead of all that the copy holds so far. */
static IrBuilder builder_at_entry(const InlineSite *site)
{
    IrInst *first = site->entry->first, *located = first;
    while (ir_is_debug_call(located))
        located = located->next;
    return (IrBuilder){ir_ahead_of(first), located->location};
}

/* Where pointers are typed, intrinsics take an i8*. */
static IrValue *byte_pointer(InlineSite *site, IrBuilder *builder, IrValue *pointer)
{
    const IrType *type = ir_type_pointer(site->module, NULL, pointer->type->address_space);
    if (pointer->type == type || ir_is_constant(pointer))
        return ir_const_cast(site->module, OP_BITCAST, pointer, type);
    return &ir_build(builder, OP_BITCAST, type, &pointer, 1, BYTES(""))->value;
}

static IrInst *call_intrinsic(InlineSite *site, IrBuilder *builder, const char *stem, const IrType *result,
                              IrValue *const *arguments, uint32_t count, const IrType *const *overloads,
                              uint32_t overload_count)
{
    const IrType *parameters[4] = {0};
    for (uint32_t i = 0; i < count; i++)
        parameters[i] = arguments[i]->type;
    const IrType *type = ir_type_function(site->module, result ? result : ir_type_simple(site->module, TYPE_VOID),
                                          parameters, count, false);
    return ir_build_call(builder, surgery_intrinsic(site->module, stem, overloads, overload_count, type), arguments,
                         count, NULL, 0);
}

static void state_alignment(InlineSite *site, IrInst *call, uint32_t index, uint64_t alignment)
{
    if (alignment)
        attr_list_set_parameter(&site->caller->arena, &call->call->attrs, index,
                                attr_add(site->module, NULL, (Attr){.kind = ATTR_ALIGN, .number = alignment}));
}

void inline_copy_byval_arguments(InlineSite *site)
{
    IrModule *module = site->module;
    MdNode *subprogram = md_attached(site->callee->global.attachments, ATTACH_DBG);
    ARRAY_EACH (byval, &site->byval_copies) {
        IrBuilder builder = builder_at_entry(site);
        if (!builder.location && subprogram && md_attached(site->caller->global.attachments, ATTACH_DBG))
            builder.location = ir_location_node(module, (IrLocation){.scope = subprogram}, false);
        IrValue *to = byte_pointer(site, &builder, &byval->copy->value);
        IrValue *from = byte_pointer(site, &builder, ir_operand(site->call, byval->index));
        IrValue *size =
            ir_const_int(module, ir_type_int(module, 64), ir_store_size(site->layout, byval->copy->subject));
        IrValue *arguments[] = {to, from, size, ir_const_bool(module, false)};
        const IrType *overloads[] = {to->type, from->type, size->type};
        IrInst *call = call_intrinsic(site, &builder, "memcpy", NULL, arguments, 4, overloads, 3);
        state_alignment(site, call, 0, ir_alignment_bytes(byval->copy->alignment));
        state_alignment(site, call, 1, stated_alignment(&site->call->call->attrs, byval->index));
    }
}

static bool is_live_fixed_alloca(const IrInst *inst)
{
    return inline_is_fixed_alloca(inst) && ir_has_uses(&inst->value);
}

void inline_hoist_allocas(InlineSite *site)
{
    IrPoint point = ir_ahead_of(site->caller->first->first);
    for (IrInst *inst = site->entry->first, *next; inst; inst = next) {
        next = inst->next;
        if (ir_opcode(inst) == OP_ALLOCA && !ir_has_uses(&inst->value))
            ir_erase(inst);
        if (!inst->block || !inline_is_fixed_alloca(inst))
            continue;
        /* Debug records inside a run of allocas move with it; those before it stay. */
        ARRAY_PUSH(site->scratch, &site->static_allocas, inst);
        while (is_live_fixed_alloca(next)) {
            ARRAY_PUSH(site->scratch, &site->static_allocas, next);
            next = next->next;
        }
        IrInst *second = inst->next;
        ir_splice(second, next, point);
        ir_detach(inst);
        ir_insert(inst, second == next ? point : ir_ahead_of(second));
    }
}

static bool is_marked(const IrValue *pointer, bool through_casts)
{
    IR_EACH_USE (use, pointer) {
        IrIntrinsic intrinsic = ir_called_intrinsic(use->user);
        if (intrinsic == INTRINSIC_LIFETIME_START || intrinsic == INTRINSIC_LIFETIME_END)
            return true;
        if (through_casts && ir_strip_pointer_casts(&use->user->value) == pointer &&
            is_marked(&use->user->value, false))
            return true;
    }
    return false;
}

/* A module that names no release may be older than the one assumed for it, which its own text then shows. */
static bool markers_take_size(const IrModule *module)
{
    const IrGlobal *start = ir_module_find(module, BYTES("llvm.lifetime.start.p0"));
    if (start && start->value.kind == VALUE_FUNCTION)
        return start->value_type->member_count == 2;
    return module->release.lifetime_has_size || module->typed_pointers;
}

static void mark_lifetime(InlineSite *site, IrBuilder *builder, const char *stem, IrInst *alloca, uint64_t size)
{
    IrValue *pointer = byte_pointer(site, builder, &alloca->value);
    IrValue *arguments[] = {ir_const_int(site->module, ir_type_int(site->module, 64), size), pointer};
    bool sized = markers_take_size(site->module);
    call_intrinsic(site, builder, stem, NULL, arguments + !sized, 1 + sized, &pointer->type, 1);
}

static void mark_lifetimes(InlineSite *site)
{
    IrBuilder at_entry = builder_at_entry(site);
    ARRAY_EACH (alloca, &site->static_allocas) {
        uint64_t size;
        if (!ir_alloca_size(site->layout, *alloca, &size))
            size = UINT64_MAX;
        if (!size || (*alloca)->flags & IR_SWIFTERROR || is_marked(&(*alloca)->value, site->module->typed_pointers))
            continue;
        mark_lifetime(site, &at_entry, "lifetime.start", *alloca, size);
        ARRAY_EACH (ret, &site->returns) {
            IrBuilder builder = ir_builder_before(*ret);
            if (!inline_final_call(*ret))
                mark_lifetime(site, &builder, "lifetime.end", *alloca, size);
        }
    }
}

static void save_stack(InlineSite *site)
{
    bool overloaded = site->module->release.stacksave_is_overloaded && !site->module->typed_pointers;
    const IrType *pointer = ir_type_pointer(site->module, NULL, overloaded ? site->layout->alloca_address_space : 0);
    IrBuilder builder = builder_at_entry(site);
    IrValue *saved = &call_intrinsic(site, &builder, "stacksave", pointer, NULL, 0, &pointer, overloaded)->value;
    ir_set_name(site->caller, saved, BYTES("savedstack"));
    ARRAY_EACH (ret, &site->returns) {
        builder = ir_builder_before(*ret);
        if (!inline_final_call(*ret))
            call_intrinsic(site, &builder, "stackrestore", NULL, &saved, 1, &pointer, overloaded);
    }
}

void inline_bound_allocas(InlineSite *site)
{
    /* A coroutine that is yet to be split needs the markers to know what may stay out of its frame. */
    if (!site->request->omit_lifetimes || ir_function_has_attr(site->caller, ATTR_PRESPLITCOROUTINE))
        mark_lifetimes(site);
    if (site->has_dynamic_allocas)
        save_stack(site);
}
