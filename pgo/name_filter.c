#include "pgo/name_filter.h"

/* An MSVC name starts with "?", so it is no valid regular expression. */
static bool compile(Pattern *pattern, const char *text, Error *err)
{
    if (!text || text[0] != '?')
        return pattern_compile(pattern, text, err);
    *pattern = pattern_literal(text);
    return true;
}

bool name_filter_open(NameFilter *filter, const char *keep, const char *drop, Error *err)
{
    *filter = (NameFilter){0};
    return compile(&filter->keep, keep, err) && compile(&filter->drop, drop, err);
}

void name_filter_free(NameFilter *filter)
{
    pattern_free(&filter->keep);
    pattern_free(&filter->drop);
}

bool name_filter_keeps(const NameFilter *filter, Bytes name)
{
    return (!filter->keep.text || pattern_matches(&filter->keep, name)) && !pattern_matches(&filter->drop, name);
}
