#include "pgo/name_filter.h"

#include "support/buffer.h"

/* Such a name starts with "?", so it is no valid regular expression. */
static bool is_msvc_name(const char *text)
{
    return text[0] == '?';
}

static bool compile(NamePattern *pattern, const char *text, Error *err)
{
    if (!text || !*text)
        return true;
    pattern->is_literal = is_msvc_name(text) || !strpbrk(text, "()^$|*+?.[]\\{}");
    int status = pattern->is_literal ? 0 : regcomp(&pattern->compiled, text, REG_EXTENDED | REG_NOSUB);
    if (status == 0) {
        pattern->text = text;
        return true;
    }
    char cause[128];
    regerror(status, &pattern->compiled, cause, sizeof cause);
    return error_set(err, "'%s' is not a regular expression: %s", text, cause);
}

bool name_filter_open(NameFilter *filter, const char *keep, const char *drop, Error *err)
{
    *filter = (NameFilter){0};
    return compile(&filter->keep, keep, err) && compile(&filter->drop, drop, err);
}

static void free_pattern(NamePattern *pattern)
{
    if (pattern->text && !pattern->is_literal)
        regfree(&pattern->compiled);
    pattern->text = NULL;
}

void name_filter_free(NameFilter *filter)
{
    free_pattern(&filter->keep);
    free_pattern(&filter->drop);
}

static bool matches(const NamePattern *pattern, Bytes name)
{
    if (pattern->is_literal)
        return bytes_find(name, bytes_of(pattern->text)) != BYTES_NOT_FOUND;
    Buffer terminated = {0};
    buffer_bytes(&terminated, name);
    bool found = regexec(&pattern->compiled, buffer_c_string(&terminated), 0, NULL, 0) == 0;
    buffer_free(&terminated);
    return found;
}

bool name_filter_keeps(const NameFilter *filter, Bytes name)
{
    return (!filter->keep.text || matches(&filter->keep, name)) && !(filter->drop.text && matches(&filter->drop, name));
}
