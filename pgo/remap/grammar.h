/* The productions of the Itanium mangling grammar, shared by the files that parse names, types and expressions. */
#pragma once

#include "pgo/remap/mangling.h"

typedef struct {
    Bytes rest;
    bool failed; /* sticks, and empties `rest` */
    uint32_t depth;
    const IntMap *replacements;
    U64Array substitutions;
    U64Array *parts;       /* may be NULL */
    MangledKey qualifiers; /* of the last nested name: they belong to the function, so rules for the name still match */
    MangledKey base_name;  /* the last component of the name so far, without arguments and tags */
    bool in_conversion;    /* template arguments after a conversion operator's type are the operator's */
} Mangling;

typedef MangledKey Production(Mangling *m);

static inline char mangling_peek(const Mangling *m, size_t ahead)
{
    return ahead < m->rest.size ? m->rest.data[ahead] : '\0';
}

static inline bool mangling_sees(const Mangling *m, size_t ahead, const char *choices)
{
    return mangling_peek(m, ahead) && strchr(choices, mangling_peek(m, ahead));
}

static inline bool mangling_sees_digit(const Mangling *m, size_t ahead)
{
    return (unsigned char)(mangling_peek(m, ahead) - '0') < 10;
}

static inline bool mangling_accept(Mangling *m, const char *text)
{
    return bytes_consume(&m->rest, bytes_of(text));
}

MangledKey mangling_fail(Mangling *m);
void mangling_expect(Mangling *m, const char *text);

/* A subtree, after replacement. `kind` tells productions apart. */
MangledKey mangling_node(Mangling *m, char kind, MangledKey first, MangledKey second);
/* Records a subtree that later substitutions may refer to. */
MangledKey mangling_remember(Mangling *m, MangledKey key);

/* These take text as it is. */
MangledKey mangling_take(Mangling *m, size_t count);
MangledKey mangling_take_while(Mangling *m, const char *choices);
MangledKey mangling_number(Mangling *m); /* may be empty */

/* Runs a production that may recurse. */
MangledKey mangling_descend(Mangling *m, Production *production);
/* Items up to `terminator`, which is consumed. */
MangledKey mangling_list(Mangling *m, Production *item, const char *terminator);

MangledKey mangled_encoding(Mangling *m);
MangledKey mangled_name(Mangling *m);
MangledKey mangled_source_name(Mangling *m);
MangledKey mangled_operator_name(Mangling *m);
MangledKey mangled_substitution(Mangling *m);

MangledKey mangled_type(Mangling *m);
MangledKey mangled_decltype(Mangling *m);
MangledKey mangled_template_parameter(Mangling *m);
MangledKey mangled_template_argument(Mangling *m);
/* `name` with the template arguments that follow, if any do. */
MangledKey mangled_instantiation(Mangling *m, MangledKey name);
/* A template argument or parameter declaration, or the requires-clause that may end a list of them. */
MangledKey mangled_template_item(Mangling *m);

MangledKey mangled_expression(Mangling *m);
MangledKey mangled_literal(Mangling *m);
