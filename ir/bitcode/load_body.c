/* A function block: the sequence of instructions, and the records and inner blocks that add to them. */
#include "ir/bitcode/body.h"

#include "ir/load.h"
#include "ir/verify.h"

#include <inttypes.h>

typedef struct {
    BodyReader b;
    ARRAY(IrInst *) insts;
    uint32_t finished_blocks, locations_seen;
    MdNode *location;       /* the last one stated */
    IrRecord **records_end; /* of the last instruction */
} Builder;

static void add_instruction(Builder *builder)
{
    BodyReader *b = &builder->b;
    IrInst *inst = body_read_inst(b);
    if (!inst)
        return;
    if (builder->finished_blocks == b->scope->block_count) {
        bit_fail(&b->r, "an instruction follows the last block");
        return;
    }
    if (b->helper)
        ir_load_append(b->blocks[builder->finished_blocks], b->helper);
    b->helper = NULL;
    ir_load_append(b->blocks[builder->finished_blocks], inst);
    builder->finished_blocks += ir_is_terminator(inst);
    builder->records_end = &inst->records;
    ARRAY_PUSH(b->r.arena, &builder->insts, inst);
    if (inst->value.type->kind != TYPE_VOID)
        body_define(b, &inst->value);
}

static bool follows_instruction(Builder *builder)
{
    return builder->insts.count || bit_fail(&builder->b.r, "debug info belongs to no instruction");
}

static void add_location(Builder *builder)
{
    const BitcodeScope *scope = builder->b.scope;
    if (builder->b.r.code == BC_BODY_DEBUG_LOC)
        builder->location = &scope->nodes[scope->locations.items[builder->locations_seen++]];
    if (follows_instruction(builder))
        ARRAY_LAST(&builder->insts)->location = builder->location;
}

static MdNode *take_node(BodyReader *b)
{
    return bitcode_node(b->loader, b->scope, &b->r, body_take(b));
}

/* In bitcode a debug record follows the instruction that it precedes in text. */
static void add_debug_record(Builder *builder, IrRecordKind kind)
{
    BodyReader *b = &builder->b;
    IrRecord *record = ARENA_NEW(&b->function->arena, IrRecord);
    record->kind = kind;
    record->location = take_node(b);
    record->variable = take_node(b);
    if (kind != RECORD_LABEL)
        record->expression = take_node(b);
    if (b->r.code == BC_BODY_DEBUG_RECORD_VALUE_SIMPLE)
        ir_md_operand_init(b->function, &record->value, (IrValue *[]){body_take_value(b)}, 1, false);
    else if (kind != RECORD_LABEL)
        body_metadata_operand(b, body_take(b), &record->value);
    if (kind == RECORD_ASSIGN) {
        record->assignment = ARENA_NEW(&b->function->arena, IrAssignment);
        record->assignment->id = take_node(b);
        record->assignment->address_expression = take_node(b);
        body_metadata_operand(b, body_take(b), &record->assignment->address);
    }
    if (bit_allow(&b->r, b->next) && follows_instruction(builder)) {
        *builder->records_end = record;
        builder->records_end = &record->next;
    }
}

static void read_record(Builder *builder)
{
    builder->b.next = 0;
    switch (builder->b.r.code) {
    case BC_BODY_BLOCK_COUNT:     /* the index has it */
    case BC_BODY_BLOCKADDR_USERS: /* a hint for readers that resolve block addresses eagerly */
        break;
    case BC_BODY_DEBUG_LOC:
    case BC_BODY_DEBUG_LOC_AGAIN:
        add_location(builder);
        break;
    case BC_BODY_DEBUG_RECORD_VALUE:
    case BC_BODY_DEBUG_RECORD_VALUE_SIMPLE:
        add_debug_record(builder, RECORD_VALUE);
        break;
    case BC_BODY_DEBUG_RECORD_DECLARE:
        add_debug_record(builder, RECORD_DECLARE);
        break;
    case BC_BODY_DEBUG_RECORD_DECLARE_VALUE:
        add_debug_record(builder, RECORD_DECLARE_VALUE);
        break;
    case BC_BODY_DEBUG_RECORD_ASSIGN:
        add_debug_record(builder, RECORD_ASSIGN);
        break;
    case BC_BODY_DEBUG_RECORD_LABEL:
        add_debug_record(builder, RECORD_LABEL);
        break;
    case BC_BODY_OPERAND_BUNDLE:
        body_read_bundle(&builder->b);
        break;
    default:
        add_instruction(builder);
    }
}

/* A block if `is_block`, else any value. NULL after a fault. */
static IrValue *numbered(const BodyReader *b, BitReader *r, bool is_block, uint64_t number)
{
    IrValue *value = !is_block                        ? bitcode_find_value(&b->table, number)
                     : number < b->scope->block_count ? &b->blocks[number]->value
                                                      : NULL;
    if (!value)
        bit_fail(r, "undefined %s %" PRIu64, is_block ? "block" : "value", number);
    return value;
}

static void set_name(const BodyReader *b, IrValue *value, Bytes name)
{
    IrArgument *argument = ir_as_argument(value);
    if (value->kind == VALUE_BLOCK)
        ir_as_block(value)->name = name;
    else if (!argument)
        ir_as_inst(value)->name = name;
    else if (!bytes_equal(argument->name, name))
        argument->name = ir_module_keep(b->module, name);
}

