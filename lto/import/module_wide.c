/* What a source says about all of its code, and so about the imported part: module flags, other named metadata, and
 * symbol versions. */
#include "lto/import/mapper.h"

enum { MAX_COMPARED_DEPTH = 8 };

static bool are_alike(MdField a, MdField b, uint32_t depth)
{
    if (md_fields_equal(a, b))
        return true;
    if (a.kind != MD_NODE || b.kind != MD_NODE || depth > MAX_COMPARED_DEPTH)
        return false;
    const MdContent *x = md_content(a.node), *y = md_content(b.node);
    if (x->kind != MD_TUPLE || y->kind != MD_TUPLE || x->distinct || y->distinct || x->count != y->count)
        return false;
    for (uint32_t i = 0; i < x->count; i++)
        if (!are_alike(x->fields[i], y->fields[i], depth + 1))
            return false;
    return true;
}

static MdNode *copy_node(ValueMapper *mapper, const MdNode *original)
{
    MdNode *copy = mapper_field(mapper, md_node_field(original)).node;
    mapper_fill_nodes(mapper);
    return copy;
}

static void add_once(ValueMapper *mapper, IrNamedMetadata *list, MdNode *node)
{
    for (size_t i = 0; md_is(node, MD_TUPLE) && i < list->nodes.count; i++)
        if (are_alike(md_node_field(list->nodes.items[i]), md_node_field(node), 0))
            return;
    ARRAY_PUSH(&mapper->module->arena, &list->nodes, node);
}

static FlagBehaviour behaviour_of(const MdNode *flag)
{
    return (FlagBehaviour)md_as_number(md_at(flag, 0));
}

static MdNode *with_value(ValueMapper *mapper, const MdNode *flag, MdField value)
{
    return md_tuple(mapper->module, (MdField[]){md_at(flag, 0), md_at(flag, 1), value}, 3);
}

static MdNode *appended(ValueMapper *mapper, const MdNode *own, const MdNode *added)
{
    const MdNode *first = md_as_node(md_at(own, 2)), *second = md_as_node(md_at(added, 2));
    MdField *fields = ARENA_ARRAY(&mapper->arena, MdField, md_count(first) + md_count(second));
    uint32_t count = 0;
    for (; count < md_count(first); count++)
        fields[count] = md_at(first, count);
    for (uint32_t i = 0; i < md_count(second); i++) {
        uint32_t at = behaviour_of(own) == FLAG_APPEND_UNIQUE ? 0 : count;
        while (at < count && !are_alike(fields[at], md_at(second, i), 0))
            at++;
        if (at == count)
            fields[count++] = md_at(second, i);
    }
    return with_value(mapper, own, md_node_field(md_tuple(mapper->module, fields, count)));
}

/* NULL if they conflict. */
static MdNode *merged_flag(ValueMapper *mapper, MdNode *own, MdNode *added)
{
    FlagBehaviour ours = behaviour_of(own), theirs = behaviour_of(added);
    if ((ours == FLAG_OVERRIDE) != (theirs == FLAG_OVERRIDE))
        return ours == FLAG_OVERRIDE ? own : added;
    const MdNode *ruling = ours == FLAG_WARNING ? added : own;
    FlagBehaviour rule = behaviour_of(ruling);
    if ((rule == FLAG_MAX || rule == FLAG_MIN) && (ours == theirs || ours == FLAG_WARNING || theirs == FLAG_WARNING)) {
        bool own_is_less = md_as_number(md_at(own, 2)) < md_as_number(md_at(added, 2));
        return with_value(mapper, ruling, md_at(own_is_less == (rule == FLAG_MIN) ? own : added, 2));
    }
    if (ours != theirs)
        return NULL;
    if (ours == FLAG_APPEND || ours == FLAG_APPEND_UNIQUE)
        return appended(mapper, own, added);
    return ours == FLAG_WARNING || are_alike(md_at(own, 2), md_at(added, 2), 0) ? own : NULL;
}

