/* Ninja simplifies the paths that it puts in $in and $out, and clang needs them as the index has them. So the commands
 * take their words from variables of their own. */
#include "lto/distributed/ninja.h"

#include "lto/distributed/work_folder.h"
#include "support/shell.h"
#include "support/sort.h"

#include <unistd.h>

#define FIRST_LINE "# Written by pgo-lto."
#define COPY_SUFFIX ".native"
#define OBJECTS_TARGET "thinlto-objects"

typedef struct {
    Buffer out;
    Arena scratch;
    BytesMap built; /* the outputs of all steps */
    const char *unspellable, *ambiguous;
} NinjaWriter;

/* Ninja has no escape for a line end, nor for a bar in a path; that comes from a variable. */
static void put_escaped(NinjaWriter *n, const char *text, bool is_path)
{
    for (const char *c = text; *c; c++) {
        if ((*c == '\n' || *c == '\r') && !n->unspellable)
            n->unspellable = text;
        if (*c == '|' && is_path) {
            BUFFER_LITERAL(&n->out, "${bar}");
            continue;
        }
        if (*c == '$' || (is_path && (*c == ' ' || *c == ':')))
            buffer_char(&n->out, '$');
        buffer_char(&n->out, *c);
    }
}

/* A spelling that Ninja leaves as it is. Ninja would take "link/../x" for "x", wherever the link leads. */
static const char *simplify_path(NinjaWriter *n, const char *path)
{
    Bytes rest = bytes_of(path), name = path_base_name(rest);
    char *simple = arena_alloc(&n->scratch, rest.size + 2), *end = simple;
    bool has_descended = false;
    if (*path == '/')
        *end++ = '/';
    for (rest.size -= name.size; rest.size;) {
        Bytes step = bytes_split(&rest, '/');
        bool ascends = bytes_equal(step, BYTES(".."));
        if (ascends && has_descended) {
            char *folder = realpath(arena_bytes(&n->scratch, bytes_between(path, name.data)).data, NULL);
            path = folder ? arena_printf(&n->scratch, "%s/%s", folder, name.data).data : path;
            free(folder);
            return path;
        }
        if (!step.size || bytes_equal(step, BYTES(".")))
            continue;
        has_descended |= !ascends;
        end = mempcpy(end, step.data, step.size + 1);
    }
    memcpy(end, name.data, name.size + 1);
    return simple;
}

static void put_input(NinjaWriter *n, const char *path)
{
    buffer_char(&n->out, ' ');
    put_escaped(n, simplify_path(n, path), true);
}

static void put_inputs(NinjaWriter *n, const StringArray *paths, size_t first)
{
    for (size_t i = first; i < paths->count; i++)
        put_input(n, paths->items[i]);
}

static void claim(NinjaWriter *n, const char *path)
{
    bool added;
    bytes_map_put(&n->scratch, &n->built, bytes_of(simplify_path(n, path)), &added);
    if (!added && !n->ambiguous)
        n->ambiguous = path;
}

static void put_output(NinjaWriter *n, const char *path)
{
    claim(n, path);
    put_input(n, path);
}

/* A line that sets a variable to words of a shell command. */
static void put_words(NinjaWriter *n, const char *name, const char *const *words, size_t count)
{
    buffer_printf(&n->out, "%s =", name);
    for (size_t i = 0; i < count; i++) {
        buffer_char(&n->out, ' ');
        put_escaped(n, shell_word(&n->scratch, bytes_of(words[i])), false);
    }
    buffer_char(&n->out, '\n');
}

/* When the import fails, clang ends with status 0 and leaves an empty file. */
static void put_back_end_rule(NinjaWriter *n, const BackEnds *back_ends)
{
    put_words(n, "compile", back_ends->command.items, back_ends->command.count);
    BUFFER_LITERAL(
        &n->out,
        "\nrule back_end\n"
        "  command = said=$$($compile $arguments 2>&1) && test -s $result && $\n"
        "      { test -z '$has_finish' || $compile $finish; }; failed=$$?; $\n"
        "      test -z \"$$said\" || printf '%s\\n' \"$$said\"; $\n"
        "      case $$said in *\"ProfileSummary'\"*) $\n"
        "        echo 'error: these objects were compiled with different profiles; use one for all';; esac; $\n"
        "      if test $$failed = 0; then ${copy}true; else rm -f -- $out; false; fi\n"
        "  description = Compiling $in\n\n");
}