static void read_names(const BodyReader *b, BitReader *r)
{
    BytesMap taken = {0};
    while (bit_next_record(r) && (r->code == BC_NAME_VALUE || r->code == BC_NAME_BLOCK || bit_fail_unknown(r))) {
        IrValue *value = numbered(b, r, r->code == BC_NAME_BLOCK, r->operands[0]);
        Bytes name = bit_text(r, 1, &b->function->arena);
        bool is_new;
        bytes_map_put(r->arena, &taken, name, &is_new);
        if (value && ir_is_local(value) && is_new && strlen(name.data) == name.size)
            set_name(b, value, name);
        else
            bit_fail(r, "a name is invalid or repeated");
    }
}

static void read_attachments(const Builder *builder, BitReader *r)
{
    const BodyReader *b = &builder->b;
    for (bool first = true; bit_next_record(r) && (r->code == BC_MD_ATTACHMENT || bit_fail_unknown(r)); first = false) {
        if (first && r->count % 2 == 0)
            continue; /* the function's own were read with its header */
        if (r->count % 2 == 0 || r->operands[0] >= builder->insts.count) {
            bit_fail(r, "an attachment belongs to no instruction");
            return;
        }
        IrInst *inst = builder->insts.items[r->operands[0]];
        inst->attachments = bitcode_attachments(b->loader, b->scope, r, 1, &b->function->arena);
    }
}

/* As in LLVM, an order that does not fit the uses is stale and has no effect. */
static void read_use_lists(const BodyReader *b, BitReader *r)
{
    while (bit_next_record(r) &&
           (r->code == BC_USE_LIST_VALUE || r->code == BC_USE_LIST_BLOCK || bit_fail_unknown(r)) && bit_need(r, 3)) {
        uint32_t count = r->count - 1;
        IrValue *value = numbered(b, r, r->code == BC_USE_LIST_BLOCK, r->operands[count]);
        if (!value || !ir_is_local(value))
            continue;
        uint32_t *order = ARENA_ARRAY(r->arena, uint32_t, count);
        for (uint32_t i = 0; i < count; i++)
            order[i] = (uint32_t)r->operands[i];
        ir_load_order_uses(value, order, count);
    }
}

static void read_inner_block(Builder *builder)
{
    BodyReader *b = &builder->b;
    if (b->r.inner.id == BLOCK_METADATA)
        return; /* the index has it */
    BitReader inner;
    bit_open(&inner, b->r.stream, b->r.inner, b->r.arena);
    if (inner.block.id == BLOCK_CONSTANTS)
        bitcode_read_constants(b->loader, &inner, &b->table, b->r.arena);
    else if (inner.block.id == BLOCK_VALUE_NAMES)
        read_names(b, &inner);
    else if (inner.block.id == BLOCK_ATTACHMENTS)
        read_attachments(builder, &inner);
    else
        read_use_lists(b, &inner);
    bit_inherit_fault(&b->r, &inner);
    if (inner.block.id == BLOCK_CONSTANTS && !inner.fault)
        body_expect_address_uses(b);
}

static void begin_body(Builder *builder)
{
    BodyReader *b = &builder->b;
    IrFunction *function = b->function;
    Arena *scratch = b->r.arena;
    b->table = (ValueTable){&b->loader->constants, b->loader->constants.values.count};
    ARRAY_RESERVE(scratch, &b->table.values, (size_t)function->argument_count + b->scope->record_count);
    ARRAY_RESERVE(scratch, &builder->insts, b->scope->record_count);
    for (uint32_t i = 0; i < function->argument_count; i++)
        body_define(b, &function->arguments[i].value);
    b->blocks = ARENA_ARRAY(scratch, IrBlock *, b->scope->block_count);
    for (uint32_t i = 0; i < b->scope->block_count; i++) {
        b->blocks[i] = ir_block_create(function, (Bytes){0});
        b->blocks[i]->origin = i;
        ir_block_place(b->blocks[i], NULL);
    }
}

static void check_body(Builder *builder)
{
    BodyReader *b = &builder->b;
    const char *why;
    if (builder->finished_blocks < b->scope->block_count || b->bundles.count)
        bit_fail(&b->r, "the body ends inside a block");
    else if (b->unresolved)
        bit_fail(&b->r, "a value is used but never defined");
    else if (!b->r.fault && ir_body_fault(b->function, &why))
        bit_fail(&b->r, "%s", why);
}

bool bitcode_load_body(void *state, IrFunction *function, Error *err)
{
    const BitcodeLoader *loader = state;
    Builder builder = {.b = {loader, &loader->scopes[function->stored.at], loader->module, function}};
    BodyReader *b = &builder.b;
    Arena scratch = {0};
    bit_open(&b->r, &loader->outline.stream, b->scope->body.block, &scratch);
    b->r.skipped = BIT_CODE(BC_BODY_DEBUG_LOC); /* the index has made nodes of them */
    begin_body(&builder);
    for (BitEntry entry; (entry = bit_next(&b->r)) != BIT_DONE;) {
        if (entry == BIT_RECORD)
            read_record(&builder);
        else
            read_inner_block(&builder);
    }
    body_drop_address_uses(b);
    check_body(&builder);
    if (b->r.fault)
        b->r.fault = arena_printf(&scratch, "%s, in @%.*s", b->r.fault, BYTES_ARG(function->global.name)).data;
    bool ok = bitcode_finish(loader, &b->r, err);
    arena_free(&scratch);
    return ok;
}
