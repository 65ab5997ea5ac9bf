/* Expressions, which appear in template arguments, decltype and constraints. */
#include "pgo/remap/grammar.h"

/* Operands: e expression, t type, s source name, o operator, n number; E expressions, T template arguments and
 * R requirements up to an "E"; _ expressions, P types up to a "_"; i an initializer; c a cast's values. */
static const struct {
    const char *codes, *operands;
} operators[] = {
    {"aN aS aa an cm dV ds dt dv eO eo eq ge gt ix lS le ls lt mI mL mi ml ne oR oo or pL pl pm pt rM rS rm rs ss dx",
     "ee"},
    {"ad aw az co da de dl ng nt nx ps sZ sp sz te tw pp mm", "e"},
    {"at st ti", "t"},
    {"cc dc rc sc", "te"},
    {"qu dX", "eee"},
    {"cl cp il", "E"},
    {"tl", "tE"},
    {"di", "se"},
    {"fl fr", "oe"},
    {"fL fR", "oee"},
    {"mc so", "ten"},
    {"sP", "T"},
    {"tr", ""},
    {"nw na", "_ti"},
    {"cv", "tc"},
    {"rq", "R"},
    {"rQ", "PR"},
};

MangledKey mangled_literal(Mangling *m)
{
    mangling_expect(m, "L");
    bool is_entity = mangling_accept(m, "_Z") || mangling_accept(m, "Z");
    MangledKey key = is_entity ? mangled_encoding(m) : mangled_type(m);
    /* The type is an operand of its own, so a rule for it reaches the literal. */
    if (!is_entity)
        key = mangling_node(m, 'L', key, mangling_take_while(m, "n0123456789abcdef_"));
    mangling_expect(m, "E");
    return key;
}

static MangledKey function_parameter(Mangling *m)
{
    if (mangling_accept(m, "fpT"))
        return mangling_node(m, 'a', 0, 0);
    MangledKey position = mangling_take_while(m, "fpLrVK0123456789");
    mangling_expect(m, "_");
    return mangling_node(m, 'a', position, 0);
}

static MangledKey simple_id(Mangling *m)
{
    return mangled_instantiation(m, mangled_source_name(m));
}

static MangledKey unresolved_type(Mangling *m)
{
    if (mangling_peek(m, 0) == 'T')
        return mangling_remember(m, mangled_template_parameter(m));
    return mangling_peek(m, 0) == 'D' ? mangling_remember(m, mangled_decltype(m)) : mangled_substitution(m);
}

static MangledKey unresolved_name(Mangling *m)
{
    MangledKey scope = 0, name;
    if (mangling_accept(m, "sr")) {
        bool has_levels = mangling_accept(m, "N") || mangling_sees_digit(m, 0);
        if (!mangling_sees_digit(m, 0))
            scope = mangled_instantiation(m, unresolved_type(m));
        if (has_levels)
            scope = hash_mix(scope, mangling_list(m, simple_id, "E"));
    }
    if (mangling_sees_digit(m, 0)) {
        name = simple_id(m);
    } else if (mangling_accept(m, "dn")) {
        name = mangling_node(m, '~', mangling_sees_digit(m, 0) ? simple_id(m) : unresolved_type(m), 0);
    } else {
        mangling_accept(m, "on");
        name = mangled_instantiation(m, mangled_operator_name(m));
    }
    return scope ? mangling_node(m, ':', scope, name) : name;
}

static MangledKey requirement(Mangling *m)
{
    if (mangling_accept(m, "T"))
        return mangled_type(m);
    MangledKey key = mangling_sees(m, 0, "XQ") ? mangling_take(m, 1) : mangling_fail(m);
    key = hash_mix(key, mangled_expression(m));
    key = hash_mix(key, mangling_accept(m, "N"));
    return mangling_accept(m, "R") ? hash_mix(key, mangled_name(m)) : key;
}

static MangledKey operand(Mangling *m, char kind)
{
    switch (kind) {
    case 't':
        return mangled_type(m);
    case 's':
        return mangled_source_name(m);
    case 'o':
        return mangling_take(m, 2);
    case 'n': {
        MangledKey offsets = mangling_take_while(m, "n0123456789_p");
        mangling_expect(m, "E");
        return offsets;
    }
    case 'E':
        return mangling_list(m, mangled_expression, "E");
    case 'T':
        return mangling_list(m, mangled_template_argument, "E");
    case 'R':
        return mangling_list(m, requirement, "E");
    case '_':
        return mangling_list(m, mangled_expression, "_");
    case 'P':
        return mangling_list(m, mangled_type, "_");
    case 'i':
        mangling_accept(m, "pi");
        return mangling_list(m, mangled_expression, "E");
    case 'c':
        return mangling_accept(m, "_") ? mangling_list(m, mangled_expression, "E") : mangled_expression(m);
    default:
        return mangled_expression(m);
    }
}

static const char *operands_of_next(const Mangling *m)
{
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        for (const char *code = operators[i].codes; code; code = code[2] ? code + 3 : NULL)
            if (bytes_starts_with(m->rest, bytes_make(code, 2)))
                return operators[i].operands;
    return NULL;
}

static MangledKey any_expression(Mangling *m)
{
    char first = mangling_peek(m, 0), second = mangling_peek(m, 1);
    if (first == 'L')
        return mangled_literal(m);
    if (first == 'T')
        return mangled_template_parameter(m);
    if (first == 'f' && (second == 'p' || (second == 'L' && mangling_sees_digit(m, 2))))
        return function_parameter(m);
    if (mangling_accept(m, "gs"))
        return mangling_node(m, 'g', mangled_expression(m), 0);
    if (mangling_accept(m, "u")) {
        MangledKey name = mangled_source_name(m);
        return mangling_node(m, 'u', name, operand(m, 'T'));
    }
    const char *operands = operands_of_next(m);
    if (!operands)
        return unresolved_name(m);
    bool is_prefix_step = bytes_starts_with(m->rest, BYTES("pp_")) || bytes_starts_with(m->rest, BYTES("mm_"));
    MangledKey code = mangling_take(m, 2 + is_prefix_step), values = 0;
    for (; *operands; operands++)
        values = hash_mix(hash_mix(values, ','), operand(m, *operands));
    return mangling_node(m, 'x', code, values);
}

MangledKey mangled_expression(Mangling *m)
{
    return mangling_descend(m, any_expression);
}
