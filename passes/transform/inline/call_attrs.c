/* What the call promises about its arguments and its result passes to the copied calls that take or make them. */
#include "passes/transform/inline/site.h"

#include "analysis/pointer.h"
#include "analysis/range.h"
#include "ir/effects.h"

/* How many instructions may stand between a call and the return of its result. */
enum { RETURN_WINDOW = 4, MAX_PROMISES = 8 };

typedef struct {
    Attr items[MAX_PROMISES];
    uint32_t count;
} Promises;

static void promise(Promises *promises, const Attr *attr)
{
    if (attr)
        promises->items[promises->count++] = *attr;
}

static Attr narrower_range(InlineSite *site, const Attr *a, const Attr *b, const IrType *type)
{
    uint32_t width = ir_type_scalar(type)->width;
    if (!width || width > BITS_MAX_WIDTH)
        return *a;
    return range_as_attr(site->module, range_intersect(range_of_attr(a, width), range_of_attr(b, width)));
}

/* The strongest claim that both make together. */
static Attr combined(InlineSite *site, const Attr *own, const Attr *promised, const IrType *type)
{
    if (!own)
        return *promised;
    if (own->bounds != promised->bounds)
        return narrower_range(site, own, promised, type);
    Attr both = *own;
    both.number = own->kind == ATTR_NOFPCLASS ? own->number | promised->number : MAX(own->number, promised->number);
    return both;
}

static const AttrSet *strengthen(InlineSite *site, const AttrSet *attrs, const Promises *promises, const IrType *type)
{
    Promises changes = {.count = 0};
    for (uint32_t i = 0; i < promises->count; i++) {
        const Attr *own = attr_find(attrs, promises->items[i].kind);
        Attr attr = combined(site, own, &promises->items[i], type);
        if (!own || own->number != attr.number || own->bounds != attr.bounds)
            promise(&changes, &attr);
    }
    return changes.count ? attr_union(site->module, attrs, attr_set(site->module, changes.items, changes.count))
                         : attrs;
}

static void promise_result(InlineSite *site, Promises *promises, AttrKind kind)
{
    const Attr *own = attr_find(site->call->call->attrs.result, kind);
    const Attr *declared = attr_find(site->callee->attrs.result, kind);
    Attr both = declared && kind != ATTR_ALIGN ? combined(site, own, declared, site->call->value.type) : (Attr){0};
    promise(promises, both.kind ? &both : own ? own : declared);
}

static bool leads_straight_to(const IrInst *call, const IrInst *ret)
{
    uint32_t between = 0;
    for (const IrInst *inst = call->next; inst && between <= RETURN_WINDOW; inst = inst->next) {
        if (inst == ret)
            return true;
        if (ir_may_throw(inst) || !ir_will_return(inst))
            return false;
        between += !ir_is_debug_call(inst);
    }
    return false;
}

static void pass_on_result(InlineSite *site, const IrInst *original, IrInst *copy)
{
    static const AttrKind always[] = {ATTR_DEREFERENCEABLE, ATTR_DEREFERENCEABLE_OR_NULL, ATTR_NOALIAS, ATTR_NOUNDEF};
    static const AttrKind poisoning[] = {ATTR_NONNULL, ATTR_ALIGN, ATTR_RANGE, ATTR_NOFPCLASS};
    Promises promises = {.count = 0};
    for (size_t i = 0; i < COUNT_OF(always); i++)
        promise_result(site, &promises, always[i]);
    /* A broken promise makes poison, which must reach no other use unless it is undefined behaviour anyway. */
    if (ir_call_result_attr(site->call, ATTR_NOUNDEF) ||
        (ir_only_use(&original->value) && !ir_call_result_attr(original, ATTR_NOUNDEF)))
        for (size_t i = 0; i < COUNT_OF(poisoning); i++)
            promise_result(site, &promises, poisoning[i]);
    copy->call->attrs.result = strengthen(site, copy->call->attrs.result, &promises, copy->value.type);
}

