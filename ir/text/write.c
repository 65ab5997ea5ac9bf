/* The sections of a module, in LLVM's order. Each line starts with its newline, so that copied lines join up. */
#include "ir/text/write.h"

#include "ir/text/emit.h"
#include "ir/text/search.h"
#include "support/memory.h"
#include "support/ordered.h"
#include "support/parallel.h"

enum { GLOBALS_PER_TASK = 64, NODES_PER_TASK = 4096, TASKS_PER_WORKER = 4 };

typedef struct Section Section;
typedef void PrintItem(Printer *pr, const Section *section, size_t index, Arena *scratch);

/* A run of like items, printed in parallel and written in order. */
struct Section {
    Emitter *emitter;
    PrintItem *print;
    size_t count, per_task;
    const MdNode **nodes;
    bool labels_changed, copies_nodes;
    Printer *printed;
};

/* Loading the nodes tells of any mention of an undefined one. */
static void check_copied_nodes(const Printer *pr, size_t first, size_t end, Arena *scratch)
{
    IrModule *module = pr->module;
    bool is_doubtful = false;
    ARRAY_EACH (piece, &pr->pieces)
        is_doubtful |=
            piece->kind == PIECE_SOURCE &&
            text_searches()->mentions_node_from(ir_module_text(module, piece->span), (uint32_t)module->node_count);
    for (size_t i = first; is_doubtful && i < end; i++) {
        md_peek(module, &module->nodes[i], scratch);
        arena_reset(scratch);
    }
}

static void print_task(void *context, size_t task, size_t slot)
{
    const Section *section = context;
    Printer pr = printer_for(section->emitter->module);
    pr.globals_changed |= section->labels_changed;
    Arena scratch = {0};
    size_t first = task * section->per_task, end = MIN(first + section->per_task, section->count);
    for (size_t i = first; i < end; i++)
        section->print(&pr, section, i, &scratch);
    if (section->copies_nodes)
        check_copied_nodes(&pr, first, end, &scratch);
    arena_free(&scratch);
    section->printed[slot] = pr;
}

static bool emit_task(void *context, size_t task, size_t slot)
{
    (void)task;
    const Section *section = context;
    emit_printed(section->emitter, &section->printed[slot]);
    return true;
}

static void write_section(Section section)
{
    size_t tasks = (section.count + section.per_task - 1) / section.per_task;
    uint32_t workers = parallel_workers(section.emitter->module->threads, tasks / TASKS_PER_WORKER);
    section.printed = checked_calloc(ordered_slot_count(workers), sizeof(Printer));
    ordered_run(tasks, workers, &(OrderedWork){print_task, emit_task, &section});
    free(section.printed);
}

static void print_property(Printer *pr, const char *lead, Bytes text)
{
    if (text.size) {
        buffer_text(&pr->text, lead);
        print_quoted(pr, text);
    }
}

static void print_assembly(Printer *pr, const IrModule *module, const IrAssemblyPart *part)
{
    PRINT(pr, "\nmodule asm");
    bool has_target = false;
    for (size_t i = 0; i < ASSEMBLY_PROPERTY_COUNT; i++) {
        if (!part->target.properties[i].size)
            continue;
        buffer_printf(&pr->text, "%s%.*s: ", has_target ? ", " : "(", BYTES_ARG(ir_assembly_property_names[i]));
        print_quoted(pr, part->target.properties[i]);
        has_target = true;
    }
    if (has_target)
        print_char(pr, ')');
    bool is_grouped = has_target || module->dialect.assembly_has_targets;
    const char *before = is_grouped ? "\n    " : " ";
    for (Bytes rest = ir_assembly_part_text(&module->assembly, part); rest.size;) {
        buffer_text(&pr->text, before);
        print_quoted(pr, bytes_split(&rest, '\n'));
        before = is_grouped ? before : "\nmodule asm ";
    }
}

static void print_properties(Printer *pr, const IrModule *module)
{
    buffer_printf(&pr->text, "; ModuleID = '%.*s'\nsource_filename = ", (int)strcspn(module->path, "\r\n"),
                  module->path);
    print_quoted(pr, module->source_filename);
    print_property(pr, "\ntarget datalayout = ", module->data_layout);
    print_property(pr, "\ntarget triple = ", module->triple);
    if (module->assembly.text.size)
        print_char(pr, '\n');
    ARRAY_EACH (part, &module->assembly.parts)
        print_assembly(pr, module, part);
}

static void print_structs(Printer *pr, const IrModule *module)
{
    for (size_t i = 0; i < module->structs.count; i++) {
        const IrType *type = module->structs.items[i];
        if (print_source(pr, i ? BYTES("\n") : BYTES("\n\n"), type->source))
            continue;
        print_type(pr, type);
        PRINT(pr, " = type ");
        print_struct_body(pr, type);
    }
}

