/* A body's blocks and debug records, and keeping the result until it is written. */
#include "ir/text/printer.h"
#include "support/sort.h"

#include <assert.h>

enum { PREDECESSOR_COLUMN = 50 };

IrNumbering ir_number_locals(const IrFunction *function, Arena *arena)
{
    IrNumbering numbering = {ARENA_ZEROED(arena, uint32_t, MAX(function->value_limit, function->argument_count)),
                             ARENA_ZEROED(arena, uint32_t, function->block_limit)};
    uint32_t next = 0;
    for (uint32_t i = 0; i < function->argument_count; i++)
        if (function->arguments[i].name.size == 0)
            numbering.values[i] = next++;
    if (function->is_skimmed) {
        for (uint32_t id = function->argument_count; id < function->value_limit; id++)
            numbering.values[id] = id - function->argument_count;
        IR_EACH_BLOCK (block, function)
            numbering.blocks[block->value.id] = block->origin;
        return numbering;
    }
    IR_EACH_BLOCK (block, function) {
        if (block->name.size == 0)
            numbering.blocks[block->value.id] = next++;
        IR_EACH_INST (inst, block)
            if (inst->name.size == 0 && inst->value.type->kind != TYPE_VOID)
                numbering.values[inst->value.id] = next++;
    }
    return numbering;
}

static void print_next_node(Printer *pr, const MdNode *node)
{
    PRINT(pr, ", ");
    print_node_reference(pr, node);
}

static void print_record(Printer *pr, const IrRecord *record)
{
    print_char(pr, '#');
    print_word(pr, WORD_RECORD, record->kind);
    print_char(pr, '(');
    if (record->kind == RECORD_LABEL) {
        print_node_reference(pr, record->variable);
    } else {
        print_md_operand(pr, &record->value);
        print_next_node(pr, record->variable);
        print_next_node(pr, record->expression);
    }
    if (record->kind == RECORD_ASSIGN) {
        print_next_node(pr, record->assignment->id);
        PRINT(pr, ", ");
        print_md_operand(pr, &record->assignment->address);
        print_next_node(pr, record->assignment->address_expression);
    }
    print_next_node(pr, record->location);
    print_char(pr, ')');
}

static void print_block_heading(Printer *pr, const IrBlock *block)
{
    if (block->previous ? print_source(pr, BYTES("\n\n"), block->source) : block->name.size == 0)
        return;
    if (!block->previous)
        print_char(pr, '\n');
    size_t start = pr->text.size, count = 0;
    print_label(pr, block);
    print_char(pr, ':');
    if (!block->previous)
        return;
    size_t width = pr->text.size - start;
    buffer_repeat(&pr->text, ' ', width < PREDECESSOR_COLUMN ? PREDECESSOR_COLUMN - width : 1);
    IR_EACH_USE (use, &block->value) {
        if (count++)
            PRINT(pr, ", %");
        else
            PRINT(pr, "; preds = %");
        print_label(pr, use->user->block);
    }
    if (count == 0)
        PRINT(pr, "; No predecessors!");
}

/* Copies the lines of `rest` up to its last comment, and returns what follows that. No string there has a line break.
 */
static IrSpan print_lines_between_comments(Printer *pr, Bytes *lead, IrSpan rest)
{
    const char *text = pr->module->input.contents.data, *end = text + rest.at + rest.size;
    for (const char *at = text + rest.at; at < end && (at = memchr(at, ';', (size_t)(end - at))); at++) {
        if (at[-1] != '\n')
            continue;
        print_source(pr, *lead, (IrSpan){rest.at, (uint32_t)(at - 1 - text) - rest.at});
        lead->size = 0;
        at = rawmemchr(at, '\n');
        rest = (IrSpan){(uint32_t)(at - text), (uint32_t)(end - at)};
    }
    return rest;
}

