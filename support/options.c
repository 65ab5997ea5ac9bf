#include "support/options.h"

#include "support/spelling.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    Bytes name;
    const char *value;  /* NULL until one is found */
    char **next, **end; /* the words that follow */
} Word;

bool option_takes_value(const Option *option)
{
    return option->kind != OPTION_FLAG && option->kind != OPTION_SELECT && option->kind != OPTION_REFUSED;
}

static inline bool spells(const char *spelling, Bytes name)
{
    return spelling && spelling[0] == name.data[0] && strncmp(spelling, name.data, name.size) == 0 &&
           !spelling[name.size];
}

static bool parse_flag(const char *text, bool *out, Error *err)
{
    *out = !text || strcasecmp(text, "true") == 0 || strcmp(text, "1") == 0;
    return *out || strcasecmp(text, "false") == 0 || strcmp(text, "0") == 0 ||
           error_set(err, "'%s' is neither true nor false", text);
}

static bool parse_unsigned(const char *text, uint64_t largest, uint64_t *out, Error *err)
{
    Bytes digits = bytes_of(text);
    unsigned base = bytes_consume(&digits, BYTES("0x")) ? 16 : 10;
    return (bytes_parse_u64(digits, base, out) && *out <= largest) ||
           error_set(err, "'%s' is not a whole number from 0 to %ju", text, (uintmax_t)largest);
}

static bool parse_signed(const char *text, int32_t *out, Error *err)
{
    char *end;
    long long value = strtoll(text, &end, 10);
    *out = (int32_t)value;
    return (end != text && !*end && value == *out) || error_set(err, "'%s' is not a 32-bit whole number", text);
}

static bool parse_double(const char *text, double *out, Error *err)
{
    char *end;
    *out = strtod(text, &end);
    return (end != text && !*end && isfinite(*out)) || error_set(err, "'%s' is not a number", text);
}

static bool parse_choice(const char *text, const char *choices, int *out, Error *err)
{
    Bytes rest = bytes_of(choices);
    for (*out = 0; rest.size; ++*out)
        if (bytes_equal(bytes_split(&rest, '|'), bytes_of(text)))
            return true;
    return error_set(err, "'%s' is not one of %s", text, choices);
}

static bool store(const Option *option, char *target, const char *value, Arena *arena, Error *err)
{
    void *field = target + option->offset;
    uint64_t number = 0;
    if (option->given)
        *(bool *)(target + option->given - 1) = true;
    switch (option->kind) {
    case OPTION_FLAG:
        return parse_flag(value, field, err);
    case OPTION_U32:
        if (!parse_unsigned(value, UINT32_MAX, &number, err))
            return false;
        *(uint32_t *)field = (uint32_t)number;
        return true;
    case OPTION_I32:
        return parse_signed(value, field, err);
    case OPTION_U64:
        return parse_unsigned(value, UINT64_MAX, field, err);
    case OPTION_DOUBLE:
        return parse_double(value, field, err);
    case OPTION_STRING:
        *(const char **)field = value;
        return true;
    case OPTION_LIST:
        ARRAY_PUSH(arena, (StringArray *)field, value);
        return true;
    case OPTION_CHOICE:
        return parse_choice(value, option->choices, field, err);
    case OPTION_SELECT:
        *(int *)field = option->selects;
        return !value || error_set(err, "takes no value");
    case OPTION_REFUSED:
        break;
    }
    return error_set(err, "this flag of LLVM's is not implemented%s%s", option->help ? "; " : "",
                     option->help ? option->help : "");
}

static bool apply(const OptionGroup *groups, size_t group_count, Word *word, Arena *arena, bool *known, Error *err)
{
    for (size_t g = 0; g < group_count; g++) {
        for (const Option *option = groups[g].options; option->name; option++) {
            if (!spells(option->name, word->name) && !spells(option->alias, word->name))
                continue;
            *known = true;
            if (option_takes_value(option) && !word->value) {
                if (word->next == word->end)
                    return error_set(err, "needs a value");
                word->value = *word->next++;
            }
            if (!store(option, groups[g].target, word->value, arena, err))
                return false;
        }
    }
    return true;
}

const Option *options_find(const OptionGroup *groups, size_t group_count, const char *word)
{
    word += strspn(word, "-");
    Bytes name = bytes_between(word, strchrnul(word, '='));
    for (size_t g = 0; g < group_count; g++)
        for (const Option *option = groups[g].options; option->name; option++)
            if (spells(option->name, name) || spells(option->alias, name))
                return option;
    return NULL;
}

