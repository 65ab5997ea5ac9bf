/* Encodings and names. A key is a function of the order of parsing, so no call has two parsing arguments. */
#include "pgo/remap/grammar.h"

MangledKey mangled_source_name(Mangling *m)
{
    size_t length = 0;
    for (; mangling_sees_digit(m, 0) && length <= m->rest.size; m->rest = bytes_after(m->rest, 1))
        length = length * 10 + (size_t)(mangling_peek(m, 0) - '0');
    if (!length)
        return mangling_fail(m);
    bool anonymous = bytes_starts_with(bytes_first(m->rest, length), BYTES("_GLOBAL__N"));
    MangledKey text = mangling_take(m, length);
    return mangling_node(m, 'n', anonymous ? 0 : text, 0);
}

static MangledKey with_abi_tags(Mangling *m, MangledKey name)
{
    while (mangling_accept(m, "B"))
        name = mangling_node(m, 'B', name, mangled_source_name(m));
    return name;
}

MangledKey mangled_substitution(Mangling *m)
{
    static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    mangling_expect(m, "S");
    if (mangling_accept(m, "t"))
        return mangling_node(m, 'n', hash_bytes(BYTES("std")), 0);
    if (mangling_sees(m, 0, "absiod")) {
        MangledKey plain = mangling_node(m, 'S', mangling_take(m, 1), 0);
        return mangling_peek(m, 0) == 'B' ? mangling_remember(m, with_abi_tags(m, plain)) : plain;
    }
    size_t index = 0;
    if (mangling_peek(m, 0) != '_') {
        for (; mangling_sees(m, 0, digits) && index < m->substitutions.count; m->rest = bytes_after(m->rest, 1))
            index = index * 36 + (size_t)(strchr(digits, mangling_peek(m, 0)) - digits);
        index++;
    }
    mangling_expect(m, "_");
    return index < m->substitutions.count ? m->substitutions.items[index] : mangling_fail(m);
}

MangledKey mangled_operator_name(Mangling *m)
{
    if (mangling_accept(m, "cv")) {
        bool outer = m->in_conversion;
        m->in_conversion = true;
        MangledKey type = mangled_type(m);
        m->in_conversion = outer;
        return mangling_node(m, 'c', type, 0);
    }
    if (!mangling_sees(m, 0, "acdegilmnopqrsv"))
        return mangling_fail(m);
    bool named = mangling_peek(m, 0) == 'v' || bytes_starts_with(m->rest, BYTES("li"));
    MangledKey code = mangling_take(m, 2);
    return mangling_node(m, 'o', code, named ? mangled_source_name(m) : 0);
}

static MangledKey unnamed_type(Mangling *m)
{
    bool is_lambda = mangling_peek(m, 1) == 'l';
    MangledKey key = mangling_sees(m, 1, "ltb") ? mangling_take(m, 2) : mangling_fail(m);
    if (is_lambda)
        key = hash_mix(key, mangling_list(m, mangled_template_item, "E"));
    MangledKey number = mangling_number(m);
    mangling_expect(m, "_");
    return mangling_node(m, 'U', key, number);
}

static MangledKey constructor_or_destructor(Mangling *m)
{
    bool inherited = mangling_peek(m, 1) == 'I';
    MangledKey variant = mangling_sees_digit(m, 1 + inherited) ? mangling_take(m, 2 + inherited) : mangling_fail(m);
    return mangling_node(m, 'C', variant, inherited ? mangled_name(m) : 0);
}

static MangledKey module_name(Mangling *m)
{
    MangledKey module = 0;
    while (mangling_accept(m, "W")) {
        char kind = mangling_accept(m, "P") ? 'p' : 'W';
        module = mangling_remember(m, mangling_node(m, kind, module, mangled_source_name(m)));
    }
    return module;
}

/* `scope` is 0 for a global name. */
static MangledKey unqualified_name(Mangling *m, MangledKey scope)
{
    MangledKey class_name = m->base_name, module = module_name(m), name;
    char kind = scope && mangling_accept(m, "F") ? 'f' : 'N';
    mangling_accept(m, "L");
    char first = mangling_peek(m, 0);
    if (mangling_sees_digit(m, 0))
        name = mangled_source_name(m);
    else if (mangling_peek(m, 0) == 'U')
        name = unnamed_type(m);
    else if (mangling_accept(m, "DC"))
        name = mangling_node(m, '[', mangling_list(m, mangled_source_name, "E"), 0);
    else if (mangling_sees(m, 0, "CD"))
        name = scope ? constructor_or_destructor(m) : mangling_fail(m);
    else
        name = mangled_operator_name(m);
    m->base_name = first == 'C' ? class_name : first == 'D' ? hash_mix(class_name, '~') : name;
    if (module)
        name = mangling_node(m, '@', module, name);
    name = with_abi_tags(m, name);
    return scope ? mangling_node(m, kind, scope, name) : name;
}

