#include "lto/distributed/ninja.h"

#include "lto/distributed/index_file.h"
#include "lto/link/static_linker.h"
#include "support/shell.h"

#define OBJECT_SUFFIX ".native"

typedef struct {
    const LinkIndex *index;
    const NinjaOptions *options;
    Buffer *out;
    Arena scratch;
    const char *unspellable;
} NinjaWriter;

/* Ninja has no escape for a line end, nor for a bar in a path; that comes from a variable. */
static void put_escaped(NinjaWriter *n, const char *text, bool is_path)
{
    for (const char *c = text; *c; c++) {
        if ((*c == '\n' || *c == '\r') && !n->unspellable)
            n->unspellable = text;
        if (*c == '|' && is_path) {
            BUFFER_LITERAL(n->out, "${bar}");
            continue;
        }
        if (*c == '$' || (is_path && (*c == ' ' || *c == ':')))
            buffer_char(n->out, '$');
        buffer_char(n->out, *c);
    }
}

static void put_path(NinjaWriter *n, const char *path, const char *suffix)
{
    buffer_char(n->out, ' ');
    put_escaped(n, path, true);
    buffer_text(n->out, suffix);
}

static void put_module_paths(NinjaWriter *n, const char *suffix)
{
    for (uint32_t i = 0; i < n->index->module_count; i++)
        put_path(n, n->index->modules[i].summary.path.data, suffix);
}

/* One word of a shell command. */
static void put_word(NinjaWriter *n, const char *word)
{
    buffer_char(n->out, ' ');
    put_escaped(n, shell_word(&n->scratch, bytes_of(word)), false);
}

static void put_variable(NinjaWriter *n, const char *name, const char *first, const StringArray *rest)
{
    buffer_printf(n->out, "%s =", name);
    if (first)
        put_word(n, first);
    ARRAY_EACH (word, rest)
        put_word(n, *word);
    buffer_char(n->out, '\n');
}

static void put_rules(NinjaWriter *n)
{
    const NinjaOptions *options = n->options;
    const char *clang = arena_printf(&n->scratch, "clang-%u", n->index->release.number).data;
    const char *level = arena_printf(&n->scratch, "-O%u", options->level).data;
    BUFFER_LITERAL(n->out, "# Written by pgo-lto. Run ninja from the folder in which pgo-lto ran.\nbar = |\n");
    put_variable(n, "thin_link", NULL, &options->command);
    put_variable(n, "compiler", options->compiler ? options->compiler : clang, &(StringArray){0});
    put_variable(n, "compile_arguments", level, &options->compile_arguments);
    put_variable(n, "link_arguments", NULL, &options->link_arguments);
    BUFFER_LITERAL(n->out,
                   "\nrule thin_link\n"
                   "  command = $thin_link\n"
                   "  description = Thin link\n"
                   "  generator = 1\n"
                   "  restat = 1\n"
                   "\nrule back_end\n"
                   "  command = $compiler $compile_arguments -c -x ir $in -fthinlto-index=$in" INDEX_SUFFIX " -o $out\n"
                   "  description = Compiling $in\n"
                   "\nrule link\n"
                   "  command = $compiler --driver-mode=g++ @$out.rsp $link_arguments -o $out\n"
                   "  description = Linking $out\n"
                   "  rspfile = $out.rsp\n"
                   "  rspfile_content = $in\n\n");
}

static void put_thin_link(NinjaWriter *n, DistributedFiles files)
{
    BUFFER_LITERAL(n->out, "build");
    put_path(n, n->options->path, "");
    put_module_paths(n, INDEX_SUFFIX);
    if (files.imports)
        put_module_paths(n, IMPORTS_SUFFIX);
    BUFFER_LITERAL(n->out, ": thin_link");
    put_module_paths(n, "");
    ARRAY_EACH (word, &n->options->command)
        if (**word == '@')
            put_path(n, *word + 1, "");
    BUFFER_LITERAL(n->out, "\n\n");
}

static void put_back_end(NinjaWriter *n, const LinkModule *module)
{
    const char *path = module->summary.path.data;
    BUFFER_LITERAL(n->out, "build");
    put_path(n, path, OBJECT_SUFFIX ": back_end");
    put_path(n, path, " |");
    put_path(n, path, INDEX_SUFFIX);
    U32Array sources = index_import_sources(module, &n->scratch);
    ARRAY_EACH (source, &sources)
        put_path(n, n->index->modules[*source].summary.path.data, "");
    buffer_char(n->out, '\n');
}

/* Without a `main`, only the user's arguments can say what the final link makes. */
static void put_targets(NinjaWriter *n)
{
    BUFFER_LITERAL(n->out, "\nbuild thinlto-objects: phony");
    put_module_paths(n, OBJECT_SUFFIX);
    BUFFER_LITERAL(n->out, "\nbuild");
    put_path(n, n->options->program, ": link");
    put_module_paths(n, OBJECT_SUFFIX);
    BUFFER_LITERAL(n->out, "\ndefault");
    bool links = static_linker_makes_program(n->index) || n->options->link_arguments.count;
    put_path(n, links ? n->options->program : "thinlto-objects", "\n");
}

bool ninja_write(const LinkIndex *index, DistributedFiles files, const NinjaOptions *options, Buffer *out, Error *err)
{
    const ModuleSummary *unfit = distributed_unfit_module(index);
    if (unfit)
        return error_set(err, "%s: clang runs a back end only on bitcode with a summary; compile it with -flto=thin",
                         unfit->path.data);
    NinjaWriter n = {.index = index, .options = options, .out = out};
    put_rules(&n);
    put_thin_link(&n, files);
    for (uint32_t i = 0; i < index->module_count; i++)
        put_back_end(&n, &index->modules[i]);
    put_targets(&n);
    bool ok =
        !n.unspellable || error_set(err, "%s: Ninja cannot spell the line break in '%s'", options->path, n.unspellable);
    arena_free(&n.scratch);
    return ok;
}
