#include "ir/text/emit.h"

#include <stdlib.h>

static void mark_taken(FreeNumbers *numbers, uint32_t number)
{
    if (number >= numbers->next)
        int_set_add(NULL, &numbers->taken, number);
}

static uint32_t take_number(FreeNumbers *numbers)
{
    while (numbers->taken.count && int_map_find(&numbers->taken, numbers->next))
        numbers->next++;
    return numbers->next++;
}

Emitter emitter_open(IrModule *module, Output *output)
{
    Emitter emitter = {module, output, .node_numbers = {(uint32_t)module->node_count},
                       .group_numbers = {(uint32_t)module->attr_groups.count}};
    for (size_t i = 0; !module->nodes_are_dense && i < module->node_count; i++)
        mark_taken(&emitter.node_numbers, module->nodes[i].number);
    ARRAY_EACH (group, &module->attr_groups)
        mark_taken(&emitter.group_numbers, group->number);
    return emitter;
}

static void emit_bytes(Emitter *emitter, Bytes bytes)
{
    output_write(emitter->output, bytes);
}

static void emit_number(Emitter *emitter, uint32_t number)
{
    emitter->digits.size = 0;
    buffer_decimal(&emitter->digits, number);
    emit_bytes(emitter, buffer_view(&emitter->digits));
}

/* Printers may be reading these numbers. Whether they see one or leave a piece, the text comes out the same. */
static uint32_t node_number(Emitter *emitter, MdNode *node)
{
    if (node->number == IR_NO_NUMBER) {
        __atomic_store_n(&node->number, take_number(&emitter->node_numbers), __ATOMIC_RELAXED);
        ARRAY_PUSH(NULL, &emitter->new_nodes, node);
    }
    return node->number;
}

static uint32_t group_number(Emitter *emitter, AttrSet *set)
{
    IrModule *module = emitter->module;
    if (set->group == IR_NO_NUMBER) {
        __atomic_store_n(&set->group, take_number(&emitter->group_numbers), __ATOMIC_RELAXED);
        pthread_mutex_lock(&module->lock);
        ARRAY_PUSH(&module->arena, &module->attr_groups, (IrAttrGroup){set->group, set});
        pthread_mutex_unlock(&module->lock);
    }
    return set->group;
}

static int compare_origin(const void *origin, const void *relabelling)
{
    uint32_t a = *(const uint32_t *)origin, b = ((const Relabelling *)relabelling)->origin;
    return (a > b) - (a < b);
}

static void emit_block_label(Emitter *emitter, const IrBlockAddress *address)
{
    const RenderedBody *body = address->function->retired;
    const Relabelling *found =
        body ? bsearch(&address->origin, body->relabellings, body->relabelling_count, sizeof *found, compare_origin)
             : NULL;
    if (found)
        emit_bytes(emitter, bytes_make(body->text.data + found->label_at, found->label_size));
    else
        emit_number(emitter, address->origin);
}

static void emit_pieces(Emitter *emitter, Bytes text, const Piece *pieces, size_t count)
{
    size_t done = 0;
    for (size_t i = 0; i < count; i++) {
        const Piece *piece = &pieces[i];
        const RenderedBody *body = piece->object;
        emit_bytes(emitter, bytes_after(bytes_first(text, piece->at), done));
        done = piece->at;
        switch (piece->kind) {
        case PIECE_SOURCE:
            emit_bytes(emitter, ir_module_text(emitter->module, piece->span));
            emitter->copied += piece->span.size;
            break;
        case PIECE_NODE:
            emit_number(emitter, node_number(emitter, (MdNode *)piece->object));
            break;
        case PIECE_ATTR_GROUP:
            emit_number(emitter, group_number(emitter, (AttrSet *)piece->object));
            break;
        case PIECE_BLOCK_ADDRESS:
            emit_block_label(emitter, piece->object);
            break;
        case PIECE_BODY:
            emit_pieces(emitter, body->text, body->pieces, body->piece_count);
            break;
        }
    }
    emit_bytes(emitter, bytes_after(text, done));
}

void emit_printed(Emitter *emitter, Printer *pr)
{
    emit_pieces(emitter, buffer_view(&pr->text), pr->pieces.items, pr->pieces.count);
    printer_free(pr);
    input_note_read(&emitter->module->input, emitter->copied);
    emitter->copied = 0;
}

void emitter_close(Emitter *emitter)
{
    buffer_free(&emitter->digits);
    free(emitter->node_numbers.taken.entries);
    free(emitter->group_numbers.taken.entries);
    free(emitter->new_nodes.items);
}