static const char *copy_path(NinjaWriter *n, const BackEndJob *job)
{
    const LinkerFile *file = job->module->file;
    return file->archive ? NULL
                         : arena_printf(&n->scratch, "%s" COPY_SUFFIX, path_as_operand(file->path, &n->scratch)).data;
}

/* With `goes_by_hashes`, only the index counts: it holds the hash of each module that the back end reads. */
static void put_back_end(NinjaWriter *n, const BackEnds *back_ends, const BackEndJob *job, bool copies,
                         bool goes_by_hashes)
{
    const char *copy = copies ? copy_path(n, job) : NULL;
    BUFFER_LITERAL(&n->out, "build");
    ARRAY_EACH (output, &job->outputs)
        put_output(n, *output);
    if (copy)
        put_output(n, copy);
    BUFFER_LITERAL(&n->out, ": back_end");
    put_input(n, job->inputs.items[goes_by_hashes]);
    BUFFER_LITERAL(&n->out, " |");
    put_inputs(n, &job->inputs, goes_by_hashes ? job->inputs.count : 1);
    put_inputs(n, &back_ends->inputs, 0);
    buffer_char(&n->out, '\n');
    put_words(n, "  arguments", job->arguments.items, job->arguments.count);
    put_words(n, "  result", &job->result, 1);
    if (job->finish.count) {
        BUFFER_LITERAL(&n->out, "  has_finish = yes\n");
        put_words(n, "  finish", job->finish.items, job->finish.count);
    }
    if (copy) {
        put_words(n, "  copy", (const char *[]){"cp", job->outputs.items[0], copy}, 3);
        n->out.size--;
        BUFFER_LITERAL(&n->out, " &&$ \n");
    }
}

typedef struct {
    uint64_t size;
    const BackEndJob *job;
} SizedJob;

static bool is_larger(const SizedJob *a, const SizedJob *b)
{
    return a->size > b->size;
}

DEFINE_STABLE_SORT(sort_largest_first, SizedJob, is_larger)

/* Ninja starts steps in the order of the file, and a long one that starts last would leave the other cores idle. */
static void put_back_ends(NinjaWriter *n, const BackEnds *back_ends, bool is_whole_build)
{
    SizedJob *jobs = ARENA_ZEROED(&n->scratch, SizedJob, back_ends->count);
    bool all_have_hashes = true;
    for (size_t i = 0; i < back_ends->count; i++) {
        const LinkModule *module = (jobs[i].job = &back_ends->jobs[i])->module;
        ARRAY_EACH (definition, &module->summary.definitions)
            jobs[i].size += definition->live ? definition->inst_count : 0;
        all_have_hashes &= summary_has_hash(&module->summary);
    }
    sort_largest_first(jobs, back_ends->count);
    put_back_end_rule(n, back_ends);
    for (size_t i = 0; i < back_ends->count; i++)
        put_back_end(n, back_ends, jobs[i].job, is_whole_build, all_have_hashes && !is_whole_build);
}

static void put_thin_link(NinjaWriter *n, const char *path, const NinjaProgram *program, OutputSet *outputs)
{
    BUFFER_LITERAL(&n->out, "rule thin_link\n");
    put_words(n, "  command", program->command.items, program->command.count);
    BUFFER_LITERAL(&n->out, "  description = Thin link\n  generator = 1\n  restat = 1\n\nbuild");
    put_output(n, path);
    sort_bytes(outputs->paths.items, outputs->paths.count);
    ARRAY_EACH (written, &outputs->paths)
        put_output(n, written->data);
    BUFFER_LITERAL(&n->out, ": thin_link");
    ARRAY_EACH (file, &program->index->files.all)
        if ((*file)->path)
            put_input(n, (*file)->path);
    ARRAY_EACH (word, &program->command)
        if (**word == '@' && access(*word + 1, F_OK) == 0)
            put_input(n, *word + 1);
    BUFFER_LITERAL(&n->out, "\n\n");
}