static void print_comdats(Printer *pr, const IrModule *module)
{
    bool *printed = checked_calloc(module->comdats.count, sizeof(bool));
    IR_EACH_GLOBAL (global, module) {
        const IrComdat *comdat = global->comdat;
        if (!comdat || global->removed || printed[comdat->id])
            continue;
        printed[comdat->id] = true;
        PRINT(pr, "\n\n$");
        print_name(pr, comdat->name);
        PRINT(pr, " = comdat ");
        print_word(pr, WORD_COMDAT_KIND, comdat->kind);
    }
    free(printed);
}

static void print_global_item(Printer *pr, const Section *section, size_t index, Arena *scratch)
{
    (void)section;
    (void)scratch;
    const IrGlobal *global = ir_module_global_at(pr->module, index);
    const IrFunction *function = ir_as_function(&global->value);
    if (global->removed)
        return;
    bool opens_list = index == 0 || ir_module_global_at(pr->module, index - 1)->value.kind != global->value.kind;
    if (!print_source(pr, function || opens_list ? BYTES("\n\n") : BYTES("\n"), global->source))
        print_global(pr, global);
    if (function && function->retired)
        print_piece(pr, PIECE_BODY, function->retired);
}

static void print_attr_groups(Printer *pr, const IrModule *module)
{
    for (size_t i = 0; i < module->attr_groups.count; i++) {
        buffer_printf(&pr->text, "%sattributes #%u = {", i ? "\n" : "\n\n", module->attr_groups.items[i].number);
        print_attrs(pr, module->attr_groups.items[i].attrs, true);
        PRINT(pr, " }");
    }
}

static void print_named_metadata(Printer *pr, const IrModule *module)
{
    for (size_t i = 0; i < module->named_metadata.count; i++) {
        const IrNamedMetadata *named = module->named_metadata.items[i];
        buffer_text(&pr->text, i ? "\n" : "\n\n");
        print_md_name(pr, named->name);
        PRINT(pr, " = !{");
        for (size_t n = 0; n < named->nodes.count; n++) {
            print_comma(pr, n);
            print_node_reference(pr, named->nodes.items[n]);
        }
        print_char(pr, '}');
    }
}

static void print_node_item(Printer *pr, const Section *section, size_t index, Arena *scratch)
{
    const MdNode *node = section->nodes ? section->nodes[index] : &pr->module->nodes[index];
    if (print_source(pr, BYTES("\n"), node->source))
        return;
    print_char(pr, '!');
    print_number(pr, node->number);
    PRINT(pr, " = ");
    print_node_content(pr, md_peek(pr->module, node, scratch));
    arena_reset(scratch);
}

static void write_nodes(Emitter *emitter)
{
    Section section = {emitter, print_node_item, emitter->module->node_count, NODES_PER_TASK, .copies_nodes = true};
    ARRAY_EACH (function, &emitter->module->functions) {
        const RenderedBody *body = (*function)->retired;
        section.labels_changed |= body && body->relabelling_count;
    }
    write_section(section);
    section.copies_nodes = false;
    /* Printing new nodes may number more. */
    while (emitter->new_nodes.count) {
        section.nodes = emitter->new_nodes.items;
        section.count = emitter->new_nodes.count;
        emitter->new_nodes = (NodeList){0};
        write_section(section);
        free(section.nodes);
    }
}

static bool write_module(void *state, IrModule *module, Output *output, Error *err)
{
    (void)state;
    (void)err;
    Emitter emitter = emitter_open(module, output);
    Printer pr = printer_for(module);
    print_properties(&pr, module);
    print_structs(&pr, module);
    print_comdats(&pr, module);
    emit_printed(&emitter, &pr);

    size_t global_count =
        module->variables.count + module->aliases.count + module->ifuncs.count + module->functions.count;
    write_section((Section){&emitter, print_global_item, global_count, GLOBALS_PER_TASK});

    pr = printer_for(module);
    print_attr_groups(&pr, module);
    print_named_metadata(&pr, module);
    emit_printed(&emitter, &pr);
    if (module->node_count || emitter.new_nodes.count)
        output_write(output, BYTES("\n"));
    write_nodes(&emitter);
    output_write(output, BYTES("\n"));
    emitter_close(&emitter);
    return true;
}

static void *retire_body(void *state, IrFunction *function, Error *err)
{
    (void)state;
    (void)err;
    return print_body(function);
}

IrWriter text_writer(void)
{
    return (IrWriter){NULL, retire_body, write_module, .copies_text = true};
}
