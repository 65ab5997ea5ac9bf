/* Variables, aliases, ifuncs and function headers. */
#include "ir/text/parser.h"

static Bytes parse_kept_string(Parser *p)
{
    return ir_module_keep(p->module, lex_expect_string(&p->lex));
}

static void parse_global_attachment(Parser *p, IrGlobal *global)
{
    MdAttachment attachment = parse_attachment(p);
    pthread_mutex_lock(&p->module->lock);
    md_attachment_add(&p->module->arena, &global->attachments, attachment.kind, attachment.name, attachment.node);
    pthread_mutex_unlock(&p->module->lock);
}

/* Returns whether a linkage was spelled out. */
static bool parse_linkage_and_visibility(Parser *p, IrGlobal *global)
{
    Lexer *lex = &p->lex;
    bool spelled = lex_meaning(lex, WORD_LINKAGE) >= 0;
    global->linkage = (uint8_t)lex_accept_word(lex, WORD_LINKAGE, LINKAGE_EXTERNAL);
    global->dso_local = !lex_accept_keyword(lex, KW_DSO_PREEMPTABLE) && lex_accept_keyword(lex, KW_DSO_LOCAL);
    global->visibility = (uint8_t)lex_accept_word(lex, WORD_VISIBILITY, VISIBILITY_DEFAULT);
    global->dll_storage = (uint8_t)lex_accept_word(lex, WORD_DLL_STORAGE, DLL_DEFAULT);
    return spelled;
}

static bool is_external(const IrGlobal *global)
{
    return global->linkage == LINKAGE_EXTERNAL || global->linkage == LINKAGE_EXTERN_WEAK;
}

static void parse_comdat_reference(Parser *p, IrGlobal *global)
{
    Lexer *lex = &p->lex;
    const char *start = lex->start;
    Bytes name = global->name;
    lex_next(lex);
    if (lex_accept(lex, '(')) {
        name = lex->text;
        if (!lex_accept(lex, TOKEN_COMDAT))
            lex_fail_expected(lex, "the name of a comdat");
        lex_expect(lex, ')');
    }
    global->comdat = bytes_map_get(&p->module->comdats_by_name, name);
    if (!global->comdat)
        PARSE_FAIL(p, start, "the comdat '$%.*s' is not defined", BYTES_ARG(name));
}

/* What may follow any global. False if none is here. */
static bool parse_placement(Parser *p, IrGlobal *global)
{
    Lexer *lex = &p->lex;
    if (lex_accept_keyword(lex, KW_SECTION))
        global->section = parse_kept_string(p);
    else if (lex_accept_keyword(lex, KW_PARTITION))
        global->partition = parse_kept_string(p);
    else if (lex_accept_keyword(lex, KW_ALIGN))
        global->alignment = parse_alignment(p);
    else if (lex_at_keyword(lex, KW_COMDAT))
        parse_comdat_reference(p, global);
    else
        return false;
    return true;
}

/* An alias has the address space of its target, which is stated by the type that follows or by the expression's own. */
static uint32_t peek_target_address_space(Parser *p)
{
    Lexer *lex = &p->lex;
    const char *start = lex->start;
    int opcode = lex_accept_word(lex, WORD_OPCODE, OP_NONE);
    if (opcode != OP_NONE) {
        while (lex_accept_word(lex, WORD_FLAG, -1) >= 0)
            continue;
        if (lex_accept_keyword(lex, KW_INRANGE) && lex->kind == '(')
            lex_skip_group(lex, &(bool){true});
        lex_expect(lex, '(');
    }
    if (opcode == OP_GEP) {
        parse_type(p);
        lex_expect(lex, ',');
    }
    while (ir_opcode_is_cast((IrOpcode)opcode) && lex->kind != TOKEN_END && !lex_accept_keyword(lex, KW_TO)) {
        if (lex->kind == '(')
            lex_skip_group(lex, &(bool){true});
        else
            lex_next(lex);
    }
    uint32_t space = parse_type(p)->address_space;
    lex_seek(lex, start);
    return space;
}

