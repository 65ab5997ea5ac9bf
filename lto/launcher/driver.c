#include "lto/launcher/driver.h"

#include "lto/linker/files.h"
#include "support/driver_jobs.h"
#include "support/process.h"

#include <unistd.h>

static bool is_lld(const char *program)
{
    return bytes_starts_with(path_base_name(bytes_of(program)), BYTES("ld.lld"));
}

/* As Make's CC we see every compile, and asking would add a start of the driver to each. */
static bool stops_before_link(const char *const *words)
{
    for (; *words; words++) {
        if (bytes_in_list(bytes_of(*words), "-c -S -E -M -MM -fsyntax-only -###"))
            return true;
        words += bytes_starts_with(bytes_of(*words), BYTES("-X")) && words[1];
    }
    return false;
}

/* A note of ours would make a configuration test fail that wants silence. */
static bool is_probe(const char *const *words)
{
    for (words++; *words; words++)
        if (**words != '-' && driver_file_is_probe(bytes_of(*words)))
            return true;
    return false;
}

/* The back ends do without whatever launcher or script stands before clang, as its arguments are unknown. */
static const char *find_compiler(const char *first_word, const DriverPlan *plan, Arena *arena)
{
    if (bytes_contains(path_base_name(bytes_of(first_word)), BYTES("clang")))
        return first_word;
    const char *installed = arena_printf(arena, "%.*s/clang-%u", BYTES_ARG(plan->installed_in), plan->release).data;
    if (access(installed, X_OK) == 0)
        return installed;
    installed = arena_printf(arena, "%.*s/clang", BYTES_ARG(plan->installed_in)).data;
    return access(installed, X_OK) == 0 ? installed : first_word;
}

static void read_remark(DriverPlan *plan, Bytes line, Buffer *warnings)
{
    size_t at = bytes_find(line, BYTES("clang version "));
    if (at != BYTES_NOT_FOUND && !plan->version.size) {
        Bytes number = bytes_after(line, at + strlen("clang version "));
        uint64_t release;
        plan->version = line;
        plan->release = bytes_parse_u64(bytes_split(&number, '.'), 10, &release) ? (uint32_t)release : 0;
    } else if (bytes_consume(&line, BYTES("InstalledDir: "))) {
        plan->installed_in = bytes_split(&line, '\n');
    } else if (bytes_contains(line, BYTES("warning: "))) {
        buffer_bytes(warnings, line);
    }
}

/* Before release 18, the driver ends with status 0 after an error. */
static bool read_answer(DriverPlan *plan, Bytes answer, Arena *arena)
{
    Buffer warnings = {0};
    bool has_errors = false;
    while (answer.size) {
        const char *start = answer.data;
        StringArray job = driver_take_job(&answer, arena);
        Bytes line = bytes_between(start, answer.data);
        if (!job.count) {
            read_remark(plan, line, &warnings);
            has_errors |= bytes_contains(line, BYTES("error: "));
            continue;
        }
        if (plan->link.count) {
            ARRAY_PUSH(arena, &plan->link, NULL);
            ARRAY_PUSH(arena, &plan->compiles, plan->link);
        }
        plan->link = job;
    }
    plan->warnings = arena_bytes(arena, buffer_view(&warnings));
    buffer_free(&warnings);
    return !has_errors;
}

void driver_ask(const char *const *words, Arena *arena, DriverPlan *plan)
{
    *plan = (DriverPlan){0};
    StringArray question = {0};
    for (const char *const *word = words; *word; word++)
        ARRAY_PUSH(arena, &question, *word);
    if (is_lld(words[0])) {
        plan->link = question;
        return;
    }
    if (stops_before_link(words) || is_probe(words))
        return;
    ARRAY_PUSH(arena, &question, "-###");
    ARRAY_PUSH(arena, &question, NULL);
    Buffer output = {0}, answer = {0};
    int status;
    Error ignored; /* the command itself will fail in the same way */
    if (!process_run(&(Process){question.items, &output, &answer}, &status, &ignored) || status != 0 ||
        !read_answer(plan, arena_bytes(arena, buffer_view(&answer)), arena))
        plan->link.count = 0;
    plan->compiler = find_compiler(words[0], plan, arena);
    plan->is_captured = bytes_equal(path_base_name(bytes_of(words[0])), BYTES("pgo-capture"));
    buffer_free(&output);
    buffer_free(&answer);
}

bool driver_links_with_lld(const DriverPlan *plan)
{
    return plan->link.count && is_lld(plan->link.items[0]);
}

static void replace_word(const StringArray *words, const char *old, const char *replacement)
{
    ARRAY_EACH (word, words)
        if (*word && strcmp(*word, old) == 0)
            *word = replacement;
}

void driver_move_temporaries(DriverPlan *plan, const char *folder, Arena *arena)
{
    for (size_t i = 0; i < plan->compiles.count; i++) {
        const StringArray *job = &plan->compiles.items[i];
        for (size_t at = 0; at + 2 < job->count; at++) {
            const char *old = job->items[at + 1], *random = strrchr(old, '-'), *suffix = strrchr(old, '.');
            if (strcmp(job->items[at], "-o") != 0 || !random || !suffix || suffix < random)
                continue;
            Bytes name = path_base_name(bytes_between(old, random));
            const char *moved = arena_printf(arena, "%s/%zu-%.*s%s", folder, i + 1, BYTES_ARG(name), suffix).data;
            ARRAY_EACH (each, &plan->compiles)
                replace_word(each, old, moved);
            replace_word(&plan->link, old, moved);
        }
    }
}
