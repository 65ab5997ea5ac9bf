#include "support/pattern.h"

#include "support/buffer.h"

Pattern pattern_literal(const char *text)
{
    return (Pattern){.text = text && *text ? text : NULL, .is_literal = true};
}

bool pattern_compile(Pattern *pattern, const char *text, Error *err)
{
    if (!text || !strpbrk(text, "()^$|*+?.[]\\{}")) {
        *pattern = pattern_literal(text);
        return true;
    }
    *pattern = (Pattern){0};
    int status = regcomp(&pattern->compiled, text, REG_EXTENDED | REG_NOSUB);
    if (status == 0) {
        pattern->text = text;
        return true;
    }
    char cause[128];
    regerror(status, &pattern->compiled, cause, sizeof cause);
    return error_set(err, "invalid regular expression '%s': %s", text, cause);
}

void pattern_free(Pattern *pattern)
{
    if (pattern->text && !pattern->is_literal)
        regfree(&pattern->compiled);
    pattern->text = NULL;
}

bool pattern_matches(const Pattern *pattern, Bytes text)
{
    if (!pattern->text)
        return false;
    if (pattern->is_literal)
        return bytes_contains(text, bytes_of(pattern->text));
    Buffer terminated = {0};
    buffer_bytes(&terminated, text);
    bool found = regexec(&pattern->compiled, buffer_c_string(&terminated), 0, NULL, 0) == 0;
    buffer_free(&terminated);
    return found;
}