static void parse_variable_head(Parser *p, IrGlobal *global)
{
    Lexer *lex = &p->lex;
    lex_next(lex);
    lex_expect(lex, '=');
    bool is_declaration = parse_linkage_and_visibility(p, global) && is_external(global);
    if (lex_accept_keyword(lex, KW_THREAD_LOCAL)) {
        global->thread_local_mode = TLS_GENERAL_DYNAMIC;
        if (lex_accept(lex, '(')) {
            global->thread_local_mode = (uint8_t)lex_expect_word(lex, WORD_TLS, "a thread-local model");
            lex_expect(lex, ')');
        }
    }
    global->unnamed_addr = (uint8_t)lex_accept_word(lex, WORD_UNNAMED_ADDR, UNNAMED_ADDR_NONE);
    if (global->value.kind != VALUE_VARIABLE) {
        lex_expect_keyword(lex, global->value.kind == VALUE_ALIAS ? KW_ALIAS : KW_IFUNC);
        const IrType *type = parse_type(p);
        lex_expect(lex, ',');
        ir_global_set_type(global, type, peek_target_address_space(p));
    } else {
        uint32_t space = parse_address_space(p, 0);
        global->externally_initialized = lex_accept_keyword(lex, KW_EXTERNALLY_INITIALIZED);
        global->is_constant = lex_accept_keyword(lex, KW_CONSTANT);
        if (!global->is_constant && !lex_accept_keyword(lex, KW_GLOBAL))
            lex_fail_expected(lex, "'global' or 'constant'");
        ir_global_set_type(global, parse_value_type(p), space);
    }
    /* Until the rest is parsed, this only says that an initializer follows. */
    if (!is_declaration || global->value.kind != VALUE_VARIABLE)
        global->initializer = &global->value;
}

static void parse_variable_rest(Parser *p, IrGlobal *global)
{
    Lexer *lex = &p->lex;
    const char *start = lex->start;
    if (global->value.kind != VALUE_VARIABLE) {
        global->initializer = lex_meaning(lex, WORD_OPCODE) >= 0 ? parse_constant(p, NULL) : parse_typed_constant(p);
        if (global->initializer->type->kind != TYPE_POINTER)
            PARSE_FAIL(p, start, "the target must be a pointer");
    } else if (global->initializer) {
        global->initializer = parse_constant(p, global->value_type);
    }
    while (lex_accept(lex, ',')) {
        if (lex_meaning(lex, WORD_SANITIZER) >= 0)
            global->sanitizer_flags |= (uint8_t)(1 << lex_accept_word(lex, WORD_SANITIZER, 0));
        else if (lex_accept_keyword(lex, KW_CODE_MODEL))
            global->code_model = parse_kept_string(p);
        else if (!parse_placement(p, global))
            parse_global_attachment(p, global);
    }
    global->variable_attrs = parse_attrs(p, ATTRS_OF_FUNCTION);
}

typedef ARRAY(LocalName) LocalNames;

/* Leaves the types on `types`. Returns whether more arguments may follow. */
static bool parse_parameters(Parser *p, IrFunction *function, LocalNames *names)
{
    bool vararg = false;
    lex_expect(&p->lex, '(');
    PARSE_EACH_ITEM (p, ')') {
        if (vararg)
            lex_fail_punctuation(&p->lex, ')');
        if ((vararg = lex_accept(&p->lex, TOKEN_DOTS)))
            continue;
        ARRAY_PUSH(p->scratch, &p->types, parse_value_type(p));
        ARRAY_PUSH(p->scratch, &p->attr_sets, parse_attrs(p, ATTRS_OF_VALUE));
        ARRAY_PUSH(p->scratch, names, parse_local_name(p, TOKEN_LOCAL));
    }
    parse_take_parameter_attrs(p, 0, &function->attrs);
    return vararg;
}

