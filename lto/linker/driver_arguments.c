#include "lto/linker/driver_arguments.h"

#include <glob.h>
#include <sys/utsname.h>

/* These change neither the files of the link nor its symbols. */
static const char HARMLESS_STARTS[] = "-O -g -fuse-ld= -fPI -fpi -march= -mtune= -std= -flto";

typedef struct {
    StringArray words; /* for the linker */
    Arena *arena;
    bool is_static, is_shared;
} Translation;

static void add_words(Translation *t, Bytes list, char separator)
{
    while (list.size)
        ARRAY_PUSH(t->arena, &t->words, arena_bytes(t->arena, bytes_split(&list, separator)).data);
}

/* Takes the word at `*at`, and its value. */
static bool translate(Translation *t, const StringArray *words, size_t *at)
{
    Bytes word = bytes_of(words->items[*at]);
    t->is_static |= bytes_equal(word, BYTES("-static"));
    t->is_shared |= bytes_equal(word, BYTES("-shared"));
    if (bytes_in_list(word, "-Xlinker -l -L -u -z") && *at + 1 < words->count) {
        add_words(t, word.size == 2 ? word : (Bytes){0}, ' ');
        ARRAY_PUSH(t->arena, &t->words, words->items[++*at]);
    } else if (bytes_consume(&word, BYTES("-Wl,"))) {
        add_words(t, word, ',');
    } else if (bytes_in_list(word, "-rdynamic -pthread")) {
        ARRAY_PUSH(t->arena, &t->words, word.data[1] == 'r' ? "-E" : "-lpthread");
    } else if (word.data[0] != '-' || word.data[1] == 'l' || word.data[1] == 'L') {
        ARRAY_PUSH(t->arena, &t->words, word.data);
    } else {
        return bytes_starts_with_any(word, HARMLESS_STARTS) ||
               bytes_in_list(word, "-s -w -v -pie -no-pie -static -shared");
    }
    return true;
}

static void add_system_folders(LinkerArguments *arguments, Arena *arena)
{
    struct utsname system;
    uname(&system);
    glob_t found = {0};
    const char *newest = NULL;
    glob(arena_printf(arena, "/usr/lib/gcc/%s-*linux*/*/libgcc.a", system.machine).data, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        newest = !newest || strverscmp(found.gl_pathv[i], newest) > 0 ? found.gl_pathv[i] : newest;
    if (newest)
        ARRAY_PUSH(arena, &arguments->search_paths,
                   arena_bytes(arena, bytes_between(newest, strrchr(newest, '/'))).data);
    globfree(&found);
    ARRAY_PUSH(arena, &arguments->search_paths, arena_printf(arena, "/usr/lib/%s-linux-gnu", system.machine).data);
    ARRAY_PUSH(arena, &arguments->search_paths, "/usr/lib64");
    ARRAY_PUSH(arena, &arguments->search_paths, "/usr/lib");
}

bool driver_arguments_add(LinkerArguments *arguments, const StringArray *words, Arena *arena, Error *err)
{
    Translation t = {.arena = arena};
    ARRAY_PUSH(arena, &t.words, NULL); /* -static applies to all libraries, wherever it is */
    const char *unknown = NULL;
    for (size_t at = 0; at < words->count; at++)
        if (!translate(&t, words, &at) && !unknown)
            unknown = words->items[at];
    t.words.items[0] = t.is_static ? "-Bstatic" : "-Bdynamic";
    add_words(&t, t.is_shared ? BYTES("-shared") : BYTES("-l:crt1.o"), ' ');
    add_words(&t, t.is_static ? BYTES("-lstdc++ -lm -lgcc -lgcc_eh -lc") : BYTES("-lstdc++ -lm -lgcc_s -lgcc -lc"),
              ' ');
    size_t first = arguments->inputs.count;
    if (!linker_arguments_parse(arguments, &t.words, arena, err))
        return false;
    for (size_t i = first; i < arguments->inputs.count; i++)
        arguments->inputs.items[i].is_outside = true;
    add_system_folders(arguments, arena);
    /* Whether they are defined is for the user's linker to judge. */
    arguments->allows_undefined_versions = true;
    return !unknown || error_set(err, "the link argument %s is not understood", unknown);
}

bool driver_arguments_fit_target(Bytes triple)
{
    struct utsname system;
    uname(&system);
    return bytes_contains(triple, BYTES("-linux-gnu")) &&
           bytes_equal(bytes_split(&triple, '-'), bytes_of(system.machine));
}
