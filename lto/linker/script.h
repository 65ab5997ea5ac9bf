/* The three kinds of script that we follow. Results live in `arena`; an error names the line but not the file. */
#pragma once

#include "lto/linker/arguments.h"

typedef ARRAY(LinkerInput) ScriptInputs;

/* A script that stands for a library, such as libc.so: GROUP, INPUT and AS_NEEDED. Each input starts as `state`. */
bool script_read_inputs(Bytes text, LinkerInput state, Arena *arena, ScriptInputs *out, Error *err);

typedef struct {
    const char *text;
    Bytes version;  /* empty in an anonymous version script and in a dynamic list */
    uint32_t group; /* the versions count up from 1; the two halves of an anonymous script are 0 and 1 */
    bool is_local, is_glob, is_demangled;
} SymbolPattern;

typedef ARRAY(SymbolPattern) SymbolPatterns;

/* Both append to `out`. */
bool script_read_versions(Bytes text, Arena *arena, SymbolPatterns *out, Error *err);
bool script_read_dynamic_list(Bytes text, Arena *arena, SymbolPatterns *out, Error *err);

SymbolPattern symbol_pattern_of(const char *text);
