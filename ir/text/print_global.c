/* Variables, aliases, ifuncs and function headers. */
#include "ir/text/printer.h"

/* With a space before it; the first value of each of these classes is the default, and is left out. */
static void print_unless_default(Printer *pr, WordClass word_class, uint32_t value)
{
    if (value)
        print_flag_words(pr, word_class, 1U << value, " ", "");
}

static void print_linkage_and_visibility(Printer *pr, const IrGlobal *global)
{
    print_unless_default(pr, WORD_LINKAGE, global->linkage);
    if (global->dso_local && !ir_is_implicitly_dso_local(global))
        PRINT(pr, " dso_local");
    print_unless_default(pr, WORD_VISIBILITY, global->visibility);
    print_unless_default(pr, WORD_DLL_STORAGE, global->dll_storage);
}

static void print_string_property(Printer *pr, const char *separator, const char *keyword, Bytes text)
{
    if (text.size == 0)
        return;
    buffer_printf(&pr->text, "%s%s ", separator, keyword);
    print_quoted(pr, text);
}

static void print_placement(Printer *pr, const IrGlobal *global, const char *separator)
{
    print_string_property(pr, separator, "section", global->section);
    print_string_property(pr, separator, "partition", global->partition);
    print_string_property(pr, separator, "code_model", global->code_model);
    print_flag_words(pr, WORD_SANITIZER, global->sanitizer_flags, separator, "");
    if (global->comdat) {
        buffer_text(&pr->text, separator);
        PRINT(pr, "comdat");
        if (!bytes_equal(global->comdat->name, global->name)) {
            PRINT(pr, "($");
            print_name(pr, global->comdat->name);
            print_char(pr, ')');
        }
    }
    if (global->alignment) {
        buffer_text(&pr->text, separator);
        PRINT(pr, "align ");
        print_number(pr, ir_alignment_bytes(global->alignment));
    }
}

static void print_variable_value(Printer *pr, const IrGlobal *global)
{
    print_address_space(pr, global->value.type->address_space, 0);
    if (global->externally_initialized)
        PRINT(pr, " externally_initialized");
    buffer_text(&pr->text, global->is_constant ? " constant " : " global ");
    print_type(pr, global->value_type);
    if (global->initializer) {
        print_char(pr, ' ');
        print_value(pr, global->initializer);
    }
}

static void print_alias_target(Printer *pr, const IrGlobal *global)
{
    buffer_text(&pr->text, global->value.kind == VALUE_ALIAS ? " alias " : " ifunc ");
    print_type(pr, global->value_type);
    PRINT(pr, ", ");
    IrOpcode opcode = global->initializer->opcode;
    bool states_own_type =
        opcode == OP_BITCAST || opcode == OP_GEP || opcode == OP_ADDRSPACECAST || opcode == OP_INTTOPTR;
    (states_own_type ? print_value : print_typed_value)(pr, global->initializer);
}

static void print_variable(Printer *pr, const IrGlobal *global)
{
    print_value(pr, &global->value);
    PRINT(pr, " =");
    if (!global->initializer && global->linkage == LINKAGE_EXTERNAL)
        PRINT(pr, " external");
    print_linkage_and_visibility(pr, global);
    if (global->thread_local_mode != TLS_NONE)
        PRINT(pr, " thread_local");
    if (global->thread_local_mode > TLS_GENERAL_DYNAMIC)
        print_flag_words(pr, WORD_TLS, 1U << global->thread_local_mode, "(", ")");
    print_unless_default(pr, WORD_UNNAMED_ADDR, global->unnamed_addr);
    (global->value.kind == VALUE_VARIABLE ? print_variable_value : print_alias_target)(pr, global);
    print_placement(pr, global, ", ");
    print_attachments(pr, global->attachments, ", ");
    print_attr_group_reference(pr, global->variable_attrs);
}

static void print_parameters(Printer *pr, const IrFunction *function)
{
    print_char(pr, '(');
    for (uint32_t i = 0, number = 0; i < function->argument_count; i++) {
        const IrArgument *argument = &function->arguments[i];
        print_comma(pr, i);
        print_type(pr, argument->value.type);
        print_attrs(pr, attr_list_parameter(&function->attrs, i), false);
        if (!ir_has_body(function))
            continue;
        PRINT(pr, " %");
        if (argument->name.size)
            print_name(pr, argument->name);
        else
            print_number(pr, number++);
    }
    if (function->global.value_type->is_vararg) {
        print_comma(pr, function->argument_count);
        PRINT(pr, "...");
    }
    print_char(pr, ')');
}

static void print_constant_property(Printer *pr, const char *keyword, const IrValue *constant)
{
    if (constant) {
        buffer_text(&pr->text, keyword);
        print_typed_value(pr, constant);
    }
}

static void print_header(Printer *pr, const IrFunction *function)
{
    const IrGlobal *global = &function->global;
    buffer_text(&pr->text, ir_has_body(function) ? "define" : "declare");
    if (!ir_has_body(function))
        print_attachments(pr, global->attachments, " ");
    print_linkage_and_visibility(pr, global);
    print_convention(pr, function->convention);
    print_attrs(pr, function->attrs.result, false);
    print_char(pr, ' ');
    print_type(pr, global->value_type->element);
    print_char(pr, ' ');
    print_value(pr, &global->value);
    print_parameters(pr, function);
    print_unless_default(pr, WORD_UNNAMED_ADDR, global->unnamed_addr);
    print_address_space(pr, global->value.type->address_space, pr->module->program_address_space);
    print_attr_group_reference(pr, function->attrs.function);
    print_placement(pr, global, " ");
    if (function->preferred_alignment) {
        PRINT(pr, " prefalign(");
        print_number(pr, ir_alignment_bytes(function->preferred_alignment));
        print_char(pr, ')');
    }
    print_string_property(pr, " ", "gc", function->gc);
    print_constant_property(pr, " prefix ", function->prefix);
    print_constant_property(pr, " prologue ", function->prologue);
    print_constant_property(pr, " personality ", function->personality);
    if (ir_has_body(function))
        print_attachments(pr, global->attachments, " ");
}

void print_global(Printer *pr, const IrGlobal *global)
{
    if (global->value.kind == VALUE_FUNCTION)
        print_header(pr, (const IrFunction *)global);
    else
        print_variable(pr, global);
}
