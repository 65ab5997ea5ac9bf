#include "ir/bitcode/kept_nodes.h"

#include "ir/bitcode/node_layout.h"

#include <inttypes.h>

/* In place of a number: a constant that names a deleted global, and what only an instruction may mention. */
#define BECOMES_NULL UINT32_MAX
#define LEFT_OUT (UINT32_MAX - 1)

enum { SLOTS_PER_RUN = 4096 };

static size_t scope_count(const KeptNodes *kept)
{
    return kept->input ? kept->input->outline.bodies.count + 1 : 0;
}

/* NULL for a body's own value. */
static const IrValue *constant_in(const BitcodeLoader *input, const BitcodeScope *scope, MetadataSlot slot)
{
    return bitcode_find_value(&input->constants, scope->numbers.items[slot.index + 1]);
}

/* Until the nodes are numbered, a constant's place holds its gap. */
static void keep_scope(KeptNodes *kept, Draft *d, const BitcodeScope *scope)
{
    uint32_t *numbers = ARENA_ARRAY(d->arena, uint32_t, scope->string_count + scope->slots.count);
    kept->numbers[scope - kept->input->scopes] = numbers;
    for (size_t i = 0; i < scope->slots.count; i++) {
        MetadataSlot slot = scope->slots.items[i];
        const IrValue *constant = slot.kind == SLOT_VALUE ? constant_in(kept->input, scope, slot) : NULL;
        numbers[scope->string_count + i] = constant ? draft_metadata(d, md_value_field(constant)) : LEFT_OUT;
    }
}

KeptNodes kept_nodes_choose(Draft *d)
{
    KeptNodes kept = {draft_kept_input(d)};
    if (!kept.input)
        return kept;
    kept.numbers = ARENA_ZEROED(d->arena, uint32_t *, scope_count(&kept));
    kept.node_numbers = ARENA_ARRAY(d->arena, uint32_t, kept.input->node_total);
    keep_scope(&kept, d, kept.input->scopes);
    U32Array mentioned = draft_entries_of(d, ENTRY_SCOPE);
    ARRAY_EACH (index, &mentioned)
        keep_scope(&kept, d, d->entries.items[*index].object);
    return kept;
}

void kept_nodes_number_strings(KeptNodes *kept, uint32_t *next)
{
    for (size_t scope = 0; scope < scope_count(kept); scope++)
        for (uint32_t i = 0; kept->numbers[scope] && i < kept->input->scopes[scope].string_count; i++)
            kept->numbers[scope][i] = (*next)++;
}

static const MdNode *node_in(const BitcodeScope *scope, MetadataSlot slot)
{
    return slot.kind == SLOT_NODE         ? &scope->nodes[slot.index]
           : slot.kind == SLOT_EXPRESSION ? &scope->expressions[slot.index]
                                          : NULL;
}

void kept_nodes_number(KeptNodes *kept, Draft *d, uint32_t *next)
{
    for (uint32_t index = 0; index < scope_count(kept); index++) {
        const BitcodeScope *scope = &kept->input->scopes[index];
        uint32_t count = kept->numbers[index] ? (uint32_t)scope->slots.count : 0;
        for (uint32_t i = 0; i < count; i++) {
            uint32_t *number = &kept->numbers[index][scope->string_count + i];
            const MdNode *node = node_in(scope, scope->slots.items[i]);
            if (node)
                *number = kept->node_numbers[node - d->module->nodes] = (*next)++;
            else if (*number != LEFT_OUT)
                *number = *number ? draft_entry_at(d, *number)->number : BECOMES_NULL;
        }
        for (uint32_t first = 0; first < count; first += SLOTS_PER_RUN)
            ARRAY_PUSH(d->arena, &kept->runs, (KeptRun){index, first, MIN(first + SLOTS_PER_RUN, count)});
    }
}

void kept_strings_list(const KeptNodes *kept, BitWriter *lengths, BytesArray *characters, Arena *arena)
{
    for (size_t index = 0; index < scope_count(kept); index++) {
        const BitcodeScope *scope = &kept->input->scopes[index];
        if (!kept->numbers[index] || !scope->string_count)
            continue;
        for (uint32_t i = 0; i < scope->string_count; i++)
            bit_write_vbr(lengths, scope->string_starts[i + 1] - scope->string_starts[i], STRING_LENGTH_VBR);
        ARRAY_PUSH(arena, characters, bytes_make(scope->characters, scope->string_starts[scope->string_count]));
    }
}

/* Turns one scope's numbers into the output's. */
typedef struct {
    const uint32_t *shared, *own;
    uint64_t shared_count, own_count;
} Renumbering;

static uint64_t numbered_in(const BitcodeScope *scope)
{
    return scope->string_count + scope->slots.count;
}

