/* Types and template arguments. */
#include "pgo/remap/grammar.h"

MangledKey mangled_template_parameter(Mangling *m)
{
    MangledKey level = 0;
    mangling_expect(m, "T");
    if (mangling_accept(m, "L")) {
        level = mangling_number(m);
        mangling_expect(m, "_");
    }
    MangledKey index = mangling_number(m);
    mangling_expect(m, "_");
    return mangling_node(m, 'T', level, index);
}

MangledKey mangled_decltype(Mangling *m)
{
    mangling_take(m, 2);
    MangledKey operand = mangled_expression(m);
    mangling_expect(m, "E");
    return mangling_node(m, 'd', operand, 0);
}

static MangledKey parameter_declaration(Mangling *m)
{
    char kind = mangling_peek(m, 1);
    MangledKey code = mangling_take(m, 2), detail = 0;
    if (kind == 'k')
        detail = mangled_name(m);
    else if (kind == 'n')
        detail = mangled_type(m);
    else if (kind == 't')
        detail = mangling_list(m, mangled_template_item, "E");
    else if (kind == 'p')
        detail = mangling_descend(m, parameter_declaration);
    return mangling_node(m, 'y', code, detail);
}

MangledKey mangled_template_item(Mangling *m)
{
    if (mangling_accept(m, "Q"))
        return mangling_node(m, 'Q', mangled_expression(m), 0);
    if (mangling_peek(m, 0) == 'T' && mangling_sees(m, 1, "yptnk"))
        return parameter_declaration(m);
    return mangled_template_argument(m);
}

MangledKey mangled_template_argument(Mangling *m)
{
    if (mangling_accept(m, "J"))
        return mangling_node(m, 'J', mangling_list(m, mangled_template_item, "E"), 0);
    if (mangling_peek(m, 0) == 'L')
        return mangled_literal(m);
    if (!mangling_accept(m, "X"))
        return mangled_type(m);
    MangledKey value = mangled_expression(m);
    mangling_expect(m, "E");
    return value;
}

MangledKey mangled_instantiation(Mangling *m, MangledKey name)
{
    if (!mangling_accept(m, "I"))
        return name;
    bool outer = m->in_conversion;
    m->in_conversion = false;
    MangledKey base_name = m->base_name, arguments = mangling_list(m, mangled_template_item, "E");
    m->base_name = base_name;
    m->in_conversion = outer;
    return mangling_node(m, 'I', name, arguments);
}

static MangledKey parameter_or_reference_qualifier(Mangling *m)
{
    return mangling_sees(m, 0, "RO") && mangling_peek(m, 1) == 'E' ? mangling_take(m, 1) : mangled_type(m);
}

static MangledKey function_type(Mangling *m)
{
    MangledKey traits = mangling_take_while(m, "rVK");
    while (mangling_peek(m, 0) == 'D') {
        Production *operands = mangling_peek(m, 1) == 'O' ? mangled_expression : mangled_type;
        bool has_operands = mangling_sees(m, 1, "Ow");
        traits = hash_mix(traits, mangling_take(m, 2));
        if (has_operands)
            traits = hash_mix(traits, mangling_list(m, operands, "E"));
    }
    mangling_expect(m, "F");
    mangling_accept(m, "Y");
    return mangling_node(m, 'F', traits, mangling_list(m, parameter_or_reference_qualifier, "E"));
}

static bool sees_function_type(const Mangling *m)
{
    size_t at = 0;
    while (at < 3 && mangling_sees(m, at, "rVK"))
        at++;
    return mangling_peek(m, at) == 'F' || (mangling_peek(m, at) == 'D' && mangling_sees(m, at + 1, "oOwx"));
}

/* All the qualifiers of a type make one substitution. */
static MangledKey qualified_type(Mangling *m)
{
    if (mangling_accept(m, "U")) {
        MangledKey qualifier = mangled_instantiation(m, mangled_source_name(m));
        return mangling_node(m, 'q', qualifier, mangling_descend(m, qualified_type));
    }
    MangledKey qualifiers = mangling_take_while(m, "rVK"), type = mangled_type(m);
    return qualifiers ? mangling_node(m, 'q', qualifiers, type) : type;
}

/* A number, an expression or nothing, and "_". */
static MangledKey extent(Mangling *m)
{
    MangledKey size = mangling_sees(m, 0, "_0123456789") ? mangling_number(m) : mangled_expression(m);
    mangling_expect(m, "_");
    return size;
}

/* The types that start with D and can be substituted. */
static MangledKey extended_type(Mangling *m)
{
    char kind = mangling_peek(m, 1);
    if (kind == 't' || kind == 'T')
        return mangled_decltype(m);
    MangledKey code = mangling_take(m, 2);
    if (kind == 'B' || kind == 'U' || kind == 'v')
        code = hash_mix(code, extent(m));
    if (kind == 'B' || kind == 'U' || (kind == 'v' && mangling_accept(m, "p")))
        return mangling_node(m, 'D', code, 0);
    if (kind == 'k' || kind == 'K')
        return mangling_node(m, 'D', code, mangled_name(m));
    return kind == 'p' || kind == 'v' ? mangling_node(m, 'D', code, mangled_type(m)) : mangling_fail(m);
}

static MangledKey parameter_type(Mangling *m)
{
    if (mangling_sees(m, 1, "sue")) {
        MangledKey keyword = mangling_take(m, 2);
        return mangling_node(m, 'k', keyword, mangled_name(m));
    }
    MangledKey parameter = mangled_template_parameter(m);
    if (m->in_conversion || mangling_peek(m, 0) != 'I')
        return parameter;
    return mangled_instantiation(m, mangling_remember(m, parameter));
}

static MangledKey compound_type(Mangling *m)
{
    if (sees_function_type(m))
        return function_type(m);
    char first = mangling_peek(m, 0);
    if (mangling_sees(m, 0, "rVK") || (first == 'U' && mangling_sees_digit(m, 1)))
        return qualified_type(m);
    if (mangling_sees(m, 0, "PROCGAM")) {
        MangledKey shape = mangling_take(m, 1);
        if (first == 'A' || first == 'M')
            shape = hash_mix(shape, first == 'A' ? extent(m) : mangled_type(m));
        return mangling_node(m, 'P', shape, mangled_type(m));
    }
    if (mangling_accept(m, "u"))
        return mangled_instantiation(m, mangled_source_name(m));
    if (first == 'D')
        return extended_type(m);
    return first == 'T' ? parameter_type(m) : mangled_name(m);
}

static size_t builtin_type_length(const Mangling *m)
{
    if (mangling_sees(m, 0, "vwbcahstijlmxynofdegz"))
        return 1;
    if (mangling_peek(m, 0) != 'D')
        return 0;
    if (mangling_peek(m, 1) != 'F')
        return mangling_sees(m, 1, "defhisuacn") ? 2 : 0;
    size_t length = 2;
    while (mangling_sees_digit(m, length))
        length++;
    return length + 1;
}

static MangledKey any_type(Mangling *m)
{
    size_t builtin = builtin_type_length(m);
    if (builtin)
        return mangling_node(m, 'b', mangling_take(m, builtin), 0);
    if (mangling_peek(m, 0) != 'S' || mangling_peek(m, 1) == 't')
        return mangling_remember(m, compound_type(m));
    MangledKey known = mangled_substitution(m);
    return mangling_peek(m, 0) == 'I' ? mangling_remember(m, mangled_instantiation(m, known)) : known;
}

MangledKey mangled_type(Mangling *m)
{
    return mangling_descend(m, any_type);
}