static void name_arguments(Parser *p, IrFunction *function, const LocalNames *names)
{
    uint32_t next_number = 0;
    for (uint32_t i = 0; i < function->argument_count; i++) {
        LocalName name = names->items[i];
        IrArgument *argument = &function->arguments[i];
        argument->name = ir_module_keep(p->module, name.name);
        if (name.name.size)
            continue;
        argument->origin = name.number == IR_NO_NUMBER ? next_number : name.number;
        if (argument->origin < next_number)
            PARSE_FAIL(p, name.at, "the number of this argument must be at least %u", next_number);
        p->must_reprint |= argument->origin != next_number;
        next_number = argument->origin + 1;
    }
}

static void parse_function_head(Parser *p, IrFunction *function)
{
    Lexer *lex = &p->lex;
    IrGlobal *global = &function->global;
    const char *start = lex->start;
    lex_next(lex);
    while (!ir_has_body(function) && lex->kind == TOKEN_MD_NAME)
        parse_global_attachment(p, global);
    parse_linkage_and_visibility(p, global);
    if (ir_has_body(function) ? global->linkage == LINKAGE_EXTERN_WEAK : !is_external(global))
        PARSE_FAIL(p, start, "a %s cannot have this linkage", ir_has_body(function) ? "definition" : "declaration");
    function->convention = parse_convention(p);
    function->attrs.result = parse_attrs(p, ATTRS_OF_VALUE);
    const IrType *result = parse_type(p);
    if (result->kind == TYPE_FUNCTION || result->kind == TYPE_LABEL ||
        !(lex_accept(lex, TOKEN_GLOBAL) || lex_accept(lex, TOKEN_GLOBAL_NUMBER)))
        lex_fail_expected(lex, "a result type and the function's name");
    LocalNames names = {0};
    bool vararg = parse_parameters(p, function, &names);
    global->unnamed_addr = (uint8_t)lex_accept_word(lex, WORD_UNNAMED_ADDR, UNNAMED_ADDR_NONE);
    uint32_t space = parse_address_space(p, p->module->program_address_space);
    ir_global_set_type(global, ir_type_function(p->module, result, p->types.items, (uint32_t)p->types.count, vararg),
                       space);
    if (ir_has_body(function))
        name_arguments(p, function, &names);
}

static void parse_function_rest(Parser *p, IrFunction *function)
{
    Lexer *lex = &p->lex;
    function->attrs.function = parse_attrs(p, ATTRS_OF_FUNCTION);
    while (parse_placement(p, &function->global))
        function->attrs.function = attr_union(p->module, function->attrs.function, parse_attrs(p, ATTRS_OF_FUNCTION));
    if (lex_accept_keyword(lex, KW_PREFALIGN)) {
        lex_expect(lex, '(');
        function->preferred_alignment = parse_alignment(p);
        lex_expect(lex, ')');
    }
    if (lex_accept_keyword(lex, KW_GC))
        function->gc = parse_kept_string(p);
    if (lex_accept_keyword(lex, KW_PREFIX))
        function->prefix = parse_typed_constant(p);
    if (lex_accept_keyword(lex, KW_PROLOGUE))
        function->prologue = parse_typed_constant(p);
    if (lex_accept_keyword(lex, KW_PERSONALITY))
        function->personality = parse_typed_constant(p);
    while (ir_has_body(function) && lex->kind == TOKEN_MD_NAME)
        parse_global_attachment(p, &function->global);
}

void parse_global_head(Parser *p, IrGlobal *global)
{
    if (global->value.kind == VALUE_FUNCTION)
        parse_function_head(p, (IrFunction *)global);
    else
        parse_variable_head(p, global);
}

void parse_global_rest(Parser *p, IrGlobal *global)
{
    if (global->value.kind == VALUE_FUNCTION)
        parse_function_rest(p, (IrFunction *)global);
    else
        parse_variable_rest(p, global);
}