static Renumbering renumbering_for(const KeptNodes *kept, uint32_t scope)
{
    const BitcodeScope *scopes = kept->input->scopes;
    return (Renumbering){kept->numbers[0], kept->numbers[scope], numbered_in(scopes),
                         scope ? numbered_in(&scopes[scope]) : 0};
}

/* For a number + 1, or 0. */
static inline void renumber(const Renumbering *map, BitReader *r, uint64_t *operand)
{
    if (!*operand)
        return;
    uint64_t number = *operand - 1;
    uint32_t result = number < map->shared_count                    ? map->shared[number]
                      : number - map->shared_count < map->own_count ? map->own[number - map->shared_count]
                                                                    : LEFT_OUT;
    if (result == LEFT_OUT)
        bit_fail(r, "undefined metadata %" PRIu64, number);
    *operand = (uint32_t)(result + 1);
}

static bool read_record(KeptReader *reader, const BitcodeScope *scope, const MdNode *node)
{
    const BitVisit *visit = bitcode_node_is_in_place(scope, node) ? &scope->body : &scope->metadata;
    if (reader->visit && reader->r.fault)
        return false;
    if (reader->visit != visit) {
        arena_reset(reader->scratch);
        bit_revisit(&reader->r, &reader->kept->input->outline.stream, reader->visit = visit, reader->scratch);
    }
    return bit_record_at(&reader->r, scope->base + node->source.at);
}

/* A location has two records, for a node and for an instruction, and the input may hold either. */
static void write_location(BitReader *r, const Renumbering *map, uint32_t code, BitWriter *w)
{
    enum { SCOPE = 2, INLINED_AT, IS_IMPLICIT, MOST_FIELDS = 7 };
    bool is_node = r->block.id == BLOCK_METADATA;
    uint64_t record[1 + MOST_FIELDS], *fields = record + 1;
    record[0] = is_node ? r->operands[0] : 0;
    memcpy(fields, r->operands + is_node, MOST_FIELDS * sizeof *fields);
    fields[SCOPE] += is_node;
    renumber(map, r, &fields[SCOPE]);
    renumber(map, r, &fields[INLINED_AT]);
    if (!bit_allow(r, MOST_FIELDS + is_node) || (is_node && r->code != BC_MD_LOCATION) || record[0] > 1 ||
        !fields[SCOPE])
        bit_fail(r, "invalid location");
    size_t count = MIN(MAX(r->count, IS_IMPLICIT + 1U + is_node) - is_node, (uint32_t)MOST_FIELDS);
    fields[SCOPE] -= code == BC_MD_LOCATION;
    bit_write_record(w, code, code == BC_MD_LOCATION ? record : fields, count + (code == BC_MD_LOCATION));
}

void kept_location_write(KeptReader *reader, uint32_t node, BitWriter *w)
{
    const BitcodeLoader *input = reader->kept->input;
    uint32_t scope = input->scope_of_node[node];
    Renumbering map = renumbering_for(reader->kept, scope);
    if (read_record(reader, &input->scopes[scope], &input->module->nodes[node]))
        write_location(&reader->r, &map, BC_BODY_DEBUG_LOC, w);
}

static void write_node(BitReader *r, const Renumbering *map, BitWriter *w)
{
    const NodeLayout *layout = node_layout(r->code);
    if (!node_record_is_known(layout, r))
        return;
    uint32_t rest = layout->kind == MD_TUPLE ? 0 : r->count;
    for (uint32_t i = 0; i < layout->field_count; i++) {
        const FieldLayout *field = &layout->fields[i];
        if (field->form == FIELD_REST)
            rest = field->operand;
        else if (field_is_reference(field, r->operands[0] & layout->size_bit))
            renumber(map, r, &r->operands[field->operand]);
    }
    for (; rest < r->count; rest++)
        renumber(map, r, &r->operands[rest]);
    bit_write_record(w, r->code, r->operands, r->count);
}

void kept_run_write(KeptReader *reader, KeptRun run, BitWriter *w, U64Array *starts)
{
    const BitcodeScope *scope = &reader->kept->input->scopes[run.scope];
    Renumbering map = renumbering_for(reader->kept, run.scope);
    for (uint32_t i = run.first_slot; i < run.end_slot; i++) {
        const MdNode *node = node_in(scope, scope->slots.items[i]);
        if (!node || !read_record(reader, scope, node))
            continue;
        if (starts)
            ARRAY_PUSH(NULL, starts, bit_write_position(w));
        if (reader->r.block.id != BLOCK_METADATA || reader->r.code == BC_MD_LOCATION)
            write_location(&reader->r, &map, BC_MD_LOCATION, w);
        else
            write_node(&reader->r, &map, w);
    }
}

bool kept_reader_finish(const KeptReader *reader, Error *err)
{
    return !reader->visit || bitcode_finish(reader->kept->input, &reader->r, err);
}