/* A minimum over modules that do not all state it is zero. */
static MdNode *unmatched_flag(ValueMapper *mapper, MdNode *flag)
{
    MdField value = md_at(flag, 2);
    if (behaviour_of(flag) != FLAG_MIN || !md_is_int_constant(value))
        return flag;
    return with_value(mapper, flag, md_value_field(ir_const_zero(mapper->module, value.value->type)));
}

/* Objects for full and for thin LTO may be linked together, and each keeps its own word on how it was written. */
static bool describes_the_file(const MdNode *flag)
{
    return bytes_in_list(md_as_text(md_at(flag, 1)), "EnableSplitLTOUnit ThinLTO UnifiedLTO");
}

static bool merge_flags(ValueMapper *mapper, const IrNamedMetadata *added, IrNamedMetadata *flags, Error *err)
{
    size_t own_count = flags->nodes.count;
    for (size_t i = 0; i < own_count; i++)
        if (ir_module_flag(mapper->source, md_as_text(md_at(flags->nodes.items[i], 1))).kind == MD_NULL)
            flags->nodes.items[i] = unmatched_flag(mapper, flags->nodes.items[i]);
    for (size_t i = 0; i < added->nodes.count; i++) {
        MdNode *flag = copy_node(mapper, added->nodes.items[i]);
        size_t at = behaviour_of(flag) == FLAG_REQUIRE ? own_count : 0;
        while (at < own_count && !md_fields_equal(md_at(flags->nodes.items[at], 1), md_at(flag, 1)))
            at++;
        if (at == own_count) {
            add_once(mapper, flags, own_count ? unmatched_flag(mapper, flag) : flag);
            continue;
        }
        if (describes_the_file(flag))
            continue;
        MdNode *merged = merged_flag(mapper, flags->nodes.items[at], flag);
        Bytes key = md_as_text(md_at(flag, 1));
        if (!merged)
            return error_set(err, "%s: cannot import from %s: %s the module flag '%.*s'", mapper->module->path,
                             mapper->source->path,
                             bytes_ends_with(key, BYTES("ProfileSummary"))
                                 ? "they were compiled with different profiles, and disagree on"
                                 : "they disagree on",
                             BYTES_ARG(key));
        flags->nodes.items[at] = merged;
    }
    return true;
}

/* ".symver name, name@VERSION" decides which version of a symbol the imported code gets. */
static void copy_symbol_versions(ValueMapper *mapper)
{
    IrModule *module = mapper->module;
    for (Bytes text = mapper->source->assembly.text; text.size;) {
        Bytes line = bytes_trim(bytes_split(&text, '\n')), rest = line;
        if (!bytes_consume(&rest, BYTES(".symver")))
            continue;
        const IrGlobal *global = ir_module_find(mapper->source, bytes_trim(bytes_split(&rest, ',')));
        if (global && ir_is_declaration(global) && pointer_map_get(&mapper->constants, global) &&
            !bytes_contains(module->assembly.text, line))
            ir_assembly_append(&module->assembly, &module->arena, (IrAssemblyTarget){0}, line);
    }
}

bool mapper_merge_module(ValueMapper *mapper, Error *err)
{
    for (size_t n = 0; n < mapper->source->named_metadata.count; n++) {
        const IrNamedMetadata *added = mapper->source->named_metadata.items[n];
        /* The source's own object file holds these. */
        if (bytes_equal(added->name, BYTES("llvm.pseudo_probe_desc")) || bytes_equal(added->name, BYTES("llvm.stats")))
            continue;
        IrNamedMetadata *list = ir_named_metadata(mapper->module, added->name);
        if (bytes_equal(added->name, BYTES("llvm.module.flags"))) {
            if (!merge_flags(mapper, added, list, err))
                return false;
            continue;
        }
        for (size_t i = 0; i < added->nodes.count; i++)
            add_once(mapper, list, copy_node(mapper, added->nodes.items[i]));
    }
    copy_symbol_versions(mapper);
    return true;
}
