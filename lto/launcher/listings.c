#include "lto/launcher/listings.h"

#include "support/output.h"

bool listing_trace(const LinkerFiles *files, Error *err)
{
    Buffer text = {0};
    ARRAY_EACH (entry, &files->linked) {
        const LinkerFile *file = entry->file;
        if (file->archive)
            buffer_printf(&text, "%s(%.*s)\n", file->archive->name, BYTES_ARG(file->member.name));
        else
            buffer_printf(&text, "%s\n", file->name);
    }
    bool ok = output_write_file("-", buffer_view(&text), err);
    buffer_free(&text);
    return ok;
}

static void put_for_make(Buffer *out, const char *before, const char *path, const char *after)
{
    buffer_text(out, before);
    for (; *path; path++) {
        if (strchr("$ #", *path))
            buffer_char(out, *path == '$' ? '$' : '\\');
        buffer_char(out, *path);
    }
    buffer_text(out, after);
}

/* lld writes the target, a line for each prerequisite, and then an empty rule for each. */
bool listing_complete_dependencies(const LinkerFiles *files, const char *path, Error *err)
{
    Input listed;
    if (!input_peek(&listed, path))
        return true;
    size_t colon = bytes_find(listed.contents, BYTES(": \\\n"));
    Buffer text = {0};
    buffer_bytes(&text, bytes_first(listed.contents, colon + 1));
    ARRAY_EACH (file, &files->all)
        if ((*file)->path)
            put_for_make(&text, " \\\n ", (*file)->path, "");
    buffer_bytes(&text, bytes_after(listed.contents, colon + 1));
    ARRAY_EACH (file, &files->all)
        if ((*file)->path)
            put_for_make(&text, "\n", (*file)->path, ":\n");
    input_close(&listed);
    bool ok = colon == BYTES_NOT_FOUND || output_write_file(path, buffer_view(&text), err);
    buffer_free(&text);
    return ok;
}