/* They end with the instruction's own indent. */
static void print_skipped_lines(Printer *pr, const IrInst *inst)
{
    IrSpan lines = {inst->source.at - inst->skipped_size, inst->skipped_size};
    bool is_record = pr->module->input.contents.data[lines.at] == '#';
    if (!is_record && !inst->block->function->has_skipped_comments) {
        print_source(pr, BYTES("\n  "), lines);
        return;
    }
    Bytes lead = is_record ? BYTES("\n    ") : BYTES("\n  ");
    if (inst->block->function->has_skipped_comments)
        lines = print_lines_between_comments(pr, &lead, lines);
    print_source(pr, lead, lines);
}

static void print_line(Printer *pr, const IrInst *inst)
{
    if (inst->skipped_size)
        print_skipped_lines(pr, inst);
    IR_EACH_RECORD (record, inst)
        if (!print_source(pr, BYTES("\n    "), record->source))
            print_record(pr, record);
    bool is_copied =
        inst->skipped_size ? print_source(pr, BYTES(""), inst->source) : print_source(pr, BYTES("\n  "), inst->source);
    if (!is_copied)
        print_operation(pr, inst);
    if (is_copied && inst->source.size > inst->operation_size)
        return;
    if (inst->location) {
        PRINT(pr, ", !dbg ");
        print_node_reference(pr, inst->location);
    }
    if (inst->attachments)
        print_attachments(pr, inst->attachments, ", ");
}

static void print_blocks(Printer *pr, const IrFunction *function)
{
    PRINT(pr, " {");
    IR_EACH_BLOCK (block, function) {
        print_block_heading(pr, block);
        IR_EACH_INST (inst, block)
            print_line(pr, inst);
    }
    PRINT(pr, "\n}");
}

#define ORIGIN_LESS(a, b) ((a)->origin < (b)->origin)
DEFINE_STABLE_SORT(sort_relabellings, Relabelling, ORIGIN_LESS)

typedef ARRAY(Relabelling) Relabellings;

/* A body that is not loaded yet may take the address of any block, so all that changed are listed. */
static Relabellings list_relabellings(Printer *pr, IrFunction *function)
{
    Relabellings list = {0};
    IR_EACH_BLOCK (block, function) {
        if (block->origin == IR_NO_NUMBER ||
            (block->name.size == 0 && pr->numbering->blocks[block->value.id] == block->origin))
            continue;
        uint32_t at = (uint32_t)pr->text.size;
        print_label(pr, block);
        ARRAY_PUSH(&function->arena, &list, (Relabelling){block->origin, at, (uint32_t)pr->text.size - at});
    }
    sort_relabellings(list.items, list.count);
    return list;
}

static void *pack(char **at, const void *data, size_t size)
{
    *at += size;
    return size ? memcpy(*at - size, data, size) : *at;
}

void *print_body(IrFunction *function)
{
    Printer pr = printer_for(function->global.module);
    IrNumbering numbering = ir_number_locals(function, &function->arena);
    pr.numbering = &numbering;
    pr.may_copy &= !function->spans_stale;
    assert(!function->is_skimmed || (pr.may_copy && !pr.globals_changed));
    buffer_reserve(&pr.text, pr.may_copy ? function->stored.size / 2 : function->stored.size);
    ARRAY_RESERVE(NULL, &pr.pieces, 4 * function->block_limit);
    print_blocks(&pr, function);
    size_t text_size = pr.text.size;
    Relabellings relabellings = list_relabellings(&pr, function);

    size_t piece_size = pr.pieces.count * sizeof(Piece), relabelling_size = relabellings.count * sizeof(Relabelling);
    RenderedBody *body = checked_malloc(sizeof(RenderedBody) + piece_size + relabelling_size + pr.text.size);
    char *at = (char *)(body + 1);
    body->pieces = pack(&at, pr.pieces.items, piece_size);
    body->relabellings = pack(&at, relabellings.items, relabelling_size);
    body->text = bytes_make(pack(&at, pr.text.data, pr.text.size), text_size);
    body->piece_count = pr.pieces.count;
    body->relabelling_count = relabellings.count;
    printer_free(&pr);
    return body;
}