static MangledKey nested_name(Mangling *m)
{
    MangledKey qualifiers = mangling_take_while(m, "HrVKRO"), prefix = 0;
    while (!m->failed && !mangling_accept(m, "E")) {
        char first = mangling_peek(m, 0);
        if (first == 'S' && !prefix) {
            prefix = m->base_name = mangled_substitution(m);
            continue;
        }
        if (first == 'T' && !prefix)
            prefix = mangled_template_parameter(m);
        else if (first == 'D' && mangling_sees(m, 1, "tT") && !prefix)
            prefix = mangled_decltype(m);
        else if (first == 'I' && prefix)
            prefix = mangled_instantiation(m, prefix);
        else
            prefix = unqualified_name(m, prefix);
        mangling_accept(m, "M");
        if (mangling_peek(m, 0) != 'E')
            mangling_remember(m, prefix);
    }
    m->qualifiers = qualifiers;
    return prefix ? prefix : mangling_fail(m);
}

static MangledKey discriminator(Mangling *m)
{
    if (mangling_peek(m, 0) == '_' && mangling_sees_digit(m, 1))
        return mangling_take(m, 2);
    if (!mangling_sees_digit(m, 2) || !mangling_accept(m, "__"))
        return 0;
    MangledKey number = mangling_number(m);
    mangling_expect(m, "_");
    return number;
}

static MangledKey local_name(Mangling *m)
{
    MangledKey function = mangled_encoding(m);
    mangling_expect(m, "E");
    if (mangling_accept(m, "d")) {
        function = hash_mix(function, mangling_number(m));
        mangling_expect(m, "_");
    }
    MangledKey entity = mangling_accept(m, "s") ? 0 : mangled_name(m);
    return mangling_node(m, 'Z', function, hash_mix(entity, discriminator(m)));
}

static MangledKey any_name(Mangling *m)
{
    if (mangling_accept(m, "N"))
        return nested_name(m);
    if (mangling_accept(m, "Z"))
        return local_name(m);
    MangledKey name;
    if (mangling_peek(m, 0) == 'S' && mangling_peek(m, 1) != 't') {
        name = mangled_substitution(m);
        if (mangling_peek(m, 0) != 'I')
            return mangling_fail(m);
    } else {
        name = unqualified_name(m, mangling_peek(m, 0) == 'S' ? mangled_substitution(m) : 0);
        if (mangling_peek(m, 0) == 'I')
            mangling_remember(m, name);
    }
    name = mangled_instantiation(m, name);
    m->qualifiers = 0;
    return name;
}

MangledKey mangled_name(Mangling *m)
{
    return mangling_descend(m, any_name);
}

/* Offsets change with the layout of a class, so they are no part of a thunk's key. */
static void skip_call_offset(Mangling *m)
{
    int numbers = mangling_accept(m, "v") ? 2 : 1;
    if (numbers == 1)
        mangling_expect(m, "h");
    for (; numbers; numbers--) {
        mangling_number(m);
        mangling_expect(m, "_");
    }
}

static MangledKey special_name(Mangling *m)
{
    bool is_table = mangling_peek(m, 0) == 'T';
    char kind = mangling_peek(m, 1);
    if (is_table && mangling_sees(m, 1, "hvc")) {
        mangling_take(m, kind == 'c' ? 2 : 1);
        for (int offsets = kind == 'c' ? 2 : 1; offsets; offsets--)
            skip_call_offset(m);
        return mangling_node(m, 'h', (MangledKey)kind, mangled_encoding(m));
    }
    if (!is_table && kind == 'T') {
        MangledKey transaction = mangling_take(m, 3);
        return mangling_node(m, 'G', transaction, mangled_encoding(m));
    }
    MangledKey code = mangling_take(m, 2), subject;
    if (!is_table && kind == 'I')
        subject = module_name(m);
    else if (!is_table || kind == 'W' || kind == 'H')
        subject = mangled_name(m);
    else
        subject = kind == 'A' ? mangled_template_argument(m) : mangled_type(m);
    if (is_table && kind == 'C') {
        mangling_number(m);
        mangling_expect(m, "_");
        subject = hash_mix(hash_mix(subject, 'C'), mangled_type(m));
    } else if (!is_table && kind == 'R') {
        subject = hash_mix(subject, mangling_take(m, m->rest.size));
    }
    return mangling_node(m, 'G', code, subject);
}

static bool ends_encoding(const Mangling *m)
{
    return !m->rest.size || mangling_sees(m, 0, "E._");
}

static MangledKey any_encoding(Mangling *m)
{
    if (mangling_sees(m, 0, "GT"))
        return special_name(m);
    MangledKey name = mangled_name(m);
    if (ends_encoding(m))
        return name;
    MangledKey signature = m->qualifiers, base_name = m->base_name;
    if (mangling_accept(m, "Ua9enable_ifI"))
        signature = hash_mix(signature, mangling_list(m, mangled_template_argument, "E"));
    while (!ends_encoding(m))
        signature = hash_mix(hash_mix(signature, ','), mangled_template_item(m));
    m->base_name = base_name;
    return mangling_node(m, 'e', name, signature);
}

MangledKey mangled_encoding(Mangling *m)
{
    return mangling_descend(m, any_encoding);
}
