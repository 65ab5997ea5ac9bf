#include "passes/sample/base_name.h"

#include "support/memory.h"

#include <libiberty/demangle.h>

/* The demangler's stack grows with the symbol. */
enum { SYMBOL_LIMIT = 4096 };

static struct demangle_component *innermost_name(struct demangle_component *name)
{
    for (;;) {
        switch (name->type) {
        case DEMANGLE_COMPONENT_QUAL_NAME:
        case DEMANGLE_COMPONENT_LOCAL_NAME:
            name = name->u.s_binary.right;
            break;
        case DEMANGLE_COMPONENT_TYPED_NAME:
        case DEMANGLE_COMPONENT_TEMPLATE:
        case DEMANGLE_COMPONENT_TAGGED_NAME:
        case DEMANGLE_COMPONENT_CONST_THIS:
        case DEMANGLE_COMPONENT_VOLATILE_THIS:
        case DEMANGLE_COMPONENT_RESTRICT_THIS:
        case DEMANGLE_COMPONENT_REFERENCE_THIS:
        case DEMANGLE_COMPONENT_RVALUE_REFERENCE_THIS:
            name = name->u.s_binary.left;
            break;
        default:
            return name;
        }
    }
}

/* On the heap, or NULL. */
static char *base_name(Bytes symbol)
{
    if (!bytes_starts_with(symbol, BYTES("_Z")) || symbol.size > SYMBOL_LIMIT)
        return NULL;
    char *mangled = checked_asprintf("%.*s", BYTES_ARG(symbol)), *text = NULL;
    void *memory = NULL;
    size_t capacity;
    struct demangle_component *tree = cplus_demangle_v3_components(mangled, DMGL_PARAMS | DMGL_ANSI, &memory);
    if (tree && tree->type == DEMANGLE_COMPONENT_TYPED_NAME)
        text = cplus_demangle_print(DMGL_PARAMS | DMGL_ANSI, innermost_name(tree), 0, &capacity);
    free(memory);
    free(mangled);
    return text;
}

bool same_base_name(Bytes a, Bytes b)
{
    char *first = base_name(a), *second = first ? base_name(b) : NULL;
    bool same = second && strcmp(first, second) == 0;
    free(first);
    free(second);
    return same;
}
