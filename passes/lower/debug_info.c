/* With -profile-correlate=debug-info, what a data record would hold is said by a variable in the debug info. */
#include "passes/lower/state.h"

#include "ir/dwarf.h"

typedef ARRAY(MdField) MdFields;

static MdField annotation(IrModule *module, const char *key, MdField value)
{
    return md_node_field(md_tuple(module, (MdField[]){md_string_field(bytes_of(key)), value}, 2));
}

static MdField keyed_node(MdKey key, const MdNode *node)
{
    return md_keyed(key, md_node_field(node));
}

static MdNode *describe(IrModule *module, const Probe *probe, const MdNode *subprogram)
{
    const IrGlobal *counters = probe->globals->counters;
    MdField notes[] = {
        annotation(module, "Function Name", md_string_field(name_variable_text(probe->name))),
        annotation(module, "CFG Hash", md_value_field(ir_operand(probe->call, PROBE_HASH))),
        annotation(module, "Num Counters", md_value_field(ir_operand(probe->call, PROBE_COUNTER_COUNT))),
    };
    MdField type[] = {md_keyed(KEY_TAG, md_number_field(DW_TAG_UNSPECIFIED_TYPE)),
                      md_keyed(KEY_NAME, md_string_field(BYTES("Profile Data Type")))};
    MdField variable[] = {
        md_keyed(KEY_NAME, md_string_field(counters->name)),
        keyed_node(KEY_SCOPE, subprogram),
        md_keyed(KEY_FILE, md_get(subprogram, KEY_FILE)),
        keyed_node(KEY_TYPE, md_uniqued(module, DI_BASIC_TYPE, type, COUNT_OF(type))),
        md_keyed(KEY_IS_LOCAL, md_bool_field(ir_linkage_is_local(counters->linkage))),
        md_keyed(KEY_IS_DEFINITION, md_bool_field(true)),
        keyed_node(KEY_ANNOTATIONS, md_tuple(module, notes, COUNT_OF(notes))),
    };
    MdField pair[] = {keyed_node(KEY_VAR, md_distinct(module, DI_GLOBAL_VARIABLE, variable, COUNT_OF(variable))),
                      keyed_node(KEY_EXPR, md_uniqued(module, DI_EXPRESSION, NULL, 0))};
    return md_uniqued(module, DI_GLOBAL_VARIABLE_EXPRESSION, pair, COUNT_OF(pair));
}

static void set_globals(IrModule *module, MdNode *unit, const MdFields *globals, Arena *arena)
{
    MdFields fields = {0};
    for (uint32_t i = 0; i < md_count(unit); i++)
        if (md_at(unit, i).key != KEY_GLOBALS)
            ARRAY_PUSH(arena, &fields, md_at(unit, i));
    ARRAY_PUSH(arena, &fields, keyed_node(KEY_GLOBALS, md_tuple(module, globals->items, (uint32_t)globals->count)));
    md_define(module, unit, DI_COMPILE_UNIT, true, fields.items, (uint32_t)fields.count);
}

typedef struct {
    MdNode *node;
    MdFields globals;
} Unit;

void debug_info_describe_counters(Lowering *lowering)
{
    IrModule *module = lowering->module;
    Arena *arena = &lowering->arena;
    ARRAY(Unit) units = {0};
    IntMap places = {0};
    ARRAY_EACH (probe, &lowering->described) {
        const MdNode *subprogram = md_attached(probe_function(probe)->global.attachments, ATTACH_DBG);
        MdNode *unit = md_as_node(md_get(subprogram, KEY_UNIT));
        if (!md_is(unit, DI_COMPILE_UNIT))
            continue;
        bool is_new;
        MapValue *place = int_map_put(arena, &places, (uintptr_t)unit, &is_new);
        if (is_new) {
            place->number = units.count;
            ARRAY_PUSH(arena, &units, (Unit){unit});
            const MdNode *old = md_as_node(md_get(unit, KEY_GLOBALS));
            for (uint32_t i = 0; i < md_count(old); i++)
                ARRAY_PUSH(arena, &units.items[place->number].globals, md_at(old, i));
        }
        MdNode *description = describe(module, probe, subprogram);
        ir_global_attach(probe->globals->counters, ATTACH_DBG, description);
        ARRAY_PUSH(arena, &units.items[place->number].globals, md_node_field(description));
    }
    ARRAY_EACH (unit, &units)
        set_globals(module, unit->node, &unit->globals, arena);
}
