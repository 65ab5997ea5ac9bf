/* Which functions a body uses, from a glance at its text. */
#include "ir/text/parser.h"

/* Whether what precedes a name on its line could make it part of a comment, a string or debug info. */
static bool may_be_no_use(const char *body, const char *name)
{
    const char *line = name;
    for (; line > body && line[-1] != '\n'; line--)
        if (strchr(";*\"#!", line[-1]))
            return true;
    return bytes_contains(bytes_between(line, name), BYTES("metadata"));
}

bool text_glance(void *state, const IrFunction *function, IrMentionVisitor *visit, void *context)
{
    const TextModule *text = state;
    const IrModule *module = text->module;
    const char *body = text->source.text.data + function->stored.at, *end = body + function->stored.size;
    for (const char *at = body; (at = memchr(at, '@', (size_t)(end - at)));) {
        at++;
        Bytes name = bytes_between(at, text_skip_name(&text->source, at));
        if (bytes_starts_with(name, BYTES("llvm.")))
            continue;
        /* A quoted or numbered name is not found this way. */
        const IrGlobal *global = ir_module_find_as_read(module, name);
        if (!global)
            return false;
        if (global->value.kind != VALUE_FUNCTION || !ir_linkage_is_local(global->linkage))
            continue;
        if (may_be_no_use(body, at))
            return false;
        visit(context, ir_as_function(&global->value));
    }
    return true;
}
