/* The names and numbers of a body's values, which may be used before they are defined. */
#include "ir/load.h"
#include "ir/text/parser.h"

static IrValue **far_slot(Parser *p, uint32_t number)
{
    /* Numbers may be sparse, but a body cannot define more values than it has bytes. */
    if (number > p->function->stored.size + p->function->argument_count)
        return (IrValue **)&int_map_put(p->scratch, &p->far_numbered, number, NULL)->pointer;
    size_t old_count = p->numbered.count;
    ARRAY_RESERVE(p->scratch, &p->numbered, MAX((size_t)number + 1, p->function->stored.size / 128));
    p->numbered.count = MIN(p->numbered.capacity, p->function->stored.size + p->function->argument_count + 1);
    memset(p->numbered.items + old_count, 0, (p->numbered.count - old_count) * sizeof(IrValue *));
    return &p->numbered.items[number];
}

static inline IrValue **local_slot(Parser *p, LocalName name)
{
    if (name.name.size)
        return (IrValue **)&bytes_map_put(&p->function->arena, &p->function->names, name.name, NULL)->pointer;
    return name.number < p->numbered.count ? &p->numbered.items[name.number] : far_slot(p, name.number);
}

IrValue *parse_find_local(Parser *p, LocalName name)
{
    return *local_slot(p, name);
}

static const char *spell(Parser *p, LocalName name)
{
    return (name.name.size ? arena_printf(p->scratch, "%%%.*s", BYTES_ARG(name.name))
                           : arena_printf(p->scratch, "%%%u", name.number))
        .data;
}

static void check_type(Parser *p, LocalName name, const IrType *own, const IrType *used)
{
    if (!ir_types_compatible(own, used))
        PARSE_FAIL(p, name.at, "'%s' has the type '%s' but is used as '%s'", spell(p, name), parse_type_text(p, own),
                   parse_type_text(p, used));
}

/* What was passed over has the type that its uses state. A callee's use states only that it is some pointer. */
static void settle_type(Parser *p, LocalName name, IrValue *value, const IrType *used)
{
    if (value->type)
        check_type(p, name, value->type, used);
    else if (used->kind == TYPE_LABEL)
        skim_give_up(p);
    bool stands_in =
        p->function->is_skimmed && value->kind == VALUE_ARGUMENT && value->id >= p->function->argument_count;
    if (stands_in && (!value->type || (used->kind == TYPE_POINTER && !value->type->element)))
        value->type = used;
}

static IrValue *create_block(Parser *p, LocalName name)
{
    IrBlock *block = ir_block_create(p->function, (Bytes){0});
    block->name = name.name;
    block->origin = name.number;
    return &block->value;
}

IrValue *parse_local(Parser *p, const IrType *type)
{
    if (!p->function)
        lex_fail_expected(&p->lex, "a constant");
    LocalName name = parse_local_name(p, TOKEN_LOCAL);
    IrValue **slot = local_slot(p, name);
    if (!*slot) {
        *slot = type->kind == TYPE_LABEL ? create_block(p, name) : ir_load_placeholder(p->function, type);
        ARRAY_PUSH(p->scratch, &p->forward, (ForwardReference){*slot, name.at});
    } else if ((*slot)->type != type) {
        settle_type(p, name, *slot, type);
    }
    return *slot;
}

IrBlock *parse_block_name(Parser *p)
{
    if (p->lex.kind != TOKEN_LOCAL_NUMBER && p->lex.kind != TOKEN_LOCAL)
        lex_fail_expected(&p->lex, "the name of a block");
    return (IrBlock *)parse_local(p, &p->module->simple_types[TYPE_LABEL]);
}

IrValue *parse_label(Parser *p)
{
    if (lex_meaning(&p->lex, WORD_TYPE) != TYPE_LABEL)
        lex_fail_expected(&p->lex, "'label'");
    lex_next(&p->lex);
    return &parse_block_name(p)->value;
}

/* Gives a definition without a name its number. */
static inline void take_number(Parser *p, LocalName *name)
{
    if (name->name.size)
        return;
    /* Where lines are passed over, only a number in the text is sure, and it cannot be changed. */
    if (p->function->is_skimmed && name->number != p->next_number &&
        (name->number != IR_NO_NUMBER || p->function->first))
        skim_give_up(p);
    if (name->number == IR_NO_NUMBER)
        name->number = p->next_number;
    if (name->number < p->next_number || name->number == IR_NO_NUMBER)
        PARSE_FAIL(p, name->at, "the number of this value must be at least %u", p->next_number);
    /* The writer numbers without gaps. */
    p->function->spans_stale |= name->number != p->next_number;
    p->next_number = name->number + 1;
}

static bool is_defined(const IrValue *value)
{
    return value->kind == VALUE_BLOCK ? ir_block_is_placed((const IrBlock *)value) : value->id != IR_NO_NUMBER;
}

static void check_undefined(Parser *p, LocalName name, const IrValue *earlier)
{
    if (is_defined(earlier))
        PARSE_FAIL(p, name.at, "'%s' is defined twice", spell(p, name));
}

static void move_uses(IrValue *from, IrValue *to)
{
    for (IrUse *use; (use = from->uses);) {
        ir_use_unlink(use);
        ir_use_init(use, use->user, to);
    }
}

void parse_define_local(Parser *p, LocalName name, IrValue *value)
{
    take_number(p, &name);
    if (p->function->is_skimmed && p->function->first)
        value->id = p->function->argument_count + (name.name.size ? 0 : name.number);
    IrValue **slot = local_slot(p, name), *placeholder = *slot;
    *slot = value;
    if (!placeholder)
        return;
    check_undefined(p, name, placeholder);
    settle_type(p, name, value, placeholder->type);
    placeholder->id = 0;
    move_uses(placeholder, value);
}

void parse_redefine_local(Parser *p, LocalName name, IrValue *value)
{
    IrValue **slot = local_slot(p, name);
    move_uses(*slot, value);
    *slot = value;
}

IrBlock *parse_define_block(Parser *p, LocalName name)
{
    take_number(p, &name);
    IrValue **slot = local_slot(p, name);
    if (*slot) {
        check_undefined(p, name, *slot);
        check_type(p, name, &p->module->simple_types[TYPE_LABEL], (*slot)->type);
    } else {
        *slot = create_block(p, name);
    }
    IrBlock *block = (IrBlock *)*slot;
    bool stale = p->function->spans_stale;
    ir_block_place(block, NULL);
    p->function->spans_stale = stale;
    return block;
}

void parse_check_forward_references(Parser *p)
{
    ARRAY_EACH (reference, &p->forward) {
        if (is_defined(reference->value))
            continue;
        lex_seek(&p->lex, reference->at);
        PARSE_FAIL(p, reference->at, "'%s' is not defined", spell(p, parse_local_name(p, TOKEN_LOCAL)));
    }
}