static bool fail_unknown(const OptionGroup *groups, size_t group_count, Bytes dashes, Bytes name, Error *err)
{
    Spelling spelling = {name};
    for (size_t g = 0; g < group_count; g++)
        for (const Option *option = groups[g].options; option->name; option++)
            if (option->kind != OPTION_REFUSED)
                spelling_offer(&spelling, option->name);
    if (spelling.nearest)
        return error_set(err, "unknown flag '%.*s%.*s'; did you mean '%.*s%s'?", BYTES_ARG(dashes), BYTES_ARG(name),
                         BYTES_ARG(dashes), spelling.nearest);
    return error_set(err, "unknown or unimplemented flag '%.*s%.*s'; --help lists the flags", BYTES_ARG(dashes),
                     BYTES_ARG(name));
}

bool options_parse(const OptionGroup *groups, size_t group_count, int argc, char **argv, Arena *arena,
                   StringArray *positional, Error *err)
{
    Word word = {.next = argv, .end = argv + argc};
    for (bool flags_ended = false; word.next < word.end;) {
        const char *text = *word.next++;
        if (flags_ended || text[0] != '-' || text[1] == '\0') {
            ARRAY_PUSH(arena, positional, text);
            continue;
        }
        flags_ended = strcmp(text, "--") == 0;
        if (flags_ended)
            continue;
        const char *name = text + (text[1] == '-' ? 2 : 1), *end = strchrnul(name, '=');
        word.name = bytes_between(name, end);
        word.value = *end ? end + 1 : NULL;
        bool known = false, ok = apply(groups, group_count, &word, arena, &known, err);
        if (!known && name[0] && name[1] >= '0' && name[1] <= '9') {
            word.name.size = 1;
            word.value = name + 1;
            ok = apply(groups, group_count, &word, arena, &known, err);
        }
        if (!known)
            return fail_unknown(groups, group_count, bytes_between(text, name), bytes_between(name, end), err);
        if (!ok)
            return error_prefix(err, "%.*s", (int)(end - text), text);
    }
    return true;
}

static const char *value_hint(const Option *option)
{
    if (option->kind == OPTION_CHOICE)
        return option->choices;
    return option->kind == OPTION_STRING || option->kind == OPTION_LIST ? "VALUE" : "N";
}

static void describe_default(const Option *option, const char *target, Buffer *out)
{
    const void *field = target + option->offset;
    if (option->kind == OPTION_FLAG && *(const bool *)field)
        BUFFER_LITERAL(out, " [on]");
    else if (option->kind == OPTION_U32 && *(const uint32_t *)field)
        buffer_printf(out, " [%u]", *(const uint32_t *)field);
    else if (option->kind == OPTION_I32 && *(const int32_t *)field)
        buffer_printf(out, " [%d]", *(const int32_t *)field);
    else if (option->kind == OPTION_U64 && *(const uint64_t *)field)
        buffer_printf(out, " [%ju]", (uintmax_t)(*(const uint64_t *)field));
    else if (option->kind == OPTION_DOUBLE && *(const double *)field != 0)
        buffer_printf(out, " [%g]", *(const double *)field);
}

static void describe(const Option *option, const char *target, Buffer *out)
{
    enum { HELP_COLUMN = 34 };
    size_t start = out->size;
    BUFFER_LITERAL(out, "  ");
    if (option->alias)
        buffer_printf(out, "%s%s, ", option->alias[1] ? "--" : "-", option->alias);
    buffer_printf(out, "%s%s", option->name[1] ? "--" : "-", option->name);
    if (option_takes_value(option))
        buffer_printf(out, "=%s", value_hint(option));
    size_t width = out->size - start;
    if (width + 2 > HELP_COLUMN) {
        buffer_char(out, '\n');
        width = 0;
    }
    buffer_repeat(out, ' ', HELP_COLUMN - width);
    buffer_text(out, option->help);
    describe_default(option, target, out);
    buffer_char(out, '\n');
}

void options_describe(const OptionGroup *groups, size_t group_count, Buffer *out)
{
    for (size_t g = 0; g < group_count; g++) {
        bool titled = false, repeated = false;
        for (size_t earlier = 0; earlier < g; earlier++)
            repeated |= groups[earlier].options == groups[g].options;
        for (const Option *option = groups[g].options; option->name && !repeated; option++) {
            if (option->kind == OPTION_REFUSED)
                continue;
            if (!titled)
                buffer_printf(out, "\n%s:\n", groups[g].title);
            titled = true;
            describe(option, groups[g].target, out);
        }
    }
}
