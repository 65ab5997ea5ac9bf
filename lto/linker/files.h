/* The files of a link: found, opened and read in parallel, with archives and scripts replaced by what they hold. */
#pragma once

#include "lto/linker/arguments.h"
#include "lto/summary/load.h"
#include "object/archive.h"
#include "object/elf_symbols.h"
#include "support/input.h"

typedef enum { FILE_MODULE, FILE_OBJECT, FILE_SHARED, FILE_ARCHIVE, FILE_OTHER } LinkerFileKind;

typedef struct {
    ElfFile elf;
    Bytes soname;           /* empty if it has none */
    ElfSymbolTable symbols; /* all of which have been decoded once without fault */
    uint64_t *name_hashes;  /* by global symbol */
} SharedLibrary;

/* A file on disk, or a member of one. However often the link mentions it, it is read once. */
typedef struct LinkerFile {
    const char *name; /* as lld's resolutions have it: the path, or "libf.a(f.o at 78)" */
    const char *path; /* of a file on disk, which a thin archive's member is too; else NULL */
    struct LinkerFile *archive;
    ArchiveMember member;
    uint32_t namesakes; /* earlier members of the archive that have the same name */
    LinkerFileKind kind;
    Bytes contents; /* a module drops them if it has a path, unless the options keep it */
    Input input;
    bool may_be_ir;

    ModuleSummary *summary;             /* FILE_MODULE */
    LinkSymbols symbols;                /* FILE_MODULE and FILE_OBJECT */
    SharedLibrary *library;             /* FILE_SHARED */
    ARRAY(struct LinkerFile *) members; /* FILE_ARCHIVE */
    bool asks_for_libraries;            /* by #pragma comment(lib) */

    bool has_versions; /* some symbol's name has an "@" */

    /* Set by resolution. */
    bool is_linked;
    bool follows_modules; /* a definition in it loses only because a module came first */
} LinkerFile;

/* One place in the link for a module, an object or a shared library. */
typedef struct {
    LinkerFile *file;
    const char *searched_name; /* what was looked for in the search paths, or NULL */
    bool is_lazy, as_needed, is_outside;
} LinkEntry;

typedef ARRAY(LinkEntry) LinkEntries;

typedef struct LinkerFiles {
    LinkEntries entries;         /* in the order of the command line */
    LinkEntries linked;          /* set by resolution: those that take part, in the order in which lld takes them */
    ARRAY(LinkerFile *) all;     /* archives and scripts too */
    LinkSymbols kept_references; /* set by resolution: the native link must see these, whatever is optimised away */
} LinkerFiles;

typedef struct {
    SummaryLoadOptions load;
    uint32_t workers;
    Arena *arenas; /* one for each worker, for the results */
    const Diagnostics *diagnostics;
} LinkerReading;

/* An input may also name one member, as "libf.a(f.o at 78)". Close the files after a failure too. */
bool linker_files_read(LinkerFiles *files, const LinkerArguments *arguments, const LinkerReading *reading, Error *err);
void linker_files_close(LinkerFiles *files);

/* What follows the last slash. */
Bytes path_base_name(Bytes path);