typedef struct {
    Promises of_value;  /* hold for the argument itself */
    Promises of_object; /* hold for every pointer into the same object */
} ArgumentPromises;

/* NULL if there are none at all. */
static ArgumentPromises *argument_promises(InlineSite *site)
{
    static const AttrKind of_value[] = {
        ATTR_DEREFERENCEABLE, ATTR_DEREFERENCEABLE_OR_NULL, ATTR_NONNULL, ATTR_NOFPCLASS, ATTR_ALIGN, ATTR_RANGE};
    ArgumentPromises *all = ARENA_ARRAY(site->scratch, ArgumentPromises, site->callee->argument_count);
    uint32_t total = 0;
    for (uint32_t i = 0; i < site->callee->argument_count; i++) {
        all[i].of_value.count = all[i].of_object.count = 0;
        for (size_t k = 0; k < COUNT_OF(of_value); k++)
            promise(&all[i].of_value, ir_call_argument_attr(site->call, i, of_value[k]));
        promise(&all[i].of_object, ir_call_argument_attr(site->call, i, ATTR_READNONE));
        promise(&all[i].of_object, ir_call_argument_attr(site->call, i, ATTR_READONLY));
        total += all[i].of_value.count + all[i].of_object.count;
    }
    return total ? all : NULL;
}

static const AttrSet *settle_access(IrModule *module, const AttrSet *attrs)
{
    if (attr_has(attrs, ATTR_READONLY) && attr_has(attrs, ATTR_WRITEONLY))
        attrs = attr_add_kind(module, attrs, ATTR_READNONE);
    if (attr_has(attrs, ATTR_READNONE))
        attrs = attr_remove(module, attr_remove(module, attrs, ATTR_READONLY), ATTR_WRITEONLY);
    if (attr_has(attrs, ATTR_READNONE) || attr_has(attrs, ATTR_READONLY))
        attrs = attr_remove(module, attrs, ATTR_WRITABLE);
    return attrs;
}

static void pass_on_arguments(InlineSite *site, const ArgumentPromises *all, const IrInst *original, IrInst *copy)
{
    for (uint32_t i = 0; i < original->call->argument_count; i++) {
        const IrValue *passed = ir_operand(original, i), *now = ir_operand(copy, i);
        const IrValue *object = passed->type->kind == TYPE_POINTER ? pointer_underlying_object(passed) : passed;
        if (object->kind != VALUE_ARGUMENT || (ir_is_constant(now) && now->kind != VALUE_EXPR) ||
            ir_call_argument_attr(copy, i, ATTR_BYVAL))
            continue;
        const AttrSet *before = attr_list_parameter(&copy->call->attrs, i), *attrs = before;
        if (object == passed)
            attrs = strengthen(site, attrs, &all[object->id].of_value, passed->type);
        attrs = settle_access(site->module, strengthen(site, attrs, &all[object->id].of_object, passed->type));
        if (attrs != before)
            attr_list_set_parameter(&site->caller->arena, &copy->call->attrs, i, attrs);
    }
}

void inline_pass_on_attributes(InlineSite *site)
{
    const ArgumentPromises *promises = argument_promises(site);
    bool promises_result = site->call->call->attrs.result || site->callee->attrs.result;
    EACH_CALLEE_BLOCK (block, site) {
        const IrInst *last = block->last;
        const IrInst *returned =
            ir_opcode(last) == OP_RET && last->operand_count ? ir_as_op(ir_operand(last, 0), OP_CALL) : NULL;
        if (promises_result && returned && inline_copy_of(site, returned) && leads_straight_to(returned, last))
            pass_on_result(site, returned, inline_copy_of(site, returned));
        for (const IrInst *inst = block->first; inst && promises; inst = inst->next)
            if (ir_is_call(inst) && inline_copy_of(site, inst))
                pass_on_arguments(site, promises, inst, inline_copy_of(site, inst));
    }
}