static void put_final_link(NinjaWriter *n, const BackEnds *back_ends, const NinjaProgram *program)
{
    const char *output = path_as_operand(program->program, &n->scratch);
    const char *list = arena_printf(&n->scratch, "%s/link.rsp", work_folder_of(output, &n->scratch)).data;
    StringArray command = {0};
    const char *first[] = {back_ends->command.items[0], "--driver-mode=g++", "-o", output,
                           arena_printf(&n->scratch, "@%s", list).data};
    for (size_t i = 0; i < COUNT_OF(first); i++)
        ARRAY_PUSH(&n->scratch, &command, first[i]);
    ARRAY_EACH (word, &program->link_arguments)
        ARRAY_PUSH(&n->scratch, &command, *word);
    BUFFER_LITERAL(&n->out, "\nrule link\n");
    put_words(n, "  command", command.items, command.count);
    BUFFER_LITERAL(&n->out, "  description = Linking $out\n  rspfile = ");
    put_escaped(n, list, true);
    BUFFER_LITERAL(&n->out, "\n  rspfile_content = ");
    Buffer words = {0};
    response_file_write(&program->inputs.words, &words);
    put_escaped(n, arena_bytes(&n->scratch, buffer_view(&words)).data, false);
    buffer_free(&words);
    BUFFER_LITERAL(&n->out, "\n\nbuild");
    put_output(n, output);
    BUFFER_LITERAL(&n->out, ": link");
    put_inputs(n, &program->inputs.files, 0);
    ARRAY_EACH (file, &program->index->files.all)
        if ((*file)->path && (*file)->kind != FILE_MODULE)
            put_input(n, (*file)->path);
    BUFFER_LITERAL(&n->out, "\nbuild");
    put_output(n, OBJECTS_TARGET);
    BUFFER_LITERAL(&n->out, ": phony");
    for (size_t i = 0; i < back_ends->count; i++)
        put_input(n, back_ends->jobs[i].outputs.items[0]);
    BUFFER_LITERAL(&n->out, "\ndefault");
    put_input(n, program->links_by_default ? output : OBJECTS_TARGET);
    buffer_char(&n->out, '\n');
}

bool ninja_may_replace(const char *path, Error *err)
{
    Input input;
    if (!input_peek(&input, path))
        return true;
    bool is_ours = !input.contents.size || bytes_starts_with(input.contents, BYTES(FIRST_LINE));
    input_close(&input);
    return is_ours ||
           error_set(err, "%s: pgo-lto did not write this file, and does not replace it; give --ninja another name",
                     path);
}

bool ninja_save(const char *path, const BackEnds *back_ends, const NinjaProgram *program, OutputSet *outputs,
                Error *err)
{
    NinjaWriter n = {0};
    BUFFER_LITERAL(&n.out, FIRST_LINE " Run ninja from the folder in which pgo-lto ran.\nbar = |\n");
    if (program) {
        ARRAY_EACH (file, &program->index->files.all)
            if ((*file)->path && (*file)->kind == FILE_MODULE)
                claim(&n, (*file)->path);
        put_thin_link(&n, path, program, outputs);
    } else {
        BUFFER_LITERAL(&n.out, "builddir = ");
        put_escaped(
            &n, arena_printf(&n.scratch, "%.*s.", (int)(strlen(path) - path_base_name(bytes_of(path)).size), path).data,
            true);
        buffer_char(&n.out, '\n');
    }
    put_back_ends(&n, back_ends, program != NULL);
    if (program)
        put_final_link(&n, back_ends, program);
    bool ok = n.unspellable ? error_set(err, "%s: Ninja cannot spell the line break in '%s'", path, n.unspellable)
              : n.ambiguous ? error_set(err, "%s: two files of the build would be called '%s'", path, n.ambiguous)
                            : output_set_write(outputs, path, buffer_view(&n.out), err);
    buffer_free(&n.out);
    arena_free(&n.scratch);
    return ok;
}
