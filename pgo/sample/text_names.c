/* The text format has no quoting, so some names would read back as something else. What can go wrong depends on where
 * a name stands; read_text.c has the rules. */
#include "pgo/sample/writers.h"

#include "pgo/sample/readers.h"
#include "support/lines.h"
#include "support/memory.h"

typedef enum { ROLE_FUNCTION, ROLE_FRAME, ROLE_LAST_FRAME, ROLE_INLINEE, ROLE_TARGET } Role;

/* Whether a colon and a location or count come before the end of `name`, or with `before_blank`, before a blank. */
static bool has_number_after_colon(Bytes name, const char *digits, bool before_blank)
{
    for (bytes_split(&name, ':'); name.size; bytes_split(&name, ':')) {
        size_t length = 0;
        while (length < name.size && strchr(digits, name.data[length]))
            length++;
        if (length && (length == name.size ? !before_blank : before_blank && strchr(" \t", name.data[length])))
            return true;
    }
    return false;
}

/* As an earlier conversion to text left it. */
static bool is_spelt_hash(Bytes name)
{
    uint64_t hash;
    return name.size >= SAMPLE_FEWEST_HASH_DIGITS && bytes_parse_u64(name, 10, &hash);
}

static bool fits(Bytes name, Role role)
{
    if (!name.size || memchr(name.data, '\n', name.size) || memchr(name.data, 0, name.size))
        return false;
    char first = name.data[0];
    if (role == ROLE_FRAME || role == ROLE_LAST_FRAME)
        return !bytes_contains(name, BYTES(" @ ")) && !bytes_starts_with(name, BYTES("@ ")) &&
               (role == ROLE_FRAME || !has_number_after_colon(name, "-.0123456789", false));
    if (first == ' ' || first == '\t')
        return false;
    if (role == ROLE_TARGET)
        return first != ':' && !has_number_after_colon(name, "0123456789", true);
    if (role == ROLE_INLINEE)
        return sample_text_is_inlinee(name) || is_spelt_hash(name);
    return first != '#' && first != '[' && !text_is_utf16(name) && !bytes_starts_with(name, BYTES("\xef\xbb\xbf")) &&
           !bytes_starts_with(name, BYTES(":ir"));
}

/* `checked` has a bit for each role of each name. */
static bool check_name(const SampleName *name, Role role, uint8_t *checked, Error *err)
{
    if (checked[name->id] >> role & 1)
        return true;
    checked[name->id] |= 1U << role;
    return sample_name_is_hashed(name) || fits(name->text, role) ||
           error_set(err, "the text format cannot hold the name '%.*s'; use --extbinary",
                     BYTES_ARG(bytes_first(name->text, 1024)));
}

static bool check_targets(const SampleRecords *records, uint8_t *checked, Error *err)
{
    ARRAY_EACH (record, records)
        for (uint32_t i = 0; i < record->target_count; i++)
            if (!check_name(record->targets[i].name, ROLE_TARGET, checked, err))
                return false;
    return true;
}

static bool check_body(const FunctionSamples *samples, uint8_t *checked, Error *err)
{
    ARRAY_EACH (inlinee, &samples->inlinees)
        if (!check_name(inlinee->callee->name, ROLE_INLINEE, checked, err) ||
            !check_body(inlinee->callee, checked, err))
            return false;
    return check_targets(&samples->body, checked, err) && check_targets(&samples->vtables, checked, err);
}

static bool check_function(const FunctionSamples *samples, uint8_t *checked, Error *err)
{
    for (uint32_t i = 0; i + 1 < samples->frame_count; i++)
        if (!check_name(samples->frames[i].name, ROLE_FRAME, checked, err))
            return false;
    return check_name(samples->name, samples->frame_count ? ROLE_LAST_FRAME : ROLE_FUNCTION, checked, err) &&
           check_body(samples, checked, err);
}

bool sample_text_check_names(const SampleProfile *profile, Error *err)
{
    uint8_t *checked = checked_calloc(profile->names->count, 1);
    bool ok = true;
    ARRAY_EACH (function, &profile->functions)
        ok = ok && check_function(*function, checked, err);
    free(checked);
    return ok;
}
